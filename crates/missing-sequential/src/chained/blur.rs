//! Lets donors' values stand for the stretch around them.
//!
//! Where the outcome decides which values are lost, it is the extremes that go. Draws that stay
//! among the known values then steepen the slopes of an interaction.

use missing_core::{Column, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::matching::nearest_runs;

/// A value is blurred by the distance to this many known ones. That is nothing for a common value,
/// little in the bulk and at a sharp end, and most in a thin tail.
const NEAREST: usize = 8;

pub(super) struct Blur {
    /// The known values, rising.
    known: Vec<f64>,
    widest: f64,
    bounds: (f64, f64),
}

impl Blur {
    pub fn new(column: &Column, spread: f64) -> Self {
        let mut known: Vec<f64> = column.known().map(|cell| cell.1).collect();
        known.sort_unstable_by(f64::total_cmp);
        let (low, high) = column.spec().bounds.unwrap_or((f64::MIN, f64::MAX));
        let is_amount = known.first().is_some_and(|&least| least >= 0.0);
        Self { known, widest: spread, bounds: (if is_amount { low.max(0.0) } else { low }, high) }
    }

    pub fn apply(&self, values: &mut [f64], stream: &mut Stream) {
        let count = NEAREST.min(self.known.len());
        for (start, value) in nearest_runs(&self.known, count, values).into_iter().zip(values) {
            let width = (*value - self.known[start]).max(self.known[start + count - 1] - *value).min(self.widest);
            let blurred = *value + width * stream.sample::<f64, _>(StandardNormal);
            if (self.bounds.0..=self.bounds.1).contains(&blurred) {
                *value = blurred;
            }
        }
    }
}
