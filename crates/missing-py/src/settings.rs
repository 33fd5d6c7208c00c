//! The keyword arguments of a call, which arrive as one JSON object.

use std::str::FromStr;

use missing_core::{Error, Result, Run, TableOptions};
use missing_pipeline::{Method, MethodOptions, Plan};
use pyo3::prelude::*;
use serde::Deserialize;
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
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        Option::<T>::deserialize(self.0.get(name).unwrap_or(&Value::Null)).map_err(|error| refusal(name, &error))
    }

    /// One setting, or its type's default.
    pub fn or_default<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// A setting that the command line takes as a word.
    pub fn word<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        let word = MethodOptions::default().with(name, self.0.get(name).cloned()).text(name)?;
        word.map(|word| word.parse()).transpose()
    }

    /// What is declared of the columns: `table` and `reading` hold fields of [`TableOptions`].
    pub fn table_options(&self) -> Result<TableOptions> {
        let mut options: TableOptions = self.over_default("table")?;
        options.reading = self.over_default("reading")?;
        Ok(options)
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

    /// The method with its options.
    pub fn method(&self) -> Result<Method> {
        Method::named(&self.or_default::<String>("method")?, &self.or_default("options")?)
    }

    /// The method, with the exceptions that `plan` makes for single columns.
    pub fn plan(&self) -> Result<Plan> {
        let columns = Value::Object(self.or_default("plan")?);
        Plan::from_settings(&Map::from_iter([("columns".into(), columns)]), Some(self.method()?))
    }

    fn over_default<T: Default + serde::Serialize + DeserializeOwned>(&self, name: &str) -> Result<T> {
        let mut fields = serde_json::to_value(T::default()).map_err(|error| refusal(name, &error))?;
        for (field, value) in self.or_default::<Map<String, Value>>(name)? {
            fields[field] = value;
        }
        T::deserialize(fields).map_err(|error| refusal(name, &error))
    }
}

fn refusal(name: &str, error: &serde_json::Error) -> Error {
    let text = error.to_string();
    let plain = [("usize", "a whole number, 0 or more"), ("u64", "a whole number, 0 or more"), ("f64", "a number")];
    let text = plain
        .into_iter()
        .find_map(|(rust, words)| Some(format!("{}{words}", text.strip_suffix(rust)?)))
        .unwrap_or(text);
    Error::Unsuitable(format!("{name}: {text}"))
}
