//! Predictive mean matching (Little 1988): a gap takes the value of one of the donors whose prediction is nearest.
//!
//! Plain matching gives intervals that are too narrow where gaps outnumber the donors near them,
//! and slopes that are too flat where gaps lie beyond the donors. Two steps mend that:
//!
//! - The donors are a bootstrap sample, so that copies differ as much as those few donors could.
//! - The donor's value moves by the difference of the two predictions, and then to the nearest
//!   known value. Among many donors that difference is next to nothing.
//!
//! Gaps are predicted by the drawn weights. Donors are predicted by the mean of the drawn and the
//! estimated ones: the estimate alone would count again what the bootstrap has varied.

use std::sync::Arc;

use faer::MatRef;
use missing_core::{ColumnSpec, Stream, packed};
use missing_numeric::least_squares::combine;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::interface::{ConditionalModel, Description, Regressors, Training};
use super::linear::{LinearPredictor, PosteriorDraw};
use crate::chained::resample::are_donors;

/// A donor's number shares a sort key with its prediction, and has this many bits.
pub const DONOR_BITS: u32 = 18;
const NUMBER: u64 = (1 << DONOR_BITS) - 1;
/// A value that this share of the rows have is a heap, such as the zeros of an amount.
const HEAP_SHARE: f64 = 0.05;
/// A prediction within this many standard deviations is near.
const NEAR: f64 = 0.25;

/// The values that a column is known to take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownValues {
    /// Each once, rising.
    #[serde(with = "packed")]
    values: Vec<f64>,
    heaps: Vec<f64>,
    /// The length of one unit of a prediction.
    spread: f64,
}

impl KnownValues {
    fn new(mut values: Vec<f64>, spread: f64) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let is_heap = |run: &&[f64]| run.len() > 1 && run.len() as f64 >= HEAP_SHARE * values.len() as f64;
        let heaps = values.chunk_by(|a, b| a == b).filter(is_heap).map(|run| run[0]).collect();
        values.dedup();
        Self { values, heaps, spread }
    }

    /// The known value nearest to each donor's value after its move, given as `(value, move)`.
    /// A short move that leaves or enters a heap, or reaches an end, is not made: it would smoothing
    /// the one and pile draws on the other.
    fn after_moves(&self, donors: &[(f64, f64)]) -> Vec<f64> {
        let moved: Vec<f64> = donors.iter().map(|(value, by)| value + by * self.spread).collect();
        let settle = |(at, &(from, by)): (usize, &(f64, f64))| {
            let (to, is_end) = (self.values[at], at == 0 || at + 1 == self.values.len());
            let stays =
                to == from || (by.abs() < NEAR && (is_end || self.heaps.iter().any(|heap| [from, to].contains(heap))));
            if stays { from } else { to }
        };
        nearest_runs(&self.values, 1, &moved).into_iter().zip(donors).map(settle).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pmm {
    line: LinearPredictor,
    /// The donors' predictions, rising.
    #[serde(with = "packed")]
    places: Vec<f64>,
    #[serde(with = "packed")]
    values: Vec<f64>,
    nearest: usize,
    /// Whether more than `nearest` donors share a prediction, as with label predictors.
    has_ties: bool,
    known_values: Arc<KnownValues>,
}

impl ConditionalModel for Pmm {
    const DESCRIPTION: Description = Description {
        name: "pmm",
        about: "A random draw from the rows with the nearest prediction",
        donors: Some("how many near donors to pick from"),
        draws_labels: false,
        uses_predictors: true,
    };
    type Kept = Option<Arc<KnownValues>>;

    fn fit(training: Training<'_>, kept: &mut Self::Kept, buffer: &mut Vec<f64>) -> Self {
        let Regressors { x, y, means } = Regressors::new(&training, buffer);
        let (x, Training { variable, values, donors: nearest, stream, diagnostics, .. }) = (x.as_ref(), training);
        let PosteriorDraw { estimate, drawn, set_aside, .. } = PosteriorDraw::draw(x, &y, stream);
        diagnostics.set_aside = set_aside;
        let line = LinearPredictor { weights: drawn, means };
        let known_values =
            kept.get_or_insert_with(|| Arc::new(KnownValues::new(values.to_vec(), variable.spread))).clone();
        let count = values.len();
        let mut picks = vec![0u32; count];
        (0..count).for_each(|_| picks[stream.random_range(0..count as u32) as usize] += 1);
        let halfway: Vec<f64> =
            estimate.iter().zip(&line.weights).map(|(estimate, drawn)| estimate.midpoint(*drawn)).collect();
        let mut keys = sorted_keys(&combine(x, &halfway), &picks);
        // Where most donors tie, a gap should find those with its own predictors.
        if 2 * ties(&keys, 1) > keys.len() {
            keys = sorted_keys(&combine(x, &line.weights), &picks);
        }
        let has_ties = ties(&keys, nearest / 2 + 1) > 0;
        // Each key is written where its run starts, and the running maximum repeats it.
        let (mut repeated, mut start) = (vec![0; count], 0);
        for key in keys {
            repeated[start] = key;
            start += picks[(key & NUMBER) as usize] as usize;
        }
        (1..count).for_each(|at| repeated[at] = repeated[at].max(repeated[at - 1]));
        let places = repeated.iter().map(|key| from_ordered_bits(key & !NUMBER)).collect();
        let values = repeated.iter().map(|key| values[(key & NUMBER) as usize]).collect();
        Self { line, places, values, nearest: nearest.min(count), has_ties, known_values }
    }

    fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
        let predictions = self.line.predict(x);
        let donor = |(first, prediction): (usize, &f64)| {
            let mut donor = first + stream.random_range(0..self.nearest as u32) as usize;
            if self.has_ties {
                donor = self.among_ties(donor, first, stream);
            }
            (self.values[donor], prediction - self.places[donor])
        };
        let donors: Vec<_> =
            nearest_runs(&self.places, self.nearest, &predictions).into_iter().zip(&predictions).map(donor).collect();
        self.known_values.after_moves(&donors)
    }

    fn count_beyond(&self, x: MatRef<'_, f64>) -> Option<usize> {
        let reach = self.places[0] - NEAR..=self.places[self.places.len() - 1] + NEAR;
        Some(self.line.predict(x).iter().filter(|prediction| !reach.contains(prediction)).count())
    }

    fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool {
        self.line.fits(width)
            && self.places.len() == self.values.len()
            && (1..=self.places.len().min(1 << DONOR_BITS)).contains(&self.nearest)
            && self.places.is_sorted()
            && self.known_values.heaps.len() as f64 <= HEAP_SHARE.recip()
            && are_donors(&self.values, spec)
            && are_donors(&self.known_values.values, spec)
    }
}

