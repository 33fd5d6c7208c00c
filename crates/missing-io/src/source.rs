//! Where a table comes from, and which format it is in.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use polars_io::mmap::MmapBytesReader;

use crate::{Error, Format, ReadOptions, Result};

const OPENING_BYTES: u64 = 16 << 10;
const COMPRESSED: [&[u8]; 4] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh91AY"];

/// Where a table comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file or a named pipe.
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
    pub size: Option<u64>,
    pub opening: Vec<u8>,
    pub reader: Box<dyn Read + Send>,
    /// The path, if the content can be read again and at any place.
    pub regular_file: Option<PathBuf>,
}

impl Input {
    pub fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        options.check()?;
        let name = source.to_string();
        let mut rest: Box<dyn Read + Send> = match source {
            Source::Path(path) => Box::new(File::open(path).map_err(Error::reading(&name))?),
            Source::Stdin => Box::new(io::stdin()),
            Source::Bytes { bytes, .. } => Box::new(Cursor::new(bytes.clone())),
        };
        let mut opening = Vec::new();
        rest.by_ref().take(OPENING_BYTES).read_to_end(&mut opening).map_err(Error::reading(&name))?;
        if opening.is_empty() {
            return Err(empty(&name));
        }
        if COMPRESSED.iter().any(|magic| opening.starts_with(magic)) {
            return Err(Error::invalid(
                name,
                "the file is compressed; unpack it, or pipe it in, as with `zcat FILE |`",
            ));
        }
        let by_ending = Format::of_path(Path::new(&name));
        let format = options.format.or(by_content(&opening)).or(by_ending).unwrap_or(Format::Csv);
        let size = source.size();
        Ok(Self {
            format,
            is_named: options.format.or(by_ending) == Some(format),
            size,
            reader: Box::new(Cursor::new(opening.clone()).chain(rest)),
            opening,
            regular_file: source.path().filter(|_| size.is_some()).map(Path::to_owned),
            name,
        })
    }

    pub fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.read_to_end(&mut bytes).map_err(Error::reading(&self.name))?;
        Ok(bytes)
    }

    /// The content for a reader that jumps about in it.
    pub fn seekable(&mut self) -> Result<Box<dyn MmapBytesReader>> {
        Ok(match &self.regular_file {
            Some(path) => Box::new(File::open(path).map_err(Error::reading(&self.name))?),
            None => Box::new(Cursor::new(self.read_all()?)),
        })
    }
}

pub(crate) fn empty(name: &str) -> Error {
    Error::invalid(name, "there is no table: it is empty; check the step that wrote it")
}

fn by_content(opening: &[u8]) -> Option<Format> {
    let is_content = |line: &&[u8]| !line.is_empty() && !line.starts_with(b"%");
    let first_line = opening.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).find(is_content).unwrap_or_default();
    match opening {
        // A column may be called PAR1, but no control character follows its name.
        [b'P', b'A', b'R', b'1', 0x15 | 0x19 | 0x26, ..] => Some(Format::Parquet),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => Some(Format::Arrow),
        [b'P', b'K', 3, 4, rest @ ..] => Some(if memchr::memmem::find(rest, b"opendocument.spreadsheet").is_some() {
            Format::Ods
        } else {
            Format::Xlsx
        }),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Format::Xls),
        _ => first_line.get(..10).filter(|word| word.eq_ignore_ascii_case(b"@relation ")).map(|_| Format::Arff),
    }
}
