//! `cargo xtask figures`

use anyhow::Result;

use crate::project::{cargo, succeed};

/// Measure the accuracy figures of formulas, analogies and the check on all their tables
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    let tests = ["test", "--workspace", "--test", "reduction", "figures::", "--", "--nocapture", "--test-threads=1"];
    succeed(cargo().args(tests).env("MISSING_ALL_FIGURES", "1"))
}
