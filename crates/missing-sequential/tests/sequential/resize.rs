//! Deletion and all possible values.

use missing_core::{Error, NoteKind, Table};
use missing_sequential::{Expand, drop_incomplete};

use crate::support::{FLU, FLU_NUMERIC, cells, flu, table, table_with};

fn expanded(table: &Table) -> Table {
    table.revise(&Expand { weights: true, ..Expand::default() }.revise(table).unwrap().revision).unwrap()
}

/// The copies of a case as `temperature/headache/nausea`.
fn copies(table: &Table, case: usize) -> Vec<String> {
    let text = |row, name| table.column_named(name).map(|column| column.text_of(column.values()[row])).unwrap();
    let rows = (0..table.height()).filter(|&row| text(row, "case") == case.to_string());
    rows.map(|row| ["temperature", "headache", "nausea"].map(|name| text(row, name)).join("/")).collect()
}

#[test]
fn deletion_keeps_the_complete_cases() {
    for lines in [FLU, FLU_NUMERIC] {
        let table = flu(lines, true);
        assert_eq!(cells(&table.revise(&drop_incomplete(&table).revision).unwrap(), "case"), "2,4,6,7");
    }
}

#[test]
fn deletion_looks_only_at_the_columns_to_fill() {
    let lines = "a,b,flu\n1,_,yes\n_,2,no\n3,3,_";
    assert_eq!(drop_incomplete(&flu(lines, true)).revision.rows.unwrap(), [2]);
    assert_eq!(
        drop_incomplete(&table_with(lines, |options| options.columns = vec!["a".into()])).revision.rows.unwrap(),
        [0, 2]
    );
}

#[test]
fn deletion_reports_an_empty_result_and_a_lost_class() {
    let empty = drop_incomplete(&table("a,b\n1,_\n_,_")).report;
    assert_eq!((empty.rows_after, empty.incomplete_rows), (0, 2));
    assert!(empty.notes[0].text.contains("the result is empty; \"b\" has the most gaps"));
    let lost = drop_incomplete(&flu("a,flu\n1,yes\n_,no", true)).report;
    assert_eq!(lost.notes[0].to_string(), "flu: no row is left of \"no\"");
}

#[test]
fn all_possible_values_of_the_whole_table() {
    let result = expanded(&flu(FLU, false));
    assert_eq!(cells(&result, "case"), "1,1,2,3,3,3,4,5,5,6,7,8,8,8,8,8,8");
    assert_eq!(copies(&result, 1), ["high/yes/no", "high/no/no"]);
    assert_eq!(copies(&result, 3), ["high/no/no", "very_high/no/no", "normal/no/no"]);
    assert_eq!(copies(&result, 5), ["high/yes/yes", "high/no/yes"]);
    assert_eq!(
        copies(&result, 8),
        ["high/yes/no", "high/yes/yes", "very_high/yes/no", "very_high/yes/yes", "normal/yes/no", "normal/yes/yes"]
    );
    assert!((result.column_named("weight").unwrap().values().iter().sum::<f64>() - 8.0).abs() < 1e-12);
}

#[test]
fn all_possible_values_within_the_class() {
    let result = expanded(&flu(FLU, true));
    assert_eq!(result.height(), 13);
    assert_eq!(copies(&result, 1), ["high/yes/no"]);
    assert_eq!(copies(&result, 3), ["high/no/no", "normal/no/no"]);
    assert_eq!(copies(&result, 5), ["high/yes/yes", "high/no/yes"]);
    assert_eq!(copies(&result, 8), ["high/yes/no", "high/yes/yes", "very_high/yes/no", "very_high/yes/yes"]);
}

#[test]
fn all_possible_numbers() {
    for (within_class, counts, height) in [(false, [2, 6, 2, 12], 26), (true, [1, 3, 2, 6], 16)] {
        let result = expanded(&flu(FLU_NUMERIC, within_class));
        assert_eq!(([1, 3, 5, 8].map(|case| copies(&result, case).len()), result.height()), (counts, height));
    }
}

#[test]
fn a_class_without_values_takes_those_of_the_table_and_an_empty_column_stays() {
    let table = flu("a,empty,flu\n2,_,yes\n1,_,yes\n_,_,no", true);
    assert_eq!(["a", "empty"].map(|name| cells(&expanded(&table), name)), ["2,1,2,1", "_,_,_,_"]);
    let kinds: Vec<_> = Expand::default().revise(&table).unwrap().report.notes.iter().map(|note| note.kind).collect();
    assert_eq!(kinds, [NoteKind::Fallback, NoteKind::LeftUnfilled, NoteKind::Caution]);
}

#[test]
fn too_many_rows_are_refused_before_any_is_made() {
    assert!(Expand { limit: 17, weights: false, ..Expand::default() }.revise(&flu(FLU, false)).is_ok());
    let error = Expand { limit: 16, weights: false, ..Expand::default() }.revise(&flu(FLU, false)).unwrap_err();
    assert!(error.to_string().contains("17 rows, past the limit of 16 (row 8 alone makes 6)"));
    let wide = missing_core::example::numbers((0..70).map(|at| (format!("c{at}"), vec![0.0, 1.0, f64::NAN]))).unwrap();
    assert!(matches!(Expand::default().revise(&wide), Err(Error::TooLarge(text)) if text.contains("over 10^19")));
}
