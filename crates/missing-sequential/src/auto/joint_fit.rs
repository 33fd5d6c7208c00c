//! A group's joint models on its training rows, which all its columns then learn from.

use missing_core::{Law, Result, Run, Stage, Table};
use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::rehearsal::{Rehearsal, Round};
use rayon::prelude::*;

use super::effort::Effort;
use super::joint::{JointModels, JointPredictions};
use super::keys::Keys;
use super::layout::{FEWEST_KNOWN, GroupColumns, PrincipalComponents};
use super::query::{Query, Training};
use super::rehearsed::Rehearsed;
use super::sample::{Holdout, Sample};
use super::stack::neighbours::useful_donors;

/// What is asked of a table.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub table: &'a Table,
    /// For a wide table, its components with each row's sums.
    pub components: Option<(&'a PrincipalComponents, &'a [Vec<f64>])>,
    /// Whether known cells are guessed as well as gaps.
    pub with_known: bool,
    pub stage: &'a Stage,
}

/// What a group is fitted on.
pub struct TrainingRows<'a> {
    /// Table rows in random order.
    pub rows: &'a [usize],
    pub holdout: &'a Holdout,
    /// By table column, whether it needs a model.
    pub is_target: &'a [bool],
    pub laws: &'a [Law],
    pub rehearsal: &'a Rehearsal,
    /// For each of its rounds, the table without those cells.
    pub emptier: &'a [Request<'a>],
    /// `None` for the linear stage alone.
    pub effort: Option<Effort>,
}

impl GroupColumns {
    pub fn sample(&self, request: Request<'_>, rows: &[usize], targets: &[usize], with_known: bool) -> Sample<'static> {
        let values: Vec<&[f64]> = self.columns.iter().map(|&column| request.table.column(column).values()).collect();
        let width = values.len() + request.components.map_or(0, |components| components.0.count());
        let mut cells = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            cells.extend(values.iter().map(|values| values[row]));
            if let Some((components, sums)) = request.components {
                cells.extend(components.scores_without(&self.columns[..self.own], request.table, row, &sums[row]));
            }
        }
        Sample {
            cells,
            width,
            targets: (0..width).map(|variable| targets.contains(&variable)).collect(),
            with_known,
            holdout: None,
        }
    }

    /// The variables that need a model.
    pub fn targets(&self, is_target: &[bool]) -> Vec<usize> {
        (0..self.own).filter(|&variable| is_target[self.columns[variable]]).collect()
    }
}

pub struct JointFit<'a> {
    members: &'a GroupColumns,
    rows: &'a TrainingRows<'a>,
    request: Request<'a>,
    pub sample: Sample<'a>,
    pub joint: JointModels,
    predictions: JointPredictions,
    keys: Keys<'a>,
    units: Vec<usize>,
}

impl<'a> JointFit<'a> {
    /// Fits the models that predict these `variables`, in the encoding `plain` or else in their own.
    pub fn new(
        members: &'a GroupColumns,
        rows: &'a TrainingRows<'a>,
        request: Request<'a>,
        variables: &[usize],
        plain: Option<&Encoding>,
        run: &Run,
    ) -> Self {
        let table = request.table;
        let sample = Sample { holdout: Some(rows.holdout), ..members.sample(request, rows.rows, variables, true) };
        let code = |variable: usize| match members.columns.get(variable) {
            Some(&column) => Code::new(table.column(column), &sample.column(variable)),
            None => Code::Quantity(Scale::plain(&sample.column(variable))),
        };
        let plain = plain.cloned().unwrap_or_else(|| Encoding { codes: (0..sample.width).map(code).collect() });
        let (joint, predictions) = JointModels::fit(plain, &sample, rows.holdout, rows.effort, run);
        // Where known cells are judged, lookups would make a suspect of every exception to a habit.
        let keys = if rows.effort.is_some() && !request.with_known {
            Keys::new(&sample, members.columns.iter().map(|&column| table.column(column).values()).collect())
        } else {
            Keys::default()
        };
        let structure = (!rows.rehearsal.rounds.is_empty()).then(|| table.structure()).flatten();
        let is_unit = |name: &str| structure.is_some_and(|structure| structure.unit.iter().any(|unit| unit == name));
        let units =
            (0..members.columns.len()).filter(|&at| is_unit(table.column(members.columns[at]).name())).collect();
        let mut fit = Self { members, rows, request, sample, joint, predictions, keys, units };
        if rows.effort.is_some() {
            fit.joint.donors = useful_donors(fit.query(0, &[]));
            fit.predictions.nearest = fit.joint.donors.as_ref().map(|pool| pool.search(&fit.sample, fit.sample.rows()));
        }
        fit
    }

    /// Asks about a variable in these rows of the sample.
    pub fn query<'b>(&'b self, variable: usize, rows: &'b [usize]) -> Query<'b> {
        let Self { sample, joint, predictions, .. } = self;
        Query { table: self.request.table, table_rows: self.rows.rows, sample, joint, predictions, variable, rows }
    }

    pub fn training<'b>(&'b self, column: usize, run: &'b Run) -> Training<'b> {
        let (&TrainingRows { effort, laws, .. }, grain) = (self.rows, self.request.table.column(column).spec().grain);
        Training { effort, keys: &self.keys, laws, units: &self.units, grain, run }
    }

    /// Fits the same models without the cells of a round. For those of `targets` that are to be rehearsed,
    /// it gives their place among them and what their learners make of those cells.
    pub fn rehearse(
        &self,
        (round, request): (&Round, Request<'_>),
        targets: &[usize],
        run: &Run,
    ) -> Result<Vec<(usize, Rehearsed)>> {
        let is_wanted = |&variable: &usize| self.rows.rehearsal.columns.contains(&self.members.columns[variable]);
        let variables: Vec<usize> = targets.iter().copied().filter(is_wanted).collect();
        if variables.is_empty() {
            return Ok(Vec::new());
        }
        let fit = JointFit::new(self.members, self.rows, request, &variables, Some(self.joint.plain()), run);
        let mut places = vec![None; request.table.height()];
        self.rows.rows.iter().enumerate().for_each(|(at, &row)| places[row] = Some(at));
        let rehearse = |(at, &variable): (usize, &usize)| {
            let column = self.members.columns[variable];
            let known: Vec<usize> =
                (0..fit.sample.rows()).filter(|&row| !fit.sample.cell(row, variable).is_nan()).collect();
            let hidden: Vec<usize> = round.0[column].rows.iter().filter_map(|&row| places[row]).collect();
            let (runs, run) = (round.0[column].runs.min(hidden.len()), run.unit("column", column));
            let own = (runs > 0 && known.len() >= FEWEST_KNOWN)
                .then(|| (at, Rehearsed::new(fit.query(variable, &known), hidden, runs, fit.training(column, &run))));
            request.stage.advance(fit.sample.rows()).map(|()| own)
        };
        let wanted = targets.par_iter().enumerate().with_max_len(1).filter(|target| is_wanted(target.1));
        wanted.filter_map(|target| rehearse(target).transpose()).collect()
    }
}
