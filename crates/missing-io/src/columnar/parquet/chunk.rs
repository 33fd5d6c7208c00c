//! Column chunks that are ready for a row group: copied from a file, or encoded anew.

use std::sync::Arc;

use arrow_array::ArrayRef;
use parquet::basic::{Encoding, PageType, Type};
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer};
use parquet::data_type::{self as physical, DataType};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::ParquetFile;
use super::content::Content;
use super::leaf::{self, Leaf};
use super::stored::Stored;
use crate::Result;

const PAGE_ROWS: usize = 20_000;

pub struct Chunk {
    pub content: Content,
    pub facts: ColumnCloseResult,
}

/// How the chunks of one column in one row group change.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    /// The rows to keep, or all.
    pub rows: Option<&'a [usize]>,
    /// New cells, with their rows in the result.
    pub cells: Option<(&'a [usize], &'a ArrayRef)>,
}

impl Chunk {
    /// A chunk as it stands in a file, with its statistics, its indexes and its Bloom filter.
    pub fn copied(file: &ParquetFile, group: usize, leaf: usize) -> Self {
        let (metadata, index) = (file.chunk(group, leaf).clone(), file.metadata.page_index_for_row_group(group));
        let facts = ColumnCloseResult {
            bytes_written: metadata.compressed_size() as u64,
            rows_written: file.rows_in(group) as u64,
            bloom_filter: Sbbf::read_from_column_chunk(&metadata, &file.content).ok().flatten(),
            column_index: index.column_index(leaf).cloned(),
            offset_index: index.offset_index(leaf).cloned(),
            metadata,
        };
        Self { content: file.content.for_copying(facts.bytes_written as usize), facts }
    }

    /// A chunk of a file after a change, with the codec and the encoding that it had.
    pub fn changed(file: &ParquetFile, group: usize, leaf: usize, change: Change) -> Result<Self> {
        let changed = match file.chunk(group, leaf).column_type() {
            Type::BOOLEAN => Self::changed_as::<physical::BoolType>,
            Type::INT32 => Self::changed_as::<physical::Int32Type>,
            Type::INT64 => Self::changed_as::<physical::Int64Type>,
            Type::INT96 => Self::changed_as::<physical::Int96Type>,
            Type::FLOAT => Self::changed_as::<physical::FloatType>,
            Type::DOUBLE => Self::changed_as::<physical::DoubleType>,
            Type::BYTE_ARRAY => Self::changed_as::<physical::ByteArrayType>,
            Type::FIXED_LEN_BYTE_ARRAY => Self::changed_as::<physical::FixedLenByteArrayType>,
        };
        changed(file, group, leaf, change)
    }

    fn changed_as<T: Stored>(file: &ParquetFile, group: usize, leaf: usize, change: Change) -> Result<Self> {
        let (column, root) = (file.descriptor().column(leaf), file.descriptor().get_column_root_idx(leaf));
        let new = change.cells.map(|(rows, cells)| T::cells(cells, &column).map(|cells| (rows, cells))).transpose()?;
        file.blaming(root, || {
            let mut cells = Leaf::<T>::read(file, group, leaf)?;
            if let Some(rows) = change.rows {
                cells = cells.take(rows);
            }
            if let Some((rows, new)) = new {
                cells = cells.patched(rows, new);
            }
            let is_category = matches!(file.declared.field(root).data_type(), arrow_schema::DataType::Dictionary(..));
            let labels = if is_category && T::get_physical_type() == Type::BYTE_ARRAY {
                leaf::dictionary(file, group, leaf)?
            } else {
                Vec::new()
            };
            Self::encoded(column, properties_like(file, group, leaf), &cells, &T::of_labels(labels))
        })
    }

