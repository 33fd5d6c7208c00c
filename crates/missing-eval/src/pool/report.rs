//! Pools a regression over copies, beside its complete-case fit.

use std::collections::BTreeSet;

use missing_core::text::{counted, listed};
use missing_core::{Error, Fills, Kind, Note, NoteKind, Result, Run};
use missing_numeric::convergence::Convergence;
use missing_numeric::statistics::tally;
use rayon::prelude::*;
use serde::Serialize;

use super::coding::sorted_codes;
use super::regression::Fit;
use super::rules::check_confidence;
use super::{Estimate, Family, Pooled, Regression, rubin};

/// Above this fraction of missing information, a result is mostly the imputation model's.
const HIGH_FMI: f64 = 0.5;
/// The copies whose draws a report keeps for plots.
const SHOWN_COPIES: usize = 5;

/// One coefficient.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PooledTerm {
    /// Its name, such as `age`, `sex[male]` or `age:sex[male]`.
    pub term: String,
    /// Its estimate over the copies.
    #[serde(flatten)]
    pub pooled: Pooled,
    /// Its estimate from the complete rows alone, if they give one.
    pub complete_case: Option<Estimate>,
    /// Its pooled estimate before the draws were shifted, if they were.
    pub unshifted: Option<Estimate>,
}

/// The known and the drawn values of a column.
#[derive(Clone, Debug, PartialEq)]
pub struct DrawnColumn {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Its labels by code.
    pub labels: Vec<String>,
    /// Its known values.
    pub known: Vec<f64>,
    /// The draws of the first few copies.
    pub draws: Vec<Vec<f64>>,
}

/// A regression with the uncertainty of the gaps in its errors.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PoolReport {
    /// The outcome's column.
    pub outcome: String,
    /// The kind of regression.
    pub family: Family,
    /// For a logistic regression, the value whose log odds are modelled.
    pub event: Option<String>,
    /// The rows that were analysed.
    pub rows: usize,
    /// Those of them that have no gap in the formula's columns.
    pub complete_rows: usize,
    /// The number of copies; 0 if there was nothing to draw.
    pub copies: usize,
    /// The share of such intervals that hold the true value.
    pub confidence: f64,
    /// The intercept, and each coefficient that can be estimated.
    pub terms: Vec<PooledTerm>,
    /// For each column of labels, the one that the others are compared with.
    pub references: Vec<(String, String)>,
    /// The method that drew the copies.
    pub method: Option<String>,
    /// The amounts that were added to the draws of some columns.
    pub shifts: Vec<(String, f64)>,
    /// How the chains behind the copies moved.
    pub convergence: Option<Convergence>,
    /// The columns of the formula that were drawn.
    #[serde(skip)]
    pub drawn: Vec<DrawnColumn>,
    /// What was set aside, and cautions.
    pub notes: Vec<Note>,
}

