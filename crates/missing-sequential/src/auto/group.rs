//! Columns that are modelled together. An ordinary table is one group; a wide one is several.

use missing_core::{Law, Result, Run, Schema, Stage, Table};
use missing_numeric::encoding::{Code, Encoding, Scale};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibrate::CellEstimate;
use super::column::ColumnModel;
use super::effort::Effort;
use super::joint::JointModels;
use super::keys::Keys;
use super::layout::{GroupColumns, PrincipalComponents};
use super::query::{Query, Training};
use super::sample::{Holdout, Sample};
use super::stack::neighbours::useful_donors;

/// New rows whose joint predictions are held at once.
const ROWS_A_PASS: usize = 4096;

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

/// For each target of a group, `(table row, guess)` in any order.
pub type CellEstimates = Vec<Vec<(usize, CellEstimate)>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnGroup {
    members: GroupColumns,
    joint: JointModels,
    pub targets: Vec<ColumnModel>,
}

/// What a group is fitted on.
pub struct TrainingRows<'a> {
    /// Table rows in random order.
    pub rows: &'a [usize],
    pub holdout: &'a Holdout,
    /// By table column, whether it needs a model.
    pub is_target: &'a [bool],
    pub laws: &'a [Law],
    /// `None` for the linear stage alone.
    pub effort: Option<Effort>,
}

impl GroupColumns {
    fn sample(&self, request: Request<'_>, rows: &[usize], targets: &[usize], with_known: bool) -> Sample<'static> {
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

impl ColumnGroup {
    /// Fits the group and answers the request for its training rows. The stage advances by the
    /// rows once for the joint models of each target, and once for each target.
    pub fn fit(
        members: GroupColumns,
        training: &TrainingRows<'_>,
        request: Request<'_>,
        run: &Run,
    ) -> Result<(Self, CellEstimates)> {
        let (table, table_rows, variables) = (request.table, training.rows, members.targets(training.is_target));
        let sample =
            Sample { holdout: Some(training.holdout), ..members.sample(request, table_rows, &variables, true) };
        let code = |variable: usize| match members.columns.get(variable) {
            Some(&column) => Code::new(table.column(column), &sample.column(variable)),
            None => Code::Quantity(Scale::plain(&sample.column(variable))),
        };
        let plain = Encoding { codes: (0..sample.width).map(code).collect() };
        let (mut joint, mut predictions) = JointModels::fit(plain, &sample, training.holdout, training.effort, run);
        if training.effort.is_some() {
            let any = Query {
                table,
                table_rows,
                sample: &sample,
                joint: &joint,
                predictions: &predictions,
                variable: 0,
                rows: &[],
            };
            joint.donors = useful_donors(any);
            predictions.nearest = joint.donors.as_ref().map(|pool| pool.search(&sample, sample.rows()));
        }
        request.stage.advance(variables.len() * sample.rows())?;
        // Where known cells are judged, lookups would make a suspect of every exception to a habit.
        let keys = if training.effort.is_some() && !request.with_known {
            Keys::new(&sample, members.columns.iter().map(|&column| table.column(column).values()).collect())
        } else {
            Keys::default()
        };
        let fit_target = |&variable: &usize| {
            let (known, unknown): (Vec<usize>, Vec<usize>) =
                (0..sample.rows()).partition(|&row| !sample.cell(row, variable).is_nan());
            let query = Query {
                table,
                table_rows,
                sample: &sample,
                joint: &joint,
                predictions: &predictions,
                variable,
                rows: &known,
            };
            let (column, &TrainingRows { effort, laws, .. }) = (members.columns[variable], training);
            let grain = table.column(column).spec().grain;
            let own = Training { effort, keys: &keys, laws, grain, run: &run.unit("column", column) };
            let (mut target, held_out) = ColumnModel::fit(query, column, own);
            let mut guesses = guess(&target, Query { rows: &unknown, ..query });
            target.allow_for_gaps(&held_out, &guesses);
            if request.with_known {
                guesses.extend(query.asked_rows().into_iter().zip(held_out));
            }
            request.stage.advance(sample.rows()).map(|()| (target, guesses))
        };
        let (targets, guesses) = variables.par_iter().with_max_len(1).map(fit_target).collect::<Result<_>>()?;
        Ok((Self { members, joint, targets }, guesses))
    }

    /// Answers the request for rows that the group was not fitted on. The stage advances by the
    /// rows once for each target.
    pub fn predict(&self, request: Request<'_>, rows: &[usize]) -> Result<CellEstimates> {
        let pass = |rows: &[usize]| {
            let has_gap = |row: usize| {
                self.targets.iter().any(|target| request.table.column(target.column).states()[row].is_gap())
            };
            let wanted: Vec<usize> = rows.iter().copied().filter(|&row| request.with_known || has_gap(row)).collect();
            let guesses = if wanted.is_empty() { Vec::new() } else { self.predict_pass(request, &wanted) };
            request.stage.advance(rows.len() * self.targets.len()).map(|()| guesses)
        };
        let passes: Vec<CellEstimates> = if rows.len() <= ROWS_A_PASS {
            vec![pass(rows)?]
        } else {
            rows.par_chunks(ROWS_A_PASS).map(pass).collect::<Result<_>>()?
        };
        let mut guesses = vec![Vec::new(); self.targets.len()];
        for pass in passes {
            guesses.iter_mut().zip(pass).for_each(|(all, part)| all.extend(part));
        }
        Ok(guesses)
    }

    fn predict_pass(&self, request: Request<'_>, table_rows: &[usize]) -> CellEstimates {
        let variables: Vec<usize> = self.targets.iter().map(|target| target.variable).collect();
        let sample = self.members.sample(request, table_rows, &variables, request.with_known);
        let (joint, predictions) = (&self.joint, &self.joint.predict(&sample));
        let predict = |target: &ColumnModel| {
            let rows: Vec<usize> = (0..sample.rows()).filter(|&row| sample.wants(row, target.variable)).collect();
            let (table, variable) = (request.table, target.variable);
            guess(target, Query { table, table_rows, sample: &sample, joint, predictions, variable, rows: &rows })
        };
        if sample.rows() < 64 {
            self.targets.iter().map(predict).collect()
        } else {
            self.targets.par_iter().map(predict).collect()
        }
    }

    /// Whether a group loaded from a file is whole, beside this many components.
    pub fn is_sound(&self, schema: &Schema, components: usize) -> bool {
        let levels_of = |&column: &usize| {
            let spec = schema.columns.get(column).filter(|spec| spec.role.predicts())?;
            Some(spec.kind.is_label().then_some(spec.levels.len()))
        };
        let levels: Option<Vec<Option<usize>>> =
            self.members.columns.iter().map(levels_of).chain(vec![Some(None); components]).collect();
        let target_fits = |target: &ColumnModel| {
            self.members.columns.get(target.variable) == Some(&target.column) && target.is_sound(&self.joint, schema)
        };
        self.members.own <= self.members.columns.len()
            && levels.is_some_and(|levels| self.joint.are_sound(&levels))
            && self.targets.iter().all(target_fits)
    }
}

fn guess(target: &ColumnModel, query: Query<'_>) -> Vec<(usize, CellEstimate)> {
    query.asked_rows().into_iter().zip(target.predict(query)).collect()
}
