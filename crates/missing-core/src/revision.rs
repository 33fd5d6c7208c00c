//! A change to a table, described once for data frames and for every file format.

use std::sync::Arc;

use polars_core::prelude::Series;

use crate::Table;

/// New values for some cells of one column.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The column, as an index into [`Table::columns`].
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

impl Patch {
    /// A patch from `(row, value)` pairs in any order, with the column's own labels.
    pub fn new(table: &Table, column: usize, cells: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let (mut rows, mut values): (Vec<usize>, Vec<f64>) = cells.into_iter().unzip();
        if !rows.is_sorted() {
            let mut cells: Vec<_> = rows.into_iter().zip(values).collect();
            cells.sort_by_key(|cell| cell.0);
            (rows, values) = cells.into_iter().unzip();
        }
        Self { column, rows, values, labels: table.column(column).spec().levels.clone(), widen: false }
    }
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

    /// The number of rows that `table` has after it.
    pub fn height(&self, table: &Table) -> usize {
        self.rows.as_ref().map_or(table.height(), Vec::len)
    }

    /// Checks that the revision fits the table, and that added columns have new names.
    pub fn check(&self, table: &Table) -> crate::Result<()> {
        let height = self.height(table);
        let added = || self.leading.iter().chain(&self.trailing);
        if let Some(taken) = added().find(|series| table.frame().get_column_index(series.name()).is_some()) {
            let name = taken.name().as_str();
            return Err(crate::Error::column(
                name,
                format!("the table already has a column {name:?}; rename or remove it"),
            ));
        }
        let patch_fits = |patch: &Patch| {
            let column = table.columns().get(patch.column).and_then(|column| column.position());
            column.is_some() && patch.rows.len() == patch.values.len() && patch.rows.iter().all(|&row| row < height)
        };
        let fits = self.rows.iter().flatten().all(|&row| row < table.height())
            && self.patches.iter().all(patch_fits)
            && added().all(|series| series.len() == height);
        if fits { Ok(()) } else { Err(crate::Error::Mismatch("the revision belongs to another table".into())) }
    }
}
