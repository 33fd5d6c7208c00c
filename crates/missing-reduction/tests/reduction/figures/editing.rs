use missing_core::{Run, Table};
use missing_reduction::check;
use rayon::prelude::*;

use super::{Figures, tables};
use crate::support::{Damage, Law, damaged, diabetes, noise, normal, numeric_columns, penguins};

fn suspects(table: &Table) -> Vec<(usize, usize)> {
    let checked = check(table, None, &Run::default()).unwrap();
    checked.suspects.iter().map(|suspect| (suspect.row - 1, table.index_of(&suspect.column).unwrap())).collect()
}

/// Measures one kind of table. `expected` is precision and recall for moved and for tenfold cells.
fn editing(
    name: &str,
    table: impl Fn(usize) -> Table + Sync,
    columns: &[usize],
    count: usize,
    expected: [(f64, f64); 2],
) {
    let mut figures = Figures::default();
    for (damage, (precision, recall)) in [Damage::Moved, Damage::Tenfold].into_iter().zip(expected) {
        let trial = |seed: usize| {
            let (table, wrong) = damaged(&table(seed), columns, damage, 0.01, seed);
            let found = suspects(&table);
            [found.iter().filter(|cell| wrong.contains(cell)).count(), found.len(), wrong.len()]
        };
        let trials: Vec<[usize; 3]> = (0..count).into_par_iter().map(trial).collect();
        let [hits, found, wrong] = [0, 1, 2].map(|at| trials.iter().map(|trial| trial[at]).sum::<usize>() as f64);
        figures.at_least(format!("{name}, {damage:?}: precision"), hits / found, precision - 0.12);
        figures.at_least(format!("{name}, {damage:?}: recall"), hits / wrong, recall - 0.12);
    }
    let clean = table(0);
    let share = suspects(&clean).len() as f64 / (clean.height() * numeric_columns(&clean).len()) as f64;
    figures.at_most(format!("{name}, clean: share of suspects"), share, 0.002);
    figures.finish();
}

#[test]
fn wrong_cells_are_found_in_law_a() {
    editing("A", |seed| Law::A.table(300, seed), &[0, 1, 2, 3, 4], tables(5, 20), [(0.62, 0.57), (0.85, 0.81)]);
}

#[test]
fn wrong_cells_are_found_in_law_b() {
    editing("B", |seed| Law::B.table(300, seed), &[0, 1, 2], tables(8, 20), [(0.90, 0.89), (0.94, 0.93)]);
}

#[test]
fn wrong_cells_are_found_in_penguins() {
    editing("penguins", |_| penguins(), &numeric_columns(&penguins()), tables(5, 20), [(1.0, 0.91), (1.0, 1.0)]);
}

#[test]
fn wrong_cells_are_found_in_diabetes() {
    editing("diabetes", |_| diabetes(), &numeric_columns(&diabetes()), tables(2, 10), [(0.83, 0.50), (0.68, 0.93)]);
}

#[test]
fn long_tails_raise_few_alarms() {
    let mut figures = Figures::default();
    let count = |seed: usize| suspects(&noise(11, 300, seed, |stream| normal(stream).exp())).len();
    figures.at_most(
        "clean lognormal columns: share of suspects",
        (0..3).map(count).sum::<usize>() as f64 / 9900.0,
        0.002,
    );
    figures.finish();
}
