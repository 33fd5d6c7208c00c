//! The project's chores: `cargo xtask --help` lists them.
//!
//! It drives Cargo and the built binary, and so builds without Polars.

mod bench;
mod figures;
mod fuzz;
mod goldens;
mod project;
mod python;
mod scenarios;
mod simulate;
mod test;

use anyhow::Result;
use clap::Parser;

/// Tests, golden outputs, generated pages and benchmarks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
#[allow(clippy::large_enum_variant, reason = "a call has only one")]
enum Task {
    Test(test::Args),
    Python(python::Args),
    Goldens(goldens::Args),
    Bench(bench::Args),
    Figures(figures::Args),
    Simulate(simulate::Args),
    /// Save a model, and its answers, for each method that has none in fixtures/models
    FrozenModels,
    Fuzz(fuzz::Args),
}

fn main() -> Result<()> {
    if let Some(code) = fuzz::compile_if_asked()? {
        std::process::exit(code);
    }
    match Task::parse() {
        Task::Test(args) => test::run(args),
        Task::Python(args) => python::run(args),
        Task::Goldens(args) => goldens::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Figures(args) => figures::run(args),
        Task::Simulate(args) => simulate::run(args),
        Task::FrozenModels => goldens::run_tests("frozen::save_", true),
        Task::Fuzz(args) => fuzz::run(args),
    }
}
