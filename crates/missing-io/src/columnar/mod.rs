//! Reads Parquet and Arrow IPC, whose columns carry their types.

mod arrow_buffers;
mod arrow_dictionaries;
mod parquet_pages;

use std::io::Cursor;

use missing_core::Table;
use polars_core::prelude::DataFrame;
use polars_io::SerReader;
use polars_io::ipc::{IpcReader, IpcStreamReader};
use polars_io::mmap::MmapBytesReader;
use polars_io::parquet::metadata::FileMetadataRef;
use polars_io::parquet::read::ParquetReader;

use crate::guard::{damaged, guarded};
use crate::source::Input;
use crate::{Format, Result, limits};

/// About what a cell takes in a text file.
const CELL_BYTES: usize = 4;

pub(crate) fn read_arrow(mut input: Input) -> Result<DataFrame> {
    let bytes = input.read_all()?;
    let frame = guarded(&input.name, Format::Arrow, || {
        let height = arrow_buffers::height_if_sound(&bytes);
        Table::check_height(height.ok_or_else(|| damaged(&input.name, Format::Arrow, "its sizes disagree"))?)?;
        let frame = if bytes.starts_with(arrow_buffers::FILE_MAGIC) {
            IpcReader::new(Cursor::new(&bytes))
                .finish()
                .or_else(|error| arrow_dictionaries::read(&bytes).map_err(|_| error))
        } else {
            IpcStreamReader::new(Cursor::new(bytes)).finish()
        };
        frame.map_err(|error| damaged(&input.name, Format::Arrow, error))
    })?;
    limits::check_width(&input.name, frame.width()).map(|()| frame)
}

/// A Parquet file that is read from top to bottom.
pub(crate) struct Parquet {
    name: String,
    content: Box<dyn MmapBytesReader>,
    metadata: FileMetadataRef,
    pub rows_read: usize,
}

impl Parquet {
    pub fn open(name: &str, mut content: Box<dyn MmapBytesReader>) -> Result<Self> {
        let metadata = guarded(name, Format::Parquet, || {
            ParquetReader::new(&mut content)
                .get_metadata()
                .cloned()
                .map_err(|error| damaged(name, Format::Parquet, error))
        })?;
        let grouped = metadata.row_groups.iter().try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()));
        let has_sound_pages =
            guarded(name, Format::Parquet, || Ok(parquet_pages::are_sound(&mut content, &metadata)))?.is_some();
        if grouped != Some(metadata.num_rows) || !has_sound_pages {
            return Err(damaged(name, Format::Parquet, "its sizes or checksums disagree"));
        }
        let parquet = Self { name: name.into(), content, metadata, rows_read: 0 };
        limits::check_width(name, parquet.width()).map(|()| parquet)
    }

    pub fn height(&self) -> usize {
        self.metadata.num_rows
    }

    pub fn width(&self) -> usize {
        self.metadata.schema().columns().len()
    }

    pub fn is_done(&self) -> bool {
        self.rows_read == self.height()
    }

    /// As many of the next rows as would fill `bytes` of text.
    pub fn batch(&mut self, bytes: usize) -> Result<DataFrame> {
        self.next_rows((bytes / CELL_BYTES / self.width().max(1)).max(1))
    }

    pub fn next_rows(&mut self, most: usize) -> Result<DataFrame> {
        let slice = (self.rows_read, most.min(self.height() - self.rows_read));
        self.rows_read += slice.1;
        guarded(&self.name, Format::Parquet, || {
            let mut reader = ParquetReader::new(&mut self.content).with_slice(Some(slice));
            reader.set_metadata(self.metadata.clone());
            reader.finish().map_err(|error| damaged(&self.name, Format::Parquet, error))
        })
    }
}
