//! A finished report, as data and as a page.

use missing_core::{Error, Result};
use missing_report::Page;
use pyo3::prelude::*;
use serde::Serialize;

/// What the pages call the user's table.
pub const SOURCE: &str = "the table";

/// The JSON of the command line's `--json`, and the page of its `--html`.
#[pyclass(frozen, get_all, module = "missing._native")]
pub struct Report {
    json: String,
    /// The page as a file of its own.
    document: String,
    /// The page as a part of a notebook.
    fragment: String,
    /// The page for a terminal.
    text: String,
}

impl Report {
    /// Pairs a report with its page.
    pub fn new(report: &impl Serialize, page: &Page) -> Result<Self> {
        Ok(Self { json: json_of(report)?, document: page.document(), fragment: page.fragment(), text: page.text() })
    }
}

/// Anything as JSON.
pub fn json_of(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Unwritable(format!("the report cannot be written: {error}")))
}
