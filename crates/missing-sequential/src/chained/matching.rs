//! Predictive mean matching of type 1: donors are placed by the estimate, and gaps by a draw.
//!
//! Where many donors share a prediction, as with label predictors, a draw of the weights cannot
//! vary what they give. Such a block is bootstrapped instead, and a row with the same predictors
//! draws from its own block.

use std::ops::Range;

use faer::RowRef;
use missing_core::Stream;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::line::Line;
use super::sampler::bootstrap;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Matching {
    line: Line,
    /// The estimated weights, if any block of donors is larger than `nearest`.
    estimate: Option<Vec<f64>>,
    /// The donors' predictions, rising.
    places: Vec<f64>,
    values: Vec<f64>,
    nearest: usize,
}

impl Matching {
    /// `donors` are `(prediction by the estimate, value)`.
    pub fn new(
        line: Line,
        estimate: Vec<f64>,
        mut donors: Vec<(f64, f64)>,
        nearest: usize,
        stream: &mut Stream,
    ) -> Self {
        donors.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (places, mut values): (Vec<f64>, Vec<f64>) = donors.into_iter().unzip();
        let (mut start, mut has_blocks) = (0, false);
        for block in places.chunk_by(|a, b| a == b) {
            if block.len() > nearest {
                let values = &mut values[start..][..block.len()];
                values.copy_from_slice(&bootstrap(values, stream));
                has_blocks = true;
            }
            start += block.len();
        }
        Self { line, estimate: has_blocks.then_some(estimate), nearest: nearest.min(places.len()), places, values }
    }

    pub fn draw(&self, row: RowRef<'_, f64>, stream: &mut Stream) -> f64 {
        let own = self.estimate.as_ref().map(|weights| self.block_at(self.line.weighted(weights, row)));
        if let Some(block) = own.filter(|block| block.len() > self.nearest) {
            return self.values[stream.random_range(block)];
        }
        let donor = self.first_of_nearest(self.line.at(row)) + stream.random_range(0..self.nearest);
        let is_tied = |other: usize| self.places.get(other) == Some(&self.places[donor]);
        let is_alone = !is_tied(donor.wrapping_sub(1)) && !is_tied(donor + 1);
        self.values[if is_alone { donor } else { stream.random_range(self.block_at(self.places[donor])) }]
    }

    /// Whether the row's prediction lies beyond those of all donors.
    pub fn is_beyond(&self, row: RowRef<'_, f64>) -> bool {
        let place = self.line.weighted(self.estimate.as_ref().unwrap_or(&self.line.weights), row);
        place < self.places[0] || place > self.places[self.places.len() - 1]
    }

    pub fn is_sound(&self, width: usize, admits: impl Fn(f64) -> bool) -> bool {
        self.line.fits(width)
            && self.estimate.as_ref().is_none_or(|weights| weights.len() == width)
            && self.places.len() == self.values.len()
            && (1..=self.places.len()).contains(&self.nearest)
            && self.places.is_sorted()
            && self.values.iter().all(|&value| admits(value))
    }

    fn block_at(&self, place: f64) -> Range<usize> {
        let start = self.places.partition_point(|&other| other < place);
        let rest = &self.places[start..];
        start..start + if rest.first() == Some(&place) { rest.partition_point(|&other| other == place) } else { 0 }
    }

    /// Where the run of the nearest donors starts.
    fn first_of_nearest(&self, place: f64) -> usize {
        let above = self.places.partition_point(|&other| other < place);
        let (mut low, mut high) = (above.saturating_sub(self.nearest), above.min(self.places.len() - self.nearest));
        while low < high {
            let middle = low.midpoint(high);
            if place - self.places[middle] > self.places[middle + self.nearest] - place {
                low = middle + 1
            } else {
                high = middle
            }
        }
        low
    }
}
