//! Writes documents, one after another, into one output: as an edit of their file where the format
//! allows that, and else as a new file.

use std::borrow::Cow;

use missing_core::{Patch, Revision};

use crate::columnar::{Columns, Container, ParquetRewriter};
use crate::document::Original;
use crate::folder::FolderWriter;
use crate::output::Output;
use crate::sink::{Heritage, Sink};
use crate::stamp::Stamp;
use crate::text::Rewriter;
use crate::{Destination, Document, Error, Format, Result, Staged, json};

/// Rows in an order that goes back more often than this make no row groups worth keeping.
const MOST_PASSES_OVER_A_FILE: usize = 1000;

/// Joins the revised batches of one file, or of the parts of one folder.
pub struct BatchWriter {
    destination: Destination,
    marks: bool,
    /// Whether the output is one of several that must all get the same types.
    is_part: bool,
    /// Whether the batches come from several files, so that none of them can be kept.
    joins_files: bool,
    /// Chosen by the first batch.
    route: Option<Route>,
    input: Option<Stamp>,
}

#[allow(clippy::large_enum_variant, reason = "a writer has only one")]
enum Route {
    Sink(Sink),
    Parquet(Box<ParquetRewriter>),
    /// An edited workbook, and whether it has been written.
    Workbook(Output, bool),
    Folder(Box<FolderWriter>),
}

impl BatchWriter {
    /// A writer for this destination. Nothing appears there until its result is committed.
    pub fn create(destination: &Destination) -> Result<Self> {
        destination.format_for(Some(Format::JsonLines))?;
        Ok(Self {
            destination: destination.clone(),
            marks: false,
            is_part: false,
            joins_files: false,
            route: None,
            input: None,
        })
    }

    /// The same writer, which colours every cell that a revision writes. It needs a workbook.
    pub fn marking(self) -> Result<Self> {
        if self.destination.named_format() != Some(Format::Xlsx) {
            let problem = "only a workbook can show colours; end the name in .xlsx, or list the fills with --cells";
            return Err(Error::invalid(self.destination.name(), problem));
        }
        Ok(Self { marks: true, ..self })
    }

    pub(crate) fn for_part(destination: &Destination) -> Result<Self> {
        Ok(Self { is_part: true, ..Self::create(destination)? })
    }

    /// Adds a revised batch.
    pub fn write(&mut self, document: &Document, revision: &Revision) -> Result<()> {
        revision.check(&document.table)?;
        if !revision.patches.iter().all(|patch| patch.rows.is_sorted()) {
            return Err(missing_core::Error::Mismatch("the rows of a patch must rise".into()).into());
        }
        match (&document.original, self.destination.folder()) {
            (Original::Folder(folder, heights), path) if revision.rows.is_none() || path.is_some() => {
                folder.revise(&document.table, heights, revision, &mut |part, revision| self.write(part, revision))
            }
            (Original::Part(part), Some(path)) => {
                if self.route.is_none() {
                    self.route = Some(Route::Folder(FolderWriter::new(part, path, self.destination.format)?.into()));
                }
                let Some(Route::Folder(writer)) = &mut self.route else { return Err(self.misfit()) };
                writer.write(part, &part.own_share(&document.table, revision, false)?)
            }
            (Original::Part(part), None) => {
                self.joins_files = true;
                self.write_file(&part.document, &part.own_share(&document.table, revision, true)?)
            }
            _ => self.write_file(document, revision),
        }
    }

    /// Ends the file, under a temporary name.
    pub fn finish(self) -> Result<Staged> {
        let staged = match self.route.ok_or_else(|| Error::invalid(self.destination.name(), "no table was written"))? {
            Route::Sink(sink) => sink.finish(),
            Route::Parquet(rewriter) => rewriter.finish(),
            Route::Workbook(output, _) => output.finish(),
            Route::Folder(writer) => return writer.finish(),
        };
        Ok(staged?.minding(self.input.as_ref()))
    }

