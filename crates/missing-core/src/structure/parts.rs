//! A time in parts of the calendar, such as year, month, day and hour, or a date and a time of day.

use chrono::{Datelike, Month, NaiveDate, Weekday};

use super::calendar::{SECONDS_A_DAY, date_of, days_of};
use super::searched_columns;
use super::time::Cell;
use crate::identifier::words;
use crate::{Column, Kind, Table};
use Part::{Date, Day, Hour, Minute, Quarter, Second, TimeOfDay, Week, Year};

/// One row in so many may name a day that does not exist. Its time is then not known.
const ROWS_AN_IMPOSSIBLE_TIME: usize = 50;
/// The years in which months and days without a year lie.
const COMMON_YEAR: i32 = 2001;
const LEAP_YEAR: i32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Date,
    Year,
    Quarter,
    Month,
    Week,
    Day,
    TimeOfDay,
    Hour,
    Minute,
    Second,
}

/// The parts that name a day or a longer period, and whether that is sure enough to be sought.
const DAYS: [(&[Part], bool); 7] = [
    (&[Date], true),
    (&[Year, Part::Month, Day], true),
    (&[Year, Part::Month], true),
    (&[Year, Quarter], true),
    (&[Year, Week], true),
    (&[Year, Day], false),
    (&[Part::Month, Day], false),
];
const WITHIN_A_DAY: [&[Part]; 5] = [&[TimeOfDay], &[Hour, Minute, Second], &[Hour, Minute], &[Hour], &[]];

/// Columns with the part that each holds, the coarsest first.
#[derive(Clone, Debug)]
pub struct Parts {
    parts: Vec<(Part, usize)>,
    /// Whether the hours run from 1 to 24.
    ends_at_24: bool,
    /// The year of parts that have none.
    year: i32,
}

impl Parts {
    /// The parts that these columns are, if each is one and together they name a time.
    pub fn declared(table: &Table, columns: &[usize]) -> Option<Self> {
        let part = |&at: &usize| Some((part_of(table.column(at), &words(table.column(at).name()))?, at));
        let mut parts: Vec<(Part, usize)> = columns.iter().map(part).collect::<Option<_>>()?;
        parts.sort_unstable();
        let is_complete = chains(false).any(|chain| chain.iter().eq(parts.iter().map(|part| &part.0)));
        is_complete.then(|| Self::new(table, parts))
    }

    /// The fullest time that columns make whose whole name is that of a part: first with a date, then with a year.
    pub fn found(table: &Table) -> Vec<Self> {
        let part = |(at, column): (usize, &Column)| {
            let words = words(column.name());
            Some((part_of(column, if words.len() == 1 { &words } else { &[] })?, at))
        };
        let all: Vec<(Part, usize)> = searched_columns(table).filter_map(part).collect();
        let columns = |chain: Vec<Part>| -> Option<Vec<_>> {
            chain.iter().map(|&wanted| all.iter().copied().find(|part| part.0 == wanted)).collect()
        };
        let fullest = |first: Part| chains(true).filter(|chain| chain[0] == first).find_map(columns);
        [Date, Year].into_iter().filter_map(fullest).map(|parts| Self::new(table, parts)).collect()
    }

    fn new(table: &Table, parts: Vec<(Part, usize)>) -> Self {
        let mut own = Self { parts, ends_at_24: false, year: COMMON_YEAR };
        own.ends_at_24 = own.column(table, Hour).is_some_and(|hours| hours.values().contains(&24.0));
        if let (Part::Month, Some(days)) = (own.parts[0].0, own.column(table, Day)) {
            let months = numbers(Part::Month, table.column(own.parts[0].1));
            let has_leap_day = months.iter().zip(days.values()).any(|day| day == (&2.0, &29.0));
            own.year = if has_leap_day { LEAP_YEAR } else { COMMON_YEAR };
        }
        own
    }

