//! From a Parquet file to Arrow batches, with the columns read side by side.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{DataType, SchemaRef};
use missing_core::Table;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::ParquetFile;
use crate::Result;
use crate::columnar::edit::cell_type;
use crate::columnar::{Columns, Container};

/// So that the text of a batch stays below the 2 GB that an array holds.
const MOST_BATCH_ROWS: usize = 1 << 16;
/// A batch that is only looked at fits the processor's cache.
const GLANCE_ROWS: usize = 1 << 13;
/// Making a reader takes time for every column of the file, so a wide one shares them.
const MOST_READERS: usize = 256;
/// About what a cell takes in a text file.
const CELL_BYTES: usize = 4;

/// Some columns of one row group, batch by batch.
struct GroupReader {
    file: Arc<ParquetFile>,
    schema: SchemaRef,
    /// Each with the first of its columns.
    readers: Vec<(usize, ParquetRecordBatchReader)>,
    rows_left: usize,
    batch_rows: usize,
}

impl GroupReader {
    fn new(file: &Arc<ParquetFile>, group: usize, places: &[usize], batch_rows: usize) -> Result<Self> {
        let batch_rows = batch_rows.min(file.rows_in(group)).clamp(1, MOST_BATCH_ROWS);
        let reader = |places: &[usize]| {
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file.content.clone(), file.arrow.clone())
                .with_projection(ProjectionMask::roots(file.descriptor(), places.iter().copied()))
                .with_row_groups(vec![group])
                .with_batch_size(batch_rows);
            Ok((places[0], file.blaming(places[0], || builder.build())?))
        };
        let readers =
            places.par_chunks(places.len().div_ceil(MOST_READERS).max(1)).map(reader).collect::<Result<_>>()?;
        let schema = file.arrow.schema().project(places)?.into();
        Ok(Self { file: file.clone(), schema, readers, rows_left: file.rows_in(group), batch_rows })
    }
}

impl Iterator for GroupReader {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        let rows = Some(self.batch_rows.min(self.rows_left)).filter(|&rows| rows > 0)?;
        self.rows_left -= rows;
        let read = |(column, reader): &mut (usize, ParquetRecordBatchReader)| {
            let batch =
                self.file.blaming(*column, || reader.next().transpose())?.filter(|batch| batch.num_rows() == rows);
            Ok(batch.ok_or_else(|| self.file.damaged_in(*column, "its rows do not add up"))?.columns().to_vec())
        };
        let arrays: Result<Vec<Vec<ArrayRef>>> = self.readers.par_iter_mut().map(read).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        Some(
            arrays.and_then(|arrays| {
                Ok(RecordBatch::try_new_with_options(self.schema.clone(), arrays.concat(), &options)?)
            }),
        )
    }
}

impl ParquetFile {
    pub fn all_places(&self) -> Arc<[usize]> {
        (0..self.width()).collect()
    }

    /// All rows of the columns at these rising places.
    pub fn read(self: &Arc<Self>, places: Arc<[usize]>) -> Result<Columns> {
        Table::check_height(self.height())?;
        let groups: Vec<Vec<RecordBatch>> =
            self.groups().into_par_iter().map(|group| self.read_group(group, &places)).collect::<Result<_>>()?;
        self.columns(groups.concat(), 0, places)
    }

    pub fn read_group(self: &Arc<Self>, group: usize, places: &[usize]) -> Result<Vec<RecordBatch>> {
        GroupReader::new(self, group, places, MOST_BATCH_ROWS)?.collect()
    }

    /// How many cells of a column are null or, if sought, NaN. Where the statistics tell, nothing is read.
    pub fn count_gaps(self: &Arc<Self>, column: usize, seeks_nans: bool) -> Result<usize> {
        let data_type = cell_type(self.declared.field(column).data_type());
        let stated = |group: usize| {
            let statistics = self.chunk(group, self.leaves(column).next()?).statistics()?;
            let nans = if data_type.is_floating() && seeks_nans { statistics.nan_count_opt()? } else { 0 };
            Some(statistics.null_count_opt()?.saturating_add(nans) as usize).filter(|_| !data_type.is_nested())
        };
        let count = |group: usize| match stated(group) {
            Some(gaps) => Ok(gaps.min(self.rows_in(group))),
            None => {
                GroupReader::new(self, group, &[column], GLANCE_ROWS)?.map(|batch| Ok(gaps(batch?.column(0)))).sum()
            }
        };
        self.groups().into_par_iter().map(count).sum()
    }

    fn columns(self: &Arc<Self>, batches: Vec<RecordBatch>, first_row: usize, places: Arc<[usize]>) -> Result<Columns> {
        let schema = self.arrow.schema().project(&places)?.into();
        Ok(Columns { schema, batches, container: Container::Parquet { file: self.clone(), first_row, places } })
    }
}

fn gaps(array: &ArrayRef) -> usize {
    // This quick look also sees the arbitrary numbers under nulls.
    let has_nan = match array.data_type() {
        DataType::Float64 => {
            array.as_primitive::<Float64Type>().values().iter().fold(false, |any, it| any | it.is_nan())
        }
        DataType::Float32 => {
            array.as_primitive::<Float32Type>().values().iter().fold(false, |any, it| any | it.is_nan())
        }
        DataType::Float16 => array.as_primitive::<Float16Type>().values().iter().any(|it| it.is_nan()),
        other => cell_type(other).is_floating(),
    };
    let floats = has_nan.then(|| arrow_cast::cast(array, &DataType::Float64).ok()).flatten();
    let nans =
        floats.map_or(0, |it| it.as_primitive::<Float64Type>().iter().flatten().filter(|it| it.is_nan()).count());
    array.logical_null_count() + nans
}

/// A Parquet file that is read from top to bottom.
pub(crate) struct ParquetReader {
    pub file: Arc<ParquetFile>,
    pub rows_read: usize,
    groups: std::ops::Range<usize>,
    group: Option<GroupReader>,
}

impl ParquetReader {
    pub fn new(file: Arc<ParquetFile>) -> Self {
        Self { groups: file.groups(), file, rows_read: 0, group: None }
    }

    pub fn is_done(&self) -> bool {
        self.rows_read == self.file.height()
    }

    pub fn share_done(&self) -> f64 {
        self.rows_read as f64 / self.file.height().max(1) as f64
    }

    /// About as many of the next rows as would fill `bytes` of text.
    pub fn batch(&mut self, bytes: usize) -> Result<Columns> {
        let wanted = (bytes / CELL_BYTES / self.file.width().max(1)).max(1);
        let (first_row, places, mut batches) = (self.rows_read, self.file.all_places(), Vec::new());
        while self.rows_read - first_row < wanted {
            if let Some(batch) = self.group.as_mut().and_then(Iterator::next).transpose()? {
                self.rows_read += batch.num_rows();
                batches.push(batch);
            } else if let Some(group) = self.groups.next() {
                self.group = Some(GroupReader::new(&self.file, group, &places, wanted)?);
            } else {
                break;
            }
        }
        self.file.columns(batches, first_row, places)
    }
}
