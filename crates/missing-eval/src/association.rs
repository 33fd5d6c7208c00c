//! How strongly two quantities go together.

use missing_core::{Column, Table};
use missing_numeric::least_squares::dot;
use missing_numeric::statistics::mean;

/// Pearson's correlation over the rows that know both values, with the number of such rows.
/// It is 0 if either side is constant there, and `None` with fewer than 3 rows.
pub(crate) fn correlation(a: &[f64], b: &[f64]) -> Option<(f64, usize)> {
    let (a, b): (Vec<f64>, Vec<f64>) = a.iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip();
    let centred = |values: &[f64]| {
        let offsets: Vec<f64> = values.iter().map(|value| value - values[0]).collect();
        mean(&offsets).map(|centre| offsets.iter().map(|offset| offset - centre).collect::<Vec<f64>>())
    };
    let (a, b) = (centred(&a)?, centred(&b)?);
    let r = dot(&a, &b) / dot(&a, &a).sqrt() / dot(&b, &b).sqrt();
    (a.len() >= 3).then(|| (if r.is_finite() { r.clamp(-1.0, 1.0) } else { 0.0 }, a.len()))
}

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
