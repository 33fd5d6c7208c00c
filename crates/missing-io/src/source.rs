//! Where a table comes from, and which format it is in.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::packing::{Consumed, Packing};
use crate::stamp::Stamp;
use crate::{Error, Format, ReadOptions, Result, format};

const OPENING_BYTES: u64 = 16 << 10;

/// Where a table comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file, a named pipe, or a folder of parts.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// A file that is already in memory.
    Bytes {
        /// Its name, for its ending and for messages.
        name: String,
        /// Its content.
        bytes: Vec<u8>,
    },
}

impl Source {
    /// A path as on a command line: `-` is standard input.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") { Self::Stdin } else { Self::Path(path.into()) }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.path().filter(|path| path.is_dir())
    }

    /// The size, if the source can be read more than once.
    pub(crate) fn size(&self) -> Option<u64> {
        match self {
            Self::Path(path) => path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
            Self::Stdin => None,
            Self::Bytes { bytes, .. } => Some(bytes.len() as u64),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
            Self::Bytes { name, .. } => f.write_str(name),
        }
    }
}

/// An open source whose format is known.
pub(crate) struct Input {
    pub name: String,
    pub format: Format,
    /// Whether the user or the file's ending named the format.
    pub is_named: bool,
    pub packing: Option<Packing>,
    /// The size of the file as it is stored, and how much of that has been read.
    pub size: Option<u64>,
    pub consumed: Consumed,
    pub opening: Vec<u8>,
    pub reader: Box<dyn Read + Send>,
    /// The path, if the content can be read again and at any place.
    pub regular_file: Option<PathBuf>,
    pub stamp: Option<Stamp>,
}

impl Input {
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        options.check()?;
        let (name, size, consumed) = (source.to_string(), source.size(), Consumed::default());
        let path = source.path().filter(|_| size.is_some());
        let stamp = path.and_then(Stamp::of);
        let stored: Box<dyn Read + Send> = match source {
            Source::Path(path) => Box::new(File::open(path).map_err(Error::reading(&name))?),
            Source::Stdin => Box::new(io::stdin()),
            Source::Bytes { bytes, .. } => Box::new(Cursor::new(bytes.clone())),
        };
        let (mut opening, mut reader) = peek(consumed.counting(stored), &name)?;
        let packing = Packing::of_content(&opening);
        if let Some(packing) = packing {
            let unpacked = packing.unpack(reader, consumed.clone()).map_err(Error::reading(&name))?;
            (opening, reader) = peek(unpacked, &name)?;
        }
        let by_ending = Format::of_path(Path::new(&name));
        let shown = options.format.or_else(|| Format::of_content(&opening));
        if shown.is_none()
            && options.encoding.is_none()
            && options.delimiter.is_none()
            && by_ending.is_none_or(Format::is_text)
            && let Some(problem) = format::foreign(&opening)
        {
            return Err(Error::invalid(name, problem));
        }
        let format = shown.or(by_ending).unwrap_or(Format::Csv);
        let is_named = options.format.or(by_ending) == Some(format);
        let regular_file = path.filter(|_| packing.is_none()).map(Path::to_owned);
        Ok(Self { name, format, is_named, packing, size, consumed, opening, reader, regular_file, stamp })
    }

    pub fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.read_to_end(&mut bytes).map_err(Error::reading(&self.name))?;
        Ok(bytes)
    }
}

/// The first bytes, and a reader that still has them.
fn peek(mut reader: impl Read + Send + 'static, name: &str) -> Result<(Vec<u8>, Box<dyn Read + Send>)> {
    let mut opening = Vec::new();
    reader.by_ref().take(OPENING_BYTES).read_to_end(&mut opening).map_err(Error::reading(name))?;
    if opening.is_empty() {
        return Err(empty(name));
    }
    Ok((opening.clone(), Box::new(Cursor::new(opening).chain(reader))))
}

pub(crate) fn empty(name: &str) -> Error {
    Error::invalid(name, "there is no table: it is empty; check the step that wrote it")
}
