//! The hundred years in which the two-digit years of a column lie.

use chrono::{DateTime, Datelike};
use missing_core::{ColumnSpec, Kind, text};

/// Two-digit years below this are in the 2000s, as in POSIX.
pub const FIRST_YEAR_OF_1900S: u32 = 69;

/// By its first year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Century(i32);

impl Default for Century {
    fn default() -> Self {
        Self(1900 + FIRST_YEAR_OF_1900S as i32)
    }
}

impl Century {
    /// The usual one, unless that tears the years apart, as it does those from 45 to 85. Then it
    /// starts after their longest break.
    pub fn of(micros: impl Iterator<Item = f64>) -> Self {
        let years: std::collections::BTreeSet<i32> = micros.filter_map(|micros| year(micros / 1e6)).collect();
        let (Some(&first), Some(&last)) = (years.first(), years.last()) else { return Self::default() };
        let breaks = years.iter().zip(years.iter().skip(1)).map(|(before, after)| (after - before, *after));
        match breaks.max() {
            Some((length, after)) if length > first + 100 - last && after > 2000 => Self(after - 100),
            _ => Self::default(),
        }
    }

    /// One that holds the dates of a fitted column, with the most room for later ones.
    pub fn of_fitted(spec: &ColumnSpec) -> Self {
        let seconds_a_value = if spec.kind == Kind::Date { 86_400.0 } else { 1.0 };
        let years = spec.range.and_then(|(low, high)| year(low * seconds_a_value).zip(year(high * seconds_a_value)));
        match years.filter(|&(first, last)| first < Self::default().0 && last - first < 100) {
            Some((first, last)) => Self(first - (99 - (last - first)) / 2),
            None => Self::default(),
        }
    }

    /// A moment that was read in the usual century, in this one.
    pub fn moved(self, micros: i64) -> i64 {
        let moved = |time: DateTime<_>| time.with_year(self.0 + (time.year() - self.0).rem_euclid(100));
        DateTime::from_timestamp_micros(micros).and_then(moved).map_or(micros, |time| time.timestamp_micros())
    }

    pub fn note(self) -> String {
        format!(
            "its two-digit years are read as {} to {}; if that is wrong, save them with four digits",
            self.0,
            self.0 + 99
        )
    }
}

fn year(seconds: f64) -> Option<i32> {
    text::instant(seconds).filter(|_| !seconds.is_nan()).map(|time| time.year())
}
