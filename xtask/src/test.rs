//! `cargo xtask test`

use anyhow::Result;

use crate::project::{cargo, succeed};
use crate::python;

/// Run every test, in Rust and Python, and check the generated pages
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    succeed(cargo().args(["test", "--workspace", "--no-fail-fast"]).env("INSTA_UPDATE", "no"))?;
    python::run(python::Args::default())
}
