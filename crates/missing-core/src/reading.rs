//! The decisions by which a table was read. A saved model reads later batches by them too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::State;
use crate::settings::NonExhaustive;

/// A spelling that the user has declared to be a gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    /// The one column that it applies to; all columns if `None`.
    pub column: Option<String>,
    /// The spelling. One that is a number also matches that number in a numeric column.
    pub text: String,
    /// The kind of gap: [`State::Lost`], [`State::DontCare`] or [`State::Concept`].
    pub state: State,
}

impl Token {
    /// A token for every column.
    pub fn anywhere(text: &str, state: State) -> Self {
        Self { column: None, text: text.into(), state }
    }

    /// A token for one column.
    pub fn in_column(column: &str, text: &str, state: State) -> Self {
        Self { column: Some(column.into()), text: text.into(), state }
    }
}

/// How cells were told from gaps, and how text became numbers and dates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// The declared gap spellings.
    pub tokens: Vec<Token>,
    /// The decimal mark of a text file, where it was declared or found.
    pub decimal: Option<char>,
    /// The field separator of that file. A file with another one may have another decimal mark.
    pub delimiter: Option<char>,
    /// By column, the spelling of its dates, in the reader's own notation.
    pub date_patterns: BTreeMap<String, String>,
    /// Whether labels that differ only in letter case or outer spaces stay apart.
    pub exact_labels: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl Reading {
    /// The tokens that apply to a column.
    pub fn tokens_for<'a>(&'a self, column: &'a str) -> impl Iterator<Item = &'a Token> {
        self.tokens.iter().filter(move |token| token.column.as_deref().is_none_or(|name| name == column))
    }

    /// Forgets what concerns only the columns that `keep` rejects.
    pub(crate) fn retain_columns(&mut self, keep: impl Fn(&str) -> bool) {
        self.tokens.retain(|token| token.column.as_deref().is_none_or(&keep));
        self.date_patterns.retain(|name, _| keep(name));
    }
}
