use missing_core::{Fallback, Fill, Imputer, Model, Run, Source, Table, Trust, example};
use missing_reduction::{Analogy, Basis};

use crate::support::{drawn, normal, penguins, with_cells};

fn only_fill(method: Analogy, table: &Table) -> (Fill, Option<String>) {
    let fills = method.fit_fill(table, &Run::default()).unwrap().columns.remove(0);
    (fills.fills[0], fills.remarks.first().map(|remark| remark.1.clone()))
}

fn temperatures() -> Table {
    example::table("c,f\n1,33.8\n2,35.6\n3,37.4\n4,39.2\n5,41\n6,_").unwrap()
}

#[test]
fn a_column_is_rescaled_and_not_copied() {
    for full in [true, false] {
        let filled = Analogy { basis: Basis::Columns, full, neighbors: None, ..Analogy::default() }
            .impute(&temperatures(), &Run::default())
            .unwrap();
        assert_eq!(filled.text(5, "f").unwrap(), "42.8");
        assert_eq!(filled.columns()[0].remarks[0].1, "columns c");
    }
}

#[test]
fn the_single_nearest_row_is_copied() {
    let (fill, remark) = only_fill(
        Analogy { basis: Basis::Rows, full: true, neighbors: Some(1), ..Analogy::default() },
        &temperatures(),
    );
    assert!((fill.value - 41.0).abs() < 1e-12);
    assert_eq!(remark.unwrap(), "rows 5");
}

#[test]
fn nearer_rows_weigh_more() {
    let (fill, _) = only_fill(
        Analogy { basis: Basis::Rows, full: true, neighbors: Some(2), ..Analogy::default() },
        &temperatures(),
    );
    let [near, far] = [1.0, 2.0].map(|steps: f64| 1.0 / (steps / (35.0f64 / 12.0).sqrt() + 0.1));
    assert!((fill.value - (41.0 * near + 39.2 * far) / (near + far)).abs() < 1e-12);
}

#[test]
fn the_plain_mean_is_halfway() {
    let (fill, remark) = only_fill(
        Analogy { basis: Basis::Mean, full: true, neighbors: Some(1), ..Analogy::default() },
        &temperatures(),
    );
    assert!((fill.value - (41.0 + 42.8) / 2.0).abs() < 1e-9);
    assert_eq!(remark.unwrap(), "50% rows 5; 50% columns c");
}

#[test]
fn an_exact_analogy_takes_all_the_weight() {
    let truth = drawn(&["f", "c"], 50, 0, |stream| {
        let celsius = 10.0 * normal(stream);
        vec![1.8 * celsius + 32.0, celsius]
    });
    let (fill, _) = only_fill(Analogy::default(), &with_cells(&truth, &[(0, 0, f64::NAN), (0, 1, 100.0)]));
    assert!((fill.value - 212.0).abs() < 1e-6);
    assert_eq!(fill.source, Source::Law);
}

#[test]
fn a_row_without_analogues_gets_the_mean_and_says_so() {
    let (fill, remark) = only_fill(Analogy::default(), &example::table("v\n3\n_\n5").unwrap());
    assert_eq!((fill.value, fill.source, remark), (4.0, Source::Fallback(Fallback::NoDonors), None));
}

#[test]
fn a_label_is_voted_on_with_its_held_out_accuracy() {
    let table = with_cells(&penguins(), &[(150, 0, f64::NAN)]);
    let (fill, _) = only_fill(Analogy::default(), &table);
    assert_eq!(table.column(0).text_of(fill.value), "Gentoo");
    assert!(matches!(fill.trust, Trust::Probability(probability) if probability > 0.95));
}

#[test]
fn a_model_of_another_table_is_refused() {
    let model = Analogy::default().fit(&penguins(), &Run::default()).unwrap();
    assert!(model.validate(&penguins().schema()).is_ok());
    assert!(model.validate(&temperatures().schema()).is_err());
}
