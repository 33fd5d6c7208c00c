//! The commands that a profile suggests, ready to paste into a shell.

use std::path::Path;

use missing_core::Role;
use serde::Serialize;

use super::ProfileOptions;
use super::advice::Findings;

const KEPT_ENDINGS: [&str; 4] = ["tsv", "parquet", "arrow", "xlsx"];

/// A command to run next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NextStep {
    /// What it is for.
    pub purpose: String,
    /// The command, quoted for a POSIX shell.
    pub command: String,
}

pub(super) fn suggest(findings: &Findings, options: &ProfileOptions) -> Vec<NextStep> {
    let step = |purpose: &str, command: &str, arguments: &[&[String]]| {
        let words =
            [&options.file].into_iter().chain(&options.reading_arguments).chain(arguments.iter().copied().flatten());
        let words: Vec<String> = words.map(|word| quoted(word)).collect();
        NextStep { purpose: purpose.into(), command: format!("missing {command} {}", words.join(" ")) }
    };
    let profile = findings.profile;
    let target = findings.target.map(|target| option("--target", &target.name)).unwrap_or_default();
    let is_chosen = |column: &&super::ColumnGaps| profile.chosen_deletion.is_some() && column.role == Role::Feature;
    let chosen =
        ProfileOptions::list_argument("--columns", profile.columns.iter().filter(is_chosen).map(|column| &column.name));
    let scope = if chosen.is_empty() {
        ProfileOptions::list_argument("--ignore", findings.mostly_empty.iter().map(|column| &column.name))
    } else {
        chosen.clone()
    };

    let mut steps = Vec::new();
    if !profile.disguised.is_empty() {
        let tokens = profile.disguised.iter().map(|code| format!("{}={}", code.column, code.value));
        let tokens: Vec<String> = tokens.flat_map(|token| option("--na", &token)).collect();
        steps.push(step("Look again with the codes taken for gaps", "profile", &[&tokens, &target, &chosen]));
    }
    if findings.to_fill.is_empty() {
        steps.extend((profile.rows > 0).then(|| step("Look for wrong cells", "check", &[])));
        return steps;
    }
    let output = |suffix: &str| ["-o".to_owned(), output_name(&options.file, suffix)];
    if findings.deletion_will_do() {
        let with_target = profile
            .chosen_deletion
            .as_ref()
            .map(|deletion| ProfileOptions::list_argument("--columns", &deletion.columns));
        steps.push(step(
            "Delete the incomplete rows",
            "drop",
            &[with_target.as_ref().unwrap_or(&scope), &output("complete")],
        ));
    } else {
        let in_time = findings.time_order.map(|order| option("--order", order)).unwrap_or_default();
        steps.push(step("See which method suits this table", "compare", &[&target, &scope, &in_time]));
    }
    let indicator: Vec<String> = findings.telling_of_target().map(|_| "--indicator".to_owned()).into_iter().collect();
    let purpose = if findings.deletion_will_do() { "Or fill the gaps" } else { "Fill the gaps" };
    steps.push(step(purpose, "impute", &[&target, &scope, &indicator, &output("filled")]));
    if !findings.deletion_will_do() && findings.target.is_some_and(|target| target.kind.is_label()) {
        let ignored = if chosen.is_empty() { &scope[..] } else { &[] };
        steps.push(step("Or learn a classifier with the gaps in place", "learn", &[&target, ignored]));
    }
    steps
}

/// An option with its value.
fn option(name: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') { vec![format!("{name}={value}")] } else { vec![name.into(), value.into()] }
}

impl ProfileOptions {
    /// The words for an option that takes a list of columns; none if the list is empty.
    pub fn list_argument<'a>(name: &str, columns: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        let columns: Vec<String> = columns.into_iter().map(|column| column.replace(',', r"\,")).collect();
        if columns.is_empty() { columns } else { option(name, &columns.join(",")) }
    }
}

fn output_name(file: &str, suffix: &str) -> String {
    let path = Path::new(file);
    let stem = path.file_stem().and_then(|stem| stem.to_str()).filter(|stem| !stem.starts_with('-')).unwrap_or("table");
    let ending =
        KEPT_ENDINGS.into_iter().find(|kept| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kept)));
    format!("{stem}-{suffix}.{}", ending.unwrap_or("csv"))
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./,=:+@".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
