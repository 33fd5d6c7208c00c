//! Cuts a text into its header and runs of rows, whole or in batches.

use std::sync::Arc;

use missing_core::{Note, NoteKind, Reading, Schema};

use super::delimiter;
use super::encoding::{Charset, TextStream};
use super::footer::{self, Footer};
use super::header::{self, Top, default_name};
use super::records::{Fault, Place, Records, scan_rows};
use super::scan::{Line, Unclosed, commonest, count_lines, line_end};
use crate::cells::number;
use crate::error::excerpt;
use crate::source::{self, Input};
use crate::{Error, Format, Header, ReadOptions, Result, limits};

const HEAD_BYTES: usize = 1 << 20;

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
    header_fields: usize,
}

/// Some rows of a file with the text around them.
#[derive(Debug)]
pub struct Passage {
    pub layout: Arc<Layout>,
    pub records: Records,
    pub is_first: bool,
    /// Where the header starts.
    pub header: Option<usize>,
    /// Where the other lines start that have a cell for each column: units and totals.
    pub aligned: Vec<usize>,
    pub notes: Vec<Note>,
}

impl Passage {
    /// A passage of the same file that holds only rows from [`Records::copy_rows`].
    pub fn with_rows(self, lines: String, line_numbers: Vec<usize>) -> Self {
        let (body, width) = (0..lines.len(), self.records.width);
        let (blocks, ..) = scan_rows(&lines, body.clone(), self.layout.delimiter, width);
        let records = Records { line_numbers, ..Records::new(lines, self.records.place, width, body, blocks) };
        Self { records, is_first: true, header: None, aligned: Vec::new(), ..self }
    }
}

/// Reads a text passage by passage.
pub struct TextReader {
    stream: Option<TextStream>,
    /// The text that is read and not yet handed out.
    text: String,
    place: Place,
    layout: Arc<Layout>,
    opening: Option<Opening>,
}

/// What only the first passage has.
#[derive(Default)]
struct Opening {
    header: Option<usize>,
    units: Option<usize>,
    body: usize,
    notes: Vec<Note>,
}

/// What the caller knows of the table, which helps to tell it from the lines around it.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub options: &'a ReadOptions,
    pub reading: &'a Reading,
    pub schema: Option<&'a Schema>,
}

impl TextReader {
    pub fn open(input: Input, hints: Hints) -> Result<Self> {
        let usual = input.format.delimiter();
        let mut stream = TextStream::new(input, hints.options)?;
        let mut text = String::new();
        let wanted_lines = if let Header::Line(line) = hints.options.header { line.saturating_add(10) } else { 10 };
        while !stream.is_done && count_lines(&text) < wanted_lines {
            let length = HEAD_BYTES.max(text.len() * 2);
            stream.fill(&mut text, length, 1)?;
        }
        let head = &text[..whole_lines(&text, stream.is_done)];
        let announced = delimiter::announced(head);
        let declared = hints.options.delimiter.map(|delimiter| delimiter as u8).or(announced.map(|found| found.0));
        let delimiter = declared.unwrap_or_else(|| delimiter::find(head, usual));
        let place = Place { name: stream.name.clone(), first_line: 1, first_sheet_column: None };
        let (layout, opening) = lay_out(head, announced.map_or(0, |found| found.1), delimiter, &place, hints)?;
        let layout = Arc::new(Layout { charset: stream.charset, ..layout });
        Ok(Self { stream: Some(stream), text, place, layout, opening: Some(opening) })
    }

    /// A reader of the text that stands for a sheet.
    pub fn of_sheet(text: String, place: Place, hints: Hints) -> Result<Self> {
        let (layout, opening) = lay_out(&text, 0, Format::Csv.delimiter(), &place, hints)?;
        Ok(Self { stream: None, text, place, layout: Arc::new(layout), opening: Some(opening) })
    }

    pub fn bytes_read(&self) -> u64 {
        self.stream.as_ref().map_or(0, |stream| stream.bytes_read)
    }

    pub fn is_done(&self) -> bool {
        self.has_all() && self.text.is_empty() && self.opening.is_none()
    }

    /// All that is left. `size` is a guess at its length.
    pub fn rest(&mut self, size: Option<u64>) -> Result<Passage> {
        // Without the room the text grows by doubling, which is only slower.
        let _ = self.text.try_reserve_exact((size.unwrap_or(0) as usize).saturating_sub(self.text.len()));
        self.passage(usize::MAX)
    }

