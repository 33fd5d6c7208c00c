//! Tiny tables written inline, for examples and tests. Files are read by `missing-io`.

use crate::{DataFrame, NamedFrom, Result, Series, Table, TableOptions};

/// A data frame from comma-separated lines, the first of them the header. `_`, `?` and an empty
/// field are gaps; a column of numbers is `Float64`, any other is text.
pub fn frame(lines: &str) -> Result<DataFrame> {
    let mut rows = lines.trim().lines().map(|line| line.split(',').map(str::trim).collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let rows: Vec<_> = rows.collect();
    let column = |(at, name): (usize, &&str)| {
        let cells: Vec<Option<&str>> =
            rows.iter().map(|row| row.get(at).copied().filter(|cell| !["", "_", "?"].contains(cell))).collect();
        let numbers: Result<Vec<Option<f64>>, _> = cells.iter().map(|cell| cell.map(str::parse).transpose()).collect();
        numbers
            .map_or_else(|_| Series::new((*name).into(), &cells), |numbers| Series::new((*name).into(), numbers))
            .into()
    };
    Ok(DataFrame::new_infer_height(header.iter().enumerate().map(column).collect())?)
}

/// The table of [`frame`], with the default roles.
pub fn table(lines: &str) -> Result<Table> {
    Table::new(frame(lines)?)
}

/// A table of named numeric columns, in which NaN is a gap.
pub fn numbers<N: AsRef<str>>(columns: impl IntoIterator<Item = (N, Vec<f64>)>) -> Result<Table> {
    let raw = columns.into_iter().map(|(name, values)| Series::new(name.as_ref().into(), values).into());
    Table::from_columns(raw.collect(), &TableOptions::default())
}
