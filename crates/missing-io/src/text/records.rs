//! A text with the place of every field in it.

use std::ops::Range;

use rayon::prelude::*;

use super::scan::{Field, Scanner, Unclosed, count_lines, line_end};
use crate::Error;
use crate::limits::{self, MOST_ROW_BYTES};

/// A block and its bounds fit the processor's cache while its columns are read one by one.
const BLOCK_BYTES: usize = 256 << 10;
const FEWEST_BLOCK_ROWS: usize = 256;

/// Names positions in a text for messages.
#[derive(Clone, Debug)]
pub struct Place {
    pub name: String,
    /// The line, or the row of a sheet, on which the text starts.
    pub first_line: usize,
    /// If the text stands for a sheet, the column on which it starts, from 0.
    pub first_sheet_column: Option<usize>,
}

impl Place {
    /// The line, or the row of a sheet, that holds a byte.
    pub fn number(&self, text: &str, at: usize) -> usize {
        let lines = match self.first_sheet_column {
            Some(_) => text[..at].split('"').step_by(2).map(count_lines).sum(),
            None => count_lines(&text[..at]),
        };
        self.first_line + lines
    }

    /// "line 3", or "row 3" in a sheet.
    pub fn line(&self, text: &str, at: usize) -> String {
        format!("{} {}", if self.first_sheet_column.is_some() { "row" } else { "line" }, self.number(text, at))
    }

    pub fn error(&self, text: &str, at: usize, problem: impl Into<String>) -> Error {
        Error::invalid(format!("{}, {}", self.name, self.line(text, at)), problem)
    }
}

/// Why the text is no table.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Quote(Unclosed),
    /// A row has `fields`, of which the last that is not empty is number `span`.
    Ragged {
        at: usize,
        fields: usize,
        span: usize,
        is_cut_off: bool,
    },
    TooLong {
        at: usize,
    },
}

impl Fault {
    pub fn error(self, text: &str, place: &Place, width: usize) -> Error {
        let plural = |fields: usize| if fields == 1 { "1 field".into() } else { format!("{fields} fields") };
        match self {
            Self::Quote(Unclosed { quote, .. }) => place.error(
                text,
                quote,
                "a quote opens here and is never closed; close it, or fetch the file again if it was cut off",
            ),
            Self::Ragged { at, fields, is_cut_off, .. } => {
                let step = match (is_cut_off, fields < width) {
                    (true, _) => "the file seems to be cut off: fetch it again, or delete this line",
                    (_, true) => "add the separators that it lacks, or check --delimiter and --header",
                    _ => "put quotes around a value that holds the separator, or check --delimiter and --header",
                };
                place.error(text, at, format!("the row has {}, but the table has {width}; {step}", plural(fields)))
            }
            Self::TooLong { at } => place.error(text, at, limits::row_too_long()),
        }
    }
}

/// Some rows that follow each other.
#[derive(Debug, Default)]
pub struct Block {
    pub first_row: usize,
    pub height: usize,
    origin: usize,
    /// For each row, the bounds that [`Scanner::record`] gives.
    bounds: Vec<u32>,
    blanks: Vec<(usize, Range<usize>)>,
    end: usize,
    fault: Option<Fault>,
}

/// Where the fields of one row are.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub origin: usize,
    pub bounds: &'a [u32],
}

impl Row<'_> {
    #[inline]
    pub fn field(self, column: usize) -> Range<usize> {
        self.origin + self.bounds[column] as usize..self.origin + self.bounds[column + 1] as usize - 1
    }

    /// From the start of the first field to the end of the last.
    pub fn extent(self) -> Range<usize> {
        self.field(0).start..self.field(self.bounds.len() - 2).end
    }
}

impl Block {
    /// Reads the records that start in `range`, and stops at a fault.
    fn scan(text: &str, range: Range<usize>, delimiter: u8, width: usize) -> Self {
        let origin = range.start;
        let mut block = Self { origin, end: origin, bounds: Vec::with_capacity(range.len() / 4), ..Self::default() };
        let mut scanner = Scanner::new(text, origin, delimiter);
        while block.end < range.end && block.fault.is_none() {
            let (at, first) = (block.end, block.bounds.len());
            block.fault = match scanner.record(origin, &mut block.bounds) {
                Err(unclosed) => Some(Fault::Quote(unclosed)),
                Ok(()) if scanner.at - at > MOST_ROW_BYTES => Some(Fault::TooLong { at }),
                Ok(()) if block.bounds.len() - first == width + 1 => None,
                Ok(()) => block.settle_odd_record(text, first, at..scanner.at, width),
            };
            if block.fault.is_some() {
                block.bounds.truncate(first);
            } else {
                block.end = scanner.at;
            }
        }
        block.bounds.shrink_to_fit();
        block.height = block.bounds.len() / (width + 1);
        block
    }

    /// A blank line is no row, and empty fields past the last column do no harm.
    #[cold]
    fn settle_odd_record(&mut self, text: &str, first: usize, line: Range<usize>, width: usize) -> Option<Fault> {
        let row = Row { origin: self.origin, bounds: &self.bounds[first..] };
        let fields = row.bounds.len() - 1;
        let is_empty = |column| {
            let field = &text[row.field(column)];
            Field(field).trimmed().is_empty() && !field.contains(['\n', '\r'])
        };
        let span = (0..fields).rposition(|column| !is_empty(column)).map_or(0, |last| last + 1);
        if fields > width && span <= width {
            self.bounds.truncate(first + width + 1);
        } else if span == 0 {
            self.bounds.truncate(first);
            self.blanks.push((first / (width + 1), line));
        } else {
            let is_cut_off = fields < width && !text[line.clone()].ends_with(['\n', '\r']);
            return Some(Fault::Ragged { at: line.start, fields, span, is_cut_off });
        }
        None
    }
}

