//! Finds the rows that decide what a column means, so that a sample of a file is read as all of it is.
//!
//! One `00742` makes a column of numbers codes, one `13/02/2031` settles its dates, and one fraction
//! ends its rounding. So the first cell of each shape in each column goes into the sample.

use missing_core::RawColumn;
use polars_core::prelude::DataType;
use rayon::prelude::*;

use crate::cells::{date, duration, number, words};
use crate::text::{Field, Passage};
use crate::{DateOrder, Result};

/// For each column, a bit for each shape that has been met.
#[derive(Default)]
pub(crate) struct WitnessRows(Vec<u32>);

/// What a cell shows.
#[derive(Clone, Copy)]
enum CellSpelling {
    Blank,
    NotAvailable,
    OtherGap,
    Word,
    Truth,
    Duration,
    Time,
    Timestamp,
    Zone,
    Number,
    Fraction,
    Long,
    Code,
    Unit,
    /// Each of these is followed by a bit for each kind of evidence.
    Mark,
    Order = Self::Mark as isize + 4,
}

impl CellSpelling {
    fn bit(self, holds: bool) -> u32 {
        u32::from(holds) << self as u32
    }
}

impl WitnessRows {
    pub fn in_text(&mut self, passage: &Passage) -> Vec<usize> {
        let records = &passage.records;
        self.find(records.width, |column| {
            records.blocks.iter().flat_map(move |block| records.column(block, column)).map(shapes)
        })
    }

    pub fn in_columns(&mut self, columns: &[RawColumn]) -> Result<Vec<usize>> {
        let shapes = |column: &RawColumn| -> Result<Vec<u32>> {
            let series = &column.series;
            Ok(if series.dtype().is_primitive_numeric() || series.dtype().is_decimal() {
                series.cast(&DataType::Float64)?.f64()?.iter().map(|cell| cell.map_or(0, of_number)).collect()
            } else {
                series.is_not_null().iter().map(|is_there| CellSpelling::Word.bit(is_there == Some(true))).collect()
            })
        };
        let shapes: Vec<Vec<u32>> = columns.par_iter().map(shapes).collect::<Result<_>>()?;
        Ok(self.find(columns.len(), |column| shapes[column].iter().copied()))
    }

    fn find<I: Iterator<Item = u32>>(&mut self, width: usize, shapes_of: impl Fn(usize) -> I + Sync) -> Vec<usize> {
        self.0.resize(width, 0);
        let new_rows = |(column, seen): (usize, &mut u32)| -> Vec<usize> {
            let is_new = |&(_, shapes): &(usize, u32)| std::mem::replace(seen, *seen | shapes) != *seen;
            shapes_of(column).enumerate().filter(is_new).map(|(row, _)| row).collect()
        };
        self.0.par_iter_mut().enumerate().flat_map_iter(new_rows).collect()
    }
}

fn of_number(value: f64) -> u32 {
    CellSpelling::Number.bit(value.is_finite())
        | CellSpelling::Fraction.bit(value.fract().abs() > 0.0)
        | CellSpelling::Long.bit(value.abs() >= 2f64.powi(53))
}

fn shapes(field: Field) -> u32 {
    let mark = |evidence| CellSpelling::Mark.bit(true) << evidence as u32;
    if let Some((value, evidence)) = number::plain(field.0.as_bytes(), b'.') {
        return of_number(value) | mark(evidence);
    }
    let cell = field.trimmed();
    if cell.is_empty() {
        CellSpelling::Blank.bit(true)
    } else if words::is_gap_among_values(&cell) {
        if cell == "NA" { CellSpelling::NotAvailable } else { CellSpelling::OtherGap }.bit(true)
    } else if !cell.bytes().any(|byte| byte.is_ascii_digit()) {
        if words::boolean(&cell).is_some() { CellSpelling::Truth } else { CellSpelling::Word }.bit(true)
    } else if let Some((written, evidence)) = number::read(&cell, b'.') {
        of_number(written.value)
            | mark(evidence)
            | CellSpelling::Code.bit(written.is_code)
            | CellSpelling::Unit.bit(!written.unit().is_empty())
    } else if let Some((moment, evidence)) = date::read(&cell, DateOrder::DayFirst) {
        let time = if moment.has_date { CellSpelling::Timestamp } else { CellSpelling::Time }.bit(moment.has_time);
        time | CellSpelling::Order.bit(moment.has_date) << evidence as u32
            | CellSpelling::Zone.bit(moment.offset.is_some())
    } else {
        if duration::parse(&cell).is_some() { CellSpelling::Duration } else { CellSpelling::Word }.bit(true)
    }
}
