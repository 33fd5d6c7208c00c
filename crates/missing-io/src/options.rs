//! What the user declares about a file.

use std::str::FromStr;

use missing_core::settings::NonExhaustive;

use crate::error::refusal;
use crate::{Error, Format, Result};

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
///
/// A message that suggests one of these spells it as a flag: `--date-order` is `date_order`.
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
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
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
