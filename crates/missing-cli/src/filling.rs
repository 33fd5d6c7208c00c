//! What `impute` and `apply` share: writing a filled table, whole or in batches, with its report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use missing_core::{Filled, Note, NoteKind, Revision, Schema, Summary};
use missing_io::{BatchWriter, Batches, Cell, Destination, Document, ReportWriter, Source, Staged};
use missing_pipeline::{BatchFiller, CELL_COLUMNS, Entry, FillReport, Window, Windows, filled_cells};

use crate::Status;
use crate::context::Context;
use crate::files::{Output, naming};
use crate::summary::fill_summary;

/// The steps of the progress bar over a file.
const PROGRESS_STEPS: usize = 1000;
/// A batch takes about ten times its bytes. Three are held beside their window, and filling that needs as much again.
const BUDGET_A_BATCH_BYTE: u64 = 80;
const FEWEST_BATCH_BYTES: usize = 64 << 10;
/// The budget of `--memory`.
pub const DEFAULT_MEMORY: &str = "4GB";

/// Where a filled table and its report go.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct FillOutput {
    #[command(flatten)]
    pub table: Output,
    /// Also write a line for each filled cell, with its corridor or probability
    #[arg(long, value_name = "FILE")]
    pub cells: Option<PathBuf>,
    /// Colour the filled cells of a workbook
    #[arg(long)]
    pub mark: bool,
    /// Exit with 1 if a gap is left in a column to fill
    #[arg(long)]
    pub strict: bool,
}

/// Finished outputs that are not yet in place, and what was filled.
pub struct Written {
    /// The outputs; they appear together or not at all.
    pub files: Vec<Staged>,
    /// The counts and notes.
    pub summary: Summary,
}

impl FillOutput {
    /// Writes a table that was filled in one piece.
    pub fn write_whole(&self, document: &Document, filled: &Filled) -> Result<Written> {
        self.write_revised(document, filled, &filled.revision())
    }

    /// The same, where the document changes by more than the fills.
    pub fn write_revised(&self, document: &Document, filled: &Filled, revision: &Revision) -> Result<Written> {
        let mut files = Vec::new();
        if let Some(mut cells) = self.cells_writer()? {
            write_cells(&mut cells, filled, 0)?;
            files.push(cells.finish()?);
        }
        let mut writer = self.writer()?;
        files.extend(unless_closed(writer.write(document, revision).and_then(|()| writer.finish()))?);
        Ok(Written { files, summary: filled.summary().clone() })
    }

    /// Fills a file with a model: in batches, unless the model needs other rows than a gap's own. If it needs only the
    /// neighbours, a file past the budget of `memory` is filled in windows.
    pub fn write_applied(
        &self,
        mut filler: BatchFiller<'_>,
        file: &Path,
        memory: u64,
        cx: &Context,
    ) -> Result<Written> {
        let (source, model, run) = (Source::new(file), filler.model(), cx.run().nested());
        if model.is_independent_of_batch() {
            let fill = |filler: &mut BatchFiller<'_>, document: Document| {
                Ok(vec![(filler.batch(document.table(), &run)?, document)])
            };
            return self.write_batches(filler, read_batches(&source, model.schema(), "filling", cx)?, fill);
        }
        if model.needs_only_neighbours()
            && missing_io::memory_needed(&source, &cx.read_options())?.is_some_and(|needed| needed > memory)
        {
            let fill = |filler: &mut BatchFiller<'_>, window| Ok(filler.window(window, &run)?);
            let mut written = self.write_batches(filler, read_windows(&source, model.schema(), memory, cx)?, fill)?;
            let text = "the file does not fit the memory budget, so it is filled along time in overlapping windows";
            written.summary.notes.push(Note::table(NoteKind::Reading, text));
            return Ok(written);
        }
        let document = Document::read_for(&source, &cx.read_options(), model.schema()).map_err(naming(&source))?;
        let files = self.write_whole(&document, &filler.batch(document.table(), &cx.run())?)?.files;
        Ok(Written { files, summary: filler.finish() })
    }

    /// Puts the outputs in place and prints the summary.
    pub fn finish(&self, written: Written, cx: &Context) -> Result<Status> {
        missing_io::commit_all(written.files)?;
        let report = FillReport::from(written.summary);
        cx.summary(&report, || fill_summary(&report))?;
        Ok(if self.strict && report.left > 0 { Status::Flagged } else { Status::Done })
    }

    fn write_batches<B>(
        &self,
        mut filler: BatchFiller<'_>,
        batches: impl Iterator<Item = Result<B>>,
        fill: impl Fn(&mut BatchFiller<'_>, B) -> Result<Vec<(Filled, Document)>>,
    ) -> Result<Written> {
        let (mut table, mut cells) = (Some(self.writer()?), self.cells_writer()?);
        for batch in batches {
            let mut rows_before = filler.rows();
            for (filled, document) in fill(&mut filler, batch?)? {
                if let Some(cells) = &mut cells {
                    write_cells(cells, &filled, rows_before)?;
                }
                if let Some(writer) = &mut table
                    && unless_closed(writer.write(&document, &filled.batch_revision()))?.is_none()
                {
                    table = None;
                }
                rows_before += document.table().height();
            }
            if table.is_none() && cells.is_none() {
                break;
            }
        }
        let (mut summary, stopped) = (filler.finish(), "the reader of the table stopped, so the rest was not filled");
        summary.notes.extend((table.is_none() && cells.is_none()).then(|| Note::table(NoteKind::Caution, stopped)));
        let mut files = Vec::from_iter(cells.map(ReportWriter::finish).transpose()?);
        files.extend(table.map(|writer| unless_closed(writer.finish())).transpose()?.flatten());
        Ok(Written { files, summary })
    }

    /// A writer of the table. It opens nothing yet, so it also serves to check the options.
    pub fn writer(&self) -> Result<BatchWriter> {
        let writer = BatchWriter::create(&self.table.destination())?;
        Ok(if self.mark { writer.marking()? } else { writer })
    }

    fn cells_writer(&self) -> Result<Option<ReportWriter>> {
        Ok(self
            .cells
            .as_deref()
            .map(|path| ReportWriter::create(&Destination::new(path), &CELL_COLUMNS))
            .transpose()?)
    }
}

