//! From values back to a Polars series, in the column's own type wherever that holds them.

use std::sync::Arc;

use polars_core::prelude::{DataType, NamedFrom, Series, TimeUnit};

use crate::decode::{kind_of, label_series};
use crate::kind::ticks;
use crate::{Kind, Patch, RawColumn, Result, text};

/// The column with the patch written into it.
pub(crate) fn patched(raw: &RawColumn, kind: Kind, patch: &Patch) -> Result<RawColumn> {
    let mut series = receiving(&raw.series, kind, patch)?;
    let cells = new_cells(series.dtype(), kind, patch)?;
    if cells.dtype() != series.dtype() {
        series = if kind.is_label() { label_series(&series)? } else { series.cast(cells.dtype())? };
    }
    let height = series.len();
    let mut sources: Vec<u32> = (0..height as u32).collect();
    for (at, &row) in patch.rows.iter().enumerate() {
        sources[row] = (height + at) as u32;
    }
    series.append(&cells)?;
    let marks = raw.marks.iter().filter(|mark| sources[mark.row] as usize == mark.row).cloned().collect();
    Ok(RawColumn { series: series.take_slice(&sources)?, marks: Arc::new(marks) })
}

/// The values of a patch alone, in the type that the patched column has.
pub(crate) fn cells(raw: &RawColumn, kind: Kind, patch: &Patch) -> Result<Series> {
    new_cells(receiving(&raw.series, kind, patch)?.dtype(), kind, patch)
}

fn receiving(series: &Series, kind: Kind, patch: &Patch) -> Result<Series> {
    let series = typed_for(series, kind)?;
    Ok(if patch.widen && series.dtype().is_integer() { series.cast(&DataType::Float64)? } else { series })
}

/// The series with its marked cells as they were written; it becomes text if there are any.
pub(crate) fn with_marked_text(raw: &RawColumn) -> Result<Series> {
    if raw.marks.iter().all(|mark| mark.text.is_none()) {
        return Ok(raw.series.clone());
    }
    let labels = label_series(&raw.series)?;
    let mut cells: Vec<Option<&str>> = labels.str()?.iter().collect();
    for mark in raw.marks.iter().filter(|mark| mark.text.is_some()) {
        cells[mark.row] = mark.text.as_deref();
    }
    Ok(Series::new(raw.series.name().clone(), cells))
}

/// A column of nothing but gaps has an arbitrary type; it takes the usual one of its kind.
fn typed_for(series: &Series, kind: Kind) -> Result<Series> {
    let own = kind_of(series.dtype());
    let suits = own == kind || (own.is_number() && kind.is_number());
    if series.dtype() != &DataType::Null && (suits || series.null_count() < series.len()) {
        return Ok(series.clone());
    }
    let dtype = match kind {
        Kind::Number => DataType::Float64,
        Kind::Integer => DataType::Int64,
        Kind::Boolean => DataType::Boolean,
        Kind::Date => DataType::Date,
        Kind::DateTime => DataType::Datetime(TimeUnit::Microseconds, None),
        Kind::Time => DataType::Time,
        Kind::Duration => DataType::Duration(TimeUnit::Microseconds),
        // Numbers declared as labels keep their type; a label that is no number widens it below.
        Kind::Categorical if own.is_number() => series.dtype().clone(),
        Kind::Categorical | Kind::Other => DataType::String,
    };
    Ok(Series::full_null(series.name().clone(), series.len(), &dtype))
}

/// The patch's values in `dtype`, or in a wider type if that cannot hold them.
fn new_cells(dtype: &DataType, kind: Kind, patch: &Patch) -> Result<Series> {
    let cells = || patch.values.iter().map(|&value| (!value.is_nan()).then_some(value));
    let own = kind_of(dtype);
    if kind == Kind::Other && cells().all(|cell| cell.is_none()) {
        return Ok(Series::full_null("".into(), patch.values.len(), dtype));
    }
    if kind.is_label() || own.is_label() {
        let labels: Vec<Option<String>> =
            cells().map(|cell| cell.map(|value| text::value_text(kind, &patch.labels, value))).collect();
        return Ok(labels_as(dtype, &labels).unwrap_or_else(|| Series::new("".into(), &labels)));
    }
    let factor = match (kind, own) {
        (Kind::Date, Kind::DateTime) => 86_400.0,
        (Kind::DateTime, Kind::Date) => 1.0 / 86_400.0,
        _ => 1.0,
    };
    let values: Vec<Option<f64>> = cells().map(|cell| cell.map(|value| value * factor)).collect();
    quantities_as(dtype, &values)
}

fn labels_as(dtype: &DataType, labels: &[Option<String>]) -> Option<Series> {
    fn read<T>(labels: &[Option<String>], parse: impl Fn(&str) -> Option<T>) -> Option<Vec<Option<T>>> {
        labels.iter().map(|label| label.as_deref().map_or(Some(None), |label| parse(label).map(Some))).collect()
    }
    match kind_of(dtype) {
        Kind::Boolean => Some(Series::new("".into(), read(labels, |label| label.to_lowercase().parse::<bool>().ok())?)),
        kind if dtype.is_temporal() => {
            quantities_as(dtype, &read(labels, |label| text::parse_value(kind, label))?).ok()
        }
        _ => Series::new("".into(), labels).strict_cast(dtype).ok(),
    }
}

fn quantities_as(dtype: &DataType, values: &[Option<f64>]) -> Result<Series> {
    if dtype.is_temporal() {
        let ticks = ticks(dtype);
        let stored = |value: f64| {
            (value.floor() as i64)
                .saturating_mul(ticks as i64)
                .saturating_add(((value - value.floor()) * ticks).round() as i64)
        };
        let stored = Series::new("".into(), values.iter().map(|cell| cell.map(stored)).collect::<Vec<_>>());
        return Ok(match dtype {
            DataType::Datetime(unit, zone) => stored.into_datetime(*unit, zone.clone()),
            _ => stored.cast(&dtype.to_physical())?.cast(dtype)?,
        });
    }
    let floats = Series::new("".into(), values);
    if dtype.is_integer() && values.iter().flatten().any(|value| value.fract() != 0.0) {
        return Ok(floats);
    }
    let wider = if dtype.is_integer() { DataType::Int64 } else { DataType::Float64 };
    Ok(floats.strict_cast(dtype).or_else(|_| floats.strict_cast(&wider)).unwrap_or(floats))
}
