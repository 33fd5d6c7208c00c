//! Columns that are modelled together. An ordinary table is one group; a wide one is several.

use missing_core::{Result, Run, Schema};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibrate::CellEstimate;
use super::column::ColumnModel;
use super::joint::JointModels;
use super::joint_fit::{JointFit, Request, TrainingRows};
use super::layout::GroupColumns;
use super::query::Query;
use super::rehearsed::Rehearsed;

/// New rows whose joint predictions are held at once.
const ROWS_A_PASS: usize = 4096;

/// For each target of a group, `(table row, guess)` in any order.
pub type CellEstimates = Vec<Vec<(usize, CellEstimate)>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnGroup {
    members: GroupColumns,
    joint: JointModels,
    pub targets: Vec<ColumnModel>,
}

impl ColumnGroup {
    /// Fits the group and answers the request for its training rows. The stage advances by the rows once for
    /// the joint models of each target, once for each target, and once for each round that rehearses one.
    pub fn fit(
        members: GroupColumns,
        training: &TrainingRows<'_>,
        request: Request<'_>,
        run: &Run,
    ) -> Result<(Self, CellEstimates)> {
        let variables = members.targets(training.is_target);
        let fit = JointFit::new(&members, training, request, &variables, None, run);
        request.stage.advance(variables.len() * training.rows.len())?;
        let mut rehearsed: Vec<Vec<Rehearsed>> = variables.iter().map(|_| Vec::new()).collect();
        for (index, round) in training.rehearsal.rounds.iter().zip(training.emptier.iter().copied()).enumerate() {
            for (at, own) in fit.rehearse(round, &variables, &run.unit("round", index))? {
                rehearsed[at].push(own);
            }
        }
        let fit_target = |(&variable, rehearsed): (&usize, Vec<Rehearsed>)| {
            let (known, unknown): (Vec<usize>, Vec<usize>) =
                (0..fit.sample.rows()).partition(|&row| !fit.sample.cell(row, variable).is_nan());
            let (query, column) = (fit.query(variable, &known), members.columns[variable]);
            let run = run.unit("column", column);
            let (mut target, held_out) = ColumnModel::fit(query, column, fit.training(column, &run), &rehearsed);
            let mut guesses = guess(&target, Query { rows: &unknown, ..query });
            target.allow_for_gaps(&held_out, &guesses, !rehearsed.is_empty());
            if request.with_known {
                guesses.extend(query.asked_rows().into_iter().zip(held_out));
            }
            request.stage.advance(fit.sample.rows()).map(|()| (target, guesses))
        };
        let (targets, guesses) =
            variables.par_iter().zip(rehearsed).with_max_len(1).map(fit_target).collect::<Result<_>>()?;
        let joint = fit.joint;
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
