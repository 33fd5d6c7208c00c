//! Compares methods by name.

use missing_core::{Result, Role, Run, Table};
use missing_eval::{CompareOptions, Comparison};

use crate::{Method, MethodOptions, Plan};

/// The methods that are compared when none is named.
pub const COMPARED_METHODS: [&str; 6] = [REFERENCE, "median", "knn", "linear", "forest", "auto"];
/// They are joined by these if a column orders the rows.
const ORDERED_METHODS: [&str; 2] = ["forward", "interpolate"];
const REFERENCE: &str = "mean";

/// Compares the named methods, each with its default settings, or [`COMPARED_METHODS`] if `names`
/// is empty. `mean` always takes part, as the reference.
pub fn compare(table: &Table, names: &[String], options: &CompareOptions, run: &Run) -> Result<Comparison> {
    let mut wanted: Vec<&str> = [REFERENCE].into_iter().chain(names.iter().map(String::as_str)).collect();
    if names.is_empty() {
        wanted.extend(COMPARED_METHODS);
        wanted.extend(table.with_role(Role::Order).into_iter().flat_map(|_| ORDERED_METHODS));
    }
    let mut plans: Vec<(&str, Plan)> = Vec::new();
    for name in wanted {
        let method = Method::named(name, &MethodOptions::default())?;
        if plans.iter().all(|plan| plan.0 != method.name()) {
            plans.push((method.name(), method.into()));
        }
    }
    missing_eval::compare(&table.without_strays()?, &plans, options, run)
}
