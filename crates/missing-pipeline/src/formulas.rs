//! The entry points of missing-reduction: formulas and wrong cells.

use missing_core::settings::{OptionInfo, Settings as _};
use missing_core::{Error, Result, Run, Table};
use missing_reduction::{Checked, Laws, Settings};

use crate::MethodOptions;
use crate::registry::auto;

/// The header of a file of suspects.
pub const SUSPECT_COLUMNS: [&str; 7] = ["row", "column", "value", "suggested", "low", "high", "score"];

/// The options of [`laws`].
pub fn laws_options() -> Vec<OptionInfo> {
    Settings::default().options().into_iter().map(|option| option.info).collect()
}

/// Searches a formula for each numeric column to fill.
pub fn laws(table: &Table, options: &MethodOptions, run: &Run) -> Result<Laws> {
    let own: Vec<&str> = laws_options().iter().map(|option| option.name).collect();
    if let Some(unknown) = options.names().find(|name| !own.contains(name)) {
        return Err(Error::unknown_option("laws", unknown, &[], &own, &[]));
    }
    let mut settings = Settings::default();
    options.set(&mut settings)?;
    missing_reduction::laws(table, &settings, run)
}

/// Finds the cells that look wrong, by formulas and by the default imputer's held-out predictions.
pub fn check(table: &Table, run: &Run) -> Result<Checked> {
    missing_reduction::check(table, Some(&auto()), run)
}