/// The rows of a text.
#[derive(Debug)]
pub struct Records {
    pub text: String,
    pub place: Place,
    pub width: usize,
    pub height: usize,
    pub blocks: Vec<Block>,
    /// The blank lines among the rows, each with the row that follows it.
    pub blanks: Vec<(usize, Range<usize>)>,
    /// The part of the text that holds the rows.
    pub body: Range<usize>,
    /// The line of each row in its file, if the text is only a sample of that.
    pub line_numbers: Vec<usize>,
}

/// Finds the rows in `body` up to the first fault. Returns them with the place where they end.
pub fn scan_rows(text: &str, body: Range<usize>, delimiter: u8, width: usize) -> (Vec<Block>, usize, Option<Fault>) {
    let text = &text[..body.end];
    let step = BLOCK_BYTES.max((width * 8 * FEWEST_BLOCK_ROWS).min(MOST_ROW_BYTES));
    let cut = |&at: &usize| (at < body.end).then(|| line_end(text, (at + step).min(body.end)).1);
    let cuts: Vec<usize> = std::iter::successors(Some(body.start), cut).collect();
    // Each block guesses that it starts outside quotes, and is read again if it did not.
    let guess = |pair: &[usize]| Block::scan(text, pair[0]..pair[1], delimiter, width);
    let guesses: Vec<Block> = cuts.par_windows(2).map(guess).collect();
    let (mut blocks, mut end, mut first_row) = (Vec::new(), body.start, 0);
    for (guess, &limit) in guesses.into_iter().zip(&cuts[1..]) {
        let block = if guess.origin == end { guess } else { Block::scan(text, end..limit.max(end), delimiter, width) };
        let (fault, height) = (block.fault, block.height);
        end = block.end;
        blocks.push(Block { first_row, ..block });
        first_row += height;
        if fault.is_some() {
            return (blocks, end, fault);
        }
    }
    (blocks, end, None)
}

impl Records {
    pub fn new(text: String, place: Place, width: usize, body: Range<usize>, mut blocks: Vec<Block>) -> Self {
        let blanks_of = |block: &Block| -> Vec<_> {
            block.blanks.iter().map(|(row, line)| (block.first_row + row, line.clone())).collect()
        };
        let blanks = blocks.iter().flat_map(blanks_of).collect();
        blocks.retain(|block| block.height > 0);
        let height = blocks.iter().map(|block| block.height).sum();
        Self { text, place, width, height, blocks, blanks, body, line_numbers: Vec::new() }
    }

    /// Where the fields of one column in one block are.
    #[inline]
    pub fn places<'a>(&self, block: &'a Block, column: usize) -> impl Iterator<Item = Range<usize>> + use<'a> {
        block.bounds.chunks_exact(self.width + 1).map(move |bounds| Row { origin: block.origin, bounds }.field(column))
    }

    /// The fields of one column in one block.
    #[inline]
    pub fn column<'a>(&'a self, block: &'a Block, column: usize) -> impl Iterator<Item = Field<'a>> {
        self.places(block, column).map(|place| Field(&self.text[place]))
    }

    /// A row. `hint` is the block of the row that was asked for before.
    #[inline]
    pub fn row(&self, row: usize, hint: &mut usize) -> Row<'_> {
        if row.wrapping_sub(self.blocks[*hint].first_row) >= self.blocks[*hint].height {
            *hint = self.blocks.partition_point(|block| block.first_row <= row) - 1;
        }
        let block = &self.blocks[*hint];
        Row {
            origin: block.origin,
            bounds: &block.bounds[(row - block.first_row) * (self.width + 1)..][..self.width + 1],
        }
    }

    pub fn field(&self, row: usize, column: usize) -> Field<'_> {
        Field(&self.text[self.row(row, &mut 0).field(column)])
    }

    /// Appends these rising rows to `lines`, and the numbers of their lines to `numbers`.
    pub fn copy_rows(&self, rows: impl Iterator<Item = usize>, lines: &mut String, numbers: &mut Vec<usize>) {
        let (mut block, mut counted, mut number) = (0, 0, self.place.first_line);
        for row in rows {
            let extent = self.row(row, &mut block).extent();
            number += count_lines(&self.text[std::mem::replace(&mut counted, extent.start)..extent.start]);
            numbers.push(number);
            lines.extend([&self.text[extent], "\n"]);
        }
    }

    /// The line, or the row of a sheet, on which a row starts.
    pub fn line_number(&self, row: usize) -> usize {
        let counted = || self.place.number(&self.text, self.row(row, &mut 0).extent().start);
        self.line_numbers.get(row).copied().unwrap_or_else(counted)
    }

    /// "line 3", or "cell B3" in a sheet.
    pub fn address(&self, row: usize, column: usize) -> String {
        match self.place.first_sheet_column {
            Some(first) => format!(
                "cell {}{}",
                rust_xlsxwriter::column_number_to_name((first + column) as u16),
                self.line_number(row)
            ),
            None => format!("line {}", self.line_number(row)),
        }
    }

    pub fn error(&self, row: usize, column: usize, problem: String) -> Error {
        Error::invalid(format!("{}, {}", self.place.name, self.address(row, column)), problem)
    }
}
