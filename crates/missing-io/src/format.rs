//! The file formats, and how a name or the first bytes tell them apart.

use std::path::Path;
use std::str::FromStr;

use memchr::memmem;

use crate::error::refusal;
use crate::packing::Packing;
use crate::{Error, Result};

/// The endings of each format, the usual one first.
const ENDINGS: [(Format, &[&str]); 13] = [
    (Format::Csv, &["csv"]),
    (Format::Tsv, &["tsv", "tab"]),
    (Format::JsonLines, &["jsonl", "ndjson"]),
    (Format::Parquet, &["parquet", "pq"]),
    (Format::Arrow, &["arrow", "ipc", "feather"]),
    (Format::ArrowStream, &["arrows"]),
    (Format::Xlsx, &["xlsx", "xlsm"]),
    (Format::Xls, &["xls"]),
    (Format::Ods, &["ods"]),
    (Format::Stata, &["dta"]),
    (Format::Spss, &["sav", "zsav"]),
    (Format::Sas, &["sas7bdat"]),
    (Format::Arff, &["arff"]),
];
const SAS_MAGIC: &[u8] = b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60\xb3\x14\x11\xcf";

/// What people take for a table and we do not read: its first bytes, its name and the next step.
const FOREIGN: [(&[u8], &str, &str); 16] = [
    (b"\xfd7zXZ", "compressed with xz", "unpack it, or pipe it in, as with `xzcat FILE |`"),
    (b"BZh91AY", "compressed with bzip2", "unpack it, or pipe it in, as with `bzcat FILE |`"),
    (b"7z\xbc\xaf", "a 7z archive", "unpack it"),
    (b"%PDF-", "a PDF document", SAVE_AS_TABLE),
    (b"SQLite format 3\0", "an SQLite database", SAVE_AS_TABLE),
    (b"\x89HDF", "an HDF5 file", SAVE_AS_TABLE),
    (b"Obj\x01", "an Avro file", SAVE_AS_TABLE),
    (b"FEA1\0", "a Feather file of version 1", SAVE_AS_TABLE),
    (b"PARE\x00", "an encrypted Parquet file", "decrypt it"),
    (b"X\n\0\0\0", "an R data file", SAVE_AS_TABLE),
    (b"RDX3\n", "an R workspace", SAVE_AS_TABLE),
    (b"RDX2\n", "an R workspace", SAVE_AS_TABLE),
    (b"\x93NUMPY", "a NumPy array", SAVE_AS_TABLE),
    (b"\x80\x04\x95", "a Python pickle", SAVE_AS_TABLE),
    (b"\x80\x05\x95", "a Python pickle", SAVE_AS_TABLE),
    (b"HEADER RECORD*******LIB", "a SAS transport file", SAVE_AS_TABLE),
];
const SAVE_AS_TABLE: &str = "save the table as CSV or Parquet";

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text with commas, semicolons or another separator.
    Csv,
    /// Text with tabs.
    Tsv,
    /// One JSON object on each line.
    JsonLines,
    /// Apache Parquet.
    Parquet,
    /// An Arrow IPC file, also called Feather.
    Arrow,
    /// An Arrow IPC stream.
    ArrowStream,
    /// An Excel workbook.
    Xlsx,
    /// An Excel 97 workbook; read only.
    Xls,
    /// An OpenDocument spreadsheet; read only.
    Ods,
    /// Stata's `.dta`.
    Stata,
    /// SPSS's `.sav` and `.zsav`.
    Spss,
    /// SAS's `.sas7bdat`; read only.
    Sas,
    /// Weka's format; read only.
    Arff,
}

impl Format {
    /// The format that a file's ending names, not counting `.gz` or `.zst`.
    pub fn of_path(path: &Path) -> Option<Self> {
        ending(path)?.parse().ok()
    }

