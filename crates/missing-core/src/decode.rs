//! From a Polars series to the values and states that methods see.

use std::sync::Arc;

use polars_core::prelude::{ChunkedArray, DataType, PolarsNumericType, Series};

use crate::column::ValueOrder;
use crate::kind::ticks;
use crate::labels::Coded;
use crate::{
    Column, ColumnSpec, Error, Grain, Kind, Mark, Note, NoteKind, RawColumn, Reading, Result, Role, State, text,
};

/// Up to here an `f64` holds every whole number.
const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;

/// Marks the cells that hold a declared gap token.
pub(crate) fn mark_tokens(raw: RawColumn, reading: &Reading) -> Result<RawColumn> {
    let tokens: Vec<_> = reading.tokens_for(raw.series.name()).collect();
    let kind = kind_of(raw.series.dtype());
    if tokens.is_empty() || kind == Kind::Other {
        return Ok(raw);
    }
    let states: Vec<Option<State>> = if kind.is_label() {
        let state_of = |cell: &str| tokens.iter().find(|token| token.text == cell.trim()).map(|token| token.state);
        label_series(&raw.series)?.str()?.iter().map(|cell| cell.and_then(state_of)).collect()
    } else {
        let codes: Vec<_> = tokens.iter().map(|token| (text::parse_value(kind, &token.text), token.state)).collect();
        let state_of = |value: f64| codes.iter().find(|code| code.0 == Some(value)).map(|code| code.1);
        quantities(&raw.series)?.into_iter().map(state_of).collect()
    };
    let mark = |(row, state): (usize, Option<State>)| {
        raw.mark(row).cloned().or(state.map(|state| Mark { row, state, text: None }))
    };
    let marks = states.into_iter().enumerate().filter_map(mark).collect();
    Ok(RawColumn { marks: Arc::new(marks), ..raw })
}

/// Reads a column afresh: its kind, labels, grain and range come from its own cells.
pub(crate) fn infer(raw: &RawColumn, as_labels: bool, exact_labels: bool, notes: &mut Vec<Note>) -> Result<Column> {
    let mut kind = kind_of(raw.series.dtype());
    let mut spec = ColumnSpec::bare(raw.series.name(), kind, Role::Feature);
    if kind == Kind::Other {
        return Ok(opaque(raw, spec));
    }
    if kind.is_quantity() && !as_labels {
        let (values, states) = with_states(raw, quantities(&raw.series)?);
        let known = || values.iter().copied().filter(|value| !value.is_nan());
        spec.range = range(&values);
        let too_long = spec.range.is_some_and(|(low, high)| low.abs().max(high.abs()) >= LARGEST_EXACT);
        // Whole numbers that an f64 would blur are references, not amounts.
        if !(kind == Kind::Integer && too_long) {
            if kind == Kind::Number && spec.range.is_some() && known().all(|value| (value as i64) as f64 == value) {
                kind = Kind::Integer;
            }
            (spec.kind, spec.grain) = (kind, Grain::of(kind, &values));
            return Ok(assemble(spec, values, states));
        }
    }
    let mut coded = labels(raw)?;
    spec.folds_labels = !exact_labels && coded.case_is_incidental();
    let respelled = if spec.folds_labels { coded.fold() } else { 0 };
    if respelled > 0 {
        let text = "taken for a label that differs only in letter case or outer spaces";
        notes.push(Note::cells(NoteKind::Reading, &spec.name, respelled, text));
    } else if !exact_labels && !spec.folds_labels {
        let text = "labels that differ only in letter case are kept apart, since case may carry meaning here";
        notes.push(Note::column(NoteKind::Reading, &spec.name, text));
    }
    spec.kind = if kind == Kind::Boolean { kind } else { Kind::Categorical };
    (spec.levels, spec.range) = (Arc::new(coded.levels), None);
    let (values, states) = with_states(raw, coded.codes);
    Ok(assemble(spec, values, states))
}

