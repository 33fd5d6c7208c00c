//! What a check finds.

use missing_core::{Column, Note};
use serde::Serialize;

/// What speaks against a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Witness {
    /// The column's formula.
    Formula,
    /// A linear regression on the row's other cells.
    Regression,
    /// The imputer's prediction, made without the cell.
    Imputer,
    /// A far commoner label that is spelled almost the same.
    Spelling,
    /// Its neighbours in time: it is a spike.
    Neighbours,
    /// It repeats the value before it for far too long.
    Stuck,
}

/// A cell's value: a plain number, or the text of a label, a date or a time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum CellValue {
    /// A number.
    Number(f64),
    /// Anything else.
    Text(String),
}

impl CellValue {
    /// A value of a column.
    pub fn of(column: &Column, value: f64) -> Self {
        if column.kind().is_number() { Self::Number(value) } else { Self::Text(column.text_of(value)) }
    }
}

impl std::fmt::Display for CellValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => f.write_str(&missing_core::text::number_text(*number)),
            Self::Text(text) => f.write_str(text),
        }
    }
}

/// A cell that is wrong or a true exception.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// Its row, from 1.
    pub row: usize,
    /// Its column.
    pub column: String,
    /// What it holds.
    pub value: CellValue,
    /// What the rest of the row suggests.
    pub suggested: CellValue,
    /// The least value that would not be suspect; `None` for a label.
    pub low: Option<CellValue>,
    /// The greatest such value.
    pub high: Option<CellValue>,
    /// Its error in units of the largest that is not suspect, so above 1.
    pub score: f64,
    /// What speaks against it.
    pub witness: Witness,
    /// The formula that it breaks, if that is the witness.
    pub formula: Option<String>,
    /// The slip that would turn the suggestion into the value, such as a moved decimal point.
    pub slip: Option<&'static str>,
    /// The columns of other cells in the row that could be the wrong one instead.
    pub alternatives: Vec<String>,
}

/// How one column was checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckedColumn {
    /// Its name.
    pub name: String,
    /// Its known cells, or 0 if nothing could judge them.
    pub checked: usize,
    /// How many of them are suspect.
    pub suspects: usize,
    /// Its formula, if it has a sharp one.
    pub formula: Option<String>,
}

/// The cells of a table that look wrong.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Checked {
    /// The rows of the table.
    pub rows: usize,
    /// The cells that were checked.
    pub cells: usize,
    /// About how many suspects a table of this size has if nothing in it is wrong.
    pub expected_false_alarms: f64,
    /// The suspects, by falling score.
    pub suspects: Vec<Suspect>,
    /// Each column that was to be checked.
    pub columns: Vec<CheckedColumn>,
    /// What was decided in reading, and what could not be checked.
    pub notes: Vec<Note>,
}
