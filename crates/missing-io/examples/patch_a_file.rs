//! Fills one gap of a German spreadsheet export, and prints the file with only that cell changed.

use missing_core::{Patch, Revision, TableOptions};
use missing_io::{Destination, Document, ReadOptions, Result, Source};

const EXPORT: &str = "Umsatz im März\n\nTag;Betrag\n13.03.2031;1.204,50\n14.03.2031;\n15.03.2031;980,00\n";

fn main() -> Result<()> {
    let source = Source::Bytes { name: "export.csv".into(), bytes: EXPORT.into() };
    let document = Document::read(&source, &ReadOptions::default(), &TableOptions::default())?;
    let table = document.table();
    let amount = table.index_of("Betrag")?;
    let gaps = table.column(amount).gap_rows().into_iter().map(|row| (row, 1092.25));
    document.write(&Revision::patching(vec![Patch::new(table, amount, gaps)]), &Destination::stdout())
}
