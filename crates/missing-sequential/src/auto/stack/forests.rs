//! Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), judged by their out-of-bag predictions.
//!
//! They see the row's other cells, filled without the variable, beside the blend of the earlier
//! learners. One forest learns the cell; for a quantity, another learns what that blend misses.

use missing_trees::{ExtraTrees, Forest, Matrix, Outcome};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::joint::{ROBUST_GAUSSIAN, mixture_name};
use super::learner::{BaseLearner, Predictions};
use super::neighbours::NEIGHBOURS;
use crate::auto::effort::Effort;
use crate::auto::joint::JointModels;
use crate::auto::query::{Query, Training, outputs_of};

const DIRECT: &str = "forest";
const RESIDUAL: &str = "residual forest";
/// With fewer known cells, trees only add noise.
const FEWEST_ROWS: usize = 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forests {
    earlier: Blend,
    /// The candidates whose differences from `earlier` are features.
    contrasts: Vec<String>,
    /// The hints that are features.
    hints: Vec<String>,
    direct: Option<Forest>,
    residual: Option<Forest>,
}

impl BaseLearner for Forests {
    fn fit(known: Query<'_>, Training { effort, run, .. }: Training<'_>, so_far: &mut Predictions) -> Option<Self> {
        let (effort, outputs) = (effort.filter(|_| known.rows.len() >= FEWEST_ROWS)?, known.outputs());
        let mut forests = Self {
            earlier: Blend::fit(&so_far.candidates, &known.truth(), outputs),
            contrasts: if outputs == 1 { vec![ROBUST_GAUSSIAN.into(), most_local(known)] } else { Vec::new() },
            hints: so_far.hints.names().collect(),
            direct: None,
            residual: None,
        };
        let (blended, matrix) = forests.features(known, so_far);
        let (cells, rows) = (known.cells(), Vec::from_iter(0..known.rows.len() as u32));
        if outputs > 1 || effort.is_small() {
            let labels: Vec<u32> = cells.iter().map(|&class| class as u32).collect();
            let (trees, outcome) = match outputs {
                1 => (20, Outcome::Quantity(&cells)),
                classes => (60, Outcome::Class { labels: &labels, classes }),
            };
            let grown = settings(effort, trees, 2).grow(&matrix, &rows, outcome, run);
            forests.direct = Some(grown.forest);
            so_far.candidates.push(DIRECT, grown.out_of_bag);
        }
        if outputs == 1 {
            let residuals: Vec<f32> = cells.iter().zip(&blended).map(|(cell, blended)| cell - blended).collect();
            let grown =
                settings(effort, 28, 4).grow(&matrix, &rows, Outcome::Quantity(&residuals), &run.unit("residual", 0));
            forests.residual = Some(grown.forest);
            so_far.candidates.push(RESIDUAL, corrected(&blended, grown.out_of_bag));
        }
        Some(forests)
    }

    fn predict(&self, query: Query<'_>, so_far: &mut Predictions) {
        if self.direct.is_none() && self.residual.is_none() {
            return;
        }
        let ((blended, matrix), rows) = (self.features(query, so_far), Vec::from_iter(0..query.rows.len() as u32));
        self.direct.iter().for_each(|forest| so_far.candidates.push(DIRECT, forest.predict(&matrix, &rows)));
        self.residual
            .iter()
            .for_each(|it| so_far.candidates.push(RESIDUAL, corrected(&blended, it.predict(&matrix, &rows))));
    }

    fn prune(&mut self, has_weight: &dyn Fn(&str) -> bool) {
        self.direct.take_if(|_| !has_weight(DIRECT));
        self.residual.take_if(|_| !has_weight(RESIDUAL));
    }

    fn is_sound(&self, joint: &JointModels, variable: usize) -> bool {
        let (width, outputs) = (self.width(joint, variable), outputs_of(&joint.plain().codes[variable]));
        joint.completes_rows() && self.direct.iter().chain(&self.residual).all(|forest| forest.is_sound(width, outputs))
    }
}

impl Forests {
    fn width(&self, joint: &JointModels, variable: usize) -> usize {
        let code = &joint.plain().codes[variable];
        joint.plain().width() - code.width() + outputs_of(code) + self.contrasts.len() + self.hints.len()
    }

    /// The earlier blend, and for each row: its other cells, that blend, the contrasts and the hints.
    fn features(&self, query: Query<'_>, so_far: &Predictions) -> (Vec<f32>, Matrix) {
        let (blended, outputs) = (self.earlier.of(&so_far.candidates, query), query.outputs());
        let contrasts: Vec<_> = self.contrasts.iter().filter_map(|name| so_far.candidates.get(name)).collect();
        let hints: Vec<_> = self.hints.iter().filter_map(|name| so_far.hints.get(name)).collect();
        let (block, mut cells) =
            (query.encoding().blocks().swap_remove(query.variable), vec![0.0; query.encoding().width()]);
        let mut matrix = Matrix::zeros(query.rows.len(), self.width(query.joint, query.variable));
        for (at, &row) in query.rows.iter().enumerate() {
            query.predictions.completed[row].write_without(query.variable, &mut cells);
            let (others, extras) = matrix.row_mut(at).split_at_mut(cells.len() - block.len());
            others[..block.start].copy_from_slice(&cells[..block.start]);
            others[block.start..].copy_from_slice(&cells[block.end..]);
            let own = blended[at * outputs..][..outputs].iter().copied();
            let own = own.chain(contrasts.iter().map(|it| it[at] - blended[at])).chain(hints.iter().map(|it| it[at]));
            own.enumerate().for_each(|(place, feature)| extras[place] = feature);
        }
        (blended, matrix)
    }
}

/// The candidate that follows the rows nearby most closely.
fn most_local(query: Query<'_>) -> String {
    match query.predictions.mixtures.len() {
        _ if query.nearest().is_some() => NEIGHBOURS.into(),
        0 => ROBUST_GAUSSIAN.into(),
        count => mixture_name(count),
    }
}

/// `trees` is for a small table; a larger one gets fewer.
fn settings(effort: Effort, trees: usize, smallest_leaf: usize) -> ExtraTrees {
    let (trees, team) =
        if effort.is_small() { (trees, 4) } else { (trees / if effort.is_moderate() { 2 } else { 3 }, 2) };
    ExtraTrees { trees, team, smallest_leaf, feature_share: 0.5 }
}

fn corrected(blended: &[f32], mut corrections: Vec<f32>) -> Vec<f32> {
    corrections.iter_mut().zip(blended).for_each(|(correction, blended)| *correction += blended);
    corrections
}
