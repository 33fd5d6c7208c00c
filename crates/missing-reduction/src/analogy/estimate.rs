//! The two estimates of a cell: from its nearest rows and from its nearest columns.

use missing_numeric::neighbours::{Metric, Neighbour, Probe, Search, Term};

use super::link::{EXACT, Link};
use super::{AnalogyModel, Basis, FilledColumn};

const ROW_ANALOGUES: usize = 10;
const COLUMN_ANALOGUES: usize = 3;
/// A partial analogy compares rows on this many columns, and columns on this many rows.
const COMPETENT_COLUMNS: usize = 5;
const COMPETENT_ROWS: usize = 40;
/// The squared distance of unequal labels, and of a cell that the donor lacks: that of two
/// random standardised numbers.
const UNLIKE: f64 = 2.0;

/// A standardised value or a label's code, and the analogues that gave it, nearest first.
pub(super) struct Estimate {
    pub value: f64,
    pub analogues: Vec<usize>,
    /// For a label, its share of the vote.
    pub support: f64,
    pub is_exact: bool,
}

#[derive(Default)]
pub(super) struct Estimates {
    pub rows: Option<Estimate>,
    pub columns: Option<Estimate>,
}

impl AnalogyModel {
    /// Estimates the target in `count` rows, whose cells by slot are `cell(row, slot)`. `own`
    /// names the donor that a row is itself.
    pub(super) fn estimate(
        &self,
        target: &FilledColumn,
        count: usize,
        cell: impl Fn(usize, usize) -> f64 + Sync,
        own: impl Fn(usize) -> Option<usize> + Sync,
    ) -> Vec<Estimates> {
        let is_label = self.slots[target.slot].is_label;
        let by_rows = is_label || self.settings.basis != Basis::Columns;
        let by_columns = !is_label && self.settings.basis != Basis::Rows;
        let analogues = if by_rows { self.settings.neighbors.unwrap_or(ROW_ANALOGUES) } else { 0 };
        let competent = if by_columns && !self.settings.full { COMPETENT_ROWS } else { 0 };
        let search = |row: usize| {
            let probes = self.probes(target, |slot| cell(row, slot));
            Search { wanted: if probes.is_empty() { Vec::new() } else { vec![target.slot] }, probes, skip: own(row) }
        };
        let use_found = |row: usize, search: &Search, found: &[Vec<Neighbour>]| {
            let nearest = |most: usize| found.first().map_or(&[][..], |all| &all[..most.min(all.len())]);
            let columns = || self.by_columns(target, nearest(competent), |slot| cell(row, slot), search.skip);
            Estimates { rows: self.by_rows(target, nearest(analogues)), columns: by_columns.then(columns).flatten() }
        };
        self.donors.search_each(count, Metric::sum(analogues.max(competent)), search, use_found)
    }

    /// The cells to compare, with weights that sum to 1.
    fn probes(&self, target: &FilledColumn, cell: impl Fn(usize) -> f64) -> Vec<Probe> {
        let is_known = |&(slot, _): &(usize, f64)| !cell(slot).is_nan();
        let compared: Vec<(usize, f64)> = if self.settings.full || self.slots[target.slot].is_label {
            (0..self.slots.len()).filter(|&slot| slot != target.slot).map(|slot| (slot, 1.0)).filter(is_known).collect()
        } else {
            let ranked = target.partners.iter().map(|partner| (partner.slot, partner.association));
            ranked.filter(is_known).take(COMPETENT_COLUMNS).collect()
        };
        let total: f64 = compared.iter().map(|compared| compared.1).sum();
        let probe = |(slot, weight): (usize, f64)| {
            let (term, factor) = if self.slots[slot].is_label { (Term::Unequal, UNLIKE) } else { (Term::Squared, 1.0) };
            Probe {
                column: slot,
                value: cell(slot),
                term,
                weight: factor * weight / total,
                absent: UNLIKE * weight / total,
            }
        };
        compared.into_iter().map(probe).collect()
    }

    fn by_rows(&self, target: &FilledColumn, nearest: &[Neighbour]) -> Option<Estimate> {
        let weighted = || {
            nearest.iter().map(|near| (self.donors.cell(near.donor, target.slot), (near.distance.sqrt() + 0.1).recip()))
        };
        let total: f64 = weighted().map(|(_, weight)| weight).sum();
        let (value, support) = if self.slots[target.slot].is_label {
            vote(weighted())?
        } else {
            (weighted().map(|(value, weight)| value * (weight / total)).reduce(|sum, part| sum + part)?, total)
        };
        Some(Estimate {
            value,
            analogues: nearest.iter().map(|near| near.donor).collect(),
            support: support / total,
            is_exact: false,
        })
    }

    fn by_columns(
        &self,
        target: &FilledColumn,
        competent: &[Neighbour],
        cell: impl Fn(usize) -> f64,
        own: Option<usize>,
    ) -> Option<Estimate> {
        let mut lines = Vec::new();
        for partner in target.partners.iter().filter(|partner| !self.slots[partner.slot].is_label) {
            let pair = |donor: usize| (self.donors.cell(donor, partner.slot), self.donors.cell(donor, target.slot));
            let link = match (self.settings.full, own) {
                (true, Some(own)) => partner.link.with(pair(own), -1.0),
                (true, None) => partner.link,
                (false, _) => Link::over(competent.iter().map(|near| pair(near.donor))),
            };
            lines.extend(link.predict(cell(partner.slot)).map(|(value, variance)| (variance, value, partner.slot)));
        }
        lines.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
        lines.truncate(self.settings.neighbors.unwrap_or(COLUMN_ANALOGUES));
        let least = lines.first()?.0;
        let weighted = || lines.iter().map(|&(variance, value, _)| (value, (least / variance).powi(2)));
        let value = weighted().map(|(value, weight)| value * weight).sum::<f64>()
            / weighted().map(|(_, weight)| weight).sum::<f64>();
        Some(Estimate {
            value,
            analogues: lines.iter().map(|line| line.2).collect(),
            support: 1.0,
            is_exact: least <= EXACT,
        })
    }
}

/// The label of most weight, and that weight; a tie goes to the nearer donor's.
fn vote(votes: impl Iterator<Item = (f64, f64)>) -> Option<(f64, f64)> {
    let mut totals: Vec<(f64, f64)> = Vec::new();
    for (label, weight) in votes {
        match totals.iter_mut().find(|total| total.0 == label) {
            Some(total) => total.1 += weight,
            None => totals.push((label, weight)),
        }
    }
    totals.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best })
}
