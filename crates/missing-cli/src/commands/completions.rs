//! `missing completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;

use crate::context::Context;
use crate::{Cli, Status};

/// Print a script that completes commands and options in your shell
///
/// Examples:
///   missing completions bash > ~/.local/share/bash-completion/completions/missing
///   missing completions zsh > ~/.zfunc/_missing
///   missing completions fish > ~/.config/fish/completions/missing.fish
///
/// Make the folder first, and start a new shell afterwards. For zsh it must be in `fpath`.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args, _: &Context) -> Result<Status> {
    // The generator panics if it cannot write, as on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "missing", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Done)
}
