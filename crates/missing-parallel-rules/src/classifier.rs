//! A fitted set of rules or tree, with all that it needs to classify new rows.

use missing_core::{Error, Result, Run, Schema, Table, Token};
use missing_trees::ClassTree;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cases::MOST_CLASSES;
use crate::leaves::Leaves;
use crate::matcher::ROWS_AT_ONCE;
use crate::{Answer, Basis, Cases, Outline, PartialVote, Rule, RuleText, Target, lers};

/// What a learner has found. A variant's position is its tag in a model file: only append.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Knowledge {
    /// Rules, and which of them vote on a row that none matches completely.
    Rules(Vec<Rule>, PartialVote),
    /// A tree.
    Tree(ClassTree),
}

/// Gives new rows a class. A row's answer does not depend on the rows that come with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    method: String,
    schema: Schema,
    target: Target,
    class_sizes: Vec<u32>,
    knowledge: Knowledge,
}

impl Classifier {
    pub(crate) fn new(method: &str, cases: &Cases, knowledge: Knowledge) -> Self {
        let schema = cases.table().schema().for_model();
        Self {
            method: method.into(),
            schema,
            target: cases.target().clone(),
            class_sizes: cases.class_sizes(),
            knowledge,
        }
    }

    /// The name of the learner.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The columns that it was fitted on, and how they were read.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The column that it predicts, with its classes.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The rules or the tree.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// The rules in words; `None` for a tree.
    pub fn rules(&self) -> Option<Vec<RuleText>> {
        let Knowledge::Rules(rules, _) = &self.knowledge else { return None };
        Some(rules.iter().enumerate().map(|(index, rule)| rule.describe(index, &self.schema, &self.target)).collect())
    }

    /// The tree in words; `None` for rules.
    pub fn outline(&self) -> Option<Outline> {
        let Knowledge::Tree(tree) = &self.knowledge else { return None };
        Some(Outline::new(tree, &self.schema, &self.target, &self.class_sizes))
    }

    /// An answer for each row. Columns are matched by name and labels by text.
    pub fn classify(&self, table: &Table, run: &Run) -> Result<Vec<Answer>> {
        self.classify_conformed(&table.conform(&self.schema)?, run)
    }

    /// Like [`classify`](Self::classify), for rows that were read for [`schema`](Self::schema).
    pub fn classify_conformed(&self, table: &Table, run: &Run) -> Result<Vec<Answer>> {
        if table.columns().len() < self.schema.columns.len() {
            return Err(Error::Mismatch("the rows were read for another model".into()));
        }
        let in_parts = |answer: &(dyn Fn(std::ops::Range<usize>) -> Vec<Answer> + Sync)| {
            let stage = run.stage("classifying", table.height());
            let part = |start: usize| {
                let rows = start..table.height().min(start + ROWS_AT_ONCE);
                stage.advance(rows.len()).map(|()| answer(rows))
            };
            let parts: Vec<_> =
                (0..table.height()).into_par_iter().step_by(ROWS_AT_ONCE).map(part).collect::<Result<_>>()?;
            Ok(parts.into_iter().flatten().collect())
        };
        match &self.knowledge {
            Knowledge::Rules(rules, partial) => {
                in_parts(&|rows| lers::vote(rules, *partial, &self.class_sizes, table, rows))
            }
            Knowledge::Tree(tree) => {
                let leaves = Leaves::new(tree, &self.class_sizes);
                in_parts(&|rows| rows.map(|row| leaves.answer(table, row)).collect())
            }
        }
    }

    /// Each class's share of an answer's supports; where no rule voted, its share of the training
    /// rows. They are not calibrated: a rule or leaf with one training row may give 1.
    pub fn probabilities(&self, answer: &Answer) -> Vec<f64> {
        let sizes = || self.class_sizes.iter().map(|&size| f64::from(size)).collect();
        let mut shares: Vec<f64> = if answer.basis == Basis::Default { sizes() } else { answer.supports.clone() };
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        shares
    }

    /// The same model, for new rows that have further spellings of a gap.
    pub fn with_tokens(mut self, tokens: Vec<Token>) -> Result<Self> {
        self.schema.add_tokens(tokens).map(|()| self)
    }

    /// Checks a classifier that was loaded from a file.
    pub fn validate(&self) -> Result<()> {
        self.schema.validate()?;
        let classes = self.target.classes.len();
        let has_rows = self.class_sizes.iter().any(|&size| size > 0);
        Error::check_model(
            classes <= MOST_CLASSES && self.class_sizes.len() == classes && has_rows,
            "list of classes",
        )?;
        let rule_fits = |rule: &Rule| {
            let conditions_fit = rule.conditions.iter().all(|condition| condition.fits(&self.schema));
            rule.class < classes && rule.strength > 0 && !rule.conditions.is_empty() && conditions_fit
        };
        match &self.knowledge {
            Knowledge::Rules(rules, _) => Error::check_model(rules.iter().all(rule_fits), "list of rules"),
            Knowledge::Tree(tree) => Error::check_model(tree.fits(&self.schema, classes), "tree"),
        }
    }
}
