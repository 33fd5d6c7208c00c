//! Single classification trees on exact cuts, which keep the gaps in place: C4.5, CART and MIA.

mod gain_ratio;
mod gini;
mod groups;
mod impurity;
mod prune;
mod ranks;
mod rows;
mod split;
mod splitter;
mod surrogate;
mod walk;

use std::f64::consts::LN_2;

use missing_core::{Error, Result, Run, Table};
use rayon::prelude::*;

pub use ranks::{cut_between, ranks};
use rows::Training;
pub use split::{Branches, ClassTree, GapRoute, Question, Split, Surrogate, Tally};
use splitter::Grower;
pub use walk::Visit;

/// No leaf has more tests above it.
pub const MOST_DEPTH: usize = 100;
/// With fewer rows, cross-validation cannot tell a good tree from none.
pub const FEWEST_ROWS_TO_VALIDATE: usize = 30;
/// So many held-out rows judge a tree's size well enough. A longer table is cut into 5 folds in
/// place of 10, and only as many of them are tried as hold that many rows.
const ENOUGH_HELD_OUT: usize = 4000;

/// How a row passes a node whose column it lacks. Each way comes with its own choice of splits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routing {
    /// C4.5: it goes down every branch with a share of its weight. Splits are chosen by gain ratio,
    /// with a branch for each label.
    Fractions,
    /// CART: it answers the most similar question on another column. Splits are two-way, by Gini's impurity.
    Surrogates,
    /// MIA: gaps go to the side where they did best in training, or form a branch of their own.
    /// Splits are as for CART.
    Incorporated,
}

/// How a full tree is cut back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pruning {
    /// C4.5's: a branch stays if the upper confidence limit of its errors is below a leaf's.
    Pessimistic,
    /// CART's: each leaf has a price, which cross-validation on the training rows chooses. With fewer
    /// than [`FEWEST_ROWS_TO_VALIDATE`] rows the price is 0.
    CrossValidated,
    /// Each leaf must save this share of the errors of the root, like rpart's `cp`. At 0, only
    /// branches that save no error at all are removed.
    Complexity(f64),
}

/// The settings of a single classification tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExactCuts {
    /// How gaps are routed and splits are chosen.
    pub routing: Routing,
    /// How the tree is cut back.
    pub pruning: Pruning,
    /// The fewest rows that two branches of a split must each get; 2 by default.
    pub smallest_leaf: usize,
    /// The most tests above a leaf; [`MOST_DEPTH`] by default and at most.
    pub depth: usize,
}

/// What C4.5 makes of one column at the root, in bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gain {
    /// The column, as an index into the table.
    pub column: usize,
    /// The fall in entropy among the rows that know it, times their share.
    pub gain: f64,
    /// The entropy of the branches, with the gaps as one more.
    pub split_information: f64,
}

impl ExactCuts {
    /// The usual settings of a way of routing.
    pub fn new(routing: Routing) -> Self {
        let pruning = if routing == Routing::Fractions { Pruning::Pessimistic } else { Pruning::CrossValidated };
        Self { routing, pruning, smallest_leaf: 2, depth: MOST_DEPTH }
    }

    /// Refuses settings outside their range.
    pub fn check(&self) -> Result<()> {
        match self.pruning {
            _ if self.smallest_leaf == 0 => Err(Error::parameter("the smallest leaf", "at least 1 row", 0)),
            _ if !(1..=MOST_DEPTH).contains(&self.depth) => {
                Err(Error::parameter("the depth", &format!("from 1 to {MOST_DEPTH}"), self.depth))
            }
            Pruning::Complexity(share) if !(0.0..=1.0).contains(&share) => {
                Err(Error::parameter("the complexity", "from 0 to 1", share))
            }
            _ => Ok(()),
        }
    }

