//! What Stata, SPSS and SAS files have in common.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::{spss, stata};

pub const SECONDS_A_DAY: f64 = 86_400.0;
/// Stata and SAS count from 1960.
pub const DAYS_FROM_1960_TO_1970: f64 = 3653.0;

#[derive(Clone, Debug)]
pub(crate) struct Dataset {
    pub label: String,
    pub height: usize,
    pub encoding: &'static Encoding,
    pub variables: Vec<Variable>,
    pub home: Home,
}

/// The rest of the file that a dataset was read from.
#[derive(Clone, Debug)]
pub enum Home {
    None,
    Stata(Arc<stata::Frame>),
    Spss(Arc<spss::Dictionary>),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub label: String,
    pub cells: VariableCells,
    pub scale: Scale,
    /// By code, which may be a [`tagged`] gap.
    pub value_labels: Vec<(f64, String)>,
    /// The codes and the texts that are declared to be gaps.
    pub missing: Vec<RangeInclusive<f64>>,
    pub missing_texts: Vec<Vec<u8>>,
    /// Its place in the home file.
    pub origin: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum VariableCells {
    /// NaN is a gap.
    Numbers(Vec<f64>),
    /// In the dataset's encoding, in which real files are not always valid. A blank is a gap.
    Texts(Vec<Vec<u8>>),
}

/// What the numbers of a variable stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Plain,
    /// Numbers in single precision.
    Single,
    Date(Clock),
    Timestamp(Clock),
    Duration(Clock),
}

/// How a format counts time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// The number for the start of 1970, or for no time at all.
    pub zero: f64,
    pub ticks_a_day: f64,
}

impl Clock {
    pub const SECONDS: Self = Self { zero: 0.0, ticks_a_day: SECONDS_A_DAY };

    pub fn seconds(self, stored: f64) -> f64 {
        (stored - self.zero) * SECONDS_A_DAY / self.ticks_a_day
    }

    pub fn stored(self, seconds: f64) -> f64 {
        let ticks =
            if self.ticks_a_day == SECONDS_A_DAY { seconds } else { seconds * self.ticks_a_day / SECONDS_A_DAY };
        // Stata's clock has whole milliseconds.
        self.zero + if self.ticks_a_day > SECONDS_A_DAY { ticks.round() } else { ticks }
    }
}

impl Scale {
    pub fn clock(self) -> Option<Clock> {
        match self {
            Self::Plain | Self::Single => None,
            Self::Date(clock) | Self::Timestamp(clock) | Self::Duration(clock) => Some(clock),
        }
    }
}

impl Variable {
    pub fn new(name: &str, cells: VariableCells, scale: Scale) -> Self {
        let (value_labels, missing, missing_texts) = Default::default();
        Self {
            name: name.into(),
            label: String::new(),
            cells,
            scale,
            value_labels,
            missing,
            missing_texts,
            origin: None,
        }
    }

    pub fn is_missing(&self, code: f64) -> bool {
        code.is_nan() || self.missing.iter().any(|range| range.contains(&code))
    }

    /// The longest text, in bytes.
    pub fn longest(&self) -> usize {
        if let VariableCells::Texts(texts) = &self.cells { texts.iter().map(Vec::len).max().unwrap_or(0) } else { 0 }
    }
}

impl Dataset {
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.encoding.decode_without_bom_handling(bytes).0
    }

    /// As many whole characters as fit into `most` bytes.
    pub fn encode_within(&self, text: &str, most: usize) -> Vec<u8> {
        let ends = text.char_indices().map(|(at, _)| at).chain([text.len()]).rev().filter(|&end| end <= 4 * most);
        ends.map(|end| self.encoding.encode(&text[..end]).0)
            .find(|bytes| bytes.len() <= most)
            .unwrap_or_default()
            .into()
    }
}

/// Stata's gaps `.a` to `.z` as 1 to 26, and its plain one as 0, in the payload of a NaN.
pub fn tagged(tag: u8) -> f64 {
    f64::from_bits(f64::NAN.to_bits() | u64::from(tag))
}

pub fn tag_of(gap: f64) -> u8 {
    Some(gap.to_bits() as u8).filter(|&tag| tag <= 26).unwrap_or(0)
}

/// A key for a code, in which each tagged gap differs and the two zeros do not.
pub fn key(code: f64) -> u64 {
    if code.is_nan() { tagged(tag_of(code)) } else { code + 0.0 }.to_bits()
}
