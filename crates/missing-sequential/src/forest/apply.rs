//! How the fitted forests fill new rows.

use missing_core::{ColumnFills, Error, Fills, Model, Result, Run, Schema, Table};
use missing_numeric::encoding::Code;

use super::MOST_LABELS;
use super::model::{ColumnForest, ForestModel, feature_count};
use super::working::Working;

const PASSES_TO_APPLY: usize = 5;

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
        let fills = |learner: &ColumnForest| ColumnFills { held_out: None, ..working.fills(learner) };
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
        let learner_fits = |learner: &ColumnForest| {
            let outputs = learner.outputs.count();
            learner.place < codes.len()
                && (1..=MOST_LABELS).contains(&outputs)
                && learner.forest.as_ref().is_none_or(|forest| forest.is_sound(width, outputs))
        };
        Error::check_model(self.learners.iter().all(learner_fits), "set of forests")
    }
}
