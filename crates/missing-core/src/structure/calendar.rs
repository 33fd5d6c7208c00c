//! Dates and timestamps in calendar months.

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime};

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

/// Days since 1970.
pub fn days_of(date: NaiveDate) -> f64 {
    (date - NaiveDate::default()).num_days() as f64
}

pub fn date_of(days: f64) -> Option<NaiveDate> {
    moment(Kind::Date, days).map(|moment| moment.date())
}

/// Monday is 0.
pub fn weekday(kind: Kind, time: f64) -> Option<usize> {
    moment(kind, time).map(|moment| moment.weekday().num_days_from_monday() as usize)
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

/// The time some months after another, on the day of the month that this and `other` of the same series keep to.
pub fn months_after(kind: Kind, time: f64, months: f64, other: f64) -> Option<f64> {
    let (from, other, count) = (moment(kind, time)?, moment(kind, other)?, Months::new(months.abs() as u32));
    let to = if months < 0.0 { from.checked_sub_months(count) } else { from.checked_add_months(count) }?;
    let day = match (ends_month(from), ends_month(other)) {
        (true, true) => 31,
        (true, false) => from.day().max(other.day()),
        (false, _) => from.day(),
    };
    let to = to.with_day(day.min(to.num_days_in_month().into()))?;
    Some(time + (to - from).num_seconds() as f64 / seconds_in(kind)?)
}
