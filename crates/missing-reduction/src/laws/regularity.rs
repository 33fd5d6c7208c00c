//! What is reported of one column's formula.

use missing_core::text::{counted, percent};
use serde::Serialize;

use super::curve::{Curve, CurvePoint};
use crate::formula::Formula;
use crate::search::fit::block_size;
use crate::search::{Limits, Task, admissible_dimension};
use crate::study::{Design, Verdict};
use crate::tidy::{tidy_formula, width_text};

const MOST_FIT_POINTS: usize = 600;

/// A term with its coefficient in full precision.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TermReport {
    /// The term, such as `price·quantity`.
    pub term: String,
    /// Its coefficient.
    pub coefficient: f64,
}

/// One column's formula, its corridor and the verdict on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Regularity {
    /// The column that is explained.
    pub column: String,
    /// Whether the formula can be used.
    pub verdict: Verdict,
    /// The right-hand side, rounded for reading.
    pub formula: String,
    /// The formula's terms.
    pub terms: Vec<TermReport>,
    /// Its constant in full precision.
    pub intercept: f64,
    /// The columns that it uses.
    pub inputs: Vec<String>,
    /// The narrowest half-width that keeps the promise.
    pub corridor: Option<f64>,
    /// The same for a blind guess, the median.
    pub blind_corridor: Option<f64>,
    /// Whether the corridor is only the arithmetic's own error.
    pub exact: bool,
    /// Whether the formula holds to the last digit that the column is written with.
    pub to_rounding: bool,
    /// The rows that it was fitted on.
    pub rows: usize,
    /// The held-out rows that the corridor comes from.
    pub held_out_rows: usize,
    /// The held-out rows that any corridor needs.
    pub rows_needed: usize,
    /// The number of terms that the paper's bound allows on these rows.
    pub admissible_dimension: usize,
    /// The share of misses by the paper's bound. It is only indicative.
    pub indicative_error: f64,
    /// What can be had at the corridor that the user asked for.
    pub requested: Option<CurvePoint>,
    /// The corridor at which the formula gains most over the blind guess. It is advice only.
    pub optimum: Option<CurvePoint>,
    /// The quality curve, by rising half-width.
    pub curve: Vec<CurvePoint>,
    /// The other columns' formulas that say the same, or come as near to it as their terms allow.
    pub equivalents: Vec<Regularity>,
    /// Some held-out `(prediction, value)` pairs.
    #[serde(skip)]
    pub fit: Vec<(f64, f64)>,
    /// The formula in a form that can be evaluated.
    #[serde(skip)]
    pub function: Formula,
}

impl Regularity {
    pub(super) fn new(design: &Design<'_>) -> Self {
        let Task { table, target, goal, .. } = design.task;
        let study = design.study(Limits::default());
        let curve = Curve::new(&study.trials, goal.reliability);
        let rows = block_size(&study.formula.values(table, &design.rows));
        let choices = study.formula.terms.len() as f64 * (study.vocabulary.max(1) as f64).ln();
        let fit = study.trials.iter().step_by(study.trials.len().div_ceil(MOST_FIT_POINTS).max(1));
        Self {
            column: table.column(target).name().into(),
            verdict: study.verdict,
            formula: tidy_formula(&study.formula, table, target, &design.rows).text(table),
            terms: (study.formula.terms.iter())
                .map(|(term, coefficient)| TermReport {
                    term: term.text("1", |at| table.column(at).spec()),
                    coefficient: *coefficient,
                })
                .collect(),
            intercept: study.formula.intercept,
            inputs: study.formula.columns().into_iter().map(|at| table.column(at).name().into()).collect(),
            corridor: study.corridor,
            blind_corridor: study.blind_corridor,
            exact: study.is_exact,
            to_rounding: study.is_law,
            rows,
            held_out_rows: study.trials.len(),
            rows_needed: goal.promise().errors_needed(),
            admissible_dimension: admissible_dimension(rows, study.vocabulary, goal.quality, goal.reliability),
            indicative_error: ((choices - (1.0 - goal.reliability).ln()) / rows as f64).min(1.0),
            requested: goal.corridor.and_then(|corridor| curve.at(corridor)),
            optimum: curve.optimum(),
            curve: if study.formula.terms.is_empty() { Vec::new() } else { curve.points() },
            equivalents: Vec::new(),
            fit: fit.map(|trial| (trial.predicted, trial.value)).collect(),
            function: study.formula,
        }
    }

    /// The corridor as a share of the blind guess's.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.corridor? / self.blind_corridor?).filter(|ratio| ratio.is_finite())
    }

    /// The formula with its corridor, such as `s4 = s1/s3 ± 0.46`.
    pub fn equation(&self) -> String {
        let corridor = self.corridor.filter(|_| !self.exact).map(|width| format!(" ± {}", width_text(width)));
        format!("{} = {}{}", self.column, self.formula, corridor.unwrap_or_default())
    }

    /// What the dimension bound says of the formula, in words without a full stop.
    pub fn bound(&self) -> String {
        let (allowed, misses) = (counted(self.admissible_dimension, "term"), percent(self.indicative_error));
        format!("the dimension bound allows {allowed} on these rows, and puts the misses at {misses} at most")
    }

    /// What the verdict means for this column, in a sentence without a full stop.
    pub fn explanation(&self) -> String {
        let [width, blind] =
            [self.corridor, self.blind_corridor].map(|width| width.map(width_text).unwrap_or_default());
        match (self.verdict, self.requested) {
            (Verdict::TooFewRows, _) => {
                format!(
                    "a corridor needs {}, and there are {}",
                    counted(self.rows_needed, "held-out row"),
                    self.held_out_rows
                )
            }
            (Verdict::NoRegularity, _) => format!("no formula beats the median, which holds within ± {blind}"),
            (Verdict::TooWide, Some(asked)) => format!(
                "± {} holds only {} of values for sure; the narrowest corridor is ± {width}, and a blind guess needs ± {blind}",
                asked.corridor,
                percent(asked.quality)
            ),
            (Verdict::TooWide, None) => {
                format!("the narrowest corridor is ± {width}, and a blind guess needs only ± {blind}")
            }
            (Verdict::Found, _) if self.exact => "exact".into(),
            (Verdict::Found, _) if self.to_rounding => "exact to the column's last digit".into(),
            (Verdict::Found, _) => format!("a blind guess needs ± {blind}"),
        }
    }
}
