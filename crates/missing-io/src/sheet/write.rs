//! From the text that stands for a sheet to a workbook.

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Formula, Workbook, Worksheet, XlsxError};

use crate::cells::date::{self, MICROS_A_DAY};
use crate::cells::words;
use crate::output::{Output, Staged};
use crate::text::{Field, Scanner};
use crate::{DateOrder, Error, Result};

const MOST_ROWS: usize = 1_048_576;
const MOST_COLUMNS: usize = 16_384;
const MOST_CHARACTERS: usize = 32_767;
/// Excel keeps no more digits of a number.
const MOST_DIGITS: usize = 15;
/// Excel's number for 1970-01-01.
const DAYS_TO_1970: f64 = 25_569.0;
/// Excel's calendar is wrong before 1900-03-01.
const FIRST_SOUND_DAY: f64 = 61.0;

/// Writes a workbook of one sheet, row by row.
pub struct SheetWriter {
    output: Output,
    workbook: Workbook,
    rows: usize,
    formats: Formats,
}

struct Formats {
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
        let format = |pattern: &str| Format::new().set_num_format(pattern);
        let formats = Formats {
            date: format("yyyy-mm-dd"),
            timestamp: format("yyyy-mm-dd hh:mm:ss"),
            time: format("hh:mm:ss"),
            duration: format("[h]:mm:ss"),
        };
        Ok(Self { output, workbook, rows: 0, formats })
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
                self.formats.write(sheet, self.rows as u32, column, field).map_err(|error| match error {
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
    /// What a sheet cannot hold as it is, such as a long integer or a zone, is written as text.
    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16, field: Field) -> Result<(), XlsxError> {
        let cell = field.text();
        let digits = cell.trim_start_matches('-').trim_end_matches('0');
        let is_long = digits.len() > MOST_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
        if cell.is_empty() || field.0 == "NaN" {
        } else if field.is_quoted() || is_long {
            sheet.write_string(row, column, cell)?;
        } else if let Some(number) = cell.parse().ok().filter(|number: &f64| number.is_finite()) {
            sheet.write_number(row, column, number)?;
        } else if let Some((days, format)) = self.serial(&cell) {
            sheet.write_number_with_format(row, column, days, format)?;
            if days >= 1.0 {
                sheet.set_column_width(column, if format == &self.timestamp { 19 } else { 11 })?;
            }
        } else if let Some(truth) = words::boolean(&cell) {
            sheet.write_boolean(row, column, truth)?;
        } else if matches!(&*cell, "#N/A" | "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!") {
            sheet.write_formula(row, column, Formula::new(&cell).set_result(cell))?;
        } else {
            sheet.write_string(row, column, cell)?;
        }
        Ok(())
    }

    /// Excel's number for a moment or a length of time, with its format.
    fn serial(&self, cell: &str) -> Option<(f64, &Format)> {
        let days = |moment: date::Moment| moment.micros as f64 / MICROS_A_DAY as f64;
        let Some(moment) = date::parse(cell, DateOrder::DayFirst) else {
            let (hours, rest) = cell.split_once(':')?;
            let rest = date::parse(&format!("0:{rest}"), DateOrder::DayFirst)?;
            return Some((f64::from(hours.parse::<u32>().ok()?) / 24.0 + days(rest), &self.duration));
        };
        if !moment.has_date {
            return Some((days(moment), &self.time));
        }
        let serial =
            Some(days(moment) + DAYS_TO_1970).filter(|&serial| serial >= FIRST_SOUND_DAY && moment.offset.is_none())?;
        Some((serial, if moment.has_time { &self.timestamp } else { &self.date }))
    }
}
