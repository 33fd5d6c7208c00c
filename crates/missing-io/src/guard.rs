//! Turns the failures of other crates' parsers on damaged files into one kind of error.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use crate::{Error, Format, Result};

pub(crate) fn damaged(name: &str, format: Format, cause: impl Display) -> Error {
    let problem = format!(
        "this is not a readable {} file ({}); if it was cut off or damaged, save or fetch it again, and if it has another format, name that with --format",
        format.name(),
        cause.to_string().lines().next().unwrap_or_default()
    );
    Error::invalid(name, problem)
}

/// Runs a parser that may panic where it should report.
pub(crate) fn guarded<T>(name: &str, format: Format, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(parse))
        .unwrap_or_else(|_| Err(damaged(name, format, "its structure is inconsistent")))
}
