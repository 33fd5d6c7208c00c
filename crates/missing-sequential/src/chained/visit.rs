//! One step of a chain at work: it fits a model, draws its parameters, and draws the gaps.

use missing_core::Stream;
use missing_numeric::design::Design;
use missing_numeric::folds::sample;

use super::conditional::{BATCH, DONOR_BITS, Diagnostics, Draw, Kept, Sampler, Training};
use super::schedule::{Schedule, Step};
use super::smc_fcs::{self, Equation, Smoothing};

/// A model is fitted on a sample if more rows than this know its column.
pub(super) const MOST_ROWS: usize = 250_000;
const _: () = assert!(MOST_ROWS <= 1 << DONOR_BITS);
/// The draws of a column that only helps reach the result at second hand, so fewer rows do.
const MOST_HELPER_ROWS: usize = 20_000;
/// In a large table such a column's parameters are also drawn less often than its gaps. That leaves
/// the chain's law as it is, and slows its mixing a little.
const HELPER_REFIT_INTERVAL: usize = 4;
const LARGE_TABLE_CELLS: usize = 50_000;
pub(super) const FEWEST_ROWS: usize = 4;
/// Proposals come from this share of the donors, since the likelihood needs a choice.
const PROPOSING_SHARE: usize = 10;

pub(super) struct Visit {
    /// An index into [`Schedule::variables`].
    pub variable: usize,
    pub design: Design,
    pub also_open: Vec<usize>,
    /// The rows that it draws.
    pub open: Vec<usize>,
    /// The rows that it learns from.
    training: Vec<usize>,
    draw: Draw,
    donors: usize,
    kept: Kept,
    outcome: Option<Box<Visit>>,
    /// For the donors' values that are put to the outcome's likelihood.
    smoothing: Option<Smoothing>,
    /// The latest model of a column that only helps.
    latest: Option<Sampler>,
    /// What the latest fit met.
    pub last: LastFit,
}

#[derive(Default)]
pub(super) struct LastFit {
    pub method: &'static str,
    pub diagnostics: Diagnostics,
    /// The open rows whose prediction lay beyond every donor's.
    pub beyond: usize,
}

/// What a visit works with.
pub(super) struct Workspace<'a> {
    pub schedule: &'a Schedule<'a>,
    pub buffer: &'a mut Vec<f64>,
    pub stream: &'a mut Stream,
}

impl Visit {
    pub fn new(step: Step, schedule: &Schedule, stream: &mut Stream) -> Self {
        let learns_from_draws = step.outcome.is_some();
        Self::on_rows(step, schedule, learns_from_draws, stream)
    }

    /// A model that leaves out the outcome must learn from all rows, drawn ones too: those that
    /// know the column may have been selected by the outcome.
    fn on_rows(step: Step, schedule: &Schedule, all_rows: bool, stream: &mut Stream) -> Self {
        let variable = &schedule.variables[step.variable];
        let rows = if all_rows { &Vec::from_iter(0..schedule.table.height()) } else { &variable.known };
        let training = sample(rows, if variable.only_helps { MOST_HELPER_ROWS } else { MOST_ROWS }, stream);
        let lacks_all =
            |&row: &usize| step.also_open.iter().all(|&column| schedule.table.column(column).get(row).is_none());
        let outcome = step
            .outcome
            .map(|outcome| Box::new(Self { draw: Draw::Norm, ..Self::on_rows(*outcome, schedule, true, stream) }));
        let draw = schedule.settings.draw_of(variable.column);
        let proposes_donors = outcome.is_some() && draw.description().donors.is_some() && variable.classes.is_empty();
        Self {
            smoothing: proposes_donors.then(|| Smoothing::new(schedule.table.column(variable.column), variable.spread)),
            variable: step.variable,
            open: variable.open.iter().copied().filter(lacks_all).collect(),
            draw,
            donors: schedule.settings.donors.max(if all_rows { training.len() / PROPOSING_SHARE } else { 0 }),
            design: step.design,
            also_open: step.also_open,
            training,
            kept: Kept::default(),
            latest: None,
            outcome,
            last: LastFit::default(),
        }
    }

    /// Draws the open rows anew. Iterations count from 1.
    pub fn redraw(&mut self, cells: &mut [Vec<f64>], workspace: &mut Workspace, iteration: usize, is_last: bool) {
        let variable = &workspace.schedule.variables[self.variable];
        let is_due = iteration <= 2 || iteration.is_multiple_of(HELPER_REFIT_INTERVAL);
        let latest = self.latest.take().filter(|_| !is_due);
        let (sampler, column) = (latest.unwrap_or_else(|| self.fit(cells, workspace)), variable.column);
        if let Some(outcome) = &mut self.outcome {
            let likelihood = outcome.fit(cells, workspace);
            let result = workspace.schedule.variables[outcome.variable].column;
            let equations = [
                Equation { column, design: &self.design, sampler: &sampler },
                Equation { column: result, design: &outcome.design, sampler: &likelihood },
            ];
            return smc_fcs::redraw(
                equations,
                self.smoothing.as_ref(),
                cells,
                &self.open,
                workspace.buffer,
                workspace.stream,
            );
        }
        sampler.redraw(&self.design, cells, column, &self.open, workspace.buffer, workspace.stream);
        if is_last {
            let beyond = |rows| sampler.count_beyond(self.design.matrix(cells, rows, workspace.buffer).as_ref());
            self.last.beyond += self.open.chunks(BATCH).map_while(beyond).sum::<usize>();
        }
        let is_large = workspace.schedule.table.height() * workspace.schedule.variables.len() > LARGE_TABLE_CELLS;
        self.latest = (variable.only_helps && is_large).then_some(sampler);
    }

    /// Fits the model on the current cells, and draws its parameters.
    pub fn fit(&mut self, cells: &[Vec<f64>], workspace: &mut Workspace) -> Sampler {
        let variable = &workspace.schedule.variables[self.variable];
        let values: Vec<f64> = self.training.iter().map(|&row| cells[variable.column][row]).collect();
        self.last = LastFit::default();
        let has_too_little = variable.width() == 0 || variable.known.len() < FEWEST_ROWS;
        let training = Training {
            variable,
            column: workspace.schedule.table.column(variable.column),
            design: &self.design,
            cells,
            rows: &self.training,
            values: &values,
            donors: self.donors,
            stream: workspace.stream,
            diagnostics: &mut self.last.diagnostics,
        };
        let sampler =
            if has_too_little { Draw::HotDeck } else { self.draw }.fit(training, &mut self.kept, workspace.buffer);
        self.last.method = if variable.width() == 0 { self.draw.name() } else { sampler.name() };
        sampler
    }
}
