//! Arrow IPC, as a file or as a stream.

use std::collections::BTreeMap;
use std::io::{BufWriter, Cursor};

use arrow_array::RecordBatch;
use arrow_ipc::CompressionType;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use missing_core::Table;

use super::edit::SharedDictionary;
use super::{Columns, Container};
use crate::guard::{damaged, guarded};
use crate::output::Output;
use crate::source::Input;
use crate::{Error, Format, Result, Staged, limits};

const FILE_MAGIC: &[u8] = b"ARROW1";

/// What an Arrow file has beside its schema and its batches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Envelope {
    codec: Option<CompressionType>,
    metadata: BTreeMap<String, String>,
}

pub(crate) fn read(mut input: Input) -> Result<Columns> {
    let bytes = input.read_all()?;
    let parse = || -> Result<_, ArrowError> {
        Ok(if bytes.starts_with(FILE_MAGIC) {
            blocks_within(&bytes).ok_or_else(|| ArrowError::IpcError("its sizes disagree".into()))?;
            let reader = FileReader::try_new(Cursor::new(&bytes), None)?;
            let metadata = reader.custom_metadata().clone().into_iter().collect();
            (reader.schema(), metadata, reader.collect::<Result<_, _>>()?)
        } else {
            let reader = StreamReader::try_new(&bytes[..], None)?;
            (reader.schema(), BTreeMap::new(), reader.collect::<Result<_, _>>()?)
        })
    };
    let name = &input.name;
    let (schema, metadata, batches): (SchemaRef, _, Vec<RecordBatch>) =
        guarded(name, Format::Arrow, || parse().map_err(|error| damaged(name, Format::Arrow, error)))?;
    limits::check_width(name, schema.fields().len())?;
    Table::check_height(batches.iter().map(RecordBatch::num_rows).fold(0, usize::saturating_add))?;
    Ok(Columns { schema, batches, container: Container::Ipc(Envelope { codec: codec(&bytes), metadata }) })
}

/// Whether the footer and all that it points to lie within the file. The reader takes them on trust.
fn blocks_within(file: &[u8]) -> Option<()> {
    let (rest, tail) = file.split_last_chunk()?;
    let footer = rest.get(rest.len().checked_sub(arrow_ipc::reader::read_footer_length(*tail).ok()?)?..)?;
    let footer = arrow_ipc::root_as_footer(footer).ok()?;
    let is_within = |block: &arrow_ipc::Block| {
        let parts = [block.offset(), block.metaDataLength().into(), block.bodyLength()];
        parts.iter().all(|&part| part >= 0) && parts.map(i128::from).iter().sum::<i128>() <= file.len() as i128
    };
    footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten().all(is_within).then_some(())
}

/// The codec of the first batch. A file holds a stream, after its magic and some padding.
fn codec(bytes: &[u8]) -> Option<CompressionType> {
    let mut rest = &bytes[bytes.iter().take(128).position(|&byte| byte == 0xff)?..];
    loop {
        let ([_, length], after) = (rest.first_chunk::<8>()?.as_chunks::<4>().0.try_into().ok()?, &rest[8..]);
        let (header, after) = after.split_at_checked(u32::from_le_bytes(length) as usize)?;
        let message = arrow_ipc::root_as_message(header).ok()?;
        if let Some(batch) = message.header_as_record_batch() {
            return Some(batch.compression()?.codec());
        }
        rest = after.get(usize::try_from(message.bodyLength()).ok()?..)?;
    }
}

pub fn write(
    mut output: Output,
    format: Format,
    envelope: &Envelope,
    schema: &SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch>>,
) -> Result<Staged> {
    let name = output.name.clone();
    let failed = |error: ArrowError| Error::failed_writing(&name, error);
    let options = IpcWriteOptions::default().try_with_compression(envelope.codec)?;
    let sink = BufWriter::new(&mut output);
    if format == Format::ArrowStream {
        let mut writer = StreamWriter::try_new_with_options(sink, schema, options).map_err(failed)?;
        for batch in batches {
            writer.write(&batch?).map_err(failed)?;
        }
        writer.finish().map_err(failed)?;
    } else {
        let mut writer = FileWriter::try_new_with_options(sink, schema, options).map_err(failed)?;
        envelope.metadata.iter().for_each(|(key, value)| writer.write_metadata(key, value));
        if schema.fields().iter().any(|field| matches!(field.data_type(), DataType::Dictionary(..))) {
            let batches = with_shared_dictionaries(batches.collect::<Result<_>>()?)?;
            batches.iter().try_for_each(|batch| writer.write(batch)).map_err(failed)?;
        } else {
            for batch in batches {
                writer.write(&batch?).map_err(failed)?;
            }
        }
        writer.finish().map_err(failed)?;
    }
    output.finish()
}

/// A file has one dictionary for each column, where a stream or Parquet may have one for each batch.
fn with_shared_dictionaries(batches: Vec<RecordBatch>) -> Result<Vec<RecordBatch>> {
    let Some(schema) = batches.first().filter(|_| batches.len() > 1).map(RecordBatch::schema) else {
        return Ok(batches);
    };
    let mut arrays: Vec<_> = batches.iter().map(|batch| batch.columns().to_vec()).collect();
    for (at, field) in schema.fields().iter().enumerate() {
        if matches!(field.data_type(), DataType::Dictionary(..)) {
            let shared = SharedDictionary::of(&arrays.iter().map(|arrays| arrays[at].clone()).collect::<Vec<_>>())?;
            for (arrays, keys) in arrays.iter_mut().zip(&shared.keys) {
                arrays[at] = shared.array(keys, field.data_type())?;
            }
        }
    }
    arrays.into_iter().map(|arrays| Ok(RecordBatch::try_new(schema.clone(), arrays)?)).collect()
}
