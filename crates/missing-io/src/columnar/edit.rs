//! Applies a revision to Arrow arrays. Known cells are moved, never converted, unless a fill needs
//! a wider type.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, DictionaryArray, Int64Array, RecordBatch, RecordBatchOptions, new_null_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field, FieldRef};
use arrow_select::interleave::interleave;
use foldhash::HashMap;
use missing_core::{Kind, Patch, Revision, Series, Table};
use rayon::prelude::*;

use super::bridge::{BATCH_ROWS, array_of, cast, series_of};
use super::{Columns, schema};
use crate::Result;
use crate::text::render::as_text;

/// The new cells of one column.
pub struct Edit {
    /// The column, among those that were read.
    pub position: usize,
    /// Rows of the result, rising.
    pub rows: Vec<usize>,
    /// In the column's type, or in that of the values if it is a dictionary.
    pub cells: ArrayRef,
    /// What the column becomes if its own type cannot hold the cells.
    pub widened: Option<FieldRef>,
}

impl Columns {
    /// The revision's patches in the types of the columns.
    pub fn edits(&self, table: &Table, revision: &Revision) -> Result<Vec<Edit>> {
        let edit = |patch: &Patch| {
            let position = table.column(patch.column).position().unwrap_or_default();
            let field = self.schema.field(position);
            if table.column(patch.column).kind() == Kind::Other {
                // Such cells can only be emptied. A nested column is then written anew, since its leaves share the gap.
                let is_rewritten = field.data_type().is_nested() || !field.is_nullable();
                let widened = is_rewritten.then(|| Arc::new(field.clone().with_nullable(true)));
                let cells = new_null_array(cell_type(field.data_type()), patch.rows.len());
                return Ok(Edit { position, rows: patch.rows.clone(), cells, widened });
            }
            let series = table.patch_cells(patch)?;
            let cells = array_of(&series)?;
            let is_alike = series.dtype() == table.raw_columns()[position].series.dtype();
            let (cells, widened) = match is_alike.then(|| held_by(field, &cells)).flatten() {
                Some(cells) => (cells, None),
                None => (cells.clone(), Some(schema::retyped(field, cells.data_type()))),
            };
            Ok(Edit { position, rows: patch.rows.clone(), cells, widened })
        };
        let patches = revision.patches.par_iter().filter(|patch| patch.widen || !patch.rows.is_empty());
        let edits: Vec<Edit> = patches.map(edit).collect::<Result<_>>()?;
        Ok(edits.into_iter().filter(|edit| edit.widened.is_some() || !edit.rows.is_empty()).collect())
    }

    /// The revised batches; one at least. They keep their lengths unless rows are chosen.
    pub fn revised(&self, table: &Table, revision: &Revision) -> Result<Vec<RecordBatch>> {
        let lengths: Vec<usize> = match &revision.rows {
            Some(rows) if !rows.is_empty() => rows.chunks(BATCH_ROWS).map(<[usize]>::len).collect(),
            None if !self.batches.is_empty() => self.batches.iter().map(RecordBatch::num_rows).collect(),
            _ => vec![0],
        };
        let edits = self.edits(table, revision)?;
        let edits: HashMap<usize, &Edit> = edits.iter().map(|edit| (edit.position, edit)).collect();
        let own = |(at, field): (usize, &FieldRef)| {
            let edit = edits.get(&at);
            let field = edit.and_then(|edit| edit.widened.as_ref()).unwrap_or(field);
            let cells = edit.map(|edit| (&edit.rows[..], &edit.cells));
            Ok((
                field.clone(),
                rearranged(field.data_type(), self.chunks(at), revision.rows.as_deref(), cells, &lengths)?,
            ))
        };
        let added = |series: &Series| {
            let array = array_of(series)?;
            let starts = lengths.iter().scan(0, |next, length| Some(std::mem::replace(next, *next + length)));
            let chunks = starts.zip(&lengths).map(|(start, &length)| array.slice(start, length)).collect();
            Ok((Arc::new(Field::new(series.name().as_str(), array.data_type().clone(), true)), chunks))
        };
        let columns = (revision.leading.par_iter().map(added))
            .chain(self.schema.fields().par_iter().enumerate().map(own))
            .chain(revision.trailing.par_iter().map(added));
        let (fields, chunks): (Vec<FieldRef>, Vec<Vec<ArrayRef>>) = columns.collect::<Result<_>>()?;
        let schema = Arc::new(schema::with_fields(&self.schema, fields));
        let batch = |(at, &length): (usize, &usize)| {
            let arrays = chunks.iter().map(|chunks| chunks[at].clone()).collect();
            let options = RecordBatchOptions::new().with_row_count(Some(length));
            Ok(RecordBatch::try_new_with_options(schema.clone(), arrays, &options)?)
        };
        lengths.iter().enumerate().map(batch).collect()
    }
}

/// The type of a column's cells, whether or not a dictionary holds them.
pub fn cell_type(data_type: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = data_type { values } else { data_type }
}

