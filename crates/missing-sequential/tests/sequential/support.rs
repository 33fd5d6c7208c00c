//! Small tables, and short ways to fill and read them.

use missing_core::{Filled, Imputer, NoteKind, Run, Table, TableOptions, example};

pub const FLU: &str = include_str!("../../../../fixtures/flu.csv");
pub const FLU_NUMERIC: &str = include_str!("../../../../fixtures/flu-numeric.csv");

pub fn table(lines: &str) -> Table {
    example::table(lines).unwrap()
}

pub fn table_with(lines: &str, declare: impl FnOnce(&mut TableOptions)) -> Table {
    let mut options = TableOptions::default();
    declare(&mut options);
    Table::with_options(example::frame(lines).unwrap(), &options).unwrap()
}

pub fn grouped(lines: &str, by: &str) -> Table {
    table_with(lines, |options| options.by = vec![by.into()])
}

/// A flu table whose `flu` column is the class, or else is kept out of the methods' sight.
pub fn flu(lines: &str, within_class: bool) -> Table {
    table_with(lines, |options| {
        *(if within_class { &mut options.class } else { &mut options.target }) = Some("flu".into())
    })
}

pub fn impute(method: &impl Imputer, table: &Table) -> Filled {
    method.impute(table, &Run::default()).unwrap()
}

/// Fits on one table and fills another.
pub fn apply(method: &impl Imputer, fitted: &Table, new_rows: &Table) -> Filled {
    let model = missing_core::Fitted::fit(method, fitted, &Run::default()).unwrap();
    model.validate().unwrap();
    model.fill(new_rows, &Run::default()).unwrap()
}

/// A column's cells joined by commas, with `_` for a gap.
pub fn cells(table: &Table, name: &str) -> String {
    let column = table.column_named(name).unwrap();
    let text = |row| column.get(row).map_or("_".into(), |value| column.text_of(value));
    (0..table.height()).map(text).collect::<Vec<_>>().join(",")
}

pub fn filled_cells(filled: &Filled, name: &str) -> String {
    cells(&filled.table().unwrap(), name)
}

pub fn notes(filled: &Filled, kind: NoteKind) -> Vec<String> {
    filled.summary().notes.iter().filter(|note| note.kind == kind).map(ToString::to_string).collect()
}

/// Settings under which a property is tried on the same cases in every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
