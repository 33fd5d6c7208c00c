//! Writes a Parquet file again, with the revision's changes and no others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_array::{ArrayRef, RecordBatch, UInt64Array};
use arrow_schema::{DataType, FieldRef};
use missing_core::{DataFrame, Revision, Table};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::ColumnOrder;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::schema::types::{Type, TypePtr};
use rayon::prelude::*;

use super::ParquetFile;
use super::chunk::{Change, Chunk, properties_like};
use super::output::ParquetOutput;
use super::write::{new_chunks, parquet_type};
use crate::columnar::edit::{cell_type, converted, rearranged};
use crate::columnar::schema::{self, Changes};
use crate::columnar::shelf::Shelf;
use crate::columnar::spool::{CommonTypes, wider};
use crate::columnar::{Columns, Container, batches_of};
use crate::output::Output;
use crate::{Error, Result, Staged, stamp};

/// Collects the new cells of a file's batches, and then goes through the file once more.
pub(crate) struct ParquetRewriter {
    output: Output,
    plan: Plan,
}

struct Plan {
    name: String,
    file: Arc<ParquetFile>,
    shelf: Shelf,
    groups: Vec<Group>,
    /// By column of the file, the new cells: batches of a row and a cell.
    cells: BTreeMap<usize, Vec<Shelved>>,
    widened: BTreeMap<usize, FieldRef>,
    /// The added columns, of which `leading` go first.
    added: Vec<Shelved>,
    added_types: CommonTypes,
    leading: usize,
}

/// A batch on the shelf, with the rows of the result that it is about.
struct Shelved(Range<usize>, usize);

/// A row group of the result.
struct Group {
    source: usize,
    result: Range<usize>,
    /// The runs of rows that it has of its source.
    runs: Vec<Range<usize>>,
}

/// A column of the result.
enum Column {
    Own(usize),
    Widened(usize, FieldRef),
    Added(usize, FieldRef),
}

impl ParquetRewriter {
    pub fn new(output: Output, file: Arc<ParquetFile>) -> Self {
        let plan = Plan {
            name: output.name.clone(),
            file,
            shelf: Shelf::beside(&output),
            groups: Vec::new(),
            cells: BTreeMap::new(),
            widened: BTreeMap::new(),
            added: Vec::new(),
            added_types: CommonTypes::default(),
            leading: 0,
        };
        Self { output, plan }
    }

    pub fn push(&mut self, columns: &Columns, table: &Table, revision: &Revision) -> Result<()> {
        let plan = &mut self.plan;
        let (first_row, places) = match &columns.container {
            Container::Parquet { file, first_row, places } if Arc::ptr_eq(file, &plan.file) => (*first_row, places),
            _ => return Err(Error::invalid(&plan.name, "the batches come from different files")),
        };
        let start = plan.height();
        match &revision.rows {
            Some(rows) => rows.iter().for_each(|row| plan.take(first_row + row..first_row + row + 1)),
            None => plan.take(first_row..first_row + table.height()),
        }
        plan.shelf.make_room()?;
        let rows = start..plan.height();
        for edit in columns.edits(table, revision)? {
            let place = places[edit.position];
            if let Some(field) = edit.widened {
                let so_far = plan.widened.entry(place).or_insert_with(|| field.clone());
                *so_far = schema::retyped(&field, &wider(so_far.data_type(), field.data_type()));
            }
            let at: ArrayRef = Arc::new(edit.rows.iter().map(|row| (start + row) as u64).collect::<UInt64Array>());
            let batch = RecordBatch::try_from_iter([("row", at), ("cell", edit.cells)])?;
            plan.cells.entry(place).or_default().push(Shelved(rows.clone(), plan.shelf.put(batch)));
        }
        let added: Vec<_> = revision.leading.iter().chain(&revision.trailing).cloned().map(Into::into).collect();
        if !added.is_empty() {
            let mut start = start;
            for batch in batches_of(&DataFrame::new_infer_height(added)?)? {
                plan.added_types.widen_for(&batch, &plan.name)?;
                let rows = start..start + batch.num_rows();
                start = rows.end;
                plan.added.push(Shelved(rows, plan.shelf.put(batch)));
            }
        }
        plan.leading = revision.leading.len();
        Ok(())
    }

