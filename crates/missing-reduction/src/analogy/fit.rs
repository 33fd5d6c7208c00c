//! Fitting: the donors, each column's partners, and how well each analogy does on known cells.

use missing_core::{Column, Error, HeldOut, Result, Role, Run, Table};
use missing_numeric::corridor::Promise;
use missing_numeric::folds::sample;
use missing_numeric::neighbours::Donors;
use missing_numeric::scores::{self, error_of};
use missing_numeric::statistics::{Moments, typical};
use rayon::prelude::*;

use super::estimate::{Estimate, Estimates};
use super::link::Link;
use super::{Analogy, AnalogyModel, Basis, FilledColumn, Partner, Slot, support_class};
use crate::association::association;
use crate::rows::{gather, known_rows, thinned};

/// The columns most associated with a target that it keeps.
const PARTNERS: usize = 30;
/// Known cells that are estimated to judge the analogies: in a table, and in one column.
const TABLE_TRIALS: usize = 20_000;
const COLUMN_TRIALS: (usize, usize) = (60, 1000);
/// Pairs of cells from which all associations are taken.
const ASSOCIATION_BUDGET: usize = 200_000_000;
const RELIABILITY: f64 = 0.95;

impl Analogy {
    /// A model that fills these columns.
    pub(crate) fn fit_columns(&self, table: &Table, mut columns: Vec<usize>, run: &Run) -> Result<AnalogyModel> {
        if self.neighbors == Some(0) {
            return Err(Error::parameter("neighbors", "at least 1", 0));
        }
        let slots: Vec<Slot> = table.predictors().into_iter().map(|at| Slot::of(at, table.column(at))).collect();
        let donors = Donors::new(table.height(), slots.len(), |row, slot| slots[slot].standardised(table, row));
        let is_one_group = |role| {
            table.with_role(role).is_some_and(|at| table.column(at).values().windows(2).all(|pair| pair[0] == pair[1]))
        };
        let in_group = is_one_group(Role::Group) || is_one_group(Role::Class);
        let mut model =
            AnalogyModel { settings: *self, slots, donors, in_group, targets: Vec::new(), quality: run.confidence() };
        columns.retain(|&at| table.column(at).known().next().is_some());
        let stage = run.stage("judging analogies", columns.len());
        let target = |&column: &usize| {
            let target = model.target(table, column, run);
            stage.advance(1).map(|()| target)
        };
        model.targets = columns.par_iter().map(target).collect::<Result<_>>()?;
        Ok(model)
    }
}

impl Slot {
    fn of(at: usize, column: &Column) -> Self {
        let is_label = column.kind().is_label();
        let moments = Moments::of(column.values()).filter(|_| !is_label);
        let deviation = moments.map(|moments| (moments.variance * (1.0 - 1.0 / moments.count as f64)).sqrt());
        Self {
            column: at,
            is_label,
            mean: moments.map_or(0.0, |moments| moments.mean),
            deviation: deviation.filter(|deviation| deviation.is_normal()).unwrap_or(1.0),
        }
    }
}

impl AnalogyModel {
    fn target(&self, table: &Table, at: usize, run: &Run) -> FilledColumn {
        let (column, known) = (table.column(at), known_rows(table.column(at)));
        let slot = self.slots.partition_point(|slot| slot.column < at);
        let mut target = FilledColumn {
            slot,
            partners: if column.kind().is_label() { Vec::new() } else { self.partners(table, slot, &known) },
            typical: typical(column).unwrap_or(f64::NAN),
            row_weight: 0.5,
            corridor: None,
            accuracy: Default::default(),
            held_out: None,
        };
        let trials = (TABLE_TRIALS / self.slots.len()).clamp(COLUMN_TRIALS.0, COLUMN_TRIALS.1);
        let rows = sample(&known, trials, &mut run.stream("analogy trials", 0));
        let estimates =
            self.estimate(&target, rows.len(), |at, slot| self.donors.cell(rows[at], slot), |at| Some(rows[at]));
        if self.settings.basis == Basis::Both {
            target.row_weight = row_weight(&estimates, |at| self.donors.cell(rows[at], slot));
        }
        self.judge(&mut target, column, &gather(column.values(), &rows), &estimates);
        target
    }

    fn partners(&self, table: &Table, own: usize, known: &[usize]) -> Vec<Partner> {
        let rows = thinned(known, (ASSOCIATION_BUDGET / self.slots.len().pow(2)).clamp(50, 20_000));
        let values = gather(table.column(self.slots[own].column).values(), &rows);
        let others = (0..self.slots.len()).filter(|&slot| slot != own);
        let mut ranked: Vec<(usize, f64)> =
            others.map(|slot| (slot, association(table.column(self.slots[slot].column), &rows, &values))).collect();
        ranked.retain(|ranked| ranked.1 > 0.0);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let partner = |(slot, association): (usize, f64)| {
            let donors = if self.settings.full { known } else { &[] };
            Partner {
                slot,
                association,
                link: Link::over(donors.iter().map(|&row| (self.donors.cell(row, slot), self.donors.cell(row, own)))),
            }
        };
        ranked.into_iter().take(PARTNERS).map(partner).collect()
    }

    /// Sets the error, the corridor and the accuracy from the estimates of known cells.
    fn judge(&self, target: &mut FilledColumn, column: &Column, truths: &[f64], estimates: &[Estimates]) {
        let values: Vec<Option<f64>> = estimates.iter().map(|estimates| self.blend(target, estimates)).collect();
        let pairs = || truths.iter().copied().zip(values.iter().map(|value| value.unwrap_or(target.typical)));
        let baseline = error_of(column.kind(), truths.iter().map(|&truth| (truth, target.typical)));
        let held_out = error_of(column.kind(), pairs()).zip(baseline).filter(|_| truths.len() > 1);
        let promise = Promise::AtLeast { quality: self.quality, reliability: RELIABILITY };
        target.corridor = promise.half_width(pairs().map(|(truth, value)| truth - value));
        target.held_out = held_out.map(|(error, baseline)| {
            let relative_error = scores::held_out(column.kind(), pairs(), 0.0).and_then(|own| own.relative_error);
            HeldOut { error, baseline, cells: truths.len(), relative_error }
        });
        for (truth, estimate) in
            truths.iter().zip(estimates).filter_map(|(truth, estimates)| Some((truth, estimates.rows.as_ref()?)))
        {
            let (right, tried) = &mut target.accuracy[support_class(estimate.support)];
            (*right, *tried) = (*right + u32::from(estimate.value == *truth), *tried + 1);
        }
    }
}

/// The rows' share of the blend: each analogy weighs 1 / its squared mean squared error.
fn row_weight(estimates: &[Estimates], truth: impl Fn(usize) -> f64) -> f64 {
    let loss = |pick: fn(&Estimates) -> &Option<Estimate>| {
        let value = |estimates: &Estimates| pick(estimates).as_ref().map_or(0.0, |estimate| estimate.value);
        estimates.iter().enumerate().map(|(at, estimates)| (value(estimates) - truth(at)).powi(2)).sum::<f64>()
    };
    let weight = 1.0 / (1.0 + (loss(|both| &both.rows) / loss(|both| &both.columns)).powi(2));
    if weight.is_nan() { 0.5 } else { weight }
}
