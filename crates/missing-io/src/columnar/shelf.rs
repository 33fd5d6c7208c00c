//! Holds batches until a file can be written: in memory at first, then on the disk.
//!
//! A file has one type for each column, and the last batch may still need a wider one.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::PathBuf;

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use super::parquet::read_at;
use crate::output::Output;
use crate::{Error, Result};

const MOST_BYTES_IN_MEMORY: usize = 32 << 20;

pub struct Shelf {
    name: String,
    folder: PathBuf,
    /// The places of the first batches in the scratch file.
    stored: Vec<(u64, usize)>,
    scratch: Option<File>,
    held: Vec<RecordBatch>,
    held_bytes: usize,
}

impl Shelf {
    pub fn beside(output: &Output) -> Self {
        let (name, folder) = (output.name.clone(), output.scratch_folder());
        Self { name, folder, stored: Vec::new(), scratch: None, held: Vec::new(), held_bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.stored.len() + self.held.len()
    }

    /// Adds a batch, and returns its number.
    pub fn put(&mut self, batch: RecordBatch) -> usize {
        self.held_bytes += batch.get_array_memory_size();
        self.held.push(batch);
        self.len() - 1
    }

    pub fn get(&self, number: usize) -> Result<RecordBatch> {
        let Some((scratch, &(start, length))) = self.scratch.as_ref().zip(self.stored.get(number)) else {
            return Ok(self.held[number - self.stored.len()].clone());
        };
        let bytes = read_at(scratch, start, length).map_err(Error::writing(&self.name))?;
        let batch = StreamReader::try_new(&bytes[..], None)?.next();
        Ok(batch.ok_or_else(|| Error::failed_writing(&self.name, "a scratch file is cut off"))??)
    }

    /// Moves what is held to the disk if it is much. It is called before more comes, so a table
    /// that is written at once never goes there.
    pub fn make_room(&mut self) -> Result<()> {
        if self.held_bytes <= MOST_BYTES_IN_MEMORY {
            return Ok(());
        }
        self.store().map_err(|error| Error::failed_writing(&self.name, error))
    }

    fn store(&mut self) -> Result<(), ArrowError> {
        let scratch = match self.scratch.take() {
            Some(scratch) => self.scratch.insert(scratch),
            None => self.scratch.insert(tempfile::tempfile_in(&self.folder)?),
        };
        for batch in self.held.drain(..) {
            let start = scratch.stream_position()?;
            let mut writer = StreamWriter::try_new(BufWriter::new(&mut *scratch), batch.schema_ref())?;
            writer.write(&batch)?;
            writer.into_inner()?.flush()?;
            self.stored.push((start, (scratch.stream_position()? - start) as usize));
        }
        self.held_bytes = 0;
        Ok(())
    }
}
