//! A Parquet file on its way out, row group by row group.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::ColumnOrder;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::TypePtr;

use super::chunk::Chunk;
use crate::output::Output;
use crate::{Error, Result, Staged};

const BUFFER_BYTES: usize = 256 << 10;
/// After the column orders come the end of the metadata, its length and the magic.
const BYTES_AFTER_ORDERS: usize = 9;

pub struct ParquetOutput {
    name: String,
    writer: SerializedFileWriter<Buffered>,
}

impl ParquetOutput {
    pub fn new(output: Output, schema: TypePtr, properties: WriterProperties) -> Result<Self> {
        let name = output.name.clone();
        let buffered = Buffered { output, bytes: Vec::new(), holds_all: false };
        let writer = SerializedFileWriter::new(buffered, schema, Arc::new(properties));
        Ok(Self { writer: writer.map_err(|error| Error::failed_writing(&name, error))?, name })
    }

    pub fn push_group(&mut self, chunks: Vec<Chunk>) -> Result<()> {
        let push = || {
            let mut group = self.writer.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| group.append_column(&chunk.content, chunk.facts))?;
            group.close().map(drop)
        };
        push().map_err(|error| Error::failed_writing(&self.name, error))
    }

    /// Ends the file. `order_of` says by which order the statistics of a leaf are to be read.
    pub fn finish(mut self, order_of: impl Fn(usize) -> ColumnOrder) -> Result<Staged> {
        let leaves = self.writer.schema_descr().num_columns();
        self.writer.inner_mut().holds_all = true;
        let Buffered { mut output, mut bytes, .. } =
            self.writer.into_inner().map_err(|error| Error::failed_writing(&self.name, error))?;
        // The writer gives floats and INT96 the newest orders, for which most readers ignore the
        // statistics. Each order is a Thrift union of three bytes, whose first names it.
        let end = bytes.len() - BYTES_AFTER_ORDERS;
        for (leaf, order) in bytes[end - 3 * leaves..end].chunks_exact_mut(3).enumerate() {
            let is_newest =
                matches!(order_of(leaf), ColumnOrder::IEEE_754_TOTAL_ORDER | ColumnOrder::INT96_TIMESTAMP_ORDER);
            if !is_newest && matches!(order, [0x2c | 0x3c, 0, 0]) {
                order[0] = 0x1c;
            }
        }
        output.put(&bytes)?;
        output.finish()
    }
}

/// Joins the writer's small writes, and holds back the footer.
struct Buffered {
    output: Output,
    bytes: Vec<u8>,
    holds_all: bool,
}

impl Write for Buffered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() >= BUFFER_BYTES && !self.holds_all {
            self.output.write_all(&self.bytes)?;
            self.bytes.clear();
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
