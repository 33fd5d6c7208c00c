//! What a column holds, and the units of its values.

use polars_core::prelude::{DataType, TimeUnit};
use serde::{Deserialize, Serialize};

/// What a column holds, and so what its `f64` values mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Numbers with fractions.
    Number,
    /// Whole numbers, whatever type stores them.
    Integer,
    /// The labels `true` and `false`; values are codes, as for a category.
    Boolean,
    /// Labels; values are positions in [`ColumnSpec::levels`](crate::ColumnSpec::levels).
    Categorical,
    /// Days since 1970-01-01.
    Date,
    /// Seconds since 1970-01-01 UTC.
    DateTime,
    /// Seconds since midnight.
    Time,
    /// A length of time in seconds.
    Duration,
    /// Lists, structs and bytes: carried through, never used.
    Other,
}

impl Kind {
    /// Whether values are codes of labels.
    pub fn is_label(self) -> bool {
        matches!(self, Self::Boolean | Self::Categorical)
    }

    /// Whether values are plain numbers, not times.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Integer)
    }

    /// Whether values can be averaged: numbers, dates and times.
    pub fn is_quantity(self) -> bool {
        !self.is_label() && self != Self::Other
    }

    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Integer => "integer",
            Self::Boolean => "boolean",
            Self::Categorical => "category",
            Self::Date => "date",
            Self::DateTime => "timestamp",
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Other => "other",
        }
    }

    /// How a value of this kind is written, in words that follow "must be".
    pub fn bound_description(self) -> &'static str {
        match self {
            Self::Number | Self::Integer | Self::Duration => "a number",
            Self::Date | Self::DateTime => "a date such as 2031-03-01",
            Self::Time => "a time such as 14:30:00",
            Self::Boolean | Self::Categorical | Self::Other => "left out, since the column holds no numbers",
        }
    }
}

/// How many stored units of a time type make one of our units.
pub(crate) fn ticks(dtype: &DataType) -> f64 {
    match dtype {
        DataType::Datetime(unit, _) | DataType::Duration(unit) => match unit {
            TimeUnit::Milliseconds => 1e3,
            TimeUnit::Microseconds => 1e6,
            TimeUnit::Nanoseconds => 1e9,
        },
        DataType::Time => 1e9,
        _ => 1.0,
    }
}
