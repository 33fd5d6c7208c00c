//! A rule, and its words.

use std::fmt;

use missing_core::Schema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Phrase, Target};

/// If all conditions hold, the row is of the class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The conditions, one a column at most. Their number is the rule's specificity.
    pub conditions: Vec<Condition>,
    /// The class, as an index into [`Target::classes`].
    pub class: usize,
    /// How many training rows of the class it matches.
    pub strength: u32,
    /// How many training rows of any class it matches.
    pub coverage: u32,
}

impl Rule {
    /// The rule with the names and labels of the table it was learned from. `index` counts from 0.
    pub fn describe(&self, index: usize, schema: &Schema, target: &Target) -> RuleText {
        RuleText {
            rule: index + 1,
            conditions: self.conditions.iter().map(|condition| condition.describe(schema)).collect(),
            class: target.classes[self.class].clone(),
            specificity: self.conditions.len(),
            strength: self.strength,
            coverage: self.coverage,
        }
    }
}

/// A rule for people and for JSON. It prints as `if temperature = high and nausea = no then yes`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleText {
    /// Its number, from 1.
    pub rule: usize,
    /// Its conditions.
    pub conditions: Vec<Phrase>,
    /// Its class.
    pub class: String,
    /// The number of its conditions.
    pub specificity: usize,
    /// How many training rows of the class it matches.
    pub strength: u32,
    /// How many training rows of any class it matches.
    pub coverage: u32,
}

impl fmt::Display for RuleText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "if {} then {}", Phrase::joined(&self.conditions), self.class)
    }
}
