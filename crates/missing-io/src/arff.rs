//! Weka's ARFF: a header that declares each column, then dense or sparse rows.

use std::sync::Arc;

use missing_core::{Mark, NamedFrom, RawColumn, Reading, Series, State};
use polars_core::prelude::{DataType, TimeUnit};

use crate::cells::date::{self, MICROS_A_DAY};
use crate::error::excerpt;
use crate::source::Input;
use crate::text::TextStream;
use crate::{DateOrder, Error, ReadOptions, Result, limits};

/// A problem, without its place.
type Parsed<T> = Result<T, String>;

enum Cells {
    Numbers(Vec<Option<f64>>),
    /// With the declared labels, if the column is nominal.
    Labels(Vec<Option<String>>, Option<Vec<String>>),
    /// Microseconds, with the Java pattern that spells them.
    Dates(Vec<Option<i64>>, String),
}

struct Attribute {
    name: String,
    cells: Cells,
    marks: Vec<Mark>,
}

/// A value, a name or a keyword.
struct Word {
    text: String,
    is_quoted: bool,
}

pub(crate) fn read(input: Input, options: &ReadOptions, reading: &Reading) -> Result<Vec<RawColumn>> {
    let (mut stream, mut text) = (TextStream::new(input, options)?, String::new());
    stream.fill(&mut text, usize::MAX, 1)?;
    let name = &stream.name;
    let at = |number: usize| move |problem: String| Error::invalid(format!("{name}, line {number}"), problem);
    let all_lines = || text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    let mut lines = (1..).zip(all_lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('%'));
    let mut attributes = Vec::new();
    loop {
        let (number, mut line) =
            lines.next().ok_or_else(|| Error::invalid(name, "there is no @data line; the file may be cut off"))?;
        match word(&mut line).map_err(at(number))?.text.to_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => attributes.push(Attribute::declared(line).map_err(at(number))?),
            "@data" if !attributes.is_empty() => break,
            other => {
                return Err(at(number)(format!(
                    "expected @attribute, but found {}; check that this is ARFF",
                    excerpt(other)
                )));
            }
        }
        limits::check_width(name, attributes.len())?;
    }
    if lines.clone().any(|(_, line)| line.starts_with('{')) {
        limits::check_area(name, lines.clone().count(), attributes.len())?;
    }
    for (row, (number, line)) in lines.enumerate() {
        let cells = cells(line, attributes.len()).map_err(at(number))?;
        attributes
            .iter_mut()
            .zip(cells)
            .try_for_each(|(attribute, cell)| attribute.push(row, cell, reading))
            .map_err(at(number))?;
    }
    attributes.into_iter().map(Attribute::into_column).collect()
}

/// Takes the next word, and the comma after it.
fn word(rest: &mut &str) -> Parsed<Word> {
    let line = rest.trim_start();
    let quote = line.chars().next().filter(|c| matches!(c, '\'' | '"'));
    let (text, after) = match quote {
        Some(quote) => quoted(&line[1..], quote).ok_or("a quote is never closed; close it")?,
        None => {
            let end =
                line.find(|c: char| c.is_whitespace() || matches!(c, ',' | '{' | '}' | '%')).unwrap_or(line.len());
            (line[..end].to_owned(), &line[end..])
        }
    };
    *rest = after.trim_start().strip_prefix(',').unwrap_or(after).trim_start();
    Ok(Word { text, is_quoted: quote.is_some() })
}

