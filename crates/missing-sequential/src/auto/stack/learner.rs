//! What a base learner must provide.

use crate::auto::joint::JointModels;
use crate::auto::query::{NamedValues, Query, Training};

/// What the base learners have said of a query so far.
#[derive(Default)]
pub struct Predictions {
    /// The candidates of the blend. Each has the [outputs](Query::outputs) of one row after another.
    pub candidates: NamedValues,
    /// See [`Estimates::hints`](crate::auto::query::Estimates::hints).
    pub hints: NamedValues,
}

/// A learner of one variable. It may build on the predictions of those before it.
pub trait BaseLearner: Sized {
    /// Fits on the cells that are known, and adds predictions of them that have not seen their own
    /// cell. `None` if it has nothing to offer here.
    fn fit(known: Query<'_>, training: Training<'_>, so_far: &mut Predictions) -> Option<Self>;

    /// Adds predictions of other cells, under the same names.
    fn predict(&self, query: Query<'_>, so_far: &mut Predictions);

    /// Forgets what serves only candidates that got no weight.
    fn prune(&mut self, _has_weight: &dyn Fn(&str) -> bool) {}

    /// Whether one that was loaded from a file is whole, so that `predict` cannot panic.
    fn is_sound(&self, joint: &JointModels, variable: usize) -> bool;
}
