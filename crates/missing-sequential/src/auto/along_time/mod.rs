//! `auto` for tables with a time.
//!
//! 1. [`frame`] lays the cells out as a panel, along the rows or across [`years`] in the columns.
//! 2. [`cast`] picks the columns that follow themselves, and those that may help.
//! 3. `missing-series` learns the quantities from rehearsed gaps, and the row learners have an [`audition`] on the same.
//! 4. Each [`quantity`] mixes the two and gets its corridors, and each [`label`] gets a vote.
//!
//! The row learners are then fitted only for the columns in which they have a say.

mod audition;
mod cast;
mod frame;
mod label;
mod model;
mod quantity;
mod serial;
mod years;

use missing_core::{Fills, Law, Result, Role, Run, Schema, Table};
use missing_series::Reach;
use serde::{Deserialize, Serialize};

use super::model::Purpose;
use cast::{Cast, columns_along};
use frame::{Frame, Grid, Series};
use model::TimeModel;

/// The table's own frame with the series in it, if it has a time.
fn found(table: &Table) -> Option<(Frame, Vec<Series>)> {
    if let Some((structure, clock)) = table.structure().and_then(|structure| Some((structure, structure.clock()?))) {
        let frame = Frame::along_rows(structure, table.height(), clock.is_regular(), |row| clock.position(row));
        return Some((frame, columns_along(table, structure)));
    }
    let (times, series) = years::in_column_names(table)
        .filter(|found| !table.is_declared_independent() && table.height() * found.0.len() < u32::MAX as usize)?;
    Some((Frame::across_columns(table.height(), &times), series))
}

/// The table with only some of its features left to fill.
fn filling_only(table: &Table, is_kept: impl Fn(usize) -> bool) -> Table {
    table.with_roles(
        |at, column| if column.role() == Role::Feature && !is_kept(at) { Role::Predictor } else { column.role() },
    )
}

/// The fills of a table, if some column with gaps follows itself. `by_row` gives the row learners' for a view of it.
pub fn fill(
    table: &Table,
    laws: impl Fn() -> Result<Vec<Law>>,
    by_row: impl FnOnce(&Table, Purpose) -> Result<Fills>,
    run: &Run,
) -> Result<Option<Fills>> {
    let Some((mut frame, series)) = found(table) else { return Ok(None) };
    let Some(cast) = Cast::choose(table, &frame, series, |column| column.gap_count() > 0) else { return Ok(None) };
    let model = TimeModel::fit(table, &mut frame, cast, Reach::AllUnits, laws, run)?;
    let sighting = model.sight(table, frame, run)?;
    let needs = sighting.needs_rows();
    let rest = filling_only(table, |at| needs[at] != Some(false));
    // Only a column that the row learners fill alone needs their rehearsed figures.
    let fills = match Vec::from_iter(rest.features_with_gaps().into_iter().map(|at| needs[at])) {
        open if open.is_empty() => Fills::default(),
        open => by_row(&rest, if open.contains(&None) { Purpose::Fills } else { Purpose::Guesses })?,
    };
    Ok(Some(sighting.fills(fills)))
}

/// What a saved model has learned along a declared time. A fill then depends on the other rows of its unit, and on no others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AlongTime {
    grid: Grid,
    model: TimeModel,
}

impl AlongTime {
    pub fn fit(table: &Table, laws: impl Fn() -> Result<Vec<Law>>, run: &Run) -> Result<Option<Self>> {
        let Some(structure) = table.declared_structure() else { return Ok(None) };
        let Some(clock) = structure.clock() else { return Ok(None) };
        let mut grid = Grid::of(&structure, clock);
        let mut frame = Frame::along_rows(&structure, table.height(), grid.is_regular, |row| grid.position(clock, row));
        grid.is_regular = frame.panel.is_regular;
        // In the file's order, new rows may start anywhere in a cycle.
        frame.panel.cycles = frame.panel.cycles.or(clock.columns().is_empty().then(Vec::new));
        let Some(cast) = Cast::choose(table, &frame, columns_along(table, &structure), |_| true) else {
            return Ok(None);
        };
        Ok(Some(Self { grid, model: TimeModel::fit(table, &mut frame, cast, Reach::OwnUnit, laws, run)? }))
    }

    /// The fills of new rows, given those `by_row`.
    pub fn apply(&self, table: &Table, by_row: Fills, run: &Run) -> Result<Fills> {
        let Some(structure) = table.declared_structure() else { return Ok(by_row) };
        let Some(clock) = structure.clock() else { return Ok(by_row) };
        let frame =
            Frame::along_rows(&structure, table.height(), self.grid.is_regular, |row| self.grid.position(clock, row));
        Ok(self.model.sight(table, frame, run)?.fills(by_row))
    }

    pub fn is_sound(&self, schema: &Schema) -> bool {
        self.model.is_sound(schema)
    }
}
