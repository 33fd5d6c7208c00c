//! The five gaps of the flu tables, with results worked out in exact arithmetic.

use missing_core::{Filled, Imputer, NoteKind, Source, Table};
use missing_sequential::{ClosestFit, Simple, Within};

use crate::support::{FLU, FLU_NUMERIC, apply, flu, impute, notes, table};

/// The gaps as case number and column.
const GAPS: [(usize, &str); 5] =
    [(1, "headache"), (3, "temperature"), (5, "headache"), (8, "temperature"), (8, "nausea")];

fn check(method: impl Imputer, table: &Table, expected: [&str; 5]) -> Filled {
    let filled = impute(&Within(method), table);
    assert_eq!(GAPS.map(|(case, column)| filled.text(case - 1, column).unwrap()), expected);
    assert_eq!(filled.summary().filled(), 5);
    filled
}

#[test]
fn most_common_value() {
    check(Simple::Mode, &flu(FLU, false), ["yes", "high", "yes", "high", "yes"]);
    check(Simple::Mode, &flu(FLU, true), ["yes", "normal", "no", "high", "yes"]);
    check(Simple::Mode, &flu(FLU_NUMERIC, false), ["yes", "37.5", "yes", "37.5", "yes"]);
    check(Simple::Mode, &flu(FLU_NUMERIC, true), ["yes", "37.6", "no", "37.5", "yes"]);
}

#[test]
fn mean() {
    check(Simple::Mean, &flu(FLU, false), ["yes", "high", "yes", "high", "yes"]);
    check(Simple::Mean, &flu(FLU_NUMERIC, false), ["yes", "37.3833", "yes", "37.3833", "yes"]);
    check(Simple::Mean, &flu(FLU_NUMERIC, true), ["yes", "36.8333", "no", "37.9333", "yes"]);
}

#[test]
fn class_means_in_fahrenheit() {
    let lines = "t,flu\n100.2,yes\n102.6,yes\n?,no\n99.6,yes\n99.8,no\n96.4,no\n96.6,no\n?,yes";
    let filled = impute(&Within(Simple::Mean), &flu(lines, true));
    assert_eq!([2, 7].map(|row| filled.text(row, "t").unwrap()), ["97.6", "100.8"]);
}

#[test]
fn only_fills_within_the_class_bring_a_caution() {
    let cautions = |within_class| notes(&impute(&Within(Simple::Mean), &flu(FLU, within_class)), NoteKind::Caution);
    assert!(cautions(true)[0].starts_with("flu: the fills were made within this class and now carry the label"));
    assert!(cautions(false).is_empty());
}

#[test]
fn a_held_out_case_does_not_use_its_class() {
    let whole = flu(FLU_NUMERIC, true);
    for (case, column, expected) in [(5, "headache", "yes"), (3, "temperature", "37.3833")] {
        let training: Vec<usize> = (0..8).filter(|&row| row != case - 1).collect();
        let filled = apply(&Within(Simple::Mean), &whole.take(&training).unwrap(), &whole.take(&[case - 1]).unwrap());
        assert_eq!(filled.text(0, column).unwrap(), expected);
    }
}

/// The case that a cell was copied from.
fn donor(filled: &Filled, case: usize, column: &str) -> u32 {
    let index = filled.source().index_of(column).unwrap();
    let fills = &filled.columns().iter().find(|fills| fills.column == index).unwrap().fills;
    match fills.iter().find(|fill| fill.row == case - 1).unwrap().source {
        Source::Donor(row) => row + 1,
        other => panic!("{other:?} is no donor"),
    }
}

#[test]
fn closest_fit() {
    for (lines, within_class, values, donors) in [
        (FLU, false, ["no", "high", "yes", "very_high", "yes"], [3, 1, 4, 2, 2]),
        (FLU, true, ["yes", "normal", "no", "very_high", "yes"], [4, 6, 7, 2, 2]),
        (FLU_NUMERIC, false, ["yes", "37.5", "yes", "39.1", "yes"], [6, 1, 4, 2, 2]),
        (FLU_NUMERIC, true, ["yes", "36.2", "no", "39.1", "yes"], [4, 6, 7, 2, 2]),
    ] {
        let filled = check(ClosestFit, &flu(lines, within_class), values);
        assert_eq!(GAPS.map(|(case, column)| donor(&filled, case, column)), donors);
    }
}

#[test]
fn a_new_row_passes_over_the_nearest_case_that_lacks_the_value() {
    let filled = apply(&Within(ClosestFit), &flu(FLU_NUMERIC, true), &table("temperature,headache,nausea\n37.5,?,no"));
    assert_eq!((filled.text(0, "headache").unwrap().as_str(), donor(&filled, 1, "headache")), ("yes", 6));
}

#[test]
fn a_saved_group_names_its_donors_by_their_rows_in_the_whole_table() {
    let fitted = crate::support::grouped(FLU_NUMERIC, "flu");
    let filled = apply(&Within(ClosestFit), &fitted, &table("temperature,headache,nausea,flu\n36.8,?,yes,no"));
    assert_eq!(donor(&filled, 1, "headache"), 7);
}