    /// A new chunk whose dictionary starts with `labels`, as pyarrow's categories need. The writer
    /// lists values as it meets them, so it first gets a page of the labels, which is then dropped.
    pub fn encoded<T: DataType>(
        column: ColumnDescPtr,
        mut properties: WriterPropertiesBuilder,
        cells: &Leaf<T>,
        labels: &[T::T],
    ) -> Result<Self, ParquetError> {
        let first_page: Vec<T::T> = labels.iter().cycle().take(labels.len().max(PAGE_ROWS)).cloned().collect();
        if !labels.is_empty() {
            properties = properties
                .set_dictionary_enabled(true)
                .set_dictionary_page_size_limit(usize::MAX)
                .set_data_page_size_limit(usize::MAX)
                .set_data_page_row_count_limit(first_page.len())
                .set_write_batch_size(first_page.len())
                .set_statistics_enabled(EnabledStatistics::Chunk);
        }
        let mut bytes = TrackedWrite::new(Vec::new());
        let pages = Pages { writer: SerializedPageWriter::new(&mut bytes), drops_next: !labels.is_empty() };
        let mut writer =
            get_typed_column_writer::<T>(get_column_writer(column, Arc::new(properties.build()), Box::new(pages)));
        if !labels.is_empty() {
            writer.write_batch(
                &first_page,
                cells.definitions.as_ref().map(|_| vec![cells.defined; first_page.len()]).as_deref(),
                None,
            )?;
        }
        writer.write_batch(&cells.values, cells.definitions.as_deref(), cells.repetitions.as_deref())?;
        let mut facts = writer.close()?;
        if !labels.is_empty() {
            // What the writer has counted includes the dropped page.
            let metadata = facts.metadata.into_builder().clear_page_encoding_stats();
            let metadata =
                metadata.set_definition_level_histogram(None).set_unencoded_byte_array_data_bytes(None).build()?;
            let rows_written = facts.rows_written - first_page.len() as u64;
            facts = ColumnCloseResult { metadata, rows_written, column_index: None, offset_index: None, ..facts };
        }
        Ok(Self { content: bytes.into_inner()?.into(), facts })
    }
}

/// Writes pages, perhaps without the first page of data.
struct Pages<'a> {
    writer: SerializedPageWriter<'a, Vec<u8>>,
    drops_next: bool,
}

impl PageWriter for Pages<'_> {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec, ParquetError> {
        if page.page_type() != PageType::DICTIONARY_PAGE && std::mem::take(&mut self.drops_next) {
            return Ok(PageWriteSpec { page_type: PageType::INDEX_PAGE, ..PageWriteSpec::new() });
        }
        self.writer.write_page(page)
    }

    fn close(&mut self) -> Result<(), ParquetError> {
        self.writer.close()
    }
}

/// The settings that write a chunk as this one of a file is written.
pub fn properties_like(file: &ParquetFile, group: usize, leaf: usize) -> WriterPropertiesBuilder {
    let (chunk, index) = (file.chunk(group, leaf), file.metadata.page_index_for_row_group(group));
    let statistics = match (index.column_index(leaf), chunk.statistics()) {
        (Some(_), _) => EnabledStatistics::Page,
        (None, Some(_)) => EnabledStatistics::Chunk,
        (None, None) => EnabledStatistics::None,
    };
    let has_dictionary =
        chunk.encodings().any(|it| matches!(it, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY));
    let special = [
        Encoding::DELTA_BINARY_PACKED,
        Encoding::DELTA_LENGTH_BYTE_ARRAY,
        Encoding::DELTA_BYTE_ARRAY,
        Encoding::BYTE_STREAM_SPLIT,
    ];
    let mut properties = WriterProperties::builder()
        .set_compression(chunk.compression())
        .set_dictionary_enabled(has_dictionary)
        .set_encoding(chunk.encodings().find(|it| special.contains(it)).unwrap_or(Encoding::PLAIN))
        .set_statistics_enabled(statistics)
        .set_offset_index_disabled(index.offset_index(leaf).is_none());
    if chunk.bloom_filter_offset().is_some() {
        properties =
            properties.set_bloom_filter_enabled(true).set_bloom_filter_max_ndv(file.rows_in(group).max(1) as u64);
    }
    properties
}