    /// Grows and prunes a tree that predicts `classes`, one for each row, from the table's predictors.
    pub fn fit(&self, table: &Table, classes: &[u32], run: &Run) -> Result<ClassTree> {
        let training = self.training(table, classes)?;
        if self.pruning == Pruning::CrossValidated && classes.len() >= FEWEST_ROWS_TO_VALIDATE {
            return self.cross_validated(&training, run);
        }
        let stage = run.stage("growing the tree", classes.len());
        let tree = Grower::new(&training, *self, true).grow(training.rows_where(|_| true), &stage)?;
        let stays = match self.pruning {
            Pruning::Pessimistic => prune::worth_keeping(&tree, prune::pessimistic_errors, 0.1),
            Pruning::CrossValidated => prune::worth_keeping(&tree, Tally::errors, 1e-3),
            Pruning::Complexity(share) => {
                let price = share * prune::tally(&tree, 0).errors();
                prune::worth_keeping(&tree, |tally| tally.errors() + price, 1e-3)
            }
        };
        Ok(prune::cut_back(&tree, |node| stays[node]))
    }

    /// C4.5's figures at the root, for each column that can be split.
    pub fn gains(&self, table: &Table, classes: &[u32]) -> Result<Vec<Gain>> {
        let training = self.training(table, classes)?;
        let (mut grower, rows) = (Grower::new(&training, *self, true), training.rows_where(|_| true));
        let scale = grower.tally(&rows).total() * LN_2;
        let in_bits = |scored: gain_ratio::Scored| Gain {
            column: scored.split.question.column,
            gain: scored.gain / scale,
            split_information: scored.split_information / scale,
        };
        Ok(grower.gains(&rows).into_iter().map(in_bits).collect())
    }

    fn training<'a>(&self, table: &'a Table, classes: &'a [u32]) -> Result<Training<'a>> {
        self.check()?;
        if classes.is_empty() || classes.len() != table.height() {
            return Err(Error::TooLittleData("a tree needs at least one row, and a class for each".into()));
        }
        Ok(Training::new(table, classes))
    }

    /// Prunes at the price that errs least on held-out rows; the highest such price.
    fn cross_validated(&self, training: &Training<'_>, run: &Run) -> Result<ClassTree> {
        let classes = training.classes;
        let folds = if classes.len() <= ENOUGH_HELD_OUT { 10 } else { 5 };
        let tried = (ENOUGH_HELD_OUT * folds).div_ceil(classes.len()).min(folds);
        // The rows of each class take turns, so the tree depends on no seed.
        let mut turns: Vec<usize> = (0..training.class_count).collect();
        let take_turn = |&class: &u32| {
            turns[class as usize] += 1;
            turns[class as usize] % folds
        };
        let fold_of: Vec<usize> = classes.iter().map(take_turn).collect();

        let stage = run.stage("growing the tree", classes.len() * (tried + 1) - classes.len() * tried / folds);
        let grow_without = |fold: Option<usize>| {
            Grower::new(training, *self, fold.is_none())
                .grow(training.rows_where(|row| Some(fold_of[row]) != fold), &stage)
        };
        let of_folds = || (0..tried).into_par_iter().map(|fold| grow_without(Some(fold))).collect::<Result<Vec<_>>>();
        let (full, trees) = rayon::join(|| grow_without(None), of_folds);
        let (full, trees) = (full?, trees?);
        let breaking = prune::breaking_prices(&full);
        let prices = prune::trial_prices(&breaking);
        let mut errors = vec![0.0; prices.len()];
        for (fold, tree) in trees.iter().enumerate() {
            let held_out = classes.iter().copied().enumerate().filter(|&(row, _)| fold_of[row] == fold);
            let own = prune::errors_by_price(tree, training.table, held_out, &prices);
            errors.iter_mut().zip(own).for_each(|(sum, errors)| *sum += errors);
        }
        let best = (0..prices.len()).rev().min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        Ok(prune::cut_back(&full, |node| breaking[node] > prices[best]))
    }
}
