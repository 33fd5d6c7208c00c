//! Keeps what other programs have noted in a schema true when columns are added or widened.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Field, FieldRef, Schema};
use serde_json::Value;

/// Copies of the schema that their writers trust above the file's own. Without one they use that.
const SCHEMA_COPIES: [&str; 3] = ["org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema", "avro.schema"];
const POLARS_ENUM: &str = "_PL_ENUM_VALUES";

/// The field with another type, without the metadata that describes the old one.
pub fn retyped(field: &Field, data_type: &DataType) -> FieldRef {
    let kept = field.metadata().iter().filter(|(key, _)| !key.starts_with("_PL_") && !key.starts_with("ARROW:"));
    let metadata: std::collections::HashMap<String, String> =
        kept.map(|(key, value)| (key.clone(), value.clone())).collect();
    Arc::new(Field::new(field.name(), data_type.clone(), true).with_metadata(metadata))
}

/// Whether a Polars enum, which lists its labels as `3;low4;high`, has all of these.
pub fn allows_labels(field: &Field, cells: &ArrayRef) -> bool {
    let listed = field.metadata().iter().find(|(key, _)| key.starts_with(POLARS_ENUM));
    listed.zip(cells.as_string_opt::<i32>()).is_none_or(|((_, listed), labels)| {
        labels.iter().flatten().all(|label| listed.contains(&format!("{};{label}", label.len())))
    })
}

/// The schema with these fields.
pub fn with_fields(old: &Schema, fields: Vec<FieldRef>) -> Schema {
    let changes = Changes::between(old, &fields);
    let metadata: std::collections::HashMap<String, String> =
        old.metadata().iter().filter_map(|(key, value)| Some((key.clone(), changes.entry(key, value)?))).collect();
    Schema::new_with_metadata(fields, metadata)
}

/// How a list of fields differs from a schema.
pub struct Changes {
    retyped: Vec<String>,
    has_more: bool,
}

impl Changes {
    pub fn between(old: &Schema, fields: &[FieldRef]) -> Self {
        let new: foldhash::HashMap<&String, &FieldRef> = fields.iter().map(|field| (field.name(), field)).collect();
        let retyped = old.fields().iter().filter(|field| new.get(field.name()) != Some(field));
        Self {
            retyped: retyped.map(|field| field.name().clone()).collect(),
            has_more: fields.len() > old.fields().len(),
        }
    }

    pub fn are_none(&self) -> bool {
        self.retyped.is_empty() && !self.has_more
    }

    /// What an entry of the metadata becomes; `None` if it is to go.
    pub fn entry(&self, key: &str, value: &str) -> Option<String> {
        match key {
            _ if self.are_none() => Some(value.into()),
            "pandas" if !self.retyped.is_empty() => self.for_pandas(value),
            _ => (!SCHEMA_COPIES.contains(&key)).then(|| value.into()),
        }
    }

    /// pandas takes the type of a column from the file if its own note says `object`.
    fn for_pandas(&self, json: &str) -> Option<String> {
        let mut note: Value = serde_json::from_str(json).ok()?;
        for column in note.get_mut("columns")?.as_array_mut()?.iter_mut().filter_map(Value::as_object_mut) {
            let name = column.get("field_name").or(column.get("name")).and_then(Value::as_str);
            if self.retyped.iter().any(|retyped| Some(retyped.as_str()) == name) {
                column.extend(["pandas_type", "numpy_type"].map(|key| (key.into(), "object".into())));
                column.insert("metadata".into(), Value::Null);
            }
        }
        Some(note.to_string())
    }
}
