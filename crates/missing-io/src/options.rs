//! What the user declares about a file.

use std::path::Path;
use std::str::FromStr;

use crate::{Error, Result};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Text with commas, semicolons or another separator.
    Csv,
    /// Text with tabs.
    Tsv,
    /// Apache Parquet.
    Parquet,
    /// Arrow IPC, also called Feather.
    Arrow,
    /// An Excel workbook.
    Xlsx,
    /// An Excel 97 workbook; read only.
    Xls,
    /// An OpenDocument spreadsheet; read only.
    Ods,
    /// Weka's format; read only.
    Arff,
}

impl Format {
    /// The format that a file's ending names.
    pub fn of_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
            Self::Xlsx => "xlsx",
            Self::Xls => "xls",
            Self::Ods => "ods",
            Self::Arff => "ARFF",
        }
    }

    pub(crate) fn is_delimited(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    pub(crate) fn is_workbook(self) -> bool {
        matches!(self, Self::Xlsx | Self::Xls | Self::Ods)
    }

    pub(crate) fn delimiter(self) -> u8 {
        if self == Self::Tsv { b'\t' } else { b',' }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name.to_lowercase().as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "parquet" | "pq" => Self::Parquet,
            "arrow" | "arrows" | "ipc" | "feather" => Self::Arrow,
            "xlsx" | "xlsm" => Self::Xlsx,
            "xls" => Self::Xls,
            "ods" => Self::Ods,
            "arff" => Self::Arff,
            _ => return Err(refusal("the format", "csv, tsv, parquet, arrow, xlsx, xls, ods or arff", name)),
        })
    }
}

/// How to read a date such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// As 1 February.
    DayFirst,
    /// As 2 January.
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err(refusal("the date order", "dmy or mdy", name)),
        }
    }
}

/// Where the column names stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Header {
    /// Wherever they are found.
    #[default]
    Auto,
    /// Nowhere: the columns are called `column_1`, `column_2` and so on.
    None,
    /// On this line, or this row of a sheet, from 1. The data starts right below.
    Line(usize),
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match (name.to_lowercase().as_str(), name.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("none", _) => Ok(Self::None),
            (_, Ok(line @ 1..)) => Ok(Self::Line(line)),
            _ => Err(refusal("the header", "auto, none or a line number from 1", name)),
        }
    }
}

/// How to read a file. What is left open is found from the file itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format, if the file's first bytes and its ending do not tell.
    pub format: Option<Format>,
    /// The field separator of a text file.
    pub delimiter: Option<char>,
    /// The decimal mark: a point or a comma.
    pub decimal: Option<char>,
    /// The label of an encoding, such as `windows-1252`, for text that has no byte-order mark.
    pub encoding: Option<String>,
    /// The sheet of a workbook, by name or by position from 1.
    pub sheet: Option<String>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
    /// Where the column names stand.
    pub header: Header,
}

impl ReadOptions {
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(mark) = self.decimal.filter(|mark| !matches!(mark, '.' | ',')) {
            return Err(refusal("the decimal mark", "a point or a comma", &mark.to_string()));
        }
        self.delimiter.map_or(Ok(()), |delimiter| parse_delimiter(&delimiter.to_string()).map(drop))
    }
}

/// Reads a field separator as users type it: `;`, `tab`, `\t` or `space`.
pub fn parse_delimiter(written: &str) -> Result<char> {
    match (written, written.as_bytes()) {
        ("tab" | "\\t", _) => Ok('\t'),
        ("space", _) => Ok(' '),
        ("comma", _) => Ok(','),
        ("semicolon", _) => Ok(';'),
        (_, &[byte]) if !byte.is_ascii_alphanumeric() && !b"\"\r\n\0".contains(&byte) => Ok(byte.into()),
        _ => Err(refusal("the delimiter", "one ASCII punctuation mark, tab or space", written)),
    }
}

fn refusal(name: &str, allowed: &str, received: &str) -> Error {
    missing_core::Error::parameter(name, allowed, format!("{received:?}")).into()
}
