//! A random intercept for each of a predictor's many labels (Henderson's BLUP; Robinson 1991): a
//! label's offset is Σ residuals / (n + λ), with λ chosen by leave-one-out error.
//!
//! Indicators cover only a predictor's common labels; this gives every town its own offset.

use missing_core::packed;
use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use crate::auto::query::{Estimates, Query, Training};

/// The choices of λ: the rows of zero that a label's mean residual may be diluted with.
const DILUTIONS: [f32; 5] = [0.1, 0.5, 2.0, 8.0, 32.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LevelEffects {
    predictor: usize,
    /// By label, an offset for each output.
    #[serde(with = "packed")]
    offsets: Vec<f32>,
}

impl LevelEffects {
    /// The effects that lower the leave-one-out error. They are added to `held_out`.
    pub fn fit_all(query: Query<'_>, _: Training<'_>, held_out: &mut Estimates) -> Vec<Self> {
        let many = |(at, code): (usize, &Code)| match code {
            Code::Labels(classes) if classes.has_rare() && at != query.variable => Some((at, classes.levels())),
            _ => None,
        };
        let predictors = query.encoding().codes.iter().enumerate().filter_map(many);
        predictors
            .filter_map(|(predictor, levels)| Self::fit(query, predictor, levels, &mut held_out.outputs))
            .collect()
    }

    fn fit(query: Query<'_>, predictor: usize, levels: usize, held_out: &mut [f32]) -> Option<Self> {
        let outputs = query.outputs();
        let residuals: Vec<f32> = query.truth().iter().zip(&*held_out).map(|(truth, guess)| truth - guess).collect();
        let (mut sums, mut counts) = (vec![0.0; levels * outputs], vec![0.0; levels * outputs]);
        let places: Vec<(usize, usize)> = places(query, predictor).collect();
        for &(cell, place) in &places {
            sums[place] += residuals[cell];
            counts[place] += 1.0;
        }
        let without_own = |(cell, place): (usize, usize), dilution: f32| {
            (sums[place] - residuals[cell]) / (counts[place] - 1.0 + dilution)
        };
        let squares = |dilution: f32| {
            places.iter().map(|&pair| f64::from(residuals[pair.0] - without_own(pair, dilution)).powi(2)).sum::<f64>()
        };
        let (least, dilution) =
            DILUTIONS.map(|dilution| (squares(dilution), dilution)).into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        if least >= 0.995 * squares(f32::INFINITY) {
            return None;
        }
        places.iter().for_each(|&pair| held_out[pair.0] += without_own(pair, dilution));
        Some(Self {
            predictor,
            offsets: sums.iter().zip(&counts).map(|(sum, count)| sum / (count + dilution)).collect(),
        })
    }

    pub fn apply(&self, query: Query<'_>, Estimates { outputs, .. }: &mut Estimates) {
        places(query, self.predictor)
            .for_each(|(cell, place)| outputs[cell] += self.offsets.get(place).unwrap_or(&0.0));
    }

    pub fn is_sound(&self, codes: &[Code]) -> bool {
        matches!(codes.get(self.predictor), Some(Code::Labels(_)))
    }
}

/// For each output of each row that knows the predictor: its place among all outputs, and among the offsets.
fn places(query: Query<'_>, predictor: usize) -> impl Iterator<Item = (usize, usize)> {
    let outputs = query.outputs();
    let labels = query.rows.iter().map(move |&row| query.sample.cell(row, predictor)).enumerate();
    let known = labels.filter(|(_, label)| !label.is_nan());
    known.flat_map(move |(at, label)| {
        (0..outputs).map(move |output| (at * outputs + output, label as usize * outputs + output))
    })
}
