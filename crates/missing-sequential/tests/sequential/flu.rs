//! The five gaps of the flu tables, with results worked out in exact arithmetic.

use missing_core::{Filled, Imputer, NoteKind, Table};
use missing_sequential::{Simple, Within};

use crate::support::{FLU, FLU_NUMERIC, apply, flu, impute, notes};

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
