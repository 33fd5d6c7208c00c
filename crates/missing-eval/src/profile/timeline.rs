//! What is missing along time: absent steps, outages, repeated times, and units that end early.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use missing_core::{Clock, Column, Kind, Result, Structure, Table};
use rayon::prelude::*;
use serde::Serialize;

use super::GapStrip;

const STRIP_PARTS: f64 = 400.0;
const MOST_STRIPS: usize = 30;
const MOST_DROPOUTS: usize = 50;
/// A unit ends early if it lacks more than this share of the table's span.
const EARLY: f64 = 0.02;
/// Without a grid, it must also lack more than so many usual steps.
const EARLY_STEPS: f64 = 2.0;

/// The gaps of a table along its time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timeline {
    /// The first time.
    pub first: String,
    /// The last time.
    pub last: String,
    /// The steps without a row, within the spans of the units; `None` if the times keep to no grid.
    pub absent_steps: Option<usize>,
    /// Whether the series never has some steps of each day, week or year, such as weekends. Those are not absent.
    pub has_closed_steps: bool,
    /// Whether the grid is dense enough for rows to be inserted.
    pub can_insert_rows: bool,
    /// The rows that repeat an earlier time of their unit.
    pub repeated_times: usize,
    /// The rows whose lost time the grid restores. They count as present.
    pub restorable_times: usize,
    /// The rows of unknown time or unit, which no figure here includes.
    pub unplaced_rows: usize,
    /// The runs of absent steps, and then those of each column with gaps, the longest first.
    pub outages: Vec<Outages>,
    /// How many units there are.
    pub units: usize,
    /// How many of them have their last value before the table ends.
    pub dropout: usize,
    /// The 50 of those that end first.
    pub dropouts: Vec<Dropout>,
    /// For a chart, the shares of absent steps, of ended units and of gaps in equal stretches of time.
    #[serde(skip)]
    pub strips: Vec<GapStrip>,
    /// The kind of the time, and its first and last value.
    #[serde(skip)]
    pub axis: (Kind, f64, f64),
}

/// The runs of steps in which a unit has no value. Absent steps lengthen a column's runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outages {
    /// The column; `None` for the absent steps.
    pub column: Option<String>,
    /// How many runs there are.
    pub count: usize,
    /// The median of their lengths, in steps.
    pub median: usize,
    /// The greatest length.
    pub longest: usize,
    /// When the longest starts.
    pub longest_from: String,
    /// Its unit, if there are units.
    pub longest_in: Option<String>,
    /// Each length with its number of runs.
    pub lengths: Vec<(usize, usize)>,
}

/// A unit that ends early.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dropout {
    /// Its labels.
    pub unit: String,
    /// The time of its last value; `None` if it has none.
    pub last: Option<String>,
}

/// A table with a time.
struct Series<'a> {
    table: &'a Table,
    structure: &'a Structure,
    clock: &'a Clock,
    /// The first and the last time.
    span: (f64, f64),
}

/// A run of `length` steps that starts at `time`, in the unit of `row`.
struct Outage {
    length: usize,
    time: f64,
    row: usize,
}