    /// The usual ending of a file, which is also how an option names the format.
    pub fn ending(self) -> &'static str {
        ENDINGS.iter().find(|(format, _)| *format == self).map_or("", |(_, endings)| endings[0])
    }

    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::JsonLines => "JSON Lines",
            Self::Parquet => "Parquet",
            Self::Arrow | Self::ArrowStream => "Arrow",
            Self::Xlsx => "xlsx",
            Self::Xls => "xls",
            Self::Ods => "ods",
            Self::Stata => "Stata",
            Self::Spss => "SPSS",
            Self::Sas => "SAS",
            Self::Arff => "ARFF",
        }
    }

    pub(crate) fn is_delimited(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    pub(crate) fn is_text(self) -> bool {
        self.is_delimited() || self == Self::JsonLines
    }

    pub(crate) fn is_workbook(self) -> bool {
        matches!(self, Self::Xlsx | Self::Xls | Self::Ods)
    }

    pub(crate) fn is_written(self) -> bool {
        !matches!(self, Self::Xls | Self::Ods | Self::Sas | Self::Arff)
    }

    pub(crate) fn delimiter(self) -> u8 {
        if self == Self::Tsv { b'\t' } else { b',' }
    }

    /// The format that the first bytes of a file show.
    pub(crate) fn of_content(opening: &[u8]) -> Option<Self> {
        let text = opening.strip_prefix("\u{feff}".as_bytes()).unwrap_or(opening);
        let is_content = |line: &&[u8]| !line.is_empty() && !line.starts_with(b"%");
        let first_line = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).find(is_content).unwrap_or_default();
        Some(match opening {
            // A column may be called PAR1, but no control character follows its name.
            [b'P', b'A', b'R', b'1', 0x15 | 0x19 | 0x26, ..] => Self::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Self::Arrow,
            [0xff, 0xff, 0xff, 0xff, ..] => Self::ArrowStream,
            [b'P', b'K', 3, 4, rest @ ..] if memmem::find(rest, b"opendocument.spreadsheet").is_some() => Self::Ods,
            [b'P', b'K', 3, 4, ..] => Self::Xlsx,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Xls,
            [b'$', b'F', b'L', b'2' | b'3', b'@', ..] => Self::Spss,
            // Before release 117: the release, the byte order and a file type of 1.
            [102..=115, 1 | 2, 1, ..] => Self::Stata,
            _ if opening.starts_with(b"<stata_dta>") => Self::Stata,
            _ if opening.starts_with(SAS_MAGIC) => Self::Sas,
            _ if first_line.get(..10).is_some_and(|word| word.eq_ignore_ascii_case(b"@relation ")) => Self::Arff,
            _ if starts_json(text) => Self::JsonLines,
            _ => return None,
        })
    }
}

/// Whether a text opens an object with a key, alone or in an array.
fn starts_json(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let object = text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start();
    let key = object.strip_prefix(b"{").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""));
    let after_key = key.and_then(|key| key.splitn(2, |&byte| byte == b'"').nth(1));
    after_key.is_some_and(|rest| rest.trim_ascii_start().starts_with(b":"))
}

/// What is wrong with a file that shows no format of ours, if it cannot be text either.
pub(crate) fn foreign(opening: &[u8]) -> Option<String> {
    if let Some((_, what, step)) = FOREIGN.iter().find(|(magic, ..)| opening.starts_with(magic)) {
        return Some(format!("the file is {what}, which is not read; {step}"));
    }
    // Text in any encoding has few of these. NULs are left out, since UTF-16 has many.
    let controls = opening.iter().filter(|byte| matches!(byte, 1..=8 | 14..=25)).count();
    (controls * 25 > opening.len() && encoding_rs::Encoding::for_bom(opening).is_none()).then(|| {
        format!("the file is neither text nor of a known format; {SAVE_AS_TABLE}, or name its format with --format")
    })
}

/// The ending of a name in lower case, not counting `.gz` or `.zst`.
pub(crate) fn ending(path: &Path) -> Option<String> {
    let name = if Packing::of_path(path).is_some() { Path::new(path.file_stem()?) } else { path };
    Some(name.extension()?.to_str()?.to_lowercase())
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = ENDINGS.iter().find(|(_, endings)| endings.contains(&&*name.to_lowercase()));
        found.map(|&(format, _)| format).ok_or_else(|| {
            let usual = ENDINGS.map(|(format, _)| format.ending());
            refusal("the format", &format!("one of {}", usual.join(", ")), name)
        })
    }
}
