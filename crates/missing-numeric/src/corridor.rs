//! The one calibration of corridors: from held-out errors to a half-width that holds.
//!
//! On average, that is split conformal prediction (Lei and others 2018): the ⌈c·(n + 1)⌉-th smallest of n
//! errors. With a stated certainty, it is the distribution-free tolerance limit of Wilks (1941).

use statrs::distribution::{Binomial, DiscreteCDF};

/// What a corridor is to promise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Promise {
    /// It holds this share of true values on average (split conformal prediction).
    OnAverage(f64),
    /// It holds at least the share `quality`, with certainty `reliability`.
    AtLeast {
        /// The share of true values.
        quality: f64,
        /// The certainty of that share.
        reliability: f64,
    },
}

impl Promise {
    /// The promise on average for `cells` errors that came in so many `runs`. They count as little more than
    /// one for each run, so few runs call for a higher rank.
    pub fn for_runs(confidence: f64, cells: usize, runs: usize) -> Self {
        let independent = cells.min(runs + 10).max(1) as f64;
        let raised = confidence * (independent + 1.0) / independent * cells as f64 / (cells + 1) as f64;
        Self::OnAverage(raised.min(cells as f64 / (cells + 1) as f64).max(confidence))
    }

    /// Which of `count` rising errors, from 1, keeps the promise; `None` if they are too few.
    pub fn rank(self, count: usize) -> Option<usize> {
        match self {
            Self::OnAverage(confidence) => {
                let rank = (confidence * (count + 1) as f64 - 1e-9).ceil().max(1.0) as usize;
                (rank <= count).then_some(rank)
            }
            Self::AtLeast { quality, reliability } => {
                let allowed = |misses: usize| binomial_cdf(misses, count, 1.0 - quality) <= 1.0 - reliability;
                let (mut low, mut high) = (0, count);
                while low < high {
                    let middle = (low + high) / 2;
                    if allowed(middle) { low = middle + 1 } else { high = middle }
                }
                low.checked_sub(1).map(|misses| count - misses)
            }
        }
    }

    /// The fewest held-out errors from which the promise can be kept.
    pub fn errors_needed(self) -> usize {
        match self {
            Self::OnAverage(confidence) => (confidence / (1.0 - confidence) - 1e-9).ceil() as usize,
            Self::AtLeast { quality, reliability } => ((1.0 - reliability).ln() / quality.ln()).ceil() as usize,
        }
    }

    /// The narrowest half-width that keeps the promise, from held-out errors of either sign.
    pub fn half_width(self, errors: impl IntoIterator<Item = f64>) -> Option<f64> {
        let mut sizes: Vec<f64> = errors.into_iter().map(f64::abs).collect();
        let rank = self.rank(sizes.len())?;
        Some(*sizes.select_nth_unstable_by(rank - 1, f64::total_cmp).1)
    }
}

/// The share that a corridor holds at least, with certainty `reliability`, if it missed `misses`
/// of `count` held-out values: the one-sided Clopper–Pearson limit.
pub fn guaranteed_quality(misses: usize, count: usize, reliability: f64) -> f64 {
    if misses >= count {
        return 0.0;
    }
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..45 {
        let middle = (low + high) / 2.0;
        if binomial_cdf(misses, count, middle) > 1.0 - reliability { low = middle } else { high = middle }
    }
    1.0 - high
}

fn binomial_cdf(successes: usize, trials: usize, chance: f64) -> f64 {
    Binomial::new(chance, trials as u64).map_or(1.0, |law| law.cdf(successes as u64))
}
