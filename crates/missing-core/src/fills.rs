//! What a method returns: exact values for gaps, with where each came from.

use serde::{Deserialize, Serialize};

use crate::{Note, merge_notes};

/// Why a cell was filled in a simpler way than was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fallback {
    /// The row has no value to predict from.
    NoPredictors,
    /// No row that knows the column shares a known cell with this one.
    NoDonors,
    /// The row's group or class is unknown, or has no value in the column.
    EmptyGroup,
    /// The column has too few known values for the method's model.
    TooFewRows,
}

impl Fallback {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::NoPredictors, Self::NoDonors, Self::EmptyGroup, Self::TooFewRows];

    /// What was done and why, in words that follow "3 cells".
    pub fn description(self) -> &'static str {
        match self {
            Self::NoPredictors => "filled from the column's own values: the row has nothing to predict from",
            Self::NoDonors => "filled from the column's own values: no donor shares a known cell with the row",
            Self::EmptyGroup => "filled from the whole table: the row's group is unknown or has no value here",
            Self::TooFewRows => "filled from the column's own values: it has too few for a model",
        }
    }
}

/// Where a fill came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A statistic or a model's prediction. It is kept within the column's observed range.
    Model,
    /// A copy from this row of the fitted table.
    Donor(u32),
    /// The user's constant, or the cells next to the gap in ordered data. It may leave the range.
    Given,
    /// An exact law. It may leave the range.
    Law,
    /// A random draw. It may leave the range.
    Draw,
    /// A simpler way than was asked. Settling counts these into a note.
    Fallback(Fallback),
}

/// How far one fill can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    /// The method does not say.
    Unknown,
    /// A range that holds the true quantity with the column's [`ColumnFills::confidence`].
    Corridor {
        /// The lower end.
        low: f64,
        /// The upper end.
        high: f64,
    },
    /// The probability that the label is right.
    Probability(f64),
    /// The row is unlike any that knows the column, so nothing is promised.
    Extrapolated,
}

/// The value for one gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    /// The row, from 0.
    pub row: usize,
    /// A quantity, or a label's code.
    pub value: f64,
    /// Where it came from.
    pub source: Source,
    /// How far it can be trusted.
    pub trust: Trust,
}

impl Fill {
    /// A fill that says nothing of its trust.
    pub fn new(row: usize, value: f64, source: Source) -> Self {
        Self { row, value, source, trust: Trust::Unknown }
    }
}

/// A method's error on known cells that it did not see, beside the plain guess's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    /// The root mean squared error of quantities, or the share of wrong labels.
    pub error: f64,
    /// The same for the mean or the mode.
    pub baseline: f64,
    /// How many cells were scored.
    pub cells: usize,
    /// The median size of an error over that of its true value. A summary has it only for a skewed column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relative_error: Option<f64>,
}

impl HeldOut {
    /// The figures that a summary shows. Only for a skewed column does the relative error say more than the plain one.
    pub fn shown(self, is_skewed: bool) -> Self {
        Self { relative_error: self.relative_error.filter(|_| is_skewed), ..self }
    }
}

/// The fills of one column.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnFills {
    /// The column, as an index into [`Table::columns`](crate::Table::columns).
    pub column: usize,
    /// The name of the method.
    pub method: String,
    /// The fills; by rising row once settled.
    pub fills: Vec<Fill>,
    /// The method's held-out error, if it has one.
    pub held_out: Option<HeldOut>,
    /// The share of true values that the corridors hold, if there are any.
    pub confidence: Option<f64>,
    /// Labels that the column lacks. Their codes follow those of its own levels.
    pub new_labels: Vec<String>,
    /// Further words on single cells, as `(row, text)`: a formula, a verdict, the analogues.
    pub remarks: Vec<(usize, String)>,
}

impl ColumnFills {
    /// Plain fills, with no error figure.
    pub fn new(column: usize, method: &str, fills: Vec<Fill>) -> Self {
        Self {
            column,
            method: method.into(),
            fills,
            held_out: None,
            confidence: None,
            new_labels: Vec::new(),
            remarks: Vec::new(),
        }
    }
}

/// All that a method has to say about a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fills {
    /// The fills, by column.
    pub columns: Vec<ColumnFills>,
    /// Gaps left and why ([`Note::left`]), and anything else that the user should know.
    pub notes: Vec<Note>,
}

impl Fills {
    /// Fills without notes.
    pub fn of(columns: Vec<ColumnFills>) -> Self {
        Self { columns, notes: Vec::new() }
    }

    /// The fills of a column.
    pub fn column(&self, column: usize) -> Option<&ColumnFills> {
        self.columns.iter().find(|fills| fills.column == column)
    }

    /// The value for a cell.
    pub fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.column(column)?.fills.iter().find(|fill| fill.row == row).map(|fill| fill.value)
    }

    /// Adds the fills of other columns, and their notes.
    pub fn extend(&mut self, other: Self) {
        self.columns.extend(other.columns);
        merge_notes(&mut self.notes, other.notes);
    }
}
