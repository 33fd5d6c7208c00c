//! The search for one column's formula: the alpha-procedure in its two modes.

mod classic;
pub(crate) mod fit;
mod refitting;
mod screen;
mod vocabulary;

use missing_core::Table;

pub use classic::admissible_dimension;

use crate::formula::Formula;
use crate::settings::Goal;
use crate::spread::{gather, median};
use crate::term::Term;
use fit::{Chosen, Target};
use vocabulary::{Breadth, Vocabulary};

/// A column to explain, and what may explain it.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub table: &'a Table,
    pub target: usize,
    pub predictors: &'a [usize],
    pub goal: Goal,
    /// Stops at this many linear terms, for a formula that rows with many gaps can use.
    pub short: Option<usize>,
}

/// A formula, and the number of terms that it was chosen from.
pub(crate) struct Found {
    pub formula: Formula,
    pub vocabulary: usize,
}

impl Search<'_> {
    /// Chooses terms and coefficients on these rows, all of which know the target.
    pub fn run(&self, rows: &[usize]) -> Found {
        let target = self.target_on(rows);
        let breadth = if self.goal.classic || self.predictors.len() > 100 { Breadth::Narrow } else { Breadth::Full };
        let vocabulary = Vocabulary::new(self.table, self.predictors, rows, &target.values, breadth);
        let formula = if self.goal.classic {
            classic::search(&target, &vocabulary, &self.goal)
        } else {
            refitting::search(&target, &vocabulary, self.short)
        };
        let formula = formula.filter(|formula| !formula.terms.is_empty());
        Found {
            formula: formula.unwrap_or_else(|| Formula::constant(median(&target.values))),
            vocabulary: vocabulary.size(),
        }
    }

    /// The same terms with coefficients from these rows. The classic mode never refits.
    pub fn refit(&self, formula: &Formula, rows: &[usize]) -> Formula {
        if self.goal.classic || formula.terms.is_empty() {
            return formula.clone();
        }
        let target = self.target_on(rows);
        let chosen = |(term, _): &(Term, f64)| {
            let values = rows.iter().map(|&row| term.value(|column| self.table.column(column).values()[row]));
            Chosen { term: term.clone(), values: values.collect() }
        };
        let residual =
            |(&row, value): (&usize, &f64)| formula.predict(self.table, row).map_or(f64::NAN, |fitted| value - fitted);
        let residuals = rows.iter().zip(&target.values).map(residual).collect();
        target
            .refit(formula.terms.iter().map(chosen).collect(), residuals)
            .map_or_else(|| formula.clone(), |fit| fit.formula())
    }

    fn target_on(&self, rows: &[usize]) -> Target {
        Target::new(gather(self.table.column(self.target).values(), rows))
    }
}
