//! What a classifier says of one row.

use serde::Serialize;

/// What an [`Answer`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Rules that match the row completely.
    Complete,
    /// No rule matches completely, so those that match in part voted.
    Partial,
    /// No rule matches at all: the answer is the commonest class.
    Default,
    /// One leaf of the tree, which the row's own values led to.
    Leaf,
    /// One leaf, but on the way the row lacked a value and was routed as a gap.
    Routed,
    /// Several leaves, among which the row's gaps divided it.
    Leaves,
}

impl Basis {
    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Partial => "partial",
            Self::Default => "default",
            Self::Leaf => "leaf",
            Self::Routed => "routed",
            Self::Leaves => "leaves",
        }
    }

    /// How rows were classified, in words that follow "3 rows".
    pub fn description(self) -> &'static str {
        match self {
            Self::Complete => "matched a rule completely",
            Self::Partial => "matched rules only in part",
            Self::Default => "matched no rule and got the commonest class",
            Self::Leaf => "reached a leaf with no gap on the way",
            Self::Routed => "reached a leaf past a gap",
            Self::Leaves => "went to several leaves because of a gap",
        }
    }
}

/// The class of one row, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The class, as an index into [`Target::classes`](crate::Target::classes).
    pub class: usize,
    /// What speaks for each class: the votes of rules, or the class shares of leaves.
    pub supports: Vec<f64>,
    /// What the supports come from.
    pub basis: Basis,
    /// Whether another class has as much support.
    pub is_tie: bool,
    /// The rules or leaves that speak for the class, counted from 0, the weightiest first. Of rules
    /// that match in part, and of the leaves of a divided row, only the first three are named.
    pub reasons: Vec<usize>,
}

impl Answer {
    pub(crate) const MOST_PARTIAL_REASONS: usize = 3;

    /// The greatest support wins; a tie goes to the class with more training rows, and then to the first.
    pub(crate) fn elect(supports: Vec<f64>, class_sizes: &[u32], basis: Basis) -> Self {
        let most = supports.iter().copied().fold(0.0, f64::max);
        let tied = || (0..supports.len()).filter(|&class| supports[class] == most);
        let class = tied().rev().max_by_key(|&class| class_sizes[class]).unwrap_or(0);
        Self { class, is_tie: tied().count() > 1, supports, basis, reasons: Vec::new() }
    }
}
