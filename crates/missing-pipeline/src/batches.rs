//! Filling a table that comes in batches, with one summary for all.

use missing_core::{Filled, Note, NoteKind, Result, Role, Run, Schema, Summary, Table, merge_notes};

use crate::SavedImputer;

/// Fills one batch after another with a model.
#[derive(Clone, Debug)]
pub struct BatchFiller<'a> {
    model: &'a SavedImputer,
    summary: Summary,
    /// The columns of the sample that the model was fitted on, if that is of the same table.
    sampled: Option<Schema>,
}

impl<'a> BatchFiller<'a> {
    /// Starts on new rows.
    pub fn new(model: &'a SavedImputer) -> Self {
        Self { model, summary: Summary::default(), sampled: None }
    }

    /// Starts on a table too large for memory, on whose `sample` the model was fitted. The summary
    /// then reads as if the table had been filled whole.
    pub fn after_sample(model: &'a SavedImputer, sample: Table) -> Self {
        let notes = sample.notes().iter().filter(|note| note.cells == 0).cloned().collect();
        Self { model, summary: Summary { notes, ..Summary::default() }, sampled: Some(sample.schema()) }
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
        self.model.fill_conformed(table, run).inspect(|filled| self.summary.add_batch(filled.summary().clone()))
    }

    /// The summary of all batches.
    pub fn finish(mut self) -> Summary {
        let unmarked = self.unmarked_gaps();
        merge_notes(&mut self.summary.notes, unmarked);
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
