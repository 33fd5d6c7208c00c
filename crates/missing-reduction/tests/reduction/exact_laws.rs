use missing_core::{LawFinder, Run, Table};
use missing_reduction::ExactLaws;
use rand::RngExt;

use crate::support::{Damage, Law, damaged, diabetes, drawn, noise, normal, penguins, rounded, with_gaps};

fn texts(table: &Table) -> Vec<String> {
    ExactLaws.find(table, &Run::default()).unwrap().into_iter().map(|law| law.text).collect()
}

/// The laws that are found with a fifth of all cells missing, for several draws of the gaps.
#[track_caller]
fn assert_finds(table: &Table, expected: &[&str]) {
    for seed in 0..5 {
        assert_eq!(texts(&with_gaps(table, 0.2, seed)), expected, "seed {seed}");
    }
}

#[test]
fn a_product_is_solved_for_each_column() {
    assert_finds(
        &Law::B.table(300, 0),
        &["total = price·quantity", "price = total/quantity", "quantity = total/price"],
    );
}

#[test]
fn a_rounded_ratio_keeps_whole_powers() {
    assert_finds(&Law::C.table(300, 0), &["bmi = weight/height²", "weight = bmi·height²", "height = √weight/√bmi"]);
}

#[test]
fn a_rate_has_its_plain_coefficient() {
    let table = drawn(&["minutes", "calls", "charge"], 500, 0, |stream| {
        let minutes = rounded(stream.random_range(0.0..350.0), 1);
        vec![minutes, normal(stream), rounded(0.17 * minutes, 2)]
    });
    assert_finds(&table, &["minutes = charge/0.17", "charge = 0.17·minutes"]);
}

#[test]
fn a_long_sum_is_found() {
    let table = drawn(&["sum", "a", "b", "c", "d", "e", "f", "g", "h"], 2000, 0, |stream| {
        let parts: Vec<f64> = (0..8).map(|_| f64::from(stream.random_range(0..50))).collect();
        [&[parts.iter().sum()], &parts[..]].concat()
    });
    let found = texts(&with_gaps(&table, 0.2, 0));
    assert_eq!(found[..2], ["sum = a + b + c + d + e + f + g + h", "a = sum − b − c − d − e − f − g − h"]);
    assert_eq!(found.len(), 9);
}

#[test]
fn a_product_within_a_sum_is_found() {
    let table = drawn(&["total", "price", "quantity", "shipping"], 500, 0, |stream| {
        let [price, quantity, shipping] = [10..90, 1..10, 0..40].map(|range| f64::from(stream.random_range(range)));
        vec![price * quantity + shipping, price, quantity, shipping]
    });
    let inverses = [
        "price = (total − shipping)/quantity",
        "quantity = (total − shipping)/price",
        "shipping = total − price·quantity",
    ];
    assert_finds(&table, &[&["total = price·quantity + shipping"], &inverses[..]].concat());
}

#[test]
fn every_law_evaluates_to_its_column() {
    let table = drawn(&["fahrenheit", "celsius", "total", "price", "quantity"], 100, 0, |stream| {
        let (celsius, price, quantity) =
            (30.0 * normal(stream), stream.random_range(1.0..9.0), f64::from(stream.random_range(-2..20)));
        vec![1.8 * celsius + 32.0, celsius, price * quantity, price, quantity]
    });
    let laws = ExactLaws.find(&table, &Run::default()).unwrap();
    assert_eq!(laws.len(), 5);
    for law in laws {
        for (row, value) in table.column(law.target).known() {
            let result = law.evaluate(|column| table.column(column).values()[row]);
            assert!(
                result.map_or(table.column(4).values()[row] == 0.0, |result| (result - value).abs() < 1e-9),
                "{}",
                law.text
            );
        }
    }
}

#[test]
fn the_laws_of_diabetes_are_found() {
    for seed in 0..5 {
        let found = texts(&with_gaps(&diabetes(), 0.2, seed));
        assert!(found.contains(&"s4 = s1/s3".into()), "{found:?}");
        assert!(found.iter().any(|law| law.starts_with("s1 = s2 + s3 + 0.2·exp(s5)")), "{found:?}");
    }
}

#[test]
fn a_few_wrong_cells_do_not_hide_a_law() {
    for (seed, damage) in [Damage::Tenfold, Damage::Moved].into_iter().cycle().take(10).enumerate() {
        let clean = Law::B.table(300, seed);
        let found = texts(&damaged(&clean, &clean.features(), damage, 0.02, seed).0);
        assert!(found.contains(&"total = price·quantity".into()), "seed {seed}: {found:?}");
    }
}

#[test]
fn a_dozen_rows_are_enough() {
    for seed in 0..10 {
        let found = texts(&Law::B.table(12, seed));
        assert!(found.contains(&"total = price·quantity".into()), "seed {seed}: {found:?}");
    }
}

#[test]
fn a_law_is_found_in_a_wide_table() {
    let names: Vec<String> = (0..150).map(|at| format!("x{at}")).collect();
    let table = drawn(&names, 200, 0, |stream| {
        let mut row: Vec<f64> = (0..150).map(|_| normal(stream)).collect();
        row[3] = row[120] - row[149];
        row
    });
    assert_finds(&table, &["x3 = x120 − x149", "x120 = x3 + x149", "x149 = x120 − x3"]);
}

#[test]
fn tables_without_laws_give_none() {
    assert_finds(&penguins(), &[]);
    for rows in [30, 300] {
        assert_finds(&noise(12, rows, 0, |stream| normal(stream).exp()), &[]);
    }
}
