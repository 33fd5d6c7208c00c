//! Scores a model on the known cells of new rows, each hidden with the other gaps of a row that lacks it.

use missing_core::{Filled, HeldOut, Result, Run, State, Table};
use missing_numeric::folds::{sample, shuffled};
use missing_numeric::recalibration::{Scored, scored};
use missing_numeric::rehearsal::GapMover;

use crate::SavedImputer;

/// The cells that are scored in a column with gaps, and in one without.
const CELLS_IF_GAPS: usize = 250;
const CELLS_IF_COMPLETE: usize = 50;
/// The rows that are filled for that: in all, and for each of the batch.
const MOST_ROWS: usize = 2500;
const MOST_COPIES: usize = 8;
/// Of this many times the rows that are needed, the fullest are taken, so that few gaps come on top of the hidden ones.
const CHOICE: usize = 3;

/// For each column, its scored cells, and the error that the model had at fitting.
pub fn score(model: &SavedImputer, table: &Table, run: &Run) -> Result<Vec<(Vec<Scored>, Option<HeldOut>)>> {
    if model.looks_across_rows() {
        return score_in_place(model, table, run);
    }
    let mut stream = model.own(run)?.stream("scoring", 0);
    let mut features = table.features();
    features.sort_by_cached_key(|&at| table.column(at).gap_count() == 0);
    let (state, most) =
        (|row: usize, at: usize| table.column(at).states()[row], MOST_ROWS.min(MOST_COPIES * table.height()));
    // The rows to copy; and by column, the copies in which it is hidden.
    let (mut rows, mut hidden) = (Vec::new(), vec![Vec::new(); table.columns().len()]);
    for (done, &anchor) in features.iter().enumerate() {
        let (known, gaps) =
            (Vec::from_iter(table.column(anchor).known().map(|cell| cell.0)), table.column(anchor).gap_rows());
        let wanted = if gaps.is_empty() { CELLS_IF_COMPLETE } else { CELLS_IF_GAPS };
        let share = ((most - rows.len()) / (features.len() - done)).max(CELLS_IF_COMPLETE / 2).min(most - rows.len());
        let wanted = wanted.saturating_sub(hidden[anchor].len()).min(share);
        let choice = sample(&known, CHOICE * wanted, &mut stream);
        let mut choice: Vec<usize> = shuffled(choice.len(), &mut stream).into_iter().map(|at| choice[at]).collect();
        choice.sort_by_cached_key(|&row| features.iter().filter(|&&at| state(row, at) != State::Known).count());
        let patterns = sample(&gaps, wanted, &mut stream);
        for (turn, &row) in choice.iter().take(wanted).enumerate() {
            let goes = |at: usize| {
                at == anchor || (!patterns.is_empty() && state(patterns[turn % patterns.len()], at).is_gap())
            };
            features
                .iter()
                .filter(|&&at| goes(at) && state(row, at) == State::Known)
                .for_each(|&at| hidden[at].push(rows.len()));
            rows.push(row);
        }
    }
    let copies = table.subset(&rows)?.hiding(hidden.iter().map(Vec::as_slice).enumerate())?;
    let filled = Filled::settle(&copies, model.unsettled_fills(&copies, &run.nested())?);
    let mut scores = vec![(Vec::new(), None); hidden.len()];
    for fills in filled.columns() {
        // A cell that was hidden in several copies counts once.
        let own = &mut hidden[fills.column];
        own.sort_by_key(|&copy| rows[copy]);
        own.dedup_by_key(|copy| rows[*copy]);
        scores[fills.column] =
            (scored(fills, own, |copy| table.column(fills.column).values()[rows[copy]]), fills.held_out);
    }
    Ok(scores)
}

/// A fill along time needs its neighbours, so the batch's own gaps are moved onto its known cells.
fn score_in_place(model: &SavedImputer, table: &Table, run: &Run) -> Result<Vec<(Vec<Scored>, Option<HeldOut>)>> {
    let table = &table.as_declared();
    let round = GapMover::new(table, &model.own(run)?).round(0);
    let emptier = round.table(table)?;
    let filled = Filled::settle(&emptier, model.unsettled_fills(&emptier, &run.nested())?);
    let mut scores = vec![(Vec::new(), None); round.0.len()];
    for fills in filled.columns() {
        // The cells of a run fail together, so one stands for all.
        let hidden = &round.0[fills.column];
        let rows =
            Vec::from_iter(hidden.rows.iter().copied().step_by(hidden.rows.len().div_ceil(hidden.runs.max(1)).max(1)));
        scores[fills.column] = (scored(fills, &rows, |row| table.column(fills.column).values()[row]), fills.held_out);
    }
    Ok(scores)
}
