//! A formula with its errors on rows that had no part in finding it, and the verdict on it.

use missing_core::Run;
use missing_numeric::folds::{Folds, sample, shuffled};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::formula::Formula;
use crate::search::{Found, Search};
use crate::spread::{gather, known_rows, last_digit, median, noise_floor};

const FOLDS: usize = 5;
/// Terms are chosen on this many rows at most. A longer column has rows to spare, so one search
/// does the work of the folds'.
const SEARCH_ROWS: usize = 2000;
/// Further rows would change neither coefficients nor corridor.
const MOST_ROWS: usize = 30_000;
/// Unless the user names a corridor, it must be at most this share of a blind guess's.
const USEFUL_RATIO: f64 = 0.8;

/// Whether a column has a formula that can be used. The first that fits applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Too few rows are known to promise any corridor.
    TooFewRows,
    /// No term explains the column.
    NoRegularity,
    /// The narrowest corridor is wider than the user's, or nearly as wide as a blind guess's.
    TooWide,
    /// The formula holds within its corridor.
    Found,
}

impl Verdict {
    /// The verdict in a few words.
    pub fn description(self) -> &'static str {
        match self {
            Self::TooFewRows => "too few rows",
            Self::NoRegularity => "no regularity",
            Self::TooWide => "too wide",
            Self::Found => "found",
        }
    }
}

/// A held-out value, with the formula's prediction and the blind guess.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub value: f64,
    pub predicted: f64,
    pub blind: f64,
}

pub(crate) struct Study {
    pub formula: Formula,
    pub vocabulary: usize,
    /// The rows from which the coefficients come.
    pub rows: Vec<usize>,
    pub trials: Vec<Trial>,
    pub corridor: Option<f64>,
    pub blind_corridor: Option<f64>,
    pub verdict: Verdict,
    /// The corridor is the arithmetic's own error.
    pub is_exact: bool,
    /// The corridor is within the column's last digit, and far below its spread.
    pub is_law: bool,
}

impl Study {
    pub fn of(search: Search<'_>, run: &Run) -> Self {
        let column = search.table.column(search.target);
        let mut stream = run.stream("formula rows", 0);
        let known = sample(&known_rows(column), MOST_ROWS, &mut stream);
        let order: Vec<usize> = shuffled(known.len(), &mut stream).into_iter().map(|at| known[at]).collect();
        let promise = search.goal.promise();
        let (found, rows, trials) = if search.goal.split {
            search.by_split(&order, promise.errors_needed().max(order.len() / 3))
        } else if order.len() >= SEARCH_ROWS {
            search.by_spare_rows(&order)
        } else {
            search.by_folds(&known, &Folds::deal(known.len(), FOLDS, &mut stream))
        };
        let Found { formula, vocabulary } = found;
        let floor = noise_floor(&gather(column.values(), &known));
        let corridor = promise.half_width(trials.iter().map(|trial| trial.value - trial.predicted));
        let blind_corridor = promise.half_width(trials.iter().map(|trial| trial.value - trial.blind));
        let (width, blind) = (corridor.unwrap_or(f64::INFINITY), blind_corridor.unwrap_or(0.0));
        let verdict = match corridor {
            None => Verdict::TooFewRows,
            _ if formula.terms.is_empty() => Verdict::NoRegularity,
            _ if width > search.goal.corridor.unwrap_or(USEFUL_RATIO * blind) => Verdict::TooWide,
            _ => Verdict::Found,
        };
        let is_exact = !formula.terms.is_empty() && width <= 3.0 * floor;
        let is_law = is_exact || (width <= 0.75 * last_digit(column) && width < 0.05 * blind);
        Self { formula, vocabulary, rows, trials, corridor, blind_corridor, verdict, is_exact, is_law }
    }
}

/// The formula, the rows that it was fitted on, and the held-out trials.
type Outcome = (Found, Vec<usize>, Vec<Trial>);

impl Search<'_> {
    fn by_folds(&self, known: &[usize], folds: &Folds) -> Outcome {
        let fold_trials = |fold: usize| {
            let rows = |positions: Vec<usize>| positions.into_iter().map(|at| known[at]).collect::<Vec<_>>();
            let (training, held_out) = folds.split(fold);
            let training = rows(training);
            self.trials(&self.run(&training).formula, &training, &rows(held_out))
        };
        let (found, trials) =
            rayon::join(|| self.run(known), || (0..folds.count()).into_par_iter().flat_map_iter(fold_trials).collect());
        (found, known.to_vec(), trials)
    }

    fn by_split(&self, order: &[usize], held_out: usize) -> Outcome {
        let (held_out, training) = order.split_at(if held_out < order.len() { held_out } else { 0 });
        let found = self.on_sample(training);
        let trials = self.trials(&found.formula, training, held_out);
        (found, training.to_vec(), trials)
    }

    fn by_spare_rows(&self, order: &[usize]) -> Outcome {
        let (found, _, trials) = self.by_split(order, order.len() / 2);
        (Found { formula: self.refit(&found.formula, order), ..found }, order.to_vec(), trials)
    }

    /// Chooses terms on the first of these shuffled rows, and fits them on all.
    pub(crate) fn on_sample(&self, rows: &[usize]) -> Found {
        let found = self.run(&rows[..rows.len().min(SEARCH_ROWS)]);
        if rows.len() > SEARCH_ROWS { Found { formula: self.refit(&found.formula, rows), ..found } } else { found }
    }

    fn trials(&self, formula: &Formula, training: &[usize], held_out: &[usize]) -> Vec<Trial> {
        let values = self.table.column(self.target).values();
        let blind = median(&gather(values, training));
        let trial =
            |&row: &usize| Some(Trial { value: values[row], predicted: formula.predict(self.table, row)?, blind });
        held_out.iter().filter_map(trial).collect()
    }
}
