//! The applicability domain of a column's model (Jaworska and others 2005), as ranges and labels of its
//! predictors. Held-out errors say nothing of the rows outside it.

use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use crate::auto::query::Query;

/// A predictor may pass its range by this share of the range.
const MARGIN: f64 = 0.1;
/// A range counts if the predictor is this correlated with the variable, or if this share of all
/// rows lies outside it, since gaps then follow the predictor.
const CORRELATION: f64 = 0.3;
const SHARE_OUTSIDE: f64 = 0.02;
/// A label counts if, among its rows, this many known cells were to be expected and none is.
const EXPECTED_CELLS: f64 = 8.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Domain {
    /// `(predictor, low, high)`.
    ranges: Vec<(usize, f64, f64)>,
    /// `(predictor, label)`.
    foreign_labels: Vec<(usize, f64)>,
}

impl Domain {
    /// `known` asks about the training rows that know the variable.
    pub fn fit(known: Query<'_>) -> Self {
        let (sample, blocks, mut domain) = (known.sample, known.encoding().blocks(), Self::default());
        for (predictor, code) in known.encoding().codes.iter().enumerate().filter(|(at, _)| *at != known.variable) {
            let beside_known = known.rows.iter().map(|&row| sample.cell(row, predictor));
            let all = (0..sample.rows()).map(|row| sample.cell(row, predictor));
            match code {
                Code::Quantity(_) => {
                    let (low, high) =
                        beside_known.fold((f64::MAX, f64::MIN), |(low, high), cell| (low.min(cell), high.max(cell)));
                    let (low, high) = (low - MARGIN * (high - low), high + MARGIN * (high - low));
                    let correlates =
                        |own: usize| known.joint.correlation(own, blocks[predictor].start).abs() >= CORRELATION;
                    let outside = || all.clone().filter(|&cell| cell < low || cell > high).count() as f64;
                    if low <= high
                        && (blocks[known.variable].clone().any(correlates)
                            || outside() >= (SHARE_OUTSIDE * sample.rows() as f64).max(3.0))
                    {
                        domain.ranges.push((predictor, low, high));
                    }
                }
                Code::Labels(classes) => {
                    let mut unmatched = vec![0.0; classes.levels()];
                    all.filter(|label| !label.is_nan()).for_each(|label| unmatched[label as usize] += 1.0);
                    beside_known.filter(|label| !label.is_nan()).for_each(|label| unmatched[label as usize] = 0.0);
                    let share_known = known.rows.len() as f64 / sample.rows() as f64;
                    let foreign =
                        (0..unmatched.len()).filter(|&label| unmatched[label] * share_known >= EXPECTED_CELLS);
                    domain.foreign_labels.extend(foreign.map(|label| (predictor, label as f64)));
                }
            }
        }
        domain
    }

    /// The domain that takes in all labels of these predictors.
    pub fn with_all_labels_of(mut self, predictors: &[usize]) -> Self {
        self.foreign_labels.retain(|label| !predictors.contains(&label.0));
        self
    }

    pub fn excludes(&self, row: &[f64]) -> bool {
        self.ranges.iter().any(|&(predictor, low, high)| row[predictor] < low || row[predictor] > high)
            || self.foreign_labels.iter().any(|&(predictor, label)| row[predictor] == label)
    }

    pub fn is_sound(&self, variables: usize) -> bool {
        self.ranges
            .iter()
            .map(|range| range.0)
            .chain(self.foreign_labels.iter().map(|label| label.0))
            .all(|at| at < variables)
    }
}
