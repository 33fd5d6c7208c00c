//! Finds the field separator.

use super::scan::{Line, commonest, line_end};
use crate::cells::number;

/// Among equals the last wins: a comma is the likeliest to be part of a value.
const CANDIDATES: [u8; 4] = *b",|;\t";

/// The separator that a first line such as `sep=;` names, and where the next line starts.
pub fn announced(text: &str) -> Option<(u8, usize)> {
    let (end, next) = line_end(text, 0);
    match text[..end].trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => Some((*delimiter, next)),
        _ => None,
    }
}

/// The separator that gives most of the first lines one width; `usual` if there is one column.
pub fn find(text: &str, usual: u8) -> u8 {
    if usual == b',' && is_one_column_of_numbers(text) {
        return b';';
    }
    let scored = CANDIDATES.into_iter().filter_map(|delimiter| Some((score(text, delimiter, usual)?, delimiter)));
    scored.max_by_key(|(score, _)| *score).map_or(usual, |(_, delimiter)| delimiter)
}

fn score(text: &str, delimiter: u8, usual: u8) -> Option<(bool, usize, usize)> {
    let lines = Line::head(text, 0, delimiter);
    let widths: Vec<usize> =
        lines.iter().filter(|line| line.cells.len() > 1 || !line.is_blank()).map(|line| line.cells.len()).collect();
    let first_split = widths.iter().position(|&width| width > 1)?;
    let (width, agreeing) = commonest(widths.iter().copied().filter(|&width| width > 1))?;
    let is_regular = agreeing * 2 > widths.len() - first_split && (first_split == 0 || agreeing > 1);
    // A ragged file is still to be reported by its own separator, but a lone name may hold any.
    let is_ragged = first_split == 0 && (delimiter == usual || widths.iter().filter(|&&width| width > 1).count() > 1);
    // The wrong separator cuts quoted fields apart.
    let has_stray_quotes = lines
        .iter()
        .flat_map(|line| &line.fields)
        .any(|field| field.0.ends_with('"') && (!field.is_quoted() || field.0.matches('"').count() % 2 == 1));
    (is_regular || is_ragged).then_some((
        is_regular && !has_stray_quotes,
        agreeing,
        if widths.len() == 1 { width } else { 0 },
    ))
}

/// Whether the commas below a lone name are all inside numbers, as in `12,5`.
fn is_one_column_of_numbers(text: &str) -> bool {
    let lines = Line::head(text, 0, b';');
    let Some((name, cells)) = lines.split_first() else { return false };
    let mut with_comma = cells.iter().filter(|line| line.cell(0).contains(',')).peekable();
    lines.iter().all(|line| line.cells.len() == 1)
        && (name.fields[0].is_quoted() || !name.cell(0).contains([',', '\t', '|']))
        && with_comma.peek().is_some()
        && with_comma.all(|line| !line.fields[0].is_quoted() && number::is_number(line.cell(0)))
}

/// Whether a spreadsheet has opened a file of semicolons as one of commas, and saved it: the names
/// are then one cell, with empty ones after it for the pieces of the rows.
pub fn is_padded_with_commas(text: &str) -> bool {
    let lines = Line::head(text, 0, b',');
    let Some((header, rows)) = lines.split_first() else { return false };
    let semicolons = |line: &Line| {
        line.fields.iter().filter(|it| !it.is_quoted()).map(|it| it.0.matches(';').count()).sum::<usize>()
    };
    header.cells.len() > 1
        && header.span() == 1
        && semicolons(header) > 0
        && rows.iter().any(|row| row.span() > 1)
        && rows.iter().all(|row| row.is_blank() || semicolons(row) >= semicolons(header).min(2))
}
