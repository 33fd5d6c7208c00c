//! Multiple imputation by chained equations (MICE, or fully conditional specification; van Buuren 2018).
//!
//! 1. Every gap starts as a random known value of its column.
//! 2. For each incomplete column in turn, a [`conditional`] model is fitted on the rows that know it,
//!    the model's parameters are drawn, and the gaps are drawn from that model.
//! 3. Step 2 is repeated for a number of iterations.
//!
//! It departs from that book in three ways: labels are drawn through a tree of logistic regressions;
//! columns that are missing together are drawn in one block; and a column in an interaction of the
//! [`Analysis`] is drawn by [`smc_fcs`]. One copy is a worse guess than a best-guess method gives: use it
//! for inference.

mod blocks;
mod chain;
mod conditional;
mod copies;
mod findings;
mod model;
mod resample;
mod schedule;
mod screen;
mod smc_fcs;
mod variable;
mod visit;

use missing_core::settings::{NonExhaustive, Setting, Settings};
use missing_core::{Error, Fills, Imputer, Result, Run, Table, Traits};

use chain::Chain;
pub use conditional::Draw;
pub use copies::{Copies, MOST_COPIES};
pub use model::ChainedModel;

const MOST_ITERATIONS: usize = 1000;

/// The regression that the copies are made for, by column index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysis {
    /// The outcome.
    pub outcome: usize,
    /// The terms; one of several columns is their interaction.
    pub terms: Vec<Vec<usize>>,
}

/// The settings of chained equations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chained {
    /// How gaps are drawn. The default is [`Draw::Pmm`].
    pub draw: Draw,
    /// Columns, by index, that are drawn in another way.
    pub exceptions: Vec<(usize, Draw)>,
    /// Rounds over the columns, from 1 to 1,000. The default is 10.
    pub iterations: usize,
    /// The nearest donors among which `pmm` picks, and the least rows in a leaf of `cart`. The
    /// default is 5.
    pub donors: usize,
    /// The columns of this regression always predict one another, and its interactions are kept.
    pub analysis: Option<Analysis>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for Chained {
    fn default() -> Self {
        Self {
            draw: Draw::Pmm,
            exceptions: Vec::new(),
            iterations: 10,
            donors: 5,
            analysis: None,
            non_exhaustive: NonExhaustive::default(),
        }
    }
}

impl From<Draw> for Chained {
    fn from(draw: Draw) -> Self {
        Self { draw, ..Self::default() }
    }
}

impl Settings for Chained {
    fn options(&mut self) -> Vec<Setting<'_>> {
        let iterations = Setting::new("iterations", &mut self.iterations, "the rounds over the columns");
        let donors = self.draw.description().donors.map(|help| Setting::new("donors", &mut self.donors, help));
        self.draw.description().uses_predictors.then_some(iterations).into_iter().chain(donors).collect()
    }

    fn check(&self) -> Result<()> {
        if !(1..=MOST_ITERATIONS).contains(&self.iterations) {
            return Err(Error::parameter("iterations", &format!("from 1 to {MOST_ITERATIONS}"), self.iterations));
        }
        if self.donors == 0 { Err(Error::parameter("donors", "1 or more", 0)) } else { Ok(()) }
    }
}

impl Chained {
    fn is_blind(&self, column: usize) -> bool {
        !self.draw_of(column).description().uses_predictors
    }

    fn draw_of(&self, column: usize) -> Draw {
        self.exceptions.iter().find(|exception| exception.0 == column).map_or(self.draw, |exception| exception.1)
    }
}

impl Imputer for Chained {
    type Model = ChainedModel;

    fn traits(&self) -> Traits {
        Traits { draws_at_random: true, independent_of_batch: false, ..Traits::WITH_DONORS }
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<ChainedModel> {
        Chain::run(self, table, run, |_| Ok(()))?.model()
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        Ok(Chain::run(self, table, run, |_| Ok(()))?.fills())
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(ChainedModel, Fills)> {
        let chain = Chain::run(self, table, run, |_| Ok(()))?;
        Ok((chain.model()?, chain.fills()))
    }
}
