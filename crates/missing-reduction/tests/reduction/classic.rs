use missing_core::{Imputer, Role, Run, Table, example};
use missing_reduction::{Reduction, Settings, TrainingTable, Verdict, admissible_dimension};
use rand::RngExt;

use crate::support::{drawn, errors_on, normal, regularity, terms_of, with_cells};

const IN_ORDER: [usize; 10] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

/// The layout of the paper's example, with its rows and columns in the order given, from 1.
fn paper_table(rows: [usize; 10], columns: [usize; 10]) -> Table {
    let gaps = [(1, 1), (2, 1), (3, 1), (1, 7), (8, 7), (2, 8), (9, 8), (3, 9), (10, 9), (8, 10), (10, 10)];
    let plain = |i: usize, j: usize| ((i * i * j + i * j * j + j) % 13 + 1) as f64;
    let cell = |i, j| match j {
        _ if gaps.contains(&(i, j)) => f64::NAN,
        1 => 3.0 * plain(i, 4) + 1.0,
        _ => plain(i, j),
    };
    example::numbers(columns.map(|j| (format!("c{j}"), rows.map(|i| cell(i, j)).to_vec()))).unwrap()
}

#[test]
fn the_training_table_does_not_depend_on_the_order() {
    for (rows, columns) in [(IN_ORDER, IN_ORDER), ([9, 4, 1, 7, 10, 2, 6, 8, 3, 5], [7, 3, 10, 1, 5, 8, 2, 6, 9, 4])] {
        let table = paper_table(rows, columns);
        let training = TrainingTable::of(&table, table.index_of("c1").unwrap());
        let named = |places: &[usize], order: [usize; 10]| {
            let mut numbers: Vec<usize> = places.iter().map(|&at| order[at]).collect();
            numbers.sort_unstable();
            numbers
        };
        assert_eq!(named(&training.predictors, columns), [2, 3, 4, 5, 6]);
        assert_eq!(named(&training.gap_rows, rows), [1, 2, 3]);
        assert_eq!(named(&training.training_rows, rows), [4, 5, 6, 7, 8, 9, 10]);
        assert_eq!(named(&training.training_rows[..4], rows), [4, 5, 6, 7]);
        assert_eq!(training.complete_rows, training.training_rows[..4]);
    }
}

#[test]
fn the_papers_example_is_filled_by_its_formula() {
    let whole = paper_table(IN_ORDER, IN_ORDER);
    let predictors = TrainingTable::of(&whole, 0).predictors;
    let gap_free =
        whole.with_roles(|at, column| if at == 0 || predictors.contains(&at) { column.role() } else { Role::Ignored });
    let found = regularity(&whole, &Settings::default());
    assert_eq!((found.formula.as_str(), found.verdict), ("3·c4 + 1", Verdict::TooFewRows));
    for table in [whole, gap_free] {
        let filled = Reduction { anyway: true, ..Reduction::default() }.impute(&table, &Run::default()).unwrap();
        assert_eq!([0, 1, 2].map(|row| filled.text(row, "c1").unwrap()), ["37", "4", "34"]);
    }
}

#[test]
fn the_admissible_dimension_grows_with_the_rows() {
    assert_eq!([10, 73, 74, 300, 1000].map(|rows| admissible_dimension(rows, 75, 0.9, 0.95)), [0, 0, 1, 6, 22]);
}

fn line(rows: usize) -> Table {
    drawn(&["y", "a", "b"], rows, 0, |stream| {
        let a = normal(stream);
        vec![3.0 * a + 1.0 + stream.random_range(-0.1..0.1), a, normal(stream)]
    })
}

fn classic() -> Settings {
    Settings { classic: true, ..Settings::default() }
}

#[test]
fn the_classic_formula_holds_every_training_row_within_the_corridor() {
    let table = line(300);
    let found = regularity(&table, &Settings { corridors: vec![("y".into(), 1.0)], ..classic() });
    assert_eq!((terms_of(&found), found.verdict), (vec!["a"], Verdict::Found));
    assert!(errors_on(&found, &table).iter().all(|error| error.abs() <= 1.0));
}

#[test]
fn the_classic_mode_keeps_the_dimension_bound() {
    assert_eq!(regularity(&line(40), &classic()).verdict, Verdict::NoRegularity);
    let found = regularity(&line(300), &classic());
    assert!(found.verdict == Verdict::Found && found.terms.len() <= found.admissible_dimension);
}

#[test]
fn the_classic_mode_does_not_predict_from_a_column_with_a_gap() {
    assert!(!regularity(&with_cells(&line(300), &[(0, 1, f64::NAN)]), &classic()).inputs.contains(&"a".into()));
}