impl Regression<'_> {
    /// Fits every copy and pools the coefficients. A formula without gaps needs no copies.
    pub fn pool(&self, copies: &[Fills], confidence: f64, run: &Run) -> Result<PoolReport> {
        check_confidence(confidence)?;
        let (as_it_is, has_gaps) = ([Fills::default()], self.complete.len() < self.rows.len());
        if has_gaps && copies.len() < 2 {
            return Err(Error::parameter("copies", "2 or more", copies.len()));
        }
        let (kept, fits) = self.fit_all(if has_gaps { copies } else { &as_it_is }, run)?;
        let complete = self.fit_complete_cases(&kept)?;
        let names = ["(Intercept)"].into_iter().chain(kept.iter().map(|&at| self.coefficients[at].name.as_str()));
        let term = |(at, name): (usize, &str)| {
            let single =
                |fit: &Fit| Estimate::new(fit.estimates[at], fit.variances[at], self.single_freedom(fit), confidence);
            let (estimates, variances): (Vec<f64>, Vec<f64>) =
                fits.iter().map(|fit| (fit.estimates[at], fit.variances[at])).unzip();
            let pooled = match &fits[..] {
                [only] => Pooled {
                    result: Estimate { df: only.freedom as f64, ..single(only) },
                    fmi: 0.0,
                    within: variances[0],
                    between: 0.0,
                },
                _ => rubin(&estimates, &variances, fits[0].freedom as f64, confidence)?,
            };
            let complete = complete.as_ref().filter(|fit| !fit.set_aside.contains(&at.wrapping_sub(1)));
            Ok(PooledTerm { term: name.into(), pooled, complete_case: complete.map(single), unshifted: None })
        };
        let terms: Vec<PooledTerm> = names.enumerate().map(term).collect::<Result<_>>()?;
        let outcome = self.table.column(self.formula.outcome);
        Ok(PoolReport {
            outcome: outcome.name().into(),
            family: self.family,
            event: self.event.map(|event| outcome.text_of(event)),
            rows: self.rows.len(),
            complete_rows: self.complete.len(),
            copies: if has_gaps { copies.len() } else { 0 },
            confidence,
            references: self.references(),
            method: None,
            shifts: Vec::new(),
            convergence: None,
            drawn: self.drawn(copies),
            notes: [self.notes_on_fits(&kept, &fits, complete.as_ref()), self.notes_on_result(&terms)].concat(),
            terms,
        })
    }

    /// Fits the coefficients that every copy can estimate, so that they mean the same in all.
    fn fit_all(&self, copies: &[Fills], run: &Run) -> Result<(Vec<usize>, Vec<Fit>)> {
        let mut kept = Vec::from_iter(0..self.coefficients.len());
        loop {
            let stage = run.stage("fitting copies", copies.len());
            let fit = |copy| {
                let overflow =
                    || Error::TooLarge("the formula's values are too large to fit; rescale its columns".into());
                stage.advance(1).and_then(|()| self.fit(copy, &self.rows, &kept)?.ok_or_else(overflow))
            };
            let fits: Vec<Fit> = copies.par_iter().map(fit).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
            let lost: BTreeSet<usize> = fits.iter().flat_map(|fit| &fit.set_aside).map(|&at| kept[at]).collect();
            if lost.is_empty() {
                return Ok((kept, fits));
            }
            kept.retain(|at| !lost.contains(at));
        }
    }

    /// `None` if the complete rows give no fit whose coefficients mean what the pooled ones do.
    fn fit_complete_cases(&self, kept: &[usize]) -> Result<Option<Fit>> {
        let cells: Vec<Vec<f64>> = self.table.columns().iter().map(|column| column.values().to_vec()).collect();
        let is_absent = |&at: &usize| {
            let mut column = Vec::new();
            self.design(&[kept[at]]).matrix(&cells, &self.complete, &mut column);
            column.iter().all(|&cell| cell == 0.0)
        };
        Ok(self.fit(&Fills::default(), &self.complete, kept)?.filter(|fit| fit.set_aside.iter().all(is_absent)))
    }

    /// A single fit with a known dispersion is tested by the normal distribution.
    fn single_freedom(&self, fit: &Fit) -> f64 {
        if self.family.model().estimates_dispersion() { fit.freedom as f64 } else { f64::INFINITY }
    }

    fn references(&self) -> Vec<(String, String)> {
        let columns = self.formula.columns().into_iter().skip(1).map(|index| self.table.column(index));
        columns
            .filter_map(|column| Some((column.name().into(), column.text_of(*sorted_codes(column).first()?))))
            .collect()
    }

    fn drawn(&self, copies: &[Fills]) -> Vec<DrawnColumn> {
        let of_column = |index: usize| {
            let column = self.table.column(index);
            let draws = copies.iter().take(SHOWN_COPIES).filter_map(|copy| copy.column(index));
            (column.gap_count() > 0).then(|| DrawnColumn {
                name: column.name().into(),
                kind: column.kind(),
                labels: column.levels().to_vec(),
                known: column.known().map(|cell| cell.1).collect(),
                draws: draws.map(|fills| fills.fills.iter().map(|fill| fill.value).collect()).collect(),
            })
        };
        self.formula.columns().into_iter().filter_map(of_column).collect()
    }

    fn notes_on_fits(&self, kept: &[usize], fits: &[Fit], complete: Option<&Fit>) -> Vec<Note> {
        let lost = (0..self.coefficients.len()).filter(|at| !kept.contains(at));
        let lost: Vec<&str> = lost.map(|at| self.coefficients[at].name.as_str()).collect();
        let (unusable, separated) =
            (self.table.height() - self.rows.len(), fits.iter().filter(|fit| fit.separated).count());
        let firth = |place: String| {
            format!("the terms separate the outcome perfectly in {place}, so Firth's penalised estimate is used there")
        };
        let notes = [
            (
                !lost.is_empty(),
                NoteKind::SetAside,
                format!("left out of the model, as constant or a combination of earlier terms: {}", listed(&lost, 12)),
            ),
            (
                unusable > 0,
                NoteKind::SetAside,
                format!("{} left out, for a cell that is neither a usable value nor a gap", counted(unusable, "row")),
            ),
            (
                separated > 0 && fits.len() > 1,
                NoteKind::Caution,
                firth(format!("{separated} of the {} copies", fits.len())),
            ),
            (complete.is_some_and(|fit| fit.separated), NoteKind::Caution, firth("the complete rows".into())),
            (
                complete.is_none(),
                NoteKind::SetAside,
                "the complete rows are too few, or too alike, for a fit of their own".into(),
            ),
        ];
        notes.into_iter().filter(|note| note.0).map(|(_, kind, text)| Note::table(kind, text)).collect()
    }

    fn notes_on_result(&self, terms: &[PooledTerm]) -> Vec<Note> {
        let outcome = self.table.column(self.formula.outcome);
        let uncertain: Vec<&str> = terms
            .iter()
            .filter(|term| term.pooled.fmi > HIGH_FMI && term.pooled.between > 0.0)
            .map(|term| term.term.as_str())
            .collect();
        let mut notes = Vec::new();
        if !uncertain.is_empty() {
            let text = format!(
                "over half of the information on {} is missing, so the result leans on the imputation model",
                listed(&uncertain, 6)
            );
            notes.push(Note::table(NoteKind::Caution, text));
        }
        if self.family == Family::Gaussian && tally(outcome.values()).len() == 2 {
            notes.push(Note::column(
                NoteKind::Suggestion,
                outcome.name(),
                "has two values; the family binomial fits a logistic regression",
            ));
        }
        notes
    }
}