/// The batches of a file as a model reads them. The progress bar follows as they are taken.
pub fn read_batches(
    source: &Source,
    schema: &Schema,
    stage: &'static str,
    cx: &Context,
) -> Result<impl Iterator<Item = Result<Document>>> {
    let batches = Batches::open(source, &cx.read_options(), schema).map_err(naming(source))?;
    Ok(with_progress(batches, source, stage, cx))
}

/// The same for batches that suit a budget of `memory`, each with the rows around it.
fn read_windows(
    source: &Source,
    schema: &Schema,
    memory: u64,
    cx: &Context,
) -> Result<impl Iterator<Item = Result<Window<Document>>>> {
    let bytes = usize::try_from(memory / BUDGET_A_BATCH_BYTE).unwrap_or(usize::MAX).max(FEWEST_BATCH_BYTES);
    let batches = Batches::open(source, &cx.read_options(), schema).map_err(naming(source))?.with_batch_bytes(bytes);
    let (mut batches, mut windows) = (with_progress(batches, source, "filling", cx), Windows::new(schema, bytes / 2));
    let mut next_window = move || {
        for batch in batches.by_ref() {
            if let Some(window) = windows.advance(Some(batch?))? {
                return Ok(Some(window));
            }
        }
        Ok(windows.advance(None)?)
    };
    Ok(std::iter::from_fn(move || next_window().transpose()))
}

fn with_progress(
    mut batches: Batches,
    source: &Source,
    stage: &'static str,
    cx: &Context,
) -> impl Iterator<Item = Result<Document>> {
    let (stage, mut steps_done) = (cx.run().stage(stage, PROGRESS_STEPS), 0);
    std::iter::from_fn(move || {
        let steps = batches.share_done().map(|share| (share * PROGRESS_STEPS as f64) as usize);
        if let Some(steps) = steps.filter(|&steps| steps > steps_done)
            && let Err(error) = stage.advance(steps - std::mem::replace(&mut steps_done, steps))
        {
            return Some(Err(error.into()));
        }
        Some(batches.next()?.map_err(naming(source)))
    })
}

/// A reader such as `head` may stop early; the other outputs are still wanted then.
fn unless_closed<T>(written: missing_io::Result<T>) -> Result<Option<T>> {
    match written {
        Err(error) if error.is_closed_pipe() => Ok(None),
        written => Ok(Some(written?)),
    }
}

fn write_cells(writer: &mut ReportWriter, filled: &Filled, rows_before: usize) -> Result<()> {
    for cell in filled_cells(filled) {
        writer.row(&cell.entries(rows_before + 1).each_ref().map(|entry| match entry {
            Entry::Row(row) => Cell::Number(*row as f64),
            Entry::Number(number) => Cell::Number(*number),
            Entry::Text(text) if !text.is_empty() => Cell::Text(text),
            Entry::Text(_) | Entry::Empty => Cell::Empty,
        }))?;
    }
    Ok(())
}
