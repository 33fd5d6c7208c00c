//! Lists of rows, and the values in them.

use missing_core::Column;

/// The rows that know a column.
pub(crate) fn known_rows(column: &Column) -> Vec<usize> {
    column.known().map(|(row, _)| row).collect()
}

/// The positions of the residuals that are within `limit`.
pub(crate) fn within(residuals: &[f64], limit: f64) -> Vec<usize> {
    let (mut positions, mut count) = (vec![0; residuals.len()], 0);
    for (at, residual) in residuals.iter().enumerate() {
        positions[count] = at;
        count += usize::from(residual.abs() <= limit);
    }
    positions.truncate(count);
    positions
}

/// At most `most` of the items, evenly spaced.
pub(crate) fn thinned(items: &[usize], most: usize) -> Vec<usize> {
    let count = items.len().min(most);
    (0..count).map(|at| items[at * items.len() / count]).collect()
}

/// The values at some positions.
pub(crate) fn gather(values: &[f64], positions: &[usize]) -> Vec<f64> {
    positions.iter().map(|&at| values[at]).collect()
}
