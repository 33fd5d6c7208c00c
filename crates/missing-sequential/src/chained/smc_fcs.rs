//! Substantive-model-compatible draws (SMC-FCS; Bartlett, Seaman, White and Carpenter 2015), for a
//! column x in an interaction of the analysis.
//!
//! The target is p(x | z) · p(y | x, z). A value x* from the column's own model without the outcome
//! y replaces the current one with the probability p(y | x*, z) / p(y | x, z): independence Metropolis steps.

use missing_core::{Column, Stream};
use missing_numeric::design::Design;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::conditional::{BATCH, Sampler, nearest_runs};

/// The values that are put to the outcome's likelihood, for each gap and iteration.
const PROPOSALS: usize = 24;
/// A value is smoothed over the distance to this many known ones. That is nothing for a common value,
/// little in the bulk and at a sharp end, and most in a thin tail.
const NEAREST: usize = 8;

/// A column with its fitted model.
#[derive(Clone, Copy)]
pub(super) struct Equation<'a> {
    pub column: usize,
    pub design: &'a Design,
    pub sampler: &'a Sampler,
}

/// Draws these rows of the proposer's column anew.
pub(super) fn redraw(
    [proposer, outcome]: [Equation<'_>; 2],
    smoothing: Option<&Smoothing>,
    cells: &mut [Vec<f64>],
    rows: &[usize],
    buffer: &mut Vec<f64>,
    stream: &mut Stream,
) {
    let (column, mut own_buffer) = (proposer.column, Vec::new());
    for rows in rows.chunks(BATCH) {
        let predictors = proposer.design.matrix(cells, rows, &mut own_buffer);
        let mut kept = vec![(f64::NEG_INFINITY, 0.0); rows.len()];
        for round in 0..=PROPOSALS {
            if round > 0 {
                let mut proposals = proposer.sampler.draw(predictors.as_ref(), stream);
                smoothing.iter().for_each(|smoothing| smoothing.apply(&mut proposals, stream));
                rows.iter().zip(proposals).for_each(|(&row, value)| cells[column][row] = value);
            }
            let x = outcome.design.matrix(cells, rows, buffer);
            for ((&row, x), kept) in rows.iter().zip(x.as_ref().row_iter()).zip(&mut kept) {
                let log_likelihood = outcome.sampler.log_likelihood(x, cells[outcome.column][row]);
                if round == 0 || stream.random::<f64>() < (log_likelihood - kept.0).exp() {
                    *kept = (log_likelihood, cells[column][row]);
                }
            }
        }
        rows.iter().zip(kept).for_each(|(&row, kept)| cells[column][row] = kept.1);
    }
}

/// A smoothed bootstrap, which lets a donor's value stand for the stretch around it.
///
/// Where the outcome decides which values are lost, it is the extremes that go. Draws that stay
/// among the known values then steepen the slopes of an interaction.
pub(super) struct Smoothing {
    /// The known values, rising.
    known: Vec<f64>,
    widest: f64,
    bounds: (f64, f64),
}

impl Smoothing {
    pub fn new(column: &Column, spread: f64) -> Self {
        let mut known: Vec<f64> = column.known().map(|cell| cell.1).collect();
        known.sort_unstable_by(f64::total_cmp);
        let (low, high) = column.spec().bounds.unwrap_or((f64::MIN, f64::MAX));
        let is_amount = known.first().is_some_and(|&least| least >= 0.0);
        Self { known, widest: spread, bounds: (if is_amount { low.max(0.0) } else { low }, high) }
    }

    fn apply(&self, values: &mut [f64], stream: &mut Stream) {
        let count = NEAREST.min(self.known.len());
        for (start, value) in nearest_runs(&self.known, count, values).into_iter().zip(values) {
            let width = (*value - self.known[start]).max(self.known[start + count - 1] - *value).min(self.widest);
            let smoothed = *value + width * stream.sample::<f64, _>(StandardNormal);
            if (self.bounds.0..=self.bounds.1).contains(&smoothed) {
                *value = smoothed;
            }
        }
    }
}
