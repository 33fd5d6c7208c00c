//! One variable's base learners, and the blend of their out-of-fold predictions.
//!
//! A new learner is a module that implements [`BaseLearner`], and one line in the list below.

mod blend;
mod learner;

use serde::{Deserialize, Serialize};

use super::joint::JointModels;
use super::query::{Estimates, Query, Training};
pub use blend::Blend;
use learner::{BaseLearner, Predictions};

macro_rules! base_learners {
    ($($module:ident::$learner:ident,)*) => {
        /// Its tag in a file is the name of its type.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Learner {
            $($learner($module::$learner),)*
        }

        impl Learner {
            fn fit_all(known: Query<'_>, training: Training<'_>, so_far: &mut Predictions) -> Vec<Self> {
                [$(BaseLearner::fit(known, training, so_far).map(Self::$learner)),*].into_iter().flatten().collect()
            }

            fn predict(&self, query: Query<'_>, so_far: &mut Predictions) {
                match self { $(Self::$learner(own) => own.predict(query, so_far),)* }
            }

            fn prune(&mut self, has_weight: &dyn Fn(&str) -> bool) {
                match self { $(Self::$learner(own) => own.prune(has_weight),)* }
            }

            fn is_sound(&self, joint: &JointModels, variable: usize) -> bool {
                match self { $(Self::$learner(own) => own.is_sound(joint, variable),)* }
            }
        }
    };
}

mod forests;
pub mod joint;
pub mod neighbours;

base_learners! {
    joint::Joint,
    neighbours::Neighbours,
    forests::Forests,
}

impl Predictions {
    fn estimates(self, outputs: Vec<f32>) -> Estimates {
        Estimates { outputs, candidates: self.candidates, hints: self.hints, exact: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stack {
    learners: Vec<Learner>,
    blend: Blend,
}

impl Stack {
    /// Fits on rows that know the variable, and predicts each of them as if it were a gap.
    pub fn fit(known: Query<'_>, training: Training<'_>) -> (Self, Estimates) {
        let mut so_far = Predictions::default();
        let learners = Learner::fit_all(known, training, &mut so_far);
        let (blend, outputs) = if training.effort.is_some() {
            Blend::cross_validated(&so_far.candidates, &known.truth(), known.outputs())
        } else {
            (Blend::only(joint::GAUSSIAN), so_far.candidates.get(joint::GAUSSIAN).unwrap_or_default().to_vec())
        };
        (Self { learners, blend }, so_far.estimates(outputs))
    }

    /// Drops what has no weight in its blend, unless it `is_needed` elsewhere.
    pub fn prune(&mut self, is_needed: impl Fn(&str) -> bool) {
        self.learners.iter_mut().for_each(|learner| learner.prune(&|name| self.blend.has(name) || is_needed(name)));
    }

    pub fn predict(&self, query: Query<'_>) -> Estimates {
        let mut so_far = Predictions::default();
        self.learners.iter().for_each(|learner| learner.predict(query, &mut so_far));
        let outputs = self.blend.of(&so_far.candidates, query);
        so_far.estimates(outputs)
    }

    /// Whether a stack loaded from a file is whole, for this variable of these models.
    pub fn is_sound(&self, joint: &JointModels, variable: usize) -> bool {
        self.learners.iter().all(|learner| learner.is_sound(joint, variable))
    }
}
