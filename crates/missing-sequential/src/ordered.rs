//! Last observation carried forward (LOCF), next observation carried backward, and linear interpolation.
//!
//! Rows are sorted by the [`Role::Order`] column; without one, and among equal values, they keep
//! the table's order. Nothing crosses the boundary of a group or a declared unit, nor of a class in training rows.

use missing_core::settings::{NonExhaustive, Setting, Settings};
use missing_core::{
    Column, ColumnFills, Error, Fill, Fills, Imputer, Model, Note, Result, Role, Run, Schema, Source, Table, Traits,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::partition::{Partition, class_caution, dividing_columns};

/// Which neighbours give the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    /// The last known value before the gap.
    Forward,
    /// The first known value after the gap.
    Backward,
    /// The straight line between the two. A label is copied from the nearer, or else the earlier.
    Interpolate,
}

/// Fills ordered data. It learns nothing, so it is its own model and reads new rows alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ordered {
    /// Which neighbours give the value.
    pub way: Way,
    /// A stretch of more rows than this without a known value stays wholly as it is.
    pub max_gap: Option<usize>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl From<Way> for Ordered {
    fn from(way: Way) -> Self {
        Self { way, max_gap: None, non_exhaustive: NonExhaustive::default() }
    }
}

impl Settings for Ordered {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![Setting::new("max-gap", &mut self.max_gap, "leave longer runs of gaps as they are")]
    }
}

/// The rows of a table as runs that no fill may leave.
struct Sequences<'a> {
    runs: Vec<Vec<usize>>,
    /// The rows whose group or order is not known.
    unplaced: Vec<usize>,
    order: Option<&'a [f64]>,
}

impl<'a> Sequences<'a> {
    fn of(table: &'a Table) -> Result<Self> {
        let order = table.order()?.map(Column::values);
        let (placed, mut unplaced): (Vec<usize>, _) =
            (0..table.height()).partition(|&row| order.is_none_or(|order| !order[row].is_nan()));
        let mut runs = vec![placed];
        for divider in [dividing_columns(table), table.indices_where(|role| role == Role::Unit)].concat() {
            for run in std::mem::take(&mut runs) {
                let partition = Partition::of(table.column(divider).values_with_unseen(), run);
                runs.extend(partition.parts.into_iter().map(|part| part.1));
                unplaced.extend(partition.outside);
            }
        }
        if let Some(order) = order {
            runs.par_iter_mut().for_each(|run| run.sort_by(|&a, &b| order[a].total_cmp(&order[b])));
        }
        Ok(Self { runs, unplaced, order })
    }

    /// How far the row at `at` of a run lies on the way from `before` to `after`.
    fn share(&self, run: &[usize], at: usize, before: usize, after: usize) -> f64 {
        // Halving keeps the differences of huge values finite.
        let place = |at: usize| self.order.map_or(at as f64, |order| order[run[at]] / 2.0);
        let span = place(after) - place(before);
        if span > 0.0 { (place(at) - place(before)) / span } else { 0.5 }
    }
}

impl Ordered {
    fn fill_column(&self, table: &Table, index: usize, sequences: &Sequences) -> (ColumnFills, Vec<Note>) {
        let column = table.column(index);
        let is_gap = |row: usize| column.states()[row].is_gap();
        let (mut fills, mut too_long, mut at_an_end) = (Vec::new(), 0, 0);
        for run in &sequences.runs {
            let mut start = 0;
            for stretch in run.split(|&row| column.get(row).is_some()) {
                let end = start + stretch.len();
                let ends = (start.checked_sub(1), Some(end).filter(|&end| end < run.len()));
                for at in (start..end).filter(|&at| is_gap(run[at])) {
                    match self.value(column, run, ends, |before, after| sequences.share(run, at, before, after)) {
                        None => at_an_end += 1,
                        Some(_) if self.max_gap.is_some_and(|most| stretch.len() > most) => too_long += 1,
                        Some(value) => fills.push(Fill::new(run[at], value, Source::Given)),
                    }
                }
                start = end + 1;
            }
        }
        let (method, side) = match self.way {
            Way::Forward => ("forward", "before it"),
            Way::Backward => ("backward", "after it"),
            Way::Interpolate if column.kind().is_label() => ("nearest", "on one side"),
            Way::Interpolate => ("interpolate", "on one side"),
        };
        let left = [
            (at_an_end, format!("the sequence has no known value {side}")),
            (too_long, format!("the gap is longer than the maximum of {}", self.max_gap.unwrap_or_default())),
            (
                sequences.unplaced.iter().filter(|&&row| is_gap(row)).count(),
                "the row's order or group is not known".into(),
            ),
        ];
        let notes =
            left.into_iter().filter(|left| left.0 > 0).map(|(gaps, reason)| Note::left(column.name(), gaps, reason));
        (ColumnFills::new(index, method, fills), notes.collect())
    }

    fn value(
        &self,
        column: &Column,
        run: &[usize],
        (before, after): (Option<usize>, Option<usize>),
        share: impl Fn(usize, usize) -> f64,
    ) -> Option<f64> {
        let known = |at: Option<usize>| column.get(run[at?]);
        match self.way {
            Way::Forward => known(before),
            Way::Backward => known(after),
            Way::Interpolate => {
                let (first, last, share) = (known(before)?, known(after)?, share(before?, after?));
                let copies = column.kind().is_label() || first == last;
                let nearer = if share <= 0.5 { first } else { last };
                Some(if copies { nearer } else { first * (1.0 - share) + last * share })
            }
        }
    }
}

impl Imputer for Ordered {
    type Model = Self;

    fn traits(&self) -> Traits {
        Traits { independent_of_batch: false, may_leave_gaps: true, ..Traits::PLAIN }
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<Self> {
        if self.max_gap == Some(0) {
            return Err(Error::parameter("the maximum gap", "1 or more", 0));
        }
        table.order().map(|_| *self)
    }
}

impl Model for Ordered {
    fn apply(&self, table: &Table, _: &Run) -> Result<Fills> {
        let sequences = Sequences::of(table)?;
        let open = table.features().into_par_iter().filter(|&index| table.column(index).gap_count() > 0);
        let (columns, notes): (Vec<_>, Vec<_>) = open.map(|index| self.fill_column(table, index, &sequences)).unzip();
        let mut notes = notes.concat();
        notes.extend(class_caution(table).filter(|_| !columns.is_empty()));
        Ok(Fills { columns, notes })
    }

    fn validate(&self, _: &Schema) -> Result<()> {
        Error::check_model(self.max_gap != Some(0), "maximum gap")
    }
}
