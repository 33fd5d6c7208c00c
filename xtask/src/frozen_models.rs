//! `cargo xtask frozen-models`

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::goldens::help;
use crate::project::{debug_binary, root, succeed};

const FOLDER: &str = "fixtures/models";
/// The call that saves each kind of model, but for the method and the file.
const IMPUTE: &str = "impute training.csv -o -";
const LEARN: &str = "learn training.csv --target species";

/// Save a model, and its answers, for each method that has none in fixtures/models
///
/// A test opens them all in every later release, so an existing one is never written again.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    let binary = debug_binary()?;
    // No column of the other table decides another, so its models have no lookups.
    freeze(&binary, "impute-orders", "impute orders.csv -o -", "orders.csv")?;
    let freeze = |name: &str, call: String| freeze(&binary, name, &call, "new-rows.csv");
    for method in methods_of(&binary, "impute")? {
        let value = if method == "constant" { "--value unknown --columns sex" } else { "" };
        freeze(&format!("impute-{method}"), format!("{IMPUTE} --method {method} {value}"))?;
    }
    freeze("impute-plan", format!("{IMPUTE} --plan plan.toml --by island --indicator --na year=0"))?;
    for method in methods_of(&binary, "learn")? {
        freeze(&format!("learn-{method}"), format!("{LEARN} --method {method}"))?;
    }
    Ok(())
}

fn freeze(binary: &Path, name: &str, call: &str, rows: &str) -> Result<()> {
    let folder = &root().join(FOLDER);
    let (model, answers) = (format!("v1/{name}.model"), format!("v1/{name}.csv"));
    let missing = || {
        let mut missing = Command::new(binary);
        missing.current_dir(folder).arg("--quiet").stdout(std::process::Stdio::null());
        missing
    };
    fs::create_dir_all(folder.join("v1"))?;
    if !folder.join(&model).exists() {
        succeed(missing().args(call.split_whitespace()).args(["--save", &model]))?;
        println!("saved {FOLDER}/{model}");
    }
    if !folder.join(&answers).exists() {
        succeed(missing().args(["apply", &model, rows, "-o", &answers]))?;
    }
    Ok(())
}

/// The values that the help of a command lists for `--method`.
fn methods_of(binary: &Path, command: &str) -> Result<Vec<String>> {
    let help = help(binary, Some(command))?;
    let is_option = |line: &str| line.trim_start().starts_with('-') && !line.trim_start().starts_with("- ");
    let own = help
        .lines()
        .skip_while(|line| !(is_option(line) && line.contains("--method <")))
        .skip(1)
        .take_while(|line| !is_option(line));
    let methods: Vec<String> =
        own.filter_map(|line| Some(line.trim_start().strip_prefix("- ")?.split(':').next()?.to_owned())).collect();
    anyhow::ensure!(!methods.is_empty(), "the help of {command} lists no values for --method");
    Ok(methods)
}
