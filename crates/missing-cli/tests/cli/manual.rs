//! Every `missing` command that the manual or the help shows does run.

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Workdir;
use crate::workdir::repository;

/// The commands of a page's `sh` blocks that call `missing`, with continued lines joined, and the
/// examples in any help that it quotes.
fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(|block| block.replace("\\\n", " ").lines().map(str::to_owned).collect::<Vec<_>>());
    let commands =
        lines.map(|line| line.trim_start().trim_start_matches("./").trim_start_matches("target/release/").to_owned());
    let examples = page.lines().filter(|line| line.starts_with("  missing ")).map(|line| line.trim_start().to_owned());
    commands.filter(|line| line.starts_with("missing ") || line.contains("| missing ")).chain(examples).collect()
}

/// A home folder with the files and folders that the help's examples name.
fn home() -> Workdir {
    let dir = Workdir::new();
    for name in ["airquality.csv", "diabetes.csv", "flu.csv", "penguins.csv", "models/new-rows.csv"] {
        dir.write(name.trim_start_matches("models/"), dir.bytes(&format!("fixtures/{name}")));
    }
    dir.write("table.csv", dir.bytes("airquality.csv"));
    for folder in [".local/share/bash-completion/completions", ".zfunc", ".config/fish/completions"] {
        fs::create_dir_all(dir.path(folder)).unwrap();
    }
    dir
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([repository().join("README.md")]);
    pages.filter(|path| path.is_file() && path.extension().is_some_and(|ending| ending == "md")).collect()
}

/// Runs the commands of a page in one folder, in order, and returns how many there are.
fn run_page(page: &Path) -> usize {
    let folder = Path::new(env!("CARGO_BIN_EXE_missing")).parent().unwrap().to_owned();
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let (dir, commands) = (home(), commands(&fs::read_to_string(page).unwrap()));
    for line in &commands {
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", line]).env("PATH", &path).env("HOME", dir.path(""));
        let output = shell.current_dir(dir.path("")).output().unwrap();
        let found_suspects = line.contains("missing check ") && output.status.code() == Some(1);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || found_suspects, "{}: {line}\n{message}", page.display());
    }
    commands.len()
}

#[test]
fn every_command_of_the_manual_runs() {
    let pages = pages();
    let counts: Vec<usize> = std::thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|page| scope.spawn(|| run_page(page))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert!(counts.iter().sum::<usize>() > 0);
}
