//! What must hold for any input to our parsers. A check panics where it does not.

mod formulas;
mod models;
mod plans;
mod tables;

use missing_core::{Table, TableOptions};
use missing_io::{Document, ReadOptions, Source};

/// A parser with its check.
pub struct FuzzTarget {
    /// Its name in `cargo xtask fuzz`.
    pub name: &'static str,
    /// Gives `None` for an input that is refused.
    pub check: fn(&[u8]) -> Option<()>,
}

/// Every target.
pub const TARGETS: [FuzzTarget; 5] = [
    FuzzTarget { name: "csv", check: tables::check_text },
    FuzzTarget { name: "arff", check: tables::check_arff },
    FuzzTarget { name: "formula", check: formulas::check },
    FuzzTarget { name: "plan", check: plans::check },
    FuzzTarget { name: "model", check: models::check },
];

/// Every kind of column, with gaps.
const MIXED: &str = include_str!("../seeds/csv/mixed.csv");

fn source(name: &str, bytes: impl Into<Vec<u8>>) -> Source {
    Source::Bytes { name: name.into(), bytes: bytes.into() }
}

fn mixed(options: &TableOptions) -> Option<Table> {
    Document::read(&source("mixed.csv", MIXED), &ReadOptions::default(), options).ok().map(Document::into_table)
}
