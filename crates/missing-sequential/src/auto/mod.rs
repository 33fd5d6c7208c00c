//! The default method, `auto`, and `linear`, which is its first stage alone.
//!
//! `auto` is stacked generalisation (Wolpert 1992; the super learner of van der Laan, Polley and
//! Hubbard 2007) with one stack for each column. Chained methods fill, refit and repeat, and a
//! column's own values leak back into its predictors through their fills. This makes one pass:
//!
//! 1. [`layout`] samples the training rows, and cuts a wide table into groups of columns.
//! 2. [`joint`] models of a whole group predict every cell out of fold.
//! 3. Each column's [`stack`] of base learners adds its own out-of-fold predictions, and blends all.
//! 4. The correctors in [`correct`] take out what the blend still misses.
//! 5. [`calibrate`] turns the held-out errors into corridors and probabilities.
//!
//! Where gaps lie together, steps 2 to 4 are first run on tables with such gaps moved onto known cells. The
//! [`rehearsed`] estimates then give the last blend and the calibration.
//!
//! In a table with a time, these row learners compete with those [`along_time`].
//!
//! [`column`](mod@column) runs steps 3 to 5, and [`group`] steps 2 to 5. The seed decides folds and trees, and rows
//! are dealt by position, so another order of the rows or columns gives slightly different fills of
//! the same quality.

mod along_time;
mod calibrate;
mod column;
mod correct;
mod effort;
mod group;
mod joint;
mod joint_fit;
mod keys;
mod layout;
mod model;
mod query;
mod rehearsed;
mod sample;
mod stack;

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;

use along_time::AlongTime;
use missing_core::settings::{NonExhaustive, Settings};
use missing_core::{
    CellPredictor, Fills, Imputer, Law, LawFinder, Note, NoteKind, Prediction, Result, Run, Table, Traits,
};
pub use model::AutoModel;
use model::Purpose;

/// The most accurate method: each column gets the blend of learners that does best on its own
/// held-out cells.
#[derive(Clone, Default)]
pub struct Auto {
    /// Offers exact laws, such as total = price × quantity. `missing-reduction` has one.
    pub laws: Option<Arc<dyn LawFinder>>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// Linear regression on whichever columns each row has, from one Gaussian model of the table.
/// Labels are filled by discriminant analysis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear;

impl Settings for Auto {}

impl Settings for Linear {}

impl PartialEq for Auto {
    fn eq(&self, other: &Self) -> bool {
        let finder = |auto: &Self| auto.laws.as_ref().map(|finder| Arc::as_ptr(finder).cast::<()>());
        finder(self) == finder(other)
    }
}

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
        let found = OnceCell::new();
        let laws = || match found.get() {
            Some(laws) => Ok(Vec::clone(laws)),
            None => self.find_laws(table, run).map(|laws| found.get_or_init(|| laws).clone()),
        };
        let by_row = |view: &Table, purpose: Purpose| learn(view, &laws()?, true, purpose, run);
        let along_time = match purpose {
            Purpose::Model => None,
            _ => along_time::fill(table, laws, |view, purpose| Ok(by_row(view, purpose)?.1), run)?,
        };
        let (mut model, fills) = match along_time {
            Some(fills) if purpose == Purpose::Fills => return Ok((AutoModel::default(), fills)),
            Some(fills) => (by_row(table, Purpose::Model)?.0, fills),
            None => by_row(table, purpose)?,
        };
        if purpose != Purpose::Fills {
            model.along_time = AlongTime::fit(table, laws, run)?.map(Box::new);
        }
        Ok((model, fills))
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
    let is_modelled = !fills.is_empty();
    let mut fills = model.with_plain_fills(table, fills);
    let sampled = effort::training_rows(table.predictors().len());
    if is_modelled && table.height() > sampled {
        let text = format!(
            "{method} learned from a sample: {sampled} random rows, and more for sparse columns and rare labels"
        );
        fills.notes.push(Note::table(NoteKind::Sampled, text));
    }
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

    fn fill_along_time(&self, table: &Table, run: &Run) -> Result<Fills> {
        Ok(along_time::fill(table, || Ok(Vec::new()), |_, _| Ok(Fills::default()), run)?.unwrap_or_default())
    }
}
