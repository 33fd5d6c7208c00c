//! One step of a chain at work: it fits a model, draws its parameters, and draws the gaps.

use std::sync::Arc;

use faer::reborrow::{Reborrow, ReborrowMut};
use missing_core::Stream;
use missing_numeric::folds::sample;
use rand::RngExt;

use super::Draw;
use super::blur::Blur;
use super::classes::Hierarchy;
use super::design::{Cells, Design};
use super::leaves::Leaves;
use super::line::{LabelMeans, Line, Regression};
use super::matching::{DONOR_BITS, Matching, Support};
use super::plan::{Plan, Step};
use super::sampler::{BATCH, Sampler, bootstrap};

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
/// The values that are put to the outcome's likelihood, for each gap and iteration.
const PROPOSALS: usize = 24;
/// Proposals come from this share of the donors, since the likelihood needs a choice.
const PROPOSING_SHARE: usize = 10;

pub(super) struct Visit {
    /// An index into [`Plan::variables`].
    pub variable: usize,
    pub design: Design,
    pub also_open: Vec<usize>,
    /// The rows that it draws.
    pub open: Vec<usize>,
    /// The rows that it learns from.
    training: Vec<usize>,
    draw: Draw,
    donors: usize,
    hierarchy: Option<Hierarchy>,
    support: Option<Arc<Support>>,
    outcome: Option<Box<Visit>>,
    /// For the donors' values that are put to the outcome's likelihood.
    blur: Option<Blur>,
    /// The latest model of a column that only helps.
    kept: Option<Sampler>,
    /// What the latest fit met.
    pub last: LastFit,
}

#[derive(Default)]
pub(super) struct LastFit {
    pub method: &'static str,
    /// The columns of the design that repeated earlier ones.
    pub set_aside: Vec<usize>,
    pub separated: bool,
    /// The open rows whose prediction lay beyond every donor's.
    pub beyond: usize,
}

/// What a visit works with.
pub(super) struct Bench<'a> {
    pub plan: &'a Plan<'a>,
    pub buffer: &'a mut Vec<f64>,
    pub stream: &'a mut Stream,
}

impl Visit {
    pub fn new(step: Step, plan: &Plan, stream: &mut Stream) -> Self {
        let learns_from_draws = step.outcome.is_some();
        Self::on_rows(step, plan, learns_from_draws, stream)
    }

    /// A model that leaves out the outcome must learn from all rows, drawn ones too: those that
    /// know the column may have been selected by the outcome.
    fn on_rows(step: Step, plan: &Plan, all_rows: bool, stream: &mut Stream) -> Self {
        let variable = &plan.variables[step.variable];
        let rows = if all_rows { &Vec::from_iter(0..plan.table.height()) } else { &variable.known };
        let training = sample(rows, if variable.only_helps { MOST_HELPER_ROWS } else { MOST_ROWS }, stream);
        let lacks_all =
            |&row: &usize| step.also_open.iter().all(|&column| plan.table.column(column).get(row).is_none());
        let outcome = step
            .outcome
            .map(|outcome| Box::new(Self { draw: Draw::Norm, ..Self::on_rows(*outcome, plan, true, stream) }));
        let draw = plan.settings.draw_of(variable.column);
        let proposes_donors = outcome.is_some() && draw != Draw::Norm && variable.classes.is_empty();
        Self {
            blur: proposes_donors.then(|| Blur::new(plan.table.column(variable.column), variable.spread)),
            variable: step.variable,
            open: variable.open.iter().copied().filter(lacks_all).collect(),
            draw,
            donors: plan.settings.donors.max(if all_rows { training.len() / PROPOSING_SHARE } else { 0 }),
            design: step.design,
            also_open: step.also_open,
            training,
            hierarchy: None,
            support: None,
            kept: None,
            outcome,
            last: LastFit::default(),
        }
    }

    /// Draws the open rows anew. Iterations count from 1.
    pub fn redraw(&mut self, cells: &mut Cells, bench: &mut Bench, iteration: usize, is_last: bool) {
        let variable = &bench.plan.variables[self.variable];
        let is_due = iteration <= 2 || iteration.is_multiple_of(HELPER_REFIT_INTERVAL);
        let kept = self.kept.take().filter(|_| !is_due);
        let (sampler, column) = (kept.unwrap_or_else(|| self.fit(cells, bench)), variable.column);
        if let Some(outcome) = &mut self.outcome {
            let likelihood = outcome.fit(cells, bench);
            return self.redraw_by_outcome(&sampler, &likelihood, cells, bench);
        }
        sampler.redraw(&self.design, cells, column, &self.open, bench.buffer, bench.stream);
        if let (Sampler::Matching(matching), true) = (&sampler, is_last) {
            for rows in self.open.chunks(BATCH) {
                let x = self.design.matrix(cells, rows, bench.buffer);
                self.last.beyond += matching.count_beyond(x.rb());
            }
        }
        let is_large = bench.plan.table.height() * bench.plan.variables.len() > LARGE_TABLE_CELLS;
        self.kept = (variable.only_helps && is_large).then_some(sampler);
    }

