//! Writes the tables that report on cells, for people to open in a spreadsheet.

use missing_core::{DataFrame, NamedFrom, Series, text};

use crate::sink::{Heritage, Sink};
use crate::text::push_field;
use crate::text::render::push_line;
use crate::{Destination, Error, Result, Staged};

const BUFFER_BYTES: usize = 1 << 18;
const BUFFER_ROWS: usize = 1 << 18;

/// A cell of a report.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Nothing.
    Empty,
    /// A number; NaN is nothing.
    Number(f64),
    /// Text, which a spreadsheet must not take for a formula.
    Text(&'a str),
}

/// Writes a report row by row.
pub struct ReportWriter {
    sink: Sink,
    name: String,
    /// The rows of a text file or a sheet that are not yet written.
    lines: String,
    /// The same for the other formats.
    columns: Vec<HeldColumn>,
}

#[derive(Default)]
struct HeldColumn {
    name: String,
    numbers: Vec<Option<f64>>,
    /// The text cells, with their rows.
    texts: Vec<(usize, String)>,
}

/// Whether a spreadsheet would run this text. Guards in front of such text count too, so that
/// taking one off always gives the text back.
pub(crate) fn needs_guard(text: &str) -> bool {
    let unguarded = text.trim_start_matches('\'');
    unguarded.starts_with(['\t', '\r'])
        || (unguarded.trim_start().starts_with(['=', '+', '-', '@'])
            && !(text.starts_with('-') && text.parse().is_ok_and(f64::is_finite)))
}

impl ReportWriter {
    /// Starts a report with these columns. It is CSV unless the destination names a format.
    /// A pipe whose reader has gone is no error.
    pub fn create(destination: &Destination, names: &[&str]) -> Result<Self> {
        let format = destination.format_for(None)?;
        let sink = Sink::new(destination.open()?.outliving_its_reader(), destination, format, Heritage::default())?;
        let columns = names.iter().map(|&name| HeldColumn { name: name.into(), ..HeldColumn::default() }).collect();
        let mut writer = Self { sink, name: destination.name(), lines: String::new(), columns };
        if writer.sink.takes_fields() {
            writer.row(&names.iter().map(|name| Cell::Text(name)).collect::<Vec<_>>())?;
        }
        Ok(writer)
    }

    /// Adds a row, with a cell for each column.
    pub fn row(&mut self, cells: &[Cell]) -> Result<()> {
        if cells.len() != self.columns.len() {
            return Err(Error::invalid(
                &self.name,
                format!("a row has {} cells for {} columns", cells.len(), self.columns.len()),
            ));
        }
        if !self.sink.takes_fields() {
            self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(*cell));
        } else {
            let (delimiter, is_sheet) = (self.sink.delimiter(), matches!(self.sink, Sink::Sheet(_)));
            push_line(&mut self.lines, cells, delimiter, |out, cell| match *cell {
                Cell::Number(number) if !number.is_nan() => out.push_str(&text::number_text(number)),
                Cell::Text(text) if !is_sheet && needs_guard(text) => {
                    push_field(out, &format!("'{text}"), delimiter, true)
                }
                // Where the separator is a semicolon, text after a bare one would start a cell.
                Cell::Text(text) => push_field(out, text, delimiter, is_sheet || text.contains([';', '\t', ','])),
                Cell::Number(_) | Cell::Empty => {}
            });
        }
        let is_full =
            self.lines.len() > BUFFER_BYTES || self.columns.iter().any(|column| column.numbers.len() >= BUFFER_ROWS);
        if is_full { self.flush() } else { Ok(()) }
    }

    /// Ends the file, under a temporary name.
    pub fn finish(mut self) -> Result<Staged> {
        self.flush()?;
        self.sink.finish()
    }

    fn flush(&mut self) -> Result<()> {
        if self.sink.takes_fields() {
            return self.sink.push(&std::mem::take(&mut self.lines));
        }
        self.sink.push_frame(&DataFrame::new_infer_height(
            self.columns.iter_mut().map(|column| column.take().into()).collect(),
        )?)
    }
}

impl HeldColumn {
    fn push(&mut self, cell: Cell) {
        if let Cell::Text(text) = cell {
            self.texts.push((self.numbers.len(), text.into()));
        }
        self.numbers.push(if let Cell::Number(number) = cell {
            Some(number).filter(|number| !number.is_nan())
        } else {
            None
        });
    }

    /// The cells so far: integers, floats, or text if there is any.
    fn take(&mut self) -> Series {
        let (name, numbers) = (self.name.as_str().into(), std::mem::take(&mut self.numbers));
        if !self.texts.is_empty() {
            let mut cells: Vec<Option<String>> = numbers.iter().map(|number| number.map(text::number_text)).collect();
            self.texts.drain(..).for_each(|(row, text)| cells[row] = Some(text));
            Series::new(name, cells)
        } else if numbers.iter().flatten().all(|&number| number as i64 as f64 == number) {
            Series::new(name, numbers.iter().map(|number| number.map(|number| number as i64)).collect::<Vec<_>>())
        } else {
            Series::new(name, numbers)
        }
    }
}
