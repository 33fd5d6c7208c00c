//! Dates and times as people write them, and the pattern by which to write more of them.

use std::fmt::Write;

use chrono::{DateTime, NaiveDate};

use super::Evidence;
use super::century::{Century, FIRST_YEAR_OF_1900S};
use crate::DateOrder;
use crate::text::commonest;

pub const MICROS_A_DAY: i64 = 86_400_000_000;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A date, a time of day, or both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// Since 1970 in UTC, or since midnight if there is no date.
    pub micros: i64,
    pub has_date: bool,
    pub has_time: bool,
    pub has_short_year: bool,
    /// The zone's distance from UTC in microseconds, if the cell names it.
    pub offset: Option<i64>,
    /// The separator, if day and month are both figures in front of the year.
    order_mark: Option<u8>,
}

impl DateOrder {
    pub(crate) fn other(self) -> Self {
        if self == Self::DayFirst { Self::MonthFirst } else { Self::DayFirst }
    }

    /// The order in a pattern that starts with day and month as figures.
    pub(crate) fn of_pattern(pattern: &str) -> Option<Self> {
        match pattern.replace("%-", "%").as_bytes() {
            [b'%', b'd', _, b'%', b'm', ..] => Some(Self::DayFirst),
            [b'%', b'm', _, b'%', b'd', ..] => Some(Self::MonthFirst),
            _ => None,
        }
    }
}

pub fn is_date(cell: &str) -> bool {
    read(cell, DateOrder::DayFirst).is_some()
}

/// Reads a cell in this order or, if it cannot be read so, in the other.
#[inline]
pub fn read(cell: &str, order: DateOrder) -> Option<(Moment, Evidence)> {
    let preferred = parse(cell, order);
    if let Some(moment) = preferred.filter(|moment| moment.order_mark.is_none()) {
        return Some((moment, Evidence::None));
    }
    let other = parse(cell, order.other());
    // With points the day comes first wherever they are used.
    match (preferred, other) {
        (Some(moment), Some(_)) if moment.order_mark == Some(b'.') && order == DateOrder::DayFirst => {
            Some((moment, Evidence::For))
        }
        (Some(_), Some(moment)) if moment.order_mark == Some(b'.') => Some((moment, Evidence::Against)),
        _ => Evidence::weigh(preferred, other, |moment| moment.micros as f64),
    }
}

pub fn parse(cell: &str, order: DateOrder) -> Option<Moment> {
    Lexer { rest: cell.as_bytes(), pattern: None, has_short_year: false }.moment(order)
}

/// The strftime pattern of most of these cells, with the finest time that any has.
pub fn pattern<'a>(cells: impl Iterator<Item = &'a str>, order: DateOrder) -> Option<String> {
    let pattern_of = |cell: &str| {
        let mut lexer = Lexer { rest: cell.as_bytes(), pattern: Some(String::new()), has_short_year: false };
        lexer.moment(order).and(lexer.pattern)
    };
    let patterns: Vec<String> = cells.filter_map(pattern_of).collect();
    let parts = |pattern: &String| pattern.matches('%').count();
    let most_parts = patterns.iter().map(parts).max()?;
    let finest = patterns.iter().filter(|pattern| parts(pattern) == most_parts);
    let (mut pattern, _) = commonest(finest.map(|pattern| pattern.replace("%-", "%_").replace("%0", "%_")))?;
    // A figure from 10 up does not show whether smaller ones get a zero.
    let shows = |flag: char, code: char| patterns.iter().any(|pattern| pattern.contains(&format!("%{flag}{code}")));
    for (code, like) in [('d', 'm'), ('m', 'd'), ('H', 'H'), ('I', 'I')] {
        let is_bare = shows('-', code) || (!shows('0', code) && shows('-', like));
        pattern = pattern.replace(&format!("%_{code}"), &format!("%{}{code}", if is_bare { "-" } else { "" }));
    }
    Some(pattern)
}

