//! A table's time and units: which rows follow one another, and which belong together.
//!
//! What is found is only a candidate. It counts where the gaps lie together in it.

mod calendar;
mod clock;
mod closed;
mod counted;
mod evidence;
mod insertion;
mod lost;
mod parts;
mod periods;
mod search;
mod sequences;
mod spelling;
mod time;
mod units;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::text::{amount_text, counted, listed};
use crate::{Column, Role, Table};
pub use clock::Clock;
pub use insertion::Insertion;
use sequences::Sequences;
pub(crate) use time::Time;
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
    /// The column that orders the rows, its parts with commas between them, or [`FILE_ORDER`].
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
    keys: Units,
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
        let time =
            Time::declared(table).ok().flatten().or_else(|| declared.file_order.then(|| Time::file_order(table)));
        let units = Units::declared(table).or_else(|| searches.then(|| units::find(table)).flatten());
        // The file's order has no repeats that could show the units, but another time may.
        let sought = time.as_ref().filter(|time| !time.is_file_order());
        let found = searches.then(|| search::find(table, sought, units.as_ref())).flatten();
        let (found, units) = match found {
            Some((_, own, _)) if declared.file_order => (None, Some(own)),
            found => (found, units),
        };
        let (time, keys, sequences) = found.or_else(|| {
            let units = units.filter(|units| !time.as_ref().is_some_and(|time| units.are_part_of(time)));
            let units = units.or(time.as_ref().map(|_| Units::default()))?;
            let sequences = Sequences::new(table, &units, time.as_ref());
            Some((time, units, sequences))
        })?;
        let clock = time.map(|time| Clock::of(time, &sequences));
        let step = |clock: &Clock| clock.fixed_step().or_else(|| Some(sequences.commonest_step(clock.time())?.0));
        let has_step = |clock: &&Clock| !clock.time().is_counted() && sequences.iter().any(|rows| rows.len() > 1);
        Some(Self {
            time: clock.as_ref().map(|clock| clock.time().name(table)),
            step: clock.as_ref().filter(has_step).and_then(step).filter(|step| step.is_finite()),
            unit: keys.columns.iter().map(|&at| table.column(at).name().into()).collect(),
            units: sequences.iter().count(),
            repeated_rows: keys.are_repeats,
            keys,
            has_declared_units: table.with_role(Role::Unit).is_some(),
            sequences: Arc::new(sequences),
            clock: clock.map(Arc::new),
        })
    }

    /// The indices of the columns that name the units; none for repeated rows.
    pub fn unit_columns(&self) -> &[usize] {
        if self.repeated_rows { &[] } else { &self.keys.columns }
    }

    /// How many steps of the grid have no row, within the spans of the units.
    pub fn absent_steps(&self) -> usize {
        let pairs = self.sequences().flat_map(|rows| rows.windows(2));
        let absent = |clock: &Clock| {
            pairs.map(|pair| clock.steps_between(pair[0] as usize, pair[1] as usize)).fold(0, usize::saturating_add)
        };
        self.clock().map_or(0, absent)
    }

    /// Whether the rows keep to a grid with so few absent steps that each can be given a row.
    pub fn is_dense(&self) -> bool {
        let most = (clock::MOST_STEPS_A_ROW - 1.0) * self.sequences.rows() as f64;
        self.clock().is_some_and(Clock::keeps_grid) && self.absent_steps() as f64 <= most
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
            Some(_) if self.clock().is_some_and(|clock| clock.columns().is_empty()) => {
                write!(f, "The rows follow the file's order")?
            }
            Some(time) => write!(f, "The rows follow {time}")?,
            None if self.repeated_rows => write!(f, "The rows repeat")?,
            None => write!(f, "The rows belong together")?,
        }
        match self.clock().zip(self.step).map(|(clock, step)| (clock.months(), clock.kind(), step)) {
            Some((Some(1.0), ..)) => write!(f, " by month")?,
            Some((Some(3.0), ..)) => write!(f, " by quarter")?,
            Some((Some(12.0), ..)) => write!(f, " by year")?,
            Some((Some(months), ..)) => write!(f, " in steps of {months} months")?,
            Some((None, kind, step)) => write!(f, " in steps of {}", amount_text(kind, step))?,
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
