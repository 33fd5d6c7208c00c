//! The user's table, as Polars columns under the names that Python gives them.

use missing_core::text::parse_value;
use missing_core::{Column, Error, Kind, Note, NoteKind, RawColumn, Result, Schema, Series, Table, TableOptions};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::arrow_stream;
use crate::error::raising;
use crate::wire::{Incoming, numbers};

/// Up to so many distinct texts, dates and decimals may well be meant as labels.
const MOST_LABELS: usize = 10;
/// The same for whole numbers, which often are codes.
const MOST_CODES: usize = 50;

/// Columns whose roles are not yet known. Cloning it copies no cells.
#[pyclass(frozen, from_py_object, module = "missing._native")]
#[derive(Clone)]
pub struct Frame(Vec<RawColumn>);

#[pymethods]
impl Frame {
    /// From the capsule of `__arrow_c_stream__`.
    #[staticmethod]
    fn from_stream(names: Vec<String>, capsule: &Bound<'_, PyCapsule>) -> PyResult<Self> {
        let columns = arrow_stream::import(capsule)?;
        raising(|| Self::named(names, columns, |name, series| Ok(series.with_name(name.into()))))
    }

    /// From columns of any kind.
    #[staticmethod]
    fn from_columns(py: Python<'_>, names: Vec<String>, columns: Vec<Incoming>) -> PyResult<Self> {
        py.detach(|| raising(|| Self::named(names, columns.iter().collect(), |name, column| column.series(name))))
    }

    /// From 64-bit floats, one column after another.
    #[staticmethod]
    fn from_floats(py: Python<'_>, names: Vec<String>, cells: &[u8]) -> PyResult<Self> {
        let size = cells.len() / names.len().max(1);
        let columns = (0..names.len()).map(|at| &cells[at * size..][..size]).collect();
        py.detach(|| {
            raising(|| Self::named(names, columns, |name, bytes| numbers(name, bytes, None, f64::from_ne_bytes)))
        })
    }
}

impl Frame {
    /// The table with declared roles.
    pub fn table(self, options: &TableOptions) -> Result<Table> {
        let table = Table::from_columns(self.0, options)?;
        let is_declared = |column: &&Column| options.categorical.iter().any(|name| name == column.name());
        let undeclared = table.columns().iter().filter(|column| column.role().predicts() && !is_declared(column));
        let notes = undeclared.filter_map(stored_as_text).collect();
        Ok(table.with_notes(notes))
    }

    /// The table as a model sees it.
    pub fn table_for(self, schema: &Schema) -> Result<Table> {
        Table::from_columns_for(self.0, schema)
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.0.first().map_or(0, |column| column.series.len())
    }

    /// The table with one more column.
    pub fn with(mut self, series: Series) -> Self {
        self.0.push(series.into());
        self
    }

    fn named<T>(names: Vec<String>, columns: Vec<T>, series: impl Fn(&str, T) -> Result<Series>) -> Result<Self> {
        if names.len() != columns.len() {
            return Err(Error::parameter("the number of columns", &names.len().to_string(), columns.len()));
        }
        let columns = names.iter().zip(columns).map(|(name, column)| series(name, column).map(untyped_if_empty));
        Ok(Self(columns.collect::<Result<_>>()?))
    }
}

/// A column of nothing but NaN may stand for labels or dates, as in a frame of one row. As nulls, it
/// takes the type of its fills.
fn untyped_if_empty(series: Series) -> RawColumn {
    let is_empty = series.f64().is_ok_and(|cells| cells.iter().flatten().all(f64::is_nan));
    if is_empty { Series::full_null(series.name().clone(), series.len(), series.dtype()) } else { series }.into()
}

/// The caution for a text column that a reader has likely failed to convert.
fn stored_as_text(column: &Column) -> Option<Note> {
    let labels = column.levels();
    let all_are = |kind| labels.len() > MOST_LABELS && labels.iter().all(|label| parse_value(kind, label).is_some());
    let what = if all_are(Kind::Number) {
        (labels.len() > MOST_CODES || labels.iter().any(|label| label.contains('.'))).then_some("numbers")?
    } else {
        all_are(Kind::DateTime).then_some("dates")?
    };
    let text =
        format!("its {what} are stored as text, so they are taken for labels; convert it, or name it in categorical");
    Some(Note::column(NoteKind::Caution, column.name(), text))
}
