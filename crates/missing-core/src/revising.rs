//! Fits a revision to its table.

use crate::{Error, Patch, Result, Revision, Table};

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

impl Revision {
    /// The number of rows that `table` has after it.
    pub fn height(&self, table: &Table) -> usize {
        self.rows.as_ref().map_or(table.height(), Vec::len)
    }

    /// Checks that the revision fits the table, and that added columns have new names.
    pub fn check(&self, table: &Table) -> Result<()> {
        let height = self.height(table);
        let added = || self.leading.iter().chain(&self.trailing);
        if let Some(taken) = added().find(|series| table.frame().get_column_index(series.name()).is_some()) {
            let name = taken.name().as_str();
            return Err(Error::column(name, format!("the table already has a column {name:?}; rename or remove it")));
        }
        let patch_fits = |patch: &Patch| {
            let column = table.columns().get(patch.column).and_then(|column| column.position());
            column.is_some() && patch.rows.len() == patch.values.len() && patch.rows.iter().all(|&row| row < height)
        };
        let fits = self.rows.iter().flatten().all(|&row| row < table.height())
            && self.patches.iter().all(patch_fits)
            && added().all(|series| series.len() == height);
        if fits { Ok(()) } else { Err(Error::Mismatch("the revision belongs to another table".into())) }
    }
}
