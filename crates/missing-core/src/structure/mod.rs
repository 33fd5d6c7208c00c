//! A table's time and units: which rows follow one another, and which belong together.
//!
//! What is found is only a candidate. It counts where the gaps lie together in it.

mod calendar;
mod clock;
mod evidence;
mod sequences;
mod time;
mod units;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::text::{amount_text, counted, listed};
use crate::{Column, Kind, Role, Table};
pub use clock::Clock;
use sequences::Sequences;
use time::Time;
use units::Units;

/// With fewer rows, nothing is sought.
const FEWEST_ROWS: usize = 20;
/// So many units are blocks of their own. Fewer are cut along time, if there is one.
const FEWEST_UNITS_AS_BLOCKS: usize = 10;
const BLOCKS_IN_TIME: usize = 40;

/// The name of the file's own order, as a table's time.
pub const FILE_ORDER: &str = ".";

/// What the user says of a table's rows, apart from the roles of its columns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Declared {
    pub file_order: bool,
    pub independent: bool,
}

/// The time and the units of a table that has either.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Structure {
    /// The column that orders the rows, or [`FILE_ORDER`].
    pub time: Option<String>,
    /// The commonest step of the time: days for dates, seconds for times, and else its own unit.
    pub step: Option<f64>,
    /// The columns that the rows of a unit share.
    pub unit: Vec<String>,
    /// How many units there are; 1 for a lone series.
    pub units: usize,
    /// Whether the units are rows that were repeated, whole or by a join, and have no key.
    pub repeated_rows: bool,
    #[serde(skip)]
    time_kind: Option<Kind>,
    #[serde(skip)]
    has_declared_units: bool,
    #[serde(skip)]
    sequences: Arc<Sequences>,
    #[serde(skip)]
    clock: Option<Arc<Clock>>,
}

impl Structure {
    pub(crate) fn of(table: &Table, declared: Declared) -> Option<Self> {
        let searches = !declared.independent && table.height() >= FEWEST_ROWS;
        let time = table.with_role(Role::Order).map(Time::Column).or(declared.file_order.then_some(Time::FileOrder));
        let units = Units::declared(table).or_else(|| searches.then(|| units::find(table)).flatten());
        let found = searches.then(|| time::find(table, time, units.as_ref())).flatten();
        let (time, units, sequences) = found.or_else(|| {
            let units = units.or(time.map(|_| Units::default()))?;
            let sequences = Sequences::new(table, &units, time);
            Some((time, units, sequences))
        })?;
        let column = time.and_then(|time| time.column(table));
        let clock = time.map(|_| match column {
            Some(column) => Clock::of(column.values(), column.kind(), &sequences),
            None => Clock::of_file_order(table.height(), &sequences),
        });
        Some(Self {
            clock: clock.map(Arc::new),
            time: time.map(|_| column.map_or(FILE_ORDER, Column::name).into()),
            step: column.and_then(|column| sequences.commonest_step(column)).map(|step| step.0),
            unit: units.columns.iter().map(|&at| table.column(at).name().into()).collect(),
            units: sequences.iter().count(),
            repeated_rows: units.are_repeats,
            time_kind: column.map(Column::kind),
            has_declared_units: table.with_role(Role::Unit).is_some(),
            sequences: Arc::new(sequences),
        })
    }

    /// The rows of each unit, in order of time if there is one. A row of unknown time or unit is in none.
    pub fn sequences(&self) -> impl Iterator<Item = &[u32]> {
        self.sequences.iter()
    }

    /// The time in steps, if there is a time.
    pub fn clock(&self) -> Option<&Clock> {
        self.clock.as_deref()
    }

    /// Whether a column's gaps lie together, in runs or in whole units. A known cell is then no stand-in
    /// for a gap, since it has its neighbours in view.
    pub fn gaps_cluster(&self, column: &Column) -> bool {
        evidence::gaps_cluster(column, &self.sequences)
    }

    /// For each of `height` rows, a number that it shares with the rows that must stay with it in a fold or a
    /// sample: its unit, or a stretch of time. The numbers are below `height`.
    pub fn blocks(&self, height: usize) -> Vec<usize> {
        let by_unit = self.units >= FEWEST_UNITS_AS_BLOCKS || (self.has_declared_units && self.time.is_none());
        let (mut blocks, mut first_rows) = (Vec::from_iter(0..height), [None; BLOCKS_IN_TIME]);
        for rows in self.sequences().filter(|_| by_unit || self.time.is_some()) {
            for (at, &row) in rows.iter().enumerate() {
                let first =
                    if by_unit { rows[0] } else { *first_rows[at * BLOCKS_IN_TIME / rows.len()].get_or_insert(row) };
                blocks[row as usize] = first as usize;
            }
        }
        blocks
    }
}

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (units, names) = (counted(self.units, "unit"), listed(&self.unit, 4));
        match self.time.as_deref() {
            Some(_) if self.time_kind.is_none() => write!(f, "The rows follow the file's order")?,
            Some(time) => write!(f, "The rows follow {time}")?,
            None if self.repeated_rows => write!(f, "The rows repeat")?,
            None => write!(f, "The rows belong together")?,
        }
        match self.time_kind.zip(self.step) {
            Some((Kind::Date, 28.0..=31.0)) => write!(f, " by month")?,
            Some((kind, step)) => write!(f, " in steps of {}", amount_text(kind, step))?,
            None => {}
        }
        match self.unit.len() {
            0 => write!(f, "."),
            _ if self.repeated_rows => write!(f, ", in {units} that agree in {names}."),
            _ => write!(f, ", in {units} by {names}."),
        }
    }
}

/// The columns in which structure is sought.
fn searched_columns(table: &Table) -> impl Iterator<Item = (usize, &Column)> + Clone {
    let is_searched = |column: &Column| !matches!(column.role(), Role::Ignored | Role::Target | Role::Class);
    table.columns().iter().enumerate().filter(move |(_, column)| is_searched(column))
}
