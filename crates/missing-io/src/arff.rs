//! Weka's ARFF: a header that declares each column, then dense or sparse rows.

use std::sync::Arc;

use foldhash::HashMap;
use missing_core::{Mark, NamedFrom, Note, NoteKind, RawColumn, Reading, Series, State};
use polars_core::prelude::{DataType, IdxCa, IdxSize, TimeUnit};

use crate::cells::Century;
use crate::cells::date::{self, MICROS_A_DAY};
use crate::error::excerpt;
use crate::source::Input;
use crate::text::TextStream;
use crate::{DateOrder, Error, ReadOptions, Result, limits};

/// A problem, without its place.
type Parsed<T> = Result<T, String>;

enum ArffCells {
    Numbers(Vec<Option<f64>>),
    Texts(Vec<Option<String>>),
    /// Positions among the declared labels.
    Labels(Vec<Option<IdxSize>>, Declared),
    /// Microseconds, with the Java pattern that spells them.
    Dates(Vec<Option<i64>>, String),
}

/// The labels of a nominal attribute.
#[derive(Default)]
struct Declared {
    labels: Vec<String>,
    positions: HashMap<String, IdxSize>,
}

struct Attribute {
    name: String,
    cells: ArffCells,
    marks: Vec<Mark>,
}

/// A value, a name or a keyword.
struct Word {
    text: String,
    is_quoted: bool,
}

pub(crate) fn read(input: Input, options: &ReadOptions, reading: &Reading) -> Result<(Vec<RawColumn>, Vec<Note>)> {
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
        let rows = lines.clone().count();
        limits::check_area(name, rows, attributes.len())?;
        limits::check_text(name, rows.saturating_mul(attributes.iter().map(Attribute::omitted_bytes).sum()))?;
    }
    for (row, (number, line)) in lines.enumerate() {
        let cells = cells(line, attributes.len()).map_err(at(number))?;
        attributes
            .iter_mut()
            .zip(cells)
            .try_for_each(|(attribute, cell)| attribute.push(row, cell, reading))
            .map_err(at(number))?;
    }
    let notes = attributes.iter_mut().filter_map(Attribute::settle_century).collect();
    Ok((attributes.into_iter().map(Attribute::into_column).collect::<Result<_>>()?, notes))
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

/// Takes the next word before the end of the line, a comment or a brace.
fn next_word(rest: &mut &str) -> Parsed<Option<Word>> {
    let has_more = rest.trim_start().starts_with(|c| !matches!(c, '{' | '}' | '%'));
    has_more.then(|| word(rest)).transpose()
}

/// Takes the next word before the closing brace.
fn next_in_braces(rest: &mut &str) -> Parsed<Option<Word>> {
    match next_word(rest)? {
        None if !rest.trim_start().starts_with('}') => Err("a brace is never closed; close it".into()),
        word => Ok(word),
    }
}

/// The cells of a row; `None` where a sparse row leaves one out. A row's weight is skipped.
fn cells(mut line: &str, width: usize) -> Parsed<Vec<Option<Word>>> {
    let mut cells: Vec<Option<Word>> = std::iter::repeat_with(|| None).take(width).collect();
    let Some(mut sparse) = line.strip_prefix('{') else {
        let mut count = 0;
        while let Some(word) = next_word(&mut line)? {
            if let Some(cell) = cells.get_mut(count) {
                *cell = Some(word);
            }
            count += 1;
            if count > limits::MOST_COLUMNS {
                return Err(format!("the row has more than {} values, which is the limit", limits::MOST_COLUMNS));
            }
        }
        let problem = || {
            format!(
                "the row has {count} values, but there are {width} attributes; write ? for a gap, and quote values that hold spaces"
            )
        };
        return if count == width { Ok(cells) } else { Err(problem()) };
    };
    while let Some(index) = next_in_braces(&mut sparse)? {
        let cell = index.text.parse().ok().and_then(|index: usize| cells.get_mut(index));
        let problem =
            || format!("a sparse row needs an index below {width} and a value, but has {}", excerpt(&index.text));
        let (cell, value) = cell.zip(next_in_braces(&mut sparse)?).ok_or_else(problem)?;
        *cell = Some(value);
    }
    Ok(cells)
}

impl Declared {
    fn read(mut list: &str) -> Parsed<Self> {
        let mut declared = Self::default();
        while let Some(Word { text, .. }) = next_in_braces(&mut list)? {
            declared.positions.entry(text).or_insert_with_key(|label| {
                declared.labels.push(label.clone());
                declared.labels.len() as IdxSize - 1
            });
        }
        Ok(declared)
    }
}

