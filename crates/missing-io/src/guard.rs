//! Turns the panics of other crates' parsers on damaged files into errors.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::excerpt;
use crate::{Error, Format, Result};

/// How many parsers are at work. They use thread pools, so this cannot be thread-local.
static GUARDED: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn damaged(name: &str, format: Format, cause: impl Display) -> Error {
    let cause = cause.to_string();
    if let Some(dtype) = cause.strip_prefix("cannot create series from ") {
        return Error::invalid(
            name,
            format!(
                "a column has the type {}, which is not read; cast it to a common type, or leave it out",
                excerpt(dtype)
            ),
        );
    }
    let problem = format!(
        "this is not a readable {} file ({}); if it was cut off or damaged, save or fetch it again, and if it has another format, name that with --format",
        format.name(),
        cause.lines().next().unwrap_or_default()
    );
    Error::invalid(name, problem)
}

pub(crate) fn guarded<T>(name: &str, format: Format, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_foreign = |place: &panic::Location| {
                ["polars", "calamine", "library"].iter().any(|name| place.file().contains(name))
            };
            if GUARDED.load(Ordering::SeqCst) > 0 && panic.location().is_some_and(is_foreign) {
                tracing::debug!(%panic, "a parser gave up");
            } else {
                report(panic);
            }
        }));
    });
    GUARDED.fetch_add(1, Ordering::SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(parse));
    GUARDED.fetch_sub(1, Ordering::SeqCst);
    outcome.unwrap_or_else(|_| Err(damaged(name, format, "its structure is inconsistent")))
}
