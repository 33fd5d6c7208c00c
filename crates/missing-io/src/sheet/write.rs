//! From the text that stands for a sheet to a new workbook.

use foldhash::HashSet;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Formula, Workbook, Worksheet, XlsxError};

use super::MARK_COLOUR;
use super::value::{MOST_CHARACTERS, Shown, Value};
use crate::output::Output;
use crate::text::{Field, Scanner};
use crate::{Error, Result, Staged};

const MOST_ROWS: usize = 1_048_576;
pub const MOST_COLUMNS: usize = 16_384;

/// Writes a workbook of one sheet, row by row.
pub struct SheetWriter {
    output: Output,
    workbook: Workbook,
    rows: usize,
    formats: Formats,
    marked_formats: Formats,
    /// The cells to colour, by row and column.
    marked: HashSet<(usize, usize)>,
}

struct Formats {
    plain: Format,
    date: Format,
    timestamp: Format,
    time: Format,
    duration: Format,
}

impl SheetWriter {
    pub fn new(output: Output, name: Option<&str>) -> Result<Self> {
        let mut workbook = Workbook::new();
        // A fixed creation time makes the bytes repeatable.
        let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(|error| output.failed(error))?;
        workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        workbook.set_tempdir(output.scratch_folder()).map_err(|error| output.failed(error))?;
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(|error| output.failed(error))?;
        // A name that xlsx does not allow leaves the default.
        let _ = name.map(|name| sheet.set_name(name));
        let (formats, marked_formats) =
            (Formats::new(Format::new()), Formats::new(Format::new().set_background_color(MARK_COLOUR)));
        Ok(Self { output, workbook, rows: 0, formats, marked_formats, marked: HashSet::default() })
    }

    /// Colours these cells, whose rows are counted from the next line.
    pub fn mark(&mut self, cells: impl Iterator<Item = (usize, usize)>) {
        self.marked.extend(cells.map(|(row, column)| (self.rows + row, column)));
    }

    /// Refuses more rows or columns than the sheet has room for.
    pub fn check_room(&self, rows: usize, columns: usize) -> Result<()> {
        if self.rows + rows > MOST_ROWS || columns > MOST_COLUMNS {
            let problem =
                format!("a sheet holds {MOST_ROWS} rows by {MOST_COLUMNS} columns at most; write CSV or Parquet");
            return Err(Error::invalid(&self.output.name, problem));
        }
        Ok(())
    }

    /// Adds whole lines.
    pub fn push(&mut self, text: &str) -> Result<()> {
        let mut scanner = Scanner::new(text, 0, b',');
        while !scanner.is_done()
            && let Ok(fields) = scanner.fields(text)
        {
            self.check_room(1, fields.len())?;
            let sheet = self.workbook.worksheet_from_index(0).map_err(|error| self.output.failed(error))?;
            for (column, field) in (0..).zip(fields) {
                let formats =
                    if self.marked.remove(&(self.rows, column.into())) { &self.marked_formats } else { &self.formats };
                formats.write(sheet, self.rows as u32, column, field).map_err(|error| match error {
                    XlsxError::MaxStringLengthExceeded => Error::invalid(
                        format!(
                            "{}, cell {}",
                            self.output.name,
                            rust_xlsxwriter::row_col_to_cell(self.rows as u32, column)
                        ),
                        format!("a cell holds {MOST_CHARACTERS} characters at most; write CSV or Parquet"),
                    ),
                    error => self.output.failed(error),
                })?;
            }
            self.rows += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Staged> {
        let bytes = self.workbook.save_to_buffer().map_err(|error| self.output.failed(error))?;
        self.output.put(&bytes)?;
        self.output.finish()
    }
}

impl Formats {
    fn new(plain: Format) -> Self {
        let format = |pattern: &str| plain.clone().set_num_format(pattern);
        Self {
            date: format("yyyy-mm-dd"),
            timestamp: format("yyyy-mm-dd hh:mm:ss"),
            time: format("hh:mm:ss"),
            duration: format("[h]:mm:ss"),
            plain,
        }
    }

    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16, field: Field) -> Result<(), XlsxError> {
        match Value::of(field, false) {
            Value::Empty => sheet,
            Value::Text(text) => sheet.write_string_with_format(row, column, text, &self.plain)?,
            Value::Number(number) => sheet.write_number_with_format(row, column, number, &self.plain)?,
            Value::Truth(truth) => sheet.write_boolean_with_format(row, column, truth, &self.plain)?,
            Value::Error(error) => sheet.write_formula(row, column, Formula::new(&error).set_result(error))?,
            Value::Serial(days, shown) => {
                let (format, width) = match shown {
                    Shown::Date => (&self.date, 11),
                    Shown::Timestamp => (&self.timestamp, 19),
                    Shown::Time => (&self.time, 11),
                    Shown::Duration => (&self.duration, 11),
                };
                if days >= 1.0 {
                    sheet.set_column_width(column, width)?;
                }
                sheet.write_number_with_format(row, column, days, format)?
            }
        };
        Ok(())
    }
}