impl Attribute {
    fn declared(mut line: &str) -> Parsed<Self> {
        let name = word(&mut line)?.text;
        let cells = match line.strip_prefix('{') {
            Some(labels) => ArffCells::Labels(Vec::new(), Declared::read(labels)?),
            None => match word(&mut line)?.text.to_lowercase().as_str() {
                "numeric" | "real" | "integer" => ArffCells::Numbers(Vec::new()),
                "string" => ArffCells::Texts(Vec::new()),
                "date" => ArffCells::Dates(Vec::new(), word(&mut line)?.text),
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

    /// The length of the text that a sparse row stands for by leaving this attribute out.
    fn omitted_bytes(&self) -> usize {
        if let ArffCells::Labels(_, declared) = &self.cells {
            declared.labels.first().map_or(0, String::len)
        } else {
            0
        }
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
            (ArffCells::Numbers(numbers), _) if is_gap => numbers.push(None),
            (ArffCells::Labels(labels, _), _) if is_gap => labels.push(None),
            (ArffCells::Dates(dates, _), _) if is_gap => dates.push(None),
            (ArffCells::Numbers(numbers), None) => numbers.push(Some(0.0)),
            (ArffCells::Labels(labels, declared), None) => labels.push((!declared.labels.is_empty()).then_some(0)),
            (ArffCells::Dates(dates, _), None) => dates.push(Some(0)),
            (ArffCells::Numbers(numbers), Some(text)) => {
                numbers.push(Some(text.parse().map_err(|_| misfit(&text, "a number"))?))
            }
            (ArffCells::Labels(labels, declared), Some(text)) => {
                labels.push(Some(*declared.positions.get(&text).ok_or_else(|| misfit(&text, "among the labels"))?))
            }
            (ArffCells::Texts(texts), text) => texts.push(text.filter(|_| !is_gap)),
            (ArffCells::Dates(dates, pattern), Some(text)) => {
                dates.push(Some(micros(&text, pattern).ok_or_else(|| misfit(&text, "a date"))?))
            }
        }
        Ok(())
    }

    /// Moves two-digit years into their century, and says which that is.
    fn settle_century(&mut self) -> Option<Note> {
        let ArffCells::Dates(dates, pattern) = &mut self.cells else { return None };
        strftime(pattern).filter(|pattern| pattern.contains("%y"))?;
        dates.iter_mut().flatten().for_each(|micros| *micros = Century::default().moved(*micros));
        let century = Century::of(dates.iter().flatten().map(|&micros| micros as f64));
        dates.iter_mut().flatten().for_each(|micros| *micros = century.moved(*micros));
        Some(Note::column(NoteKind::Reading, &self.name, century.note()))
    }

    fn into_column(self) -> Result<RawColumn> {
        let name = self.name.as_str().into();
        let series = match self.cells {
            ArffCells::Texts(texts) => Series::new(name, texts),
            ArffCells::Labels(positions, declared) if declared.labels.is_empty() => {
                Series::full_null(name, positions.len(), &DataType::String)
            }
            ArffCells::Labels(positions, declared) => {
                Series::new(name, declared.labels).take(&positions.into_iter().collect::<IdxCa>())?
            }
            ArffCells::Numbers(numbers)
                if numbers.iter().flatten().all(|number| number.fract() == 0.0 && number.abs() < 9e15) =>
            {
                Series::new(name, numbers).cast(&DataType::Int64)?
            }
            ArffCells::Numbers(numbers) => Series::new(name, numbers),
            ArffCells::Dates(dates, _) => {
                let are_days = dates.iter().flatten().all(|micros| micros % MICROS_A_DAY == 0);
                let timestamps = Series::new(name, dates).into_datetime(TimeUnit::Microseconds, None);
                if are_days { timestamps.cast(&DataType::Date)? } else { timestamps }
            }
        };
        Ok(RawColumn { series, marks: Arc::new(self.marks) })
    }
}

/// A date by its attribute's Java pattern. Without one that we know, any usual spelling is read.
fn micros(text: &str, pattern: &str) -> Option<i64> {
    let Some(pattern) = strftime(pattern) else {
        let order = if pattern.starts_with('M') { DateOrder::MonthFirst } else { DateOrder::DayFirst };
        return date::parse(text, order).map(|moment| moment.micros);
    };
    let mut parts = chrono::format::Parsed::new();
    chrono::format::parse(&mut parts, text, chrono::format::StrftimeItems::new(&pattern)).ok()?;
    // What the pattern leaves out is the first of its kind; what it has cannot be set again.
    if parts.year_mod_100().is_none() {
        let _ = parts.set_year(1970);
    }
    if parts.ordinal().is_none() {
        let _ = (parts.set_month(1), parts.set_day(1));
    }
    let _ = (parts.set_ampm(false), parts.set_hour12(12), parts.set_minute(0));
    let local = parts.to_naive_date().ok()?.and_time(parts.to_naive_time().ok()?);
    Some(local.and_utc().timestamp_micros() - i64::from(parts.offset().unwrap_or(0)) * 1_000_000)
}

/// A pattern of Java's `SimpleDateFormat` in strftime's notation.
fn strftime(pattern: &str) -> Option<String> {
    let mut out = String::new();
    for (at, piece) in pattern.split('\'').enumerate() {
        for run in piece.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            out += &match (run[0], run.len()) {
                (c, _) if at % 2 == 1 || !c.is_ascii_alphabetic() => run.iter().collect::<String>().replace('%', "%%"),
                ('y', 2) => "%y".into(),
                ('M', 3..) => "%B".into(),
                ('S', 3) => "%3f".into(),
                (letter, _) => format!(
                    "%{}",
                    ["Y", "m", "d", "j", "H", "I", "M", "S", "p", "A", "#z", "#z"]["yMdDHhmsaEZX".find(letter)?]
                ),
            };
        }
    }
    Some(out).filter(|out| !out.is_empty())
}
