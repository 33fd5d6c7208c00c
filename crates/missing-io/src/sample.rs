//! Files that do not fit in memory: how much they would need, and a sample that fits.

use missing_core::{Note, NoteKind, Run, Table, TableOptions, text};
use polars_core::prelude::{BooleanChunked, DataFrame};
use rand::RngExt;

use crate::batches::BATCH_BYTES;
use crate::cells::{Goal, Precedent};
use crate::columnar::Parquet;
use crate::document::Origin;
use crate::source::Input;
use crate::text::{Hints, Passage, TextReader};
use crate::{Document, Format, ReadOptions, Result, Source};

/// A cell's place in the text, its Polars value, its number and state, and room for one copy.
const BYTES_A_CELL: f64 = 36.0;
const PROBE_BYTES: usize = 1 << 20;
/// A budget is never taken to be so small that a model has nothing to learn from.
const FEWEST_ROWS: f64 = 1000.0;
const PROGRESS_STEPS: usize = 1000;

/// The rows of a file and the memory that they take, judged by its start.
struct Estimate {
    rows: f64,
    bytes: f64,
}

fn estimate(source: &Source, options: &ReadOptions) -> Result<Option<Estimate>> {
    let Some(size) = source.size() else { return Ok(None) };
    let mut input = Input::open(source, options)?;
    Ok(match input.format {
        Format::Csv | Format::Tsv => {
            let mut reader = TextReader::open(input, Hints::new(options, Goal::Fresh(&TableOptions::default())))?;
            let records = reader.passage(PROBE_BYTES)?.records;
            let scale = size as f64 / reader.bytes_read().max(1) as f64;
            let bytes = 2.0 * records.text.len() as f64 + (records.height * records.width) as f64 * BYTES_A_CELL;
            Some(Estimate { rows: records.height as f64 * scale, bytes: bytes * scale })
        }
        Format::Parquet => {
            let mut file = Parquet::open(&input.name.clone(), input.seekable()?)?;
            let start = file.batch(PROBE_BYTES / 16)?;
            let a_row =
                start.estimated_size() as f64 / start.height().max(1) as f64 + file.width() as f64 * BYTES_A_CELL;
            Some(Estimate { rows: file.height() as f64, bytes: file.height() as f64 * a_row })
        }
        _ => None,
    })
}

/// About how many bytes it takes to hold a file's table and write it again; a method needs more.
/// `None` if the file cannot be streamed twice: a pipe, or a format other than text and Parquet.
pub fn memory_needed(source: &Source, options: &ReadOptions) -> Result<Option<u64>> {
    Ok(estimate(source, options)?.map(|estimate| estimate.bytes as u64))
}

/// A seeded sample of a file's rows, in their order, that takes about `budget_bytes`. A file that
/// fits, or cannot be streamed twice, is read whole.
pub fn read_sample(
    source: &Source,
    options: &ReadOptions,
    table: &TableOptions,
    budget_bytes: u64,
    run: &Run,
) -> Result<Table> {
    let share_of = |estimate: Estimate| (budget_bytes as f64 / estimate.bytes).max(FEWEST_ROWS / estimate.rows);
    let Some(share) = estimate(source, options)?.map(share_of).filter(|&share| share < 1.0) else {
        return Ok(Document::read(source, options, table)?.into_table());
    };
    let (mut input, goal) = (Input::open(source, options)?, Goal::Fresh(table));
    let (mut stream, stage) = (run.stream("sample of rows", 0), run.stage("sampling rows", PROGRESS_STEPS));
    let (mut rows, mut steps) = (0, 0);
    let mut draw = |height: usize, share_done: f64| -> Result<Vec<bool>> {
        let reached = ((share_done * PROGRESS_STEPS as f64) as usize).clamp(steps, PROGRESS_STEPS);
        stage.advance(reached - std::mem::replace(&mut steps, reached))?;
        rows += height;
        Ok((0..height).map(|_| stream.random_bool(share)).collect())
    };
    let document = if input.format == Format::Parquet {
        let mut file = Parquet::open(&input.name.clone(), input.seekable()?)?;
        let mut sample: DataFrame = file.next_rows(0)?;
        while !file.is_done() {
            let batch = file.batch(BATCH_BYTES)?;
            let kept: BooleanChunked =
                draw(batch.height(), file.rows_read as f64 / file.height() as f64)?.into_iter().map(Some).collect();
            sample.vstack_mut(&batch.filter(&kept)?)?;
        }
        Document::of_frame(&sample, Origin::default(), goal)?
    } else {
        let size = input.size.unwrap_or(1) as f64;
        let (mut reader, mut lines, mut line_numbers) =
            (TextReader::open(input, Hints::new(options, goal))?, String::new(), Vec::new());
        let mut notes = Vec::new();
        let last = loop {
            let passage = reader.passage(BATCH_BYTES)?;
            let kept = draw(passage.records.height, reader.bytes_read() as f64 / size)?;
            passage.records.copy_rows((0..kept.len()).filter(|&row| kept[row]), &mut lines, &mut line_numbers);
            notes.extend_from_slice(&passage.notes);
            if reader.is_done() {
                break passage;
            }
        };
        let sample = Passage { notes, ..last.with_rows(lines, line_numbers) };
        Document::of_passage(sample, Origin::default(), options, goal, &mut Precedent::default())?
    };
    let (kept, rows) = (text::thousands(document.table.height()), text::thousands(rows));
    let note = format!(
        "the file does not fit the memory budget, so the model is fitted on a random {kept} of its {rows} rows"
    );
    Ok(document.into_table().with_notes(vec![Note::table(NoteKind::Sampled, note)]))
}
