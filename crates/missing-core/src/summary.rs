//! The report of a filling: counts and errors for each column, and the notes.

use serde::Serialize;

use crate::{HeldOut, Kind, Note, NoteKind, Role, Structure, merge_notes};

/// What happened to one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Its role.
    pub role: Role,
    /// Its gaps before filling, without do-not-care cells.
    pub gaps: usize,
    /// How many of them were filled.
    pub filled: usize,
    /// Its do-not-care cells, which are never filled.
    pub dont_care: usize,
    /// How many fills are in rows unlike any that know the column.
    pub extrapolated: usize,
    /// The method that filled it.
    pub method: Option<String>,
    /// That method's error on known cells that it did not see.
    pub held_out: Option<HeldOut>,
    /// For new rows, that error on the table that the model was fitted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_fit: Option<HeldOut>,
}

/// What happened to a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// The number of rows.
    pub rows: usize,
    /// How many of them were [inserted](crate::Insertion), if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inserted_rows: Option<usize>,
    /// The time and units that the method went by.
    pub structure: Option<Structure>,
    /// Each column, in the table's own order.
    pub columns: Vec<ColumnSummary>,
    /// Reading decisions, fallbacks, and gaps left with the reason.
    pub notes: Vec<Note>,
}

impl Summary {
    /// The gaps of all columns.
    pub fn gaps(&self) -> usize {
        self.columns.iter().map(|column| column.gaps).sum()
    }

    /// The filled cells of all columns.
    pub fn filled(&self) -> usize {
        self.columns.iter().map(|column| column.filled).sum()
    }

    /// The gaps that are left in the columns that were to be filled.
    pub fn left_in_features(&self) -> usize {
        let features = self.columns.iter().filter(|column| column.role == Role::Feature);
        features.map(|column| column.gaps - column.filled).sum()
    }

    /// Whether new rows are unlike the fitted ones.
    pub fn has_drift(&self) -> bool {
        self.notes.iter().any(|note| note.kind == NoteKind::Drift)
    }

    /// Adds the summary of a further batch of the same file.
    pub fn add_batch(&mut self, batch: Self) {
        self.rows += batch.rows;
        merge_notes(&mut self.notes, batch.notes);
        if self.columns.is_empty() {
            self.columns = batch.columns;
            return;
        }
        for (total, part) in self.columns.iter_mut().zip(batch.columns) {
            total.gaps += part.gaps;
            total.filled += part.filled;
            total.dont_care += part.dont_care;
            total.extrapolated += part.extrapolated;
            total.method = total.method.take().or(part.method);
            total.held_out = total.held_out.or(part.held_out);
        }
    }
}