fn quoted(inside: &str, quote: char) -> Option<(String, &str)> {
    let (mut text, mut chars) = (String::new(), inside.chars());
    loop {
        text.push(match chars.next()? {
            c if c == quote => return Some((text, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            c => c,
        });
    }
}

/// The words up to the end of the line, a comment or a brace.
fn words(rest: &mut &str) -> Parsed<Vec<Word>> {
    let mut words = Vec::new();
    while !rest.trim_start().is_empty() && !rest.trim_start().starts_with(['{', '}', '%']) {
        words.push(word(rest)?);
    }
    Ok(words)
}

fn braced(mut rest: &str) -> Parsed<Vec<Word>> {
    let words = words(&mut rest)?;
    if rest.trim_start().starts_with('}') { Ok(words) } else { Err("a brace is never closed; close it".into()) }
}

/// The cells of a row; `None` where a sparse row leaves one out. A row's weight is skipped.
fn cells(mut line: &str, width: usize) -> Parsed<Vec<Option<Word>>> {
    let Some(sparse) = line.strip_prefix('{') else {
        let words = words(&mut line)?;
        let problem = || {
            format!(
                "the row has {} values, but there are {width} attributes; write ? for a gap, and quote values that hold spaces",
                words.len()
            )
        };
        return if words.len() == width { Ok(words.into_iter().map(Some).collect()) } else { Err(problem()) };
    };
    let mut cells: Vec<Option<Word>> = std::iter::repeat_with(|| None).take(width).collect();
    let mut words = braced(sparse)?.into_iter();
    while let Some(index) = words.next() {
        let cell = index.text.parse().ok().and_then(|index: usize| cells.get_mut(index));
        let problem =
            || format!("a sparse row needs an index below {width} and a value, but has {}", excerpt(&index.text));
        let (cell, value) = cell.zip(words.next()).ok_or_else(problem)?;
        *cell = Some(value);
    }
    Ok(cells)
}

impl Attribute {
    fn declared(mut line: &str) -> Parsed<Self> {
        let name = word(&mut line)?.text;
        let cells = match line.strip_prefix('{') {
            Some(labels) => {
                Cells::Labels(Vec::new(), Some(braced(labels)?.into_iter().map(|label| label.text).collect()))
            }
            None => match word(&mut line)?.text.to_lowercase().as_str() {
                "numeric" | "real" | "integer" => Cells::Numbers(Vec::new()),
                "string" => Cells::Labels(Vec::new(), None),
                "date" => Cells::Dates(Vec::new(), word(&mut line)?.text),
                other => {
                    return Err(format!(
                        "the type {} is not read; use numeric, string, date or a list of labels",
                        excerpt(other)
                    ));
                }
            },
        };
        Ok(Self { name, cells, marks: Vec::new() })
    }

    fn push(&mut self, row: usize, cell: Option<Word>, reading: &Reading) -> Parsed<()> {
        let token = cell.as_ref().and_then(|cell| reading.tokens_for(&self.name).find(|token| token.text == cell.text));
        if let Some(token) = token.filter(|token| token.state != State::Lost) {
            self.marks.push(Mark { row, state: token.state, text: Some(token.text.as_str().into()) });
        }
        let is_gap = token.is_some()
            || cell.as_ref().is_some_and(|cell| !cell.is_quoted && matches!(cell.text.as_str(), "?" | ""));
        let text = cell.map(|cell| cell.text);
        let misfit = |text: &str, what: &str| {
            format!("{} is not {what}, as attribute {:?} declares; correct it, or write ?", excerpt(text), self.name)
        };
        match (&mut self.cells, text) {
            (Cells::Numbers(numbers), _) if is_gap => numbers.push(None),
            (Cells::Labels(labels, _), _) if is_gap => labels.push(None),
            (Cells::Dates(dates, _), _) if is_gap => dates.push(None),
            (Cells::Numbers(numbers), None) => numbers.push(Some(0.0)),
            (Cells::Labels(labels, declared), None) => {
                labels.push(declared.as_ref().and_then(|declared| declared.first().cloned()))
            }
            (Cells::Dates(dates, _), None) => dates.push(Some(0)),
            (Cells::Numbers(numbers), Some(text)) => {
                numbers.push(Some(text.parse().map_err(|_| misfit(&text, "a number"))?))
            }
            (Cells::Labels(_, Some(declared)), Some(text)) if !declared.contains(&text) => {
                return Err(misfit(&text, "among the labels"));
            }
            (Cells::Labels(labels, _), text) => labels.push(text),
            (Cells::Dates(dates, pattern), Some(text)) => {
                dates.push(Some(micros(&text, pattern).ok_or_else(|| misfit(&text, "a date"))?))
            }
        }
        Ok(())
    }

    fn into_column(self) -> Result<RawColumn> {
        let name = self.name.as_str().into();
        let series = match self.cells {
            Cells::Labels(labels, _) => Series::new(name, labels),
            Cells::Numbers(numbers)
                if numbers.iter().flatten().all(|number| number.fract() == 0.0 && number.abs() < 9e15) =>
            {
                Series::new(name, numbers).cast(&DataType::Int64)?
            }
            Cells::Numbers(numbers) => Series::new(name, numbers),
            Cells::Dates(dates, _) => {
                let are_days = dates.iter().flatten().all(|micros| micros % MICROS_A_DAY == 0);
                let timestamps = Series::new(name, dates).into_datetime(TimeUnit::Microseconds, None);
                if are_days { timestamps.cast(&DataType::Date)? } else { timestamps }
            }
        };
        Ok(RawColumn { series, marks: Arc::new(self.marks) })
    }
}

fn micros(text: &str, pattern: &str) -> Option<i64> {
    let order = if pattern.starts_with('M') { DateOrder::MonthFirst } else { DateOrder::DayFirst };
    let completed = match pattern {
        "yyyy" => format!("{text}-01-01"),
        "yyyy-MM" => format!("{text}-01"),
        "yyyyMMdd" => format!("{}-{}-{}", text.get(..4)?, text.get(4..6)?, text.get(6..)?),
        _ => text.to_owned(),
    };
    date::parse(&completed, order).map(|moment| moment.micros)
}
