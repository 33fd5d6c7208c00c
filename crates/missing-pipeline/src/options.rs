//! The settings of a method, as the command line, a plan file and Python all give them.

use std::collections::BTreeMap;

use missing_core::{Bounds, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Settings by name. [`Method::named`](crate::Method::named) refuses any that the method lacks.
///
/// `max-gap` and `max_gap` are one name, and a null is the same as no setting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, Value>")]
pub struct MethodOptions(BTreeMap<String, Value>);

impl MethodOptions {
    /// The same settings with one more.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        if !value.is_null() {
            self.0.insert(name.replace('_', "-"), value);
        }
        self
    }

    /// The names of the settings that are given.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// A whole number of at least 1.
    pub fn count(&self, name: &str) -> Result<Option<usize>> {
        let read = |value: &Value| usize::try_from(value.as_u64()?).ok().filter(|&count| count > 0);
        self.read(name, "a whole number of at least 1", read)
    }

    /// A number.
    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        self.read(name, "a number", Value::as_f64)
    }

    /// A switch.
    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "true or false", Value::as_bool)
    }

    /// A single value of any type, as text.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.read(name, "a single value", scalar_text)
    }

    /// The meaning of one of a few words.
    pub fn choice<T: Clone>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let words: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        let read = |value: &Value| {
            choices.iter().find(|choice| value.as_str() == Some(choice.0)).map(|choice| choice.1.clone())
        };
        self.read(name, &format!("one of {}", words.join(", ")), read)
    }

    /// A number for each of some columns: `COL=X`, a list of those, or a table of them.
    pub fn pairs(&self, name: &str) -> Result<Option<Vec<(String, f64)>>> {
        let pair = |value: &Value| {
            let (column, number) = value.as_str()?.rsplit_once('=')?;
            Some((column.to_owned(), number.trim().parse().ok()?))
        };
        self.read(name, "a column with a number, such as price=2.5", |value| match value {
            Value::Object(table) => {
                table.iter().map(|(column, number)| Some((column.clone(), number.as_f64()?))).collect()
            }
            Value::Array(list) => list.iter().map(pair).collect(),
            single => Some(vec![pair(single)?]),
        })
    }

    fn read<T>(&self, name: &str, allowed: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        self.0.get(name).map(|value| read(value).ok_or_else(|| Error::parameter(name, allowed, value))).transpose()
    }
}

impl From<BTreeMap<String, Value>> for MethodOptions {
    fn from(settings: BTreeMap<String, Value>) -> Self {
        settings.into_iter().fold(Self::default(), |options, (name, value)| options.with(&name, value))
    }
}

/// Reads the bounds `LO..HI` of a column. Either side may be left open.
pub fn parse_bounds(column: &str, range: &str) -> Result<Bounds> {
    let side = |side: &str| Some(side.trim().to_owned()).filter(|side| !side.is_empty());
    let sides = range.split_once("..").filter(|(_, high)| !high.starts_with('.'));
    let (low, high) = sides.ok_or_else(|| Error::parameter("bounds", "a range such as 0..100, 0.. or ..100", range))?;
    Ok(Bounds { column: column.into(), low: side(low), high: side(high) })
}

pub(crate) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}
