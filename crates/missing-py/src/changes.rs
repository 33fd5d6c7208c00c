//! What a call changes in a table. Columns that it leaves alone never come back, so they stay exact.

use missing_core::{Patch, RawColumn, Result, Revision, Role, Series, Table};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::arrow_stream;
use crate::error::raising;
use crate::wire::{Outgoing, bytes_of, outgoing};

/// One column with new cells.
#[derive(Clone)]
pub struct Change {
    /// Its place in the user's table.
    pub position: usize,
    /// The rows that were written.
    pub rows: Vec<usize>,
    /// The whole column afterwards.
    pub column: RawColumn,
}

/// The changed columns and the added ones.
#[pyclass(frozen, module = "missing._native")]
#[derive(Clone)]
pub struct Changes {
    /// The columns with new cells.
    pub changed: Vec<Change>,
    added: Vec<Series>,
    rows: Option<Vec<usize>>,
    /// The places of the columns that are declared to be the time.
    #[pyo3(get)]
    time_positions: Vec<usize>,
}

impl Changes {
    /// The effect of a revision.
    pub fn new(table: &Table, revision: Revision) -> Result<Self> {
        let revised = table.revised_columns(&revision)?;
        let change = |patch: Patch| {
            let position = table.column(patch.column).position()?;
            Some(Change { position, rows: patch.rows, column: revised[position].clone() })
        };
        let time_positions =
            table.declared_as(Role::Order).iter().filter_map(|&at| table.column(at).position()).collect();
        Ok(Self {
            changed: revision.patches.into_iter().filter_map(change).collect(),
            added: revision.trailing,
            rows: revision.rows,
            time_positions,
        })
    }
}

#[pymethods]
impl Changes {
    /// The places of the changed columns.
    #[getter]
    fn positions(&self) -> Vec<usize> {
        self.changed.iter().map(|change| change.position).collect()
    }

    /// For each row of the result, the row that it starts as a copy of; `None` if the rows stay.
    #[getter]
    fn rows(&self) -> Option<Vec<u8>> {
        self.rows.as_ref().map(|rows| bytes_of(rows.iter().map(|&row| row as i64)))
    }

    /// The names of the added columns.
    #[getter]
    fn added_names(&self) -> Vec<&str> {
        self.added.iter().map(|series| series.name().as_str()).collect()
    }

    /// For each changed column its place, the written rows and their cells.
    fn cells(&self) -> PyResult<Vec<(usize, Vec<u8>, Outgoing)>> {
        let cells = |change: &Change| {
            let rows: Vec<u32> = change.rows.iter().map(|&row| row as u32).collect();
            let cells = outgoing(&change.column.series.take_slice(&rows)?)?;
            Ok((change.position, bytes_of(rows.into_iter().map(i64::from)), cells))
        };
        raising(|| self.changed.iter().map(cells).collect())
    }

    /// The name and the cells of each added column.
    fn added(&self) -> PyResult<Vec<(String, Outgoing)>> {
        raising(|| self.added.iter().map(|series| Ok((series.name().to_string(), outgoing(series)?))).collect())
    }

    /// The changed columns whole, then the added ones.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The interface lets a producer keep its own schema.
        drop(requested_schema);
        let changed = self.changed.iter().map(|change| &change.column.series);
        arrow_stream::export(py, &changed.chain(&self.added).cloned().collect::<Vec<_>>())
    }
}