/// The cells in the type of a field, if that can hold them.
fn held_by(field: &Field, cells: &ArrayRef) -> Option<ArrayRef> {
    let held = cast(cells, cell_type(field.data_type())).ok()?;
    let is_finite = || {
        let floats = cast(&held, &DataType::Float64).ok()?;
        Some(floats.as_primitive::<Float64Type>().iter().flatten().all(f64::is_finite))
    };
    let fits = (field.is_nullable() || held.null_count() == 0)
        && (held.data_type() != &DataType::Float16 || is_finite()?)
        && schema::allows_labels(field, cells);
    fits.then_some(held)
}

/// An array in a type that is as wide or wider.
pub fn converted(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    match to {
        _ if array.data_type() == to => Ok(array.clone()),
        _ if array.logical_null_count() == array.len() => Ok(new_null_array(to, array.len())),
        DataType::Utf8 => {
            let series = series_of(&Field::new("", array.data_type().clone(), true), std::slice::from_ref(array))?;
            array_of(&as_text(&series)?)
        }
        _ => cast(array, to),
    }
}

/// A column in pieces of these `lengths`: its `rows`, or all, with `cells` at their rows of the result.
pub fn rearranged(
    data_type: &DataType,
    chunks: Vec<ArrayRef>,
    rows: Option<&[usize]>,
    cells: Option<(&[usize], &ArrayRef)>,
    lengths: &[usize],
) -> Result<Vec<ArrayRef>> {
    if chunks.is_empty() {
        return Ok(vec![arrow_array::new_empty_array(data_type); lengths.len()]);
    }
    if rows.is_none() && cells.is_none() {
        return Ok(chunks);
    }
    let places = chunks.iter().enumerate().flat_map(|(at, chunk)| (0..chunk.len()).map(move |row| (at, row)));
    let mut picks: Vec<(usize, usize)> = places.collect();
    if let Some(rows) = rows {
        picks = rows.iter().map(|&row| picks[row]).collect();
    }
    let mut sources: Vec<ArrayRef> = chunks.iter().map(|chunk| converted(chunk, data_type)).collect::<Result<_>>()?;
    if let Some((rows, cells)) = cells {
        rows.iter().enumerate().for_each(|(at, &row)| picks[row] = (chunks.len(), at));
        sources.push(converted(cells, cell_type(data_type))?);
    }
    let pieces = |sources: &[ArrayRef]| -> Result<Vec<ArrayRef>> {
        let (sources, mut rest) = (sources.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &picks[..]);
        lengths.iter().map(|&length| Ok(interleave(&sources, rest.split_off(..length).unwrap_or_default())?)).collect()
    };
    if !matches!(data_type, DataType::Dictionary(..)) {
        return pieces(&sources);
    }
    let shared = SharedDictionary::of(&sources)?;
    pieces(&shared.keys)?.iter().map(|keys| shared.array(keys, data_type)).collect()
}

/// One dictionary for several arrays. Its values keep their order, unused ones too, since that is
/// the order of an ordered category.
pub struct SharedDictionary {
    pub values: ArrayRef,
    /// The keys of each array, as `Int64`.
    pub keys: Vec<ArrayRef>,
}

impl SharedDictionary {
    /// The arrays are dictionaries, or plain values of the same type. There is one at least.
    pub fn of(arrays: &[ArrayRef]) -> Result<Self> {
        let values: Vec<&ArrayRef> =
            arrays.iter().map(|array| array.as_any_dictionary_opt().map_or(array, |it| it.values())).collect();
        let (mut known, mut firsts, mut keys) = (HashMap::default(), Vec::new(), Vec::new());
        let mut new_keys: Vec<Option<i64>> = Vec::new();
        for (at, (array, own)) in arrays.iter().zip(&values).enumerate() {
            if at == 0 || !own.to_data().ptr_eq(&values[at - 1].to_data()) {
                let shown = ArrayFormatter::try_new(own, &FormatOptions::default())?;
                let mut key_of = |row: usize| {
                    *known.entry(shown.value(row).to_string()).or_insert_with(|| {
                        firsts.push((at, row));
                        firsts.len() as i64 - 1
                    })
                };
                new_keys = (0..own.len()).map(|row| own.is_valid(row).then(|| key_of(row))).collect();
            }
            let own_keys: Int64Array = match array.as_any_dictionary_opt() {
                Some(dictionary) => (cast(&arrow_array::make_array(dictionary.keys().to_data()), &DataType::Int64)?)
                    .as_primitive::<Int64Type>()
                    .iter()
                    .map(|key| *new_keys.get(key? as usize)?)
                    .collect(),
                None => new_keys.iter().copied().collect(),
            };
            keys.push(Arc::new(own_keys) as ArrayRef);
        }
        Ok(Self {
            values: interleave(&values.iter().map(|values| values.as_ref()).collect::<Vec<_>>(), &firsts)?,
            keys,
        })
    }

    pub fn array(&self, keys: &ArrayRef, data_type: &DataType) -> Result<ArrayRef> {
        let wide = DictionaryArray::try_new(keys.as_primitive::<Int64Type>().clone(), self.values.clone())?;
        cast(&(Arc::new(wide) as ArrayRef), data_type)
    }
}