pub(super) fn of(table: &Table, used: &[usize]) -> Result<Option<Timeline>> {
    let lost = table.lost_times();
    let restored = table.writing(&lost)?;
    let Some((structure, clock)) = restored.structure().and_then(|it| Some((it, it.clock()?))) else { return Ok(None) };
    let rows = || structure.sequences().flatten().map(|&row| clock.times()[row as usize]);
    let Some(span) = rows().reduce(f64::min).zip(rows().reduce(f64::max)) else { return Ok(None) };
    let series = Series { table: &restored, structure, clock, span };
    let is_measured = |at: &&usize| !clock.columns().contains(at) && !structure.unit_columns().contains(at);
    let measured: Vec<&Column> = used.iter().filter(is_measured).map(|&at| restored.column(at)).collect();
    let mut gapped: Vec<&Column> = measured.iter().copied().filter(|column| column.gap_count() > 0).collect();
    let mut outages: Vec<Outages> = gapped.par_iter().filter_map(|column| series.outages_of(column)).collect();
    outages.sort_by_key(|outages| Reverse(outages.longest));
    outages.splice(..0, series.absences());
    gapped.sort_by_cached_key(|column| Reverse(column.gap_count()));
    gapped.truncate(MOST_STRIPS);
    let ends = series.early_ends(&measured);
    let dropout = |&(last, row): &(f64, usize)| Dropout {
        unit: series.unit_of(row).unwrap_or_default(),
        last: last.is_finite().then(|| series.text_of(last)),
    };
    let unknown = |clock: &Clock| clock.times().iter().filter(|time| time.is_nan()).count();
    let unknown_before = table.structure().and_then(Structure::clock).map_or(0, unknown);
    Ok(Some(Timeline {
        first: series.text_of(span.0),
        last: series.text_of(span.1),
        absent_steps: clock.keeps_grid().then(|| structure.absent_steps()),
        has_closed_steps: clock.has_closed_steps(),
        can_insert_rows: structure.is_dense() && !clock.columns().is_empty(),
        repeated_times: series.pairs().filter(|&(row, next)| clock.times()[row] == clock.times()[next]).count(),
        restorable_times: unknown_before.saturating_sub(unknown(clock)),
        unplaced_rows: table.height() - rows().count(),
        outages,
        units: structure.units,
        dropout: ends.len(),
        dropouts: ends.iter().take(MOST_DROPOUTS).map(dropout).collect(),
        strips: series.strips(&gapped, &ends),
        axis: (clock.kind(), span.0, span.1),
    }))
}

