//! The shape of a column's values, in a form that two groups of rows can share.

use missing_core::{Column, Kind};
use missing_numeric::statistics::tally;
use serde::Serialize;

const BINS: usize = 20;
const MOST_LABELS: usize = 8;
const SAMPLE: usize = 4096;

/// The buckets into which the values of a column are counted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "type")]
pub enum Buckets {
    /// Equal bins of a quantity. Values outside them count in the first or the last.
    Bins {
        /// What the values mean.
        kind: Kind,
        /// The lower end of the first.
        low: f64,
        /// The upper end of the last.
        high: f64,
        /// How many there are.
        count: usize,
    },
    /// Labels, and one last bucket for all others if there are more.
    Labels {
        /// The name of each bucket.
        names: Vec<String>,
        /// The codes of the labels that have a bucket of their own.
        #[serde(skip)]
        codes: Vec<f64>,
    },
}

impl Buckets {
    /// Bins over all but the outermost values, or the labels that are commonest in `focus`.
    pub(crate) fn of(column: &Column, focus: &[f64]) -> Self {
        if column.kind().is_label() {
            let mut counts = tally(focus);
            counts.sort_by_key(|counted| std::cmp::Reverse(counted.1));
            let mut codes: Vec<f64> = counts.into_iter().map(|counted| counted.0).take(MOST_LABELS).collect();
            let unseen: Vec<f64> =
                (0..column.levels().len()).map(|code| code as f64).filter(|code| !codes.contains(code)).collect();
            let room = if column.levels().len() > MOST_LABELS + 1 { MOST_LABELS } else { MOST_LABELS + 1 };
            codes.extend(unseen.into_iter().take(room - codes.len()));
            let others = (codes.len() < column.levels().len())
                .then(|| format!("({} others)", column.levels().len() - codes.len()));
            return Self::Labels {
                names: codes.iter().map(|&code| column.text_of(code)).chain(others).collect(),
                codes,
            };
        }
        let (kind, sorted) = (column.kind(), sorted_sample(column));
        let end = |at: usize| sorted.get(at).copied().unwrap_or_default();
        let (low, high) = (end(sorted.len() / 200), end(sorted.len().saturating_sub(1 + sorted.len() / 200)));
        if matches!(kind, Kind::Integer | Kind::Date) || low == high {
            // Each bin holds as many whole numbers as the next.
            let width = ((high - low + 1.0) / BINS as f64).ceil();
            let count = (((high - low + 1.0) / width).ceil() as usize).clamp(1, BINS);
            return Self::Bins { kind, low: low - 0.5, high: low - 0.5 + width * count as f64, count };
        }
        Self::Bins { kind, low, high, count: BINS }
    }

    /// How many of the known `values` fall in each bucket.
    pub(crate) fn count(&self, values: &[f64]) -> Vec<usize> {
        let known = values.iter().filter(|value| !value.is_nan());
        match self {
            Self::Bins { low, high, count, .. } => {
                let (mut counts, scale) = (vec![0; *count], *count as f64 / (high - low));
                known.for_each(|value| counts[(((value - low) * scale) as u32 as usize).min(count - 1)] += 1);
                counts
            }
            Self::Labels { names, codes } => {
                let mut counts = vec![0; names.len()];
                known.for_each(|value| {
                    counts[codes.iter().position(|code| code == value).unwrap_or(names.len() - 1)] += 1
                });
                counts
            }
        }
    }
}

/// A few thousand evenly spaced known values of a column, rising.
pub(crate) fn sorted_sample(column: &Column) -> Vec<f64> {
    let values = column.values();
    let every =
        |step: usize| values.iter().copied().step_by(step).filter(|value| !value.is_nan()).collect::<Vec<f64>>();
    // An odd step keeps clear of most cycles in ordered data.
    let mut sample = every((values.len() / SAMPLE) | 1);
    if sample.len() < SAMPLE / 8 {
        sample = every(1);
    }
    sample.sort_unstable_by(f64::total_cmp);
    sample
}
