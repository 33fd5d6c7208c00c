//! A table's cells as a panel: which slot each row has, and which columns make a variable.

use std::ops::Range;

use missing_core::{Clock, Kind, State, Structure, Table};
use missing_series::{Panel, Variable};
use serde::{Deserialize, Serialize};

const NO_ROW: u32 = u32::MAX;
/// A day, a week and a year, in seconds.
const CYCLES: [f64; 3] = [86_400.0, 604_800.0, 31_556_952.0];
/// Rows that share a time share a slot if one in so many does at most, as when the clocks go back.
const ROWS_A_REPEAT: usize = 40;
/// Otherwise they follow each other by this share of a step.
const NUDGE: f64 = 0.05;
/// A grid for new rows may have this many slots for each row, beside a few.
const MOST_SLOTS_A_ROW: f64 = 20.0;
const FEW_SLOTS: f64 = 100_000.0;

/// How a saved model counts the steps of a time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Grid {
    origin: f64,
    step: f64,
    pub is_regular: bool,
}

impl Grid {
    pub fn of(structure: &Structure, clock: &Clock) -> Self {
        let origin = clock.times().iter().copied().fold(f64::INFINITY, f64::min);
        let seconds = if clock.kind() == Kind::Date { CYCLES[0] } else { 1.0 };
        let step = clock.step_seconds().map(|step| step / seconds).or(structure.step).unwrap_or(1.0);
        Self { origin, step, is_regular: clock.is_regular() }
    }

    pub fn position(self, clock: &Clock, row: usize) -> f64 {
        let position = if clock.columns().is_empty() {
            clock.position(row)
        } else {
            (clock.times()[row] - self.origin) / self.step
        };
        if self.is_regular { position.round() } else { position }
    }
}

/// The cells that make one variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// Each column, with how far its slots lie past those of its rows.
    pub columns: Vec<(usize, usize)>,
    /// If given, the variable is 1 where the column holds this label, and else 0.
    pub label: Option<f64>,
}

impl Series {
    pub fn of(column: usize) -> Self {
        Self { columns: vec![(column, 0)], label: None }
    }
}

pub struct Frame {
    /// It has no variables yet.
    pub panel: Panel,
    /// `None` for a row whose time or unit is not known.
    slots: Vec<Option<u32>>,
    /// For each slot its first row.
    rows: Vec<u32>,
}

impl Frame {
    /// The rows of each unit at these positions. On a regular grid, absent steps get slots too.
    pub fn along_rows(structure: &Structure, height: usize, is_regular: bool, position: impl Fn(usize) -> f64) -> Self {
        let steps = || {
            structure
                .sequences()
                .flat_map(|rows| rows.windows(2))
                .map(|pair| position(pair[1] as usize) - position(pair[0] as usize))
        };
        let (repeats, span) =
            steps().fold((0, 0.0), |(repeats, span), step| (repeats + usize::from(step <= 0.0), span + step));
        let is_regular =
            is_regular && ROWS_A_REPEAT * repeats <= height && span <= MOST_SLOTS_A_ROW * height as f64 + FEW_SLOTS;
        let (mut times, mut units, mut slots, mut rows) =
            (Vec::<f64>::new(), Vec::new(), vec![None; height], Vec::new());
        for sequence in structure.sequences() {
            let start = times.len();
            for &row in sequence.iter().filter(|&&row| position(row as usize).abs() < 1e15) {
                let (time, last) = (position(row as usize), times[start..].last().copied());
                if let Some(last) = last.filter(|_| is_regular) {
                    times.extend((1..=(time - last) as usize).map(|step| last + step as f64));
                } else {
                    times.push(last.map_or(time, |last| time.max(last + NUDGE).max(last.next_up())));
                }
                if rows.len() < times.len() {
                    rows.resize(times.len() - 1, NO_ROW);
                    rows.push(row);
                }
                slots[row as usize] = Some(times.len() as u32 - 1);
            }
            units.extend((times.len() > start).then_some(start..times.len()));
        }
        let seconds = structure.clock().and_then(Clock::step_seconds);
        let cycles = seconds.map(|step| CYCLES.iter().map(|cycle| cycle / step).collect());
        Self { panel: Panel { times, units, is_regular, cycles, variables: Vec::new() }, slots, rows }
    }

    /// Each row as a unit whose columns stand at these times.
    pub fn across_columns(height: usize, times: &[f64]) -> Self {
        let count = times.len();
        let panel = Panel {
            times: times.repeat(height),
            units: (0..height).map(|row| row * count..(row + 1) * count).collect(),
            is_regular: times.windows(2).all(|pair| pair[1] - pair[0] == 1.0),
            cycles: None,
            variables: Vec::new(),
        };
        let slots = (0..height).map(|row| Some((row * count) as u32)).collect();
        Self { panel, slots, rows: (0..height * count).map(|slot| (slot / count) as u32).collect() }
    }

    /// A slot that rows share is a gap if one of them has one.
    pub fn variable(&self, table: &Table, series: &Series, is_target: bool) -> Variable {
        let (mut values, mut states) = (vec![f64::NAN; self.rows.len()], vec![State::DontCare; self.rows.len()]);
        for &(column, offset) in &series.columns {
            let cells = table.column(column).values().iter().zip(table.column(column).states());
            for (slot, (&value, &state)) in
                self.slots.iter().zip(cells).filter_map(|(slot, cell)| Some(((*slot)? as usize + offset, cell)))
            {
                if state.is_gap() || (states[slot] == State::DontCare && !value.is_nan()) {
                    values[slot] =
                        series.label.filter(|_| !value.is_nan()).map_or(value, |label| f64::from(value == label));
                    states[slot] = state;
                }
            }
        }
        Variable { values, states, is_target }
    }

    pub fn slot(&self, row: usize, offset: usize) -> Option<usize> {
        Some(self.slots[row]? as usize + offset)
    }

    /// The column and the row of a slot of a series.
    pub fn cell(&self, series: &Series, slot: usize) -> Option<(usize, usize)> {
        let row = Some(self.rows[slot]).filter(|&row| row != NO_ROW)? as usize;
        let at = series.columns.binary_search_by_key(&(slot - self.slot(row, 0)?), |column| column.1).ok()?;
        Some((series.columns[at].0, row))
    }

    /// The slots of the unit of a slot.
    pub fn unit_of(&self, slot: usize) -> Range<usize> {
        self.panel.units[self.panel.units.partition_point(|unit| unit.end <= slot)].clone()
    }
}
