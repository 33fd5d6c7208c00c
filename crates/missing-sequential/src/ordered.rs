//! Last observation carried forward (LOCF), next observation carried backward, and linear interpolation.
//!
//! Rows are sorted by the [`Role::Order`] columns; without any, and among equal times, they keep
//! the table's order. Nothing crosses the boundary of a group or a unit, nor of a class in training rows.

use missing_core::settings::{NonExhaustive, Setting, Settings};
use missing_core::{
    Clock, Column, ColumnFills, Error, Fill, Fills, Imputer, Model, Note, NoteKind, Result, Role, Run, Schema, Source,
    Structure, Table, Traits,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::partition::class_caution;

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
    /// A stretch of more steps than this without a known value stays wholly as it is.
    pub max_gap: Option<usize>,
    /// Whether the steps of a regular time that have no row count towards that, or only rows do.
    #[serde(default)]
    pub counts_absent_steps: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl From<Way> for Ordered {
    fn from(way: Way) -> Self {
        Self { way, max_gap: None, counts_absent_steps: true, non_exhaustive: NonExhaustive::default() }
    }
}

impl Settings for Ordered {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![Setting::new(
            "max-gap",
            &mut self.max_gap,
            "leave longer runs of gaps as they are; absent steps count too",
        )]
    }
}

/// The rows of a table as runs that no fill may leave.
struct Sequences<'a> {
    runs: Vec<Vec<usize>>,
    /// The rows whose group or order is not known.
    unplaced: Vec<usize>,
    /// `None` for the file's order.
    clock: Option<&'a Clock>,
}

impl<'a> Sequences<'a> {
    fn of(height: usize, structure: Option<&'a Structure>) -> Self {
        let clock = structure.and_then(Structure::clock).filter(|clock| !clock.columns().is_empty());
        let mut runs: Vec<Vec<usize>> = match structure {
            Some(structure) => {
                structure.sequences().map(|rows| rows.iter().map(|&row| row as usize).collect()).collect()
            }
            None => vec![(0..height).collect()],
        };
        if clock.is_none() {
            runs.par_iter_mut().for_each(|run| run.sort_unstable());
        }
        let mut is_placed = vec![false; height];
        runs.iter().flatten().for_each(|&row| is_placed[row] = true);
        Self { runs, unplaced: (0..height).filter(|&row| !is_placed[row]).collect(), clock }
    }

    /// The steps without a row between neighbours among these rows.
    fn absent_steps(&self, rows: &[usize]) -> usize {
        let absent = |clock: &Clock| {
            rows.windows(2).map(|pair| clock.steps_between(pair[0], pair[1])).fold(0, usize::saturating_add)
        };
        self.clock.map_or(0, absent)
    }

    /// Where most times repeat, the rows are likely of several series that nobody has named.
    fn repeats_caution(&self) -> Option<Note> {
        let (times, pairs) = (self.clock?.times(), self.runs.iter().flat_map(|run| run.windows(2)));
        let repeats = pairs.clone().filter(|pair| times[pair[0]] == times[pair[1]]).count();
        let text =
            "many rows share a time and are filled from one another; if they are of different series, name the unit";
        (3 * repeats > pairs.count()).then(|| Note::table(NoteKind::Caution, text))
    }

    /// How far the row at `at` of a run lies on the way from `before` to `after`.
    fn share(&self, run: &[usize], at: usize, before: usize, after: usize) -> f64 {
        // Halving keeps the differences of huge values finite.
        let place = |at: usize| self.clock.map_or(at as f64, |clock| clock.times()[run[at]] / 2.0);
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
                let with_ends = &run[start.saturating_sub(1)..run.len().min(end + 1)];
                let absent = || if self.counts_absent_steps { sequences.absent_steps(with_ends) } else { 0 };
                let is_too_long = self
                    .max_gap
                    .is_some_and(|most| !stretch.is_empty() && stretch.len().saturating_add(absent()) > most);
                for at in (start..end).filter(|&at| is_gap(run[at])) {
                    match self.value(column, run, ends, |before, after| sequences.share(run, at, before, after)) {
                        None => at_an_end += 1,
                        Some(_) if is_too_long => too_long += 1,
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

    /// It also keeps to the units that are found. A model only has those of its schema.
    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        self.fit(table, run)?.apply(&table.with_found(&[Role::Unit]), run)
    }
}

impl Model for Ordered {
    fn apply(&self, table: &Table, _: &Run) -> Result<Fills> {
        table.order()?;
        let divides = |column: &Column| matches!(column.role(), Role::Group | Role::Class);
        let structure = table.with_roles(|_, it| if divides(it) { Role::Unit } else { it.role() }).declared_structure();
        let sequences = Sequences::of(table.height(), structure.as_ref());
        let open = table.features().into_par_iter().filter(|&index| table.column(index).gap_count() > 0);
        let (columns, notes): (Vec<_>, Vec<_>) = open.map(|index| self.fill_column(table, index, &sequences)).unzip();
        let mut notes = notes.concat();
        notes.extend(
            class_caution(table).into_iter().chain(sequences.repeats_caution()).filter(|_| !columns.is_empty()),
        );
        Ok(Fills { columns, notes })
    }

    fn validate(&self, _: &Schema) -> Result<()> {
        Error::check_model(self.max_gap != Some(0), "maximum gap")
    }
}
