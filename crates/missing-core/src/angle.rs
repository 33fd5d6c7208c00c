//! Angles: columns whose values lie on a circle, so that the greatest is next to the least.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::{Column, ColumnSpec, Error, Grain, Kind, Note, NoteKind, Result, Role, State, TableOptions, decode};

const DEGREES: f64 = 360.0;
/// The words that end the name of an angle, apart from any [`QUALIFIERS`].
const ANGLE_WORDS: &str = "angle aspect azimuth bearing cog dir direction drct hdg heading hue orientation theta wd wdf \
                           wdir winddir winddirection yaw";
const QUALIFIERS: &str = "am avg deg degree degrees degt m mag magnetic mean pm rad radian radians true";
/// An angle that is not declared comes this near to both ends of a turn, in turns.
const NEAR_AN_END: f64 = 1.0 / 12.0;
/// A rounded π may pass the end by this much, in turns.
const PAST_AN_END: f64 = 0.001;
const FEWEST_KNOWN: usize = 10;

/// A column that is declared to be an angle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circular {
    /// The column.
    pub column: String,
    /// A full turn in its unit. 0 declares that it is no angle.
    pub period: f64,
}

impl Circular {
    /// An angle in degrees.
    pub fn degrees(column: &str) -> Self {
        Self { column: column.into(), period: DEGREES }
    }
}

/// The circle of an angle, as its column writes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// A full turn.
    pub period: f64,
    /// 0, or half a turn less if the column has negative values.
    start: f64,
    /// Whether the start is written as the end, as in the months 1 to 12.
    counts_to_end: bool,
    grain: Grain,
}

impl Circle {
    /// The cosine and the sine of an angle.
    pub fn point(self, angle: f64) -> [f64; 2] {
        let (sine, cosine) = (angle.rem_euclid(self.period) / self.period * TAU).sin_cos();
        [cosine, sine]
    }

    /// The direction of a point, not yet [`written`](Self::written).
    pub fn angle(self, [cosine, sine]: [f64; 2]) -> f64 {
        sine.atan2(cosine) / TAU * self.period
    }

    /// The shorter way from one angle to another, with its sign.
    pub fn between(self, from: f64, to: f64) -> f64 {
        let ahead = (to.rem_euclid(self.period) - from.rem_euclid(self.period)).rem_euclid(self.period);
        if ahead > self.period / 2.0 { ahead - self.period } else { ahead }
    }

    /// An angle within the column's own turn, and rounded like it.
    pub fn written(self, angle: f64) -> f64 {
        // Rounding to significant digits would keep the 1e-15 that trigonometry makes of 0.
        let angle = if angle.abs() < 1e-12 * self.period { 0.0 } else { angle };
        let end = self.start + self.period;
        match self.grain.round(self.start + (angle - self.start).rem_euclid(self.period)) {
            value if value > self.start && value < end => value,
            _ if self.counts_to_end => end,
            _ => self.start,
        }
    }

    /// The ends of an arc as they are written, so that the first is the greater if it passes the end of the turn.
    pub fn written_arc(self, low: f64, high: f64) -> (f64, f64) {
        if high - low >= self.period {
            return (self.start, self.start + self.period);
        }
        (self.written(low), self.written(high))
    }

    /// The mean direction of the values that are not NaN.
    pub fn mean(self, angles: &[f64]) -> Option<f64> {
        let points = angles.iter().filter(|angle| !angle.is_nan()).map(|&angle| self.point(angle));
        points.reduce(|sum, point| [sum[0] + point[0], sum[1] + point[1]]).map(|sum| self.angle(sum))
    }
}

impl ColumnSpec {
    /// Its circle, if it is an angle.
    pub fn circle(&self) -> Option<Circle> {
        let (period, (low, high)) = (self.period?, self.range.unwrap_or_default());
        let start = if low < 0.0 { -period / 2.0 } else { 0.0 };
        Some(Circle { period, start, counts_to_end: low > start && high == start + period, grain: self.grain })
    }
}

/// A column's full turn: as it is declared, or as its name and its range suggest.
pub(crate) fn period_of(column: &Column, options: &TableOptions, notes: &mut Vec<Note>) -> Result<Option<f64>> {
    let name = column.name();
    let Some(&Circular { period, .. }) = options.circular.iter().rfind(|own| own.column == name) else {
        let found = suggested_period(column);
        notes.extend(found.map(|period| {
            let unit = if period == DEGREES { "degrees" } else { "radians" };
            let text = format!(
                "taken for an angle in {unit}, which is filled around the circle; if it is none, declare it circular with the period 0"
            );
            Note::column(NoteKind::Reading, name, text)
        }));
        return Ok(found);
    };
    if period == 0.0 {
        return Ok(None);
    } else if !is_period(period) {
        return Err(Error::parameter(&format!("the period of {name:?}"), "a positive number such as 360", period));
    }
    let obstacles = [
        (!column.kind().is_number() && column.count(State::Known) > 0, "it holds no numbers"),
        (column.role() == Role::Order, "it is the order of the rows"),
        (column.spec.bounds.is_some(), "it has bounds, and a circle has no ends"),
    ];
    match obstacles.into_iter().find(|obstacle| obstacle.0) {
        Some((_, reason)) => Err(Error::column(name, format!("column {name:?} cannot be an angle: {reason}"))),
        None => Ok(column.kind().is_number().then_some(period)),
    }
}

pub(crate) fn is_period(period: f64) -> bool {
    period.is_normal() && period > 0.0
}

fn suggested_period(column: &Column) -> Option<f64> {
    let is_free = matches!(column.role(), Role::Feature | Role::Predictor) && column.spec.bounds.is_none();
    if !is_free || !column.kind().is_number() || !names_an_angle(column.name()) {
        return None;
    }
    let strays = column.stray_values();
    let values = Vec::from_iter(column.known().map(|cell| cell.1).filter(|value| !strays.contains(value)));
    let (low, high) = decode::range(&values).filter(|_| values.len() >= FEWEST_KNOWN)?;
    let covers = |period: &f64| {
        let start = if low < 0.0 { -0.5 } else { 0.0 };
        [low / period - start, start + 1.0 - high / period].iter().all(|it| (-PAST_AN_END..=NEAR_AN_END).contains(it))
    };
    // Whole numbers up to 6 are a scale or codes.
    [DEGREES].into_iter().chain((column.kind() == Kind::Number).then_some(TAU)).find(covers)
}

/// `main_bearing` does, and `bearing_load` does not. The direction of the wind may be followed by its place.
fn names_an_angle(name: &str) -> bool {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((last.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    let is_among = |list: &str, word: &str| list.split(' ').any(|own| own == word);
    let words = Vec::from_iter(spaced.split_whitespace().filter(|word| !is_among(QUALIFIERS, word)));
    words.last().is_some_and(|word| is_among(ANGLE_WORDS, word))
        || matches!(words[..], ["wd" | "wdir" | "winddir", ..] | ["wind", "dir" | "direction", ..])
}
