//! The list of methods. A new method is one entry here, and the conformance suite tests it at once.
//!
//! An entry is a type of settings, with the name, the summary and the defaults of each method that
//! has it. Never rename a type: that is the tag of its model in files.

use std::sync::Arc;

use missing_core::settings::Settings;
use missing_core::{Fills, Imputer, Model, Result, Run, Schema, Table, Traits};
use missing_reduction::{Analogy, ExactLaws, Reduction};
use missing_sequential::{Auto, Chained, ClosestFit, Constant, Draw, Forest, Knn, Linear, Ordered, Simple, Way};
use serde::{Deserialize, Serialize};

macro_rules! methods {
    ($($settings:ident: $named:expr;)*) => {
        /// The settings of any method.
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum AnySettings {
            $($settings($settings),)*
        }

        /// What any [`Method`](crate::Method) has learned.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        #[allow(missing_docs, clippy::large_enum_variant, reason = "a plan holds only a few")]
        pub enum MethodModel {
            $($settings(<$settings as Imputer>::Model),)*
        }

        pub(crate) fn entries() -> Vec<(&'static str, &'static str, AnySettings)> {
            [$(Vec::from($named.map(|(name, about, own)| (name, about, AnySettings::$settings(own)))),)*].concat()
        }

        impl AnySettings {
            pub fn typed(&mut self) -> &mut dyn Settings {
                match self { $(Self::$settings(own) => own,)* }
            }

            pub fn traits(&self) -> Traits {
                match self { $(Self::$settings(own) => own.traits(),)* }
            }

            pub fn fit(&self, table: &Table, run: &Run) -> Result<MethodModel> {
                match self { $(Self::$settings(own) => own.fit(table, run).map(MethodModel::$settings),)* }
            }

            pub fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
                match self { $(Self::$settings(own) => own.fit_fill(table, run),)* }
            }

            pub fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(MethodModel, Fills)> {
                match self {
                    $(Self::$settings(own) => own.fit_and_fill(table, run).map(|it| (MethodModel::$settings(it.0), it.1)),)*
                }
            }
        }

        impl Model for MethodModel {
            fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
                match self { $(Self::$settings(model) => model.apply(table, run),)* }
            }

            fn looks_across_rows(&self) -> bool {
                match self { $(Self::$settings(model) => model.looks_across_rows(),)* }
            }

            fn validate(&self, schema: &Schema) -> Result<()> {
                match self { $(Self::$settings(model) => model.validate(schema),)* }
            }
        }
    };
}

methods! {
    Auto: [("auto", "For each column, the blend of models that does best on its known cells", auto())];
    Simple: [
        ("mean", "The column's mean, or its commonest label", Simple::Mean),
        ("median", "The column's median, or its commonest label", Simple::Median),
        ("mode", "The column's commonest value", Simple::Mode),
    ];
    Constant: [("constant", "One value that you give", Constant::default())];
    ClosestFit: [("closest-fit", "A copy from the nearest row", ClosestFit)];
    Knn: [("knn", "The mean or commonest label of the nearest rows", Knn::default())];
    Linear: [("linear", "Linear regression on the cells that the row has", Linear)];
    Forest: [("forest", "Iterated random forests, as in missForest", Forest::default())];
    Ordered: [
        ("forward", "The last known value before the gap", Way::Forward.into()),
        ("backward", "The next known value after the gap", Way::Backward.into()),
        ("interpolate", "A line between the values around the gap", Way::Interpolate.into()),
    ];
    Reduction: [("reduction", "A formula, where one holds within a corridor", Reduction::default())];
    Analogy: [("analogy", "The most similar rows and columns", Analogy::default())];
    Chained: Draw::ALL.map(|draw| (draw.name(), draw.about(), draw.into()));
}

/// The default imputer, with exact laws among its candidates.
pub(crate) fn auto() -> Auto {
    Auto { laws: Some(Arc::new(ExactLaws)), ..Auto::default() }
}
