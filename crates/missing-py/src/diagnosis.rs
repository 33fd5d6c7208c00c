//! The calls that examine a table, and those that hide or correct cells.

use missing_core::{Error, Result, Run, Table};
use missing_pipeline::eval::{self, Amount, CompareOptions, Hide, Mechanism, ProfileOptions};
use missing_pipeline::reduction::{CellValue, Correction, corrected};
use missing_pipeline::{self as pipeline, PoolOptions};
use missing_report::{check_page, compare_page, laws_page, pool_page, profile_page};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::changes::Changes;
use crate::error::raising;
use crate::filling::planned;
use crate::frame::Frame;
use crate::report::{Report, SOURCE, json_of};
use crate::settings::{Keyword, Settings, keywords};
use crate::work::interruptible;

fn on_table<T: Send + 'static>(
    py: Python<'_>,
    frame: Frame,
    settings: Settings,
    work: fn(&Table, &Settings, &Run) -> Result<T>,
) -> PyResult<T> {
    interruptible(py, move |run| work(&frame.table(&settings.table_options()?)?, &settings, &settings.seeded(run)?))
}

/// What is missing, and for whom.
#[pyfunction]
pub fn profile(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Report> {
    on_table(py, frame, settings, |table, _, run| {
        let mut profile = eval::profile(table, &ProfileOptions::default(), run)?;
        // Only the command line has words for these.
        profile.next.clear();
        Report::new(&profile, &profile_page(&profile, SOURCE))
    })
}

/// Hides known cells.
#[pyfunction]
pub fn hide(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Changes> {
    on_table(py, frame, settings, |table, settings, run| {
        let amount = match (settings.get("count")?, settings.get("rate")?) {
            (Some(_), Some(_)) => return Err(Error::Settings("give a rate or a count, not both".into())),
            (count, rate) => count.map(Amount::Count).or(rate.map(Amount::Rate)).unwrap_or_default(),
        };
        let mechanism = settings.word("mechanism")?.unwrap_or(Mechanism::Mcar);
        let hidden = Hide { mechanism, amount, driver: settings.get("driver")? }.revise(table, run)?;
        Changes::new(table, hidden.revision)
    })
}

/// Which method suits the table.
#[pyfunction]
pub fn compare(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Report> {
    on_table(py, frame, settings, |table, settings, run| {
        let (repeats, folds, rows) = (settings.get("repeats")?, settings.get("folds")?, settings.get("rows")?);
        let methods: Vec<String> = settings.or_default("methods")?;
        let comparison = pipeline::compare(
            table,
            &methods,
            &CompareOptions { repeats, folds, rows, ..CompareOptions::default() },
            run,
        )?;
        Report::new(&comparison, &compare_page(&comparison, SOURCE))
    })
}

/// A regression by multiple imputation.
#[pyfunction]
pub fn pool(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Report> {
    interruptible(py, move |run| {
        let options = PoolOptions {
            family: settings.word("family")?,
            copies: settings.get("copies")?,
            shifts: settings.or_default("shift")?,
            confidence: settings.or_default("confidence")?,
            ..settings.or_default::<String>("formula")?.as_str().into()
        };
        let (plan, table) = planned(frame, &settings)?;
        let report = plan.pool(&table, &options, &settings.seeded(run)?)?;
        Report::new(&report, &pool_page(&report, SOURCE))
    })
}

/// Pools any estimate by Rubin's rules, as JSON.
#[pyfunction]
pub fn rubin(estimates: Vec<f64>, variances: Vec<f64>, complete_df: f64, confidence: f64) -> PyResult<String> {
    raising(|| json_of(&eval::pool::rubin(&estimates, &variances, complete_df, confidence)?))
}

/// Formulas that tie columns together.
#[pyfunction]
pub fn laws(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Report> {
    on_table(py, frame, settings, |table, settings, run| {
        let laws = pipeline::laws(table, &settings.or_default("options")?, run)?;
        Report::new(&laws, &laws_page(&laws, SOURCE))
    })
}

/// Cells that look wrong. Rows count from 0.
#[pyfunction]
pub fn check(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Report> {
    on_table(py, frame, settings, |table, _, run| {
        let mut checked = pipeline::check(table, run)?;
        checked.suspects.iter_mut().for_each(|suspect| suspect.row -= 1);
        Report::new(&checked, &check_page(&checked, SOURCE))
    })
}

/// A suspect of [`check`] that the user has accepted.
#[derive(Deserialize)]
struct Accepted {
    row: u32,
    column: String,
    value: Value,
    suggested: Value,
}

keywords!("a list of suspects, each with row, column, value and suggested": Vec<Accepted>;);

/// Writes the suggested values of some suspects.
#[pyfunction]
pub fn fix(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Changes> {
    fn cell(value: Value) -> CellValue {
        match value {
            Value::String(text) => CellValue::Text(text),
            other => other.as_f64().map_or_else(|| CellValue::Text(other.to_string()), CellValue::Number),
        }
    }
    on_table(py, frame, settings, |table, settings, _| {
        let correction = |Accepted { row, column, value, suggested }| Correction {
            row: row as usize + 1,
            column,
            value: cell(value),
            suggested: (!suggested.is_null()).then(|| cell(suggested)),
        };
        let accepted: Vec<Accepted> = settings.or_default("suspects")?;
        Changes::new(table, corrected(table, &accepted.into_iter().map(correction).collect::<Vec<_>>())?)
    })
}
