//! A change to a table, described once for data frames and for every file format.

use std::sync::Arc;

use polars_core::prelude::Series;

/// New values for some cells of one column.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The column, as an index into [`Table::columns`](crate::Table::columns).
    pub column: usize,
    /// The rows of the result, rising.
    pub rows: Vec<usize>,
    /// A value for each row; NaN empties the cell.
    pub values: Vec<f64>,
    /// The labels that the values of a label column are codes of.
    pub labels: Arc<Vec<String>>,
    /// Stores an integer column as floats even if these values are whole, so that all batches
    /// of a file get one type.
    pub widen: bool,
}

/// Rows to keep or repeat, cells to write and columns to add. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Revision {
    /// For each row of the result, the row that it copies; every row in order if `None`.
    pub rows: Option<Vec<usize>>,
    /// The cells to write, one patch a column at most.
    pub patches: Vec<Patch>,
    /// Columns to put first, as long as the result.
    pub leading: Vec<Series>,
    /// Columns to put last, as long as the result.
    pub trailing: Vec<Series>,
}

impl Revision {
    /// The revision that keeps these rows.
    pub fn keeping(rows: Vec<usize>) -> Self {
        Self { rows: Some(rows), ..Self::default() }
    }

    /// The revision that writes these cells.
    pub fn patching(patches: Vec<Patch>) -> Self {
        Self { patches, ..Self::default() }
    }
}
