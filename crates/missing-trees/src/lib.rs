#![doc = include_str!("../README.md")]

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
