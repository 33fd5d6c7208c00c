//! Short ways to read, patch and look at a table.

use missing_core::{Kind, Patch, Revision, State, Table, TableOptions, Token};
use missing_io::{Destination, Document, ReadOptions, Result, Source};

pub fn source(name: &str, bytes: impl AsRef<[u8]>) -> Source {
    Source::Bytes { name: name.into(), bytes: bytes.as_ref().into() }
}

pub fn try_read(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Document> {
    Document::read(&source(name, bytes), options, &TableOptions::default())
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Document {
    try_read(name, bytes, &ReadOptions::default()).unwrap()
}

pub fn csv(bytes: impl AsRef<[u8]>) -> Document {
    read("in.csv", bytes)
}

pub fn csv_with(text: &str, options: &TableOptions) -> Document {
    Document::read(&source("in.csv", text), &ReadOptions::default(), options).unwrap()
}

pub fn with_tokens(tokens: impl IntoIterator<Item = Token>) -> TableOptions {
    let mut options = TableOptions::default();
    options.reading.tokens.extend(tokens);
    options
}

pub fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    try_read(name, bytes, &ReadOptions::default()).unwrap_err().to_string()
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

/// A column's values, with `_` for a gap, `*` for do-not-care and `!` for an unusable cell.
pub fn cells(table: &Table, name: &str) -> String {
    let column = table.column_named(name).unwrap();
    let cell = |(state, &value): (&State, &f64)| match state {
        State::Known => column.text_of(value),
        State::Lost | State::Concept => "_".into(),
        State::DontCare => "*".into(),
        State::Unusable => "!".into(),
    };
    column.states().iter().zip(column.values()).map(cell).collect::<Vec<_>>().join("|")
}

pub fn kind(table: &Table, name: &str) -> Kind {
    table.column_named(name).unwrap().kind()
}

/// All that a method sees of a table.
pub fn content(table: &Table) -> Vec<String> {
    let names = table.frame().get_column_names();
    names.iter().map(|name| format!("{name} {}: {}", kind(table, name).name(), cells(table, name))).collect()
}

pub fn notes(table: &Table) -> String {
    table.notes().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// Puts a value, written plainly, into every gap of each named column.
pub fn filling(table: &Table, fills: &[(&str, &str)]) -> Revision {
    let patch = |&(name, value): &(&str, &str)| {
        let column = table.column_named(name).unwrap();
        let value = column.value_of(value).unwrap();
        Patch::new(table, table.index_of(name).unwrap(), column.gap_rows().into_iter().map(|row| (row, value)))
    };
    Revision::patching(fills.iter().map(patch).collect())
}

pub fn written(document: &Document, revision: &Revision, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    document.write(revision, &Destination::new(&path)).unwrap();
    std::fs::read(path).unwrap()
}

pub fn text(document: &Document, revision: &Revision) -> String {
    String::from_utf8(written(document, revision, "out.csv")).unwrap()
}

pub fn filled(input: &str, fills: &[(&str, &str)]) -> String {
    let document = csv(input);
    text(&document, &filling(document.table(), fills))
}

/// The document after a trip through another format.
pub fn converted(document: &Document, name: &str) -> Document {
    read(name, written(document, &Revision::default(), name))
}
