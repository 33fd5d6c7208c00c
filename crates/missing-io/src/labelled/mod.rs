//! Stata, SPSS and SAS, which store codes and keep their labels apart.

mod convert;
mod dataset;
mod revise;
mod sas;
mod spss;
mod stata;
mod view;

pub(crate) use dataset::Dataset;

use crate::guard::guarded;
use crate::output::Output;
use crate::source::Input;
use crate::{Format, ReadOptions, Result, Staged, text};

pub(crate) fn read(mut input: Input, options: &ReadOptions) -> Result<Dataset> {
    let (bytes, encoding) = (input.read_all()?, options.encoding.as_deref().map(text::encoding_named).transpose()?);
    let dataset = guarded(&input.name, input.format, || match input.format {
        Format::Stata => stata::read(&input.name, &bytes, encoding),
        Format::Spss => spss::read(&input.name, &bytes, encoding),
        _ => sas::read(&input.name, bytes),
    })?;
    if dataset.variables.is_empty() { Err(crate::source::empty(&input.name)) } else { Ok(dataset) }
}

/// Collects the batches of a Stata or SPSS file, whose header needs all of them.
pub(crate) struct DatasetWriter {
    output: Output,
    format: Format,
    /// Whether an SPSS file is to be a `.zsav`, if its name tells.
    is_zipped: Option<bool>,
    dataset: Option<Dataset>,
    batches: Vec<arrow_array::RecordBatch>,
}

impl DatasetWriter {
    pub fn new(output: Output, format: Format, is_zipped: Option<bool>) -> Self {
        Self { output, format, is_zipped, dataset: None, batches: Vec::new() }
    }

    pub fn set(&mut self, dataset: Dataset) -> Result<()> {
        let problem = "a Stata, SPSS or SAS file is one batch";
        self.dataset.replace(dataset).map_or(Ok(()), |_| Err(crate::Error::invalid(&self.output.name, problem)))
    }

    pub fn push(&mut self, batches: Vec<arrow_array::RecordBatch>) {
        self.batches.extend(batches);
    }

    pub fn finish(mut self) -> Result<Staged> {
        let dataset = match self.dataset {
            Some(dataset) => dataset,
            None => Dataset::of_series(&crate::columnar::joined(self.batches, &self.output.name)?)?,
        };
        let (dataset, name) = (dataset.converted_for(self.format), &self.output.name);
        let bytes = match self.format {
            Format::Stata => stata::bytes(name, &dataset)?,
            _ => spss::bytes(name, &dataset, self.is_zipped)?,
        };
        self.output.put(&bytes)?;
        self.output.finish()
    }
}
