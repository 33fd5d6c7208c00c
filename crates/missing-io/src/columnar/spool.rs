//! Collects batches for a new Parquet or Arrow file, which has one type for each column.
//! A later batch may need a wider type: a fraction among whole numbers, a word among numbers.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{DataType, FieldRef, SchemaRef, TimeUnit};

use super::edit::converted;
use super::ipc::{self, Envelope};
use super::shelf::Shelf;
use super::{Columns, Container, parquet, schema};
use crate::output::Output;
use crate::{Error, Format, Result, Staged};

pub(crate) struct Spool {
    output: Output,
    format: Format,
    envelope: Envelope,
    shelf: Shelf,
    types: CommonTypes,
}

impl Spool {
    /// An Arrow file keeps the codec and the metadata of the one that `original` is from.
    pub fn new(output: Output, format: Format, original: Option<&Columns>) -> Self {
        let envelope = match original.map(|columns| &columns.container) {
            Some(Container::Ipc(envelope)) => envelope.clone(),
            _ => Envelope::default(),
        };
        Self { shelf: Shelf::beside(&output), output, format, envelope, types: CommonTypes::default() }
    }

    pub fn push(&mut self, batches: Vec<RecordBatch>) -> Result<()> {
        self.shelf.make_room()?;
        for batch in batches {
            self.types.widen_for(&batch, &self.output.name)?;
            self.shelf.put(batch);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Staged> {
        let schema = self.types.schema();
        let batches = (0..self.shelf.len()).map(|number| conformed(&self.shelf.get(number)?, &schema));
        match self.format {
            Format::Parquet => parquet::write(self.output, &schema, batches),
            format => ipc::write(self.output, format, &self.envelope, &schema, batches),
        }
    }
}

/// The types that hold all batches so far.
#[derive(Default)]
pub(crate) struct CommonTypes {
    first: Option<SchemaRef>,
    /// Each column's field, and whether it has had a value.
    fields: Vec<(FieldRef, bool)>,
}

impl CommonTypes {
    pub fn widen_for(&mut self, batch: &RecordBatch, name: &str) -> Result<()> {
        let own = batch.schema_ref().fields();
        if self.first.is_none() {
            (self.first, self.fields) = (Some(batch.schema()), own.iter().map(|own| (own.clone(), false)).collect());
        }
        if !self.fields.iter().map(|(field, _)| field.name()).eq(own.iter().map(|own| own.name())) {
            return Err(Error::invalid(name, "the batches have different columns"));
        }
        for ((field, has_values), (own, array)) in self.fields.iter_mut().zip(own.iter().zip(batch.columns())) {
            let brings_values = array.logical_null_count() < array.len();
            let is_nullable = field.is_nullable() || own.is_nullable();
            if brings_values && field.data_type() != own.data_type() {
                let wider = || schema::retyped(field, &wider(field.data_type(), own.data_type()));
                *field = if *has_values { wider() } else { own.clone() };
            }
            if is_nullable && !field.is_nullable() {
                Arc::make_mut(field).set_nullable(true);
            }
            *has_values |= brings_values;
        }
        Ok(())
    }

    pub fn schema(&self) -> SchemaRef {
        let fields = self.fields.iter().map(|(field, _)| field.clone()).collect();
        let first = self.first.clone().unwrap_or_else(|| arrow_schema::Schema::empty().into());
        schema::with_fields(&first, fields).into()
    }
}

pub(crate) fn conformed(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let arrays = batch.columns().iter().zip(schema.fields()).map(|(array, field)| converted(array, field.data_type()));
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(schema.clone(), arrays.collect::<Result<_>>()?, &options)?)
}

pub fn wider(a: &DataType, b: &DataType) -> DataType {
    use DataType::*;
    match (a, b) {
        _ if a == b => a.clone(),
        _ if a.is_integer() && b.is_integer() => Int64,
        _ if a.is_numeric() && b.is_numeric() => Float64,
        (Date32, Timestamp(_, None)) | (Timestamp(_, None), Date32) => Timestamp(TimeUnit::Microsecond, None),
        // A batch that has only fills cannot know that the others name a zone.
        (Timestamp(a_unit, a_zone), Timestamp(b_unit, b_zone)) => {
            Timestamp(*a_unit.max(b_unit), a_zone.clone().or(b_zone.clone()))
        }
        (LargeUtf8, Utf8) | (Utf8, LargeUtf8) => LargeUtf8,
        _ => Utf8,
    }
}