/// A moment by a pattern, whose zone is literal text; `None` if the pattern cannot tell it.
pub fn spell(micros: i64, pattern: &str, century: Century) -> Option<String> {
    let order = DateOrder::of_pattern(pattern).unwrap_or(DateOrder::DayFirst);
    let at = |micros: i64| {
        let mut text = String::new();
        write!(text, "{}", DateTime::from_timestamp_micros(micros)?.naive_utc().format(pattern)).ok()?;
        let moment = parse(&text, order)?;
        Some((
            if moment.has_short_year { Moment { micros: century.moved(moment.micros), ..moment } } else { moment },
            text,
        ))
    };
    let (moment, text) = match at(micros)? {
        (Moment { offset: Some(offset), .. }, _) => at(micros.checked_add(offset)?)?,
        local => local,
    };
    (moment.micros == micros).then_some(text)
}

/// Reads a cell from left to right and, if asked, notes its pattern.
struct Lexer<'a> {
    rest: &'a [u8],
    pattern: Option<String>,
    has_short_year: bool,
}

impl<'a> Lexer<'a> {
    #[inline]
    fn moment(&mut self, order: DateOrder) -> Option<Moment> {
        let mut moment = Moment::default();
        if self.rest.get(self.run(u8::is_ascii_digit)) != Some(&b':') {
            let date = self.date(order, &mut moment)?;
            (moment.micros, moment.has_date) =
                (date.and_time(Default::default()).and_utc().timestamp() * 1_000_000, true);
            moment.has_short_year = self.has_short_year;
            if self.rest.is_empty() {
                return Some(moment);
            }
            self.mark(b",");
            self.mark(b"T ")?;
        }
        moment.micros += self.time()?;
        moment.has_time = true;
        if moment.has_date && !self.rest.is_empty() {
            let offset = zone(self.rest)?;
            (moment.micros, moment.offset) = (moment.micros - offset, Some(offset));
            self.literal(self.rest.len());
        }
        self.rest.is_empty().then_some(moment)
    }

    #[inline]
    fn date(&mut self, order: DateOrder, moment: &mut Moment) -> Option<NaiveDate> {
        let (year, month, day);
        match self.run(u8::is_ascii_digit) {
            4 => {
                year = self.year()?;
                let mark = self.mark(b"-/.")?;
                month = self.figure("m").or_else(|| self.month_name())?;
                self.mark(&[mark])?;
                day = self.figure("d")?;
            }
            0 => {
                month = self.month_name()?;
                self.mark(b".");
                self.mark(b" -")?;
                day = self.figure("d")?;
                self.mark(b",");
                self.mark(b" -")?;
                year = self.year()?;
            }
            length if self.rest.iter().skip(length).take(3).any(u8::is_ascii_alphabetic) => {
                day = self.figure("d")?;
                self.mark(b".-/");
                self.mark(b" ");
                month = self.month_name()?;
                self.mark(b".,-/");
                self.mark(b" ");
                year = self.year()?;
            }
            _ => return self.date_in_figures(order, moment),
        }
        NaiveDate::from_ymd_opt(year, month, day)
    }

    fn date_in_figures(&mut self, order: DateOrder, moment: &mut Moment) -> Option<NaiveDate> {
        let (length, day_first) = (self.rest.len(), order == DateOrder::DayFirst);
        let first = self.figure(if day_first { "d" } else { "m" })?;
        let mark = self.mark(b"/.-")?;
        self.mark(b" ");
        let second = self.figure(if day_first { "m" } else { "d" })?;
        self.mark(&[mark])?;
        self.mark(b" ");
        // With a short year, 1.2.10 is a version and 10-11-12 may start with its year.
        if self.run(u8::is_ascii_digit) == 2 && (mark == b'-' || (mark == b'.' && length - self.rest.len() != 6)) {
            return None;
        }
        moment.order_mark = Some(mark);
        let (day, month) = if day_first { (first, second) } else { (second, first) };
        NaiveDate::from_ymd_opt(self.year()?, month, day)
    }

