//! What the nodes of a classification tree hold, and how a row finds its way through them.

use std::borrow::Borrow;

use missing_core::{Schema, Table};
use serde::{Deserialize, Serialize};

use super::MOST_DEPTH;
use crate::{Node, Tree};

/// A classification tree that routes gaps.
pub type ClassTree = Tree<Split, Tally>;

/// What a node asks of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The column, as an index into the table.
    pub column: usize,
    /// How its values divide.
    pub branches: Branches,
}

/// How the values of a column divide among the children of a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Branches {
    /// Values below the cut go to the first child, and the others to the second.
    Cut(f64),
    /// `(label, child)` by rising label. A label that the node never saw is routed like a gap.
    Labels(Vec<(u32, u32)>),
    /// Every value goes to the first child, which leaves the second to the gaps.
    Known,
}

impl Question {
    /// The child for a row, unless it lacks the value.
    #[inline]
    pub fn branch(&self, table: &Table, row: usize) -> Option<usize> {
        let value = table.column(self.column).values_with_unseen()[row];
        match &self.branches {
            _ if value.is_nan() => None,
            Branches::Cut(cut) => Some(usize::from(value >= *cut)),
            Branches::Labels(labels) => {
                labels.binary_search_by_key(&(value as u32), |label| label.0).ok().map(|at| labels[at].1 as usize)
            }
            Branches::Known => Some(0),
        }
    }

    fn fits(&self, children: usize, schema: &Schema) -> bool {
        let spec = schema.columns.get(self.column).filter(|spec| spec.role.predicts());
        spec.is_some_and(|spec| match &self.branches {
            Branches::Cut(cut) => children == 2 && cut.is_finite() && spec.kind.is_quantity(),
            Branches::Labels(labels) => {
                labels.iter().all(|&(label, child)| (label as usize) < spec.levels.len() && (child as usize) < children)
            }
            Branches::Known => children == 2,
        })
    }
}

/// A question that stands in for a node's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Surrogate {
    /// The question, with two branches.
    pub question: Question,
    /// Whether its first branch leads to the node's second child.
    pub is_reversed: bool,
    /// The share of the node's rows, of those that answer its own question, that it sends the same way.
    pub agreement: f32,
}

/// Where a row goes that cannot answer a node's question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GapRoute {
    /// To every child, with these shares of its weight.
    Shares(Vec<f32>),
    /// By the first of these questions that it can answer, and failing that to the given child.
    Surrogates(Vec<Surrogate>, u32),
    /// To this child, as the gaps among the node's training rows did best to.
    Learned(u32),
    /// To this child, the heavier one: the node saw no gap in training.
    Heavier(u32),
}

/// Where one row goes from a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way<'a> {
    /// Whole, to this child.
    Child(usize),
    /// To every child, with these shares of its weight.
    Divided(&'a [f32]),
}

/// The test of a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// What it asks.
    pub question: Question,
    /// Where a row goes that cannot answer.
    pub gaps: GapRoute,
}

impl Split {
    /// Where a row goes, in training and in prediction alike.
    #[inline]
    pub(super) fn way(&self, table: &Table, row: usize) -> Way<'_> {
        match (self.question.branch(table, row), &self.gaps) {
            (Some(child), _) => Way::Child(child),
            (None, GapRoute::Shares(shares)) => Way::Divided(shares),
            (None, GapRoute::Learned(child) | GapRoute::Heavier(child)) => Way::Child(*child as usize),
            (None, GapRoute::Surrogates(surrogates, larger)) => {
                let ask = |other: &Surrogate| Some(other.question.branch(table, row)? ^ usize::from(other.is_reversed));
                Way::Child(surrogates.iter().find_map(ask).unwrap_or(*larger as usize))
            }
        }
    }

    fn fits(&self, children: usize, schema: &Schema) -> bool {
        let routes = match &self.gaps {
            GapRoute::Shares(shares) => {
                let sums_to_one = (shares.iter().map(|&share| f64::from(share)).sum::<f64>() - 1.0).abs() < 1e-3;
                shares.len() == children && sums_to_one && shares.iter().all(|share| *share >= 0.0)
            }
            GapRoute::Surrogates(surrogates, larger) => {
                children == 2 && *larger < 2 && surrogates.iter().all(|other| other.question.fits(2, schema))
            }
            GapRoute::Learned(child) | GapRoute::Heavier(child) => (*child as usize) < children,
        };
        routes && self.question.fits(children, schema)
    }
}

/// The training rows of a node as `(class, weight)`, by rising class. Absent classes are not listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(pub Vec<(u32, f32)>);

impl Tally {
    /// The weight of all rows.
    pub fn total(&self) -> f64 {
        self.0.iter().map(|&(_, weight)| f64::from(weight)).sum()
    }

    /// The heaviest class with its weight; the first of them on a tie.
    pub fn majority(&self) -> (u32, f64) {
        let heaviest = self.0.iter().copied().reduce(|best, next| if next.1 > best.1 { next } else { best });
        heaviest.map_or((0, 0.0), |(class, weight)| (class, f64::from(weight)))
    }

    /// The weight of the rows outside the heaviest class.
    pub fn errors(&self) -> f64 {
        self.total() - self.majority().1
    }

    fn fits(&self, classes: usize) -> bool {
        let cell_fits =
            |&(class, weight): &(u32, f32)| (class as usize) < classes && weight >= 0.0 && weight.is_finite();
        self.0.iter().all(cell_fits) && self.total() > 0.0
    }
}

impl<T: Borrow<Split>, L> Tree<T, L> {
    /// Calls `passes(node, share of the row)` for each node that a row reaches, in reading order.
    pub fn route(&self, table: &Table, row: usize, mut passes: impl FnMut(usize, f64)) {
        let (mut next, mut waiting) = (Some((0, 1.0)), Vec::new());
        while let Some((node, share)) = next.take().or_else(|| waiting.pop()) {
            passes(node, share);
            let Node::Split { test, first, .. } = &self.nodes[node] else { continue };
            match test.borrow().way(table, row) {
                Way::Child(child) => next = Some((*first as usize + child, share)),
                Way::Divided(parts) => {
                    waiting.extend(
                        self.children(node).zip(parts).rev().map(|(child, &part)| (child, share * f64::from(part))),
                    );
                }
            }
        }
    }
}

impl ClassTree {
    /// Whether a tree loaded from a file is whole and suits these columns and classes.
    pub fn fits(&self, schema: &Schema, classes: usize) -> bool {
        self.is_sound(|split, children| split.fits(children, schema), |tally| tally.fits(classes))
            && self.walk().count() == self.nodes.len()
            && self.walk().all(|visit| visit.depth <= MOST_DEPTH)
    }
}
