//! The command reference, which is made from the commands' own help.

use crate::workdir::{is_updating_goldens, repository};

const INTRODUCTION: &str = "\
# Commands

<!-- `cargo xtask goldens` writes this page from the program's help. -->

Every command also takes the options under \"Reading the table\" and \"General\". Data goes to standard output unless `-o`
names a file; messages and progress go to standard error.
";

fn block(command: clap::Command) -> String {
    let help = command.term_width(100).try_get_matches_from(["missing", "--help"]).unwrap_err().to_string();
    let lines: String = help.trim_end().lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    format!("\n```text\n{lines}```\n")
}

#[test]
fn golden_command_reference() {
    let all = missing_cli::commands();
    let section = |command: &clap::Command| {
        let name = command.get_name();
        format!("\n## {name}\n{}", block(command.clone().bin_name(format!("missing {name}"))))
    };
    let sections: String = all.get_subcommands().map(section).collect();
    let (page, path) = (format!("{INTRODUCTION}{}{sections}", block(all)), repository().join("docs/commands.md"));
    if is_updating_goldens() {
        std::fs::write(&path, &page).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == page, "docs/commands.md is out of date; run `cargo xtask goldens`");
}
