//! Parquet and Arrow IPC. Their columns stay in arrow-rs, which keeps every type; the table gets
//! a view of them, and only new cells come back.

mod bridge;
mod edit;
mod ipc;
mod parquet;
mod schema;
mod selection;
mod shelf;
mod spool;

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::SchemaRef;
use missing_core::{RawColumn, Series};
use rayon::prelude::*;

pub(crate) use self::bridge::batches_of;
pub(crate) use self::ipc::read as read_ipc;
pub(crate) use self::parquet::{ParquetFile, ParquetReader, ParquetRewriter};
pub use self::selection::Selection;
pub(crate) use self::spool::Spool;
use crate::Result;

/// Some rows of a file, as it stores them.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
    pub container: Container,
}

/// The file around some columns.
#[derive(Clone, Debug)]
pub(crate) enum Container {
    Parquet {
        file: Arc<ParquetFile>,
        first_row: usize,
        /// Where each column stands among the file's.
        places: Arc<[usize]>,
    },
    Ipc(ipc::Envelope),
}

impl Columns {
    pub fn height(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// Whether the file has further columns, which only a Parquet file can take from it.
    pub fn is_partial(&self) -> bool {
        matches!(&self.container, Container::Parquet { file, places, .. } if places.len() < file.width())
    }

    /// The columns for a table.
    pub fn raw(&self) -> Result<Vec<RawColumn>> {
        let column = |(at, field)| Ok(bridge::series_of(Arc::as_ref(field), &self.chunks(at))?.into());
        self.schema.fields().par_iter().enumerate().map(column).collect()
    }

    fn chunks(&self, column: usize) -> Vec<ArrayRef> {
        self.batches.iter().map(|batch| batch.column(column).clone()).collect()
    }
}

/// Batches whose types may differ, as one series for each column.
pub(crate) fn joined(batches: Vec<RecordBatch>, name: &str) -> Result<Vec<Series>> {
    let mut types = spool::CommonTypes::default();
    batches.iter().try_for_each(|batch| types.widen_for(batch, name))?;
    let schema = types.schema();
    let batches = batches.iter().map(|batch| spool::conformed(batch, &schema)).collect::<Result<_>>()?;
    let columns = Columns { schema, batches, container: Container::Ipc(ipc::Envelope::default()) };
    Ok(columns.raw()?.into_iter().map(|column| column.series).collect())
}
