//! The column's mean, and what each of the joint models predicts.

use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use super::learner::{BaseLearner, Predictions};
use crate::auto::joint::JointModels;
use crate::auto::query::{Query, Training};
use crate::auto::sample::CellPredictions;

pub const GAUSSIAN: &str = "gaussian";
pub const ROBUST_GAUSSIAN: &str = "robust gaussian";
/// A hint: the deviation that the robust model expects of a quantity, or else the plain one.
pub const GAUSSIAN_DEVIATION: &str = "gaussian deviation";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joint {}

/// The name of the last of so many mixtures.
pub fn mixture_name(count: usize) -> String {
    format!("mixture {count}")
}

/// Whether a candidate is that of a joint model, which every saved stack keeps.
pub fn is_joint_model(name: &str) -> bool {
    [GAUSSIAN, ROBUST_GAUSSIAN].contains(&name) || name.starts_with("mixture ")
}

impl BaseLearner for Joint {
    fn fit(known: Query<'_>, _: Training<'_>, so_far: &mut Predictions) -> Option<Self> {
        Some(Self {}).inspect(|joint| joint.predict(known, so_far))
    }

    fn predict(&self, query: Query<'_>, Predictions { candidates, hints }: &mut Predictions) {
        let (joint, variable, outputs) = (query.predictions, query.variable, query.outputs());
        let mean: Vec<f32> = match query.code() {
            Code::Quantity(_) => vec![0.0],
            Code::Labels(classes) => classes.shares().iter().map(|&share| share as f32).collect(),
        };
        let of = |model: &CellPredictions| {
            let mut candidate = Vec::with_capacity(query.rows.len() * outputs);
            for &row in query.rows {
                match &model.on(row, variable)[..outputs] {
                    &[mean] => candidate.push(mean),
                    probabilities => candidate.extend_from_slice(probabilities),
                }
            }
            candidate
        };
        candidates.push("mean", mean.repeat(query.rows.len()));
        candidates.push(GAUSSIAN, of(&joint.plain));
        joint.robust.iter().for_each(|robust| candidates.push(ROBUST_GAUSSIAN, of(robust)));
        joint.mixtures.iter().zip(1..).for_each(|(mixture, count)| candidates.push(mixture_name(count), of(mixture)));

        let gaussian = std::slice::from_ref(joint.robust.as_ref().unwrap_or(&joint.plain));
        for (name, models) in [(GAUSSIAN_DEVIATION, gaussian), ("mixture deviation", &joint.mixtures)] {
            let mean =
                |&row: &usize| models.iter().map(|it| it.on(row, variable)[1]).sum::<f32>() / models.len() as f32;
            if outputs == 1 && !models.is_empty() {
                hints.push(name, query.rows.iter().map(mean).collect());
            }
        }
    }

    fn is_sound(&self, _: &JointModels, _: usize) -> bool {
        true
    }
}
