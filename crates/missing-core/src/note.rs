//! What a reader or a method has to tell the user beside its result.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    /// Gaps stay open; the text is the reason.
    LeftUnfilled,
    /// Cells were filled in a simpler way than was asked.
    Fallback,
    /// Cells were filled in rows unlike any that have the value.
    Extrapolated,
    /// A column or some cells are kept as they are and not used.
    SetAside,
    /// New rows hold labels that the model has not seen.
    UnseenCategory,
    /// New rows are unlike those that the model was fitted on.
    Drift,
    /// An iteration stopped before it had settled.
    NotConverged,
    /// Only a sample of the rows was used.
    Sampled,
    /// A decision taken while reading.
    Reading,
    /// Something that the user may want to declare or change.
    Suggestion,
    /// A result that is easy to misuse.
    Caution,
}

/// One message for the user. The count stands apart from the text, so that batches add up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// What it is about.
    pub kind: NoteKind,
    /// The column, unless it is about the whole table.
    pub column: Option<String>,
    /// How many cells it concerns; 0 if it is not about cells.
    pub cells: usize,
    /// The message, without column name or count.
    pub text: String,
}

impl Note {
    /// A note about the whole table.
    pub fn table(kind: NoteKind, text: impl Into<String>) -> Self {
        Self { kind, column: None, cells: 0, text: text.into() }
    }

    /// A note about a column.
    pub fn column(kind: NoteKind, column: &str, text: impl Into<String>) -> Self {
        Self::cells(kind, column, 0, text)
    }

    /// A note about some cells of a column. It prints as "`column`: 3 cells `text`".
    pub fn cells(kind: NoteKind, column: &str, cells: usize, text: impl Into<String>) -> Self {
        Self { kind, column: Some(column.into()), cells, text: text.into() }
    }

    /// Gaps that stay open. It prints as "`column`: 3 gaps left: `reason`".
    pub fn left(column: &str, gaps: usize, reason: impl Into<String>) -> Self {
        Self::cells(NoteKind::LeftUnfilled, column, gaps, reason)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.column.as_deref() {
            Some("") => write!(f, "(unnamed column): ")?,
            Some(column) => write!(f, "{column}: ")?,
            None => {}
        }
        let plural = if self.cells == 1 { "" } else { "s" };
        match (self.kind, self.cells) {
            (_, 0) => {}
            (NoteKind::LeftUnfilled, gaps) => write!(f, "{gaps} gap{plural} left: ")?,
            (_, cells) => write!(f, "{cells} cell{plural} ")?,
        }
        f.write_str(&self.text)
    }
}

/// Adds `more` to `notes`; notes that say the same of one column become one, with their sum.
pub fn merge_notes(notes: &mut Vec<Note>, more: impl IntoIterator<Item = Note>) {
    for note in more {
        let same = |old: &&mut Note| old.kind == note.kind && old.column == note.column && old.text == note.text;
        match notes.iter_mut().find(same) {
            Some(old) => old.cells += note.cells,
            None => notes.push(note),
        }
    }
}
