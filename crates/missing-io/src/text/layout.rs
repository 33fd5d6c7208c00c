//! What the first lines of a text tell: its names, its habits, and where its rows begin.

use missing_core::{Note, NoteKind, Reading, Schema};

use super::encoding::Charset;
use super::header::{self, Top, default_name, is_value};
use super::records::{Fault, Place};
use super::scan::{Line, Unclosed, commonest, line_end};
use crate::cells::number;
use crate::{Error, Header, ReadOptions, Result, limits, source};

/// What Markdown puts above and below a pasted table.
pub(super) const FENCE: &str = "```";

/// What the first lines of a file tell of all of it.
#[derive(Clone, Debug)]
pub struct Layout {
    pub charset: Charset,
    pub delimiter: u8,
    pub newline: String,
    pub names: Vec<String>,
    /// Whether even numbers are in quotes, so that quotes tell nothing of a cell.
    pub quotes_all: bool,
    /// Whether the names are in quotes.
    pub quotes_names: bool,
    /// Whether the text stands for a sheet: its text cells are in quotes, and no others.
    pub is_sheet: bool,
    /// The fields of the header, unnamed ones at its end included.
    pub(super) header_fields: usize,
    /// Whether a [`FENCE`] stands above the rows, so that one below them is no value.
    pub(super) is_fenced: bool,
    /// Whether each row starts with a name for which the header has no field, as R writes it.
    pub(super) has_row_names: bool,
}

impl Layout {
    /// Commas between the fields, and no habits.
    pub(super) fn plain(names: Vec<String>) -> Self {
        Self {
            charset: Charset::PLAIN,
            delimiter: b',',
            newline: "\n".into(),
            quotes_all: false,
            quotes_names: false,
            is_sheet: false,
            header_fields: names.len(),
            is_fenced: false,
            has_row_names: false,
            names,
        }
    }

    /// The separator, unless the text only stands for a sheet.
    pub fn file_delimiter(&self) -> Option<char> {
        (!self.is_sheet).then_some(self.delimiter.into())
    }
}

/// What only the first passage has.
#[derive(Default)]
pub struct Opening {
    pub header: Option<usize>,
    /// The lines of units or descriptions below the header.
    pub units: Vec<usize>,
    pub body: usize,
    pub notes: Vec<Note>,
}

/// What the caller knows of the table, which helps to tell it from the lines around it.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub options: &'a ReadOptions,
    pub reading: &'a Reading,
    pub schema: Option<&'a Schema>,
}

/// Judges the lines of `text` from `start`.
pub fn lay_out(text: &str, start: usize, delimiter: u8, place: &Place, hints: Hints) -> Result<(Layout, Opening)> {
    let start = match hints.options.header {
        Header::Line(number) => start_of_line(text, number, delimiter, place)?,
        Header::Auto | Header::None => start,
    };
    let first_line = &text.as_bytes()[start..line_end(text, start).0];
    limits::check_width(&place.name, memchr::memchr_iter(delimiter, first_line).count() / 2)?;
    let lines = Line::head(text, start, delimiter);
    let Some(first_written) = lines.iter().position(|line| !line.is_blank()) else {
        let quote = lines.last().map_or(start, |line| line.next);
        let unclosed = Fault::Quote(Unclosed { quote, at_end: true });
        return Err(if text[quote..].contains('"') {
            unclosed.error(text, place, 0)
        } else {
            source::empty(&place.name)
        });
    };
    let top = match hints.options.header {
        Header::Auto => header::find(&lines, hints.reading, hints.schema),
        declared => Top { first: first_written, has_header: declared != Header::None, units: 0 },
    };
    let (line, rows) = (&lines[top.first], &lines[top.first + usize::from(top.has_header) + top.units..]);
    let mut names = names_of(line, rows, top.has_header);
    let has_row_names = top.has_header && header::lacks_row_names(line, rows);
    if has_row_names {
        names.insert(0, String::new());
    }
    limits::check_width(&place.name, names.len())?;
    check_names(&names).map_err(|error| place.error(text, line.start, error.to_string()))?;

    let mut notes = Vec::new();
    if hints.options.header == Header::Auto {
        notes.extend(top_notes(&lines, top, first_written, text, place));
    }
    if is_spaced(line, rows) {
        let text = "the file is read as one column; if single spaces separate its columns, add --delimiter space";
        notes.push(Note::table(NoteKind::Suggestion, text));
    }
    let units = &lines[top.first + 1..][..top.units];
    let body = if top.has_header { units.last().unwrap_or(line).next } else { line.start };
    let opening = Opening {
        header: top.has_header.then_some(line.start),
        units: units.iter().map(|line| line.start).collect(),
        body,
        notes,
    };
    let is_sheet = place.first_sheet_column.is_some();
    let fields = || rows.iter().filter(|row| !row.is_blank()).flat_map(|row| row.fields.iter().take(names.len()));
    let (end, next) = line_end(text, line.start);
    let layout = Layout {
        charset: Charset::PLAIN,
        delimiter,
        newline: if end == next { "\n".into() } else { text[end..next].into() },
        quotes_all: !is_sheet
            && fields().all(|field| field.is_quoted())
            && fields().any(|field| number::is_number(&field.text())),
        quotes_names: is_sheet
            || line.fields[..line.span()].iter().all(|field| field.is_quoted() || field.0.is_empty()),
        is_sheet,
        header_fields: line.cells.len(),
        is_fenced: text[..body].contains(FENCE),
        has_row_names,
        names,
    };
    Ok((layout, opening))
}

