//! The cells of a column as a Polars series, with the notes that they call for.

use std::sync::Arc;

use missing_core::{Kind, Mark, Note, NoteKind, RawColumn, State};
use polars_arrow::array::{BooleanArray, PrimitiveArray};
use polars_arrow::datatypes::ArrowDataType;
use polars_core::prelude::{
    BooleanChunked, ChunkedArray, DataType, Float64Type, Int32Type, Int64Type, IntoSeries, PlSmallStr,
    PolarsNumericType, Series, StringChunked, TimeUnit, TimeZone,
};

use super::date::MICROS_A_DAY;
use super::pass::{Cells, Pass, Tally, validity};
use super::plan::Plan;
use super::words;
use crate::error::excerpt;

pub fn column(pass: Pass, plan: &Plan, cells: Cells) -> RawColumn {
    let name = PlSmallStr::from(&*pass.passage.layout.names[pass.column]);
    let Cells { mut values, mut texts, tally } = cells;
    if values.is_empty() && texts.is_empty() {
        values.push(Vec::new());
        texts.push(polars_arrow::array::MutableBinaryViewArray::<str>::new().freeze());
    }
    let is_fine =
        tally.is_fine || pass.brief.fitted.is_some_and(|spec| matches!(spec.kind, Kind::Number | Kind::DateTime));
    let series = match plan {
        Plan::Text { .. } => StringChunked::from_chunk_iter(name, texts).into_series(),
        Plan::Boolean => {
            let chunk = |values: Vec<f64>| {
                BooleanArray::new(
                    ArrowDataType::Boolean,
                    values.iter().map(|&value| value == 1.0).collect(),
                    validity(&values, |value| !value.is_nan()),
                )
            };
            BooleanChunked::from_chunk_iter(name, values.into_iter().map(chunk)).into_series()
        }
        Plan::Number { .. } if is_fine || tally.has_long => {
            numeric::<Float64Type>(name, values, |value| value).into_series()
        }
        Plan::Number { .. } => numeric::<Int64Type>(name, values, |value| value as i64).into_series(),
        Plan::Date(_) if is_fine => {
            let zone = tally.has_zone.then_some(TimeZone::UTC);
            numeric::<Int64Type>(name, values, |micros| micros as i64)
                .into_datetime(TimeUnit::Microseconds, zone)
                .into_series()
        }
        Plan::Date(_) => {
            numeric::<Int32Type>(name, values, |micros| (micros as i64 / MICROS_A_DAY) as i32).into_date().into_series()
        }
        Plan::Duration => numeric::<Int64Type>(name, values, |micros| micros as i64)
            .into_duration(TimeUnit::Microseconds)
            .into_series(),
        Plan::Time => numeric::<Int64Type>(name, values, |micros| micros as i64 * 1000).into_time().into_series(),
    };
    RawColumn { series, marks: Arc::new(tally.marks) }
}

/// Whole numbers that were read as text to keep their last digits, as integers if all are such.
pub fn long_integers(texts: &Series) -> Option<Series> {
    let integers = texts.strict_cast(&DataType::Int64).ok()?;
    integers.cast(&DataType::String).ok()?.equals_missing(texts).then_some(integers)
}

fn numeric<T: PolarsNumericType>(
    name: PlSmallStr,
    values: Vec<Vec<f64>>,
    convert: impl Fn(f64) -> T::Native,
) -> ChunkedArray<T> {
    let chunk = |values: Vec<f64>| {
        let validity = validity(&values, |value| !value.is_nan());
        PrimitiveArray::from_vec(values.into_iter().map(&convert).collect()).with_validity(validity)
    };
    ChunkedArray::from_chunk_iter(name, values.into_iter().map(chunk))
}

/// The words among a column's values: what is neither a token nor a spreadsheet's error.
pub fn stray_words(tally: &Tally) -> impl Iterator<Item = &str> + Clone {
    let unusable = tally.marks.iter().filter(|mark| mark.state == State::Unusable);
    unusable.filter_map(|mark| mark.text.as_deref()).map(str::trim).filter(|word| !words::is_error(word))
}

pub fn notes(pass: Pass, plan: &Plan, tally: &Tally) -> Vec<Note> {
    let (records, name) = (&pass.passage.records, &pass.passage.layout.names[pass.column]);
    let mut notes = Vec::new();
    for (word, &cells) in &tally.doubtful {
        notes.push(match plan {
            Plan::Text { .. } => Note::cells(
                NoteKind::Suggestion,
                name,
                cells,
                format!("with {word:?} kept as a label; if it means a gap, add --na {word}"),
            ),
            _ => Note::cells(NoteKind::Reading, name, cells, format!("with {word:?} taken for a gap")),
        });
    }
    fn text_of(mark: &Mark) -> &str {
        mark.text.as_deref().unwrap_or_default().trim()
    }
    let unusable = || tally.marks.iter().filter(|mark| mark.state == State::Unusable);
    let errors = || unusable().filter(|mark| words::is_error(text_of(mark)));
    let first = |mark: &Mark| format!("{} in {}", excerpt(text_of(mark)), records.address(mark.row, pass.column));
    if let Some(error) = errors().next() {
        let text = format!(
            "with a spreadsheet error, first {}; to fill such cells, add --na '{}'",
            first(error),
            text_of(error)
        );
        notes.push(Note::cells(NoteKind::Reading, name, errors().count(), text));
    }
    // Each batch would add one more example.
    if pass.passage.is_first
        && let Some(word) = unusable().find(|mark| !words::is_error(text_of(mark)))
    {
        let text = format!(
            "has words among its values, first {}; --na takes a word for a gap, and --categorical takes all for labels",
            first(word)
        );
        notes.push(Note::column(NoteKind::Reading, name, text));
    }
    if let Plan::Number { unit, .. } = plan
        && !unit.is_empty()
    {
        notes.push(Note::column(
            NoteKind::Reading,
            name,
            format!("its numbers are read as they stand, without the unit {unit}"),
        ));
    }
    notes
}
