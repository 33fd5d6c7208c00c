//! What a cell is: known, or one of the kinds of gap.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// A value that methods can use.
    Known,
    /// There was a value, and it is lost.
    Lost,
    /// Any value would do, or none applies. It is never filled.
    DontCare,
    /// Any value seen in the row's class. Imputers fill it like a lost cell.
    Concept,
    /// Observed, but no method can use it: infinity, a word among numbers, an unseen label or a stray value.
    Unusable,
}

impl State {
    /// Whether imputers fill such a cell.
    pub fn is_gap(self) -> bool {
        matches!(self, Self::Lost | Self::Concept)
    }
}

/// A cell whose state its Polars value does not tell.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// The row, from 0.
    pub row: usize,
    /// Its state.
    pub state: State,
    /// What was written there, where the series holds a null in its place.
    pub text: Option<Arc<str>>,
}