    pub fn finish(self) -> Result<Staged> {
        let (plan, columns) = (&self.plan, self.plan.columns()?);
        let mut output = ParquetOutput::new(self.output, plan.root(&columns)?, plan.properties(&columns))?;
        let mut ready = None;
        for group in &plan.groups {
            let make = || columns.par_iter().map(|column| plan.chunks(group, column)).collect::<Result<Vec<_>>>();
            let (written, made) = rayon::join(|| ready.take().map_or(Ok(()), |chunks| output.push_group(chunks)), make);
            ready = Some(written.and(made)?.into_iter().flatten().collect());
        }
        ready.map_or(Ok(()), |chunks| output.push_group(chunks))?;
        if plan.file.content.has_changed() {
            return Err(stamp::changed(&plan.file.name));
        }
        let facts = plan.file.metadata.file_metadata();
        let keeps_leaves = plan.leading == 0 && plan.widened.is_empty();
        let orders = facts.column_orders().filter(|_| keeps_leaves);
        output.finish(|leaf| orders.and_then(|orders| orders.get(leaf).copied()).unwrap_or(ColumnOrder::UNDEFINED))
    }
}

impl Plan {
    fn height(&self) -> usize {
        self.groups.last().map_or(0, |group| group.result.end)
    }

    /// Adds these rows of the file to the result. A row group ends where its source does.
    fn take(&mut self, mut rows: Range<usize>) {
        while !rows.is_empty() {
            let source = self.file.starts.partition_point(|&start| start <= rows.start) - 1;
            let (first, height) = (self.file.starts[source], self.height());
            let run = rows.start - first..rows.end.min(self.file.starts[source + 1]) - first;
            rows.start += run.len();
            let is_open = |group: &Group| group.source == source && !self.is_whole(group);
            if !self.groups.last().is_some_and(is_open) {
                self.groups.push(Group { source, result: height..height, runs: Vec::new() });
            }
            let Some(group) = self.groups.last_mut() else { return };
            group.result.end += run.len();
            match group.runs.last_mut().filter(|last| last.end == run.start) {
                Some(last) => last.end = run.end,
                None => group.runs.push(run),
            }
        }
    }

    fn is_whole(&self, group: &Group) -> bool {
        matches!(&group.runs[..], [only] if only.len() == self.file.rows_in(group.source))
    }

    fn columns(&self) -> Result<Vec<Column>> {
        let added = self.added_types.schema();
        if let Some(taken) = added.fields().iter().find(|field| self.file.declared.index_of(field.name()).is_ok()) {
            let problem = format!("the table already has a column {:?}; rename or remove it", taken.name());
            return Err(missing_core::Error::Unwritable(problem).into());
        }
        let mut added = added.fields().iter().enumerate().map(|(at, field)| Column::Added(at, field.clone()));
        let own = |place| self.widened.get(&place).map_or(Column::Own(place), |it| Column::Widened(place, it.clone()));
        let mut columns: Vec<Column> = added.by_ref().take(self.leading).collect();
        columns.extend((0..self.file.width()).map(own).chain(added));
        Ok(columns)
    }

    fn root(&self, columns: &[Column]) -> Result<TypePtr> {
        let old = self.file.descriptor().root_schema_ptr();
        if columns.iter().all(|column| matches!(column, Column::Own(_))) {
            return Ok(old);
        }
        let type_of = |column: &Column| match column {
            Column::Own(place) => Ok(old.get_fields()[*place].clone()),
            Column::Widened(_, field) | Column::Added(_, field) => parquet_type(field, &self.name),
        };
        let root =
            Type::group_type_builder(old.name()).with_fields(columns.iter().map(type_of).collect::<Result<_>>()?);
        Ok(root.build().map_err(|error| Error::failed_writing(&self.name, error))?.into())
    }

