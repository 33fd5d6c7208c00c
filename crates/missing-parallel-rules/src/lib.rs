#![doc = include_str!("../README.md")]

mod answer;
mod cases;
mod classifier;
mod condition;
mod explain;
mod learner;
mod leaves;
mod lers;
mod matcher;
mod mlem2;
mod outline;
mod rough;
mod rule;

pub use answer::{Answer, Basis};
pub use cases::{Cases, Target};
pub use classifier::{Classifier, Knowledge};
pub use condition::{Condition, Phrase, Test};
pub use explain::Explainer;
pub use learner::{Learner, RuleLearner, Settings, Trained};
pub use lers::PartialVote;
pub use missing_trees::{ClassTree, ExactCuts, Pruning, Routing};
pub use mlem2::Induced;
pub use outline::{NodeText, Outline, StandIn};
pub use rough::{Approximation, Certainty, RoughSets, RowSet};
pub use rule::{Rule, RuleText};