    /// The rows in about the next `length` bytes.
    pub fn passage(&mut self, mut length: usize) -> Result<Passage> {
        loop {
            if let Some(stream) = &mut self.stream {
                stream.fill(&mut self.text, length, self.place.first_line)?;
            }
            if let Some(passage) = self.cut()? {
                return Ok(passage);
            }
            length = self.text.len() * 2;
        }
    }

    fn has_all(&self) -> bool {
        self.stream.as_ref().is_none_or(|stream| stream.is_done)
    }

    /// Hands out the rows that are certain, unless there are none yet. What may be the footer waits.
    fn cut(&mut self) -> Result<Option<Passage>> {
        let (is_last, width, delimiter) = (self.has_all(), self.layout.names.len(), self.layout.delimiter);
        let start = self.opening.as_ref().map_or(0, |opening| opening.body);
        let footer = footer::find(&self.text, start..whole_lines(&self.text, is_last).max(start), delimiter, width);
        let (blocks, end, fault) = scan_rows(&self.text, start..footer.start, delimiter, width);
        match fault {
            Some(Fault::Quote(Unclosed { at_end: true, .. })) if !is_last => {}
            // Values below an empty name make it a column.
            Some(Fault::Ragged { span, .. })
                if self.opening.is_some() && span > width && span <= self.layout.header_fields =>
            {
                Arc::make_mut(&mut self.layout).names.extend((width..span).map(default_name));
                return self.cut();
            }
            Some(fault) => return Err(fault.error(&self.text, &self.place, width)),
            None => {}
        }
        if end == start && !is_last {
            return Ok(None);
        }
        let rest = if is_last { String::new() } else { self.text.split_off(end) };
        let (text, place) = (std::mem::replace(&mut self.text, rest), self.place.clone());
        let is_first = self.opening.is_some();
        let Opening { header, units, mut notes, .. } = self.opening.take().unwrap_or_default();
        let mut aligned = Vec::from_iter(units);
        if is_last {
            aligned.extend(footer.totals);
            notes.extend(footer_notes(&footer, &text, &place));
        } else {
            self.place.first_line += count_lines(&text);
        }
        let records = Records::new(text, place, width, start..end, blocks);
        Ok(Some(Passage { layout: self.layout.clone(), records, is_first, header, aligned, notes }))
    }
}

/// The length of the lines that are complete.
fn whole_lines(text: &str, is_all: bool) -> usize {
    let settled = text.strip_suffix('\r').unwrap_or(text).as_bytes();
    if is_all { text.len() } else { memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |end| end + 1) }
}

fn lay_out(text: &str, start: usize, delimiter: u8, place: &Place, hints: Hints) -> Result<(Layout, Opening)> {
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
        declared => Top { first: first_written, has_header: declared != Header::None, has_units: false },
    };
    let (line, rows) =
        (&lines[top.first], &lines[top.first + usize::from(top.has_header) + usize::from(top.has_units)..]);
    let names = names_of(line, rows, top.has_header);
    limits::check_width(&place.name, names.len())?;
    check_names(&names).map_err(|error| place.error(text, line.start, error.to_string()))?;

    let mut notes = Vec::new();
    if hints.options.header == Header::Auto {
        notes.extend(top_notes(&lines, top, first_written, text, place));
    }
    let units = top.has_units.then(|| &lines[top.first + 1]);
    let body = if top.has_header { units.unwrap_or(line).next } else { line.start };
    let opening =
        Opening { header: top.has_header.then_some(line.start), units: units.map(|line| line.start), body, notes };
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
        top.has_units.then(|| {
            let number = place.number(text, lines[top.first].start);
            format!("{} is taken for units, not for a row; --header {number} makes it a row", line(top.first + 1))
        }),
    ];
    texts.into_iter().flatten().map(|text| Note::table(NoteKind::Reading, text))
}

fn footer_notes(footer: &Footer, text: &str, place: &Place) -> impl Iterator<Item = Note> {
    let shown =
        |at: usize| format!("{} ({})", place.line(text, at), excerpt(&text[at..line_end(text, at).0].replace('"', "")));
    let texts = [
        footer.totals.map(|at| format!("{} is taken for totals, not for a row", shown(at))),
        footer.remark.map(|at| format!("{} is taken for a remark below the table", shown(at))),
        (footer.empty_rows > 0 && footer.totals.or(footer.remark).is_none()).then(|| {
            format!(
                "the table ends above {}: the rows from there on hold nothing but separators",
                place.line(text, footer.start)
            )
        }),
    ];
    texts.into_iter().flatten().map(|text| Note::table(NoteKind::Reading, text))
}