fn start_of_line(text: &str, number: usize, delimiter: u8, place: &Place) -> Result<usize> {
    let next = |&at: &usize| match place.first_sheet_column {
        Some(_) => Line::at(text, at, delimiter).map(|line| line.next),
        None => Some(line_end(text, at).1),
    };
    let mut starts = std::iter::successors(Some(0), next).take_while(|&at| at < text.len());
    let start = starts.nth(number.saturating_sub(place.first_line));
    start.ok_or_else(|| Error::invalid(&place.name, format!("there is no line {number}; check --header")))
}

/// The names without outer spaces. Empty ones at the end count only if values stand below them.
fn names_of(line: &Line, rows: &[Line], has_header: bool) -> Vec<String> {
    let usual_fields = commonest(rows.iter().map(|row| row.cells.len())).map_or(0, |(fields, _)| fields);
    let span = rows.iter().map(Line::span).filter(|_| usual_fields >= line.cells.len()).fold(line.span(), usize::max);
    let name = |column: usize| match line.cell(column) {
        name if has_header && (column == 0 || !name.is_empty()) => name.to_owned(),
        _ => default_name(column),
    };
    (0..span.min(line.cells.len())).map(name).collect()
}

fn check_names(names: &[String]) -> missing_core::Result<()> {
    let mut seen = foldhash::HashMap::default();
    for (second, name) in (1..).zip(names) {
        if let Some(first) = seen.insert(name, second) {
            return Err(missing_core::Error::DuplicateColumn { name: name.clone(), first, second });
        }
    }
    Ok(())
}

fn top_notes(lines: &[Line], top: Top, first_written: usize, text: &str, place: &Place) -> impl Iterator<Item = Note> {
    let line = |at: usize| place.line(text, lines[at].start);
    let texts = [
        (top.has_header && top.first > first_written)
            .then(|| format!("the column names are taken from {}, and what stands above is no part of the table; --header sets another", line(top.first))),
        (!top.has_header).then(|| {
            let number = place.number(text, lines[top.first].start);
            format!("{} looks like data, so the columns are called column_1, column_2 and so on; --header {number} takes it for names", line(top.first))
        }),
        (top.units > 0).then(|| {
            let number = place.number(text, lines[top.first].start);
            match top.units {
                1 => format!("{} is taken for units or descriptions, not for a row; --header {number} makes it a row", line(top.first + 1)),
                lines => format!("the {lines} lines below the names are taken for descriptions, not for rows; --header {number} makes them rows"),
            }
        }),
    ];
    texts.into_iter().flatten().map(|text| Note::table(NoteKind::Reading, text))
}

/// Whether the one column looks like several that spaces separate.
fn is_spaced(header: &Line, rows: &[Line]) -> bool {
    let width = header.cell(0).split_whitespace().count();
    let is_split = |row: &Line| {
        let cell = row.cell(0);
        cell.split_whitespace().count() >= width && cell.split_whitespace().any(is_value) && !is_value(cell)
    };
    header.cells.len() == 1 && width > 1 && !rows.is_empty() && rows.iter().all(|row| row.is_blank() || is_split(row))
}
