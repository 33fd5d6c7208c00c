//! A formula with its errors on rows that had no part in finding it, and the verdict on it.

use missing_core::Run;
use missing_numeric::folds::{Folds, sample, shuffled};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::formula::{Formula, sorted_set};
use crate::rows::{gather, known_rows};
use crate::search::{Found, Limits, Refit, SEARCH_ROWS, Search, Task};
use crate::spread::{last_digit, median, noise_floor};

const FOLDS: usize = 5;
/// Each fold costs a search, so a wide table gets fewer, given this many rows.
const WIDE_FOLDS: usize = 3;
const ROWS_FOR_WIDE_FOLDS: usize = 300;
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
    pub trials: Vec<Trial>,
    pub corridor: Option<f64>,
    pub blind_corridor: Option<f64>,
    pub verdict: Verdict,
    /// The corridor is the arithmetic's own error.
    pub is_exact: bool,
    /// The corridor is within the column's last digit, and far below its spread.
    pub is_law: bool,
}

/// The rows of a column, dealt into those that find formulas and those that try them.
pub(crate) struct Design<'a> {
    pub task: Task<'a>,
    /// The rows from which the coefficients come, rising.
    pub rows: Vec<usize>,
    scheme: Scheme<'a>,
    floor: f64,
}

enum Scheme<'a> {
    /// The formula is found on all rows, and each fold tries one that was found without it.
    Folds(Search<'a>, Vec<Part<'a>>),
    /// The formula is the one that was tried.
    Split(Part<'a>),
    /// A long column has rows to spare, so one search does the work of the folds'. Its formula is
    /// then refitted on all rows.
    SpareRows(Part<'a>, Refit<'a>),
}

/// A search, and the rows that it has not seen.
struct Part<'a> {
    task: Task<'a>,
    search: Search<'a>,
    held_out: Vec<usize>,
    blind: f64,
}

impl<'a> Design<'a> {
    pub fn new(task: Task<'a>, run: &Run) -> Self {
        let column = task.table.column(task.target);
        let mut stream = run.stream("formula rows", 0);
        let mut rows = sample(&known_rows(column), MOST_ROWS, &mut stream);
        let floor = noise_floor(&gather(column.values(), &rows));
        let at_positions = |positions: Vec<usize>| positions.into_iter().map(|at| rows[at]).collect::<Vec<_>>();
        let order = at_positions(shuffled(rows.len(), &mut stream));
        let split = |held_out: usize| order.split_at(if held_out < order.len() { held_out } else { 0 });
        let scheme = if task.goal.split {
            let (held_out, training) = split(task.goal.promise().errors_needed().max(order.len() / 3));
            rows = sorted_set(training.iter().copied());
            Scheme::Split(Part::new(task, training, held_out))
        } else if order.len() >= SEARCH_ROWS {
            let (held_out, training) = split(order.len() / 2);
            Scheme::SpareRows(Part::new(task, training, held_out), Refit::new(task, &rows))
        } else {
            let count = if task.is_wide() && rows.len() >= ROWS_FOR_WIDE_FOLDS { WIDE_FOLDS } else { FOLDS };
            let folds = Folds::deal(rows.len(), count, &mut stream);
            let part = |fold: usize| {
                let (training, held_out) = folds.split(fold);
                Part::new(task, &at_positions(training), &at_positions(held_out))
            };
            Scheme::Folds(Search::new(task, &rows), (0..folds.count()).map(part).collect())
        };
        Self { task, rows, scheme, floor }
    }

    pub fn study(&self, limits: Limits<'_>) -> Study {
        let (Found { formula, vocabulary }, trials) = self.find(limits);
        let (column, goal) = (self.task.table.column(self.task.target), self.task.goal);
        let promise = goal.promise();
        let corridor = promise.half_width(trials.iter().map(|trial| trial.value - trial.predicted));
        let blind_corridor = promise.half_width(trials.iter().map(|trial| trial.value - trial.blind));
        let (width, blind) = (corridor.unwrap_or(f64::INFINITY), blind_corridor.unwrap_or(0.0));
        let verdict = match corridor {
            None => Verdict::TooFewRows,
            _ if formula.terms.is_empty() => Verdict::NoRegularity,
            _ if width > goal.corridor.unwrap_or(USEFUL_RATIO * blind) => Verdict::TooWide,
            _ => Verdict::Found,
        };
        let is_exact = !formula.terms.is_empty() && width <= 3.0 * self.floor;
        let is_law = is_exact || (width <= 0.75 * last_digit(column) && width < 0.05 * blind);
        Study { formula, vocabulary, trials, corridor, blind_corridor, verdict, is_exact, is_law }
    }

    fn find(&self, limits: Limits<'_>) -> (Found, Vec<Trial>) {
        match &self.scheme {
            Scheme::Folds(whole, folds) => rayon::join(
                || whole.run(limits),
                || folds.par_iter().flat_map_iter(|fold| fold.find(limits).1).collect(),
            ),
            Scheme::Split(part) => part.find(limits),
            Scheme::SpareRows(part, whole) => {
                let (found, trials) = part.find(limits);
                (Found { formula: whole.of(found.formula, limits), ..found }, trials)
            }
        }
    }
}

impl<'a> Part<'a> {
    fn new(task: Task<'a>, training: &[usize], held_out: &[usize]) -> Self {
        Self {
            task,
            search: Search::new(task, training),
            held_out: sorted_set(held_out.iter().copied()),
            blind: median(&gather(task.table.column(task.target).values(), training)),
        }
    }

    fn find(&self, limits: Limits<'_>) -> (Found, Vec<Trial>) {
        let found = self.search.run(limits);
        let values = self.task.table.column(self.task.target).values();
        let trials = (self.held_out.iter().zip(found.formula.values(self.task.table, &self.held_out)))
            .filter(|(_, predicted)| !predicted.is_nan())
            .map(|(&row, predicted)| Trial { value: values[row], predicted, blind: self.blind });
        (found, trials.collect())
    }
}
