//! Filling a table that comes in batches, with one summary for all.

use std::borrow::Borrow;
use std::collections::HashMap;

use missing_core::{Filled, Fills, Note, NoteKind, Result, Role, Run, Schema, Summary, Table, merge_notes};

use crate::drift::{self, Watch};
use crate::{SavedImputer, Window};

/// Fills one batch after another with a model.
#[derive(Clone, Debug)]
pub struct BatchFiller<'a> {
    model: &'a SavedImputer,
    summary: Summary,
    /// The columns of the sample that the model was fitted on, if that is of the same table.
    sampled: Option<Schema>,
    /// By column of the model, what new rows have shown.
    watches: Vec<Watch>,
}

impl<'a> BatchFiller<'a> {
    /// Starts on new rows. They are scored, and watched for drift.
    pub fn new(model: &'a SavedImputer) -> Self {
        Self { model, summary: Summary::default(), sampled: None, watches: Vec::new() }
    }

    /// Starts on a table too large for memory, on whose `sample` the model was fitted. The summary
    /// then reads as if the table had been filled whole.
    pub fn after_sample(model: &'a SavedImputer, sample: Table) -> Self {
        let notes = sample.notes().iter().filter(|note| note.cells == 0).cloned().collect();
        Self {
            model,
            summary: Summary { notes, ..Summary::default() },
            sampled: Some(sample.schema()),
            watches: Vec::new(),
        }
    }

    /// The model.
    pub fn model(&self) -> &'a SavedImputer {
        self.model
    }

    /// The rows of the batches so far.
    pub fn rows(&self) -> usize {
        self.summary.rows
    }

    /// Fills rows that were read for the model's schema.
    pub fn batch(&mut self, table: &Table, run: &Run) -> Result<Filled> {
        self.account(table, self.model.unsettled_fills(table, run)?, run)
    }

    /// Fills the batches of a window, with the rows around them in view.
    pub fn window<B: Borrow<Table>>(&mut self, window: Window<B>, run: &Run) -> Result<Vec<(Filled, B)>> {
        let fills = window.divide(self.model.unsettled_fills(&window.rows, run)?);
        let settled = |(fills, batch): (Fills, B)| Ok((self.account(batch.borrow(), fills, run)?, batch));
        fills.into_iter().zip(window.batches).map(settled).collect()
    }

    fn account(&mut self, table: &Table, mut fills: Fills, run: &Run) -> Result<Filled> {
        if self.sampled.is_none() {
            // Drift is scored along a line, on which 359° and 1° are far apart.
            let scored = table.with_roles(|_, column| match column.role() {
                Role::Feature if column.spec().period.is_some() => Role::Predictor,
                role => role,
            });
            let watches = drift::watch(self.model, &scored, &mut fills, run)?;
            if self.watches.is_empty() {
                self.watches = watches;
            } else {
                self.watches.iter_mut().zip(watches).for_each(|(all, batch)| all.add(batch));
            }
        }
        let filled = Filled::settle(table, fills);
        self.summary.add_batch(filled.summary().clone());
        Ok(filled)
    }

    /// The summary of all batches.
    pub fn finish(mut self) -> Summary {
        let unmarked = self.unmarked_gaps();
        merge_notes(&mut self.summary.notes, unmarked);
        let needed =
            self.watches.iter().enumerate().filter(|(at, _)| self.model.schema().columns[*at].role.is_needed());
        let has_new_values = needed.clone().any(|(_, watch)| watch.has_new_values(self.model));
        let mut columns: HashMap<String, _> = self.summary.columns.iter_mut().map(|it| (it.name.clone(), it)).collect();
        for (at, watch) in needed {
            self.summary.notes.extend(watch.notes(self.model, at, has_new_values));
            if let Some(column) = columns.get_mut(&watch.name) {
                column.held_out = watch.held_out(self.model, column.kind);
                column.at_fit = watch
                    .at_fit
                    .map(|at_fit| at_fit.shown(column.held_out.is_some_and(|own| own.relative_error.is_some())));
            }
        }
        // The model has forgotten why it leaves a column alone.
        for column in &mut self.summary.columns {
            if let Some(spec) = self.sampled.iter().flat_map(|it| &it.columns).find(|spec| spec.name == column.name) {
                (column.kind, column.role) = (spec.kind, spec.role);
            }
        }
        self.summary
    }

    /// The set of indicators is fixed at fitting, so a column that was complete then has none.
    fn unmarked_gaps(&self) -> Vec<Note> {
        let specs = &self.model.schema().columns;
        let has_indicators = specs.iter().any(|spec| spec.indicator);
        let is_unmarked = |name: &str| has_indicators && specs.iter().any(|spec| spec.name == name && !spec.indicator);
        let text = "filled with no indicator column, since the fitted rows had no gap here";
        (self.summary.columns.iter())
            .filter(|column| column.role == Role::Feature && column.filled > 0 && is_unmarked(&column.name))
            .map(|column| Note::cells(NoteKind::Caution, &column.name, column.filled, text))
            .collect()
    }
}
