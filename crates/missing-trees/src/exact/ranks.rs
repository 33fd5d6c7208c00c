//! The distinct values of a column, and the cuts between them.

/// The distinct values, rising, and for each cell its place among them. A NaN gets their number.
pub fn ranks(cells: &[f64]) -> (Vec<f64>, Vec<u32>) {
    let mut values: Vec<f64> = cells.iter().filter(|cell| !cell.is_nan()).map(|cell| cell + 0.0).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values.shrink_to_fit();
    let rank = |&cell: &f64| if cell.is_nan() { values.len() } else { values.partition_point(|&value| value < cell) };
    let ranks = cells.iter().map(|cell| rank(cell) as u32).collect();
    (values, ranks)
}

/// A cut with `lower < cut <= upper`: their midpoint to 15 digits. Without the noise of binary
/// fractions it prints briefly, and the printed cut is the one that is applied.
pub fn cut_between(lower: f64, upper: f64) -> f64 {
    let middle = lower.midpoint(upper);
    let decimals = 14.0 - lower.abs().max(upper.abs()).log10().floor();
    // Past 10^22 the scale is inexact.
    let scale = if (0.0..=22.0).contains(&decimals) { 10f64.powi(decimals as i32) } else { f64::NAN };
    [(middle * scale).round() / scale, middle].into_iter().find(|&cut| lower < cut && cut <= upper).unwrap_or(upper)
        + 0.0
}
