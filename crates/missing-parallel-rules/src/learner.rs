//! The learners by name, and their settings.

use missing_core::settings::NonExhaustive;
use missing_core::{Error, Note, NoteKind, Result, Run, Table};
use missing_trees::{ExactCuts, FEWEST_ROWS_TO_VALIDATE, Pruning, Routing};

use crate::{Approximation, Cases, Certainty, Classifier, Induced, Knowledge, PartialVote, RoughSets, RowSet};

/// The settings of rule induction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleLearner {
    /// Whether numbers are cut into intervals (MLEM2) or taken for symbols (LEM2).
    pub cuts_numbers: bool,
    /// The kind of approximation: trimmed, concept or subset.
    pub approximation: Approximation,
    /// Certain rules, possible rules, or those of an α between.
    pub certainty: Certainty,
    /// Which rules vote on a row that none matches completely.
    pub partial: PartialVote,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for RuleLearner {
    fn default() -> Self {
        Self {
            cuts_numbers: true,
            approximation: Approximation::Trimmed,
            certainty: Certainty::MIDDLE,
            partial: PartialVote::Nearest,
            non_exhaustive: NonExhaustive::default(),
        }
    }
}

impl RuleLearner {
    /// The rough sets that it induces rules from.
    pub fn rough_sets<'a>(&self, cases: &'a Cases) -> RoughSets<'a> {
        if self.cuts_numbers { RoughSets::new(cases) } else { RoughSets::symbolic(cases) }
    }
}

/// A method that learns a class with the gaps in place. The default is MLEM2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Learner {
    /// MLEM2 or LEM2, with LERS classification.
    Rules(RuleLearner),
    /// C4.5, CART or MIA.
    Tree(ExactCuts),
}

impl Default for Learner {
    fn default() -> Self {
        Self::Rules(RuleLearner::default())
    }
}

/// What a user may set beside a learner's name. What is left out keeps its default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// For rules: [`RuleLearner::certainty`].
    pub rules: Option<Certainty>,
    /// For rules: [`RuleLearner::approximation`].
    pub approximation: Option<Approximation>,
    /// For rules: [`RuleLearner::partial`].
    pub partial: Option<PartialVote>,
    /// For trees: [`ExactCuts::smallest_leaf`].
    pub min_leaf: Option<usize>,
    /// For trees: [`ExactCuts::depth`].
    pub max_depth: Option<usize>,
    /// For trees: prunes by [`Pruning::Complexity`] in place of the method's own way.
    pub complexity: Option<f64>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// A classifier with what its training showed.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The classifier.
    pub classifier: Classifier,
    /// For rules: [`Induced::uncovered`].
    pub uncovered: RowSet,
    /// For rules: [`Induced::skipped`].
    pub skipped: RowSet,
    /// What the user should know of the result.
    pub notes: Vec<Note>,
}

impl Learner {
    /// The name of every learner, the default first.
    pub const NAMES: [&str; 5] = ["mlem2", "lem2", "c45", "cart", "mia"];

    /// The learner of this name. A setting that it does not have is an error.
    pub fn named(name: &str, settings: &Settings) -> Result<Self> {
        let learner = match name.trim().to_lowercase().replace(['.', '-', '_'], "").as_str() {
            "mlem2" => Self::default(),
            "lem2" => Self::Rules(RuleLearner { cuts_numbers: false, ..RuleLearner::default() }),
            "c45" => Self::Tree(ExactCuts::new(Routing::Fractions)),
            "cart" => Self::Tree(ExactCuts::new(Routing::Surrogates)),
            "mia" => Self::Tree(ExactCuts::new(Routing::Incorporated)),
            _ => return Err(Error::unknown_method(name, &Self::NAMES)),
        };
        learner.with(settings)
    }

