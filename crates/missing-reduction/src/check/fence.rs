//! How large an error may be before its cell is suspect.

use crate::rows::gather;
use crate::spread::{about_median, median, size_quantile};

/// The share of sound cells that should pass a fence.
pub const FALSE_ALARM_RATE: f64 = 0.001;
/// Fewer errors give no fence.
pub(super) const LEAST_ERRORS: usize = 8;
/// Errors that set the scale at one size of prediction, and the most such sizes.
const KNOT_ERRORS: usize = 100;
const MOST_KNOTS: usize = 10;
/// How far the upper quantiles may narrow and widen a fence; more would let many wrong cells hide.
const TAIL_LIMITS: (f64, f64) = (0.85, 2.5);
/// Logarithms have a short upper tail, for which an exponential fence is too wide.
const LOG_FENCE_SHARE: f64 = 0.6;

/// The size that errors pass at the false-alarm rate, if their tail is exponential from the
/// `lower` quantile through the `upper` one.
fn extended(errors: &[f64], lower: f64, upper: f64) -> f64 {
    let (low, high) = (size_quantile(errors, lower), size_quantile(errors, upper));
    high + (high - low) * ((1.0 - upper) / FALSE_ALARM_RATE).ln() / ((1.0 - lower) / (1.0 - upper)).ln()
}

/// The fence of some errors; wider if they are few, and infinite if they are too few.
pub(super) fn fence(errors: &[f64]) -> f64 {
    let count = errors.iter().filter(|error| !error.is_nan()).count();
    if count < LEAST_ERRORS {
        return f64::INFINITY;
    }
    let body = extended(errors, 0.5, 0.8);
    let by_tail = || extended(errors, 0.8, 0.95).max(TAIL_LIMITS.0 * body).min(TAIL_LIMITS.1 * body);
    (if count >= KNOT_ERRORS { by_tail() } else { body }) * (1.0 + 8.0 / count as f64)
}

/// The range outside which a value is odd whatever its row.
pub(super) fn usual_range(values: &[f64]) -> (f64, f64) {
    let offsets = about_median(values);
    let reach = |sign: f64| {
        let side: Vec<f64> = offsets.iter().copied().filter(|offset| offset * sign > 0.0).collect();
        let others: Vec<f64> = offsets.iter().copied().filter(|&offset| offset != 0.0).collect();
        fence(if side.len() >= 4 * LEAST_ERRORS { &side } else { &others })
    };
    (median(values) - reach(-1.0), median(values) + reach(1.0))
}

/// A fence that follows the size of the prediction, since large values mostly have large errors.
#[derive(Clone, Debug, Default)]
pub(super) struct Fence {
    /// `(prediction, fence)`, by rising prediction.
    knots: Vec<(f64, f64)>,
    /// The fence of the logarithms of value over prediction. It is 0 if the predictions vary
    /// more than the errors: the knots then follow a long tail themselves.
    log_ratio: f64,
}

impl Fence {
    /// The fence of `(prediction, error)` pairs.
    pub fn of(mut trials: Vec<(f64, f64)>) -> Self {
        trials.retain(|(predicted, error)| predicted.is_finite() && !error.is_nan());
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let log_ratios: Vec<f64> = trials.iter().map(|(predicted, error)| (error / predicted).ln_1p()).collect();
        let (predictions, errors): (Vec<f64>, Vec<f64>) = trials.into_iter().unzip();
        let (count, pooled) = ((errors.len() / KNOT_ERRORS).clamp(1, MOST_KNOTS), size_quantile(&errors, 0.8));
        let knot = |at: usize| {
            let part: Vec<usize> = (at * errors.len() / count..(at + 1) * errors.len() / count).collect();
            let own = gather(&errors, &part);
            // Where most errors are 0, as among customers who mostly have no debt, the rest set the scale.
            let least = (size_quantile(&own, 0.95) / 2.0).min(pooled).max(pooled / 10.0);
            (median(&gather(&predictions, &part)), size_quantile(&own, 0.8).max(least).max(f64::MIN_POSITIVE))
        };
        let is_loose = size_quantile(&about_median(&predictions), 0.8) < pooled;
        let log_ratio = if is_loose { fence(&log_ratios) } else { 0.0 };
        let mut shape = Self { knots: (0..count).map(knot).collect(), log_ratio };
        let factor = fence(
            &predictions.iter().zip(&errors).map(|(&predicted, error)| error / shape.at(predicted)).collect::<Vec<_>>(),
        );
        shape.knots.iter_mut().for_each(|knot| knot.1 *= factor);
        shape
    }

    /// The largest error that is not suspect. Beyond the knots it may rise, but never falls.
    pub fn at(&self, predicted: f64) -> f64 {
        let count = self.knots.len();
        if count < 2 {
            return self.knots.first().map_or(f64::INFINITY, |knot| knot.1);
        }
        let upper = self.knots.partition_point(|knot| knot.0 < predicted).clamp(1, count - 1);
        let ((from, low), (to, high)) = (self.knots[upper - 1], self.knots[upper]);
        let place = if to > from { (predicted - from) / (to - from) } else { 1.0 };
        let line = low + (high - low) * place;
        match place {
            ..0.0 => line.max(low).min(4.0 * low),
            1.0.. => line.max(high).min(20.0 * high),
            _ => line,
        }
    }

    /// How far a value may exceed a positive prediction if errors are proportional to it.
    pub fn proportional(&self, predicted: f64) -> f64 {
        if predicted > 0.0 && self.log_ratio.is_finite() {
            predicted * (LOG_FENCE_SHARE * self.log_ratio).exp_m1()
        } else {
            0.0
        }
    }
}
