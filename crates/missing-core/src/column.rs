//! One column as methods see it: a number and a state for each row.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use polars_core::prelude::Series;

use crate::{ColumnSpec, Kind, Mark, Patch, Role, State, text};

/// A Polars column with its marks, as a reader hands it over. Other nulls are lost cells.
#[derive(Clone, Debug)]
pub struct RawColumn {
    /// The cells.
    pub series: Series,
    /// The marked cells, by rising row.
    pub marks: Arc<Vec<Mark>>,
}

impl From<Series> for RawColumn {
    fn from(series: Series) -> Self {
        Self { series, marks: Arc::default() }
    }
}

impl RawColumn {
    /// The same column at these rows, which may repeat.
    pub(crate) fn take(&self, rows: &[u32]) -> crate::Result<Self> {
        let moved = |(to, &from): (usize, &u32)| self.mark(from as usize).map(|mark| Mark { row: to, ..mark.clone() });
        let marks =
            if self.marks.is_empty() { Vec::new() } else { rows.iter().enumerate().filter_map(moved).collect() };
        Ok(Self { series: self.series.take_slice(rows)?, marks: Arc::new(marks) })
    }

    /// The mark of a row.
    pub fn mark(&self, row: usize) -> Option<&Mark> {
        self.marks.binary_search_by_key(&row, |mark| mark.row).ok().map(|at| &self.marks[at])
    }
}

/// A column of a [`Table`](crate::Table). Cloning it copies no cells.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) spec: ColumnSpec,
    pub(crate) position: Option<usize>,
    pub(crate) values: Arc<Vec<f64>>,
    pub(crate) values_with_unseen: Arc<Vec<f64>>,
    pub(crate) states: Arc<Vec<State>>,
    pub(crate) order: Arc<ValueOrder>,
}

/// The values of a whole column, which its subsets share, and the first row of each on demand.
#[derive(Debug)]
pub(crate) struct ValueOrder {
    values: Arc<Vec<f64>>,
    first_rows: OnceLock<HashMap<u64, usize>>,
}

impl ValueOrder {
    pub(crate) fn of(values: &Arc<Vec<f64>>) -> Arc<Self> {
        Arc::new(Self { values: values.clone(), first_rows: OnceLock::new() })
    }

    fn first_row(&self, value: f64) -> usize {
        let key = |value: f64| (value + 0.0).to_bits();
        // Rows are taken from the last, so that the first of each value is the one that stays.
        let rows = || self.values.iter().enumerate().rev().map(|(row, &value)| (key(value), row)).collect();
        self.first_rows.get_or_init(rows).get(&key(value)).copied().unwrap_or(usize::MAX)
    }
}

