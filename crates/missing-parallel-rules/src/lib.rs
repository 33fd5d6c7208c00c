//! Rules and trees that learn with the gaps in place.
//!
//! A [`Learner`] is MLEM2, LEM2, C4.5, CART or MIA. It learns the table's target column, and its
//! [`Classifier`] gives new rows a class, with the rules or the leaf behind each [`Answer`].
//! [`RoughSets`] are what the rules come from: blocks, characteristic sets and approximations, for
//! lost, do-not-care and attribute-concept gaps.
//!
//! ```
//! use missing_core::{Run, Table, TableOptions, df};
//! use missing_parallel_rules::Learner;
//!
//! let frame = df!("fever" => [Some(39.0), Some(36.0), None], "flu" => ["yes", "no", "no"])?;
//! let table = Table::with_options(frame, &TableOptions { target: Some("flu".into()), ..Default::default() })?;
//! let classifier = Learner::default().fit(&table, &Run::default())?;
//!
//! let answers = classifier.classify(&Table::new(df!("fever" => [38.2])?)?, &Run::default())?;
//! assert_eq!(classifier.target().classes[answers[0].class], "yes");
//! assert_eq!(classifier.explainer().explain(&answers[0]), "rule 1: fever >= 37.5");
//! # Ok::<(), missing_core::Error>(())
//! ```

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
