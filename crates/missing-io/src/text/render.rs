//! Writes typed columns as delimited text.

use std::ops::Range;

use missing_core::{RawColumn, text};
use polars_core::prelude::{DataType, IdxCa, IntoSeries, Series, StringChunked, TimeUnit};
use rayon::prelude::*;

use super::scan::push_field;
use crate::Result;
use crate::cells::{duration, words};

const PIECE_CELLS: usize = 64_000;

/// Some cells of a column as text.
pub struct Texts {
    column: RawColumn,
    first_row: usize,
    cells: StringChunked,
    is_text: bool,
    /// Whether quotes mark text, and nothing else, as in the text that stands for a sheet.
    for_sheet: bool,
    quotes_all: bool,
}

impl Texts {
    pub fn new(column: &RawColumn, rows: Range<usize>, for_sheet: bool, quotes_all: bool) -> Result<Self> {
        let series = column.series.slice(rows.start as i64, rows.len());
        let is_text = matches!(series.dtype(), DataType::String | DataType::Categorical(..) | DataType::Enum(..));
        let cells = as_text(&series)?.rechunk().str()?.clone();
        Ok(Self { column: column.clone(), first_row: rows.start, cells, is_text, for_sheet, quotes_all })
    }

    /// The same cells with this decimal mark.
    pub fn with_mark(self, mark: Option<char>) -> Self {
        if mark != Some(',') || !self.column.series.dtype().is_float() {
            return self;
        }
        Self { cells: self.cells.iter().map(|cell| cell.map(|cell| cell.replace('.', ","))).collect(), ..self }
    }

    /// Appends the field of a row, counted from the first of these cells.
    pub fn push(&self, out: &mut String, row: usize, delimiter: u8) {
        match self.cells.get(row) {
            Some(cell) => {
                let would_be_gap = || cell.is_empty() || words::is_gap_among_labels(cell);
                push_field(
                    out,
                    cell,
                    delimiter,
                    self.quotes_all || (self.is_text && (self.for_sheet || would_be_gap())),
                );
            }
            None => {
                let written =
                    self.column.mark(self.first_row + row).and_then(|mark| mark.text.as_deref()).unwrap_or_default();
                push_field(out, written, delimiter, self.for_sheet && !written.is_empty());
            }
        }
    }
}

/// The cells in ISO notation, with all their digits.
pub fn as_text(series: &Series) -> Result<Series> {
    let dtype = series.dtype();
    let stored = || series.to_physical_repr().cast(&DataType::Int64);
    let clock = |ticks_a_second: u64| -> Result<Series> {
        let cells: StringChunked =
            stored()?.i64()?.iter().map(|cell| Some(duration::spell_ticks(cell?, ticks_a_second))).collect();
        Ok(cells.into_series())
    };
    if dtype.is_temporal() {
        let words: StringChunked = stored()?.i64()?.iter().map(|cell| text::infinity(dtype, cell?)).collect();
        if words.null_count() < words.len() {
            let rows: IdxCa = (0..).zip(words.iter()).map(|(row, word)| word.is_none().then_some(row)).collect();
            let finite = as_text(&series.take(&rows)?)?;
            return Ok(words
                .iter()
                .zip(finite.str()?.iter())
                .map(|(word, cell)| word.or(cell))
                .collect::<StringChunked>()
                .into_series());
        }
    }
    Ok(match dtype {
        DataType::Datetime(_, zone) => {
            let pattern = if zone.is_some() { "%Y-%m-%d %H:%M:%S%.f%:z" } else { "%Y-%m-%d %H:%M:%S%.f" };
            series.datetime()?.to_string(pattern)?.into_series()
        }
        DataType::Duration(TimeUnit::Milliseconds) => clock(1000)?,
        DataType::Duration(TimeUnit::Microseconds) => clock(1_000_000)?,
        DataType::Duration(TimeUnit::Nanoseconds) | DataType::Time => clock(1_000_000_000)?,
        dtype if dtype.is_nested() || dtype.is_binary() => {
            let name = series.name().as_str();
            let problem = format!(
                "column {name:?} holds nested, binary or extension values, which only Parquet and Arrow can store; write one of those"
            );
            return Err(missing_core::Error::Unwritable(problem).into());
        }
        _ => series.cast(&DataType::String)?,
    })
}

/// How typed columns are written.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub for_sheet: bool,
    pub has_header: bool,
}

/// Hands the columns to `sink` as lines of text.
pub fn columns(
    columns: &[RawColumn],
    dialect: Dialect,
    sink: &mut (dyn FnMut(&str) -> Result<()> + Send),
) -> Result<()> {
    let Dialect { delimiter, for_sheet, has_header } = dialect;
    let height = columns.first().map_or(0, |column| column.series.len());
    let lines = |rows: Range<usize>| {
        let texts: Vec<Texts> =
            columns.iter().map(|column| Texts::new(column, rows.clone(), for_sheet, false)).collect::<Result<_>>()?;
        let mut out = String::new();
        for row in rows.clone() {
            let start = out.len();
            push_line(&mut out, &texts, delimiter, |out, column| column.push(out, row - rows.start, delimiter));
            // A blank line is skipped by many readers, and bare separators at the end by ours.
            if out.len() - start == columns.len() && (columns.len() == 1 || row + 1 == height) {
                out.insert_str(start, "\"\"");
            }
        }
        Ok(out)
    };
    // A column that cannot be written is refused before any output.
    lines(0..0)?;
    if has_header {
        let mut header = String::new();
        push_line(&mut header, columns, delimiter, |out, column| {
            push_field(out, column.series.name(), delimiter, for_sheet)
        });
        sink(&header)?;
    }
    in_pieces(height, columns.len(), lines, sink)
}

/// Appends a line with a field for each item.
pub fn push_line<T>(out: &mut String, items: &[T], delimiter: u8, push: impl Fn(&mut String, &T)) {
    for (at, item) in items.iter().enumerate() {
        if at > 0 {
            out.push(delimiter.into());
        }
        push(out, item);
    }
    out.push('\n');
}

/// Makes the text of runs of rows in parallel, while the runs before go to `sink` in order.
pub fn in_pieces(
    height: usize,
    width: usize,
    text_of: impl Fn(Range<usize>) -> Result<String> + Sync,
    sink: &mut (dyn FnMut(&str) -> Result<()> + Send),
) -> Result<()> {
    let step = (PIECE_CELLS / width.max(1)).max(64);
    let pieces: Vec<Range<usize>> = (0..height).step_by(step).map(|start| start..height.min(start + step)).collect();
    let mut ready: Vec<String> = Vec::new();
    for wave in pieces.chunks(4 * rayon::current_num_threads()) {
        let make = || wave.par_iter().cloned().map(&text_of).collect::<Result<_>>();
        let (written, made) = rayon::join(|| ready.iter().try_for_each(|text| sink(text)), make);
        ready = written.and(made)?;
    }
    ready.iter().try_for_each(|text| sink(text))
}
