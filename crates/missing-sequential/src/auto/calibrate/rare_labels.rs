//! Picks among the rare labels of a column with many, which the other learners take for one class.
//!
//! It asks the nearest rows, weighing each variable by how much better it agrees between rows of
//! one label than between any two rows: the log likelihood ratios of record linkage (Fellegi and Sunter 1969).

use missing_numeric::encoding::Code;
use missing_numeric::neighbours::{Metric, Neighbour, Search, Term};
use serde::{Deserialize, Serialize};

use crate::auto::joint::{DonorPool, NEIGHBOURS};
use crate::auto::query::Query;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RareLabels {
    /// By variable, the weight of a difference and the cost of a donor that lacks the cell.
    weights: Vec<(f64, f64)>,
}

impl RareLabels {
    pub fn fit(pool: &DonorPool, variable: usize) -> Self {
        let donors = &pool.donors;
        let shuffled: Vec<usize> = (0..donors.rows()).filter(|&row| !donors.cell(row, variable).is_nan()).collect();
        let mut by_label = shuffled.clone();
        by_label.sort_by_key(|&row| donors.cell(row, variable) as usize);
        let alike: Vec<&[usize]> = by_label
            .windows(2)
            .filter(|pair| donors.cell(pair[0], variable) == donors.cell(pair[1], variable))
            .collect();
        let any: Vec<&[usize]> = shuffled.windows(2).collect();
        let weigh = |(other, code): (usize, &Code)| {
            let is_label = matches!(code, Code::Labels(_));
            let mean_cost = |pairs: &[&[usize]], prior: f64| {
                let steps = pairs
                    .iter()
                    .map(|pair| donors.cell(pair[0], other) - donors.cell(pair[1], other))
                    .filter(|step| !step.is_nan());
                let costs = steps.map(|step| if is_label { f64::from(step != 0.0) } else { step * step });
                let (sum, count) = costs.fold((prior, 1.0), |(sum, count), cost| (sum + cost, count + 1.0));
                sum / count
            };
            let apart = mean_cost(&any, 0.5);
            let within = mean_cost(&alike, apart);
            // The log likelihood ratio of "same label" against "any two rows".
            let weight = if is_label {
                ((1.0 - within) / within * apart / (1.0 - apart)).ln()
            } else {
                0.5 / within - 0.5 / apart
            };
            let weight = if other == variable { 0.0 } else { weight.max(1e-3) };
            (weight, weight * within + (weight * apart).ln_1p())
        };
        Self { weights: pool.encoding.codes.iter().enumerate().map(weigh).collect() }
    }

    /// For each row of the query, the label that the donors favour and its share of their vote.
    pub fn vote(&self, pool: &DonorPool, query: Query<'_>) -> Vec<Option<(f64, f64)>> {
        let search = |at: usize| {
            let mut probes = pool.probes(query.sample.row(query.rows[at]));
            for probe in &mut probes {
                (probe.weight, probe.absent) = self.weights[probe.column];
                probe.term = if probe.term == Term::Capped { Term::Squared } else { probe.term };
            }
            probes.retain(|probe| probe.column != query.variable);
            Search { probes, wanted: vec![query.variable], skip: query.sample.own_donor(query.rows[at]) }
        };
        let count = |_, _: &Search, lists: &[Vec<Neighbour>]| {
            let nearest = lists[0].first()?.distance;
            let ballots = || {
                lists[0]
                    .iter()
                    .map(|found| (pool.donors.cell(found.donor, query.variable), (nearest - found.distance).exp()))
            };
            let support = |label: f64| ballots().filter(|ballot| ballot.0 == label).map(|ballot| ballot.1).sum::<f64>();
            let best = ballots()
                .map(|ballot| (ballot.0, support(ballot.0)))
                .reduce(|best, next| if next.1 > best.1 { next } else { best })?;
            Some((best.0, best.1 / ballots().map(|ballot| ballot.1).sum::<f64>()))
        };
        pool.donors.search_each(query.rows.len(), Metric::sum(NEIGHBOURS), search, count)
    }

    pub fn is_sound(&self, variables: usize) -> bool {
        self.weights.len() == variables
    }
}
