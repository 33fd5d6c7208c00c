//! The cells of one column chunk as Parquet stores them: physical values and their levels.

use std::sync::Arc;

use parquet::column::page::{Page, PageReader};
use parquet::column::reader::{get_column_reader, get_typed_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::serialized_reader::SerializedPageReader;

use super::ParquetFile;
use super::content::Content;

const ROWS_A_READ: usize = 1 << 16;

pub struct Leaf<T: DataType> {
    /// Those that are not null.
    pub values: Vec<T::T>,
    /// The definition level of each slot, unless no slot can be null.
    pub definitions: Option<Vec<i16>>,
    /// The repetition level of each slot, unless each row has one slot.
    pub repetitions: Option<Vec<i16>>,
    /// The definition level of a slot that has a value.
    pub defined: i16,
}

impl<T: DataType> Leaf<T> {
    pub fn read(file: &ParquetFile, group: usize, leaf: usize) -> Result<Self> {
        let column = file.descriptor().column(leaf);
        let mut read = Self {
            values: Vec::new(),
            definitions: (column.max_def_level() > 0).then(Vec::new),
            repetitions: (column.max_rep_level() > 0).then(Vec::new),
            defined: column.max_def_level(),
        };
        let mut reader = get_typed_column_reader::<T>(get_column_reader(column, Box::new(pages(file, group, leaf)?)));
        let mut rows_left = file.rows_in(group);
        while rows_left > 0 {
            let Self { values, definitions, repetitions, .. } = &mut read;
            match reader.read_records(rows_left.min(ROWS_A_READ), definitions.as_mut(), repetitions.as_mut(), values)? {
                (0, ..) => return Err(ParquetError::General("its rows do not add up".into())),
                (rows, ..) => rows_left -= rows,
            }
        }
        Ok(read)
    }

    /// A flat column of these cells.
    pub fn flat(cells: impl Iterator<Item = Option<T::T>>, is_optional: bool) -> Self {
        let mut leaf = Self {
            values: Vec::new(),
            definitions: is_optional.then(Vec::new),
            repetitions: None,
            defined: is_optional.into(),
        };
        for cell in cells {
            leaf.definitions.iter_mut().for_each(|levels| levels.push(cell.is_some().into()));
            leaf.values.extend(cell);
        }
        leaf
    }

    /// These rows, which may repeat.
    pub fn take(&self, rows: &[usize]) -> Self {
        // Where each row starts among the slots and among the values.
        let (mut starts, mut values) = (Vec::new(), 0);
        for slot in 0..self.slots() {
            if self.repetitions.as_ref().is_none_or(|levels| levels[slot] == 0) {
                starts.push((slot, values));
            }
            values += usize::from(self.has_value(slot));
        }
        starts.push((self.slots(), values));
        let slots = |levels: &Vec<i16>| {
            rows.iter().flat_map(|&row| &levels[starts[row].0..starts[row + 1].0]).copied().collect()
        };
        Self {
            values: rows.iter().flat_map(|&row| &self.values[starts[row].1..starts[row + 1].1]).cloned().collect(),
            definitions: self.definitions.as_ref().map(slots),
            repetitions: self.repetitions.as_ref().map(slots),
            defined: self.defined,
        }
    }

    /// A flat column with new cells at these rising rows.
    pub fn patched(mut self, rows: &[usize], cells: Vec<Option<T::T>>) -> Self {
        let (mut old, mut new) = (std::mem::take(&mut self.values).into_iter(), rows.iter().zip(cells).peekable());
        let slots = self.definitions.as_ref().map_or(old.len(), Vec::len);
        let cell = |row: usize| {
            let mut cell = self.has_value(row).then(|| old.next()).flatten();
            while let Some((_, new)) = new.next_if(|new| *new.0 == row) {
                cell = new;
            }
            cell
        };
        Self::flat((0..slots).map(cell), self.definitions.is_some())
    }

    fn slots(&self) -> usize {
        self.definitions.as_ref().map_or(self.values.len(), Vec::len)
    }

    fn has_value(&self, slot: usize) -> bool {
        self.definitions.as_ref().is_none_or(|levels| levels[slot] == self.defined)
    }
}

fn pages(file: &ParquetFile, group: usize, leaf: usize) -> Result<SerializedPageReader<Content>> {
    SerializedPageReader::new(Arc::new(file.content.clone()), file.chunk(group, leaf), file.rows_in(group), None)
}

/// The labels in the dictionary page of a chunk of byte arrays, in their order.
pub fn dictionary(file: &ParquetFile, group: usize, leaf: usize) -> Result<Vec<ByteArray>> {
    let Some(Page::DictionaryPage { mut buf, .. }) = pages(file, group, leaf)?.get_next_page()? else {
        return Ok(Vec::new());
    };
    let next = || {
        let length = Some(u32::from_le_bytes(*buf.first_chunk()?) as usize).filter(|length| length + 4 <= buf.len())?;
        Some(buf.split_to(length + 4).slice(4..).into())
    };
    Ok(std::iter::from_fn(next).collect())
}
