//! Labels of months and quarters, such as `2020-03`, `2020M03` and `2020-Q1`.

use chrono::{Datelike, NaiveDate};

use super::calendar::{date_of, days_of};
use crate::Column;

/// How a column spells its periods.
#[derive(Clone, Debug)]
pub struct Periods {
    /// What stands between the year and the number.
    joint: String,
    months: u32,
    digits: usize,
}

struct Period<'a> {
    start: NaiveDate,
    joint: &'a str,
    months: u32,
    digits: usize,
}

impl Periods {
    /// Also gives the first day of each row's period. Every label must be a period of the same length.
    pub fn read(column: &Column) -> Option<(Self, Vec<f64>)> {
        let periods: Vec<Period> = column.levels().iter().map(|label| period(label)).collect::<Option<_>>()?;
        let Period { joint, months, digits, .. } = *periods.iter().min_by_key(|period| period.digits)?;
        let day = |&code: &f64| if code.is_nan() { code } else { days_of(periods[code as usize].start) };
        let read =
            || (Self { joint: joint.into(), months, digits }, column.values_with_unseen().iter().map(day).collect());
        periods.iter().all(|period| period.months == months).then(read)
    }

    pub fn label(&self, day: f64) -> Option<String> {
        let (date, digits) = (date_of(day)?, self.digits);
        Some(format!("{}{}{:0digits$}", date.year(), self.joint, date.month0() / self.months + 1))
    }
}

fn period(label: &str) -> Option<Period<'_>> {
    let (year, rest) = label.trim().split_at_checked(4)?;
    let year = year.parse().ok().filter(|year| (1000..3000).contains(year))?;
    let (joint, number) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
    let months = match joint.strip_prefix(['-', '/', ' ', '_', ':']).unwrap_or(joint) {
        "Q" | "q" => 3,
        "M" | "m" => 1,
        "" if matches!(joint, "-" | "/") && number.len() == 2 => 1,
        _ => return None,
    };
    let month0 = u32::from(number.parse::<u8>().ok()?.checked_sub(1)?) * months;
    Some(Period { start: NaiveDate::from_ymd_opt(year, month0 + 1, 1)?, joint, months, digits: number.len() })
}