    fn properties(&self, columns: &[Column]) -> WriterProperties {
        let (facts, old) = (self.file.metadata.file_metadata(), &self.file.declared);
        let field = |column: &Column| match column {
            Column::Own(place) => old.fields()[*place].clone(),
            Column::Widened(_, field) | Column::Added(_, field) => field.clone(),
        };
        let fields: Vec<FieldRef> = columns.iter().map(field).collect();
        let changes = Changes::between(old, &fields);
        let entry = |entry: &KeyValue| {
            let value = match &entry.value {
                Some(_) if entry.key == ARROW_SCHEMA_META_KEY && !changes.are_none() => {
                    Some(encode_arrow_schema(&schema::with_fields(old, fields.clone())))
                }
                Some(value) => Some(changes.entry(&entry.key, value)?),
                None => None,
            };
            Some(KeyValue::new(entry.key.clone(), value))
        };
        let mut orders = self.file.metadata.row_groups().iter().map(|group| group.sorting_columns());
        let is_patched = |leaf: i32| self.cells.keys().any(|&place| self.file.leaves(place).contains(&(leaf as usize)));
        let sorting = orders.next().flatten().filter(|&first| {
            orders.all(|other| other == Some(first))
                && self.leading == 0
                && self.groups.iter().all(|group| group.runs.is_sorted_by(|a, b| a.end <= b.start + 1))
                && !first.iter().any(|column| is_patched(column.column_idx))
        });
        WriterProperties::builder()
            .set_writer_version(if facts.version() == 1 {
                WriterVersion::PARQUET_1_0
            } else {
                WriterVersion::PARQUET_2_0
            })
            // Readers know the faults of a writer by its name, and most chunks are still its own.
            .set_created_by(facts.created_by().unwrap_or_default().into())
            .set_key_value_metadata(
                facts.key_value_metadata().map(|entries| entries.iter().filter_map(entry).collect()),
            )
            .set_sorting_columns(sorting.cloned())
            .build()
    }

    fn chunks(&self, group: &Group, column: &Column) -> Result<Vec<Chunk>> {
        let (file, source) = (&self.file, group.source);
        let rows: Option<Vec<usize>> = (!self.is_whole(group)).then(|| group.runs.iter().cloned().flatten().collect());
        let (field, arrays) = match column {
            Column::Own(place) => {
                let cells = self.cells_in(group, *place, file.arrow.schema().field(*place).data_type())?;
                let change =
                    Change { rows: rows.as_deref(), cells: cells.as_ref().map(|(rows, cells)| (&rows[..], cells)) };
                let chunk = |leaf| match change {
                    Change { rows: None, cells: None } => Ok(Chunk::copied(file, source, leaf)),
                    change => Chunk::changed(file, source, leaf, change),
                };
                return file.leaves(*place).map(chunk).collect();
            }
            Column::Widened(place, field) => {
                let (batches, data_type) = (file.read_group(source, &[*place])?, field.data_type());
                let old: Vec<_> =
                    batches.iter().map(|batch| converted(batch.column(0), data_type)).collect::<Result<_>>()?;
                let cells = self.cells_in(group, *place, data_type)?;
                let cells = cells.as_ref().map(|(rows, cells)| (&rows[..], cells));
                (field, rearranged(data_type, old, rows.as_deref(), cells, &[group.result.len()])?)
            }
            Column::Added(at, field) => {
                let piece = |Shelved(rows, number): &Shelved| {
                    let (start, end) = (rows.start.max(group.result.start), rows.end.min(group.result.end));
                    converted(
                        &self.shelf.get(*number)?.column(*at).slice(start - rows.start, end - start),
                        field.data_type(),
                    )
                };
                (field, within(&self.added, &group.result).map(piece).collect::<Result<_>>()?)
            }
        };
        let settings =
            properties_like(file, source, 0).set_encoding(parquet::basic::Encoding::PLAIN).set_dictionary_enabled(true);
        new_chunks(field, &arrays, settings.set_bloom_filter_enabled(false), &self.name)
    }

    /// The new cells of a column in a row group, with their rows in it.
    fn cells_in(&self, group: &Group, place: usize, data_type: &DataType) -> Result<Option<(Vec<usize>, ArrayRef)>> {
        let (mut rows, mut pieces) = (Vec::new(), Vec::new());
        for Shelved(_, number) in within(self.cells.get(&place).map_or(&[], Vec::as_slice), &group.result) {
            let batch = self.shelf.get(*number)?;
            let all = batch.column(0).as_primitive::<UInt64Type>().values();
            let [from, to] =
                [group.result.start, group.result.end].map(|row| all.partition_point(|&it| it < row as u64));
            rows.extend(all[from..to].iter().map(|&row| row as usize - group.result.start));
            pieces.push(converted(&batch.column(1).slice(from, to - from), cell_type(data_type))?);
        }
        if rows.is_empty() {
            return Ok(None);
        }
        Ok(Some((rows, arrow_select::concat::concat(&pieces.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)))
    }
}

fn within<'a>(shelved: &'a [Shelved], rows: &'a Range<usize>) -> impl Iterator<Item = &'a Shelved> {
    shelved[shelved.partition_point(|it| it.0.end <= rows.start)..].iter().take_while(|it| it.0.start < rows.end)
}
