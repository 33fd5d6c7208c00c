//! Whether the chains of several copies have forgotten their start: the split R-hat of Gelman and Rubin
//! (1992), √((n − 1)/n + B/(n·W)) for the variances B between and W within sequences of n iterations.

use missing_core::text::listed;
use missing_core::{Note, NoteKind};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::statistics::Moments;

/// R-hat needs two halves of two iterations.
pub const FEWEST_ITERATIONS: usize = 4;
/// With fewer draws, one row that is slow to change would raise an alarm for a whole column.
const FEWEST_DRAWS: usize = 5;
/// The usual limit for long chains.
const LEAST_LIMIT: f64 = 1.1;
/// The chance of a false alarm in a table.
const FALSE_ALARMS: f64 = 0.01;
/// Neighbouring iterations of a sound chain are alike, which raises the variance between halves.
const ALLOWED_INFLATION: f64 = 2.0;

/// How the draws of one column moved.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trace {
    /// The column.
    pub column: String,
    /// The gaps that each copy draws.
    pub draws: usize,
    /// For a column of labels, the commonest. The means are then its share among the draws.
    pub label: Option<String>,
    /// The mean of the draws, by copy and iteration.
    #[serde(skip)]
    pub means: Vec<Vec<f64>>,
    /// Their standard deviation, by copy and iteration.
    #[serde(skip)]
    pub deviations: Vec<Vec<f64>>,
    /// The larger split R-hat of the two, over the later iterations. It is near 1 if the chains
    /// agree, and `None` if there is too little to compare.
    pub r_hat: Option<f64>,
}

/// The traces of all drawn columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Convergence {
    /// The iterations that were run. One is exact where no draw feeds another.
    pub iterations: usize,
    /// The R-hat that sound chains of this number and length stay below.
    pub limit: Option<f64>,
    /// One trace for each column with draws.
    pub columns: Vec<Trace>,
}

impl Convergence {
    /// Judges traces whose `r_hat` is not yet set.
    pub fn of(mut columns: Vec<Trace>, copies: usize, iterations: usize) -> Self {
        if copies < 2 || iterations < FEWEST_ITERATIONS {
            return Self { iterations, limit: None, columns };
        }
        let half = iterations.div_ceil(4).max(2);
        for trace in columns.iter_mut().filter(|trace| trace.draws >= FEWEST_DRAWS) {
            trace.r_hat = [&trace.means, &trace.deviations]
                .into_iter()
                .filter_map(|chains| split_r_hat(chains, half))
                .reduce(f64::max);
        }
        let halves = 2.0 * copies as f64;
        let chance = FisherSnedecor::new(halves - 1.0, halves * (half as f64 - 1.0)).ok();
        let ratio = chance.map(|chance| chance.inverse_cdf(1.0 - FALSE_ALARMS / (2 * columns.len().max(1)) as f64));
        Self {
            iterations,
            limit: ratio.map(|ratio| r_hat_of(ALLOWED_INFLATION * ratio, half).max(LEAST_LIMIT)),
            columns,
        }
    }

    /// Whether a column's chains still disagree.
    pub fn is_unsettled(&self, trace: &Trace) -> bool {
        trace.r_hat.zip(self.limit).is_some_and(|(r_hat, limit)| r_hat > limit)
    }

    /// The largest R-hat.
    pub fn worst(&self) -> Option<f64> {
        self.columns.iter().filter_map(|trace| trace.r_hat).reduce(f64::max)
    }

    /// A plain warning, if any column has not settled.
    pub fn warning(&self) -> Option<Note> {
        let unsettled = self.columns.iter().filter(|trace| self.is_unsettled(trace));
        let names: Vec<&str> = unsettled.map(|trace| trace.column.as_str()).collect();
        let text = format!(
            "the draws of {} had not settled after {} iterations (R-hat up to {:.2}, limit {:.2}), so the copies still \
             depend on their random start; run more iterations, or ignore columns that are computed from others",
            listed(&names, 8),
            self.iterations,
            self.worst()?,
            self.limit?
        );
        (!names.is_empty()).then(|| Note::table(NoteKind::NotConverged, text))
    }
}

/// R-hat from the ratio of the variances between and within sequences of this length.
fn r_hat_of(ratio: f64, length: usize) -> f64 {
    ((length as f64 - 1.0 + ratio) / length as f64).sqrt()
}

/// Gelman and Rubin's R-hat over the last two stretches of `half` iterations of each chain.
fn split_r_hat(chains: &[Vec<f64>], half: usize) -> Option<f64> {
    let halves: Vec<Moments> =
        chains.iter().flat_map(|chain| chain.rchunks(half).take(2)).filter_map(Moments::of).collect();
    let means = Moments::of(&halves.iter().map(|half| half.mean).collect::<Vec<_>>())?;
    let within = halves.iter().map(|half| half.variance).sum::<f64>() / halves.len() as f64;
    // Draws that never vary, as in a constant column, leave only rounding to compare.
    let varies = means.deviation() > 1e-9 * means.mean.abs() && means.variance.is_normal();
    varies.then(|| r_hat_of(half as f64 * means.variance / within.max(1e-4 * means.variance), half))
}
