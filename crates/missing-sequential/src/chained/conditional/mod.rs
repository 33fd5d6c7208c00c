//! The conditional models from which a chain draws a column.
//!
//! A new one is a module that implements [`ConditionalModel`], and one line in the list below. It is
//! then a method of the command line, of plans and of Python.

mod interface;
mod linear;

use faer::{MatRef, RowRef};
use missing_core::{ColumnSpec, Stream};
use missing_numeric::design::Design;
use serde::{Deserialize, Serialize};

use interface::{ConditionalModel, Description};
pub use interface::{Diagnostics, Training};
pub use pmm::{DONOR_BITS, nearest_runs};

/// Rows whose predictors are held at a time.
pub const BATCH: usize = 2048;

macro_rules! conditional_models {
    ($($module:ident::$model:ident,)*) => {
        /// How the gaps of a column are drawn. Where that cannot give labels, they and numbers with
        /// only two values come from logistic regressions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Draw {
            $(#[doc = concat!("`", stringify!($module), "`: see [`about`](Self::about).")] $model,)*
        }

        impl Draw {
            /// Every way.
            pub const ALL: [Self; [$(Self::$model),*].len()] = [$(Self::$model),*];

            pub(in crate::chained) fn description(self) -> Description {
                match self { $(Self::$model => $module::$model::DESCRIPTION,)* }
            }

            pub(in crate::chained) fn fit(self, training: Training<'_>, kept: &mut Kept, buffer: &mut Vec<f64>) -> Sampler {
                if !self.description().draws_labels && !training.variable.classes.is_empty() {
                    return Sampler::Logistic(ConditionalModel::fit(training, &mut kept.logistic, buffer));
                }
                match self { $(Self::$model => Sampler::$model(ConditionalModel::fit(training, &mut kept.$module, buffer)),)* }
            }
        }

        conditional_models!(fitted: logistic::Logistic, $($module::$model,)*);
    };
    (fitted: $($module:ident::$model:ident,)*) => {
        /// What each model keeps between iterations.
        #[derive(Default)]
        pub struct Kept {
            $($module: <$module::$model as ConditionalModel>::Kept,)*
        }

        /// A model with its parameters drawn. Its tag in a file is the name of its type.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Sampler {
            $($model($module::$model),)*
        }

        impl Sampler {
            pub fn name(&self) -> &'static str {
                match self { $(Self::$model(_) => $module::$model::DESCRIPTION.name,)* }
            }

            pub fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
                match self { $(Self::$model(own) => own.draw(x, stream),)* }
            }

            pub fn log_likelihood(&self, row: RowRef<'_, f64>, value: f64) -> f64 {
                match self { $(Self::$model(own) => own.log_likelihood(row, value),)* }
            }

            pub fn count_beyond(&self, x: MatRef<'_, f64>) -> Option<usize> {
                match self { $(Self::$model(own) => own.count_beyond(x),)* }
            }

            pub fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool {
                match self { $(Self::$model(own) => own.is_sound(width, spec),)* }
            }
        }
    };
}

mod cart;
mod hot_deck;
mod logistic;
mod norm;
mod pmm;

conditional_models! {
    pmm::Pmm,
    norm::Norm,
    cart::Cart,
    hot_deck::HotDeck,
}

impl Draw {
    /// The name shown to users.
    pub fn name(self) -> &'static str {
        self.description().name
    }

    /// What it does, in a line.
    pub fn about(self) -> &'static str {
        self.description().about
    }
}

impl Sampler {
    /// Draws these rows of a column anew.
    pub fn redraw(
        &self,
        design: &Design,
        cells: &mut [Vec<f64>],
        column: usize,
        rows: &[usize],
        buffer: &mut Vec<f64>,
        stream: &mut Stream,
    ) {
        for rows in rows.chunks(BATCH) {
            let values = self.draw(design.matrix(cells, rows, buffer).as_ref(), stream);
            rows.iter().zip(values).for_each(|(&row, value)| cells[column][row] = value);
        }
    }
}
