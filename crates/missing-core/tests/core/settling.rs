//! Whatever a method returns, settling keeps the table's promises.

use missing_core::{
    Bounds, ColumnFills, Fallback, Fill, Filled, Fills, Grain, Source, Table, TableOptions, Trust, df, example,
};
use proptest::prelude::*;

pub fn settle(table: &Table, column: usize, fills: Vec<Fill>) -> Filled {
    Filled::settle(table, Fills::of(vec![ColumnFills::new(column, "test", fills)]))
}

fn last_cell(lines: &str, options: &TableOptions, value: f64, source: Source) -> f64 {
    let table = Table::with_options(example::frame(lines).unwrap(), options).unwrap();
    settle(&table, 0, vec![Fill::new(table.height() - 1, value, source)]).columns()[0].fills[0].value
}

#[test]
fn fills_are_rounded_like_their_column() {
    let rounded = |lines, value| last_cell(lines, &TableOptions::default(), value, Source::Model);
    assert_eq!([rounded("k\n1\n4\n_", 2.5), rounded("k\n1\n4\n_", 3.5)], [2.0, 4.0]);
    assert_eq!(rounded("x\n0.5\n40.1\n_", 112.15 / 3.0), 37.3833);
    assert_eq!(rounded("x\n0.25\n9999999.5\n_", 1_234_567.891), 1_234_567.89);
    let unrounded = TableOptions { no_round: true, ..TableOptions::default() };
    assert_eq!(last_cell("k\n1\n4\n_", &unrounded, 7.0 / 3.0, Source::Model), 2.33333);
}

#[test]
fn only_laws_draws_and_bounds_leave_the_observed_range() {
    let (lines, plain) = ("rain\n6\n4\n2\n_", TableOptions::default());
    assert_eq!(
        [Source::Model, Source::Law, Source::Draw].map(|source| last_cell(lines, &plain, -10.0, source)),
        [2.0, -10.0, -10.0]
    );
    let bounded =
        TableOptions { bounds: vec![Bounds { column: "rain".into(), low: Some("-0.5".into()), high: None }], ..plain };
    assert_eq!([Source::Model, Source::Law].map(|source| last_cell(lines, &bounded, -10.0, source)), [0.0, 0.0]);
}

#[test]
fn a_type_that_cannot_hold_a_fill_is_widened() {
    let table = Table::new(df!("n" => [Some(200u8), None]).unwrap()).unwrap();
    let frame = |value| settle(&table, 0, vec![Fill::new(1, value, Source::Law)]).frame().unwrap();
    assert_eq!(frame(250.0), df!("n" => [200u8, 250]).unwrap());
    assert_eq!(frame(300.0), df!("n" => [200i64, 300]).unwrap());
}

#[test]
fn fallbacks_and_gaps_left_are_reported() {
    let table = example::table("a,b\n1,_\n_,_\n_,_").unwrap();
    let filled = settle(
        &table,
        0,
        vec![Fill::new(1, 1.0, Source::Fallback(Fallback::NoDonors)), Fill::new(2, f64::NAN, Source::Model)],
    );
    let notes: Vec<String> = filled.summary().notes.iter().map(ToString::to_string).collect();
    assert_eq!(
        notes,
        [
            "a: 1 cell filled from the column's own values: no donor shares a known cell with the row",
            "a: 1 gap left: the method has no value for the row",
            "b: 3 gaps left: the column has no known value to learn from",
        ]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_fills_change_an_observed_cell(
        cells in prop::collection::vec(prop::option::of(-1e6..1e6f64), 1..20),
        fills in prop::collection::vec((0..25usize, any::<f64>()), 0..40),
    ) {
        let table = Table::new(df!("x" => &cells).unwrap()).unwrap();
        let filled = settle(&table, 0, fills.into_iter().map(|(row, value)| Fill::new(row, value, Source::Model)).collect());
        let after = filled.table().unwrap();
        prop_assert!(cells.iter().enumerate().all(|(row, cell)| cell.is_none() || after.column(0).get(row) == *cell));
        prop_assert_eq!(after.column(0).gap_count(), filled.summary().gaps() - filled.summary().filled());
    }

    #[test]
    fn corridors_round_outward(value in 1.0..99.0f64, below in 0.0..1.0f64, above in 0.0..1.0f64, whole: bool) {
        let table = example::table(if whole { "x\n0\n100\n_" } else { "x\n-0.5\n100\n_" }).unwrap();
        let trust = Trust::Corridor { low: value - below, high: value + above };
        let fill = settle(&table, 0, vec![Fill { trust, ..Fill::new(2, value, Source::Model) }]).columns()[0].fills[0];
        let Trust::Corridor { low, high } = fill.trust else { panic!("the corridor is gone") };
        prop_assert!(low <= value - below && low <= fill.value && fill.value <= high && value + above <= high);
        let slack = if whole { 2.0 } else { 2e-3 };
        prop_assert!(high - low < below + above + slack);
    }

    #[test]
    fn rounding_twice_is_rounding_once(value in -1e9..1e9f64, decimals in 0..6u8) {
        let grain = Grain::Decimals(decimals);
        prop_assert_eq!(grain.round(grain.round(value)), grain.round(value));
    }
}
