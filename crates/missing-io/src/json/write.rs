//! Writes JSON Lines: again with only the revision's changes, or anew from typed columns.

use std::ops::Range;

use missing_core::{RawColumn, Revision, Series, Table};
use polars_core::prelude::StringChunked;

use super::Objects;
use super::scan;
use crate::Result;
use crate::cells::Spelling;
use crate::text::Field;
use crate::text::render::{as_text, in_pieces};

type Sink<'a> = &'a mut (dyn FnMut(&str) -> Result<()> + Send);

/// Hands the columns to `sink` as objects.
pub(crate) fn render(columns: &[RawColumn], sink: Sink) -> Result<()> {
    let lines = |rows: Range<usize>| {
        let members: Vec<Members> =
            columns.iter().map(|column| Members::new(column.clone(), rows.clone())).collect::<Result<_>>()?;
        let object = |row| format!("{{{}}}\n", members.iter().map(|it| it.at(row)).collect::<Vec<_>>().join(","));
        Ok(rows.map(object).collect())
    };
    lines(0..0)?;
    in_pieces(columns.first().map_or(0, |column| column.series.len()), columns.len(), lines, sink)
}

/// Hands the file to `sink` with new values in place, and with keys that an object lacks at its end.
pub(crate) fn rewrite(
    objects: &Objects,
    spellings: &[Spelling],
    table: &Table,
    revision: &Revision,
    sink: Sink,
) -> Result<()> {
    let (Objects { text, lines, keys, .. }, height) = (objects, revision.height(table));
    let added = |columns: &[Series], rows: &Range<usize>| {
        columns.iter().map(|series| Members::new(series.clone().into(), rows.clone())).collect::<Result<Vec<_>>>()
    };
    let piece = |rows: Range<usize>| {
        let (leading, trailing, mut out) =
            (added(&revision.leading, &rows)?, added(&revision.trailing, &rows)?, String::new());
        let mut values: Vec<Vec<(&str, String)>> = vec![Vec::new(); rows.len()];
        for patch in &revision.patches {
            let (column, first) = (table.column(patch.column), patch.rows.partition_point(|&row| row < rows.start));
            let position = column.position().unwrap_or_default();
            for (&row, &value) in
                patch.rows[first..].iter().zip(&patch.values[first..]).take_while(|it| *it.0 < rows.end)
            {
                let mut field = String::new();
                spellings[position].push(&mut field, column.kind(), &patch.labels, value, b',');
                values[row - rows.start].push((&keys[position], value_of(Field(&field))));
            }
        }
        for (at, values) in rows.zip(values) {
            let row = revision.rows.as_ref().map_or(at, |rows| rows[at]);
            let members = |columns: &[Members]| columns.iter().map(|it| it.at(at)).collect();
            push_object(&mut out, &text[lines[row].clone()], values, members(&leading), members(&trailing));
            let ending = &text[lines[row].end..lines.get(row + 1).map_or(text.len(), |next| next.start)];
            out.push_str(if ending.is_empty() && at + 1 < height { "\n" } else { ending });
        }
        Ok(out)
    };
    sink(&text[..lines[0].start])?;
    in_pieces(height, keys.len(), piece, sink)
}

fn push_object(out: &mut String, line: &str, values: Vec<(&str, String)>, leading: Vec<String>, trailing: Vec<String>) {
    if values.is_empty() && leading.is_empty() && trailing.is_empty() {
        return out.push_str(line);
    }
    let members = scan::members(line).unwrap_or_default();
    let is_spaced = members.first().is_some_and(|first| line[..first.value.start].ends_with(' '));
    let (comma, colon) = if is_spaced { (", ", ": ") } else { (",", ":") };
    let (mut replaced, mut last) = (Vec::new(), Vec::new());
    for (key, value) in values {
        match members.iter().rfind(|member| member.key == key) {
            Some(member) => replaced.push((member.value.clone(), value)),
            None => last.push([quoted(key), value].join(colon)),
        }
    }
    replaced.sort_by_key(|(place, _)| place.start);
    let mut copied = line.find('{').map_or(0, |brace| brace + 1);
    out.push_str(&line[..copied]);
    let mut own = String::new();
    for (place, value) in replaced {
        own.extend([&line[copied..place.start], &value]);
        copied = place.end;
    }
    let end = members.last().map_or(copied, |member| member.value.end);
    own.push_str(&line[copied..end]);
    let all: Vec<String> =
        leading.into_iter().chain(Some(own).filter(|own| !own.is_empty())).chain(last).chain(trailing).collect();
    out.extend([&all.join(comma), &line[end..]]);
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A number or a truth value as it stands, and all else as a string.
fn bare_or_quoted(text: &str) -> String {
    let is_bare = matches!(text, "true" | "false") || text.parse::<serde_json::Number>().is_ok();
    if is_bare { text.into() } else { quoted(text) }
}

fn value_of(field: Field) -> String {
    match field.0 {
        "" => "null".into(),
        _ if field.is_quoted() => quoted(&field.text()),
        bare => bare_or_quoted(bare),
    }
}

/// Some cells of a column as `"key":value`.
struct Members {
    column: RawColumn,
    key: String,
    first_row: usize,
    cells: StringChunked,
}

impl Members {
    fn new(column: RawColumn, rows: Range<usize>) -> Result<Self> {
        let cells = as_text(&column.series.slice(rows.start as i64, rows.len()))?.rechunk().str()?.clone();
        Ok(Self { key: quoted(column.series.name()), column, first_row: rows.start, cells })
    }

    fn at(&self, row: usize) -> String {
        let dtype = self.column.series.dtype();
        let value = match self.cells.get(row - self.first_row) {
            Some("NaN") if dtype.is_float() => None,
            Some(cell) if dtype.is_primitive_numeric() || dtype.is_decimal() || dtype.is_bool() => {
                Some(bare_or_quoted(cell))
            }
            Some(cell) => Some(quoted(cell)),
            None => self.column.mark(row).and_then(|mark| mark.text.as_deref()).map(quoted),
        };
        format!("{}:{}", self.key, value.as_deref().unwrap_or("null"))
    }
}
