//! Reads a report back after a person has gone through it, perhaps in a spreadsheet.

use missing_core::{Column, Kind, TableOptions, nearest_name};

use crate::cells::date::{self, MICROS_A_DAY};
use crate::cells::{Evidence, Goal, number, words};
use crate::error::excerpt;
use crate::report_writer::needs_guard;
use crate::source::Input;
use crate::text::render::as_text;
use crate::text::{Hints, TextReader};
use crate::{DateOrder, Document, Error, ReadOptions, Result, Source, sheet};

/// The cells of a report, as text.
#[derive(Debug)]
pub struct Report {
    name: String,
    names: Vec<String>,
    rows: Vec<Vec<String>>,
    lines: Vec<usize>,
    /// The decimal mark and the date order, where some cell proves them.
    mark: Option<u8>,
    order: Option<DateOrder>,
}

impl Report {
    /// Reads what a [`ReportWriter`](crate::ReportWriter) wrote, in any format and dialect.
    pub fn read(source: &Source) -> Result<Self> {
        Self::read_with(source, &ReadOptions::default())
    }

    /// The same with a declared encoding, decimal mark or date order.
    pub fn read_with(source: &Source, options: &ReadOptions) -> Result<Self> {
        let (input, defaults) = (Input::open(source, options)?, TableOptions::default());
        let mut report = Self {
            name: input.name.clone(),
            names: Vec::new(),
            rows: Vec::new(),
            lines: Vec::new(),
            mark: None,
            order: None,
        };
        if !input.format.is_delimited() && !input.format.is_workbook() {
            let table = Document::whole(input, options, Goal::Fresh(&defaults))?.into_table();
            (report.rows, report.lines) = (vec![Vec::new(); table.height()], (1..=table.height()).collect());
            for series in table.frame().materialized_column_iter() {
                report.names.push(series.name().to_string());
                report
                    .rows
                    .iter_mut()
                    .zip(as_text(series)?.str()?.iter())
                    .for_each(|(row, cell)| row.push(cell.unwrap_or_default().into()));
            }
        } else {
            let hints = Hints::new(options, Goal::Fresh(&defaults));
            let passage = if input.format.is_workbook() {
                sheet::read(input, hints)?.passage
            } else {
                TextReader::open(input, hints)?.whole()?
            };
            let records = &passage.records;
            let cell = |row, column| {
                let text = records.field(row, column).text();
                text.strip_prefix('\'')
                    .filter(|_| !passage.layout.is_sheet && needs_guard(&text))
                    .unwrap_or(&text)
                    .to_owned()
            };
            let written = || {
                (0..records.height)
                    .filter(|&row| (0..records.width).any(|column| !records.field(row, column).trimmed().is_empty()))
            };
            report.rows = written().map(|row| (0..records.width).map(|column| cell(row, column)).collect()).collect();
            records.copy_rows(written(), &mut String::new(), &mut report.lines);
            report.names.clone_from(&passage.layout.names);
        }
        let cells = || report.rows.iter().flatten().map(|cell| cell.trim());
        report.mark = options
            .decimal
            .map(|mark| mark as u8)
            .or_else(|| proven(cells().filter_map(|cell| Some(number::read(cell, b'.')?.1)), b'.', b','));
        let evidence = cells().filter_map(|cell| Some(date::read(cell, DateOrder::DayFirst)?.1));
        report.order = options.date_order.or_else(|| proven(evidence, DateOrder::DayFirst, DateOrder::MonthFirst));
        Ok(report)
    }

