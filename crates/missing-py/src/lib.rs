//! `missing._native`, the compiled half of the Python package: it converts, calls and converts.
//!
//! A table comes in as a `Frame` and settings as JSON. What goes back is `Changes`, which the
//! Python half writes into a copy of the user's own table, and a `Report`.

#[allow(unsafe_code, reason = "the Arrow C stream interface")]
mod arrow_stream;
mod changes;
mod classifier;
mod diagnosis;
mod error;
mod filling;
mod frame;
mod pages;
mod placeholders;
mod report;
mod settings;
mod wire;
mod work;

use pyo3::prelude::*;

/// It serves this extension alone, and acts only once [`run_command`] has been called.
#[global_allocator]
static ALLOCATOR: missing_cli::WatchedAllocator = missing_cli::WatchedAllocator;

/// Runs a command line, the program's name first, and returns its exit code.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| {
        let code = missing_cli::run(arguments);
        // Python ends the process, so Rust's own flush at exit never comes.
        std::io::Write::flush(&mut std::io::stdout()).ok();
        code
    })
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        changes::Changes,
        classifier::Classifier,
        diagnosis::{check, compare, fix, hide, laws, pool, profile, rubin},
        error::MissingError,
        filling::{Filling, Imputer, copies, impute},
        frame::Frame,
        report::Report,
        run_command,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
