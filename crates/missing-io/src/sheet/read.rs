//! From a sheet to the text that stands for it.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use chrono::NaiveTime;
use missing_core::{Note, NoteKind, text};

use super::expansion;
use crate::guard::{damaged, guarded};
use crate::source::{self, Input};
use crate::text::{Place, push_field};
use crate::{Error, Format, ReadOptions, Result, limits};

type Workbook = Sheets<Cursor<Vec<u8>>>;

/// One sheet of a workbook.
pub struct Sheet {
    pub name: String,
    pub text: String,
    pub place: Place,
    pub note: Option<Note>,
}

/// The cells that are not empty, each as its row, its column, and its start and end in `fields`.
#[derive(Default)]
struct Grid {
    cells: Vec<(u32, u32, usize, usize)>,
    fields: String,
    rows: Option<(u32, u32)>,
    columns: Option<(u32, u32)>,
}

pub fn read(mut input: Input, options: &ReadOptions) -> Result<Sheet> {
    let bytes = Cursor::new(input.read_all()?);
    let (file, format) = (&input.name, input.format);
    guarded(file, format, || {
        expansion::check(bytes.get_ref(), file, format)?;
        let workbook = match format {
            Format::Xls => Xls::new(bytes).map(Sheets::Xls).map_err(calamine::Error::from),
            Format::Ods => Ods::new(bytes).map(Sheets::Ods).map_err(calamine::Error::from),
            _ => Xlsx::new(bytes).map(Sheets::Xlsx).map_err(calamine::Error::from),
        };
        let mut workbook = workbook.map_err(|error| damaged(file, format, error))?;
        let is_shown =
            |sheet: &&calamine::Sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
        let shown: Vec<String> =
            workbook.sheets_metadata().iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect();
        let candidates = match &options.sheet {
            Some(wanted) => vec![named(file, wanted, &workbook.sheet_names())?],
            None => shown,
        };
        let mut chosen: Option<(&String, Grid)> = None;
        for name in &candidates {
            let grid = Grid::read(&mut workbook, name, file, format)?;
            let is_table = grid.is_table();
            if is_table || grid.cells.len() > chosen.as_ref().map_or(0, |(_, best)| best.cells.len()) {
                chosen = Some((name, grid));
            }
            if is_table {
                break;
            }
        }
        let (name, grid) = chosen.ok_or_else(|| source::empty(file))?;
        let note = (candidates.len() > 1).then(|| {
            Note::table(
                NoteKind::Reading,
                format!("sheet {name:?} of {} sheets is read; --sheet names another", candidates.len()),
            )
        });
        let first = |span: Option<(u32, u32)>| span.map_or(0, |span| span.0 as usize);
        let place = Place {
            name: format!("{file}, sheet {name:?}"),
            first_line: first(grid.rows) + 1,
            first_sheet_column: Some(first(grid.columns)),
        };
        Ok(Sheet { name: name.clone(), text: grid.into_text(), place, note })
    })
}

fn named(file: &str, wanted: &str, names: &[String]) -> Result<String> {
    let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found =
        names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase()).or_else(by_position);
    found
        .cloned()
        .ok_or_else(|| Error::invalid(file, format!("there is no sheet {wanted:?}; give --sheet one of {names:?}")))
}

fn length(span: Option<(u32, u32)>) -> usize {
    span.map_or(0, |(first, last)| (last - first) as usize + 1)
}

impl Grid {
    fn read(workbook: &mut Workbook, sheet: &str, file: &str, format: Format) -> Result<Self> {
        let mut grid = Self::default();
        // Cell by cell, two cells that lie far apart cost no memory.
        if let Sheets::Xlsx(workbook) = workbook {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(file, format, error))?;
            while let Some(cell) = cells.next_cell().map_err(|error| damaged(file, format, error))? {
                grid.push(cell.get_position(), &cell.get_value().clone().into(), file)?;
            }
        } else {
            let range = workbook.worksheet_range(sheet).map_err(|error| damaged(file, format, error))?;
            let (top, left) = range.start().unwrap_or_default();
            range.used_cells().try_for_each(|(row, column, value)| {
                grid.push((top + row as u32, left + column as u32), value, file)
            })?;
        }
        Ok(grid)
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
    fn is_table(&self) -> bool {
        let full_rows = self.cells.chunk_by(|a, b| a.0 == b.0).filter(|row| row.len() > 1).count();
        let values = self.cells.iter().filter(|cell| !self.fields[cell.2..].starts_with('"')).count();
        full_rows > 2 && (length(self.columns) > 2 || full_rows > 10 || values * 3 > self.cells.len())
    }

    fn into_text(mut self) -> String {
        self.cells.sort_by_key(|cell| (cell.0, cell.1));
        self.cells.dedup_by_key(|cell| (cell.0, cell.1));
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
    if (moment.is_duration() && (0.0..1e6).contains(&days)) || (0.0..1.0).contains(&days) {
        let millis = (days * 86_400_000.0).round() as u64;
        let mut text = format!("{:02}:{:02}:{:02}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
        if !millis.is_multiple_of(1000) {
            let _ = write!(text, ".{:03}", millis % 1000);
        }
        return text;
    }
    match moment.as_datetime().filter(|_| !moment.is_duration()) {
        Some(time) if time.time() == NaiveTime::MIN => time.date().to_string(),
        Some(time) => time.to_string(),
        None => text::number_text(days),
    }
}
