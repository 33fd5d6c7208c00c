use missing_numeric::statistics::{mean, median};
use missing_reduction::Settings;
use rayon::prelude::*;

use super::{Figures, tables};
use crate::support::{Law, errors_on, regularity};

/// Whether it is a split, the rows, the mean coverage of fresh rows, and the median half-width.
const CASES: [(bool, usize, f64, f64); 4] =
    [(false, 60, 0.966, 0.230), (false, 300, 0.927, 0.181), (true, 60, 0.967, 0.250), (true, 300, 0.952, 0.201)];

#[test]
fn corridors_keep_their_promise() {
    let (mut figures, count, fresh) = (Figures::default(), tables(20, 150), Law::A.table(4000, 1000));
    for (split, rows, coverage, width) in CASES {
        let trial = |seed: usize| {
            let found = regularity(&Law::A.table(rows, seed), &Settings { split, ..Settings::default() });
            let (errors, corridor) = (errors_on(&found, &fresh), found.corridor.unwrap());
            (errors.iter().filter(|error| error.abs() <= corridor).count() as f64 / errors.len() as f64, corridor)
        };
        let (coverages, widths): (Vec<f64>, Vec<f64>) = (0..count).into_par_iter().map(trial).unzip();
        let name = format!("{}, {rows} rows", if split { "split" } else { "cross" });
        let short = coverages.iter().filter(|&&coverage| coverage < 0.9).count() as f64 / count as f64;
        figures.at_least(format!("{name}: mean coverage"), mean(&coverages).unwrap(), coverage - 0.03);
        // The promise is 5%; the rest is two standard errors of a share of so many tables.
        figures.at_most(
            format!("{name}: share of tables under 0.9"),
            short,
            0.05 + 2.0 * (0.05 * 0.95 / count as f64).sqrt(),
        );
        figures.at_most(format!("{name}: median corridor"), median(&widths).unwrap(), 1.1 * width);
    }
    figures.finish();
}