    pub fn columns(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.1).collect()
    }

    pub fn starts_with_date(&self) -> bool {
        self.has(Date)
    }

    pub fn kind(&self) -> Kind {
        if self.has(Hour) || self.has(TimeOfDay) { Kind::DateTime } else { Kind::Date }
    }

    /// Each row's time, unless the calendar lacks many of them.
    pub fn times(&self, table: &Table) -> Option<Vec<f64>> {
        let columns: Vec<Vec<f64>> = self.parts.iter().map(|&(part, at)| numbers(part, table.column(at))).collect();
        let (mut times, mut impossible) = (vec![f64::NAN; table.height()], 0);
        for (row, time) in times.iter_mut().enumerate() {
            if columns.iter().any(|column| column[row].is_nan()) {
                continue;
            }
            let number = |part| self.parts.iter().position(|own| own.0 == part).map(|at| columns[at][row]);
            *time = self.time(table, number).unwrap_or(f64::NAN);
            impossible += usize::from(time.is_nan());
            if impossible > table.height() / ROWS_AN_IMPOSSIBLE_TIME {
                return None;
            }
        }
        Some(times)
    }

    fn time(&self, table: &Table, number: impl Fn(Part) -> Option<f64>) -> Option<f64> {
        // A number that is no count becomes one that the calendar refuses.
        let count = |part| number(part).map(|it| if it.fract() == 0.0 && it < 1e4 { it as u32 } else { 0 });
        let year = count(Year).map_or(self.year, |year| year as i32);
        let month = count(Part::Month).or(count(Quarter).map(|quarter| (3 * quarter).saturating_sub(2)));
        let day = match (number(Date), month, count(Week)) {
            (Some(date), ..) => Some(date / self.units_a_day(table)).filter(|day| day.fract() == 0.0)?,
            (_, Some(month), _) => days_of(NaiveDate::from_ymd_opt(year, month, count(Day).unwrap_or(1))?),
            (.., Some(week)) => days_of(NaiveDate::from_isoywd_opt(year, week, Weekday::Mon)?),
            _ => days_of(NaiveDate::from_yo_opt(year, count(Day)?)?),
        };
        let seconds = |(part, length, most): (Part, f64, f64)| {
            number(part).map_or(Some(0.0), |number| (0.0..=most).contains(&number).then_some(number * length))
        };
        let parts = [(TimeOfDay, 1.0, SECONDS_A_DAY), (Hour, 3600.0, 24.0), (Minute, 60.0, 60.0), (Second, 1.0, 60.0)];
        let seconds: f64 = parts.into_iter().map(seconds).sum::<Option<f64>>()?;
        Some(if self.kind() == Kind::Date { day } else { day * SECONDS_A_DAY + seconds })
    }

    /// What each column holds at a time.
    pub fn cells(&self, table: &Table, time: f64) -> Option<Vec<Cell>> {
        let seconds = if self.kind() == Kind::Date { time * SECONDS_A_DAY } else { time };
        let day = ((seconds - if self.ends_at_24 { 3600.0 } else { 0.0 }) / SECONDS_A_DAY).floor();
        let (date, seconds) = (date_of(day)?, seconds - day * SECONDS_A_DAY);
        let finest = self.parts[self.parts.len() - 1].0;
        let cell = |&(part, at): &(Part, usize)| {
            let whole = |number: f64| if part == finest { number } else { number.floor() };
            let number = match part {
                Date => day * self.units_a_day(table),
                Year if self.has(Week) => date.iso_week().year().into(),
                Year => date.year().into(),
                Quarter => date.quarter().into(),
                Part::Month => date.month().into(),
                Week => date.iso_week().week().into(),
                Day if self.has(Part::Month) => date.day().into(),
                Day => date.ordinal().into(),
                TimeOfDay => seconds,
                Hour => whole(seconds / 3600.0),
                Minute => whole(seconds % 3600.0 / 60.0),
                Second => seconds % 60.0,
            };
            let column = table.column(at);
            if column.kind().is_label() {
                return label_of(part, column, number).map(Cell::Label);
            }
            Some(Cell::Value(column.spec().grain.round(number)))
        };
        self.parts.iter().map(cell).collect()
    }

    fn has(&self, part: Part) -> bool {
        self.parts.iter().any(|own| own.0 == part)
    }

    fn column<'a>(&self, table: &'a Table, part: Part) -> Option<&'a Column> {
        self.parts.iter().find(|own| own.0 == part).map(|own| table.column(own.1))
    }

    /// pandas keeps dates as timestamps at midnight.
    fn units_a_day(&self, table: &Table) -> f64 {
        if table.column(self.parts[0].1).kind() == Kind::DateTime { SECONDS_A_DAY } else { 1.0 }
    }
}

/// Each list of two parts or more that names a time, the fuller ones first.
fn chains(only_sought: bool) -> impl Iterator<Item = Vec<Part>> {
    let days = DAYS.into_iter().filter(move |day| day.1 || !only_sought).map(|day| day.0);
    let chains = days.flat_map(|day| {
        let names_day = matches!(day[day.len() - 1], Date | Day);
        WITHIN_A_DAY.into_iter().filter(move |it| names_day || it.is_empty()).map(move |it| [day, it].concat())
    });
    chains.filter(|chain| chain.len() > 1)
}

fn part_of(column: &Column, words: &[String]) -> Option<Part> {
    let named = |word: &String| match word.as_str() {
        "year" | "yr" => Some(Year),
        "quarter" | "qtr" => Some(Quarter),
        "month" | "mon" | "mo" => Some(Part::Month),
        "week" | "wk" => Some(Week),
        "day" | "dy" | "doy" => Some(Day),
        "hour" | "hr" => Some(Hour),
        "minute" => Some(Minute),
        "second" => Some(Second),
        _ => None,
    };
    let part = words.iter().find_map(named);
    match column.kind() {
        Kind::Date | Kind::DateTime => Some(Date),
        Kind::Time => Some(TimeOfDay),
        Kind::Integer | Kind::Number => part,
        Kind::Categorical => part.filter(|&part| column.levels().iter().all(|it| number_of(part, it).is_some())),
        _ => None,
    }
}

fn numbers(part: Part, column: &Column) -> Vec<f64> {
    let levels: Vec<f64> = column.levels().iter().map(|label| number_of(part, label).unwrap_or(f64::NAN)).collect();
    let number =
        |&value: &f64| if column.kind().is_label() && !value.is_nan() { levels[value as usize] } else { value };
    column.values_with_unseen().iter().map(number).collect()
}

/// Reads `03`, `Mar`, `March` or `Q1`.
fn number_of(part: Part, label: &str) -> Option<f64> {
    let label = label.trim();
    let digits = if part == Quarter { label.trim_start_matches(['Q', 'q']) } else { label };
    let named = || label.parse::<Month>().ok().filter(|_| part == Part::Month).map(|it| it.number_from_month());
    digits.parse::<u32>().ok().or_else(named).map(f64::from)
}

/// The column's own label for a number, or a new one like its others.
fn label_of(part: Part, column: &Column, number: f64) -> Option<String> {
    let labels = column.levels();
    if let Some(own) = labels.iter().find(|label| number_of(part, label) == Some(number)) {
        return Some(own.clone());
    }
    let shortest = labels.iter().min_by_key(|label| label.len())?;
    let Some(start) = shortest.find(|c: char| c.is_ascii_digit()) else {
        let name = Month::try_from(number as u8).ok()?.name();
        return Some(if labels.iter().all(|label| label.len() == 3) { &name[..3] } else { name }.into());
    };
    Some(format!("{}{number:0digits$}", &shortest[..start], digits = shortest.len() - start))
}
