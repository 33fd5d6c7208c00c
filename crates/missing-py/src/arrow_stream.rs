//! Columns from and to an Arrow C stream in a capsule, without a copy where the layouts agree.

use std::ffi::CStr;

use missing_core::{Error, Result, Series};
use polars_arrow::array::{Array, StructArray, new_empty_array};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::ffi::{ArrowArrayStream, ArrowArrayStreamReader, export_iterator};
use polars_core::prelude::CompatLevel;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::raising;

const CAPSULE_NAME: &CStr = c"arrow_array_stream";

/// Consumes the stream of `__arrow_c_stream__`.
pub fn import(capsule: &Bound<'_, PyCapsule>) -> PyResult<Vec<Series>> {
    let pointer = capsule.pointer_checked(Some(CAPSULE_NAME))?.cast::<ArrowArrayStream>();
    // SAFETY: a capsule of this name holds an initialised stream. The interface lets a consumer
    // move it out and leave a released one, which the capsule's destructor then ignores.
    let stream = Box::new(unsafe { pointer.replace(ArrowArrayStream::empty()) });
    raising(|| read(stream))
}

fn read(stream: Box<ArrowArrayStream>) -> Result<Vec<Series>> {
    let not_a_table = || Error::Mismatch("the Arrow stream holds no table".into());
    // SAFETY: the producer keeps to the C stream interface; a released stream is refused here.
    let mut reader = unsafe { ArrowArrayStreamReader::try_new(stream) }?;
    let ArrowDataType::Struct(fields) = reader.field().dtype().clone() else { return Err(not_a_table()) };
    let mut chunks: Vec<Vec<Box<dyn Array>>> = vec![Vec::new(); fields.len()];
    // SAFETY: as above, its arrays keep to the C data interface and to the stream's schema.
    while let Some(batch) = unsafe { reader.next() } {
        let batch = batch?;
        let batch = batch.as_any().downcast_ref::<StructArray>().ok_or_else(not_a_table)?;
        chunks.iter_mut().zip(batch.values()).for_each(|(chunks, array)| chunks.push(array.clone()));
    }
    let series = |(field, mut chunks): (&Field, Vec<Box<dyn Array>>)| {
        if chunks.is_empty() {
            chunks.push(new_empty_array(field.dtype().clone()));
        }
        Ok(Series::try_from((field.name.clone(), chunks))?)
    };
    fields.iter().zip(chunks).map(series).collect()
}

/// A stream of one batch, in the layouts that every consumer knows. Its columns are numbered, since
/// a name with a NUL would abort the process in the stream's callback.
pub fn export<'py>(py: Python<'py>, columns: &[Series]) -> PyResult<Bound<'py, PyCapsule>> {
    let stream = raising(|| {
        let arrays: Vec<_> = columns.iter().map(|series| series.rechunk().to_arrow(0, CompatLevel::oldest())).collect();
        let field = |at: usize| Field::new(at.to_string().into(), arrays[at].dtype().clone(), true);
        let dtype = ArrowDataType::Struct((0..arrays.len()).map(field).collect());
        let height = columns.first().map_or(0, |series| series.len());
        let batch = StructArray::try_new(dtype.clone(), height, arrays, None)?.boxed();
        Ok(export_iterator(Box::new([Ok(batch)].into_iter()), Field::new("".into(), dtype, false)))
    })?;
    PyCapsule::new_with_value(py, stream, CAPSULE_NAME)
}
