//! Writes a new value as the other cells of its column are written.

use missing_core::{Kind, text};

use super::century::Century;
use super::number::{self, Minus, Written};
use super::plan::{Plan, Sample};
use super::{date, duration, words};
use crate::text::{Layout, commonest, push_field};

/// How the cells of a column are written.
#[derive(Clone, Debug)]
pub struct Spelling {
    form: Form,
    padding: String,
    is_quoted: bool,
    /// Whether it was learned from cells.
    is_learned: bool,
}

#[derive(Clone, Debug)]
enum Form {
    Text,
    /// A word for true or false, whose letter case the others follow.
    Boolean(String),
    Number(NumberStyle),
    Moment(Option<String>, Century),
    Duration,
}

#[derive(Clone, Debug, Default)]
struct NumberStyle {
    mark: char,
    fewest_decimals: usize,
    group: Option<char>,
    minus: Minus,
    prefix: String,
    suffix: String,
}

impl Spelling {
    pub(super) fn new(
        sample: &Sample,
        plan: &Plan,
        layout: &Layout,
        fitted_pattern: Option<&str>,
        century: Century,
    ) -> Self {
        let is_learned = !sample.cells.is_empty();
        let bare =
            |text: &str| !text.bytes().any(|byte| byte == layout.delimiter || matches!(byte, b'"' | b'\n' | b'\r'));
        // Only a cell that needs no quotes shows a habit.
        let mut free = sample.fields.iter().filter(|field| layout.is_sheet || bare(&field.text())).peekable();
        let is_quoted = if free.peek().is_some() { free.all(|field| field.is_quoted()) } else { layout.quotes_all };
        // A sheet's own numbers and dates have no spelling.
        let own = || sample.texts().filter(|_| is_quoted || !layout.is_sheet);
        let form = match *plan {
            Plan::Text { .. } => Form::Text,
            Plan::Boolean => Form::Boolean(
                commonest(own().filter(|cell| words::boolean(cell).is_some())).map_or("true", |(word, _)| word).into(),
            ),
            Plan::Number { mark, ref unit } => {
                Form::Number(NumberStyle::new(own(), if is_quoted || !layout.is_sheet { mark } else { b'.' }, unit))
            }
            Plan::Date(order) => Form::Moment(
                date::pattern(own(), order).or(fitted_pattern.filter(|_| !layout.is_sheet).map(Into::into)),
                century,
            ),
            Plan::Time => Form::Moment(date::pattern(own(), crate::DateOrder::DayFirst), century),
            Plan::Duration => Form::Duration,
        };
        let is_quoted = is_quoted || (layout.is_sheet && matches!(form, Form::Text));
        Self { form, padding: sample.padding().into(), is_quoted, is_learned }
    }

    /// Whether a later batch that is read by this plan should be written the same way.
    pub(super) fn still_suits(&self, plan: &Plan) -> bool {
        self.is_learned
            && match (&self.form, plan) {
                (Form::Number(style), Plan::Number { mark, .. }) => style.mark == char::from(*mark),
                (Form::Moment(..), Plan::Date(_) | Plan::Time)
                | (Form::Duration, Plan::Duration)
                | (Form::Boolean(_), Plan::Boolean)
                | (Form::Text, Plan::Text { .. }) => true,
                _ => false,
            }
    }

    pub fn decimal_mark(&self) -> Option<char> {
        if let Form::Number(style) = &self.form { Some(style.mark) } else { None }
    }

    pub(super) fn date_pattern(&self) -> Option<&str> {
        if let Form::Moment(pattern, _) = &self.form { pattern.as_deref() } else { None }
    }

    /// Appends the field for a value of a column; nothing for NaN.
    pub fn push(&self, out: &mut String, kind: Kind, labels: &[String], value: f64, delimiter: u8) {
        if value.is_nan() {
            return;
        }
        let plain = text::value_text(kind, labels, value);
        let spelled = match &self.form {
            Form::Text => None,
            Form::Boolean(model) => words::boolean(&plain).map(|_| in_case_of(model, &plain)),
            Form::Number(style) => plain.parse().is_ok_and(f64::is_finite).then(|| style.spell(&plain)),
            Form::Duration => plain.parse().ok().map(|seconds: f64| duration::spell((seconds * 1e6).round() as i64)),
            Form::Moment(pattern, century) => {
                let micros = date::parse(&plain, crate::DateOrder::DayFirst).map(|moment| moment.micros);
                micros.zip(pattern.as_deref()).and_then(|(micros, pattern)| date::spell(micros, pattern, *century))
            }
        };
        let cell = spelled.unwrap_or(plain);
        out.push_str(&self.padding);
        let would_be_gap = cell.is_empty() || (cell != "NA" && words::is_gap_among_labels(&cell));
        push_field(
            out,
            &cell,
            delimiter,
            self.is_quoted
                || would_be_gap
                || (cell == "NA" && !labels.iter().all(|label| words::is_capital_code(label))),
        );
    }
}

fn in_case_of(model: &str, word: &str) -> String {
    let case = |(at, c): (usize, char)| {
        if model.as_bytes()[at.min(1)].is_ascii_uppercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
    };
    word.chars().enumerate().map(case).collect()
}

impl NumberStyle {
    fn new<'a>(cells: impl Iterator<Item = &'a str>, mark: u8, unit: &str) -> Self {
        let numbers: Vec<Written> =
            cells.filter_map(|cell| number::parse(cell, mark)).filter(|written| written.value.is_finite()).collect();
        let with_unit = numbers.iter().find(|written| written.unit() == unit).copied().unwrap_or_default();
        let large = numbers.iter().filter(|written| written.value.abs() >= 1000.0);
        Self {
            mark: mark.into(),
            fewest_decimals: numbers.iter().map(|written| written.decimals).min().unwrap_or(0),
            group: commonest(large.map(|written| written.group)).and_then(|(group, _)| group),
            minus: commonest(numbers.iter().filter_map(|written| written.minus))
                .map(|(minus, _)| minus)
                .unwrap_or_default(),
            prefix: with_unit.prefix.into(),
            suffix: with_unit.suffix.into(),
        }
    }

    /// Respells a number that has a decimal point and nothing else.
    fn spell(&self, plain: &str) -> String {
        let unsigned = plain.trim_start_matches('-');
        let (open, close) = match self.minus {
            _ if unsigned.len() == plain.len() => ("", ""),
            Minus::Hyphen => ("-", ""),
            Minus::Typographic => ("−", ""),
            Minus::Trailing => ("", "-"),
            Minus::Brackets => ("(", ")"),
        };
        let mut out = [open, &self.prefix].concat();
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if unsigned.contains(['e', 'E']) {
            out.extend(unsigned.chars().map(|c| if c == '.' { self.mark } else { c }));
        } else {
            for (at, digit) in whole.chars().enumerate() {
                out.extend(self.group.filter(|_| at > 0 && (whole.len() - at) % 3 == 0));
                out.push(digit);
            }
            out.extend((!fraction.is_empty() || self.fewest_decimals > 0).then_some(self.mark));
            out.push_str(fraction);
            out.extend(std::iter::repeat_n('0', self.fewest_decimals.saturating_sub(fraction.len())));
        }
        out + &self.suffix + close
    }
}
