use missing_core::Table;
use missing_numeric::statistics::median;
use missing_reduction::{Settings, Verdict};
use rayon::prelude::*;

use super::{Figures, tables};
use crate::support::{
    Damage, Law, damaged, errors_on, first_only, laws_of, noise, normal, regularity, root_mean_square, terms_of,
};

/// A law, its rows, what is done to a share of all cells, the tables in 50 with exactly the true
/// terms, and the median error on fresh rows.
type Case = (Law, usize, Option<(Damage, f64)>, f64, f64);

const CASES: [Case; 8] = [
    (Law::A, 300, None, 48.0, 0.101),
    (Law::A, 50, None, 49.0, 0.104),
    (Law::A, 300, Some((Damage::Hidden, 0.15)), 48.0, 0.101),
    (Law::A, 300, Some((Damage::Tenfold, 0.02)), 50.0, 0.100),
    (Law::APlus, 300, Some((Damage::Tenfold, 0.02)), 47.0, 0.101),
    (Law::B, 300, None, 50.0, 1e-9),
    (Law::B, 12, None, 50.0, 1e-9),
    (Law::C, 300, None, 49.0, 0.029),
];

#[test]
fn laws_are_recovered() {
    let (mut figures, count) = (Figures::default(), tables(10, 50));
    for (law, rows, damage, exact, error) in CASES {
        let fresh = law.table(1000, 1000);
        let trial = |seed: usize| {
            let clean = law.table(rows, seed);
            let table = damage
                .map_or(clean.clone(), |(damage, share)| damaged(&clean, &clean.features(), damage, share, seed).0);
            let found = regularity(&table, &Settings::default());
            (terms_of(&found) == law.terms(), root_mean_square(&errors_on(&found, &fresh)))
        };
        let (hits, errors): (Vec<bool>, Vec<f64>) = (0..count).into_par_iter().map(trial).unzip();
        let name = format!(
            "{law:?}, {rows} rows{}",
            damage.map(|(damage, share)| format!(", {share} {damage:?}")).unwrap_or_default()
        );
        let least = ((exact - 5.0) / 50.0 * count as f64).floor();
        figures.at_least(
            format!("{name}: true terms in {count}"),
            hits.iter().filter(|&&hit| hit).count() as f64,
            least,
        );
        figures.at_most(format!("{name}: error"), median(&errors).unwrap(), 1.1 * error);
    }
    figures.finish();
}

#[test]
fn noise_is_refused() {
    let (mut figures, count) = (Figures::default(), tables(10, 100));
    let mut case = |name: &str, table: &(dyn Fn(usize) -> Table + Sync)| {
        let is_found =
            |seed: &usize| laws_of(&first_only(&table(*seed))).column("x1").unwrap().verdict == Verdict::Found;
        figures.at_most(
            format!("noise, {name}: found in {count}"),
            (0..count).into_par_iter().filter(is_found).count() as f64,
            0.0,
        );
    };
    case("30 normal rows", &|seed| noise(11, 30, seed, normal));
    case("300 normal rows", &|seed| noise(11, 300, seed, normal));
    case("300 lognormal rows", &|seed| noise(11, 300, seed, |stream| normal(stream).exp()));
    figures.finish();
}
