//! One chain, which gives one copy.

use missing_core::{ColumnFills, Fill, Fills, Result, Run, Source, Table};

use super::design::Cells;
use super::model::{ChainedModel, SavedStep};
use super::plan::{Plan, Step};
use super::sampler::pick;
use super::screen::spread_over;
use super::variable::Variable;
use super::visit::{Bench, Visit};
use super::{Chained, findings};

/// The known values that a saved model keeps for the start of each column.
const START_VALUES: usize = 200;

pub(super) struct Chain<'a> {
    pub plan: Plan<'a>,
    pub visits: Vec<Visit>,
    /// Whether draws feed back into one another. If not, one iteration is exact.
    pub feeds_back: bool,
    cells: Vec<Vec<f64>>,
    run: &'a Run,
}

impl<'a> Chain<'a> {
    /// Runs all iterations, and shows `watch` the cells after each.
    pub fn run(
        settings: &'a Chained,
        table: &'a Table,
        run: &'a Run,
        mut watch: impl FnMut(&Cells) -> Result<()>,
    ) -> Result<Self> {
        settings.check()?;
        let (plan, stream) = (Plan::new(settings, table)?, &mut run.stream("chain", 0));
        let mut cells = vec![Vec::new(); table.columns().len()];
        for variable in &plan.variables {
            let known = table.column(variable.column).values();
            cells[variable.column] = known.to_vec();
            variable.open.iter().for_each(|&row| cells[variable.column][row] = known[pick(&variable.known, stream)]);
        }
        let (steps, feeds_back) = plan.steps();
        let mut visits: Vec<Visit> = steps.into_iter().map(|step| Visit::new(step, &plan, stream)).collect();
        let iterations = if feeds_back { settings.iterations } else { 1 };
        let stage = run.stage("drawing", iterations * visits.len());
        let mut bench = Bench { plan: &plan, buffer: &mut Vec::new(), stream };
        for iteration in 1..=iterations {
            for visit in &mut visits {
                if !visit.open.is_empty() {
                    visit.redraw(&mut cells, &mut bench, iteration, iteration == iterations);
                }
                stage.advance(1)?;
            }
            watch(&cells)?;
        }
        Ok(Self { plan, visits, feeds_back, cells, run })
    }

    pub fn fills(&self) -> Fills {
        let mut methods = vec![None; self.cells.len()];
        for visit in self.visits.iter().filter(|visit| !visit.open.is_empty()) {
            methods[self.plan.variables[visit.variable].column] = Some(visit.last.method);
        }
        Fills { columns: fills_of(self.plan.table, &self.cells, &methods), notes: findings::notes(self) }
    }

    /// Draws the parameters once more, for every column and for the blocks that were found.
    pub fn model(&self) -> Result<ChainedModel> {
        let (plan, stream) = (&self.plan, &mut self.run.stream("model", 0));
        let steps = plan.steps_for_new_rows();
        let stage = self.run.stage("fitting", steps.len());
        let mut bench = Bench { plan, buffer: &mut Vec::new(), stream };
        let fit = |step: Step| {
            let mut visit = Visit::new(step, plan, bench.stream);
            let sampler = visit.fit(&self.cells, &mut bench);
            let variable = &plan.variables[visit.variable];
            let fallback = findings::fallback(plan, &visit);
            stage.advance(1)?;
            Ok(SavedStep {
                column: variable.column,
                design: visit.design,
                also_open: visit.also_open,
                sampler,
                fallback,
            })
        };
        let start = |variable: &Variable| {
            (
                variable.column,
                spread_over(&variable.known, START_VALUES)
                    .iter()
                    .map(|&row| self.cells[variable.column][row])
                    .collect(),
            )
        };
        Ok(ChainedModel {
            starts: plan.variables.iter().map(start).collect(),
            steps: steps.into_iter().map(fit).collect::<Result<_>>()?,
            iterations: plan.settings.iterations,
        })
    }
}

/// The drawn cells of each feature that has a method.
pub(super) fn fills_of(table: &Table, cells: &Cells, methods: &[Option<&str>]) -> Vec<ColumnFills> {
    let fills = |column: usize| {
        let method = methods[column]?;
        let fills =
            table.column(column).gap_rows().into_iter().map(|row| Fill::new(row, cells[column][row], Source::Draw));
        Some(ColumnFills::new(column, method, fills.collect()))
    };
    table.features().into_iter().filter_map(fills).collect()
}
