//! The error and the corridors of angles, from known ones that are hidden with both of their components.

use missing_core::{Column, Fills, HeldOut, Kind, Result, Role, Run, Table};
use missing_numeric::corridor::Promise;
use missing_numeric::folds::sample;
use missing_numeric::rehearsal::{GapMover, Hidden, Rehearsal};
use missing_numeric::scores::error_of;

use super::{Angles, Figures};

/// Rounds are added until each angle has this many runs, while all of them together have so many cells.
const RUNS_WANTED: usize = 300;
const CELLS_IN_ALL_ROUNDS: usize = 200_000;
const MOST_ROUNDS: usize = 6;
/// Where lone cells are fair stand-ins for the gaps, a round hides at least one known cell in so many.
const CELLS_A_HIDDEN_ONE: usize = 12;

/// What the rounds have shown of one angle.
#[derive(Clone, Default)]
struct Record {
    /// `(truth, fill)`
    pairs: Vec<(f64, f64)>,
    /// Each error over the doubt of its fill.
    surprises: Vec<f64>,
    runs: usize,
}

impl Angles {
    /// The same angles, with figures for those to fill that are `wanted`. `fill` is the method, on a table of components.
    pub fn scored(
        &self,
        table: &Table,
        is_wanted: impl Fn(&Column) -> bool,
        fill: impl Fn(&Table, &Run) -> Result<Fills>,
        run: &Run,
    ) -> Result<Self> {
        let is_open =
            |&(_, at): &(usize, usize)| table.column(at).role() == Role::Feature && is_wanted(table.column(at));
        let open = Vec::from_iter(self.columns.iter().copied().enumerate().filter(is_open));
        if open.is_empty() {
            return Ok(self.clone());
        }
        let (mover, clustered) = (GapMover::new(table, run), Rehearsal::columns_in_need(table));
        let rounds = (CELLS_IN_ALL_ROUNDS / (table.height() * table.predictors().len()).max(1)).clamp(1, MOST_ROUNDS);
        let (mut records, stage) = (vec![Record::default(); self.columns.len()], run.stage("scoring angles", rounds));
        for index in 0..rounds {
            let (mut round, run) = (mover.round(index), run.unit("angles", index).nested());
            for &(_, at) in &open {
                if !clustered.contains(&at) || round.0[at].rows.is_empty() {
                    add_lone_cells(&mut round.0[at], table.column(at), &run.unit("column", at));
                }
            }
            let emptier = round.table(table)?.with_roles(|at, column| match column.role() {
                Role::Feature if open.iter().all(|open| open.1 != at) => Role::Predictor,
                role => role,
            });
            let (mut fills, mut wants_more) = (fill(self.components(&emptier)?.as_ref(), &run)?, false);
            for &(nth, at) in &open {
                // A method that states no errors is given none.
                let taken = self.take_bearings(table, nth, &mut fills).filter(|taken| taken.1.held_out.is_some());
                let (Some((circle, _, bearings)), record) = (taken, &mut records[nth]) else { continue };
                for (fill, doubt) in bearings {
                    let Some(truth) = table.column(at).get(fill.row) else { continue };
                    record.pairs.push((truth, fill.value));
                    record.surprises.extend(doubt.map(|doubt| circle.between(truth, fill.value) / doubt));
                }
                record.runs += round.0[at].runs;
                wants_more |= record.runs < RUNS_WANTED;
            }
            stage.advance(if wants_more { 1 } else { rounds - index })?;
            if !wants_more {
                break;
            }
        }
        let figures = |(record, &at): (Record, &usize)| record.figures(table.column(at), run.confidence());
        Ok(Self { figures: records.into_iter().zip(&self.columns).map(figures).collect(), ..self.clone() })
    }
}

fn add_lone_cells(hidden: &mut Hidden, column: &Column, run: &Run) {
    let known = Vec::from_iter(column.known().map(|cell| cell.0));
    let lacking = (known.len() / CELLS_A_HIDDEN_ONE).min(4 * RUNS_WANTED).saturating_sub(hidden.rows.len());
    hidden.rows.extend(sample(&known, lacking, &mut run.stream("lone cells", 0)));
    hidden.rows.sort_unstable();
    hidden.rows.dedup();
    hidden.runs += lacking;
}

impl Record {
    fn figures(self, column: &Column, confidence: f64) -> Option<Figures> {
        let circle = column.spec().circle()?;
        let mean = circle.mean(column.values())?;
        let error = |guess: &dyn Fn(f64) -> f64| {
            error_of(Kind::Number, self.pairs.iter().map(|&(truth, fill)| (circle.between(truth, guess(fill)), 0.0)))
        };
        let (error, baseline) = (error(&|fill| fill)?, error(&|_| mean)?);
        let held_out = HeldOut { error, baseline, cells: self.pairs.len(), relative_error: None };
        let promise = Promise::for_runs(confidence, self.surprises.len(), self.runs);
        Some(Figures { held_out, reach: promise.half_width(self.surprises) })
    }
}
