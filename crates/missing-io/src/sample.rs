//! Files that do not fit in memory: how much they would need, and a sample that fits.

use missing_core::{Note, NoteKind, Run, Table, TableOptions, text};
use rand::RngExt;

use crate::cells::Goal;
use crate::columnar::{ParquetFile, ParquetReader};
use crate::folder::Folder;
use crate::gather::gather;
use crate::source::Input;
use crate::text::{Hints, TextReader};
use crate::{Document, Format, ReadOptions, Result, Source};

/// A cell's place in the text, its Polars value, its number and state, and room for one copy.
pub(crate) const BYTES_A_CELL: f64 = 36.0;
const PROBE_BYTES: usize = 1 << 20;
/// A budget is never taken to be so small that a model has nothing to learn from.
const FEWEST_ROWS: f64 = 1000.0;
const PROGRESS_STEPS: usize = 1000;
/// A sample has more than two stretches only if each gets so many rows.
const ROWS_A_STRETCH: f64 = 2500.0;
const MOST_STRETCHES: f64 = 24.0;

/// The rows of a file and the memory that they take, judged by its start.
struct Estimate {
    rows: f64,
    bytes: f64,
}

fn estimate(source: &Source, options: &ReadOptions) -> Result<Option<Estimate>> {
    if let Some(path) = source.folder() {
        let folder = Folder::list(path, options)?;
        let Some(largest) = folder.parts.iter().max_by_key(|part| part.size) else { return Ok(None) };
        let scale = folder.parts.iter().map(|part| part.size as f64).sum::<f64>() / largest.size as f64;
        let part = estimate(&Source::Path(path.join(&largest.path)), options)?;
        return Ok(part.map(|part| Estimate { rows: part.rows * scale, bytes: part.bytes * scale }));
    }
    if source.size().is_none() {
        return Ok(None);
    }
    let input = Input::open(source, options)?;
    Ok(match input.format {
        Format::Csv | Format::Tsv => {
            let mut reader = TextReader::open(input, Hints::new(options, Goal::Fresh(&TableOptions::default())))?;
            let records = reader.passage(PROBE_BYTES)?.records;
            let scale = 1.0 / reader.share_done().unwrap_or(1.0);
            let bytes = 2.0 * records.text.len() as f64 + (records.height * records.width) as f64 * BYTES_A_CELL;
            Some(Estimate { rows: records.height as f64 * scale, bytes: bytes * scale })
        }
        Format::Parquet => {
            let file = ParquetFile::open(input)?;
            let start = ParquetReader::new(file.clone()).batch(PROBE_BYTES / 16)?;
            let held: usize = start.raw()?.iter().map(|column| column.series.estimated_size()).sum();
            let a_row = held as f64 / start.height().max(1) as f64 + file.width() as f64 * BYTES_A_CELL;
            Some(Estimate { rows: file.height() as f64, bytes: file.height() as f64 * a_row })
        }
        _ => None,
    })
}

/// About how many bytes it takes to hold a file's table and write it again; a method needs more.
/// `None` if the file cannot be streamed twice: a pipe, or a format other than CSV, TSV and Parquet.
pub fn memory_needed(source: &Source, options: &ReadOptions) -> Result<Option<u64>> {
    Ok(estimate(source, options)?.map(|estimate| estimate.bytes as u64))
}

/// A seeded sample of a file's rows, in their order, that takes about `budget_bytes`. It also has the
/// few rows that decide the type of a column. A file that fits, or cannot be streamed twice, is read whole.
pub fn read_sample(
    source: &Source,
    options: &ReadOptions,
    table: &TableOptions,
    budget_bytes: u64,
    run: &Run,
) -> Result<Table> {
    let mut stream = run.stream("sample of rows", 0);
    read_some(source, options, table, budget_bytes, "a random", |some, _| stream.random_bool(some.share), run)
}

/// Like [`read_sample`], but rows keep their neighbours: it takes even stretches from the file's start to its end.
pub fn read_stretches(
    source: &Source,
    options: &ReadOptions,
    table: &TableOptions,
    budget_bytes: u64,
    run: &Run,
) -> Result<Table> {
    let is_kept = |some: Portion, place: f64| {
        let stretches = (some.rows / ROWS_A_STRETCH).floor().clamp(2.0, MOST_STRETCHES);
        let length = some.share / stretches;
        place % ((1.0 - length) / (stretches - 1.0)) < length
    };
    read_some(source, options, table, budget_bytes, "stretches with", is_kept, run)
}

/// The part of a file that fits a budget.
#[derive(Clone, Copy)]
struct Portion {
    share: f64,
    rows: f64,
}

/// `is_kept` is asked of each row in turn, with its place in the file from 0 to 1.
fn read_some(
    source: &Source,
    options: &ReadOptions,
    table: &TableOptions,
    budget_bytes: u64,
    manner: &str,
    mut is_kept: impl FnMut(Portion, f64) -> bool,
    run: &Run,
) -> Result<Table> {
    let portion_of = |estimate: Estimate| {
        let share = (budget_bytes as f64 / estimate.bytes).max(FEWEST_ROWS / estimate.rows);
        Portion { share, rows: share * estimate.rows }
    };
    let Some(portion) = estimate(source, options)?.map(portion_of).filter(|some| some.share < 1.0) else {
        return Ok(Document::read(source, options, table)?.into_table());
    };
    let (stage, mut steps, mut share_before) = (run.stage("sampling rows", PROGRESS_STEPS), 0, 0.0);
    let mut draw = |height: usize, share_done: f64| -> Result<Vec<bool>> {
        let reached = ((share_done * PROGRESS_STEPS as f64) as usize).clamp(steps, PROGRESS_STEPS);
        stage.advance(reached - std::mem::replace(&mut steps, reached))?;
        let start = std::mem::replace(&mut share_before, share_done);
        let place = |row: usize| start + (share_done - start) * (row as f64 + 0.5) / height as f64;
        Ok((0..height).map(|row| is_kept(portion, place(row))).collect())
    };
    let folder = source.folder().map(|path| Folder::list(path, options)).transpose()?;
    let sources = folder.as_ref().map_or_else(|| vec![source.clone()], |folder| folder.sources());
    let (sample, heights) = gather(&sources, folder.as_deref(), options, Goal::Fresh(table), Some(&mut draw))?;
    let (kept, rows) = (text::thousands(sample.height()), text::thousands(heights.iter().sum()));
    let note = format!(
        "the file does not fit the memory budget, so the model is fitted on {manner} {kept} of its {rows} rows"
    );
    Ok(sample.with_notes(vec![Note::table(NoteKind::Sampled, note)]))
}
