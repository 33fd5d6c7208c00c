//! A table that is read can be written, and no observed cell changes on the way.

use missing_core::{Column, Patch, Revision, Table, TableOptions};
use missing_io::{Destination, Document, Format, Header, ReadOptions};

use crate::source;

pub fn check_text(bytes: &[u8]) -> Option<()> {
    let options = ReadOptions { format: Some(Format::Csv), ..ReadOptions::default() };
    let document = Document::read(&source("in", bytes), &options, &TableOptions::default()).ok()?;
    let (table, schema) = (document.table(), document.table().schema());
    assert_eq!(written(&document, &Revision::default(), None), bytes, "a file without fills has changed");

    let again = Document::read_for(&source("in", bytes), &options, &schema).expect("a file suits its own schema");
    assert_observed_cells_survive(table, again.table());
    written(&document, &first_values(table), Some(Format::Tsv));
    check_filling(bytes);
    Some(())
}

/// The separator and the header are declared, since fills may change what a jumble looks like.
fn check_filling(bytes: &[u8]) -> Option<()> {
    let delimiter = bytes.iter().find(|byte| b",;|\t".contains(byte)).map_or(',', |&byte| byte.into());
    let options = ReadOptions {
        format: Some(Format::Csv),
        delimiter: Some(delimiter),
        header: Header::Line(1),
        ..ReadOptions::default()
    };
    let document = Document::read(&source("in", bytes), &options, &TableOptions::default()).ok()?;
    let (table, filled) = (document.table(), written(&document, &first_values(document.table()), None));
    match Document::read_for(&source("out", filled), &options, &table.schema()) {
        Ok(back) => assert_observed_cells_survive(table, back.table()),
        // Copies of a label may add enough NULs for the file to look like UTF-16.
        Err(error) => assert!(bytes.contains(&0), "a filled file is refused: {error}"),
    }
    Some(())
}

pub fn check_arff(bytes: &[u8]) -> Option<()> {
    let options = ReadOptions { format: Some(Format::Arff), ..ReadOptions::default() };
    let document = Document::read(&source("in", bytes), &options, &TableOptions::default()).ok()?;
    let (table, fills) = (document.table(), first_values(document.table()));
    written(&document, &fills, Some(Format::Csv));
    let filled = source("out.arrow", written(&document, &fills, Some(Format::Arrow)));
    let back = Document::read_for(&filled, &ReadOptions::default(), &table.schema()).expect("our output is readable");
    assert_observed_cells_survive(table, back.table());
    Some(())
}

/// Puts each column's first value into its gaps.
fn first_values(table: &Table) -> Revision {
    let patch = |(at, column): (usize, &Column)| {
        let (_, value) = column.known().next()?;
        Some(Patch::new(table, at, column.gap_rows().into_iter().map(|row| (row, value))))
    };
    Revision::patching(table.columns().iter().enumerate().filter_map(patch).collect())
}

fn written(document: &Document, revision: &Revision, format: Option<Format>) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    document.write(revision, &Destination { format, ..Destination::new(file.path()) }).unwrap();
    std::fs::read(file.path()).unwrap()
}

fn assert_observed_cells_survive(before: &Table, after: &Table) {
    assert_eq!(before.height(), after.height(), "the rows have changed");
    for (before, after) in before.columns().iter().zip(after.columns()).filter(|(column, _)| column.role().is_needed())
    {
        for (row, value) in before.known() {
            let later = after.get(row).map(|value| after.text_of(value));
            assert_eq!(Some(before.text_of(value)), later, "row {row} of {:?} has changed", before.name());
        }
    }
}
