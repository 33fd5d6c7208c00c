//! `cargo xtask test`

use anyhow::Result;

use crate::goldens;
use crate::project::{cargo, succeed};

/// Run every test, and check the generated pages
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    succeed(cargo().args(["test", "--workspace", "--no-fail-fast"]).env("INSTA_UPDATE", "no"))?;
    goldens::command_reference(true)
}
