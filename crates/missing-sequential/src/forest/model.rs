//! The fitted forests, and how they fill new rows.

use missing_core::{ColumnFills, Error, Fills, HeldOut, Model, Result, Run, Schema, Table};
use missing_numeric::encoding::{Code, Encoding, Scale};
use serde::{Deserialize, Serialize};

use super::MOST_LABELS;
use super::working::Working;

const PASSES_TO_APPLY: usize = 5;

/// The forests of the last pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForestModel {
    /// The predictors that have a known value, each with its mean or mode.
    pub(super) columns: Vec<(usize, f64)>,
    pub(super) encoding: Encoding,
    /// In the order of a pass.
    pub(super) learners: Vec<Learner>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Learner {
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

impl Model for ForestModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let (mut working, stage) =
            (Working::new(table, self), run.stage("filling", PASSES_TO_APPLY * self.learners.len()));
        for learner in (0..PASSES_TO_APPLY).flat_map(|_| &self.learners) {
            if working.refill(learner) != 0.0 {
                working.write(learner.place);
            }
            stage.advance(1)?;
        }
        let fills = |learner: &Learner| ColumnFills { held_out: None, ..working.fills(learner) };
        Ok(Fills::of(self.learners.iter().map(fills).collect()))
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let codes = &self.encoding.codes;
        let column_fits = |(&(column, _), code): (&(usize, f64), &Code)| {
            schema.columns.get(column).is_some_and(|spec| {
                spec.role.predicts() && code.is_sound(spec.kind.is_label().then_some(spec.levels.len()))
            })
        };
        Error::check_model(
            self.columns.len() == codes.len() && self.columns.iter().zip(codes).all(column_fits),
            "list of columns",
        )?;
        let width = codes.iter().map(feature_count).sum();
        let learner_fits = |learner: &Learner| {
            let outputs = learner.outputs.count();
            learner.place < codes.len()
                && (1..=MOST_LABELS).contains(&outputs)
                && learner.forest.as_ref().is_none_or(|forest| forest.is_sound(width, outputs))
        };
        Error::check_model(self.learners.iter().all(learner_fits), "set of forests")
    }
}
