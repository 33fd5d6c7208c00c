//! Writes times into the columns that spell them.

use std::sync::Arc;

use foldhash::HashMap;

use super::time::{Cell, Time};
use crate::{Patch, Table};

/// Gathers a patch for each column of a time.
pub struct TimeWriter<'a> {
    table: &'a Table,
    time: &'a Time,
    columns: Vec<Written>,
}

struct Written {
    cells: Vec<(usize, f64)>,
    labels: Vec<String>,
    codes: HashMap<String, usize>,
}

impl Written {
    fn value(&mut self, cell: Cell) -> f64 {
        match cell {
            Cell::Value(value) => value,
            Cell::Label(label) => *self.codes.entry(label).or_insert_with_key(|label| {
                self.labels.push(label.clone());
                self.labels.len() - 1
            }) as f64,
        }
    }
}

impl<'a> TimeWriter<'a> {
    pub fn new(table: &'a Table, time: &'a Time) -> Self {
        let written = |&at: &usize| {
            let labels = table.column(at).levels().to_vec();
            Written { cells: Vec::new(), codes: labels.iter().cloned().zip(0..).collect(), labels }
        };
        Self { table, time, columns: time.columns.iter().map(written).collect() }
    }

    /// Writes every part of a time into a row of the result.
    pub fn write(&mut self, row: usize, time: f64) {
        let values = self.values(time).unwrap_or_else(|| vec![f64::NAN; self.columns.len()]);
        self.columns.iter_mut().zip(values).for_each(|(column, value)| column.cells.push((row, value)));
    }

    /// Writes the parts that a row of the table lacks, if its other parts agree with the time.
    pub fn write_into_gaps(&mut self, row: usize, time: f64) {
        let Some(values) = self.values(time) else { return };
        let own = self.time.columns.iter().map(|&at| self.table.column(at));
        if own.clone().zip(&values).all(|(own, &value)| own.states()[row].is_gap() || own.get(row) == Some(value)) {
            let gaps = own.zip(&mut self.columns).zip(values).filter(|((own, _), _)| own.states()[row].is_gap());
            gaps.for_each(|((_, column), value)| column.cells.push((row, value)));
        }
    }

    fn values(&mut self, time: f64) -> Option<Vec<f64>> {
        let cells = self.time.cells(self.table, time).filter(|_| time.is_finite())?;
        Some(self.columns.iter_mut().zip(cells).map(|(column, cell)| column.value(cell)).collect())
    }

    pub fn finish(self) -> Vec<Patch> {
        let patch = |(&at, Written { cells, labels, .. })| Patch {
            labels: Arc::new(labels),
            ..Patch::new(self.table, at, cells)
        };
        self.time.columns.iter().zip(self.columns).map(patch).filter(|patch| !patch.rows.is_empty()).collect()
    }
}
