//! A tree's answer for a row, from the leaves that it reaches.

use missing_core::Table;
use missing_trees::{ClassTree, Node};

use crate::{Answer, Basis};

/// A tree with its leaves numbered in reading order.
pub(crate) struct Leaves<'a> {
    tree: &'a ClassTree,
    class_sizes: &'a [u32],
    /// By node, its number as a leaf.
    numbers: Vec<usize>,
}

impl<'a> Leaves<'a> {
    pub fn new(tree: &'a ClassTree, class_sizes: &'a [u32]) -> Self {
        let mut numbers = vec![0; tree.nodes.len()];
        let leaves = tree.walk().filter(|visit| tree.children(visit.node).is_empty());
        leaves.enumerate().for_each(|(number, visit)| numbers[visit.node] = number);
        Self { tree, class_sizes, numbers }
    }

    /// Adds up the class shares of the leaves, each by the share of the row that reaches it.
    pub fn answer(&self, table: &Table, row: usize) -> Answer {
        let (mut reached, mut met_gap) = (Vec::new(), false);
        self.tree.route(table, row, |node, share| match &self.tree.nodes[node] {
            Node::Leaf(tally) => reached.push((self.numbers[node], tally, share / tally.total())),
            Node::Split { test, .. } => met_gap = met_gap || test.question.branch(table, row).is_none(),
        });
        let mut supports = vec![0.0; self.class_sizes.len()];
        for (_, tally, scale) in &reached {
            tally.0.iter().for_each(|&(class, weight)| supports[class as usize] += scale * f64::from(weight));
        }
        let basis = match (reached.len(), met_gap) {
            (1, false) => Basis::Leaf,
            (1, true) => Basis::Routed,
            _ => Basis::Leaves,
        };
        let answer = Answer::elect(supports, self.class_sizes, basis);
        let mut votes: Vec<(usize, f64)> = (reached.into_iter())
            .filter_map(|(leaf, tally, scale)| {
                let &(_, weight) = tally.0.iter().find(|(class, _)| *class as usize == answer.class)?;
                Some((leaf, scale * f64::from(weight)))
            })
            .collect();
        votes.sort_by(|a, b| b.1.total_cmp(&a.1));
        Answer {
            reasons: votes.into_iter().take(Answer::MOST_PARTIAL_REASONS).map(|(leaf, _)| leaf).collect(),
            ..answer
        }
    }
}
