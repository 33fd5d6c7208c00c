//! What every method must do, chosen by the traits that it declares.

mod easy_gaps;
mod new_rows;
mod repeatable;
mod roles;
mod shapes;

use missing_core::{Filled, Imputer, NoteKind, Role, Run, Table, Trust};
use missing_pipeline::{Plan, filled_cells};

use crate::support::{apply, reloaded};

/// Fills a table as training rows and, through a model file, as new rows; checks both.
#[track_caller]
fn fill_both_ways(plan: &Plan, table: &Table) -> [Filled; 2] {
    let both = [plan.impute(table, &Run::default()).unwrap(), apply(&reloaded(plan, table), table)];
    both.iter().for_each(|filled| check(plan, filled));
    both
}

/// Observed cells, types and order survive, and every gap is filled or has a reason.
#[track_caller]
fn check(plan: &Plan, filled: &Filled) {
    let (before, after) = (filled.source().frame(), filled.frame().unwrap());
    assert_eq!(after.height(), before.height());
    assert_eq!(after.get_column_names()[..before.width()], before.get_column_names());
    let summary = filled.summary();
    for (report, old) in summary.columns.iter().zip(before.materialized_column_iter()) {
        let (name, new) = (&report.name, after.column(&report.name).unwrap().as_materialized_series());
        assert!(new.dtype() == old.dtype() || old.null_count() == old.len(), "the type of {name}");
        let observed = old.is_not_null();
        let kept = new.filter(&observed).unwrap();
        assert!(kept.is_empty() || kept.equals(&old.filter(&observed).unwrap()), "the observed cells of {name}");
        assert_eq!(old.null_count() - new.null_count(), report.filled, "the fills of {name}");

        let reasons = summary
            .notes
            .iter()
            .filter(|note| note.kind == NoteKind::LeftUnfilled && note.column.as_ref() == Some(name));
        assert_eq!(reasons.map(|note| note.cells).sum::<usize>(), report.gaps - report.filled, "the reasons of {name}");
        let spec = filled.source().column_named(name).unwrap().spec();
        let has_values = spec.range.is_some() || !spec.levels.is_empty();
        if report.role == Role::Feature && has_values && !plan.traits().may_leave_gaps {
            assert_eq!(report.filled, report.gaps, "the gaps of {name}");
        }
        assert!(
            report.held_out.is_none_or(|held_out| held_out.error >= 0.0 && held_out.baseline >= 0.0),
            "the error of {name}"
        );
    }
    assert_eq!(filled_cells(filled).count(), summary.filled());
    // Whatever a method declares, it must not pass the other checks by having no fill to check.
    assert!(summary.filled() > 0 || !has_related_columns(filled.source()), "no gap was filled");
    for fill in filled.columns().iter().flat_map(|column| &column.fills) {
        match fill.trust {
            Trust::Corridor { low, high } => assert!(low <= fill.value && fill.value <= high),
            Trust::Probability(probability) => assert!((0.0..=1.0).contains(&probability)),
            Trust::Unknown | Trust::Extrapolated => {}
        }
    }
}

/// Whether a table has enough of the made-up `mixed` rows for any method, and a gap among their numbers.
fn has_related_columns(table: &Table) -> bool {
    let is_open = |name| table.column_named(name).is_ok_and(|it| it.role() == Role::Feature && it.gap_count() > 0);
    table.height() >= 80 && is_open("weight")
}
