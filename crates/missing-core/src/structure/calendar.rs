//! Dates and timestamps in calendar months.

use chrono::{Datelike, NaiveDateTime};

use crate::Kind;
use crate::text::instant;

pub const SECONDS_A_DAY: f64 = 86_400.0;
/// The mean over the 400 years in which the calendar repeats.
pub const SECONDS_A_MONTH: f64 = 30.436_875 * SECONDS_A_DAY;

/// The seconds in one unit of a kind's values, if it is a time.
pub fn seconds_in(kind: Kind) -> Option<f64> {
    match kind {
        Kind::Date => Some(SECONDS_A_DAY),
        Kind::DateTime | Kind::Time | Kind::Duration => Some(1.0),
        _ => None,
    }
}

fn moment(kind: Kind, time: f64) -> Option<NaiveDateTime> {
    instant(Some(time * seconds_in(kind)?).filter(|seconds| seconds.is_finite())?)
}

fn ends_month(moment: NaiveDateTime) -> bool {
    moment.day() == u32::from(moment.num_days_in_month())
}

/// Months since the year 0. One day of the month has the same fraction in all months.
pub fn in_months(kind: Kind, time: f64) -> f64 {
    let months = |it: NaiveDateTime| f64::from(it.year()) * 12.0 + f64::from(it.month0()) + f64::from(it.day0()) / 31.0;
    moment(kind, time).map_or(f64::NAN, months)
}

/// Whether two times are on the same day of their months, or both on the last.
pub fn keeps_day_of_month(kind: Kind, first: f64, second: f64) -> bool {
    let both = moment(kind, first).zip(moment(kind, second));
    both.is_some_and(|(first, second)| first.day() == second.day() || (ends_month(first) && ends_month(second)))
}
