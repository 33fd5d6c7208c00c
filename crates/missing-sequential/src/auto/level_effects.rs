//! What each of a predictor's many labels adds to a prediction. Indicators cover only its
//! common labels; this gives every town its own shrunken offset.

use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use super::stack::Question;

/// The rows of zero that a label's mean residual may be diluted with.
const DILUTIONS: [f32; 5] = [0.1, 0.5, 2.0, 8.0, 32.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LevelEffects {
    predictor: usize,
    /// By label, an offset for each output.
    offsets: Vec<f32>,
}

impl LevelEffects {
    /// The effects that lower the leave-one-out error. They are added to `held_out`.
    pub fn fit_all(question: Question<'_>, held_out: &mut [f32]) -> Vec<Self> {
        let many = |(at, code): (usize, &Code)| match code {
            Code::Labels(classes) if classes.has_rare() && at != question.variable => Some((at, classes.levels())),
            _ => None,
        };
        let predictors = question.encoding.codes.iter().enumerate().filter_map(many);
        predictors.filter_map(|(predictor, levels)| Self::fit(question, predictor, levels, held_out)).collect()
    }

    fn fit(question: Question<'_>, predictor: usize, levels: usize, held_out: &mut [f32]) -> Option<Self> {
        let outputs = question.outputs();
        let residuals: Vec<f32> = question.truth().iter().zip(&*held_out).map(|(truth, guess)| truth - guess).collect();
        let (mut sums, mut counts) = (vec![0.0; levels * outputs], vec![0.0; levels * outputs]);
        let places: Vec<(usize, usize)> = places(question, predictor).collect();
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

    pub fn add_to(&self, question: Question<'_>, outputs: &mut [f32]) {
        places(question, self.predictor)
            .for_each(|(cell, place)| outputs[cell] += self.offsets.get(place).unwrap_or(&0.0));
    }

    pub fn is_sound(&self, codes: &[Code]) -> bool {
        matches!(codes.get(self.predictor), Some(Code::Labels(_)))
    }
}

/// For each output of each row that knows the predictor: its place among all outputs, and among the offsets.
fn places(question: Question<'_>, predictor: usize) -> impl Iterator<Item = (usize, usize)> {
    let outputs = question.outputs();
    let labels = question.rows.iter().map(move |&row| question.sheet.cell(row, predictor)).enumerate();
    let known = labels.filter(|(_, label)| !label.is_nan());
    known.flat_map(move |(at, label)| {
        (0..outputs).map(move |output| (at * outputs + output, label as usize * outputs + output))
    })
}