    #[inline]
    fn time(&mut self) -> Option<i64> {
        let has_half = self.rest.windows(2).any(|pair| pair[1] | 32 == b'm' && matches!(pair[0] | 32, b'a' | b'p'));
        let mut hour = self.figure(if has_half { "I" } else { "H" })?;
        self.mark(b":")?;
        let minute = self.digits(2, "%M")?;
        let (mut second, mut micros) = (0, 0);
        if self.mark(b":").is_some() {
            second = self.digits(2, "%S")?;
            if let [b'.', rest @ ..] = self.rest {
                self.rest = rest;
                let length = Some(self.run(u8::is_ascii_digit)).filter(|length| (1..=9).contains(length))?;
                let fraction = self.digits(
                    length,
                    match length {
                        3 => "%.3f",
                        6 => "%.6f",
                        9 => "%.9f",
                        _ => "%.f",
                    },
                )?;
                micros = i64::from(fraction) * 1_000_000 / 10i64.pow(length as u32);
            }
        }
        if has_half {
            self.mark(b" ");
            let half = self.rest.get(..2).filter(|half| {
                (half.eq_ignore_ascii_case(b"am") || half.eq_ignore_ascii_case(b"pm")) && (1..=12).contains(&hour)
            })?;
            hour = hour % 12 + if half[0] | 32 == b'p' { 12 } else { 0 };
            self.take(2, if half[0].is_ascii_uppercase() { "%p" } else { "%P" });
        }
        (hour < 24 && minute < 60 && second < 60)
            .then(|| i64::from(hour * 3600 + minute * 60 + second) * 1_000_000 + micros)
    }

    fn year(&mut self) -> Option<i32> {
        let short = |year: u32| year + if year < FIRST_YEAR_OF_1900S { 2000 } else { 1900 };
        self.has_short_year = self.run(u8::is_ascii_digit) == 2;
        self.digits(4, "%Y").or_else(|| self.digits(2, "%y").map(short)).map(|year| year as i32)
    }

    fn month_name(&mut self) -> Option<u32> {
        let word = &self.rest[..self.run(u8::is_ascii_alphabetic)];
        let is_named = |name: &&str| [&name[..3], name].iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word));
        let month = MONTHS.iter().position(is_named).or_else(|| word.eq_ignore_ascii_case(b"sept").then_some(8))?;
        self.take(word.len(), if word.len() == MONTHS[month].len() && word.len() > 3 { "%B" } else { "%b" });
        Some(month as u32 + 1)
    }

    /// One or two digits. The pattern notes whether they are padded: `0`, `-`, or `_` for unknown.
    #[inline]
    fn figure(&mut self, code: &str) -> Option<u32> {
        let padded = if self.rest.first() == Some(&b'0') { "%0" } else { "%_" };
        let figure = self.digits(2, padded).or_else(|| self.digits(1, "%-"))?;
        self.take(0, code);
        Some(figure)
    }

    #[inline]
    fn digits(&mut self, length: usize, code: &str) -> Option<u32> {
        (self.run(u8::is_ascii_digit) == length).then(|| number(self.take(length, code)))
    }

    #[inline]
    fn mark(&mut self, marks: &[u8]) -> Option<u8> {
        let mark = *self.rest.first().filter(|&byte| marks.iter().any(|mark| mark == byte))?;
        self.literal(1);
        Some(mark)
    }

    #[inline]
    fn literal(&mut self, length: usize) {
        let taken = self.take(length, "");
        if let Some(pattern) = &mut self.pattern {
            pattern.extend(taken.iter().map(|&byte| char::from(byte)));
        }
    }

    #[inline]
    fn take(&mut self, length: usize, code: &str) -> &'a [u8] {
        if let Some(pattern) = &mut self.pattern {
            pattern.push_str(code);
        }
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    #[inline]
    fn run(&self, is_wanted: impl Fn(&u8) -> bool) -> usize {
        self.rest.iter().take_while(|byte| is_wanted(byte)).count()
    }
}

fn number(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
}

/// The distance from UTC that `Z`, `UTC`, `+02`, `+0200` or `+02:00` names.
fn zone(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match *text.trim_ascii_start() {
        [b'Z'] | [b'U', b'T', b'C'] | [b'G', b'M', b'T'] => return Some(0),
        [sign, a, b] => (sign, [a, b, b'0', b'0']),
        [sign, a, b, c, d] | [sign, a, b, b':', c, d] => (sign, [a, b, c, d]),
        _ => return None,
    };
    let is_zone = matches!(sign, b'+' | b'-') && digits.iter().all(u8::is_ascii_digit);
    let minutes = is_zone.then(|| i64::from(number(&digits[..2]) * 60 + number(&digits[2..])))?;
    Some(if sign == b'-' { -minutes } else { minutes } * 60_000_000)
}
