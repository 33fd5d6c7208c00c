//! From Arrow batches to a new Parquet file.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter, add_encoded_arrow_schema_to_metadata};
use parquet::basic::{ColumnOrder, Compression};
use parquet::data_type::ByteArrayType;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::{SchemaDescriptor, TypePtr};
use rayon::prelude::*;

use super::ParquetFile;
use super::chunk::Chunk;
use super::leaf::Leaf;
use super::output::ParquetOutput;
use super::stored::Stored;
use crate::columnar::bridge::BATCH_ROWS;
use crate::columnar::edit::SharedDictionary;
use crate::output::Output;
use crate::{Error, Result, Staged};

const ROW_GROUP_BYTES: usize = 64 << 20;
/// A dictionary that outgrows this is of measurements, which plain pages hold better and faster.
const DICTIONARY_BYTES: usize = 128 << 10;

pub fn write(output: Output, schema: &SchemaRef, batches: impl Iterator<Item = Result<RecordBatch>>) -> Result<Staged> {
    let types = schema.fields().iter().map(|field| parquet_type(field, &output.name)).collect::<Result<_>>()?;
    let root = parquet::schema::types::Type::group_type_builder("schema").with_fields(types).build();
    let mut entries: Vec<KeyValue> =
        schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone())).collect();
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    let mut properties = WriterProperties::builder().set_key_value_metadata(Some(entries)).build();
    add_encoded_arrow_schema_to_metadata(schema, &mut properties);
    let (root, name) = (root.map_err(|error| output.failed(error))?, output.name.clone());
    let mut file = ParquetOutput::new(output, root.into(), properties)?;
    let settings = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_dictionary_page_size_limit(DICTIONARY_BYTES);
    let (mut group, mut rows, mut bytes) = (Vec::new(), 0, 0);
    let mut batches = batches.peekable();
    while let Some(batch) = batches.next().transpose()? {
        (rows, bytes) = (rows + batch.num_rows(), bytes + batch.get_array_memory_size());
        group.push(batch);
        if rows > 0 && (rows >= BATCH_ROWS || bytes >= ROW_GROUP_BYTES || batches.peek().is_none()) {
            let column = |(at, field): (usize, &FieldRef)| {
                let arrays: Vec<ArrayRef> = group.iter().map(|batch| batch.column(at).clone()).collect();
                new_chunks(field, &arrays, settings.clone(), &name)
            };
            let columns: Vec<Vec<Chunk>> = schema.fields().par_iter().enumerate().map(column).collect::<Result<_>>()?;
            file.push_group(columns.into_iter().flatten().collect())?;
            (group, rows, bytes) = (Vec::new(), 0, 0);
        }
    }
    file.finish(|_| ColumnOrder::UNDEFINED)
}

pub fn parquet_type(field: &FieldRef, name: &str) -> Result<TypePtr> {
    Ok(descriptor(field).map_err(|error| unstorable(field, name, error))?.root_schema().get_fields()[0].clone())
}

/// The chunks of a column that no Parquet file has yet: one for each of its leaves.
pub fn new_chunks(
    field: &FieldRef,
    arrays: &[ArrayRef],
    settings: WriterPropertiesBuilder,
    name: &str,
) -> Result<Vec<Chunk>> {
    let failed = |error| unstorable(field, name, error);
    if matches!(field.data_type(), DataType::Dictionary(_, labels) if labels.is_string()) {
        let (shared, column) = (SharedDictionary::of(arrays)?, descriptor(field).map_err(failed)?.column(0));
        let labels: Vec<_> = ByteArrayType::cells(&shared.values, &column)?.into_iter().flatten().collect();
        let keys = shared.keys.iter().flat_map(|keys| keys.as_primitive::<Int64Type>());
        let cells =
            Leaf::<ByteArrayType>::flat(keys.map(|key| Some(labels[key? as usize].clone())), field.is_nullable());
        return Ok(vec![Chunk::encoded(column, settings, &cells, &labels).map_err(failed)?]);
    }
    // A file of this column alone has just the chunks that are wanted.
    let alone = || {
        let schema = Arc::new(Schema::new([field.clone()]));
        let options = ArrowWriterOptions::new().with_properties(settings.set_max_row_group_row_count(None).build());
        let mut writer = ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?;
        for array in arrays {
            writer.write(&RecordBatch::try_new(schema.clone(), vec![array.clone()])?)?;
        }
        ParquetFile::load(name, writer.into_inner()?.into())
    };
    let file = alone().map_err(failed)?;
    Ok(file
        .groups()
        .flat_map(|group| file.leaves(0).map(move |leaf| (group, leaf)))
        .map(|(group, leaf)| Chunk::copied(&file, group, leaf))
        .collect())
}

fn descriptor(field: &FieldRef) -> Result<SchemaDescriptor, ParquetError> {
    let schema = Schema::new([field.clone()]);
    if schema.flattened_fields().iter().any(|field| matches!(field.data_type(), DataType::Union(..))) {
        return Err(ParquetError::General("it is a union".into()));
    }
    ArrowSchemaConverter::new().convert(&schema)
}

fn unstorable(field: &FieldRef, name: &str, cause: ParquetError) -> Error {
    Error::invalid(name, format!("Parquet cannot store column {:?} ({cause}); write Arrow", field.name()))
}