    fn with(self, settings: &Settings) -> Result<Self> {
        let Settings { rules, approximation, partial, min_leaf, max_depth, complexity, .. } = *settings;
        let refuse = |others: &[(&str, bool)], owners: &str| match others.iter().find(|(_, is_set)| *is_set) {
            Some((option, _)) => {
                Err(Error::unknown_option(&format!("the method {}", self.name()), option, &[owners], &[], &[]))
            }
            None => Ok(()),
        };
        match self {
            Self::Rules(own) => {
                let of_trees = [
                    ("min-leaf", min_leaf.is_some()),
                    ("max-depth", max_depth.is_some()),
                    ("complexity", complexity.is_some()),
                ];
                refuse(&of_trees, "c45, cart and mia")?;
                let certainty = rules.unwrap_or(own.certainty);
                let usual = if certainty.is_extreme() { Approximation::Concept } else { own.approximation };
                let approximation = approximation.unwrap_or(usual);
                Ok(Self::Rules(RuleLearner {
                    certainty,
                    approximation,
                    partial: partial.unwrap_or(own.partial),
                    ..own
                }))
            }
            Self::Tree(own) => {
                refuse(
                    &[
                        ("rules", rules.is_some()),
                        ("approximation", approximation.is_some()),
                        ("partial", partial.is_some()),
                    ],
                    "mlem2 and lem2",
                )?;
                let (smallest_leaf, depth) = (min_leaf.unwrap_or(own.smallest_leaf), max_depth.unwrap_or(own.depth));
                let tree = ExactCuts {
                    smallest_leaf,
                    depth,
                    pruning: complexity.map_or(own.pruning, Pruning::Complexity),
                    ..own
                };
                tree.check().map(|()| Self::Tree(tree))
            }
        }
    }

    /// The name by which users ask for it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Rules(RuleLearner { cuts_numbers: true, .. }) => "mlem2",
            Self::Rules(_) => "lem2",
            Self::Tree(ExactCuts { routing: Routing::Fractions, .. }) => "c45",
            Self::Tree(ExactCuts { routing: Routing::Surrogates, .. }) => "cart",
            Self::Tree(ExactCuts { routing: Routing::Incorporated, .. }) => "mia",
        }
    }

    /// Learns the table's target from its predictors. Rows without a class are left out.
    pub fn fit(&self, table: &Table, run: &Run) -> Result<Classifier> {
        Ok(self.train(&Cases::new(table)?, run)?.classifier)
    }

    /// Like [`fit`](Self::fit), with what the training showed.
    pub fn train(&self, cases: &Cases, run: &Run) -> Result<Trained> {
        let (knowledge, uncovered, skipped) = match self {
            Self::Rules(own) => {
                let Induced { rules, uncovered, skipped } =
                    own.rough_sets(cases).induce(own.approximation, own.certainty, run)?;
                (Knowledge::Rules(rules, own.partial), uncovered, skipped)
            }
            Self::Tree(own) => {
                (Knowledge::Tree(own.fit(cases.table(), cases.classes(), run)?), RowSet::default(), RowSet::default())
            }
        };
        let notes =
            self.caution(cases, &knowledge).map(|text| Note::table(NoteKind::Caution, text)).into_iter().collect();
        Ok(Trained { classifier: Classifier::new(self.name(), cases, knowledge), uncovered, skipped, notes })
    }

    fn caution(&self, cases: &Cases, knowledge: &Knowledge) -> Option<String> {
        match (self, knowledge) {
            (_, Knowledge::Rules(rules, _)) if rules.is_empty() => Some(
                "no rule is sure enough, so every row gets the commonest class; try possible rules or a tree".into(),
            ),
            (_, Knowledge::Tree(tree)) if tree.nodes.len() == 1 => {
                Some("no split is worth keeping, so every row gets the commonest class".into())
            }
            (Self::Tree(ExactCuts { pruning: Pruning::CrossValidated, .. }), _)
                if cases.count() < FEWEST_ROWS_TO_VALIDATE =>
            {
                Some(format!(
                    "the tree is not pruned, since choosing its size takes {FEWEST_ROWS_TO_VALIDATE} rows; it may fit chance"
                ))
            }
            _ => None,
        }
    }
}
