//! Values that may stand for a gap. They are only ever suggested.

use missing_core::text::{instant, parse_value};
use missing_core::{Column, Kind};
use missing_numeric::statistics::quantile;
use serde::Serialize;

use crate::histogram::sorted_sample;

const GAP_WORDS: [&str; 17] = [
    "unknown",
    "missing",
    "not available",
    "not known",
    "not recorded",
    "not given",
    "not specified",
    "not stated",
    "unspecified",
    "undefined",
    "no data",
    "no answer",
    "refused",
    "don't know",
    "(blank)",
    "--",
    "---",
];
const OTHER_CODES: [f64; 9] =
    [-1.0, -999.25, -32_767.0, -32_768.0, 32_767.0, 65_535.0, 2_147_483_647.0, -2_147_483_648.0, 4_294_967_295.0];
const EMPTY_DATES: [&str; 8] =
    ["0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "2099-12-31", "9999-12-31"];
/// Surveys use a few codes in a row, such as 97, 98 and 99.
const MOST_CODES_AT_AN_END: usize = 3;
/// With fewer different values, a column may well be a count or a scale on which 0 or -1 is real.
const FEWEST_VALUES_OF_A_MEASURE: usize = 10;

/// A value that may be a code for a gap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Disguised {
    /// The column.
    pub column: String,
    /// The value, as a gap token would spell it.
    pub value: String,
    /// The cells that hold it.
    pub cells: usize,
    /// Why it is suspected.
    pub reason: String,
}

pub(super) fn find(column: &Column) -> Vec<Disguised> {
    let mut suspects = match column.spec().range {
        Some((low, high))
            if is_code(column.kind(), low) || is_code(column.kind(), high) || (low == 0.0 && zero_is_apart(column)) =>
        {
            Ends::of(column).suspects(column)
        }
        _ => {
            let codes = (0..column.levels().len()).filter(|&code| is_gap_word(&column.levels()[code]));
            codes.map(|code| (code as f64, "a label that often stands for a gap".to_owned())).collect()
        }
    };
    let cells_of = |value: f64| column.values().iter().filter(|&&cell| cell == value).count();
    for stray in column.stray_values() {
        if suspects.iter().all(|suspect| suspect.0 != stray) && cells_of(stray) > 1 {
            suspects.push((stray, "it recurs, far from all other values".into()));
        }
    }
    let describe = |(value, reason): (f64, String)| Disguised {
        column: column.name().into(),
        value: column.text_of(value),
        cells: cells_of(value),
        reason,
    };
    suspects.into_iter().map(describe).collect()
}

fn is_gap_word(label: &str) -> bool {
    let label = label.trim().to_lowercase().replace('_', " ");
    GAP_WORDS.contains(&label.as_str())
        || label.parse().is_ok_and(|number: f64| number < -9.0 && is_code(Kind::Number, number))
}

/// Whether people use the value as a code: 9, 99, -999, 999.9, 9998, 888, 1900-01-01.
fn is_code(kind: Kind, value: f64) -> bool {
    if matches!(kind, Kind::Date | Kind::DateTime) {
        let seconds = if kind == Kind::Date { value * 86_400.0 } else { value };
        let day = instant(seconds).and_then(|time| parse_value(Kind::Date, &time.date().to_string()));
        return EMPTY_DATES.iter().any(|date| day.is_some() && parse_value(Kind::Date, date) == day);
    }
    let digits: Vec<u8> = value.abs().to_string().bytes().filter(u8::is_ascii_digit).collect();
    let repeated = match digits.as_slice() {
        [last] => *last == b'9' || (value < 0.0 && *last >= b'7'),
        [first @ .., last] => {
            *last >= b'7' && (first.iter().all(|digit| *digit == b'9') || first.iter().all(|digit| digit == last))
        }
        [] => false,
    };
    kind.is_number() && (repeated || OTHER_CODES.contains(&value))
}

