//! Mean, median, mode and constant.

use missing_core::{Bounds, Imputer, Kind, NoteKind, Run, Table, TableOptions, df, example};
use missing_numeric::statistics;
use missing_sequential::{Constant, Simple};
use proptest::prelude::*;

use crate::support::{apply, filled_cells, impute, notes, table, table_with};

fn constant(value: &str) -> Constant {
    Constant { value: value.into(), ..Constant::default() }
}

fn refusal(value: &str, table: &Table) -> String {
    constant(value).impute(table, &Run::default()).unwrap_err().to_string()
}

#[test]
fn statistics_of_small_columns() {
    for (method, before, after) in [
        (Simple::Mean, "1,2,4,_", "1,2,4,2"),
        (Simple::Mean, "7,7,_", "7,7,7"),
        (Simple::Mean, "0.1,_", "0.1,0.1"),
        (Simple::Mean, "1.5e308,_,1.5e308", "1.5e308,1.5e308,1.5e308"),
        (Simple::Mean, "S,L,L,_", "S,L,L,L"),
        (Simple::Median, "1.5,100,2,_", "1.5,100,2,2"),
        (Simple::Median, "1.5,100,2,3,_", "1.5,100,2,3,2.5"),
        (Simple::Mode, "red,blue,_", "red,blue,red"),
        (Simple::Mode, "5,3,3,5,_", "5,3,3,5,5"),
    ] {
        let lines = format!("v\n{}", before.replace(',', "\n"));
        assert_eq!(filled_cells(&impute(&method, &table(&lines)), "v"), after);
    }
}

#[test]
fn infinity_is_kept_and_left_out_of_the_mean() {
    let filled = impute(
        &Simple::Mean,
        &Table::new(df!("v" => [Some(2.0), Some(f64::NAN), None, Some(f64::INFINITY), Some(4.0)]).unwrap()).unwrap(),
    );
    assert_eq!([1, 2, 3].map(|row| filled.text(row, "v")), [Some("3".into()), Some("3".into()), None]);
}

#[test]
fn an_empty_column_stays_empty_and_is_reported() {
    let filled = impute(&Simple::Mean, &table("a,b\n1,_\n_,_\n3,_"));
    assert_eq!((filled_cells(&filled, "a"), filled_cells(&filled, "b")), ("1,2,3".into(), "_,_,_".into()));
    assert_eq!(notes(&filled, NoteKind::LeftUnfilled), ["b: 3 gaps left: the column has no known value to learn from"]);
}

#[test]
fn booleans_stay_booleans() {
    let filled =
        impute(&Simple::Mean, &Table::new(df!("b" => [Some(false), Some(true), Some(true), None]).unwrap()).unwrap());
    assert_eq!(filled.table().unwrap().column(0).kind(), Kind::Boolean);
    assert_eq!(filled.text(3, "b").unwrap(), "true");
}

#[test]
fn new_rows_get_the_fitted_statistic() {
    assert_eq!(filled_cells(&apply(&Simple::Mean, &table("x\n2\n4"), &table("x\n90\n_")), "x"), "90,3");
    let drinks = apply(&Simple::Mode, &table("d\ntea\nmilk\ntea"), &table("d\nmilk\njuice\n_"));
    assert_eq!(drinks.text(2, "d").unwrap(), "tea");
}

#[test]
fn held_out_errors_are_those_of_leaving_one_out() {
    let filled = impute(&Simple::Mean, &table("x,c,close\n1,a,a\n2,a,b\n6,a,a\n_,b,_\n_,_,_"));
    let errors: Vec<_> = filled.summary().columns.iter().map(|column| column.held_out.map(|held| held.error)).collect();
    // 1, 2 and 6 are guessed as 4, 3.5 and 1.5.
    assert!((errors[0].unwrap() - ((9.0 + 2.25 + 20.25) / 3.0_f64).sqrt()).abs() < 1e-12);
    assert_eq!(errors[1..], [Some(0.25), None]);
}

#[test]
fn a_constant_may_be_a_new_label_or_leave_the_range() {
    let filled = impute(&constant("0"), &table("n,c,empty\n5,a,_\n_,_,_"));
    assert_eq!(["n", "c", "empty"].map(|name| filled_cells(&filled, name)), ["5,0", "a,0", "0,0"]);
    assert_eq!(filled_cells(&impute(&constant("TEA"), &table("c\ntea\n_")), "c"), "tea,tea");
}

#[test]
fn a_constant_that_a_column_cannot_hold_is_refused() {
    assert!(refusal("2.5", &table("kids\n1\n2\n4\n_")).contains("\"kids\": 2.5 would be rounded to 2"));
    assert!(refusal("none", &table("kg\n1.5\n_")).contains("\"none\" is not a number"));
    assert!(refusal(" ", &table("c\na\n_")).contains("blank"));
    assert!(
        refusal("maybe", &Table::new(df!("b" => [Some(true), None]).unwrap()).unwrap())
            .contains("neither true nor false")
    );
    let bounds = Bounds { column: "kg".into(), low: Some("0".into()), high: None };
    assert!(refusal("-1", &table_with("kg\n1.5\n_", |options| options.bounds.push(bounds))).contains("bounds"));
}

#[test]
fn a_constant_is_read_with_the_decimal_mark_of_the_table() {
    let mut options = TableOptions::default();
    options.reading.decimal = Some(',');
    let table = Table::with_options(example::frame("kg\n1.5\n_").unwrap(), &options).unwrap();
    assert_eq!(filled_cells(&impute(&constant("2,5"), &table), "kg"), "1.5,2.5");
}

#[test]
fn a_later_gap_that_the_constant_does_not_suit_is_reported() {
    let filled = apply(&constant("none"), &table("n,c\n1,a\n2,_"), &table("n,c\n_,_\n1,a"));
    assert_eq!(filled.text(0, "c").unwrap(), "none");
    assert_eq!(notes(&filled, NoteKind::LeftUnfilled), ["n: 1 gap left: the constant \"none\" is not a number"]);
}

proptest! {
    #![proptest_config(crate::support::seeded(64))]

    #[test]
    fn statistics_agree_with_their_definitions(cells in prop::collection::vec(prop::option::of(-20..20), 1..40)) {
        let values: Vec<f64> = cells.iter().map(|cell| cell.map_or(f64::NAN, f64::from)).collect();
        let mut known: Vec<f64> = cells.iter().flatten().copied().map(f64::from).collect();
        known.sort_by(f64::total_cmp);
        let count = known.len();
        prop_assert_eq!(statistics::mean(&values), (count > 0).then(|| known.iter().sum::<f64>() / count as f64));
        prop_assert_eq!(statistics::median(&values), (count > 0).then(|| (known[(count - 1) / 2] + known[count / 2]) / 2.0));
    }
}
