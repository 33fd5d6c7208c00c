//! Donors from the leaves of a CART tree (Burgette and Reiter 2010), which is grown on a bootstrap sample.

use faer::MatRef;
use missing_core::{ColumnSpec, Stream};
use missing_trees::{BestCuts, Binned, Cut, Limits, Matrix, Node, Outcome, Tree, grow};
use serde::{Deserialize, Serialize};

use super::interface::{ConditionalModel, Description, Regressors, Training};
use super::linear::LabelMeans;
use crate::chained::resample::{are_donors, bootstrap, pick};

const MOST_DEPTH: usize = 30;
/// A cut must explain this share of a standardised target's squares.
const LEAST_GAIN: f32 = 1e-6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cart {
    #[serde(with = "missing_trees::packed_tree")]
    tree: Tree<Cut, Vec<f64>>,
    means: LabelMeans,
}

impl ConditionalModel for Cart {
    const DESCRIPTION: Description = Description {
        name: "cart",
        about: "A random draw from the same leaf of a tree",
        donors: Some("the fewest rows in a leaf"),
        draws_labels: true,
        uses_predictors: true,
    };
    type Kept = ();

    fn fit(training: Training<'_>, (): &mut (), buffer: &mut Vec<f64>) -> Self {
        let (Regressors { x, y, means }, classes) =
            (Regressors::new(&training, buffer), training.column.levels().len());
        let Training { values, donors: smallest_leaf, stream, .. } = training;
        let mut rows = bootstrap(&Vec::from_iter(0..values.len()), stream);
        rows.sort_unstable();
        let binned = Binned::new(&Matrix::from_fn(rows.len(), x.ncols(), |row, at| x[(rows[row], at)] as f32));
        let values: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
        let labels: Vec<u32> = values.iter().map(|&code| code as u32).collect();
        let amounts: Vec<f32> = rows.iter().map(|&row| y[row] as f32).collect();
        let outcome =
            if classes > 0 { Outcome::Class { labels: &labels, classes } } else { Outcome::Quantity(&amounts) };
        let features = Vec::from_iter(1..x.ncols());
        let limits = Limits {
            depth: MOST_DEPTH,
            smallest_leaf: smallest_leaf.min(values.len()),
            least_gain: LEAST_GAIN * values.len() as f32,
        };
        let mut cuts = BestCuts::new(&binned, &features, outcome, (0..rows.len() as u32).collect(), limits);
        let with_donors = |node: Node<Cut, std::ops::Range<usize>>, rows: &[u32]| match node {
            Node::Leaf(own) => Node::Leaf(rows[own].iter().map(|&row| values[row as usize]).collect()),
            Node::Split { test, first, count } => Node::Split { test, first, count },
        };
        let nodes =
            grow(&mut cuts, 0..values.len()).nodes.into_iter().map(|node| with_donors(node, &cuts.rows)).collect();
        Self { tree: Tree { nodes }, means }
    }

    fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
        let leaf = |row| self.tree.leaf(|cut| usize::from(self.means.cell(row, cut.feature as usize) as f32 > cut.at));
        x.row_iter().map(|row| pick(leaf(row), stream)).collect()
    }

    fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool {
        self.means.count() <= width
            && self.tree.is_sound(|cut, children| cut.fits(children, width), |donors| are_donors(donors, spec))
    }
}
