//! gzip and zstd around a file.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::output::Output;
use crate::{Error, Result, Staged, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn of_content(opening: &[u8]) -> Option<Self> {
        match opening {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a frame to skip, with which pzstd starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The unpacked content of a file, of which `consumed` counts the bytes.
    pub fn unpack(self, packed: impl Read + Send + 'static, consumed: Consumed) -> io::Result<impl Read + Send> {
        let decoder: Box<dyn Read + Send> = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Self::Zstd => Box::new(zstd::Decoder::new(packed)?),
        };
        Ok(Unpacking { packing: self, decoder, consumed, unpacked: 0 })
    }
}

/// How many bytes have been taken from a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Consumed(Arc<AtomicU64>);

impl Consumed {
    pub fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn counting(&self, reader: impl Read + Send + 'static) -> impl Read + Send + 'static {
        Counting(reader, self.clone())
    }
}

struct Counting<R>(R, Consumed);

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| _ = self.1.0.fetch_add(bytes as u64, Ordering::Relaxed))
    }
}

struct Unpacking {
    packing: Packing,
    decoder: Box<dyn Read + Send>,
    consumed: Consumed,
    unpacked: u64,
}

impl Read for Unpacking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = if self.packing == Packing::Gzip { "gzip" } else { "zstd" };
        let bytes = self.decoder.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!("the {name} file is damaged or cut off ({error}); fetch it again")),
        })?;
        self.unpacked += bytes as u64;
        limits::unpacking_problem(self.consumed.bytes(), self.unpacked)
            .map_or(Ok(bytes), |it| Err(io::Error::other(it)))
    }
}

/// An output of text, packed or not.
pub(crate) enum Packer {
    Plain(Output),
    Gzip(GzEncoder<Output>),
    Zstd(zstd::Encoder<'static, Output>),
}

impl Packer {
    pub fn new(output: Output, packing: Option<Packing>) -> Result<Self> {
        let name = output.name.clone();
        Ok(match packing {
            None => Self::Plain(output),
            Some(Packing::Gzip) => Self::Gzip(GzEncoder::new(output, flate2::Compression::default())),
            Some(Packing::Zstd) => {
                let mut encoder = zstd::Encoder::new(output, 0).map_err(Error::writing(&name))?;
                encoder.include_checksum(true).map_err(Error::writing(&name))?;
                Self::Zstd(encoder)
            }
        })
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Plain(output) => &output.name,
            Self::Gzip(encoder) => &encoder.get_ref().name,
            Self::Zstd(encoder) => &encoder.get_ref().name,
        }
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        let written = match self {
            Self::Plain(output) => output.write_all(bytes),
            Self::Gzip(encoder) => encoder.write_all(bytes),
            Self::Zstd(encoder) => encoder.write_all(bytes),
        };
        written.map_err(Error::writing(self.name()))
    }

    pub fn finish(self) -> Result<Staged> {
        let name = self.name().to_owned();
        let output = match self {
            Self::Plain(output) => Ok(output),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        };
        output.map_err(Error::writing(&name))?.finish()
    }
}
