//! Measures of size that a few wrong cells cannot move. All of them skip NaN.

use missing_core::{Column, Grain};
use missing_numeric::statistics;

/// The 0.8 quantile of a standard normal variable's size.
const NORMAL_Q80: f64 = 1.2816;

/// The ⌈`share`·len⌉-th smallest size; NaN if there is none.
pub(crate) fn size_quantile(values: &[f64], share: f64) -> f64 {
    // The bits of sizes sort as the sizes do, and faster.
    let mut sizes = Vec::with_capacity(values.len());
    sizes.extend(values.iter().filter(|value| !value.is_nan()).map(|value| value.abs().to_bits()));
    if sizes.is_empty() {
        return f64::NAN;
    }
    let rank = ((share * sizes.len() as f64).ceil() as usize).clamp(1, sizes.len());
    f64::from_bits(*sizes.select_nth_unstable(rank - 1).1)
}

/// NaN if no value is known.
pub(crate) fn median(values: &[f64]) -> f64 {
    statistics::median(values).unwrap_or(f64::NAN)
}

/// The deviation that residuals would have if they were normal.
pub(crate) fn spread(residuals: &[f64]) -> f64 {
    size_quantile(residuals, 0.8) / NORMAL_Q80
}

/// The values less their median.
pub(crate) fn about_median(values: &[f64]) -> Vec<f64> {
    let centre = median(values);
    values.iter().map(|value| value - centre).collect()
}

/// The size below which an error in these values is the arithmetic's own.
pub(crate) fn noise_floor(values: &[f64]) -> f64 {
    let sizes: Vec<f64> = about_median(values).into_iter().map(f64::abs).collect();
    1e-9 * statistics::mean(&sizes).unwrap_or(0.0)
}

/// The last digit that a column's values are written to; 0 if they use every digit.
pub(crate) fn last_digit(column: &Column) -> f64 {
    match column.spec().grain {
        Grain::Step(step) => step.into(),
        Grain::Decimals(decimals) => 10f64.powi(-i32::from(decimals)),
        Grain::Full => 0.0,
    }
}

/// The least and greatest known value.
pub(crate) fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
}
