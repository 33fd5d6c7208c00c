//! Errors and panics as ordinary Python exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use missing_core::Result;
use pyo3::create_exception;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

create_exception!(
    missing,
    MissingError,
    PyValueError,
    "A table, setting or model that cannot be used. The message names the place and the next step."
);

/// Runs `work` and raises its error. PyO3 would raise a panic as something that `except Exception` misses.
pub fn raising<T>(work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| MissingError::new_err(error.to_string())),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let text = text.unwrap_or("no reason given");
            Err(PyRuntimeError::new_err(format!("internal error in missing, please report it: {text}")))
        }
    }
}