    /// The number of rows. Those that were emptied do not count.
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The position of a column, whatever the letter case of its name.
    pub fn column(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|own| own.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let hint = nearest_name(name, self.names.iter().map(String::as_str))
                .map(|near| format!(" (the nearest is {near:?})"));
            Error::invalid(
                &self.name,
                format!("there is no column {name:?}{}; keep the header as it was written", hint.unwrap_or_default()),
            )
        })
    }

    /// A cell as it was given to the writer.
    pub fn text(&self, row: usize, column: usize) -> &str {
        &self.rows[row][column]
    }

    /// The line of the file on which a row stands.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    /// A cell as a number; `None` if it is empty.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        self.cell(row, column, "a number", |cell| self.read_number(cell))
    }

    /// A cell as a value of a table's column: a quantity or a label's code. `None` if it is empty.
    pub fn value(&self, row: usize, column: usize, of: &Column) -> Result<Option<f64>> {
        let expected = match of.kind() {
            Kind::Date | Kind::DateTime => "a date that can be read in one way only, such as 2031-03-01".into(),
            Kind::Time => "a time such as 14:30:00".into(),
            Kind::Boolean | Kind::Categorical | Kind::Other => format!("one of the labels of {:?}", of.name()),
            Kind::Number | Kind::Integer | Kind::Duration => "a number".into(),
        };
        self.cell(row, column, &expected, |cell| match of.kind() {
            Kind::Date => self.read_moment(cell, true).map(|micros| micros.div_euclid(MICROS_A_DAY) as f64),
            Kind::DateTime | Kind::Time => {
                self.read_moment(cell, of.kind() == Kind::DateTime).map(|micros| micros as f64 / 1e6)
            }
            Kind::Number | Kind::Integer | Kind::Duration => self.read_number(cell),
            _ => of.value_of(self.text(row, column)).or_else(|| self.respelled_label(cell, of)),
        })
    }

    fn cell(
        &self,
        row: usize,
        column: usize,
        expected: &str,
        read: impl Fn(&str) -> Option<f64>,
    ) -> Result<Option<f64>> {
        let cell = self.text(row, column).trim();
        let misfit = || {
            let problem = format!(
                "{} in column {:?} is not {expected}; correct it, or delete the row",
                excerpt(cell),
                self.names[column]
            );
            Error::invalid(format!("{}, line {}", self.name, self.line(row)), problem)
        };
        (!cell.is_empty()).then(|| read(cell).ok_or_else(misfit)).transpose()
    }

    /// A report has no thousands separators, so without proof a lone mark is a decimal mark.
    fn read_number(&self, cell: &str) -> Option<f64> {
        let mark = self.mark.unwrap_or(if cell.contains(',') { b',' } else { b'.' });
        number::read(cell, mark).map(|(written, _)| written.value).filter(|value| value.is_finite())
    }

    fn read_moment(&self, cell: &str, has_date: bool) -> Option<i64> {
        let (moment, evidence) = date::read(cell, self.order.unwrap_or(DateOrder::DayFirst))?;
        (moment.has_date == has_date && (self.order.is_some() || evidence != Evidence::Ambiguous))
            .then_some(moment.micros)
    }

    /// The one label that a spreadsheet would have saved like this: `00742` as `742`, `true` as `TRUE`.
    fn respelled_label(&self, cell: &str, of: &Column) -> Option<f64> {
        let (number, moment, truth) = (self.read_number(cell), self.read_moment(cell, true), words::boolean(cell));
        let is_alike = |level: &str| {
            level.trim() == cell
                || (number.is_some() && level.parse().ok() == number)
                || (moment.is_some() && self.read_moment(level, true) == moment)
                || (truth.is_some() && words::boolean(level) == truth)
        };
        let mut alike = (0..of.levels().len()).filter(|&code| is_alike(&of.levels()[code]));
        alike.next().filter(|_| alike.next().is_none()).map(|code| code as f64)
    }
}

/// The way of writing that some cells prove and none contradicts.
fn proven<T>(evidence: impl Iterator<Item = Evidence> + Clone, tried: T, other: T) -> Option<T> {
    let has = |wanted: Evidence| evidence.clone().any(|evidence| evidence == wanted);
    match (has(Evidence::For), has(Evidence::Against)) {
        (true, false) => Some(tried),
        (false, true) => Some(other),
        _ => None,
    }
}
