//! Writes documents, one after another, into one file of any format.

use missing_core::Revision;

use crate::output::Output;
use crate::sheet::SheetWriter;
use crate::spool::Spool;
use crate::text::render::{self, Dialect};
use crate::text::{Charset, Rewriter};
use crate::{Destination, Document, Error, Format, Result, Staged};

/// Joins the revised batches of one file. Text and Parquet are written as they come.
pub struct BatchWriter {
    destination: Destination,
    /// Opened by the first batch, whose format it may take.
    sink: Option<Sink>,
}

/// An output in its format.
pub(crate) enum Sink {
    Text { output: Output, delimiter: u8, charset: Charset },
    Sheet(Box<SheetWriter>),
    Columns(Spool),
}

impl Sink {
    pub fn new(output: Output, format: Format, sheet: Option<&str>) -> Result<Self> {
        Ok(match format {
            Format::Parquet | Format::Arrow => Self::Columns(Spool::new(output, format)),
            Format::Xlsx => Self::Sheet(SheetWriter::new(output, sheet)?.into()),
            _ => Self::Text { output, delimiter: format.delimiter(), charset: Charset::PLAIN },
        })
    }

    /// The separator of the lines that [`push`](Self::push) takes.
    pub fn delimiter(&self) -> u8 {
        if let Self::Text { delimiter, .. } = self { *delimiter } else { Format::Csv.delimiter() }
    }

    /// Adds whole lines to a text file or a sheet.
    pub fn push(&mut self, lines: &str) -> Result<()> {
        match self {
            Self::Text { output, charset, .. } => {
                output.put(&charset.encode(lines).map_err(|problem| Error::invalid(&output.name, problem))?)
            }
            Self::Sheet(sheet) => sheet.push(lines),
            Self::Columns(_) => Ok(()),
        }
    }

    pub fn finish(self) -> Result<Staged> {
        match self {
            Self::Text { output, .. } => output.finish(),
            Self::Sheet(sheet) => sheet.finish(),
            Self::Columns(spool) => spool.finish(),
        }
    }
}

impl BatchWriter {
    /// A writer for this destination. Nothing appears there until its result is committed.
    pub fn create(destination: &Destination) -> Result<Self> {
        destination.format_for(None)?;
        Ok(Self { destination: destination.clone(), sink: None })
    }

    /// Adds a revised batch.
    pub fn write(&mut self, document: &Document, revision: &Revision) -> Result<()> {
        let table = &document.table;
        revision.check(table)?;
        let is_first = self.sink.is_none();
        let sink = match self.sink.take() {
            Some(sink) => self.sink.insert(sink),
            None => self.sink.insert(open(&self.destination, document)?),
        };
        let (delimiter, for_sheet) = (sink.delimiter(), matches!(sink, Sink::Sheet(_)));
        match sink {
            Sink::Columns(spool) => return spool.push(table.revised_frame(revision)?),
            Sink::Sheet(sheet) => sheet.check_room(revision.height(table), table.frame().width())?,
            Sink::Text { .. } => {}
        }
        match document.text.as_ref().filter(|(passage, _)| passage.layout.is_sheet == for_sheet) {
            Some((passage, spellings)) => {
                Rewriter::new(passage, spellings, table, revision, delimiter)?.write(&mut |lines| sink.push(lines))
            }
            None => render::columns(
                &table.revised_columns(revision)?,
                Dialect { delimiter, for_sheet, has_header: is_first },
                &mut |lines| sink.push(lines),
            ),
        }
    }

    /// Ends the file, under a temporary name.
    pub fn finish(self) -> Result<Staged> {
        self.sink.ok_or_else(|| Error::invalid(self.destination.name(), "no table was written"))?.finish()
    }
}

/// Text keeps its encoding and its separator, unless the two endings ask for a conversion.
fn open(destination: &Destination, document: &Document) -> Result<Sink> {
    let origin = &document.origin;
    let format = destination.format_for(origin.format)?;
    destination.spare(origin.workbook.as_deref())?;
    let mut sink = Sink::new(destination.open()?, format, origin.sheet.as_deref())?;
    let layout = document.text.as_ref().map(|(passage, _)| &passage.layout).filter(|layout| !layout.is_sheet);
    if let (Sink::Text { delimiter, charset, .. }, Some(layout)) = (&mut sink, layout) {
        let is_same = destination.named_format().is_none() || (origin.is_named && origin.format == Some(format));
        if is_same || (format == Format::Csv && layout.delimiter != Format::Tsv.delimiter()) {
            *delimiter = layout.delimiter;
        }
        *charset = layout.charset;
        if charset.has_mark {
            sink.push("\u{feff}")?;
        }
    }
    Ok(sink)
}
