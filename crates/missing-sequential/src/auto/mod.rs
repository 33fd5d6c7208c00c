//! The default method, `auto`, and `linear`, which is its first stage alone.
//!
//! Chained methods fill, refit and repeat, and a column's own values leak back into its
//! predictors through their fills. These make one pass without the leak:
//!
//! 1. [`witnesses`] that serve all columns at once (Gaussian models, mixtures, nearest rows)
//!    predict every cell without having seen it.
//! 2. Each column blends them, adds trees, and blends again ([`stack`]).
//! 3. Rows that share a value and agree correct the blend ([`lookups`]).
//! 4. The same held-out errors give its error figure and its corridors ([`target`]).
//!
//! The seed decides folds and trees, and rows are dealt by position, so another order of the rows
//! or columns gives slightly different fills of the same quality.

mod blend;
mod committee;
mod effort;
mod factors;
mod keys;
mod label;
mod lanes;
mod layout;
mod level_effects;
mod linear_view;
mod lookups;
mod mixture;
mod mixture_fit;
mod model;
mod nearby;
mod panel;
mod quantity;
mod rare_labels;
mod sheet;
mod stack;
mod support;
mod target;
mod witnesses;

use std::fmt;
use std::sync::Arc;

use missing_core::{CellPredictor, Fills, Imputer, Law, LawFinder, Prediction, Result, Run, Table, Traits};
pub use model::AutoModel;
use model::Purpose;

/// The most accurate method: each column gets the blend of learners that does best on its own
/// held-out cells.
#[derive(Clone, Default)]
pub struct Auto {
    /// Offers exact laws, such as total = price × quantity. `missing-reduction` has one.
    pub laws: Option<Arc<dyn LawFinder>>,
}

/// Linear regression on whichever columns each row has, from one Gaussian model of the table.
/// Labels are filled by discriminant analysis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear;

impl fmt::Debug for Auto {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Auto").field("finds_laws", &self.laws.is_some()).finish()
    }
}

impl Auto {
    fn find_laws(&self, table: &Table, run: &Run) -> Result<Vec<Law>> {
        let (mut laws, schema) =
            (self.laws.as_ref().map_or(Ok(Vec::new()), |finder| finder.find(table, run))?, table.schema());
        laws.retain(|law| law.fits(&schema));
        Ok(laws)
    }

    fn learn(&self, table: &Table, purpose: Purpose, run: &Run) -> Result<(AutoModel, Fills)> {
        learn(table, &self.find_laws(table, run)?, true, purpose, run)
    }
}

impl Linear {
    fn learn(self, table: &Table, purpose: Purpose, run: &Run) -> Result<(AutoModel, Fills)> {
        learn(table, &[], false, purpose, run)
    }
}

fn learn(table: &Table, laws: &[Law], beyond_linear: bool, purpose: Purpose, run: &Run) -> Result<(AutoModel, Fills)> {
    let method = AutoModel::method(beyond_linear);
    let (model, fills) =
        AutoModel::fit(table, laws, beyond_linear, purpose, run, |target, guesses| target.fills(method, guesses))?;
    let fills = model.with_plain_fills(table, fills);
    Ok((model, fills))
}

macro_rules! imputer {
    ($method:ty, $traits:expr) => {
        impl Imputer for $method {
            type Model = AutoModel;

            fn traits(&self) -> Traits {
                $traits
            }

            fn fit(&self, table: &Table, run: &Run) -> Result<AutoModel> {
                Ok(self.learn(table, Purpose::Model, run)?.0)
            }

            fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
                Ok(self.learn(table, Purpose::Fills, run)?.1)
            }

            fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(AutoModel, Fills)> {
                self.learn(table, Purpose::ModelAndFills, run)
            }
        }
    };
}
imputer!(Auto, Traits::WITH_DONORS);
imputer!(Linear, Traits::PLAIN);

impl CellPredictor for Auto {
    fn predict_cells(&self, table: &Table, run: &Run) -> Result<Vec<Vec<Prediction>>> {
        let (_, modelled) =
            AutoModel::fit(table, &self.find_laws(table, run)?, true, Purpose::AllCells, run, |target, guesses| {
                let mut predictions = vec![Prediction::None; table.height()];
                guesses.iter().for_each(|(row, guess)| predictions[*row] = guess.prediction);
                (target.column, predictions)
            })?;
        let mut columns = vec![Vec::new(); table.columns().len()];
        table.features().into_iter().for_each(|column| columns[column] = vec![Prediction::None; table.height()]);
        modelled.into_iter().for_each(|(column, predictions)| columns[column] = predictions);
        Ok(columns)
    }
}
