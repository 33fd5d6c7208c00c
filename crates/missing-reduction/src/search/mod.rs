//! The search for one column's formula: the alpha-procedure in its two modes.

mod classic;
pub(crate) mod fit;
mod plainer;
mod refitting;
mod screen;
mod vocabulary;

use std::sync::OnceLock;

use missing_core::Table;

pub use classic::admissible_dimension;
pub(crate) use plainer::whole_powers;

use crate::formula::Formula;
use crate::rows::gather;
use crate::settings::Goal;
use crate::spread::median;
use fit::{Chosen, Fit, Response};
use refitting::Procedure;
use vocabulary::{Breadth, Lexicon};

/// Terms are chosen on this many rows at most.
pub(crate) const SEARCH_ROWS: usize = 2000;
/// With more predictors than this, a search takes short cuts.
const WIDE: usize = 100;
/// Among many rows some always cross the corridor's edge, long after the coefficients have settled.
const LONG_REFITS: usize = 3;

/// A column to explain, and what may explain it.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub table: &'a Table,
    pub target: usize,
    pub predictors: &'a [usize],
    pub goal: Goal,
}

/// What a formula must do without, so that rows with gaps can use it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limits<'a> {
    /// The columns to avoid.
    pub ban: &'a [usize],
    /// Stops at this many linear terms.
    pub short: Option<usize>,
}

/// A formula, and the number of terms that it was chosen from.
pub(crate) struct Found {
    pub formula: Formula,
    pub vocabulary: usize,
}

/// The search on one set of rows. All the formulas of a column share what it knows of them.
pub(crate) struct Search<'a> {
    task: Task<'a>,
    target: Response,
    lexicon: Lexicon<'a>,
    /// All the rows, if terms are chosen on a part of them.
    whole: Option<Refit<'a>>,
    /// The fit without limits, from which the others start.
    best: OnceLock<Option<Fit>>,
}

impl<'a> Search<'a> {
    /// All the rows know the target. If they are many, they must be in random order.
    pub fn new(task: Task<'a>, rows: &[usize]) -> Self {
        let sample = &rows[..rows.len().min(SEARCH_ROWS)];
        let target = task.target_on(sample);
        Self {
            task,
            lexicon: Lexicon::new(task.table, task.predictors, sample, &target.values),
            target,
            whole: (sample.len() < rows.len()).then(|| Refit::new(task, rows)),
            best: OnceLock::new(),
        }
    }

    /// Chooses terms and coefficients.
    pub fn run(&self, limits: Limits<'_>) -> Found {
        let vocabulary = self.lexicon.vocabulary(limits.ban, self.breadth(limits));
        let procedure = Procedure { target: &self.target, vocabulary: &vocabulary };
        let formula = match limits.short {
            Some(terms) => procedure.short(terms).as_ref().map(Fit::formula),
            None if self.task.goal.classic => classic::search(&self.target, &vocabulary, &self.task.goal),
            None => self.best().and_then(|best| procedure.avoiding(best, limits.ban)),
        };
        let formula = match (formula.filter(|formula| !formula.terms.is_empty()), &self.whole) {
            (None, _) => Formula::constant(median(&self.target.values)),
            (Some(formula), Some(whole)) => whole.of(formula, limits),
            (Some(formula), None) => formula,
        };
        Found { formula, vocabulary: vocabulary.size() }
    }

    fn breadth(&self, limits: Limits<'_>) -> Breadth {
        match limits.short {
            Some(_) if self.task.is_wide() => Breadth::BRIEF,
            None if self.task.is_wide() || self.task.goal.classic => Breadth::NARROW,
            _ => Breadth::FULL,
        }
    }

    fn best(&self) -> Option<&Fit> {
        let vocabulary = || self.lexicon.vocabulary(&[], self.breadth(Limits::default()));
        let search = || Procedure { target: &self.target, vocabulary: &vocabulary() }.best();
        self.best.get_or_init(search).as_ref()
    }
}

/// Rows on which the terms of a formula get new coefficients.
pub(crate) struct Refit<'a> {
    task: Task<'a>,
    rows: Vec<usize>,
    target: Response,
}

impl<'a> Refit<'a> {
    pub fn new(task: Task<'a>, rows: &[usize]) -> Self {
        // Rising rows are read from memory in order.
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        Self { task, target: Response { most_refits: LONG_REFITS, ..task.target_on(&rows) }, rows }
    }

    /// The formula of a search within these limits, refitted. The classic mode never refits.
    pub fn of(&self, formula: Formula, limits: Limits<'_>) -> Formula {
        if (self.task.goal.classic && limits.short.is_none()) || formula.terms.is_empty() {
            return formula;
        }
        let terms = formula.terms.iter().map(|(term, _)| Chosen::new(term.clone(), self.task.table, &self.rows));
        let fitted = formula.values(self.task.table, &self.rows);
        let residuals = self.target.values.iter().zip(fitted).map(|(value, fitted)| value - fitted).collect();
        self.target.refit(terms.collect(), residuals).map_or(formula, |fit| fit.formula())
    }
}

impl Task<'_> {
    pub fn is_wide(&self) -> bool {
        self.predictors.len() > WIDE
    }

    fn target_on(&self, rows: &[usize]) -> Response {
        let column = self.table.column(self.target);
        Response { rounding: plainer::rounding(column), ..Response::new(gather(column.values(), rows)) }
    }
}
