//! The real methods under comparison: nothing leaks into their scores.

use missing_core::{NoteKind, Run, Table, example};
use missing_pipeline::compare;
use missing_pipeline::eval::{CompareOptions, Comparison, Standing, fill_split};

use crate::support::{frame, gappy, plan, table_with, uniform};

fn twice() -> CompareOptions {
    CompareOptions { repeats: Some(2), folds: None, rows: None, ..CompareOptions::default() }
}

fn compared(table: &Table, names: &[&str]) -> Comparison {
    compare(table, &names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>(), &twice(), &Run::default()).unwrap()
}

fn flu_by_class() -> Table {
    let frame = example::frame(include_str!("../../../../fixtures/flu-numeric.csv")).unwrap();
    table_with(frame, |options| options.class = Some("flu".into()))
}

#[test]
fn a_held_out_case_is_not_filled_within_its_class() {
    let flu = flu_by_class();
    let held_out = |case: usize, column: &str| {
        let others: Vec<usize> = (0..8).filter(|&row| row != case - 1).collect();
        let (training, test) = (flu.take(&others).unwrap(), flu.take(&[case - 1]).unwrap());
        fill_split(&plan("mean"), &training, &test, &Run::default()).unwrap().1.text(0, column).unwrap()
    };
    assert_eq!(held_out(5, "headache"), "yes");
    assert_eq!(held_out(3, "temperature"), "37.3833");
}

#[test]
fn fills_within_the_class_do_not_make_noise_predict_it() {
    let class = gappy("class", 300, 0.0, |row| if row % 2 == 0 { "yes" } else { "no" });
    let noise = ["a", "b", "c"].map(|name| gappy(name, 300, 0.7, |row| uniform(&format!("noise {name}"), row)));
    let table = table_with(frame(noise.into_iter().chain([class])), |options| options.class = Some("class".into()));
    let comparison = compared(&table, &["mean"]);
    let strategies = comparison.validation.unwrap().strategies;
    assert!(strategies.iter().all(|strategy| strategy.accuracy.unwrap() < 0.6), "{strategies:?}");
    assert!(
        comparison.notes.iter().any(|note| note.kind == NoteKind::Caution && note.column.as_deref() == Some("class"))
    );
}

#[test]
fn on_independent_noise_no_method_beats_the_mean() {
    let columns = ["a", "b", "c"].map(|name| gappy(name, 150, 0.1, |row| uniform(&format!("noise {name}"), row)));
    let comparison = compared(&Table::new(frame(columns)).unwrap(), &[]);
    assert_eq!(comparison.ranking.len(), 6);
    let in_columns = comparison.columns.iter().flat_map(|column| &column.methods).map(|score| score.relative);
    let all: Vec<_> = comparison.ranking.iter().map(|rank| rank.relative).chain(in_columns).collect();
    assert!(all.iter().all(|relative| relative.verdict != Standing::Better), "{all:?}");
    assert_eq!(comparison.advice[0], "No method clearly beats the mean or mode on this table.");
}

#[test]
fn the_target_changes_no_fill() {
    let with_goal = |goal: &dyn Fn(usize) -> f64| {
        let inputs =
            ["a", "b"].map(|name| gappy(name, 80, 0.2, |row| uniform("shared", row) + uniform(name, row + 80)));
        let table = table_with(frame(inputs.into_iter().chain([gappy("goal", 80, 0.0, goal)])), |options| {
            options.target = Some("goal".into())
        });
        let columns = compared(&table, &["knn", "linear"]).columns;
        columns
            .into_iter()
            .flat_map(|column| column.methods)
            .map(|score| (score.error, score.filled.unwrap().mean_fill))
            .collect::<Vec<_>>()
    };
    assert_eq!(with_goal(&|row| uniform("shared", row)), with_goal(&|row| uniform("unrelated", row)));
}

#[test]
fn the_mean_takes_part_once_and_an_order_adds_its_methods() {
    let wave = gappy("level", 60, 0.1, |row| (row as f64 / 6.0).sin());
    let table = table_with(frame([gappy("day", 60, 0.0, |row| row as f64), wave]), |options| {
        options.order = vec!["day".into()]
    });
    assert_eq!(compared(&table, &["Median", "mean", "median"]).ranking.len(), 2);
    let ranking = compared(&table, &[]).ranking;
    assert_eq!([&ranking[0].method, &ranking[1].method], ["auto", "interpolate"]);
}
