//! A test on one column, and its words.

use missing_core::{ColumnSpec, Kind, Schema, text};
use serde::{Deserialize, Serialize};

/// What a [`Condition`] asks of a value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test {
    /// It is this number, or the label with this code.
    Is(f64),
    /// `low <= value < high`. An open side is infinite.
    Within {
        /// The least value that passes.
        low: f64,
        /// The least value that is too great.
        high: f64,
    },
}

impl Test {
    /// The values that pass, as a half-open range.
    pub(crate) fn range(self) -> (f64, f64) {
        match self {
            Self::Is(value) => (value, value.next_up()),
            Self::Within { low, high } => (low, high),
        }
    }
}

/// A test on one column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The column, as an index into the schema.
    pub column: usize,
    /// What its value must be.
    pub test: Test,
}

impl Condition {
    pub(crate) fn below(column: usize, cut: f64) -> Self {
        Self { column, test: Test::Within { low: f64::NEG_INFINITY, high: cut } }
    }

    pub(crate) fn at_least(column: usize, cut: f64) -> Self {
        Self { column, test: Test::Within { low: cut, high: f64::INFINITY } }
    }

    /// The condition with its column's name and labels. `schema` is that of the table it was learned from.
    pub fn describe(&self, schema: &Schema) -> Phrase {
        let spec = &schema.columns[self.column];
        match self.test {
            Test::Is(value) => Phrase::among(spec, [value]),
            Test::Within { low, high } => Phrase::within(spec, low, high),
        }
    }

    pub(crate) fn fits(&self, schema: &Schema) -> bool {
        let spec = schema.columns.get(self.column).filter(|spec| spec.role.predicts());
        spec.is_some_and(|spec| match self.test {
            Test::Is(code) if spec.kind.is_label() => (0.0..spec.levels.len() as f64).contains(&code),
            Test::Is(value) => value.is_finite(),
            Test::Within { low, high } => spec.kind.is_quantity() && low < high,
        })
    }
}

/// A condition of a rule or a branch, for people and for JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Phrase {
    /// The whole condition, such as `36.95 <= temperature < 37.55`.
    pub text: String,
    /// The column's name.
    pub column: String,
    /// The values that pass, if they are listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// The least value that passes; for dates in days, and for times in seconds, since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    /// The least value that is too great, in the same units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
}

impl Phrase {
    /// Conditions that all hold, as one text.
    pub fn joined<'a>(conditions: impl IntoIterator<Item = &'a Self>) -> String {
        let texts: Vec<&str> = conditions.into_iter().map(|condition| condition.text.as_str()).collect();
        if texts.is_empty() { "every row".into() } else { texts.join(" and ") }
    }

    /// The column's name, followed by `words`.
    pub(crate) fn saying(spec: &ColumnSpec, words: &str) -> Self {
        let text = format!("{} {words}", spec.name);
        Self { text, column: spec.name.clone(), values: Vec::new(), at_least: None, below: None }
    }

    pub(crate) fn among(spec: &ColumnSpec, values: impl IntoIterator<Item = f64>) -> Self {
        const MOST_SHOWN: usize = 12;
        let values: Vec<String> =
            values.into_iter().map(|value| text::value_text(spec.kind, &spec.levels, value)).collect();
        let words = match values.len() {
            1 => format!("= {}", values[0]),
            count if count <= MOST_SHOWN => format!("in {{{}}}", values.join(", ")),
            count => format!("in {{{} and {} more}}", values[..MOST_SHOWN - 2].join(", "), count + 2 - MOST_SHOWN),
        };
        Self { values, ..Self::saying(spec, &words) }
    }

    pub(crate) fn within(spec: &ColumnSpec, low: f64, high: f64) -> Self {
        // A cut at noon divides whole days as the next midnight does.
        let cut = |cut: f64| text::value_text(spec.kind, &[], if spec.kind == Kind::Date { cut.ceil() } else { cut });
        let name = &spec.name;
        let text = match (low.is_finite(), high.is_finite()) {
            (true, true) => format!("{} <= {name} < {}", cut(low), cut(high)),
            (true, false) => format!("{name} >= {}", cut(low)),
            (false, true) => format!("{name} < {}", cut(high)),
            (false, false) => format!("{name} is known"),
        };
        let finite = |side: f64| side.is_finite().then_some(side);
        Self { text, at_least: finite(low), below: finite(high), ..Self::saying(spec, "") }
    }
}
