//! Reads an Arrow file whose dictionary columns have invalid keys under their nulls, as pandas
//! writes a categorical with gaps. The format allows that, and Polars' own reader does not.

use std::io::Cursor;
use std::sync::Arc;

use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::io::ipc::read::{FileReader, read_file_dictionaries, read_file_metadata};
use polars_core::prelude::{Categories, Column, DataFrame, DataType, IDX_DTYPE, PolarsResult, Series};

/// Reads the keys as plain integers, and looks them up afterwards.
pub fn read(bytes: &[u8]) -> PolarsResult<DataFrame> {
    let mut content = Cursor::new(bytes);
    let mut metadata = read_file_metadata(&mut content)?;
    let dictionaries = read_file_dictionaries(&mut content, &metadata, &mut Vec::new(), Default::default())?;
    let mut labels = Vec::new();
    for (field, stored) in Arc::make_mut(&mut metadata.schema).iter_values_mut().zip(&metadata.ipc_schema.fields) {
        if let ArrowDataType::Dictionary(key, ..) = field.dtype {
            field.dtype = key.into();
        }
        labels.push((field.name.clone(), stored.dictionary_id.and_then(|id| dictionaries.get(&id))));
    }
    metadata.dictionaries = None;
    let batches: Vec<_> = FileReader::new(content, metadata, None, None).collect::<PolarsResult<_>>()?;
    let mut columns = Vec::new();
    for (at, (name, labels)) in labels.into_iter().enumerate() {
        let mut series =
            Series::from_arrow_chunks(name.clone(), batches.iter().map(|batch| batch.arrays()[at].clone()).collect())?;
        if let Some(labels) = labels {
            series = Series::from_arrow(name, labels.clone())?.take(series.strict_cast(&IDX_DTYPE)?.idx()?)?;
            if series.dtype().is_string() {
                series = series.cast(&DataType::from_categories(Categories::global()))?;
            }
        }
        columns.push(Column::from(series));
    }
    DataFrame::new_infer_height(columns)
}
