//! The bytes of a file, which all threads read at once.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::source::Input;
use crate::stamp::Version;
use crate::{Error, Result};

/// Enough for the header of a page.
const HEADER_BYTES: usize = 1 << 10;
const COPY_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
pub struct Content {
    store: Store,
    length: u64,
    buffer_bytes: usize,
}

#[derive(Clone, Debug)]
enum Store {
    File(Arc<File>, Version),
    Memory(Bytes),
}

impl Content {
    pub fn of(input: &mut Input) -> Result<Self> {
        let Some(path) = &input.regular_file else { return Ok(input.read_all()?.into()) };
        let file = File::open(path).map_err(Error::reading(&input.name))?;
        let facts = file.metadata().map_err(Error::reading(&input.name))?;
        Ok(Self {
            store: Store::File(file.into(), Version::of(&facts)),
            length: facts.len(),
            buffer_bytes: HEADER_BYTES,
        })
    }

    /// The same content for a reader that goes through long runs of it.
    pub fn for_copying(&self, bytes: usize) -> Self {
        Self { buffer_bytes: bytes.min(COPY_BYTES), ..self.clone() }
    }

    pub fn has_changed(&self) -> bool {
        matches!(&self.store, Store::File(file, version) if file.metadata().is_ok_and(|now| Version::of(&now) != *version))
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len() as u64, store: Store::Memory(bytes.into()), buffer_bytes: 0 }
    }
}

impl Length for Content {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Content {
    type T = Box<dyn Read + Send>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(match &self.store {
            Store::File(file, _) => Box::new(BufReader::with_capacity(self.buffer_bytes, At(file.clone(), start))),
            Store::Memory(bytes) => Box::new(bytes.get_read(start)?),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("a part lies past the end".into()));
        }
        match &self.store {
            Store::File(file, _) => Ok(read_at(file, start, length)?.into()),
            Store::Memory(bytes) => bytes.get_bytes(start, length),
        }
    }
}

pub fn read_at(file: &File, start: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    At(file, start).read_exact(&mut bytes).map(|()| bytes)
}

/// A reader with its own position, which the clones of a file would share.
struct At<F>(F, u64);

impl<F: std::borrow::Borrow<File>> Read for At<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(self.0.borrow(), buffer, self.1);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(self.0.borrow(), buffer, self.1);
        read.inspect(|&bytes| self.1 += bytes as u64)
    }
}
