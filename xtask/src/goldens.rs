//! `cargo xtask goldens`

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::project::{cargo, debug_binary, root, succeed};

const REFERENCE: &str = "docs/commands.md";
/// The headings under which every command's help repeats the shared options.
const SHARED_HEADINGS: [&str; 2] = ["Reading the table:", "General:"];
const INTRODUCTION: &str = "\
# Commands

<!-- `cargo xtask goldens` writes this page from the program's help. -->

Every command also takes the options under \"Reading the table\" and \"General\". Data goes to standard output unless `-o`
names a file; messages and progress go to standard error.
";

/// Write the snapshots and the command reference afresh
#[derive(clap::Args)]
pub struct Args {
    /// Change nothing, and fail if any is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let update = if args.check { "no" } else { "always" };
    succeed(cargo().args(["test", "--workspace", "--test", "cli", "golden_"]).env("INSTA_UPDATE", update))?;
    command_reference(args.check)
}

/// Writes the command reference, or checks it against the help.
pub fn command_reference(check: bool) -> Result<()> {
    let (page, path) = (reference_page(&debug_binary()?)?, root().join(REFERENCE));
    if check {
        let written = fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
        ensure!(written == page, "{REFERENCE} is out of date; run `cargo xtask goldens`");
    } else {
        fs::write(path, page)?;
    }
    Ok(())
}

/// The long help of a command, or of the program.
pub fn help(binary: &Path, command: Option<&str>) -> Result<String> {
    // Without any terminal, the width of the help is the same everywhere.
    let output =
        Command::new(binary).args(command).arg("--help").env_remove("COLUMNS").env("NO_COLOR", "1").output()?;
    ensure!(output.status.success(), "there is no help for {command:?}");
    Ok(String::from_utf8(output.stdout)?.lines().map(|line| line.trim_end().to_owned() + "\n").collect())
}

fn reference_page(binary: &Path) -> Result<String> {
    let overview = help(binary, None)?;
    let mut page = format!("{INTRODUCTION}\n```text\n{overview}```\n");
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for command in commands.filter(|name| !["", "help"].contains(name)) {
        page += &format!("\n## {command}\n\n```text\n{}\n```\n", own_part(&help(binary, Some(command))?).trim_end());
    }
    Ok(page)
}

/// A command's help without the shared options.
fn own_part(help: &str) -> String {
    let mut is_shared = false;
    let is_own = |line: &&str| {
        if line.starts_with(|c: char| !c.is_whitespace()) {
            is_shared = SHARED_HEADINGS.contains(line);
        }
        !is_shared
    };
    help.lines().filter(is_own).collect::<Vec<_>>().join("\n")
}
