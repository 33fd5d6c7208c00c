//! An open Parquet file: its metadata, checked, and the Arrow types of its columns.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type;
use parquet::data_type::{Int96, Int96Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, PageIndexPolicy, ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::Length;
use parquet::schema::types::SchemaDescriptor;

use super::content::Content;
use super::leaf::Leaf;
use crate::guard::{damaged, guarded};
use crate::source::Input;
use crate::{Error, Format, Result, limits};

#[derive(Debug)]
pub(crate) struct ParquetFile {
    pub name: String,
    pub content: Content,
    pub metadata: Arc<ParquetMetaData>,
    /// How the columns are read. It differs from `declared` in the unit of INT96.
    pub arrow: ArrowReaderMetadata,
    /// The Arrow schema as other readers find it.
    pub declared: SchemaRef,
    /// The first row of each row group, and then the number of rows.
    pub starts: Vec<usize>,
    /// The first leaf of each column, and then the number of leaves.
    first_leaves: Vec<usize>,
}

impl ParquetFile {
    pub fn open(mut input: Input) -> Result<Arc<Self>> {
        let (content, name) = (Content::of(&mut input)?, &input.name);
        let file = guarded(name, Format::Parquet, || {
            Self::load(name, content).map_err(|error| damaged(name, Format::Parquet, error))
        })?;
        limits::check_width(name, file.width()).map(|()| file.into())
    }

    pub fn load(name: &str, content: Content) -> Result<Self, ParquetError> {
        let options = ArrowReaderOptions::new().with_encoding_stats_as_mask(false);
        let indexed = options.clone().with_page_index_policy(PageIndexPolicy::Optional);
        // The indexes only speed up other readers, so a file is whole without them.
        let loaded =
            ArrowReaderMetadata::load(&content, indexed).or_else(|_| ArrowReaderMetadata::load(&content, options))?;
        let metadata = Arc::new(checked(loaded.metadata(), content.len())?);
        let ends = metadata.row_groups().iter().scan(0usize, |rows, group| {
            *rows = rows.saturating_add(group.num_rows() as usize);
            Some(*rows)
        });
        let (parquet, width) = (loaded.parquet_schema(), loaded.schema().fields().len());
        if parquet.root_schema().get_fields().len() != width {
            return Err(ParquetError::General("a group has no columns".into()));
        }
        let roots: Vec<usize> = (0..parquet.num_columns()).map(|leaf| parquet.get_column_root_idx(leaf)).collect();
        let mut file = Self {
            name: name.into(),
            content,
            starts: [0].into_iter().chain(ends).collect(),
            first_leaves: (0..=width).map(|column| roots.partition_point(|&root| root < column)).collect(),
            declared: loaded.schema().clone(),
            arrow: loaded,
            metadata,
        };
        let mut options = ArrowReaderOptions::new();
        if let Some(schema) = file.with_int96_units()? {
            options = options.with_schema(schema);
        }
        let unindexed =
            ParquetMetaData::new(file.metadata.file_metadata().clone(), file.metadata.row_groups().to_vec());
        file.arrow = ArrowReaderMetadata::try_new(unindexed.into(), options)?;
        Ok(file)
    }

    pub fn height(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub fn width(&self) -> usize {
        self.declared.fields().len()
    }

    pub fn groups(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    pub fn rows_in(&self, group: usize) -> usize {
        self.starts[group + 1] - self.starts[group]
    }

    pub fn leaves(&self, column: usize) -> Range<usize> {
        self.first_leaves[column]..self.first_leaves[column + 1]
    }

    pub fn descriptor(&self) -> &SchemaDescriptor {
        self.metadata.file_metadata().schema_descr()
    }

    pub fn chunk(&self, group: usize, leaf: usize) -> &ColumnChunkMetaData {
        self.metadata.row_group(group).column(leaf)
    }

    /// Runs a reader of one column, which gets the blame if it fails.
    pub fn blaming<T, E: Display>(&self, column: usize, read: impl FnOnce() -> Result<T, E>) -> Result<T> {
        let place = self.place(column);
        guarded(&place, Format::Parquet, || read().map_err(|error| damaged(&place, Format::Parquet, error)))
    }

    pub fn damaged_in(&self, column: usize, cause: &str) -> Error {
        damaged(&self.place(column), Format::Parquet, cause)
    }

    fn place(&self, column: usize) -> String {
        format!("{}, column {:?}", self.name, self.declared.field(column).name())
    }

    /// INT96 reaches further than nanoseconds do, so it is read as microseconds unless it has finer digits.
    fn with_int96_units(&self) -> Result<Option<SchemaRef>, ParquetError> {
        let mut units = Vec::new();
        for (leaf, column) in self.descriptor().columns().iter().enumerate() {
            let is_int96 = column.physical_type() == Type::INT96;
            let (mut is_fine, mut is_far) = (false, false);
            for group in self.groups().filter(|_| is_int96) {
                let values = Leaf::<Int96Type>::read(self, group, leaf)?.values;
                is_fine |= values.iter().any(|value: &Int96| value.to_nanos() % 1000 != 0);
                is_far |= values.iter().any(|value| value.to_micros().checked_mul(1000).is_none());
            }
            units.push(is_int96 && (is_far || !is_fine));
        }
        let mut coarse = units.iter().copied();
        let fields: Vec<_> = self.declared.fields().iter().map(|field| in_micros(field, &mut coarse)).collect();
        Ok(units.contains(&true).then(|| Schema::new_with_metadata(fields, self.declared.metadata().clone()).into()))
    }
}

/// The field with microseconds in those of its leaves for which `coarse` says so.
fn in_micros(field: &FieldRef, coarse: &mut impl Iterator<Item = bool>) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::List(item) => DataType::List(in_micros(item, coarse)),
        DataType::LargeList(item) => DataType::LargeList(in_micros(item, coarse)),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(in_micros(item, coarse), *size),
        DataType::Map(entries, is_sorted) => DataType::Map(in_micros(entries, coarse), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| in_micros(field, coarse)).collect()),
        leaf => match (coarse.next(), leaf) {
            (Some(true), DataType::Timestamp(_, zone)) => DataType::Timestamp(TimeUnit::Microsecond, zone.clone()),
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

/// The metadata, if every chunk lies within the file and the rows add up.
fn checked(metadata: &ParquetMetaData, file_bytes: u64) -> Result<ParquetMetaData, ParquetError> {
    let disagreement = || ParquetError::General("its sizes disagree".into());
    let chunk = |chunk: &ColumnChunkMetaData| {
        // Some writers put 0 here for a chunk without a dictionary.
        let dictionary = chunk.dictionary_page_offset().filter(|&start| start != 0);
        let start = u64::try_from(dictionary.unwrap_or(chunk.data_page_offset())).ok();
        let end = start.zip(u64::try_from(chunk.compressed_size()).ok()).map(|(start, length)| start + length);
        if chunk.file_path().is_some_and(|path| !path.is_empty()) {
            return Err(ParquetError::General("it only describes other files; name their folder".into()));
        }
        end.filter(|&end| end <= file_bytes).ok_or_else(disagreement)?;
        chunk.clone().into_builder().set_dictionary_page_offset(dictionary).build()
    };
    let group = |group: &RowGroupMetaData| {
        let chunks = group.columns().iter().map(chunk).collect::<Result<_, _>>()?;
        group.clone().into_builder().set_column_metadata(chunks).build()
    };
    let rows = metadata
        .row_groups()
        .iter()
        .try_fold(0i64, |rows, group| rows.checked_add(group.num_rows()).filter(|&sum| sum >= rows));
    // Some writers leave the total at 0.
    if rows.is_none_or(|rows| ![0, rows].contains(&metadata.file_metadata().num_rows())) {
        return Err(disagreement());
    }
    let groups = metadata.row_groups().iter().map(group).collect::<Result<_, _>>()?;
    Ok(metadata.clone().into_builder().set_row_groups(groups).build())
}
