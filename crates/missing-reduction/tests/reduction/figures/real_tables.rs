use missing_core::{Fills, Imputer, Run, Table, Trust};
use missing_reduction::{Analogy, Basis, Reduction, Verdict};

use super::{Figures, is_full, tables};
use crate::support::{deviation, diabetes, laws_of, penguins, root_mean_square, with_gaps};

/// The error of numbers in column deviations, and the share of them that corridors hold.
fn score(truth: &Table, masks: usize, fill: impl Fn(&Table) -> Fills) -> (f64, f64) {
    let (mut errors, mut held) = (Vec::new(), Vec::new());
    for fills in (0..masks).flat_map(|seed| fill(&with_gaps(truth, 0.1, seed)).columns) {
        let (column, unit) = (truth.column(fills.column), deviation(truth, fills.column));
        for fill in fills.fills.iter().filter(|_| column.kind().is_quantity()) {
            let value = column.values()[fill.row];
            errors.push((fill.value - value) / unit);
            if let Trust::Corridor { low, high } = fill.trust {
                held.push((low..=high).contains(&value));
            }
        }
    }
    (root_mean_square(&errors), held.iter().filter(|&&held| held).count() as f64 / held.len() as f64)
}

#[test]
fn formulas_fill_real_tables() {
    let mut figures = Figures::default();
    let cases = [("penguins", penguins(), 5, 0.389, 0.955), ("diabetes", diabetes(), 3, 0.634, 0.923)];
    for (name, truth, masks, error, coverage) in cases.into_iter().take(tables(1, 2)) {
        let method = Reduction { anyway: true, ..Reduction::default() };
        let measured = score(&truth, masks, |table| method.fit_fill(table, &Run::default()).unwrap());
        figures.at_most(format!("{name}, formulas: error"), measured.0, 1.1 * error);
        figures.at_least(format!("{name}, formulas: coverage"), measured.1, coverage - 0.03);
    }
    figures.finish();
}

#[test]
fn analogies_fill_real_tables() {
    let variants = |basis| {
        [(true, Some(1)), (true, None), (false, None)].map(|(full, neighbors)| Analogy {
            basis,
            full,
            neighbors,
            ..Analogy::default()
        })
    };
    let methods = [&variants(Basis::Rows)[..], &variants(Basis::Columns), &[Analogy::default()]].concat();
    let names = ["one row", "full rows", "partial rows", "one column", "full columns", "partial columns", "blend"];
    let cases = [
        ("penguins", penguins(), 5, [0.545, 0.397, 0.409, 0.672, 0.687, 0.394, 0.393], 0.944),
        ("diabetes", diabetes(), 3, [0.979, 0.750, 0.725, 0.771, 0.759, 0.682, 0.686], 0.927),
    ];
    let mut figures = Figures::default();
    for (table_name, truth, masks, errors, coverage) in cases.into_iter().take(tables(1, 2)) {
        for ((method, name), error) in methods.iter().zip(names).zip(errors) {
            let measured = score(&truth, masks, |table| method.fit_fill(table, &Run::default()).unwrap());
            figures.at_most(format!("{table_name}, {name}: error"), measured.0, 1.1 * error);
            if name == "blend" {
                figures.at_least(format!("{table_name}, {name}: coverage"), measured.1, coverage - 0.03);
            }
        }
    }
    figures.finish();
}

#[test]
fn real_columns_get_their_verdicts() {
    let mut figures = Figures::default();
    let laws = laws_of(&penguins());
    assert!(laws.refused.is_empty());
    for name in ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"] {
        figures.at_most(
            format!("penguins, {name}: corridor over blind"),
            laws.column(name).unwrap().ratio().unwrap(),
            1.1 * 0.47,
        );
    }
    let laws = laws_of(&diabetes());
    for name in ["age", "bmi", "bp", "s6"] {
        assert_eq!(laws.column(name).unwrap().verdict, Verdict::TooWide, "{name}");
    }
    figures.at_most(
        "diabetes, progression: corridor over blind",
        laws.column("progression").unwrap().ratio().unwrap(),
        0.8,
    );
    figures.at_most("diabetes, s4: corridor", laws.column("s4").unwrap().corridor.unwrap(), 1.1 * 0.46);
    figures.at_most("diabetes, s1: corridor", laws.column("s1").unwrap().corridor.unwrap(), 1.1 * 0.0016);
    assert_eq!(laws.column("s4").unwrap().formula, "s1/s3");
    if is_full() {
        println!("\n{}", laws.column("s1").unwrap().equation());
    }
    figures.finish();
}