impl Series<'_> {
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.structure.sequences().flat_map(|rows| rows.windows(2)).map(|pair| (pair[0] as usize, pair[1] as usize))
    }

    fn text_of(&self, time: f64) -> String {
        self.clock.text_of(self.table, time)
    }

    fn unit_of(&self, row: usize) -> Option<String> {
        let columns = self.structure.unit_columns().iter().map(|&at| self.table.column(at));
        columns.map(|column| column.text_of(column.values()[row])).reduce(|all, label| all + ", " + &label)
    }

    fn absences(&self) -> Option<Outages> {
        let absence = |(row, next)| {
            Some(Outage {
                time: self.clock.times_between(row, next).next()?,
                length: self.clock.steps_between(row, next),
                row,
            })
        };
        self.summed(None, self.pairs().filter_map(absence).collect())
    }

    fn outages_of(&self, column: &Column) -> Option<Outages> {
        let (clock, is_gap) = (self.clock, |row: u32| column.states()[row as usize].is_gap());
        let mut outages = Vec::new();
        for rows in self.structure.sequences() {
            let mut start = 0;
            for run in rows.split(|&row| !is_gap(row)) {
                if let Some(&first) = run.first() {
                    let (row, before) = (first as usize, rows[start.max(1) - 1] as usize);
                    let pairs = rows[start.max(1) - 1..rows.len().min(start + run.len() + 1)].windows(2);
                    let absent = pairs.map(|pair| clock.steps_between(pair[0] as usize, pair[1] as usize));
                    let time = clock.times_between(before, row).next().unwrap_or(clock.times()[row]);
                    outages.push(Outage { length: absent.fold(run.len(), usize::saturating_add), time, row });
                }
                start += run.len() + 1;
            }
        }
        self.summed(Some(column.name().into()), outages)
    }

    fn summed(&self, column: Option<String>, mut outages: Vec<Outage>) -> Option<Outages> {
        outages.sort_by(|a, b| a.length.cmp(&b.length).then(b.time.total_cmp(&a.time)).then(b.row.cmp(&a.row)));
        let (longest, mut lengths) = (outages.last()?, BTreeMap::new());
        outages.iter().for_each(|outage| *lengths.entry(outage.length).or_default() += 1);
        Some(Outages {
            column,
            count: outages.len(),
            median: outages[(outages.len() - 1) / 2].length,
            longest: longest.length,
            longest_from: self.text_of(longest.time),
            longest_in: self.unit_of(longest.row),
            lengths: lengths.into_iter().collect(),
        })
    }

    /// For each unit that ends early, the time of its last value and one of its rows; the earliest first. What is
    /// constant within units, such as a patient's sex, does not count as a value.
    fn early_ends(&self, measured: &[&Column]) -> Vec<(f64, usize)> {
        if self.structure.unit_columns().is_empty() || self.clock.columns().is_empty() {
            return Vec::new();
        }
        let varies = |column: &&Column| {
            self.structure.sequences().any(|rows| {
                let mut values = rows.iter().filter_map(|&row| column.get(row as usize));
                values.next().is_some_and(|first| values.any(|value| value != first))
            })
        };
        let varying: Vec<&Column> = measured.iter().copied().filter(varies).collect();
        let has_value = |row: &usize| varying.is_empty() || varying.iter().any(|it| !it.states()[*row].is_gap());
        let last_of = |rows: &[u32]| (rows.iter().rev().map(|&row| row as usize).find(has_value), rows[0] as usize);
        let lasts: Vec<(Option<usize>, usize)> = self.structure.sequences().map(last_of).collect();
        let position = |last: Option<usize>| last.map_or(f64::NEG_INFINITY, |row| self.clock.position(row));
        let end = lasts.iter().map(|last| position(last.0)).fold(0.0, f64::max);
        let leeway = (EARLY * end).max(if self.clock.keeps_grid() { 0.0 } else { EARLY_STEPS });
        let time = |last: Option<usize>| last.map_or(f64::NEG_INFINITY, |row| self.clock.times()[row]);
        let early = lasts.into_iter().filter(|last| position(last.0) < end - leeway);
        let mut ends: Vec<(f64, usize)> = early.map(|(last, row)| (time(last), row)).collect();
        ends.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        ends
    }

    fn strips(&self, gapped: &[&Column], ends: &[(f64, usize)]) -> Vec<GapStrip> {
        let rows = || self.structure.sequences().flatten().map(|&row| row as usize);
        let last = (rows().map(|row| self.clock.position(row)).fold(0.0, f64::max).round()).min(STRIP_PARTS - 1.0);
        let part = |time: f64| ((time - self.span.0) / (self.span.1 - self.span.0) * last).round().min(last) as usize;
        let counts = |times: &mut dyn Iterator<Item = f64>| {
            let mut counts = vec![0.0; last as usize + 1];
            times.for_each(|time| counts[part(time)] += 1.0);
            counts
        };
        let strip = |name: &str, some: &[f64], all: &[f64]| GapStrip {
            column: name.into(),
            shares: some.iter().zip(all).map(|(some, all)| some / all.max(1.0)).collect(),
        };
        let (time, mut strips) = (|row: usize| self.clock.times()[row], Vec::new());
        let present = counts(&mut rows().map(time));
        if self.structure.is_dense() && self.structure.absent_steps() > 0 {
            let absent = counts(&mut self.pairs().flat_map(|(row, next)| self.clock.times_between(row, next)));
            let all: Vec<f64> = absent.iter().zip(&present).map(|(absent, present)| absent + present).collect();
            strips.push(strip("(absent rows)", &absent, &all));
        }
        if !ends.is_empty() {
            let ended = (0..present.len()).map(|at| ends.partition_point(|end| part(end.0) < at) as f64);
            strips.push(strip(
                "(ended units)",
                &Vec::from_iter(ended),
                &vec![self.structure.units as f64; present.len()],
            ));
        }
        for column in gapped {
            let gaps = counts(&mut rows().filter(|&row| column.states()[row].is_gap()).map(time));
            strips.push(strip(column.name(), &gaps, &present));
        }
        strips
    }
}
