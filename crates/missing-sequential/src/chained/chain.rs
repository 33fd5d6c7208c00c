//! One chain, which gives one copy.

use missing_core::settings::Settings;
use missing_core::{Fills, Result, Run, Table};

use super::model::{ChainedModel, SavedStep, Start, fills_of};
use super::resample::pick;
use super::schedule::{Schedule, Step};
use super::screen::spread_over;
use super::variable::Variable;
use super::visit::{Visit, Workspace};
use super::{Chained, findings};

/// The known values that a saved model keeps for the start of each column.
const START_VALUES: usize = 200;

pub(super) struct Chain<'a> {
    pub schedule: Schedule<'a>,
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
        mut watch: impl FnMut(&[Vec<f64>]) -> Result<()>,
    ) -> Result<Self> {
        settings.check()?;
        let (schedule, stream) = (Schedule::new(settings, table)?, &mut run.stream("chain", 0));
        let mut cells = vec![Vec::new(); table.columns().len()];
        for variable in &schedule.variables {
            let known = table.column(variable.column).values();
            cells[variable.column] = known.to_vec();
            variable.open.iter().for_each(|&row| cells[variable.column][row] = known[pick(&variable.known, stream)]);
        }
        let (steps, feeds_back) = schedule.steps();
        let mut visits: Vec<Visit> = steps.into_iter().map(|step| Visit::new(step, &schedule, stream)).collect();
        let iterations = if feeds_back { settings.iterations } else { 1 };
        let stage = run.stage("drawing", iterations * visits.len());
        let mut workspace = Workspace { schedule: &schedule, buffer: &mut Vec::new(), stream };
        for iteration in 1..=iterations {
            for visit in &mut visits {
                if !visit.open.is_empty() {
                    visit.redraw(&mut cells, &mut workspace, iteration, iteration == iterations);
                }
                stage.advance(1)?;
            }
            watch(&cells)?;
        }
        Ok(Self { schedule, visits, feeds_back, cells, run })
    }

    pub fn fills(&self) -> Fills {
        let mut methods = vec![None; self.cells.len()];
        for visit in self.visits.iter().filter(|visit| !visit.open.is_empty()) {
            methods[self.schedule.variables[visit.variable].column] = Some(visit.last.method);
        }
        Fills {
            columns: fills_of(self.schedule.table, &self.cells, &methods),
            notes: findings::notes(&self.schedule, &self.visits, self.feeds_back),
        }
    }

    /// Draws the parameters once more, for every column and for the blocks that were found.
    pub fn model(&self) -> Result<ChainedModel> {
        let (schedule, stream) = (&self.schedule, &mut self.run.stream("model", 0));
        let steps = schedule.steps_for_new_rows();
        let stage = self.run.stage("fitting", steps.len());
        let mut workspace = Workspace { schedule, buffer: &mut Vec::new(), stream };
        let fit = |step: Step| {
            let mut visit = Visit::new(step, schedule, workspace.stream);
            let sampler = visit.fit(&self.cells, &mut workspace);
            let variable = &schedule.variables[visit.variable];
            let fallback = findings::fallback(schedule, &visit);
            stage.advance(1)?;
            Ok(SavedStep {
                column: variable.column,
                design: visit.design,
                also_open: visit.also_open,
                sampler,
                fallback,
            })
        };
        let start = |&Variable { column, ref known, .. }: &Variable| Start {
            column,
            donors: spread_over(known, START_VALUES).iter().map(|&row| self.cells[column][row]).collect(),
        };
        Ok(ChainedModel {
            starts: schedule.variables.iter().map(start).collect(),
            steps: steps.into_iter().map(fit).collect::<Result<_>>()?,
            iterations: schedule.settings.iterations,
        })
    }
}
