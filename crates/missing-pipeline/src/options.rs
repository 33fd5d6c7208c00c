//! The settings of a method, as the command line, a plan file and Python all give them.

use std::collections::BTreeMap;

use missing_core::settings::{Setting, Settings};
use missing_core::{Bounds, Error, Result};
use serde::Deserialize;
use serde_json::Value;

/// Settings by name. [`Method::named`](crate::Method::named) refuses any that the method lacks.
///
/// `max-gap` and `max_gap` are one name, and a null is the same as no setting.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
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

    /// Writes those that are its own into typed settings.
    pub(crate) fn set(&self, settings: &mut dyn Settings) -> Result<()> {
        for Setting { info, field } in settings.options() {
            if let Some(value) = self.0.get(info.name) {
                field.read(value).ok_or_else(|| Error::parameter(info.name, &info.kind.description(), value))?;
            }
        }
        settings.check()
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
