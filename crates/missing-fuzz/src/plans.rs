//! A plan that is read fills only gaps, and its model can be saved and opened.

use missing_core::{Run, TableOptions};
use missing_pipeline::{Method, MethodOptions, Plan, SavedModel};

use crate::models::assert_only_gaps_are_filled;

pub fn check(bytes: &[u8]) -> Option<()> {
    // The default method would take most of the time, and is no parser.
    let quick = Method::named("mean", &MethodOptions::default()).unwrap();
    let plan = Plan::from_toml(str::from_utf8(bytes).ok()?, None).ok()?.or_method(quick);
    let table = crate::mixed(&plan.table_options(TableOptions::default()).ok()?)?;
    let imputed = plan.run(&table, &Run::default(), true).ok()?;
    assert_only_gaps_are_filled(&imputed.filled);
    let saved = SavedModel::Imputer(imputed.model.unwrap()).to_bytes().unwrap();
    SavedModel::from_bytes(&saved).expect("a model that was just saved opens");
    Some(())
}