/// Reads a column of new rows as a fitted column was read.
pub(crate) fn conform(raw: &RawColumn, fitted: &ColumnSpec, notes: &mut Vec<Note>) -> Result<Column> {
    let own_kind = kind_of(raw.series.dtype());
    let mut spec = ColumnSpec { name: raw.series.name().to_string(), ..fitted.clone() };
    let mismatch = || {
        Error::column(
            &fitted.name,
            format!(
                "column {:?} held {} values when the model was fitted, but now holds {} values; convert it or fit again",
                fitted.name,
                fitted.kind.name(),
                own_kind.name()
            ),
        )
    };
    if own_kind == Kind::Other {
        return Err(mismatch());
    }
    if fitted.kind.is_quantity() {
        let values = if own_kind.is_label() {
            let read = |cell: &str| text::parse_value(fitted.kind, cell).unwrap_or(f64::INFINITY);
            label_series(&raw.series)?.str()?.iter().map(|cell| cell.map_or(f64::NAN, read)).collect()
        } else {
            let unit = |kind| if kind == Kind::Date { 86_400.0 } else { 1.0 };
            let is_day = |kind| matches!(kind, Kind::Date | Kind::DateTime);
            let alike = own_kind == fitted.kind
                || (own_kind.is_number() && fitted.kind.is_number())
                || (is_day(own_kind) && is_day(fitted.kind));
            let mut values = quantities(&raw.series)?;
            if !alike && values.iter().any(|value| !value.is_nan()) {
                return Err(mismatch());
            }
            let factor = unit(own_kind) / unit(fitted.kind);
            values.iter_mut().for_each(|value| *value *= factor);
            values
        };
        let (values, states) = with_states(raw, values);
        return Ok(assemble(spec, values, states));
    }
    let mut coded = labels(raw)?;
    coded.align(&fitted.levels, fitted.folds_labels);
    spec.levels = Arc::new(coded.levels);
    let (values, states) = with_states(raw, coded.codes);
    let mut column = assemble(spec, values, states);
    let unseen: Vec<usize> =
        column.known().filter(|cell| cell.1 >= fitted.levels.len() as f64).map(|cell| cell.0).collect();
    if !unseen.is_empty() {
        let text = "with a label that the model has not seen: kept, and not used as a predictor";
        notes.push(Note::cells(NoteKind::UnseenCategory, column.name(), unseen.len(), text));
        let (values, states) = (Arc::make_mut(&mut column.values), Arc::make_mut(&mut column.states));
        unseen.into_iter().for_each(|row| (values[row], states[row]) = (f64::NAN, State::Unusable));
    }
    Ok(column)
}

/// A column that is only carried through: its gaps are known, its values are not read.
pub(crate) fn opaque(raw: &RawColumn, spec: ColumnSpec) -> Column {
    let floats = raw.series.dtype().is_float().then(|| quantities(&raw.series).ok()).flatten();
    let is_nan = |row: usize| floats.as_ref().is_some_and(|floats| floats[row].is_nan());
    let present = raw.series.is_not_null();
    let cell = |(row, present)| if present == Some(true) && !is_nan(row) { f64::INFINITY } else { f64::NAN };
    let (values, states) = with_states(raw, present.iter().enumerate().map(cell).collect());
    assemble(spec, values, states)
}

/// Stands for a fitted column that new rows need not have.
pub(crate) fn placeholder(rows: usize) -> Column {
    assemble(ColumnSpec::bare("", Kind::Other, Role::Ignored), vec![f64::NAN; rows], vec![State::Unusable; rows])
}

pub(crate) fn kind_of(dtype: &DataType) -> Kind {
    match dtype {
        DataType::Boolean => Kind::Boolean,
        DataType::String | DataType::Categorical(..) | DataType::Enum(..) | DataType::Null => Kind::Categorical,
        DataType::Date => Kind::Date,
        DataType::Datetime(..) => Kind::DateTime,
        DataType::Time => Kind::Time,
        DataType::Duration(_) => Kind::Duration,
        DataType::Float32 | DataType::Float64 | DataType::Decimal(..) => Kind::Number,
        dtype if dtype.is_integer() => Kind::Integer,
        _ => Kind::Other,
    }
}

