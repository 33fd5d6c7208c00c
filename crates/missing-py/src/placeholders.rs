//! Numbers for the gaps that no method may fill, since the next step of a pipeline refuses NaN.

use missing_core::{
    Filled, Note, NoteKind, Patch, RawColumn, Result, Revision, Role, Schema, Summary, Table, TableOptions,
};
use polars_core::prelude::DataType;

use crate::changes::{Change, Changes};

/// What scikit-learn's imputers put in a column that they keep.
const EMPTY: (f64, &str) = (0.0, "since the column had no known value to learn from");
/// A made-up key must match no record.
const IDENTIFIER: (f64, &str) =
    (-1.0, "since the column is taken for an identifier; if it is none, name it in columns");

/// The numeric columns that are taken for identifiers. A model forgets them.
pub fn identifiers(table: &Table) -> Vec<String> {
    let columns = table
        .columns()
        .iter()
        .filter(|column| matches!(column.role(), Role::Identifier | Role::Key) && column.kind().is_number());
    columns.map(|column| column.name().into()).collect()
}

/// Writes the placeholders over what `changes` has left open, and says so in the summary.
pub fn place(
    filled: &Filled,
    fitted: &Schema,
    identifiers: &[String],
    changes: &mut Changes,
    summary: &mut Summary,
) -> Result<()> {
    let table = filled.source();
    for (index, column) in table.columns().iter().enumerate() {
        let spec = fitted.columns.get(index).filter(|spec| spec.role == Role::Feature);
        let (value, reason) = match spec {
            Some(spec) if spec.range.is_none() && spec.levels.is_empty() => EMPTY,
            None if identifiers.iter().any(|name| name == column.name()) => IDENTIFIER,
            _ => continue,
        };
        let Some(position) = column.position() else { continue };
        let earlier = changes.changed.iter().position(|change| change.position == position);
        let raw = earlier.map_or(&table.raw_columns()[position], |at| &changes.changed[at].column);
        let Some(mut change) = with_placeholder(raw.clone(), value, position)? else { continue };

        let name = column.name();
        summary.notes.retain(|note| note.kind != NoteKind::LeftUnfilled || note.column.as_deref() != Some(name));
        let text = format!("set to the placeholder {value}, {reason}");
        summary.notes.push(Note::cells(NoteKind::Fallback, name, change.rows.len(), text));
        change.rows.extend(earlier.into_iter().flat_map(|at| changes.changed.remove(at).rows));
        changes.changed.push(change);
    }
    Ok(())
}

/// The column with `value` in each gap, if it holds numbers and has gaps.
fn with_placeholder(mut raw: RawColumn, value: f64, position: usize) -> Result<Option<Change>> {
    if raw.series.dtype() == &DataType::Null {
        raw.series = raw.series.cast(&DataType::Float64)?;
    }
    let alone = Table::from_columns(vec![raw], &TableOptions::default())?;
    let gaps = alone.column(0).gap_rows();
    if gaps.is_empty() || !alone.column(0).kind().is_number() {
        return Ok(None);
    }
    let patch = Patch::new(&alone, 0, gaps.into_iter().map(|row| (row, value)));
    Ok(Changes::new(&alone, Revision::patching(vec![patch]))?.changed.pop().map(|change| Change { position, ..change }))
}
