//! `cargo xtask goldens`

use anyhow::Result;

use crate::project::{cargo, succeed};

/// Write the snapshots and the command reference afresh
#[derive(clap::Args)]
pub struct Args {
    /// Change nothing, and fail if any is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    run_tests("golden_", !args.check)
}

/// Runs the command's tests that have `name` in theirs. They write what they check if it is to be updated.
pub fn run_tests(name: &str, updates: bool) -> Result<()> {
    let update = if updates { "always" } else { "no" };
    succeed(cargo().args(["test", "--workspace", "--test", "cli", name]).env("INSTA_UPDATE", update))
}
