//! Writes a passage again, with the revision's changes and no others.

use std::ops::Range;

use missing_core::{Kind, Patch, RawColumn, Revision, Table};

use super::reader::Passage;
use super::records::Row;
use super::render::{Texts, in_pieces};
use super::scan::{Field, Scanner, line_end, push_field};
use crate::Result;
use crate::cells::Spelling;

/// A passage with a revision that has been checked against its table.
pub struct Rewriter<'a> {
    passage: &'a Passage,
    revision: &'a Revision,
    spellings: &'a [Spelling],
    delimiter: u8,
    /// The patches, in the order of the file's columns.
    patches: Vec<Pen<'a>>,
    /// The blank lines, each with the row of the result that it goes before.
    blanks: Vec<(usize, Range<usize>)>,
    height: usize,
}

/// Writes the cells of one patch in turn.
#[derive(Clone)]
struct Pen<'a> {
    column: usize,
    kind: Kind,
    patch: &'a Patch,
    spelling: &'a Spelling,
    next: usize,
    /// The last value and its field, since simple methods repeat one value.
    last: (Option<u64>, String),
}

impl Pen<'_> {
    #[inline]
    fn field_for(&mut self, row: usize, delimiter: u8) -> Option<&str> {
        if self.patch.rows.get(self.next) != Some(&row) {
            return None;
        }
        while self.patch.rows.get(self.next) == Some(&row) {
            self.next += 1;
        }
        let value = self.patch.values[self.next - 1];
        if self.last.0.replace(value.to_bits()) != Some(value.to_bits()) {
            self.last.1.clear();
            self.spelling.push(&mut self.last.1, self.kind, &self.patch.labels, value, delimiter);
        }
        Some(&self.last.1)
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(
        passage: &'a Passage,
        spellings: &'a [Spelling],
        table: &Table,
        revision: &'a Revision,
        delimiter: u8,
    ) -> Self {
        let pen = |patch: &'a Patch| {
            let column = table.column(patch.column);
            let (kind, column) = (column.kind(), column.position()?);
            Some(Pen { column, kind, patch, spelling: &spellings[column], next: 0, last: (None, String::new()) })
        };
        let mut patches: Vec<Pen> = revision.patches.iter().rev().filter_map(pen).collect();
        patches.sort_by_key(|pen| pen.column);
        patches.dedup_by_key(|pen| pen.column);
        let mut blanks = passage.records.blanks.clone();
        if let Some(rows) = &revision.rows {
            let mut at = 0;
            for (before, _) in &mut blanks {
                at += rows[at..].iter().take_while(|&&row| row < *before).count();
                *before = at;
            }
        }
        Self { passage, revision, spellings, delimiter, patches, blanks, height: revision.height(table) }
    }

    /// Hands the new text to `sink`, piece by piece.
    pub fn write(&self, sink: &mut (dyn FnMut(&str) -> Result<()> + Send)) -> Result<()> {
        let records = &self.passage.records;
        sink(&self.surroundings(0..records.body.start))?;
        in_pieces(self.height, records.width, |rows| self.rows(rows), sink)?;
        for (_, line) in self.blanks.iter().filter(|blank| blank.0 >= self.height) {
            sink(&records.text[line.clone()])?;
        }
        sink(&self.surroundings(records.body.end..records.text.len()))
    }

    /// The text above or below the rows. Its header, units and totals keep step with the columns.
    fn surroundings(&self, range: Range<usize>) -> String {
        let Passage { records, layout, header, aligned, .. } = self.passage;
        let (text, mut out, mut copied) = (&records.text, String::new(), range.start);
        for &start in header.iter().chain(aligned).filter(|start| range.contains(start)) {
            let mut bounds = Vec::new();
            if Scanner::new(text, start, layout.delimiter).record(start, &mut bounds).is_err() {
                continue;
            }
            bounds.truncate(records.width + 1);
            let row = Row { origin: start, bounds: &bounds };
            let name = |out: &mut String, series: &missing_core::Series| {
                if *header == Some(start) {
                    push_field(out, series.name(), self.delimiter, layout.quotes_names);
                }
            };
            out.push_str(&text[copied..start]);
            let mut leading = self.revision.leading.clone();
            // Only the first column may go without a field in the header.
            if layout.has_row_names && *header == Some(start) && !leading.is_empty() {
                leading.push(missing_core::Series::default());
            }
            self.line(&mut out, row, &mut [], 0, [&leading, &self.revision.trailing], name);
            (copied, _) = line_end(text, row.extent().end);
        }
        out + &text[copied..range.end]
    }

    fn rows(&self, rows: Range<usize>) -> Result<String> {
        let Passage { records, layout, .. } = self.passage;
        let mark = self.spellings.iter().find_map(Spelling::decimal_mark).filter(|_| !layout.is_sheet);
        let texts = |series: &[missing_core::Series]| {
            let texts_of = |series: &missing_core::Series| {
                Texts::new(&RawColumn::from(series.clone()), rows.clone(), layout.is_sheet, layout.quotes_all)
            };
            series.iter().map(|series| Ok(texts_of(series)?.with_mark(mark))).collect::<Result<Vec<_>>>()
        };
        let (leading, trailing) = (texts(&self.revision.leading)?, texts(&self.revision.trailing)?);
        let mut pens = self.patches.clone();
        pens.iter_mut().for_each(|pen| pen.next = pen.patch.rows.partition_point(|&row| row < rows.start));
        let mut blanks = self.blanks[self.blanks.partition_point(|blank| blank.0 < rows.start)..].iter().peekable();
        let mut out = String::with_capacity(rows.len() * (records.body.len() / records.height.max(1) * 5 / 4 + 8));
        let (text, mut block) = (&records.text, 0);
        let is_open_ended = records.body.end == text.len()
            && !text.ends_with(['\n', '\r'])
            && self.blanks.last().is_none_or(|blank| blank.0 < self.height);
        for at in rows.clone() {
            while let Some((_, line)) = blanks.next_if(|blank| blank.0 == at) {
                out.push_str(&text[line.clone()]);
            }
            let row = records.row(self.revision.rows.as_ref().map_or(at, |rows| rows[at]), &mut block);
            let start = out.len();
            let cell = |out: &mut String, texts: &Texts| texts.push(out, at - rows.start, self.delimiter);
            let (end, next) = self.line(&mut out, row, &mut pens, at, [&leading, &trailing], cell);
            let is_last = at + 1 == self.height;
            // Bare separators at the end would be read as no row.
            if is_last
                && out[start..].bytes().all(|byte| byte == self.delimiter)
                && (records.width > 1 || is_open_ended)
                && out[start..] != text[row.extent().start..end]
            {
                out.insert_str(start, "\"\"");
            }
            if !(is_last && is_open_ended) {
                out.push_str(if end == next { &layout.newline } else { &text[end..next] });
            }
        }
        Ok(out)
    }

    /// Appends one line without its line end, and returns where that starts and ends in the source.
    #[inline]
    fn line<T>(
        &self,
        out: &mut String,
        row: Row,
        pens: &mut [Pen],
        at: usize,
        added: [&[T]; 2],
        push: impl Fn(&mut String, &T),
    ) -> (usize, usize) {
        let (text, delimiter) = (&self.passage.records.text, char::from(self.delimiter));
        for column in added[0] {
            push(out, column);
            out.push(delimiter);
        }
        let extent = row.extent();
        let keeps_delimiter = self.delimiter == self.passage.layout.delimiter;
        if keeps_delimiter {
            let mut copied = extent.start;
            for pen in pens {
                let column = pen.column;
                let Some(new) = pen.field_for(at, self.delimiter) else { continue };
                out.push_str(&text[copied..row.field(column).start]);
                out.push_str(new);
                copied = row.field(column).end;
            }
            out.push_str(&text[copied..extent.end]);
        } else {
            self.with_new_delimiter(out, row, pens, at);
        }
        for column in added[1] {
            out.push(delimiter);
            push(out, column);
        }
        let (end, next) = line_end(text, extent.end);
        if keeps_delimiter && end > extent.end {
            out.push_str(&text[extent.end..end]);
        }
        (end, next)
    }

    fn with_new_delimiter(&self, out: &mut String, row: Row, pens: &mut [Pen], at: usize) {
        let mut pens = pens.iter_mut().peekable();
        for column in 0..row.bounds.len() - 1 {
            if column > 0 {
                out.push(self.delimiter.into());
            }
            let old = Field(&self.passage.records.text[row.field(column)]);
            match pens.next_if(|pen| pen.column == column).and_then(|pen| pen.field_for(at, self.delimiter)) {
                Some(new) => out.push_str(new),
                None => push_field(out, &old.text(), self.delimiter, old.is_quoted()),
            }
        }
    }
}
