//! Reads a file of any size for a fitted model, a part at a time.

use missing_core::Schema;

use crate::cells::{Goal, Precedent};
use crate::columnar::{ParquetFile, ParquetReader};
use crate::document::Origin;
use crate::folder::{Folder, PartBatches};
use crate::source::Input;
use crate::text::{Hints, TextReader};
use crate::{Document, Format, ReadOptions, Result, Source};

/// A batch and its table take about ten times this much memory.
pub(crate) const BATCH_BYTES: usize = 12 << 20;

/// The batches of a file, typed by a model's schema. There is at least one, even without rows.
/// CSV, TSV, Parquet and folders of them are streamed; any other format is one batch.
pub struct Batches {
    reader: Reader,
    origin: Origin,
    options: ReadOptions,
    schema: Schema,
    batch_bytes: usize,
    is_done: bool,
}

enum Reader {
    Text(Box<TextReader>, Precedent),
    Parquet(ParquetReader),
    Folder(Box<PartBatches>),
    Whole(Option<Box<Document>>),
}

impl Reader {
    fn of_file(input: Input, options: &ReadOptions, goal: Goal) -> Result<Self> {
        Ok(match input.format {
            Format::Csv | Format::Tsv => {
                Self::Text(TextReader::open(input, Hints::new(options, goal))?.into(), Precedent::default())
            }
            Format::Parquet => Self::Parquet(ParquetReader::new(ParquetFile::open(input)?)),
            _ => Self::Whole(Some(Document::whole(input, options, goal)?.into())),
        })
    }
}

impl Batches {
    /// Opens a file and reads its header.
    pub fn open(source: &Source, options: &ReadOptions, schema: &Schema) -> Result<Self> {
        let (reader, origin) = match source.folder() {
            Some(path) => {
                (Reader::Folder(PartBatches::new(Folder::list(path, options)?, schema).into()), Origin::default())
            }
            None => {
                let input = Input::open(source, options)?;
                let origin = Origin::of(&input);
                (Reader::of_file(input, options, Goal::Fitted(schema))?, origin)
            }
        };
        Ok(Self {
            reader,
            origin,
            options: options.clone(),
            schema: schema.clone(),
            batch_bytes: BATCH_BYTES,
            is_done: false,
        })
    }

    /// Sets about how many bytes of text make a batch. In Parquet a cell counts for four.
    pub fn with_batch_bytes(self, bytes: usize) -> Self {
        Self { batch_bytes: bytes.max(1), ..self }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.is_done
    }

    /// The share of the file that has been read, unless its size is unknown.
    pub fn share_done(&self) -> Option<f64> {
        match &self.reader {
            _ if self.is_done => Some(1.0),
            Reader::Text(reader, _) => reader.share_done(),
            Reader::Parquet(file) => Some(file.share_done()),
            Reader::Folder(parts) => Some(parts.share_done()),
            Reader::Whole(_) => Some(0.0),
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Document>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_done {
            return None;
        }
        let (goal, origin) = (Goal::Fitted(&self.schema), self.origin.clone());
        let (batch, is_last) = match &mut self.reader {
            Reader::Text(reader, precedent) => {
                let batch = reader
                    .passage(self.batch_bytes)
                    .and_then(|passage| Document::of_passage(passage, origin, &self.options, goal, precedent));
                (batch, reader.is_done())
            }
            Reader::Parquet(file) => (
                file.batch(self.batch_bytes).and_then(|columns| Document::of_columns(columns, origin, goal)),
                file.is_done(),
            ),
            Reader::Folder(parts) => (parts.batch(self.batch_bytes), parts.is_done()),
            Reader::Whole(document) => (Ok(*document.take()?), true),
        };
        self.is_done = is_last || batch.is_err();
        Some(batch)
    }
}
