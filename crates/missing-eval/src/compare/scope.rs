//! What a comparison covers. The work is bounded by the table's size, never by the clock, so the
//! result is the same on every machine.

use std::cmp::Reverse;

use missing_core::text::{counted, thousands};
use missing_core::{Error, Note, NoteKind, Result, Role, Run, State, Table};
use missing_numeric::folds::{self, sample, shuffled};

use super::CompareOptions;
use crate::association::varies;

const MOST_SCORED: usize = 40;
const FEWEST_KNOWN: usize = 4;
const DEFAULT_ROWS: std::ops::RangeInclusive<usize> = 500..=10_000;
const MOST_REPEATS: usize = 100;
/// The budgets are in rows times predictors times scored columns, which is about what a fit costs.
const SAMPLE_BUDGET: usize = 800_000;
const HIDING_BUDGET: usize = 1_000_000;
const VALIDATION_BUDGET: usize = 200_000;

pub(super) struct Scope {
    /// The rows in use. Only the scored columns are features.
    pub table: Table,
    /// Rising.
    pub scored: Vec<usize>,
    /// For each row, a number that it shares with the rows that are not independent of it.
    pub blocks: Vec<usize>,
    /// The columns from which a model predicts the target.
    pub inputs: Vec<usize>,
    pub hiding_repeats: usize,
    pub validation_repeats: usize,
    pub folds: usize,
}

impl Scope {
    pub fn new(whole: &Table, options: &CompareOptions, run: &Run, notes: &mut Vec<Note>) -> Result<Self> {
        check(options)?;
        let wanted = wanted_columns(whole, notes);
        let cost_of_row = (whole.predictors().len() * (wanted.len() + 2)).max(1);
        let affordable = (SAMPLE_BUDGET / cost_of_row).clamp(*DEFAULT_ROWS.start(), *DEFAULT_ROWS.end());
        // A sample that saves little is not worth its caveat.
        let most_rows =
            options.rows.unwrap_or(if whole.height() * 4 <= affordable * 5 { whole.height() } else { affordable });
        let table = whole.take(&sampled_rows(whole, most_rows, run))?;
        if table.height() < whole.height() {
            let (used, all) = (thousands(table.height()), counted(whole.height(), "row"));
            let text = format!(
                "all figures are from a sample of {used} of the {all}; methods that learn may do better on them all"
            );
            notes.push(Note::table(NoteKind::Sampled, text));
        }
        let can_score = |&at: &usize| table.column(at).count(State::Known) >= FEWEST_KNOWN && varies(table.column(at));
        let (scored, unfit): (Vec<usize>, Vec<usize>) = wanted.into_iter().partition(can_score);
        if scored.is_empty() {
            let text = format!(
                "no column to fill has {FEWEST_KNOWN} known values that are not all equal, so there is nothing to score methods on"
            );
            return Err(Error::TooLittleData(text));
        }
        let reason = format!("not scored: it has fewer than {FEWEST_KNOWN} known values, or they are all equal");
        notes.extend(unfit.iter().map(|&at| Note::column(NoteKind::SetAside, table.column(at).name(), &reason)));
        let (blocks, folds) = (folds::blocks(&table), options.folds.unwrap_or(5));
        let units = blocks.iter().enumerate().filter(|(row, block)| row == *block).count();
        let folds = if units < table.height() { folds.min(units.max(2)) } else { folds };
        notes.extend(
            table
                .structure()
                .map(|structure| Note::table(NoteKind::Reading, structure.to_string().trim_end_matches('.'))),
        );
        let cost = table.height() * cost_of_row;
        Ok(Self {
            table: table.with_roles(|at, column| match column.role() {
                Role::Feature if !scored.contains(&at) => Role::Predictor,
                role => role,
            }),
            scored,
            blocks,
            inputs: whole.features(),
            hiding_repeats: options.repeats.unwrap_or((HIDING_BUDGET / cost).clamp(2, 10)),
            validation_repeats: options.repeats.unwrap_or((VALIDATION_BUDGET / cost).clamp(1, 10)),
            folds,
        })
    }

    /// The column that a later model predicts: the target or, failing that, the class.
    pub fn outcome(&self) -> Option<usize> {
        self.table.with_role(Role::Target).or(self.table.with_role(Role::Class))
    }
}

/// At most `most` rows. Units and stretches of time are taken whole, so that gaps keep their neighbours.
fn sampled_rows(table: &Table, most: usize, run: &Run) -> Vec<usize> {
    let mut stream = run.stream("compare rows", 0);
    if table.structure().is_none() {
        return sample(&Vec::from_iter(0..table.height()), most, &mut stream);
    }
    let (blocks, turns) = (folds::blocks(table), shuffled(table.height(), &mut stream));
    let mut rows = shuffled(table.height(), &mut stream);
    rows.sort_by_key(|&row| turns[blocks[row]]);
    rows.truncate(most);
    rows.sort_unstable();
    rows
}

fn check(options: &CompareOptions) -> Result<()> {
    let limits = [("repeats", options.repeats, 1, MOST_REPEATS), ("folds", options.folds, 2, 100)];
    for (name, given, least, most) in limits {
        if let Some(given) = given.filter(|given| !(least..=most).contains(given)) {
            return Err(Error::parameter(name, &format!("between {least} and {most}"), given));
        }
    }
    options.rows.filter(|&rows| rows < 10).map_or(Ok(()), |rows| Err(Error::parameter("rows", "at least 10", rows)))
}

/// The chosen columns; if none were chosen, those with gaps; if none has gaps, all.
fn wanted_columns(table: &Table, notes: &mut Vec<Note>) -> Vec<usize> {
    let mut columns = table.features();
    if table.with_role(Role::Predictor).is_some() {
        return columns;
    }
    let has_gaps = |at: &usize| table.column(*at).gap_count() > 0;
    if columns.iter().any(|at| has_gaps(at) && varies(table.column(*at))) {
        columns.retain(has_gaps);
    }
    if columns.len() > MOST_SCORED {
        let text = format!(
            "only the {MOST_SCORED} columns with most gaps are scored, of {}; choose columns to score others",
            columns.len()
        );
        notes.push(Note::table(NoteKind::Sampled, text));
        columns.sort_by_cached_key(|&at| (!varies(table.column(at)), Reverse(table.column(at).gap_count())));
        columns.truncate(MOST_SCORED);
        columns.sort_unstable();
    }
    columns
}
