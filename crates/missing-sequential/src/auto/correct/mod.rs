//! What corrects a finished blend, in the order of the list below.
//!
//! A corrector is a module whose type has `fit_all`, `apply` and `is_sound`. It judges itself on known
//! cells that it leaves out, and corrects their estimates too, so that their errors stay honest.

use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use super::query::{Estimates, Query, Training};

macro_rules! correctors {
    ($($module:ident::$corrector:ident,)*) => {
        /// Its tag in a file is the name of its type.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Corrector {
            $($corrector($module::$corrector),)*
        }

        impl Corrector {
            /// The correctors that help. They are applied to `held_out`.
            pub fn fit_all(known: Query<'_>, training: Training<'_>, held_out: &mut Estimates) -> Vec<Self> {
                let mut all = Vec::new();
                $(all.extend($module::$corrector::fit_all(known, training, held_out).into_iter().map(Self::$corrector));)*
                all
            }

            pub fn apply(&self, query: Query<'_>, estimates: &mut Estimates) {
                match self { $(Self::$corrector(own) => own.apply(query, estimates),)* }
            }

            /// Whether one that was loaded from a file is whole, for variables with these codes.
            pub fn is_sound(&self, codes: &[Code]) -> bool {
                match self { $(Self::$corrector(own) => own.is_sound(codes),)* }
            }
        }
    };
}

mod level_effects;
pub mod lookups;

correctors! {
    level_effects::LevelEffects,
    lookups::Lookups,
}
