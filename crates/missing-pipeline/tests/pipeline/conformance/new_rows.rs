//! Applying a saved model to rows that differ from the fitted ones.

use missing_core::{Imputer, NamedFrom, NoteKind, Run, Series, Table};
use polars_core::prelude::DataType;

use super::check;
use crate::support::{apply, cells, for_each_method, frame, gappy, mixed, notes, reloaded, table, table_with};

fn fitted() -> Table {
    Table::new(mixed(90, 0.1)).unwrap()
}

/// Later rows of the same source, with more gaps.
fn later() -> Table {
    Table::new(mixed(130, 0.25).slice(90, 40)).unwrap()
}

#[test]
fn a_reloaded_model_gives_the_fills_of_the_fresh_one() {
    for_each_method(|_, plan| {
        let (fresh, reloaded) = (plan.learn(&fitted(), &Run::default()).unwrap(), reloaded(plan, &fitted()));
        assert_eq!(cells(&apply(&reloaded, &later())), cells(&apply(&fresh, &later())));
    });
}

#[test]
fn a_row_gets_the_same_fill_alone_and_among_a_thousand() {
    let batch = Table::new(mixed(1100, 0.25).slice(100, 1000)).unwrap();
    for_each_method(|_, plan| {
        if !plan.traits().independent_of_batch {
            return;
        }
        let model = reloaded(plan, &fitted());
        let together = cells(&apply(&model, &batch));
        for row in (0..1000).step_by(37) {
            let alone = cells(&apply(&model, &Table::new(batch.frame().slice(row as i64, 1)).unwrap()));
            let among_others =
                together.iter().filter(|cell| cell.0 == row + 1).map(|cell| (1, cell.1.clone(), cell.2.clone()));
            assert_eq!(alone, among_others.collect::<Vec<_>>(), "row {row}");
        }
    });
}

#[test]
fn a_column_that_was_complete_is_filled_by_the_method() {
    let complete = Table::new(mixed(90, 0.0)).unwrap();
    for_each_method(|_, plan| {
        let filled = apply(&reloaded(plan, &complete), &later());
        check(plan, &filled);
        let fallbacks = filled.summary().notes.iter().filter(|note| note.kind == NoteKind::Fallback);
        assert!(2 * fallbacks.map(|note| note.cells).sum::<usize>() < filled.summary().gaps());
    });
}

#[test]
fn an_unseen_label_is_kept_and_counted_and_its_row_is_filled() {
    let batch = table("length,count,size,weight,shop\n20,9,small,30,north\n_,9,giant,_,north\n20,9,small,30,south");
    for_each_method(|_, plan| {
        let filled = apply(&reloaded(plan, &fitted()), &batch);
        check(plan, &filled);
        assert!(notes(&filled, NoteKind::UnseenCategory)[0].starts_with("size: 1 cell "));
    });
}

#[test]
fn values_far_outside_the_fitted_range_leave_no_gap() {
    let batch = table("length,count,size,weight,shop\n1e300,_,_,_,_\n_,-9000000000,_,-1e300,_\n_,_,_,_,_");
    for_each_method(|_, plan| check(plan, &apply(&reloaded(plan, &fitted()), &batch)));
}

#[test]
fn columns_are_matched_by_name() {
    let extra = gappy("extra", 40, 0.3, |row| row as i64);
    let reversed: Vec<Series> = later().frame().materialized_column_iter().cloned().collect();
    let shuffled = Table::new(frame(reversed.into_iter().rev().chain([extra]))).unwrap();
    let lacking = Table::new(later().frame().drop("count").unwrap()).unwrap();
    for_each_method(|_, plan| {
        let model = reloaded(plan, &fitted());
        let filled = apply(&model, &shuffled);
        check(plan, &filled);
        assert_eq!(cells(&filled), cells(&apply(&model, &later())));
        let refusal = model.fill(&lacking, &Run::default()).unwrap_err().to_string();
        assert!(refusal.contains("needs the column \"count\""), "{refusal}");
    });
}

#[test]
fn a_batch_without_gaps_or_rows_comes_back_unchanged() {
    for_each_method(|_, plan| {
        let model = reloaded(plan, &fitted());
        for batch in [mixed(5, 0.0), mixed(0, 0.0)] {
            assert!(apply(&model, &Table::new(batch.clone()).unwrap()).frame().unwrap().equals_missing(&batch));
        }
    });
}

#[test]
fn a_batch_column_of_only_gaps_gets_the_fitted_type() {
    let mut batch = later().frame().clone();
    batch.with_column(Series::full_null("count".into(), 40, &DataType::Null).into()).unwrap();
    batch.with_column(Series::new("size".into(), vec![None::<f64>; 40]).into()).unwrap();
    let batch = Table::new(batch).unwrap();
    for_each_method(|_, plan| {
        let filled = apply(&reloaded(plan, &fitted()), &batch);
        check(plan, &filled);
        let after = filled.source().revised_frame(&filled.batch_revision()).unwrap();
        assert!(after.column("count").unwrap().dtype().is_integer());
        assert!(after.column("size").unwrap().dtype().is_string() || plan.traits().may_leave_gaps);
    });
}

#[test]
fn indicator_columns_are_fixed_at_fitting() {
    let fitted =
        table_with(missing_core::example::frame("a,b\n1,5\n_,6\n3,7").unwrap(), |options| options.indicator = true);
    for_each_method(|_, plan| {
        let after = apply(&reloaded(plan, &fitted), &table("a,b\n1,_\n2,5")).frame().unwrap();
        assert_eq!(after.get_column_names(), ["a", "b", "a_missing"]);
    });
}
