//! A group of columns that are checked against each other, with what predicts their cells.

use missing_core::{Result, Run, Table};
use missing_numeric::encoding::{Code, Encoding};
use rayon::prelude::*;

use super::fence::usual_range;
use super::joint::Joint;
use super::judge::Judge;
use crate::spread::median;

/// Values this far towards the edge of their column's usual range start out blanked.
const ODD: f64 = 0.8;

/// A cell that is set aside, and those that could be to blame instead, by place in the group.
#[derive(Clone, Debug)]
pub(super) struct Doubt {
    pub place: usize,
    pub alternatives: Vec<usize>,
}

/// The columns of a group. A column's place is its position among them.
#[derive(Clone)]
pub(super) struct GroupColumns<'a> {
    pub table: &'a Table,
    pub columns: Vec<usize>,
    usual: Vec<(f64, f64)>,
}

impl<'a> GroupColumns<'a> {
    pub fn new(table: &'a Table, columns: Vec<usize>) -> Self {
        let usual = |&at: &usize| {
            let column = table.column(at);
            let ((low, high), centre) = (usual_range(column.values()), median(column.values()));
            if column.kind().is_label() {
                (f64::MIN, f64::MAX)
            } else {
                (centre + ODD * (low - centre), centre + ODD * (high - centre))
            }
        };
        Self { table, usual: columns.par_iter().map(usual).collect(), columns }
    }

    pub fn place_of(&self, column: usize) -> usize {
        self.columns.partition_point(|&other| other < column)
    }

    pub fn value(&self, row: usize, place: usize) -> f64 {
        self.table.column(self.columns[place]).values()[row]
    }

    /// A row's cells, with NaN for those in doubt.
    pub fn cells(&self, row: usize, doubts: &[Doubt]) -> Vec<f64> {
        let mut cells: Vec<f64> = (0..self.columns.len()).map(|place| self.value(row, place)).collect();
        doubts.iter().for_each(|doubt| cells[doubt.place] = f64::NAN);
        cells
    }

    /// The cells that are odd whatever their row.
    pub fn odd_cells(&self, row: usize) -> Vec<Doubt> {
        let is_odd = |&place: &usize| {
            self.value(row, place) < self.usual[place].0 || self.value(row, place) > self.usual[place].1
        };
        (0..self.columns.len()).filter(is_odd).map(|place| Doubt { place, alternatives: Vec::new() }).collect()
    }

    pub fn joint(&self, rows: &[usize], doubts: &[Vec<Doubt>], is_first: bool, run: &Run) -> Result<Joint> {
        let cells: Vec<f64> = rows.iter().zip(doubts).flat_map(|(&row, doubts)| self.cells(row, doubts)).collect();
        let code = |(place, &at): (usize, &usize)| {
            let values: Vec<f64> = cells.iter().skip(place).step_by(self.columns.len()).copied().collect();
            Code::new(self.table.column(at), &values)
        };
        Joint::fit(Encoding { codes: self.columns.iter().enumerate().map(code).collect() }, rows, &cells, is_first, run)
    }
}

pub(super) struct CheckedGroup<'a> {
    pub members: GroupColumns<'a>,
    pub joint: Joint,
    /// By place; `None` for labels.
    pub judges: Vec<Option<Judge>>,
    /// The rows that the witnesses are fitted on.
    pub rows: Vec<usize>,
}
