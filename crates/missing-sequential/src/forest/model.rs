//! The fitted forests.

use missing_core::HeldOut;
use missing_numeric::encoding::{Code, Encoding, Scale};
use serde::{Deserialize, Serialize};

/// The forests of the last pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForestModel {
    /// The predictors that have a known value, each with its mean or mode.
    pub(super) columns: Vec<(usize, f64)>,
    pub(super) encoding: Encoding,
    /// In the order of a pass.
    pub(super) learners: Vec<ColumnForest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ColumnForest {
    /// The place of its column among the model's.
    pub place: usize,
    pub outputs: Outputs,
    /// `None` if the column has a single known cell.
    pub forest: Option<missing_trees::Forest>,
    pub held_out: Option<HeldOut>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Outputs {
    Quantity(Scale),
    /// The label of each output, commonest first.
    Labels(Vec<f64>),
}

impl Outputs {
    pub fn count(&self) -> usize {
        if let Self::Labels(labels) = self { labels.len() } else { 1 }
    }

    pub fn value(&self, outputs: &[f32]) -> f64 {
        match self {
            Self::Quantity(scale) => scale.restore(outputs[0].into()),
            Self::Labels(labels) => {
                labels[(0..outputs.len()).fold(0, |best, at| if outputs[at] > outputs[best] { at } else { best })]
            }
        }
    }

    /// The mean squared move in deviations, or the share of labels that changed.
    pub fn change(&self, old: &[f64], new: &[f64]) -> f64 {
        let step = |(old, new): (&f64, &f64)| {
            if let Self::Quantity(scale) = self { ((new - old) / scale.unit()).powi(2) } else { f64::from(old != new) }
        };
        old.iter().zip(new).map(step).sum::<f64>() / old.len().max(1) as f64
    }
}

/// A column's features: its encoded numbers and, for many labels, the code that tells the rare apart.
pub(super) fn feature_count(code: &Code) -> usize {
    code.width() + usize::from(matches!(code, Code::Labels(classes) if classes.has_rare()))
}
