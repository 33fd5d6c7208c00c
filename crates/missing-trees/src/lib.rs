//! Decision trees and forests for tables with gaps.
//!
//! There is one learner: [`grow`] builds a [`Tree`] by asking a [`Splitter`] about each node.
//! The splitters differ in the cuts that they try and in how they route a gap.

mod binned;

mod exact;
mod forest;
mod matrix;
pub mod packed_tree;
mod random_cuts;
mod tree;

pub use binned::{BestCuts, Binned, Limits};

pub use exact::{
    Branches, ClassTree, ExactCuts, FEWEST_ROWS_TO_VALIDATE, Gain, GapRoute, MOST_DEPTH, Pruning, Question, Routing,
    Split, Surrogate, Tally, Visit, cut_between, ranks,
};
pub use forest::{ExtraTrees, Forest, Grown};
pub use matrix::{Cut, Matrix, Outcome};
pub use tree::{Node, Splitter, Tree, Verdict, grow};