impl Pmm {
    /// Any donor with this one's prediction, if such donors reach past the run that starts at `first`.
    fn among_ties(&self, donor: usize, first: usize, stream: &mut Stream) -> usize {
        let place = self.places[donor];
        if [first.wrapping_sub(1), first + self.nearest].iter().all(|&outside| self.places.get(outside) != Some(&place))
        {
            return donor;
        }
        stream.random_range(
            self.places.partition_point(|&other| other < place)..self.places.partition_point(|&other| other <= place),
        )
    }
}

/// The picked donors as keys that hold the prediction above the donor's number, rising.
fn sorted_keys(predictions: &[f64], picks: &[u32]) -> Vec<u64> {
    let (mut keys, mut kept) = (vec![0; picks.len()], 0);
    for (donor, (&prediction, &picks)) in predictions.iter().zip(picks).enumerate() {
        keys[kept] = ordered_bits(prediction) & !NUMBER | donor as u64;
        kept += usize::from(picks > 0);
    }
    keys.truncate(kept);
    keys.sort_unstable();
    keys
}

/// How many keys have the same prediction as the one this far after them.
fn ties(keys: &[u64], apart: usize) -> usize {
    keys.iter().zip(keys.iter().skip(apart)).filter(|(a, b)| *a & !NUMBER == *b & !NUMBER).count()
}

/// For each query, where the run of the `length` nearest of `sorted` starts. All searches advance
/// together, so that none waits for memory.
pub fn nearest_runs(sorted: &[f64], length: usize, queries: &[f64]) -> Vec<usize> {
    let (mut starts, mut choices) = (vec![0; queries.len()], sorted.len() - length + 1);
    while choices > 1 {
        let half = choices / 2;
        for (start, query) in starts.iter_mut().zip(queries) {
            let last_before = *start + half - 1;
            let is_later = query - sorted[last_before] > sorted[last_before + length] - query;
            *start = std::hint::select_unpredictable(is_later, *start + half, *start);
        }
        choices -= half;
    }
    starts
}

/// The bits of a number, changed so that they sort as it does.
fn ordered_bits(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

fn from_ordered_bits(bits: u64) -> f64 {
    f64::from_bits(bits ^ (!(bits as i64 >> 63) as u64 | 1 << 63))
}
