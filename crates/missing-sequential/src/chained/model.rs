//! The saved state of a chain, which draws one copy of new rows.

use missing_core::{
    ColumnFills, Error, Fallback, Fill, Fills, Model, Note, NoteKind, Result, Role, Run, Schema, Source, Table, packed,
};
use missing_numeric::design::Design;
use serde::{Deserialize, Serialize};

use super::MOST_ITERATIONS;
use super::conditional::Sampler;
use super::resample::{are_donors, pick};

/// Far above any design that a fit makes; it bounds what a damaged file can allocate.
const MOST_SAVED_WIDTH: usize = 10_000;

/// One draw of the parameters of each column's model, with its donors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChainedModel {
    pub(super) starts: Vec<Start>,
    pub(super) steps: Vec<SavedStep>,
    pub(super) iterations: usize,
}

/// The values that the gaps of a column start from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Start {
    pub column: usize,
    #[serde(with = "packed")]
    pub donors: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedStep {
    pub column: usize,
    pub design: Design,
    /// It draws only the rows that lack these columns as well.
    pub also_open: Vec<usize>,
    pub sampler: Sampler,
    pub fallback: Option<Fallback>,
}

impl Model for ChainedModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let (stream, mut buffer) = (&mut run.stream("new rows", 0), Vec::new());
        let mut cells: Vec<Vec<f64>> = table.columns().iter().map(|column| column.values().to_vec()).collect();
        for Start { column, donors } in &self.starts {
            cells[*column].iter_mut().filter(|cell| cell.is_nan()).for_each(|cell| *cell = pick(donors, stream));
        }
        let open_rows = |step: &SavedStep| -> Vec<usize> {
            let lacks = |row| {
                [step.column].iter().chain(&step.also_open).all(|&column| table.column(column).get(row).is_none())
            };
            (0..table.height()).filter(|&row| lacks(row)).collect()
        };
        let open: Vec<Vec<usize>> = self.steps.iter().map(open_rows).collect();
        let stage = run.stage("drawing", self.iterations);
        for _ in 0..self.iterations {
            for (step, rows) in self.steps.iter().zip(&open) {
                step.sampler.redraw(&step.design, &mut cells, step.column, rows, &mut buffer, stream);
            }
            stage.advance(1)?;
        }
        let (mut methods, mut notes) = (vec![None; cells.len()], Vec::new());
        for step in self.steps.iter().filter(|step| step.also_open.is_empty()) {
            let column = table.column(step.column);
            methods[step.column] = Some(step.sampler.name());
            if let Some(fallback) = step.fallback.filter(|_| column.role() == Role::Feature && column.gap_count() > 0) {
                notes.push(Note::cells(NoteKind::Fallback, column.name(), column.gap_count(), fallback.description()));
            }
        }
        Ok(Fills { columns: fills_of(table, &cells, &methods), notes })
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let spec = |column: usize| schema.columns.get(column);
        let is_start = |Start { column, donors }: &Start| spec(*column).is_some_and(|spec| are_donors(donors, spec));
        let is_step = |step: &SavedStep| {
            step.design.width() <= MOST_SAVED_WIDTH
                && step.design.columns().chain(step.also_open.iter().copied()).all(|column| spec(column).is_some())
                && spec(step.column).is_some_and(|spec| step.sampler.is_sound(step.design.width(), spec))
        };
        let is_bounded =
            (1..=MOST_ITERATIONS).contains(&self.iterations) && self.steps.len() <= 2 * schema.columns.len();
        Error::check_model(
            is_bounded && self.starts.iter().all(is_start) && self.steps.iter().all(is_step),
            "chain of equations",
        )
    }
}

/// The drawn cells of each feature that has a method.
pub(super) fn fills_of(table: &Table, cells: &[Vec<f64>], methods: &[Option<&str>]) -> Vec<ColumnFills> {
    let fills = |column: usize| {
        let method = methods[column]?;
        let fills =
            table.column(column).gap_rows().into_iter().map(|row| Fill::new(row, cells[column][row], Source::Draw));
        Some(ColumnFills::new(column, method, fills.collect()))
    };
    table.features().into_iter().filter_map(fills).collect()
}
