//! Between arrow-rs and Polars, by the Arrow C data interface.

use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{Array, ArrayRef, BinaryArray, RecordBatch, make_array, new_empty_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use polars_arrow::ffi as polars_ffi;
use polars_core::prelude::{CompatLevel, DataFrame, PlSmallStr, Series, TimeZone};
use rayon::prelude::*;

use crate::Result;

/// The rows of a batch that is made from a table, and so of a row group.
pub const BATCH_ROWS: usize = 1 << 18;
const MOST_DECIMAL_DIGITS: u8 = 38;

/// A column as the table sees it. What Polars has no type for becomes bytes, which no method uses.
pub fn series_of(field: &Field, chunks: &[ArrayRef]) -> Result<Series> {
    let nothing = [new_empty_array(field.data_type())];
    let chunks = if chunks.is_empty() { &nothing } else { chunks };
    let join = |chunk_for: &dyn Fn(&ArrayRef) -> Result<ArrayRef>| -> Result<Series> {
        let chunks: Vec<_> = chunks.iter().map(|chunk| to_polars(&chunk_for(chunk)?)).collect::<Result<_>>()?;
        Ok(Series::try_from((PlSmallStr::from(field.name().as_str()), chunks))?)
    };
    let seen = seen_type(field.data_type()).filter(|seen| field.extension_type_name().is_none() || is_opaque(seen));
    // A cast fails for such values as the second that lies past the last millisecond.
    seen.and_then(|seen| join(&|chunk| cast(chunk, &seen)).ok()).map_or_else(|| join(&as_bytes), Ok)
}

/// A series as one array, with text as plain strings.
pub fn array_of(series: &Series) -> Result<ArrayRef> {
    let array = from_polars(series.rechunk().to_arrow(0, CompatLevel::oldest()))?;
    // Text of more than 2 GB keeps its long offsets.
    Ok(if array.data_type() == &DataType::LargeUtf8 { cast(&array, &DataType::Utf8).unwrap_or(array) } else { array })
}

/// A data frame as batches; one at least.
pub fn batches_of(frame: &DataFrame) -> Result<Vec<RecordBatch>> {
    let batch = |start: usize| {
        let column = |column: &polars_core::prelude::Column| {
            let array = array_of(&column.as_materialized_series().slice(start as i64, BATCH_ROWS))?;
            Ok((Field::new(column.name().as_str(), array.data_type().clone(), true), array))
        };
        let (fields, arrays): (Vec<_>, Vec<_>) = frame.columns().par_iter().map(column).collect::<Result<_>>()?;
        Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?)
    };
    (0..frame.height().max(1)).step_by(BATCH_ROWS).map(batch).collect()
}

/// A cast that fails where it would lose a cell.
pub fn cast(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    Ok(cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })?)
}

fn is_opaque(data_type: &DataType) -> bool {
    data_type.is_nested() || matches!(data_type, DataType::FixedSizeBinary(_) | DataType::Binary)
}

/// The type in which Polars takes a column.
fn seen_type(data_type: &DataType) -> Option<DataType> {
    use DataType::*;
    let fine = |unit: &TimeUnit| if *unit == TimeUnit::Second { TimeUnit::Millisecond } else { *unit };
    Some(match data_type {
        Float16 => Float32,
        Decimal32(digits, scale) | Decimal64(digits, scale) | Decimal128(digits, scale) | Decimal256(digits, scale) => {
            let is_plain = *digits <= MOST_DECIMAL_DIGITS && (0..=*digits as i8).contains(scale);
            if is_plain { Decimal128(*digits, *scale) } else { Float64 }
        }
        Date64 => Date32,
        Time32(_) | Time64(_) => Time64(TimeUnit::Nanosecond),
        Duration(unit) => Duration(fine(unit)),
        // An instant is the same in every zone, so one that Polars does not know becomes UTC.
        Timestamp(unit, zone) => {
            let is_known = |zone: &&Arc<str>| TimeZone::opt_try_new(Some(&***zone)).is_ok();
            Timestamp(fine(unit), zone.as_ref().map(|_| zone.iter().find(is_known).cloned().unwrap_or("UTC".into())))
        }
        Dictionary(_, values) => seen_type(values)?,
        List(item) | LargeList(item) | FixedSizeList(item, 1..) | Map(item, _) if is_taken(item) => data_type.clone(),
        Struct(fields) if !fields.is_empty() && fields.iter().all(|field| is_taken(field)) => data_type.clone(),
        _ if data_type.is_nested() || matches!(data_type, Interval(_) | RunEndEncoded(..) | FixedSizeBinary(..=0)) => {
            return None;
        }
        _ => data_type.clone(),
    })
}

fn is_taken(field: &Field) -> bool {
    seen_type(field.data_type()).as_ref() == Some(field.data_type())
}

/// The cells as the bytes of their display, which keeps apart what is null and what is not.
fn as_bytes(array: &ArrayRef) -> Result<ArrayRef> {
    let (shown, nulls) = (ArrayFormatter::try_new(array, &FormatOptions::default()).ok(), array.logical_nulls());
    let cell = |row: usize| {
        let text = || shown.as_ref().and_then(|shown| shown.value(row).try_to_string().ok()).unwrap_or_default();
        nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then(text)
    };
    Ok(Arc::new((0..array.len()).map(cell).collect::<BinaryArray>()))
}

#[allow(unsafe_code, reason = "the C data interface")]
fn to_polars(array: &ArrayRef) -> Result<Box<dyn polars_arrow::array::Array>> {
    let (array, schema) = arrow_array::ffi::to_ffi(&array.to_data())?;
    // SAFETY: both crates declare the interface's two structs with `repr(C)`, so the bits of one are
    // a valid other, and ownership moves with them. They were just exported from a valid array.
    unsafe {
        let schema = std::mem::transmute::<FFI_ArrowSchema, polars_ffi::ArrowSchema>(schema);
        let array = std::mem::transmute::<FFI_ArrowArray, polars_ffi::ArrowArray>(array);
        Ok(polars_ffi::import_array_from_c(array, polars_ffi::import_field_from_c(&schema)?.dtype)?)
    }
}

#[allow(unsafe_code, reason = "the C data interface")]
fn from_polars(array: Box<dyn polars_arrow::array::Array>) -> Result<ArrayRef> {
    let field = polars_arrow::datatypes::Field::new("".into(), array.dtype().clone(), true);
    let (schema, array) = (polars_ffi::export_field_to_c(&field), polars_ffi::export_array_to_c(array));
    // SAFETY: as in `to_polars`.
    let data = unsafe {
        let schema = std::mem::transmute::<polars_ffi::ArrowSchema, FFI_ArrowSchema>(schema);
        arrow_array::ffi::from_ffi(std::mem::transmute::<polars_ffi::ArrowArray, FFI_ArrowArray>(array), &schema)?
    };
    Ok(make_array(data))
}