/// Whether 0 lies beyond the lower Tukey fence of the positive values, with clear space before them.
fn zero_is_apart(column: &Column) -> bool {
    let sample = sorted_sample(column);
    let others = &sample[sample.partition_point(|&value| value <= 0.0)..];
    let distinct = |values: &[f64]| values.chunk_by(|a, b| a == b).count();
    // Where most cells are 0, it is an amount that many rows really lack.
    let is_common = (others.len() as f64) < 0.6 * sample.len() as f64;
    if !column.kind().is_number() || is_common || distinct(others) < FEWEST_VALUES_OF_A_MEASURE {
        return false;
    }
    let [lower, middle, upper] = [0.25, 0.5, 0.75].map(|share| quantile(others, share).unwrap_or_default());
    let usual_step = (upper - others[0]) / distinct(&others[..others.len() * 3 / 4]) as f64;
    lower > 1.5 * (upper - lower) && others[0] >= (0.15 * middle).max(3.0 * usual_step)
}

/// A column's outermost codes, and the values between them.
struct Ends {
    /// From the outside in, with their counts.
    low_codes: Vec<(f64, usize)>,
    high_codes: Vec<(f64, usize)>,
    /// A rising sample, with the true least and greatest.
    inner: Vec<f64>,
}

impl Ends {
    fn of(column: &Column) -> Self {
        let peel = |sign: f64| {
            let mut codes: Vec<(f64, usize)> = Vec::new();
            loop {
                let limit = codes.last().map_or(f64::INFINITY, |code| sign * code.0);
                let inside = column.values().iter().map(|value| sign * value).filter(|&value| value < limit);
                let Some(next) = inside.reduce(f64::max).map(|value| sign * value + 0.0) else { return (codes, None) };
                if codes.len() == MOST_CODES_AT_AN_END || !is_code(column.kind(), next) {
                    return (codes, Some(next));
                }
                codes.push((next, column.values().iter().filter(|&&value| value == next).count()));
            }
        };
        let ((low_codes, low), (high_codes, high)) = (peel(-1.0), peel(1.0));
        let inner = match low.zip(high).filter(|(low, high)| low <= high) {
            Some((low, high)) => {
                let between = sorted_sample(column).into_iter().filter(|&value| low < value && value < high);
                [low].into_iter().chain(between).chain([high]).collect()
            }
            None => Vec::new(),
        };
        Self { low_codes, high_codes, inner }
    }

    fn suspects(&self, column: &Column) -> Vec<(f64, String)> {
        let (Some(&low), Some(&high)) = (self.inner.first(), self.inner.last()) else { return Vec::new() };
        let apart = |codes: &[(f64, usize)], edge: f64| {
            let inward = codes.iter().skip(1).map(|code| code.0).chain([edge]);
            let last = codes
                .iter()
                .zip(inward)
                .collect::<Vec<_>>()
                .into_iter()
                .rposition(|(&code, next)| self.stands_apart(code, next));
            codes[..last.map_or(0, |last| last + 1)].iter().map(|code| code.0).collect::<Vec<f64>>()
        };
        let (below, above) = (apart(&self.low_codes, low), apart(&self.high_codes, high));
        let least = self.low_codes.get(below.len()).map_or(low, |code| code.0);
        let greatest = self.high_codes.get(above.len()).map_or(high, |code| code.0);
        let span =
            |least: f64| format!("the other values run from {} to {}", column.text_of(least), column.text_of(greatest));
        let mut suspects: Vec<(f64, String)> = below.into_iter().chain(above).map(|code| (code, span(least))).collect();
        if least == 0.0 && zero_is_apart(column) {
            let positive = column.values().iter().copied().filter(|&value| value > 0.0).fold(high, f64::min);
            suspects.push((0.0, span(positive)));
        }
        suspects
    }

    /// Whether a code lies too far from the `next` value inward to be one of the values.
    fn stands_apart(&self, (code, cells): (f64, usize), next: f64) -> bool {
        let (low, high) = (self.inner[0], self.inner[self.inner.len() - 1]);
        let (distance, span) = ((code - next).abs(), high - low);
        let values = self.inner.chunk_by(|a, b| a == b).count();
        let lone_negative = code < 0.0 && next >= 0.0 && values >= FEWEST_VALUES_OF_A_MEASURE;
        if lone_negative {
            // A scale that just dips below zero has its next value as near as any.
            return distance > 3.0 * span / values as f64 || cells >= 5;
        }
        // Short codes are common values too, so they must recur and lie well clear of a scale.
        if code.abs() < 90.0 {
            return values >= 2 && cells >= 2 && distance >= span.max(3.0);
        }
        distance > if cells >= 3 || code.abs() > 900.0 { span / 2.0 } else { span }
            && distance > code.abs().min(1e3) / 10.0
    }
}
