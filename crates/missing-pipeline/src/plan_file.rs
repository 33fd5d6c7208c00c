//! Plans as users write them: in a TOML file, or as the same nested settings from Python.

use std::collections::BTreeMap;

use missing_core::settings::scalar_text;
use missing_core::{Bounds, Error, Result, nearest_name};
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use crate::plan::ColumnPlan;
use crate::{DEFAULT_METHOD, Method, MethodInfo, Plan, parse_bounds};

const PLAN_KEYS: [&str; 2] = ["method", "columns"];
const COLUMN_KEYS: [&str; 3] = ["method", "bounds", "round"];

/// An error with the keys that lead to its cause.
struct Fault {
    keys: Vec<String>,
    error: Error,
}

impl Fault {
    fn at(key: &str) -> impl FnOnce(Error) -> Self {
        move |error| Self { keys: vec![key.into()], error }
    }

    fn under(mut self, key: &str) -> Self {
        self.keys.insert(0, key.into());
        self
    }
}

impl Plan {
    /// Reads a plan file. `chosen` is the method that the user named beside it, if any, for the
    /// columns without their own. An error names the line.
    pub fn from_toml(text: &str, chosen: Option<Method>) -> Result<Self> {
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset: usize| format!("line {}", 1 + line_ends.partition_point(|&end| end < offset));
        let document = DeTable::parse(text).map_err(|error| {
            let place = line_at(error.span().map_or(0, |span| span.start));
            Error::Plan { place, cause: Error::Settings(error.message().into()).into() }
        })?;
        let place_of = |keys: &[String]| line_at(offset_of(document.get_ref(), keys).unwrap_or(0));
        Self::read(&settings_of(document.get_ref()), chosen, place_of)
    }

    /// Reads a plan from nested settings with the shape of a plan file.
    pub fn from_settings(settings: &Map<String, Value>, chosen: Option<Method>) -> Result<Self> {
        Self::read(settings, chosen, |keys| keys.join("."))
    }

    fn read(
        settings: &Map<String, Value>,
        chosen: Option<Method>,
        place_of: impl Fn(&[String]) -> String,
    ) -> Result<Self> {
        let located = |fault: Fault| Error::Plan { place: place_of(&fault.keys), cause: fault.error.into() };
        let mut plan = read_plan(settings, chosen).map_err(located)?;
        for column in &mut plan.columns {
            column.place = place_of(&["columns".into(), column.name.clone()]);
        }
        Ok(plan)
    }
}

fn read_plan(settings: &Map<String, Value>, chosen: Option<Method>) -> Result<Plan, Fault> {
    let names_method = settings.keys().find(|key| *key != "columns");
    let is_chosen = chosen.is_some() || names_method.is_some();
    let method = match (chosen, names_method) {
        (Some(chosen), None) => chosen,
        (None, _) => read_method(settings, &PLAN_KEYS)?,
        (Some(_), Some(key)) => {
            read_method(settings, &PLAN_KEYS)?;
            let text = "the method for the other columns is chosen both here and beside the plan; keep one";
            return Err(Fault::at(key)(Error::Settings(text.into())));
        }
    };
    let columns = match settings.get("columns") {
        None => Vec::new(),
        Some(Value::Object(columns)) => (columns.iter())
            .map(|(name, settings)| read_column(name, settings).map_err(|fault| fault.under(name).under("columns")))
            .collect::<Result<_, _>>()?,
        Some(other) => {
            return Err(Fault::at("columns")(Error::parameter("columns", "tables such as [columns.age]", other)));
        }
    };
    Ok(Plan { method, is_chosen, columns })
}

