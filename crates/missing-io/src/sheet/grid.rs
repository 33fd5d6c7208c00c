//! The cells of a sheet as they show, and the text that stands for them.

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, DataRef, ExcelDateTime, Reader, Sheets};
use chrono::NaiveTime;
use missing_core::text;

use super::markup::Area;
use crate::cells::duration;
use crate::guard::damaged;
use crate::text::push_field;
use crate::{Format, Result, limits};

pub type Workbook = Sheets<Cursor<Bytes>>;

/// The cells that are not empty, each as its row, its column, and its start and end in `fields`.
#[derive(Default)]
pub struct Grid {
    cells: Vec<(u32, u32, usize, usize)>,
    fields: String,
    rows: Option<(u32, u32)>,
    columns: Option<(u32, u32)>,
    /// The cells whose number is shown with leading zeros.
    pub codes: Vec<(u32, u32)>,
}

fn length(span: Option<(u32, u32)>) -> usize {
    span.map_or(0, |(first, last)| (last - first) as usize + 1)
}

impl Grid {
    pub fn read(workbook: &mut Workbook, sheet: &str, file: &str, format: Format) -> Result<Self> {
        let mut grid = Self::default();
        // Cell by cell, two cells that lie far apart cost no memory.
        if let Sheets::Xlsx(workbook) = workbook {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(file, format, error))?;
            let padding = |style: &calamine::Style| {
                Some(style.number_format.as_ref()?.format_code.clone()).filter(|it| padded(0.0, it).is_some())
            };
            let paddings: Vec<Option<String>> = cells.styles().iter().map(padding).collect();
            while let Some((cell, style)) =
                cells.next_cell_with_style_id().map_err(|error| damaged(file, format, error))?
            {
                let code = match (cell.get_value(), paddings.get(style)) {
                    (&DataRef::Float(number), Some(Some(format))) => padded(number, format),
                    _ => None,
                };
                grid.codes.extend(code.as_ref().map(|_| cell.get_position()));
                grid.push(
                    cell.get_position(),
                    &code.map_or_else(|| cell.get_value().clone().into(), Data::String),
                    file,
                )?;
            }
        } else {
            let range = workbook.worksheet_range(sheet).map_err(|error| damaged(file, format, error))?;
            let (top, left) = range.start().unwrap_or_default();
            range.used_cells().try_for_each(|(row, column, value)| {
                grid.push((top + row as u32, left + column as u32), value, file)
            })?;
        }
        grid.put_in_order();
        Ok(grid)
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The rectangle around all cells.
    pub fn area(&self) -> Area {
        let ((top, bottom), (left, right)) = (self.rows.unwrap_or_default(), self.columns.unwrap_or_default());
        Area::between((top, left), (bottom, right))
    }

    /// Gives all cells of each merged range the value of its first. Returns whether any had one.
    pub fn spread<'a>(&mut self, merges: impl Iterator<Item = &'a Area>, file: &str) -> Result<bool> {
        let (all, mut copies, mut text_bytes) = (self.area(), Vec::new(), self.fields.len());
        for merge in merges {
            let Ok(first) = self.cells.binary_search_by_key(&merge.first(), |cell| (cell.0, cell.1)) else { continue };
            let ((.., start, end), merge) = (self.cells[first], merge.within(&all));
            text_bytes = text_bytes.saturating_add(merge.size().saturating_mul(end - start));
            limits::check_text(file, text_bytes)?;
            copies.extend(merge.cells().map(|(row, column)| (row, column, start, end)));
        }
        let has_any = !copies.is_empty();
        self.cells.splice(..0, copies);
        self.put_in_order();
        Ok(has_any)
    }

    /// Of two cells at one place the first stays.
    fn put_in_order(&mut self) {
        self.cells.sort_by_key(|cell| (cell.0, cell.1));
        self.cells.dedup_by_key(|cell| (cell.0, cell.1));
    }

    fn push(&mut self, (row, column): (u32, u32), value: &Data, file: &str) -> Result<()> {
        let (start, out) = (self.fields.len(), &mut self.fields);
        match value {
            Data::Empty => {}
            Data::String(text) => push_field(out, text, b',', !text.is_empty()),
            Data::Float(number) => out.push_str(&text::number_text(*number)),
            Data::DateTime(moment) => out.push_str(&moment_text(moment)),
            Data::DurationIso(clock) => {
                push_field(out, &clock.replace("PT", "").replace(['H', 'M'], ":").replace('S', ""), b',', false)
            }
            other => push_field(out, &other.to_string(), b',', false),
        }
        if self.fields.len() > start {
            let widened = |span: Option<(u32, u32)>, at: u32| {
                Some(span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))))
            };
            (self.rows, self.columns) = (widened(self.rows, row), widened(self.columns, column));
            self.cells.push((row, column, start, self.fields.len()));
            limits::check_text(file, self.fields.len())?;
            limits::check_area(
                file,
                length(self.rows).max(self.cells.len() / length(self.columns)),
                length(self.columns),
            )?;
        }
        Ok(())
    }

    /// Whether this is more than a page of notes: several rows with several cells, not all text.
    pub fn is_table(&self) -> bool {
        let full_rows = self.cells.chunk_by(|a, b| a.0 == b.0).filter(|row| row.len() > 1).count();
        let values = self.cells.iter().filter(|cell| !self.fields[cell.2..].starts_with('"')).count();
        full_rows > 2 && (length(self.columns) > 2 || full_rows > 10 || values * 3 > self.cells.len())
    }

    pub fn text(&self) -> String {
        let (Some((top, bottom)), Some((left, right))) = (self.rows, self.columns) else { return String::new() };
        let (mut text, mut cells) = (String::new(), self.cells.iter().peekable());
        for row in top..=bottom {
            for column in left..=right {
                if let Some(cell) = cells.next_if(|cell| (cell.0, cell.1) == (row, column)) {
                    text.push_str(&self.fields[cell.2..cell.3]);
                }
                text.push(if column == right { '\n' } else { ',' });
            }
        }
        text
    }
}

/// A date, a timestamp or a time in ISO notation, or a length of time as hours, minutes and seconds.
fn moment_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if (moment.is_duration() && days.abs() < 1e6) || (0.0..1.0).contains(&days) {
        return duration::spell((days * 86_400_000.0).round() as i64 * 1000);
    }
    match (!moment.is_duration() && days.abs() < 1e7).then(|| moment.as_datetime()).flatten() {
        Some(time) if time.time() == NaiveTime::MIN => time.date().to_string(),
        Some(time) => time.to_string(),
        None => text::number_text(days),
    }
}

/// A whole number as a format such as `00000` or `000\-00` shows it.
fn padded(number: f64, format: &str) -> Option<String> {
    let pattern = format.replace(['\\', '"'], "");
    let zeros = pattern.matches('0').count();
    let is_padding = zeros > 1 && pattern.chars().all(|c| matches!(c, '0' | '-' | ' '));
    if !is_padding || number.fract() != 0.0 || !(0.0..1e15).contains(&number) {
        return None;
    }
    let digits = format!("{:0zeros$}", number as u64);
    let (extra, digits) = digits.split_at(digits.len() - zeros);
    let mut digits = digits.chars();
    Some(extra.chars().chain(pattern.chars().filter_map(|c| if c == '0' { digits.next() } else { Some(c) })).collect())
}