fn quantities(series: &Series) -> Result<Vec<f64>> {
    let dtype = series.dtype();
    if dtype.is_temporal() {
        // Dividing whole ticks keeps whole seconds exact, which a cast of nanoseconds would not.
        let (ticks, stored) = (ticks(dtype) as i64, series.to_physical_repr().cast(&DataType::Int64)?);
        let seconds = |stored: i64| match text::infinity(dtype, stored) {
            Some(_) => f64::INFINITY,
            None => (stored / ticks) as f64 + (stored % ticks) as f64 / ticks as f64,
        };
        return Ok(stored.i64()?.iter().map(|cell| cell.map_or(f64::NAN, seconds)).collect());
    }
    match dtype {
        DataType::Int64 => Ok(floats(series.i64()?, |value| value as f64)),
        _ => Ok(floats(series.cast(&DataType::Float64)?.f64()?, |value| value)),
    }
}

/// Copies all values and then blanks the nulls, which is faster than asking each cell.
fn floats<T: PolarsNumericType>(numbers: &ChunkedArray<T>, convert: impl Fn(T::Native) -> f64) -> Vec<f64> {
    let mut values = Vec::with_capacity(numbers.len());
    for chunk in numbers.downcast_iter() {
        let start = values.len();
        values.extend(chunk.values().iter().map(|&value| convert(value)));
        if let Some(valid) = chunk.validity() {
            (!valid).true_idx_iter().for_each(|row| values[start + row] = f64::NAN);
        }
    }
    values
}

/// The cells as text. A whole float is spelled like the integer, so that `2.0` is the label `2`.
pub(crate) fn label_series(series: &Series) -> Result<Series> {
    let kind = kind_of(series.dtype());
    if kind.is_label() || kind == Kind::Integer {
        return Ok(series.cast(&DataType::String)?);
    }
    let spell = |value: f64| (!value.is_nan()).then(|| text::value_text(kind, &[], value));
    let labels: Vec<Option<String>> = quantities(series)?.into_iter().map(spell).collect();
    Ok(crate::NamedFrom::new(series.name().clone(), labels))
}

fn labels(raw: &RawColumn) -> Result<Coded> {
    Ok(Coded::of_cells(label_series(&raw.series)?.str()?, &raw.marks))
}

fn with_states(raw: &RawColumn, mut values: Vec<f64>) -> (Vec<f64>, Vec<State>) {
    // Gaps fall at random, so the loops over all cells are kept free of branches.
    let mut states: Vec<State> =
        values.iter().map(|value| if value.is_nan() { State::Lost } else { State::Known }).collect();
    if values.iter().fold(false, |found, value| found | value.is_infinite()) {
        let infinite = values.iter_mut().zip(&mut states).filter(|(value, _)| value.is_infinite());
        infinite.for_each(|(value, state)| (*value, *state) = (f64::NAN, State::Unusable));
    }
    for mark in raw.marks.iter() {
        (values[mark.row], states[mark.row]) = (f64::NAN, mark.state);
    }
    (values, states)
}

/// NaN loses every comparison, so it needs no test of its own.
pub(crate) fn range(values: &[f64]) -> Option<(f64, f64)> {
    let widen =
        |(low, high), &value: &f64| (if value < low { value } else { low }, if value > high { value } else { high });
    let (low, high) = values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    (low <= high).then_some((low, high))
}

fn assemble(spec: ColumnSpec, values: Vec<f64>, states: Vec<State>) -> Column {
    let values = Arc::new(values);
    let order = ValueOrder::of(&values);
    Column { spec, position: None, order, values_with_unseen: values.clone(), values, states: Arc::new(states) }
}
