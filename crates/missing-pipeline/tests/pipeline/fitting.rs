//! Tables on which fitting is known to go wrong, with the right fill for each.

use missing_core::{Filled, Imputer, NoteKind, Run, Table, example};
use missing_pipeline::{Method, MethodInfo, MethodOptions, Plan, filled_cells};

use crate::support::{frame, gappy, mixed, notes, plan, saved_bytes, table, uniform};

fn with_option(method: &str, option: &str, count: usize) -> Plan {
    Method::named(method, &MethodOptions::default().with(option, count)).unwrap().into()
}

fn impute(plan: &Plan, table: &Table) -> Filled {
    plan.impute(table, &Run::default()).unwrap()
}

#[test]
fn regression_on_a_collinear_column_finds_the_value() {
    for method in ["linear", "auto"] {
        let filled = impute(&plan(method), &table("m,cm\n1,100\n2,200\n3,_\n4,400\n5,500"));
        let cm: f64 = filled.text(2, "cm").unwrap().parse().unwrap();
        assert!((cm - 300.0).abs() <= 5.0, "{method}: {cm}");
    }
}

#[test]
fn the_nearest_row_does_not_depend_on_the_unit() {
    for unit in [1.0, 1e-3, 1e3] {
        let rows = [(20, 50_000, "A"), (70, 50_900, "B"), (45, 10_000, "C"), (45, 90_000, "C"), (21, 50_800, "_")];
        let lines: String = rows.map(|(age, pay, label)| format!("\n{age},{},{label}", f64::from(pay) * unit)).concat();
        let filled = impute(&with_option("knn", "neighbors", 1), &table(&format!("age,pay,label{lines}")));
        assert_eq!(filled.text(4, "label").unwrap(), "A");
    }
}

#[test]
fn a_donor_that_shares_no_cell_is_no_neighbour() {
    let filled = impute(&with_option("knn", "neighbors", 2), &table("x,y\n2,10\n_,50\n2,_"));
    assert_eq!(filled.text(2, "y").unwrap(), "10");
}

#[test]
fn a_row_with_nothing_to_predict_from_gets_the_mean_and_a_note() {
    for method in ["knn", "linear", "forest", "auto"] {
        for lines in ["v\n3\n_\n5", "v,w\n3,1\n_,_\n5,2"] {
            let filled = impute(&plan(method), &table(lines));
            assert_eq!(filled.text(1, "v").unwrap(), "4", "{method}");
            assert!(notes(&filled, NoteKind::Fallback).iter().any(|note| note.starts_with("v: 1 cell ")), "{method}");
        }
    }
}

#[test]
fn fills_for_rows_unlike_any_that_know_the_column_promise_nothing() {
    let age: Vec<f64> = (0..200).map(|row| f64::from(row) / 10.0).collect();
    let volume =
        |(row, &age): (usize, &f64)| if age < 8.0 || row == 150 { f64::NAN } else { age + uniform("volume", row) };
    let volume = age.iter().enumerate().map(volume).collect();
    let table = example::numbers([("age", age), ("volume", volume)]).unwrap();
    for method in ["linear", "auto"] {
        let filled = impute(&plan(method), &table);
        for cell in filled_cells(&filled).filter(|cell| cell.row() <= 50 || cell.row() > 150) {
            let is_small_child = cell.row() <= 50;
            assert_eq!(
                (cell.note().contains("extrapolated"), cell.confidence().is_none()),
                (is_small_child, is_small_child),
                "{method}"
            );
        }
        assert!((50..=80).contains(&filled.summary().columns[1].extrapolated));
    }
}

#[test]
fn one_iteration_gives_a_result_and_names_what_had_not_settled() {
    let filled = impute(&with_option("forest", "iterations", 1), &Table::new(mixed(100, 0.2)).unwrap());
    assert_eq!(filled.summary().left_in_features(), 0);
    assert!(notes(&filled, NoteKind::NotConverged).iter().any(|note| note.contains("length")));
}

#[test]
fn a_model_does_not_grow_with_its_iterations() {
    let table = Table::new(mixed(40, 0.2)).unwrap();
    for method in MethodInfo::all().iter().filter(|info| info.takes("iterations")) {
        let [ten, hundred] =
            [10, 100].map(|count| saved_bytes(&with_option(method.name, "iterations", count), &table).len());
        assert!(hundred < 2 * ten, "{}: {ten} bytes became {hundred}", method.name);
    }
}

#[test]
fn on_noise_no_method_claims_to_beat_the_mean() {
    let noise =
        Table::new(frame(["a", "b", "c", "d"].map(|name| gappy(name, 300, 0.2, |row| uniform(name, row))))).unwrap();
    for method in ["linear", "forest", "auto"] {
        for held_out in impute(&plan(method), &noise).summary().columns.iter().filter_map(|column| column.held_out) {
            assert!(held_out.error > 0.95 * held_out.baseline, "{method}: {held_out:?}");
        }
    }
}

/// All pairwise distances would take 320 GB.
#[test]
fn neighbours_are_found_among_two_hundred_thousand_rows_with_progress() {
    let x: Vec<f64> = (0..200_000).map(f64::from).collect();
    let y = x.iter().map(|&x| if x % 10_000.0 == 5_000.0 { f64::NAN } else { 2.0 * x }).collect();
    let (heard, reports) = std::sync::mpsc::channel();
    let run = Run::default().with_progress(move |progress| heard.send((progress.done, progress.total)).is_ok());
    let filled =
        with_option("knn", "neighbors", 2).impute(&example::numbers([("x", x), ("y", y)]).unwrap(), &run).unwrap();
    assert_eq!(filled.text(195_000, "y").unwrap(), "390000");
    assert!(reports.try_iter().any(|(done, total)| total > 0 && done == total));
}
