//! One table from rows of several batches.

use std::sync::Arc;

use polars_core::prelude::{DataType, Series};

use super::Table;
use crate::{Mark, RawColumn, Result, Schema};

impl Table {
    /// These rows of tables that were read for `schema`, one part after another, in the columns that it needs.
    pub fn joined(parts: &[(&Self, Vec<usize>)], schema: &Schema) -> Result<Self> {
        let rows = Vec::from_iter(parts.iter().map(|part| Vec::from_iter(part.1.iter().map(|&row| row as u32))));
        let mut columns = Vec::new();
        for (at, spec) in schema.columns.iter().enumerate() {
            let mut joined: Option<RawColumn> = None;
            for ((table, _), rows) in parts.iter().zip(&rows) {
                let Some(position) = table.columns.get(at).and_then(|column| column.position) else { continue };
                let part = table.raw[position].take(rows)?;
                joined = Some(match joined {
                    Some(before) => appended(before, &part)?,
                    None => part,
                });
            }
            columns
                .extend(joined.map(|raw| RawColumn { series: raw.series.with_name(spec.name.as_str().into()), ..raw }));
        }
        Self::from_columns_for(columns, schema)
    }
}

fn appended(RawColumn { series, mut marks }: RawColumn, more: &RawColumn) -> Result<RawColumn> {
    let moved = more.marks.iter().map(|mark| Mark { row: series.len() + mark.row, ..mark.clone() });
    Arc::make_mut(&mut marks).extend(moved);
    let dtype = common_type(&series, &more.series);
    let mut series = series.cast(&dtype)?;
    series.append(&more.series.cast(&dtype)?)?;
    Ok(RawColumn { series, marks })
}

/// The batches of a text file are typed by their own cells, and the parts of a folder by their writers.
fn common_type(first: &Series, second: &Series) -> DataType {
    let is_empty = |series: &Series| series.null_count() == series.len();
    match (first.dtype(), second.dtype()) {
        (one, other) if one == other || is_empty(second) => one.clone(),
        (_, other) if is_empty(first) => other.clone(),
        (one, other) if one.is_integer() && other.is_integer() => DataType::Int64,
        (one, other) if one.is_primitive_numeric() && other.is_primitive_numeric() => DataType::Float64,
        _ => DataType::String,
    }
}