    /// Metropolis steps: a value drawn without the outcome replaces the current one by the ratio
    /// of the outcome's likelihoods. The draws then agree with the outcome's interactions.
    fn redraw_by_outcome(&self, proposer: &Sampler, likelihood: &Sampler, cells: &mut Cells, bench: &mut Bench) {
        let Some(outcome) = &self.outcome else { return };
        let [column, result] = [self.variable, outcome.variable].map(|at| bench.plan.variables[at].column);
        let mut own_buffer = Vec::new();
        for rows in self.open.chunks(BATCH) {
            let predictors = self.design.matrix(cells, rows, &mut own_buffer);
            let mut kept = vec![(f64::NEG_INFINITY, 0.0); rows.len()];
            for round in 0..=PROPOSALS {
                if round > 0 {
                    let mut proposals = proposer.draw(predictors.rb(), bench.stream);
                    self.blur.iter().for_each(|blur| blur.apply(&mut proposals, bench.stream));
                    rows.iter().zip(proposals).for_each(|(&row, value)| cells[column][row] = value);
                }
                let x = outcome.design.matrix(cells, rows, bench.buffer);
                for ((&row, x), kept) in rows.iter().zip(x.rb().row_iter()).zip(&mut kept) {
                    let height = likelihood.log_likelihood(x, cells[result][row]);
                    if round == 0 || bench.stream.random::<f64>() < (height - kept.0).exp() {
                        *kept = (height, cells[column][row]);
                    }
                }
            }
            rows.iter().zip(kept).for_each(|(&row, kept)| cells[column][row] = kept.1);
        }
    }

    /// Fits the model on the current cells, and draws its parameters.
    pub fn fit(&mut self, cells: &Cells, bench: &mut Bench) -> Sampler {
        let variable = &bench.plan.variables[self.variable];
        let values: Vec<f64> = self.training.iter().map(|&row| cells[variable.column][row]).collect();
        self.last = LastFit::default();
        let sampler = if self.draw == Draw::HotDeck || variable.width() == 0 || variable.known.len() < FEWEST_ROWS {
            Sampler::Donors(bootstrap(&values, bench.stream))
        } else if self.draw != Draw::Cart && !variable.classes.is_empty() {
            self.fit_classes(&values, cells, bench)
        } else {
            self.fit_on_matrix(values, cells, bench)
        };
        self.last.method = if variable.width() == 0 { self.draw.name() } else { sampler.name() };
        sampler
    }

    fn fit_classes(&mut self, values: &[f64], cells: &Cells, Bench { plan, buffer, stream }: &mut Bench) -> Sampler {
        let hierarchy = self.hierarchy.get_or_insert_with(|| {
            let x = self.design.matrix(cells, &self.training, buffer);
            Hierarchy::new(x.rb().subcols(0, self.design.products.len()), values)
        });
        let column = plan.variables[self.variable].column;
        let (classes, separated) = hierarchy.draw(&self.design, cells, column, &self.training, buffer, stream);
        self.last.separated = separated;
        Sampler::Classes(classes)
    }

    fn fit_on_matrix(
        &mut self,
        values: Vec<f64>,
        cells: &Cells,
        Bench { plan, buffer, stream }: &mut Bench,
    ) -> Sampler {
        let variable = &plan.variables[self.variable];
        let column = plan.table.column(variable.column);
        let y: Vec<f64> = values.iter().map(|&value| variable.standardised(value)).collect();
        let mut x = self.design.matrix(cells, &self.training, buffer);
        let means = LabelMeans::encode(x.rb_mut(), self.design.coded.len(), &y);
        if self.draw == Draw::Cart {
            return Sampler::Leaves(Leaves::draw_tree(
                x.rb(),
                means,
                (&values, &y),
                column.levels().len(),
                self.donors,
                stream,
            ));
        }
        let Regression { estimate, drawn, noise, set_aside } = Regression::draw(x.rb(), &y, stream);
        self.last.set_aside = set_aside;
        let line = Line { weights: drawn, means };
        if self.draw == Draw::Norm {
            return Sampler::Normal {
                line,
                noise,
                centre: variable.centre,
                spread: variable.spread,
                bounds: column.spec().bounds,
            };
        }
        let support =
            self.support.get_or_insert_with(|| Arc::new(Support::new(values.clone(), variable.spread))).clone();
        Sampler::Matching(Matching::new(line, &estimate, (x.rb(), &values), self.donors, support, stream))
    }
}