    fn write_file(&mut self, document: &Document, revision: &Revision) -> Result<()> {
        let (table, is_first) = (&document.table, self.route.is_none());
        if is_first {
            (self.route, self.input) = (Some(self.open(document, revision)?), document.origin.stamp.clone());
        }
        // One file can wait with a wider type until a fill needs it.
        let is_part = self.is_part;
        let as_needed = || if is_part { Cow::Borrowed(revision) } else { without_widening(revision) };
        match (&mut self.route, &document.original) {
            (Some(Route::Parquet(rewriter)), Original::Columns(columns)) => rewriter.push(columns, table, &as_needed()),
            (Some(Route::Workbook(output, is_written @ false)), Original::Text(_, spellings, Some(book))) => {
                *is_written = true;
                output.put(&book.edited(spellings, table, revision, self.marks)?)
            }
            (Some(Route::Sink(Sink::Columns(spool))), Original::Columns(columns)) => {
                spool.push(columns.revised(table, &as_needed())?)
            }
            (Some(Route::Sink(Sink::Dataset(writer))), Original::Dataset(dataset)) => {
                writer.set(dataset.revised(table, revision)?)
            }
            (Some(Route::Sink(sink @ Sink::Json { .. })), Original::Json(objects, spellings)) => {
                json::rewrite(objects, spellings, table, revision, &mut |lines| sink.push(lines))
            }
            (Some(Route::Sink(sink)), _) if sink.is_typed() => sink.push_frame(&table.revised_frame(revision)?),
            (Some(Route::Sink(sink)), original) => {
                let text = match original {
                    Original::Text(passage, spellings, _) if sink.takes_fields() && !self.joins_files => {
                        Some((passage, spellings))
                    }
                    _ => None,
                };
                let text = text.filter(|(passage, _)| passage.layout.is_sheet == matches!(sink, Sink::Sheet(_)));
                if let Sink::Sheet(sheet) = sink {
                    sheet.check_room(revision.height(table), table.frame().width())?;
                    let above = text.map_or(usize::from(is_first), |(passage, _)| passage.lines_above());
                    for patch in revision.patches.iter().filter(|_| self.marks) {
                        let column = revision.leading.len() + table.column(patch.column).position().unwrap_or_default();
                        sheet.mark(patch.rows.iter().map(|row| (above + row, column)));
                    }
                }
                match text {
                    Some((passage, spellings)) => Rewriter::new(passage, spellings, table, revision, sink.delimiter())
                        .write(&mut |lines| sink.push(lines)),
                    None => sink.push_columns(&table.revised_columns(revision)?, is_first),
                }
            }
            _ => Err(self.misfit()),
        }
    }

    fn misfit(&self) -> Error {
        Error::invalid(self.destination.name(), "the batches come from different files")
    }

    fn open(&self, document: &Document, revision: &Revision) -> Result<Route> {
        let (Document { table, origin, original }, destination) = (document, &self.destination);
        let format = destination.format_for(origin.format)?;
        let refuse = |problem: &str| Err(Error::invalid(destination.name(), problem));
        let is_in_place =
            origin.stamp.as_ref().zip(destination.path.as_deref()).is_some_and(|(input, path)| input.is_of(path));
        let wants_macros = destination.ending().as_deref() == Some("xlsm");
        let passes = revision.rows.as_ref().map_or(1, |rows| rows.chunk_by(|a, b| a <= b).count());
        match original {
            Original::Text(_, _, Some(book))
                if format == Format::Xlsx
                    && book.takes(revision, table.height())
                    && (is_in_place || destination.path.is_none() || book.package.has_macros() == wants_macros) =>
            {
                return Ok(Route::Workbook(destination.open()?, false));
            }
            Original::Columns(Columns { container: Container::Parquet { file, .. }, .. })
                if format == Format::Parquet && !self.joins_files && passes <= MOST_PASSES_OVER_A_FILE =>
            {
                return Ok(Route::Parquet(ParquetRewriter::new(destination.open()?, file.clone()).into()));
            }
            Original::Columns(columns) if columns.is_partial() => {
                return refuse("a selection of columns is only written as Parquet");
            }
            Original::Folder(..)
                if table
                    .columns()
                    .iter()
                    .any(|it| it.kind() == missing_core::Kind::Other && it.position().is_some()) =>
            {
                return refuse("rows of a folder with nested or binary columns cannot be chosen; join its parts first");
            }
            _ if is_in_place && origin.format.is_some_and(Format::is_workbook) => {
                return refuse(
                    "this would replace the workbook by its values, without formulas and other sheets; choose another name",
                );
            }
            _ if wants_macros => {
                return refuse("only an .xlsm whose rows stay in place is written as one; end the name in .xlsx");
            }
            _ => {}
        }
        let heritage = Heritage {
            packing: origin.packing.filter(|_| is_in_place),
            sheet: origin.sheet.as_deref(),
            columns: if let Original::Columns(columns) = original { Some(columns) } else { None },
        };
        let mut sink = Sink::new(destination.open()?, destination, format, heritage)?;
        // Text keeps its encoding and its separator, unless the two endings ask for a conversion.
        let charset = match (&mut sink, original) {
            (Sink::Text { delimiter, charset, .. }, Original::Text(passage, ..))
                if !passage.layout.is_sheet && !self.joins_files =>
            {
                let layout = &passage.layout;
                let is_same =
                    destination.named_format().is_none() || (origin.is_named && origin.format == Some(format));
                if is_same || (format == Format::Csv && layout.delimiter != Format::Tsv.delimiter()) {
                    *delimiter = layout.delimiter;
                }
                *charset = layout.charset;
                Some(*charset)
            }
            (Sink::Json { charset, .. }, Original::Json(objects, _)) => {
                *charset = objects.charset;
                Some(*charset)
            }
            _ => None,
        };
        if charset.is_some_and(|charset| charset.has_mark) {
            sink.push("\u{feff}")?;
        }
        Ok(Route::Sink(sink))
    }
}

fn without_widening(revision: &Revision) -> Cow<'_, Revision> {
    if revision.patches.iter().all(|patch| !patch.widen) {
        return Cow::Borrowed(revision);
    }
    let patches = revision.patches.iter().map(|patch| Patch { widen: false, ..patch.clone() }).collect();
    Cow::Owned(Revision {
        patches,
        rows: revision.rows.clone(),
        leading: revision.leading.clone(),
        trailing: revision.trailing.clone(),
    })
}
