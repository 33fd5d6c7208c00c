//! A plan that is read fills only gaps, and its model can be saved and opened.

use missing_core::{Run, TableOptions};
use missing_pipeline::{Method, MethodOptions, Plan, SavedModel};

use crate::models::assert_only_gaps_are_filled;

pub fn check(bytes: &[u8]) -> Option<()> {
    // The default method would take most of the time, and is no parser.
    let quick = Method::named("mean", &MethodOptions::default()).unwrap();
    let text = str::from_utf8(bytes).ok()?;
    let plan = Plan::from_toml(text, Some(quick)).or_else(|_| Plan::from_toml(text, None)).ok()?;
    let table = crate::mixed(&plan.table_options(TableOptions::default()).ok()?)?;
    let (model, filled) = plan.learn_and_impute(&table, &Run::default()).ok()?;
    assert_only_gaps_are_filled(&filled);
    let saved = model.to_bytes().unwrap();
    SavedModel::from_bytes(&saved).expect("a model that was just saved opens");
    Some(())
}
