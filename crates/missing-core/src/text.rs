//! Values as plain text, the same in every locale.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use polars_core::prelude::DataType;

use crate::Kind;

const SECONDS_A_DAY: f64 = 86_400.0;

/// A value as text: a label, a number, or an ISO date or time. NaN is the empty string.
pub fn value_text(kind: Kind, levels: &[String], value: f64) -> String {
    let clock = |seconds: f64, pattern: &str| {
        instant(seconds).map_or_else(|| number_text(value), |time| time.format(pattern).to_string())
    };
    match kind {
        _ if value.is_nan() => String::new(),
        Kind::Boolean | Kind::Categorical => levels.get(value as usize).cloned().unwrap_or_default(),
        Kind::Date => clock(value * SECONDS_A_DAY, "%Y-%m-%d"),
        Kind::DateTime => clock(value, "%Y-%m-%dT%H:%M:%S%.f"),
        Kind::Time => clock(value, "%H:%M:%S%.f"),
        Kind::Number | Kind::Integer | Kind::Duration | Kind::Other => number_text(value),
    }
}

/// The UTC time that lies `seconds` after the start of 1970, to the microsecond.
pub fn instant(seconds: f64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp_micros((seconds * 1e6).round() as i64).map(|time| time.naive_utc())
}

/// The word for a stored date or timestamp that lies past every calendar, as the infinities of
/// DuckDB and PostgreSQL do.
pub fn infinity(dtype: &DataType, stored: i64) -> Option<&'static str> {
    const MOST_DAYS: u64 = 250_000 * 365;
    let is_infinite = match dtype {
        DataType::Date => stored.unsigned_abs() > MOST_DAYS,
        DataType::Datetime(..) => {
            let most = MOST_DAYS as f64 * SECONDS_A_DAY * crate::kind::ticks(dtype);
            stored.unsigned_abs() >= (most as u64).min(i64::MAX as u64)
        }
        _ => false,
    };
    is_infinite.then_some(if stored < 0 { "-infinity" } else { "infinity" })
}

/// The shortest text that reads back as this number; very small and large ones get an exponent.
pub fn number_text(value: f64) -> String {
    if value != 0.0 && !(1e-7..1e21).contains(&value.abs()) { format!("{value:e}") } else { value.to_string() }
}

/// A number for people to read, with about `digits` significant digits.
pub fn brief(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value);
    let has_more_whole_digits = value.abs() >= 10f64.powi(digits as i32) && value.abs() < 1e15;
    number_text(if has_more_whole_digits { value.round() } else { rounded + 0.0 })
}

/// A difference between quantities of a kind, to 3 digits, with a unit if it is one of time.
pub fn amount_text(kind: Kind, amount: f64) -> String {
    match kind {
        Kind::Date => format!("{} d", brief(amount, 3)),
        Kind::DateTime | Kind::Time | Kind::Duration => {
            let units = [(SECONDS_A_DAY, "d"), (3600.0, "h"), (60.0, "min")];
            let (seconds, unit) = units.into_iter().find(|unit| amount >= unit.0).unwrap_or((1.0, "s"));
            format!("{} {unit}", brief(amount / seconds, 3))
        }
        _ => brief(amount, 3),
    }
}

/// Reads a quantity as [`value_text`] writes it.
pub fn parse_value(kind: Kind, written: &str) -> Option<f64> {
    let written = written.trim();
    let seconds = || {
        let zoned = DateTime::parse_from_rfc3339(written).map(|time| time.naive_utc());
        let time = zoned
            .or_else(|_| written.replacen(' ', "T", 1).parse::<NaiveDateTime>())
            .or_else(|_| written.parse::<NaiveDate>().map(NaiveDateTime::from));
        time.ok().map(|time| time.and_utc().timestamp_micros() as f64 / 1e6)
    };
    match kind {
        Kind::Number | Kind::Integer | Kind::Duration => written.parse().ok().filter(|value: &f64| value.is_finite()),
        Kind::Date => seconds().map(|seconds| (seconds / SECONDS_A_DAY).floor()),
        Kind::DateTime => seconds(),
        Kind::Time => (written.parse::<NaiveTime>().ok())
            .map(|time| f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9),
        Kind::Boolean | Kind::Categorical | Kind::Other => None,
    }
}

/// A count with commas between its thousands: `12,500`.
pub fn thousands(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}

/// A count with its noun, which takes an `s` unless there is one: `3 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// A share as a percentage. Only 0 reads as `0%`, and only 1 as `100%`.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        tiny if (0.0..0.05).contains(&tiny) => "<0.1%".into(),
        most if (99.95..100.0).contains(&most) => ">99.9%".into(),
        edge if edge.abs() < 9.95 || (99.0..100.0).contains(&edge) => format!("{edge:.1}%"),
        other => format!("{other:.0}%"),
    }
}

/// Names as words in a sentence: `a, b and c`, or `a, b and 3 more` if there are over `most`.
pub fn listed(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = if names.len() > most { most.saturating_sub(1).max(1) } else { names.len() };
    let mut words: Vec<String> = names.iter().take(shown).map(|name| name.as_ref().to_owned()).collect();
    words.extend((shown < names.len()).then(|| format!("{} more", names.len() - shown)));
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} and {last}", words.join(", ")),
        last => last.unwrap_or_default(),
    }
}
