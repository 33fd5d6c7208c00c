//! Made-up tables, and ways to run every method on them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use missing_core::{DataFrame, Filled, NamedFrom, NoteKind, Run, Series, Table, TableOptions, example};
use missing_pipeline::{Method, MethodInfo, MethodOptions, Plan, SavedImputer, SavedModel};
use polars_core::prelude::{DataType, TimeUnit, TimeZone};

/// A method at its defaults. The one option that has none gets a value.
pub fn plan_of(info: &MethodInfo) -> Plan {
    let options = MethodOptions::default().with("value", takes_value(info).then_some("1"));
    Method::named(info.name, &options).unwrap().into()
}

pub fn takes_value(info: &MethodInfo) -> bool {
    info.takes("value")
}

pub fn plan(name: &str) -> Plan {
    plan_of(MethodInfo::named(name).unwrap())
}

/// Runs a check on every method, and names all that fail it.
#[track_caller]
pub fn for_each_method(check: impl Fn(&MethodInfo, &Plan)) {
    let fails = |info: &&MethodInfo| catch_unwind(AssertUnwindSafe(|| check(info, &plan_of(info)))).is_err();
    let failed: Vec<&str> = MethodInfo::all().iter().filter(fails).map(|info| info.name).collect();
    assert!(failed.is_empty(), "failed by {failed:?}");
}

pub fn table(lines: &str) -> Table {
    example::table(lines).unwrap()
}

pub fn table_with(frame: DataFrame, declare: impl FnOnce(&mut TableOptions)) -> Table {
    let mut options = TableOptions::default();
    declare(&mut options);
    Table::with_options(frame, &options).unwrap()
}

pub fn frame(columns: impl IntoIterator<Item = Series>) -> DataFrame {
    DataFrame::new_infer_height(columns.into_iter().map(Into::into).collect()).unwrap()
}

/// A number in 0..1 that depends only on its arguments.
pub fn uniform(purpose: &str, index: usize) -> f64 {
    (Run::default().unit(purpose, index).seed() >> 11) as f64 / (1u64 << 53) as f64
}

/// A standard normal number, by the Box-Muller transform.
pub fn normal(purpose: &str, row: usize) -> f64 {
    let angle = std::f64::consts::TAU * uniform(&format!("angle of {purpose}"), row);
    (-2.0 * (1.0 - uniform(purpose, row)).ln()).sqrt() * angle.cos()
}

/// A column in which about `share` of the cells are gaps.
pub fn gappy<T>(name: &str, rows: usize, share: f64, cell: impl Fn(usize) -> T) -> Series
where
    Series: NamedFrom<Vec<Option<T>>, [Option<T>]>,
{
    let hidden = format!("gaps of {name}");
    Series::new(
        name.into(),
        (0..rows).map(|row| (uniform(&hidden, row) >= share).then(|| cell(row))).collect::<Vec<_>>(),
    )
}

/// What the columns of a made-up row have in common, with the column's own noise.
pub fn signal(column: &str, row: usize) -> f64 {
    uniform("signal", row) + 0.2 * uniform(column, row)
}

/// Related numbers and labels, with `share` of the cells missing.
pub fn mixed(rows: usize, share: f64) -> DataFrame {
    frame([
        gappy("length", rows, share, |row| (signal("length", row) * 5000.0).round() / 100.0),
        gappy("count", rows, share, |row| (signal("count", row) * 20.0) as i32),
        gappy("size", rows, share, |row| ["small", "medium", "large"][(signal("size", row) * 2.4) as usize]),
        gappy("weight", rows, share, |row| (signal("weight", row).powi(2) * 900.0).round() / 10.0),
        gappy("shop", rows, share, |row| ["north", "south"][row % 2]),
    ])
}

/// A column of every type that is neither a plain number nor text.
pub fn typed(rows: usize) -> DataFrame {
    let scaled =
        |name: &str, start: i64, span: f64| gappy(name, rows, 0.2, |row| start + (signal(name, row) * span) as i64);
    let zone = TimeZone::opt_try_new(Some("Europe/Prague")).unwrap();
    frame([
        gappy("paid", rows, 0.2, |row| signal("paid", row) > 0.6),
        scaled("day", 22_000, 300.0).cast(&DataType::Int32).unwrap().into_date(),
        scaled("at", 1_900_000_000_000, 1e10).into_datetime(TimeUnit::Milliseconds, zone),
        scaled("wait", 0, 1e7).into_duration(TimeUnit::Milliseconds),
        scaled("tiny", 0, 100.0).cast(&DataType::UInt8).unwrap(),
        gappy("single", rows, 0.2, |row| signal("single", row) as f32),
    ])
}

pub fn saved_bytes(plan: &Plan, table: &Table) -> Vec<u8> {
    SavedModel::Imputer(plan.learn(table, &Run::default()).unwrap()).to_bytes().unwrap()
}

/// What a model file holds, decompressed.
pub fn message_pack(file: &[u8]) -> Vec<u8> {
    let mut named = Vec::new();
    std::io::copy(&mut lz4_flex::frame::FrameDecoder::new(&file[SavedModel::HEADER_BYTES..]), &mut named).unwrap();
    named
}

/// The model as it comes back from its file.
pub fn reloaded(plan: &Plan, table: &Table) -> SavedImputer {
    SavedModel::from_bytes(&saved_bytes(plan, table)).unwrap().into_imputer().unwrap()
}

pub fn apply(model: &SavedImputer, table: &Table) -> Filled {
    model.fill(table, &Run::default()).unwrap()
}

/// Every filled cell as `(row, column, all that the report says of it)`.
pub fn cells(filled: &Filled) -> Vec<(usize, String, String)> {
    let line = |cell: missing_pipeline::FilledCell<'_>| {
        let values = cell.values().map(|value| value.map(|value| cell.text_of(value)));
        (cell.row(), cell.column().to_owned(), format!("{values:?} {:?}", cell.confidence()))
    };
    let mut cells: Vec<_> = missing_pipeline::filled_cells(filled).map(line).collect();
    cells.sort();
    cells
}

pub fn notes(filled: &Filled, kind: NoteKind) -> Vec<String> {
    filled.summary().notes.iter().filter(|note| note.kind == kind).map(ToString::to_string).collect()
}
