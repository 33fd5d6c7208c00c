//! Donors from the leaves of a tree that is grown on a bootstrap sample.

use faer::{MatRef, RowRef};
use missing_core::Stream;
use missing_trees::{BestCuts, Binned, Cut, Limits, Matrix, Node, Outcome, Tree, grow};
use serde::{Deserialize, Serialize};

use super::line::LabelMeans;
use super::sampler::{are_donors, bootstrap, pick};

const MOST_DEPTH: usize = 30;
/// A cut must explain this share of a standardised target's squares.
const LEAST_GAIN: f32 = 1e-6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Leaves {
    tree: Tree<Cut, Vec<f64>>,
    means: LabelMeans,
}

impl Leaves {
    /// Learns `values` from `x`: as codes if there are `classes`, else by their standardised form `y`.
    pub fn draw_tree(
        x: MatRef<'_, f64>,
        means: LabelMeans,
        (values, y): (&[f64], &[f64]),
        classes: usize,
        smallest_leaf: usize,
        stream: &mut Stream,
    ) -> Self {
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

    pub fn draw(&self, row: RowRef<'_, f64>, stream: &mut Stream) -> f64 {
        pick(self.tree.leaf(|cut| usize::from(self.means.cell(row, cut.feature as usize) as f32 > cut.at)), stream)
    }

    pub fn is_sound(&self, width: usize, admits: impl Fn(f64) -> bool) -> bool {
        self.means.count() <= width
            && self.tree.is_sound(|cut, children| cut.fits(children, width), |donors| are_donors(donors, &admits))
    }
}
