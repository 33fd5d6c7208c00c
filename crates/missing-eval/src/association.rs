//! Which columns can tell something of another.

use missing_core::{Column, Table};
use missing_numeric::statistics::correlation;

/// The quantity among `others` that is most surely correlated with `column`; the first on a tie.
pub(crate) fn closest_quantity(table: &Table, column: usize, others: &[usize]) -> Option<usize> {
    let strength = |other: usize| {
        let (r, rows) = correlation(table.column(column).values(), table.column(other).values())?;
        Some((other, r.abs() * (rows as f64).sqrt()))
    };
    let quantities =
        others.iter().copied().filter(|&other| other != column && table.column(other).kind().is_quantity());
    quantities.filter_map(strength).reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
}

/// Whether a column has two different known values.
pub(crate) fn varies(column: &Column) -> bool {
    let mut known = column.known();
    known.next().is_some_and(|first| known.any(|cell| cell.1 != first.1))
}
