//! Cuts a text into its header and runs of rows, whole or in batches.

use std::sync::Arc;

use missing_core::{Note, NoteKind};

use super::delimiter;
use super::encoding::TextStream;
use super::footer::{self, Footer};
use super::header::default_name;
use super::layout::{Hints, Layout, Opening, lay_out};
use super::records::{Fault, Place, Records, scan_rows};
use super::scan::{Unclosed, count_lines, line_end};
use crate::error::excerpt;
use crate::source::Input;
use crate::{Error, Format, Header, Result};

const HEAD_BYTES: usize = 1 << 20;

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
    /// Rows of comma-separated fields and nothing else, which stand on these lines of their file.
    pub fn of_fields(name: &str, names: Vec<String>, text: String, line_numbers: Vec<usize>) -> Result<Self> {
        let (place, body, width) =
            (Place { name: name.into(), first_line: 1, first_sheet_column: None }, 0..text.len(), names.len());
        let (blocks, _, fault) = scan_rows(&text, body.clone(), b',', width);
        fault.map_or(Ok(()), |fault| Err(fault.error(&text, &place, width)))?;
        let records = Records { line_numbers, ..Records::new(text, place, width, body, blocks) };
        Ok(Self {
            layout: Layout::plain(names).into(),
            records,
            is_first: true,
            header: None,
            aligned: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// How many lines stand above the first row.
    pub fn lines_above(&self) -> usize {
        let Records { text, place, body, .. } = &self.records;
        place.number(text, body.start) - place.first_line
    }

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
        if declared.is_none() && delimiter::is_padded_with_commas(head) {
            let problem = "semicolons separate the columns, but the file was split at its decimal commas and saved again, which padded its lines; \
                           fetch the original, or remove the commas at the ends of the lines";
            return Err(Error::invalid(&place.name, problem));
        }
        let (layout, opening) = lay_out(head, announced.map_or(0, |found| found.1), delimiter, &place, hints)?;
        let layout = Arc::new(Layout { charset: stream.charset, ..layout });
        Ok(Self { stream: Some(stream), text, place, layout, opening: Some(opening) })
    }

    /// A reader of the text that stands for a sheet.
    pub fn of_sheet(text: String, place: Place, hints: Hints) -> Result<Self> {
        let (layout, opening) = lay_out(&text, 0, Format::Csv.delimiter(), &place, hints)?;
        Ok(Self { stream: None, text, place, layout: Arc::new(layout), opening: Some(opening) })
    }

    pub fn share_done(&self) -> Option<f64> {
        self.stream.as_ref()?.share_done()
    }

    pub fn is_done(&self) -> bool {
        self.has_all() && self.text.is_empty() && self.opening.is_none()
    }

    /// All rows as one passage.
    pub fn whole(mut self) -> Result<Passage> {
        if let Some(text) = self.stream.as_mut().and_then(TextStream::whole_file) {
            if !text.starts_with(&self.text) {
                return Err(Error::invalid(&self.place.name, "the file changed while it was read; try again"));
            }
            self.text = text;
        }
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
        let footer = footer::find(&self.text, start..whole_lines(&self.text, is_last).max(start), &self.layout);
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
        let mut aligned = units;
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
