//! The keyword arguments of a call, which arrive as one JSON object.

use std::str::FromStr;

use missing_core::settings::scalar_text;
use missing_core::{Error, Reading, Result, Run, TableOptions};
use missing_pipeline::{Method, MethodOptions, Plan};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::MissingError;

/// Settings by name. A null is the same as no setting.
pub struct Settings(Map<String, Value>);

impl<'py> FromPyObject<'_, 'py> for Settings {
    type Error = PyErr;

    fn extract(json: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let settings = serde_json::from_str(json.extract()?);
        settings.map(Self).map_err(|error| MissingError::new_err(format!("the settings cannot be read: {error}")))
    }
}

impl Settings {
    /// One setting, if it is given.
    pub fn get<T: Keyword>(&self, name: &str) -> Result<Option<T>> {
        let read = |value: &Value| T::deserialize(value).map_err(|_| Error::parameter(name, T::ALLOWED, value));
        self.0.get(name).filter(|value| !value.is_null()).map(read).transpose()
    }

    /// One setting, or its type's default.
    pub fn or_default<T: Keyword + Default>(&self, name: &str) -> Result<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// A setting that the command line takes as a word.
    pub fn word<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        let value = self.0.get(name).filter(|value| !value.is_null());
        value
            .map(|value| scalar_text(value).ok_or_else(|| Error::parameter(name, "a single value", value))?.parse())
            .transpose()
    }

    /// What is declared of the columns: `table` and `reading` hold fields of [`TableOptions`].
    pub fn table_options(&self) -> Result<TableOptions> {
        Ok(TableOptions { reading: self.or_default("reading")?, ..self.or_default("table")? })
    }

    /// The run with the declared seed.
    pub fn seeded(&self, run: Run) -> Result<Run> {
        Ok(run.with_seed(self.or_default("seed")?))
    }

    /// The run of a filling, whose confidence is that of its corridors.
    pub fn filling_run(&self, run: Run) -> Result<Run> {
        let confidence = self.get("confidence")?.unwrap_or(run.confidence());
        self.seeded(run)?.with_confidence(confidence)
    }

    /// The method, with the exceptions that `plan` makes for single columns.
    pub fn plan(&self) -> Result<Plan> {
        let method = Method::named(&self.or_default::<String>("method")?, &self.or_default("options")?)?;
        let columns = Value::Object(self.or_default("plan")?);
        Plan::from_settings(&Map::from_iter([("columns".into(), columns)]), Some(method))
    }
}

/// The type of a setting.
pub trait Keyword: DeserializeOwned {
    /// What it takes, in words that follow "must be".
    const ALLOWED: &str;
}

macro_rules! keywords {
    ($($allowed:literal: $($type:ty),*;)*) => {$($(
        impl Keyword for $type {
            const ALLOWED: &str = $allowed;
        }
    )*)*};
}
pub(crate) use keywords;

keywords! {
    "a whole number, 0 or more": usize, u64;
    "a number": f64;
    "True or False": bool;
    "a name": String;
    "a list of names": Vec<String>;
    "a dict of columns and numbers": Vec<(String, f64)>;
    "a dict": Map<String, Value>, MethodOptions, TableOptions, Reading;
}