fn read_column(name: &str, settings: &Value) -> Result<ColumnPlan, Fault> {
    let settings = match settings {
        Value::Object(settings) => settings.clone(),
        method => Map::from_iter([("method".into(), method.clone())]),
    };
    let method = settings.contains_key("method").then(|| read_method(&settings, &COLUMN_KEYS)).transpose()?;
    if let Some(key) = settings.keys().find(|key| method.is_none() && !COLUMN_KEYS.contains(&key.as_str())) {
        let hint = match nearest_name(key, COLUMN_KEYS) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => "add the method that it is for".into(),
        };
        return Err(Fault::at(key)(Error::Settings(format!(
            "column {name:?} has the option {key:?} but no method; {hint}"
        ))));
    }
    let bounds =
        settings.get("bounds").map(|bounds| read_bounds(name, bounds)).transpose().map_err(Fault::at("bounds"))?;
    let not_a_flag = |value| Fault::at("round")(Error::parameter("round", "true or false", value));
    let round = settings.get("round").filter(|value| !value.is_null());
    let round = round.map_or(Ok(true), |value| value.as_bool().ok_or_else(|| not_a_flag(value)))?;
    Ok(ColumnPlan { name: name.into(), place: String::new(), method, bounds, round })
}

/// The method of one table of the plan; every key but `own_keys` is one of its options.
fn read_method(settings: &Map<String, Value>, own_keys: &[&str]) -> Result<Method, Fault> {
    let name = match settings.get("method") {
        None => Ok(DEFAULT_METHOD),
        Some(name) => name.as_str().ok_or_else(|| Error::parameter("method", "a name in quotes", name)),
    };
    let info = name.and_then(MethodInfo::named).map_err(Fault::at("method"))?;
    let mut options = BTreeMap::new();
    for (key, value) in settings.iter().filter(|(key, _)| !own_keys.contains(&key.as_str())) {
        info.check_option(&key.replace('_', "-"), own_keys).map_err(Fault::at(key))?;
        options.insert(key.clone(), value.clone());
    }
    Method::named(info.name, &options.into()).map_err(|error| {
        let is_cause =
            |key: &&String| matches!(&error, Error::Parameter { name, .. } if *name == key.replace('_', "-"));
        Fault::at(settings.keys().find(is_cause).map_or("method", String::as_str))(error)
    })
}

fn read_bounds(column: &str, bounds: &Value) -> Result<Bounds> {
    let side = |side: &Value| scalar_text(side).filter(|side| side.trim_start_matches(['-', '+']) != "inf");
    match bounds {
        Value::String(range) => parse_bounds(column, range),
        Value::Array(sides) if sides.len() == 2 && sides.iter().all(|side| !side.is_array() && !side.is_object()) => {
            Ok(Bounds { column: column.into(), low: side(&sides[0]), high: side(&sides[1]) })
        }
        other => Err(Error::parameter("bounds", "a pair such as [0, 100], or a range such as \"0..\"", other)),
    }
}

fn settings_of(table: &DeTable<'_>) -> Map<String, Value> {
    table.iter().map(|(key, value)| (key.get_ref().to_string(), setting_of(value.get_ref()))).collect()
}

/// What JSON has no value for, such as a date or infinity, becomes text.
fn setting_of(value: &DeValue<'_>) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(whole) => {
            i64::from_str_radix(whole.as_str(), whole.radix()).map_or_else(|_| whole.as_str().into(), Value::from)
        }
        DeValue::Float(float) => {
            let finite = float.as_str().parse().ok().filter(|number: &f64| number.is_finite());
            finite.map_or_else(|| float.as_str().into(), Value::from)
        }
        DeValue::Boolean(switch) => (*switch).into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Array(list) => list.iter().map(|item| setting_of(item.get_ref())).collect(),
        DeValue::Table(table) => settings_of(table).into(),
    }
}

/// Where the last of these nested keys that the document has is written.
fn offset_of(table: &DeTable<'_>, keys: &[String]) -> Option<usize> {
    let (first, rest) = keys.split_first()?;
    let (key, value) = table.get_key_value(first.as_str())?;
    value.get_ref().as_table().and_then(|inner| offset_of(inner, rest)).or(Some(key.span().start))
}
