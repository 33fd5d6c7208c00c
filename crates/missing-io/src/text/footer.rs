//! Finds where the rows end: above blank lines, bare separators, remarks and a row of totals.

use std::ops::Range;

use super::header::is_value;
use super::layout::{FENCE, Layout};
use super::scan::Line;
use crate::cells::words;

const MOST_REMARKS: usize = 50;
const LINES_TO_COMPARE: usize = 100;

/// What follows the last row.
#[derive(Clone, Debug, Default)]
pub struct Footer {
    pub start: usize,
    /// Where a row of totals starts.
    pub totals: Option<usize>,
    /// Where the first remark starts.
    pub remark: Option<usize>,
    /// How many rows hold separators and nothing else.
    pub empty_rows: usize,
}

/// Walks up from the end of `body` for as long as lines are no rows of a table this wide.
pub fn find(text: &str, body: Range<usize>, layout: &Layout) -> Footer {
    let (delimiter, width) = (layout.delimiter, layout.names.len());
    let mut footer = Footer { start: body.end, ..Footer::default() };
    let above = |end: usize| line_above(text, body.start..end, delimiter);
    let mut remarks = 0;
    while let Some(line) = above(footer.start) {
        if line.is_blank() && !line.fields[0].is_quoted() {
            // In a lone column a blank line is a gap, as Polars writes it.
            if width == 1 && line.cells.len() == 1 && remarks == 0 && footer.totals.is_none() {
                break;
            }
            footer.empty_rows += usize::from(line.cells.len() > 1);
        } else if footer.totals.is_none()
            && is_totals(&line, layout, std::iter::successors(above(line.start), |line| above(line.start)))
        {
            footer.totals = Some(line.start);
        } else if footer.totals.is_none()
            && remarks < MOST_REMARKS
            && ((layout.is_fenced && line.cell(0).starts_with(FENCE))
                || is_remark(&line, width, || follows_blank(&line, above)))
        {
            (footer.remark, remarks) = (Some(line.start), remarks + 1);
        } else {
            break;
        }
        footer.start = line.start;
    }
    footer
}

/// The last line of a range, unless it may be part of a quoted field.
fn line_above(text: &str, range: Range<usize>, delimiter: u8) -> Option<Line<'_>> {
    let lines = Some(&text[range.clone()]).filter(|lines| !lines.is_empty())?;
    let lines = lines.strip_suffix('\n').unwrap_or(lines);
    let lines = lines.strip_suffix('\r').unwrap_or(lines);
    let start = memchr::memrchr2(b'\n', b'\r', lines.as_bytes()).map_or(0, |end| end + 1);
    let is_whole = lines[start..].bytes().filter(|&byte| byte == b'"').count() % 2 == 0;
    Line::at(&text[..range.end], range.start + start, delimiter).filter(|_| is_whole)
}

/// Whether a blank line stands above this line, or above the lone cells that lead up to it.
fn follows_blank<'a>(line: &Line, above: impl Fn(usize) -> Option<Line<'a>>) -> bool {
    let upwards = std::iter::successors(above(line.start), |line| above(line.start));
    upwards.take(MOST_REMARKS).find(|line| line.filled().count() != 1).is_some_and(|line| line.is_blank())
}

/// A short line may be a row that was cut off, so a remark must look like one.
fn is_remark(line: &Line, width: usize, follows_blank: impl Fn() -> bool) -> bool {
    let (first, is_short) = (line.cell(0), line.cells.len() < width);
    if first.is_empty() || is_value(first) || width == 1 {
        return false;
    }
    let is_marked = first.starts_with(['#', '`', '*', '(', '©']) || first.contains(": ") || first.ends_with(':');
    let is_lone = line.filled().count() == 1;
    let is_prose = is_marked || first.split_whitespace().count() > 3;
    (is_short && is_marked) || (is_lone && (is_short || is_prose) && follows_blank())
}

fn is_totals<'a>(line: &Line, layout: &Layout, upwards: impl Iterator<Item = Line<'a>>) -> bool {
    let Some(column) = line.cells.iter().position(|cell| !cell.is_empty()) else { return false };
    let mut figures = line.filled().skip(1).filter(|cell| *cell != "-").peekable();
    // The formulas of a sheet need not have stored results.
    if line.cells.len() < layout.names.len()
        || !words::is_total(line.cell(column))
        || (figures.peek().is_none() && !layout.is_sheet)
        || !figures.all(is_value)
    {
        return false;
    }
    // Where the word recurs it is a label like any other.
    let rows: Vec<Line> = upwards.take(LINES_TO_COMPARE).collect();
    rows.len() > 1 && rows.iter().all(|row| row.cell(column) != line.cell(column))
}
