//! The imputer's held-out predictions. They cost far more than the other witnesses, so in a tall
//! table they are made only for the columns where a sample shows that they tell more.

use std::collections::BTreeMap;

use missing_core::{CellPredictor, Column, Patch, Prediction, Result, Revision, Role, Run, Table};
use missing_numeric::folds::sample;

use super::fence::Fence;
use super::group::CheckedGroup;
use super::group::Doubt;
use super::labels::LabelJudge;
use crate::spread::median;

const TALL_ROWS: usize = 12_000;
const TRIAL_ROWS: usize = 6000;
/// In a tall table the imputer's fence must be at most this share of the other witnesses'.
const SHARPER: f64 = 0.6;

/// A group with the doubts of each row.
pub(super) type Settled<'a> = (CheckedGroup<'a>, Vec<Vec<Doubt>>);

/// For each column, a prediction for every row or for none. Doubted cells take no part in them.
pub(super) fn predictions(
    table: &Table,
    groups: &[Settled<'_>],
    predictor: &dyn CellPredictor,
    run: &Run,
) -> Result<Vec<Vec<Prediction>>> {
    let source = without_doubts(table, groups)?;
    if table.height() <= TALL_ROWS {
        return predictor.predict_cells(&source, run);
    }
    let rows = sample(&(0..table.height()).collect::<Vec<_>>(), TRIAL_ROWS, &mut run.stream("imputer trial", 0));
    let trial = predictor.predict_cells(&source.subset(&rows)?, &run.nested())?;
    let is_wanted = |&column: &usize| {
        let mut predictions = vec![Prediction::None; table.height()];
        rows.iter().zip(trial.get(column).into_iter().flatten()).for_each(|(&row, tried)| predictions[row] = *tried);
        tells_more(groups, column, &predictions, &rows)
    };
    let wanted: Vec<usize> = table.features().into_iter().filter(is_wanted).collect();
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let is_idle = |at: usize, column: &Column| column.role() == Role::Feature && !wanted.contains(&at);
    let narrowed = source.with_roles(|at, column| if is_idle(at, column) { Role::Predictor } else { column.role() });
    predictor.predict_cells(&narrowed, run)
}

/// The fence of the imputer's errors in these rows, in units of its own spread.
pub(super) fn imputer_fence(column: &Column, predictions: &[Prediction], rows: &[usize]) -> Fence {
    let trial = |&row: &usize| match predictions.get(row) {
        Some(&Prediction::Quantity { value, spread }) => Some((value, (column.get(row)? - value) / spread)),
        _ => None,
    };
    Fence::of(rows.iter().filter_map(trial).collect())
}

fn tells_more(groups: &[Settled<'_>], at: usize, predictions: &[Prediction], rows: &[usize]) -> bool {
    let Some((group, _)) = groups.iter().find(|(group, _)| group.members.columns.contains(&at)) else { return false };
    let column = group.members.table.column(at);
    let Some(judge) = &group.judges[group.members.place_of(at)] else {
        return LabelJudge::new(column, predictions).is_predicted();
    };
    let centre = median(column.values());
    let by_formula = judge.formula.as_ref().map_or(f64::INFINITY, |witness| witness.fence.at(centre));
    let spread_of =
        |&row: &usize| if let Prediction::Quantity { spread, .. } = predictions[row] { spread } else { f64::NAN };
    let usual_spread = median(&rows.iter().map(spread_of).collect::<Vec<_>>());
    usual_spread * imputer_fence(column, predictions, rows).at(centre)
        <= SHARPER * judge.linear.at(centre).min(by_formula)
}

/// The table with its doubted cells as gaps, and with the same codes for its labels.
fn without_doubts(table: &Table, groups: &[Settled<'_>]) -> Result<Table> {
    let mut rows_of: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
    for (group, doubts) in groups {
        for (row, doubts) in doubts.iter().enumerate() {
            doubts
                .iter()
                .for_each(|doubt| rows_of.entry(group.members.columns[doubt.place]).or_default().push((row, f64::NAN)));
        }
    }
    let patches = rows_of.into_iter().map(|(column, cells)| Patch::new(table, column, cells)).collect();
    table.revise(&Revision::patching(patches))?.conform(&table.schema())
}
