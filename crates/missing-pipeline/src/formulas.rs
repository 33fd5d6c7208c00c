//! The entry points of missing-reduction: formulas, wrong cells, and the options of its methods.

use std::sync::Arc;

use missing_core::{Error, Result, Run, Table, nearest_name};
use missing_reduction::{Analogy, Basis, Checked, ExactLaws, Laws, Reduction, Settings};
use missing_sequential::Auto;

use crate::MethodOptions;

/// The options of [`laws`].
pub const LAWS_OPTIONS: [&str; 5] = ["corridor", "quality", "reliability", "classic", "split"];

/// The header of a file of suspects.
pub const SUSPECT_COLUMNS: [&str; 7] = ["row", "column", "value", "suggested", "low", "high", "score"];

/// Searches a formula for each numeric column to fill. See [`LAWS_OPTIONS`].
pub fn laws(table: &Table, options: &MethodOptions, run: &Run) -> Result<Laws> {
    if let Some(unknown) = options.names().find(|name| !LAWS_OPTIONS.contains(name)) {
        let advice = nearest_name(unknown, LAWS_OPTIONS)
            .map_or_else(|| format!("it takes {}", LAWS_OPTIONS.join(", ")), |near| format!("did you mean {near:?}?"));
        return Err(Error::Unsuitable(format!("laws has no option {unknown:?}; {advice}")));
    }
    missing_reduction::laws(table, &settings(options)?, run)
}

/// Finds the cells that look wrong, by formulas and by the default imputer's held-out predictions.
pub fn check(table: &Table, run: &Run) -> Result<Checked> {
    missing_reduction::check(table, Some(&auto()), run)
}

/// The default imputer, with exact laws among its candidates.
pub(crate) fn auto() -> Auto {
    Auto { laws: Some(Arc::new(ExactLaws)) }
}

pub(crate) fn reduction(options: &MethodOptions) -> Result<Reduction> {
    Ok(Reduction { settings: settings(options)?, anyway: options.flag("anyway")?.unwrap_or(false) })
}

pub(crate) fn analogy(options: &MethodOptions) -> Result<Analogy> {
    let bases = [("rows", Basis::Rows), ("columns", Basis::Columns), ("both", Basis::Both), ("mean", Basis::Mean)];
    Ok(Analogy {
        basis: options.choice("analogy", &bases)?.unwrap_or_default(),
        full: options.flag("full")?.unwrap_or(false),
        neighbors: options.count("neighbors")?,
    })
}

fn settings(options: &MethodOptions) -> Result<Settings> {
    let settings = Settings {
        corridors: options.pairs("corridor")?.unwrap_or_default(),
        quality: options.number("quality")?,
        reliability: options.number("reliability")?.unwrap_or(Settings::default().reliability),
        classic: options.flag("classic")?.unwrap_or(false),
        split: options.flag("split")?.unwrap_or(false),
    };
    settings.validate().map(|()| settings)
}
