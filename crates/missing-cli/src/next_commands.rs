//! The next steps of a profile as commands, ready to paste into a shell.

use std::path::Path;

use missing_core::{State, TableOptions, Token};
use missing_io::{DateOrder, Header, ReadOptions};
use missing_pipeline::eval::{Action, NextStep};

const KEPT_ENDINGS: [&str; 4] = ["tsv", "parquet", "arrow", "xlsx"];

/// The command for a step on a file, which reads that as it was read here.
pub fn command(step: &NextStep, file: &Path, declared: &TableOptions, read: &ReadOptions) -> String {
    let mut words = vec!["missing".into(), step.action.name().into(), file.display().to_string()];
    let mut declared = declared.clone();
    if matches!(step.action, Action::Drop) {
        (declared.order, declared.unit, declared.independent) = (Vec::new(), Vec::new(), false);
    }
    declared.order.retain(|_| step.options.order.is_empty());
    words.extend([arguments(&declared), dialect(read), arguments(&step.options)].concat());
    words.extend(step.inserts_rows.then(|| "--insert-rows".into()));
    match step.action {
        Action::Drop => words.extend(option("-o", &output_name(file, "complete"))),
        Action::Impute => words.extend(option("-o", &output_name(file, "filled"))),
        _ => {}
    }
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

fn arguments(options: &TableOptions) -> Vec<String> {
    let token = |Token { column, text, state }: &Token| {
        let name = match state {
            State::DontCare => "--dont-care",
            State::Concept => "--concept",
            _ => "--na",
        };
        let has_prefix = column.is_some() || text.contains('=');
        let prefix = if has_prefix { format!("{}=", column.as_deref().unwrap_or_default()) } else { String::new() };
        [name.to_owned(), prefix + text]
    };
    let list = |names: &[String]| names.iter().map(|name| name.replace(',', r"\,")).reduce(|all, it| all + "," + &it);
    let named = [
        ("--target", options.target.clone()),
        ("--columns", list(&options.columns)),
        ("--ignore", list(&options.ignore)),
        ("--categorical", list(&options.categorical)),
        ("--order", list(&options.order)),
        ("--unit", list(&options.unit)),
    ];
    let flags = [
        ("--exact-labels", options.reading.exact_labels),
        ("--indicator", options.indicator),
        ("--independent", options.independent),
    ];
    let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned());
    options.reading.tokens.iter().flat_map(token).chain(given(named)).chain(flags).collect()
}

fn dialect(options: &ReadOptions) -> Vec<String> {
    let header = match options.header {
        Header::Auto => None,
        Header::None => Some("none".into()),
        Header::Line(line) => Some(line.to_string()),
    };
    let date_order = options.date_order.map(|order| if order == DateOrder::DayFirst { "dmy" } else { "mdy" }.into());
    given([
        ("--format", options.format.map(|format| format.ending().to_owned())),
        ("--delimiter", options.delimiter.map(|mark| if mark == '\t' { "tab".into() } else { mark.into() })),
        ("--decimal", options.decimal.map(String::from)),
        ("--encoding", options.encoding.clone()),
        ("--sheet", options.sheet.clone()),
        ("--date-order", date_order),
        ("--header", header),
    ])
}

fn given<'a>(options: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Vec<String> {
    options.into_iter().filter_map(|(name, value)| Some(option(name, &value?))).flatten().collect()
}

fn option(name: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') { vec![format!("{name}={value}")] } else { vec![name.into(), value.into()] }
}

fn output_name(file: &Path, suffix: &str) -> String {
    let stem = file.file_stem().and_then(|stem| stem.to_str()).filter(|stem| !stem.starts_with('-')).unwrap_or("table");
    let ending =
        KEPT_ENDINGS.into_iter().find(|kept| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(kept)));
    format!("{stem}-{suffix}.{}", ending.unwrap_or("csv"))
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./,=:+@".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
