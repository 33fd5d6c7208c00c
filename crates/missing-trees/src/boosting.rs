//! Gradient boosting of a quantity, stopped by cross-validation.

use missing_core::{Run, Stream};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{BestCuts, Binned, Cut, Limits, Matrix, Node, Outcome, Tree, grow};

/// Rounds between two looks at the held-out error.
const ROUNDS_A_LOOK: usize = 5;
/// Rows of zero that each leaf's mean is diluted with.
const DILUTION: f32 = 5.0;

/// The settings of boosting.
#[derive(Clone, Copy, Debug)]
pub struct Boosting {
    /// The most trees in each fold.
    pub rounds: usize,
    /// The share of each tree's correction that is applied.
    pub rate: f32,
    /// The size of a tree.
    pub limits: Limits,
    /// The share of the features that a tree may use.
    pub feature_share: f32,
    /// The number of folds; the model is the mean of theirs.
    pub folds: usize,
}

/// A sum of small trees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Boosted {
    trees: Vec<Tree<Cut, f32>>,
}

/// One fold's model as it grows.
struct Fold {
    training: Vec<u32>,
    held_out: Vec<u32>,
    residuals: Vec<f32>,
    trees: Vec<Tree<Cut, f32>>,
    stream: Stream,
}

impl Boosting {
    /// Learns `targets`, which should be residuals around zero, on some rows of a matrix.
    /// Returns the model, and for each of `rows` the prediction of the fold that left it out.
    pub fn fit(&self, matrix: &Matrix, rows: &[u32], targets: &[f32], run: &Run) -> (Boosted, Vec<f32>) {
        let binned = Binned::new(matrix);
        let mut order = rows.to_vec();
        order.shuffle(&mut run.stream("boosting folds", 0));
        let fold = |fold: usize| {
            let (start, end) = (fold * rows.len() / self.folds, (fold + 1) * rows.len() / self.folds);
            let (mut training, mut held_out) = ([&order[..start], &order[end..]].concat(), order[start..end].to_vec());
            training.sort_unstable();
            held_out.sort_unstable();
            Fold {
                training,
                held_out,
                residuals: targets.to_vec(),
                trees: Vec::new(),
                stream: run.stream("boosting", fold),
            }
        };
        let mut folds: Vec<Fold> = (0..self.folds).map(fold).collect();
        let squares =
            |residuals: &[f32]| rows.iter().map(|&row| f64::from(residuals[row as usize]).powi(2)).sum::<f64>();
        let (mut kept_rounds, mut kept_residuals) = (0, targets.to_vec());
        while kept_rounds < self.rounds {
            folds.par_iter_mut().for_each(|fold| (0..ROUNDS_A_LOOK).for_each(|_| self.add_tree(fold, matrix, &binned)));
            let mut residuals = targets.to_vec();
            for fold in &folds {
                fold.held_out.iter().for_each(|&row| residuals[row as usize] = fold.residuals[row as usize]);
            }
            if squares(&residuals) >= 0.998 * squares(&kept_residuals) {
                break;
            }
            (kept_rounds, kept_residuals) = (kept_rounds + ROUNDS_A_LOOK, residuals);
        }
        let trees = folds.into_iter().flat_map(|fold| fold.trees.into_iter().take(kept_rounds)).collect();
        (Boosted { trees }, rows.iter().map(|&row| targets[row as usize] - kept_residuals[row as usize]).collect())
    }

    fn add_tree(&self, fold: &mut Fold, matrix: &Matrix, binned: &Binned) {
        let mut features: Vec<usize> = (0..binned.width()).collect();
        features.shuffle(&mut fold.stream);
        features.truncate((binned.width() as f32 * self.feature_share).ceil() as usize);
        let mut cuts =
            BestCuts::new(binned, &features, Outcome::Quantity(&fold.residuals), fold.training.clone(), self.limits);
        let (shape, by_leaf) = (grow(&mut cuts, 0..fold.training.len()), cuts.rows);
        let fit_leaf = |node| match node {
            Node::Split { test, first, count } => Node::Split { test, first, count },
            Node::Leaf(range) => {
                let rows: &[u32] = &by_leaf[range];
                let step = self.rate * rows.iter().map(|&row| fold.residuals[row as usize]).sum::<f32>()
                    / (rows.len() as f32 + DILUTION);
                rows.iter().for_each(|&row| fold.residuals[row as usize] -= step);
                Node::Leaf(step / self.folds as f32)
            }
        };
        let tree = Tree { nodes: shape.nodes.into_iter().map(fit_leaf).collect() };
        tree.for_each_leaf(matrix, &fold.held_out, |at, share| {
            fold.residuals[fold.held_out[at] as usize] -= share * self.folds as f32
        });
        fold.trees.push(tree);
    }
}

impl Boosted {
    /// The prediction for each of `rows`.
    pub fn predict(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut totals = vec![0.0; rows.len()];
        for (totals, rows) in totals.chunks_mut(256).zip(rows.chunks(256)) {
            self.trees.iter().for_each(|tree| tree.for_each_leaf(matrix, rows, |at, share| totals[at] += share));
        }
        totals
    }

    /// Whether a model loaded from a file is whole, for rows of this width.
    pub fn is_sound(&self, width: usize) -> bool {
        self.trees.iter().all(|tree| tree.is_sound(|cut, children| cut.fits(children, width), |_| true))
    }
}
