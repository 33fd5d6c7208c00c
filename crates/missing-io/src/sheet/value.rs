//! What a field of the text that stands for a sheet is as a cell.

use std::borrow::Cow;

use crate::DateOrder;
use crate::cells::date::{self, MICROS_A_DAY};
use crate::cells::{duration, words};
use crate::text::Field;

pub const MOST_CHARACTERS: usize = 32_767;
/// Excel keeps no more digits of a number.
const MOST_DIGITS: usize = 15;
/// Excel's number for 1970-01-01.
const DAYS_TO_1970: f64 = 25_569.0;
const DAYS_FROM_1900_TO_1904: f64 = 1462.0;
/// Excel's calendar is wrong before 1900-03-01.
const FIRST_SOUND_DAY: f64 = 61.0;

pub enum Value<'a> {
    Empty,
    Text(Cow<'a, str>),
    Number(f64),
    /// A number of days.
    Serial(f64, Shown),
    Truth(bool),
    Error(Cow<'a, str>),
}

/// How a number of days is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Date,
    Timestamp,
    Time,
    Duration,
}

impl<'a> Value<'a> {
    /// What a sheet cannot hold as it is, such as a long integer or a zone, is text.
    pub fn of(field: Field<'a>, counts_from_1904: bool) -> Self {
        let cell = field.text();
        let digits = cell.trim_start_matches('-').trim_end_matches('0');
        let is_long = digits.len() > MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
        if cell.is_empty() || field.0 == "NaN" {
            Self::Empty
        } else if field.is_quoted() || is_long {
            Self::Text(cell)
        } else if let Some(number) = cell.parse().ok().filter(|number: &f64| number.is_finite()) {
            Self::Number(number)
        } else if let Some((days, shown)) = serial(&cell, counts_from_1904) {
            Self::Serial(days, shown)
        } else if let Some(truth) = words::boolean(&cell) {
            Self::Truth(truth)
        } else if matches!(&*cell, "#N/A" | "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!") {
            Self::Error(cell)
        } else {
            Self::Text(cell)
        }
    }
}

fn serial(cell: &str, counts_from_1904: bool) -> Option<(f64, Shown)> {
    let days = |micros: i64| micros as f64 / MICROS_A_DAY as f64;
    let Some(moment) = date::parse(cell, DateOrder::DayFirst) else {
        return Some((days(duration::parse(cell).filter(|&micros| micros >= 0)?), Shown::Duration));
    };
    if !moment.has_date {
        return Some((days(moment.micros), Shown::Time));
    }
    let (shift, first) = if counts_from_1904 { (DAYS_FROM_1900_TO_1904, 0.0) } else { (0.0, FIRST_SOUND_DAY) };
    let serial =
        Some(days(moment.micros) + DAYS_TO_1970 - shift).filter(|&it| it >= first && moment.offset.is_none())?;
    Some((serial, if moment.has_time { Shown::Timestamp } else { Shown::Date }))
}