impl Column {
    /// Its name, kind, role and rules.
    pub fn spec(&self) -> &ColumnSpec {
        &self.spec
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// What it holds.
    pub fn kind(&self) -> Kind {
        self.spec.kind
    }

    /// What methods may do with it.
    pub fn role(&self) -> Role {
        self.spec.role
    }

    /// Its labels by code. In new rows the fitted labels come first, then the unseen ones.
    pub fn levels(&self) -> &[String] {
        &self.spec.levels
    }

    /// Its place in the data frame; `None` for a placeholder in new rows.
    pub fn position(&self) -> Option<usize> {
        self.position
    }

    /// A finite quantity or a label's code for each known cell, and NaN for every other.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Like [`values`](Self::values), but labels that the model has not seen have codes too.
    pub fn values_with_unseen(&self) -> &[f64] {
        &self.values_with_unseen
    }

    /// The value of a known cell.
    pub fn get(&self, row: usize) -> Option<f64> {
        Some(self.values[row]).filter(|value| !value.is_nan())
    }

    /// A key that sorts values by their first appearance in the whole column, also in a
    /// [subset](crate::Table::subset). It breaks ties.
    pub fn value_rank(&self, value: f64) -> usize {
        if self.kind().is_label() { value as usize } else { self.order.first_row(value) }
    }

    /// The state of each cell.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The known cells as `(row, value)`.
    pub fn known(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.values.iter().copied().enumerate().filter(|(_, value)| !value.is_nan())
    }

    /// The rows that an imputer is to fill.
    pub fn gap_rows(&self) -> Vec<usize> {
        // Writing every row and keeping only the gaps spares a branch that cannot be foreseen.
        let (mut rows, mut found) = (vec![0; self.gap_count() + 1], 0);
        for (row, state) in self.states.iter().enumerate() {
            rows[found] = row;
            found += usize::from(state.is_gap());
        }
        rows.truncate(found);
        rows
    }

    /// How many cells an imputer is to fill.
    pub fn gap_count(&self) -> usize {
        self.count_where(State::is_gap)
    }

    /// How many cells are in a state.
    pub fn count(&self, state: State) -> usize {
        self.count_where(|cell| cell == state)
    }

    /// Counts in bytes, of which a vector instruction adds the most at once.
    fn count_where(&self, holds: impl Fn(State) -> bool) -> usize {
        let in_run = |run: &[State]| run.iter().fold(0u8, |count, &state| count.wrapping_add(u8::from(holds(state))));
        self.states.chunks(128).map(|run| usize::from(in_run(run))).sum()
    }

    /// A value of this column as plain text: its label, its number, or its ISO date.
    pub fn text_of(&self, value: f64) -> String {
        text::value_text(self.kind(), self.levels(), value)
    }

    /// The value that [`text_of`](Self::text_of) writes as `written`, if there is one.
    pub fn value_of(&self, written: &str) -> Option<f64> {
        if self.kind().is_label() {
            let key = |label: &str| crate::labels::key(label, self.spec.folds_labels).into_owned();
            let wanted = key(written);
            self.levels().iter().position(|level| key(level) == wanted).map(|code| code as f64)
        } else {
            text::parse_value(self.kind(), written)
        }
    }

    /// Takes the values of these rows away.
    pub(crate) fn blank(&mut self, rows: &[usize], state: State) {
        let (values, states) = (Arc::make_mut(&mut self.values), Arc::make_mut(&mut self.states));
        rows.iter().for_each(|&row| (values[row], states[row]) = (f64::NAN, state));
        if self.kind().is_label() {
            let with_unseen = Arc::make_mut(&mut self.values_with_unseen);
            rows.iter().for_each(|&row| with_unseen[row] = f64::NAN);
        } else {
            self.values_with_unseen = self.values.clone();
        }
    }

    /// Takes the values and the labels of a patch.
    pub(crate) fn write(&mut self, patch: &Patch) {
        self.blank(&patch.rows, State::Lost);
        let cells = patch.rows.iter().zip(&patch.values).filter(|cell| !cell.1.is_nan());
        for values in [&mut self.values, &mut self.values_with_unseen].map(Arc::make_mut) {
            cells.clone().for_each(|(&row, &value)| values[row] = value);
        }
        let states = Arc::make_mut(&mut self.states);
        cells.clone().for_each(|(&row, _)| states[row] = State::Known);
        let widened =
            |range| cells.fold(range, |(low, high): (f64, f64), (_, &value)| (low.min(value), high.max(value)));
        (self.spec.range, self.spec.levels) = (self.spec.range.map(widened), patch.labels.clone());
        if !self.kind().is_label() {
            self.values_with_unseen = self.values.clone();
        }
    }

    /// Whether its numbers are so unequal in size that the largest decide a squared error.
    pub fn is_skewed(&self) -> bool {
        const SAMPLED: usize = 1000;
        const MEAN_OVER_LOW_QUARTILE: f64 = 10.0;
        let sample = self.values.iter().step_by(self.values.len().div_ceil(SAMPLED).max(1)).map(|value| value.abs());
        let mut sizes: Vec<f64> = sample.filter(|&size| size > 0.0 && self.kind().is_number()).collect();
        let (count, mean) = (sizes.len(), sizes.iter().sum::<f64>() / sizes.len() as f64);
        count > 0 && mean > MEAN_OVER_LOW_QUARTILE * *sizes.select_nth_unstable_by(count / 4, f64::total_cmp).1
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let pick = |values: &[f64]| Arc::new(rows.iter().map(|&row| values[row]).collect::<Vec<_>>());
        let values = pick(&self.values);
        let has_unseen = !Arc::ptr_eq(&self.values, &self.values_with_unseen);
        Self {
            spec: self.spec.clone(),
            position: self.position,
            order: self.order.clone(),
            values_with_unseen: if has_unseen { pick(&self.values_with_unseen) } else { values.clone() },
            values,
            states: Arc::new(rows.iter().map(|&row| self.states[row]).collect()),
        }
    }
}
