//! From fields to typed columns, and from fills back to fields.
//!
//! A sample of each column suggests a [`plan`]. All columns are then read by their plans in one
//! [`pass`] over the text, which also counts what speaks against them. [`settle`] accepts each
//! plan or reads the column again by a better one, so no cell is judged by the sample alone.

mod century;
pub mod date;
pub mod duration;
pub mod number;
mod pass;
mod plan;
mod series;
mod settle;
mod spelling;
pub mod words;

pub use century::Century;
pub use plan::{Brief, Goal};
pub use settle::{Precedent, typed};
pub use spelling::Spelling;

/// Which way a cell is written: with a decimal point or comma, with the day or the month first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// It reads the same both ways.
    None,
    /// It can only be read the way that was tried first.
    For,
    /// It can only be read the other way.
    Against,
    /// It has another value each way.
    Ambiguous,
}

impl Evidence {
    /// Chooses among the readings of a cell, the preferred one first.
    fn weigh<T>(preferred: Option<T>, other: Option<T>, value: impl Fn(&T) -> f64) -> Option<(T, Self)> {
        match (preferred, other) {
            (Some(preferred), Some(other)) if value(&preferred) == value(&other) => Some((preferred, Self::None)),
            (Some(preferred), Some(_)) => Some((preferred, Self::Ambiguous)),
            (Some(preferred), None) => Some((preferred, Self::For)),
            (None, other) => other.map(|other| (other, Self::Against)),
        }
    }
}
