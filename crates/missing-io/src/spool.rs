//! Collects batches for a Parquet or Arrow file, which has one type for each column.
//!
//! A later batch may need a wider type: a fraction among whole numbers, a word among numbers.
//! Batches therefore go to scratch files, a new one whenever a type widens. Usually there is
//! one, and it is the result; otherwise they are converted and joined.

use std::fs::File;
use std::io::{self, Seek};

use polars_core::prelude::{DataFrame, DataType, PolarsResult, Series, TimeUnit};
use polars_io::SerWriter;
use polars_io::ipc::IpcWriter;
use polars_io::parquet::write::{BatchedWriter, ParquetWriter};

use crate::batches::BATCH_BYTES;
use crate::columnar::Parquet;
use crate::output::{Output, Staged};
use crate::text::render::as_text;
use crate::{Error, Format, Result};

const ROW_GROUP_ROWS: usize = 1 << 18;

pub(crate) struct Spool {
    output: Output,
    format: Format,
    /// Each column's type so far, and whether it has had a value.
    types: Vec<(DataType, bool)>,
    parts: Vec<(File, BatchedWriter<File>)>,
    /// The batches of an Arrow file, which is written at once.
    held: Vec<DataFrame>,
}

impl Spool {
    pub fn new(output: Output, format: Format) -> Self {
        Self { output, format, types: Vec::new(), parts: Vec::new(), held: Vec::new() }
    }

    pub fn push(&mut self, frame: DataFrame) -> Result<()> {
        let has_widened = self.widen_for(&frame)?;
        if self.format == Format::Arrow {
            self.held.push(frame);
            return Ok(());
        }
        let mut frame = self.converted(&frame)?;
        if has_widened {
            let file = self.output.scratch()?;
            let handle = file.try_clone().map_err(Error::writing(&self.output.name))?;
            self.parts.push((file, ParquetWriter::new(handle).batched(frame.schema())?));
        }
        frame.rechunk_mut_par();
        let Some((_, writer)) = self.parts.last_mut() else { return Ok(()) };
        let mut groups =
            (0..frame.height()).step_by(ROW_GROUP_ROWS).map(|start| frame.slice(start as i64, ROW_GROUP_ROWS));
        groups.try_for_each(|group| writer.write_batch(&group)).map_err(|error| self.output.failed(error))
    }

    pub fn finish(mut self) -> Result<Staged> {
        if self.format == Format::Arrow {
            let mut frames = self.held.iter().map(|frame| self.converted(frame));
            let first = frames.next().unwrap_or_else(|| Ok(DataFrame::empty()))?;
            let mut whole = frames.try_fold(first, |whole, frame| Ok::<_, Error>(whole.vstack(&frame?)?))?;
            let written = IpcWriter::new(&mut self.output).finish(whole.rechunk_mut_par());
            written.map_err(|error| self.output.failed(error))?;
            return self.output.finish();
        }
        let mut files = self.closed_parts()?;
        if files.len() > 1 {
            let types = self.types.clone();
            for file in files {
                let mut part = Parquet::open(&self.output.name, Box::new(file))?;
                while !part.is_done() {
                    self.push(convert(&part.batch(BATCH_BYTES)?, &types)?)?;
                }
            }
            files = self.closed_parts()?;
        }
        for mut file in files {
            io::copy(&mut io::BufReader::with_capacity(1 << 20, &mut file), &mut self.output)
                .map_err(Error::writing(&self.output.name))?;
        }
        self.output.finish()
    }

    fn closed_parts(&mut self) -> Result<Vec<File>> {
        let close = |(mut file, writer): (File, BatchedWriter<File>)| -> PolarsResult<File> {
            writer.finish()?;
            file.rewind()?;
            Ok(file)
        };
        self.parts.drain(..).map(close).collect::<PolarsResult<_>>().map_err(|error| self.output.failed(error))
    }

    /// Widens the types to hold a batch. Returns whether it needs a new scratch file.
    fn widen_for(&mut self, frame: &DataFrame) -> Result<bool> {
        let own =
            frame.materialized_column_iter().map(|series| (series.dtype().clone(), series.null_count() < series.len()));
        if self.types.is_empty() {
            self.types = own.collect();
            return Ok(true);
        }
        if self.types.len() != frame.width() {
            return Err(Error::invalid(&self.output.name, "the batches have different columns"));
        }
        let mut has_widened = self.parts.is_empty();
        for ((dtype, has_values), (own, _)) in self.types.iter_mut().zip(own).filter(|(_, own)| own.1) {
            let wider = if *has_values { wider(dtype, &own) } else { own };
            has_widened |= wider != *dtype;
            (*dtype, *has_values) = (wider, true);
        }
        Ok(has_widened)
    }

    fn converted(&self, frame: &DataFrame) -> Result<DataFrame> {
        convert(frame, &self.types)
    }
}

fn wider(a: &DataType, b: &DataType) -> DataType {
    let is_number = |dtype: &DataType| dtype.is_primitive_numeric() || dtype.is_decimal();
    match (a, b) {
        _ if a == b => a.clone(),
        _ if a.is_integer() && b.is_integer() => DataType::Int64,
        _ if is_number(a) && is_number(b) => DataType::Float64,
        (DataType::Date, DataType::Datetime(_, None)) | (DataType::Datetime(_, None), DataType::Date) => {
            DataType::Datetime(TimeUnit::Microseconds, None)
        }
        // A batch that has only fills cannot know that the others name a zone.
        (zoned @ DataType::Datetime(_, Some(_)), DataType::Datetime(_, None))
        | (DataType::Datetime(_, None), zoned @ DataType::Datetime(_, Some(_))) => zoned.clone(),
        _ => DataType::String,
    }
}

fn convert(frame: &DataFrame, types: &[(DataType, bool)]) -> Result<DataFrame> {
    let column = |(series, (dtype, _)): (&Series, &(DataType, bool))| {
        let series = match dtype {
            _ if series.dtype() == dtype => series.clone(),
            _ if series.null_count() == series.len() => Series::full_null(series.name().clone(), series.len(), dtype),
            DataType::String => as_text(series)?.with_name(series.name().clone()),
            _ => series.strict_cast(dtype)?,
        };
        Ok(series.into())
    };
    Ok(DataFrame::new_infer_height(frame.materialized_column_iter().zip(types).map(column).collect::<Result<_>>()?)?)
}
