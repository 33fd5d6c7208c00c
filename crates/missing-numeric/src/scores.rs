//! The error of predictions, in the units that reports show.

use missing_core::{HeldOut, Kind};

use crate::statistics::median;

/// The figures of `(truth, prediction)` pairs, beside those of the plain guess `typical`.
pub fn held_out(kind: Kind, pairs: impl Iterator<Item = (f64, f64)> + Clone, typical: f64) -> Option<HeldOut> {
    // A median needs no more than some thousand.
    let cells = pairs.clone().count();
    let some = pairs.clone().step_by(cells.div_ceil(2000).max(1)).filter(|pair| pair.0 != 0.0 && kind.is_number());
    Some(HeldOut {
        error: error_of(kind, pairs.clone())?,
        baseline: error_of(kind, pairs.map(|pair| (pair.0, typical)))?,
        cells,
        relative_error: median(&Vec::from_iter(some.map(|(truth, guess)| ((guess - truth) / truth).abs()))),
    })
}

/// The root mean squared error of quantities, or the share of wrong labels, over
/// `(truth, prediction)` pairs. `None` without pairs.
pub fn error_of(kind: Kind, pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let pairs: Vec<(f64, f64)> = pairs.into_iter().collect();
    let loss = Loss::new(kind, pairs.iter().map(|(truth, guess)| truth - guess));
    let total: f64 = pairs.iter().map(|&(truth, guess)| loss.of(truth, guess)).sum();
    (!pairs.is_empty()).then(|| loss.error(total / pairs.len() as f64))
}

/// A squared error, or 1 for a wrong label. Errors are squared in a unit of their own size, so that
/// 1e200 does not become infinite, nor 1e-200 nothing. It is a power of two, which changes no digit.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    /// `None` for labels.
    unit: Option<f64>,
}

impl Loss {
    /// The loss for errors that are about as large as the largest of `sizes`.
    pub fn new(kind: Kind, sizes: impl IntoIterator<Item = f64>) -> Self {
        let largest = sizes.into_iter().map(f64::abs).fold(0.0, f64::max);
        let power_of_two = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        Self { unit: (!kind.is_label()).then_some(if largest.is_normal() { power_of_two } else { 1.0 }) }
    }

    /// The loss of one prediction.
    pub fn of(self, truth: f64, guess: f64) -> f64 {
        self.unit.map_or(f64::from(truth != guess), |unit| ((truth - guess) / unit).powi(2))
    }

    /// The error that a mean loss stands for.
    pub fn error(self, mean_loss: f64) -> f64 {
        self.unit.map_or(mean_loss, |unit| mean_loss.sqrt() * unit)
    }
}
