//! Generalised linear models (Nelder and Wedderburn 1972), with weights and their full covariance.
//!
//! A new analysis model is a module that implements [`AnalysisModel`], and one line in the list below.

mod model;

use std::str::FromStr;

use missing_core::Error;
pub use model::{AnalysisModel, GlmFit, Observations};
use serde::Serialize;

macro_rules! families {
    ($($family:ident: $module:ident::$model:ident,)*) => {
        /// A kind of regression.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Family {
            $(#[doc = concat!("[`", stringify!($module), "::", stringify!($model), "`].")] $family,)*
        }

        impl Family {
            /// Every family.
            pub const ALL: &[Self] = &[$(Self::$family),*];

            /// Its regression.
            pub fn model(self) -> &'static dyn AnalysisModel {
                match self { $(Self::$family => &$module::$model,)* }
            }
        }
    };
}

pub mod linear;
pub mod logistic;

families! {
    Gaussian: linear::Linear,
    Binomial: logistic::Logistic,
}

impl Family {
    /// The name by which users ask for it.
    pub fn name(self) -> &'static str {
        self.model().names()[0]
    }

    /// The usual name of the regression.
    pub fn regression(self) -> &'static str {
        self.model().names()[1]
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|family| family.model().names().contains(&name.to_lowercase().as_str()));
        let all = || Vec::from_iter(Self::ALL.iter().map(|family| family.name())).join(" or ");
        found.copied().ok_or_else(|| Error::parameter("the family", &all(), name))
    }
}
