//! The options of a method. Each is declared once, beside its field, and the command line, plans
//! and Python all take it from there.

pub use serde_json::Value;

/// The typed settings of a method.
pub trait Settings {
    /// The fields that users may set by name.
    fn options(&mut self) -> Vec<Setting<'_>> {
        Vec::new()
    }

    /// Checks what the fields' types cannot, before any table is read.
    fn check(&self) -> crate::Result<()> {
        Ok(())
    }
}

/// One option, with the field that it sets.
pub struct Setting<'a> {
    /// What users are told of it.
    pub info: OptionInfo,
    /// The field.
    pub field: &'a mut dyn OptionValue,
}

impl<'a> Setting<'a> {
    /// An option whose default is the field's present value.
    pub fn new(name: &'static str, field: &'a mut dyn OptionValue, help: &'static str) -> Self {
        Self { info: OptionInfo { name, help, kind: field.kind(), default: field.shown() }, field }
    }
}

/// An option as the help shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionInfo {
    /// Its name, with hyphens between words.
    pub name: &'static str,
    /// What it does, in words that follow the method's name.
    pub help: &'static str,
    /// What it takes.
    pub kind: OptionKind,
    /// Its default, if that is a value.
    pub default: Option<String>,
}

/// What an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// A whole number of at least 1.
    Count,
    /// A number.
    Number,
    /// True or false.
    Flag,
    /// A single value of any type.
    Text,
    /// One of some words, which are given as `a|b|c`.
    Word(&'static str),
    /// A number for each of some columns: `COL=X`, a list of those, or a table of them.
    Pairs,
}

impl OptionKind {
    /// The kind in words that follow "must be".
    pub fn description(self) -> String {
        match self {
            Self::Count => "a whole number of at least 1".into(),
            Self::Number => "a number".into(),
            Self::Flag => "true or false".into(),
            Self::Text => "a single value".into(),
            Self::Word(words) => format!("one of {}", words.replace('|', ", ")),
            Self::Pairs => "a column with a number, such as price=2.5".into(),
        }
    }
}

/// The type of a field that an option sets.
pub trait OptionValue {
    /// What it takes.
    fn kind(&self) -> OptionKind;
    /// Takes a user's value; `None` if that is not of its kind.
    fn read(&mut self, value: &Value) -> Option<()>;
    /// The present value, if the help should show it.
    fn shown(&self) -> Option<String>;
}

macro_rules! option_values {
    ($($type:ty: $kind:ident, $read:expr, $shown:expr;)*) => {$(
        impl OptionValue for $type {
            fn kind(&self) -> OptionKind {
                OptionKind::$kind
            }

            fn read(&mut self, value: &Value) -> Option<()> {
                $read(value).map(|value| *self = value)
            }

            fn shown(&self) -> Option<String> {
                $shown(self)
            }
        }
    )*};
}

option_values! {
    usize: Count, count, |count: &usize| Some(count.to_string());
    f64: Number, Value::as_f64, |number: &f64| Some(number.to_string());
    bool: Flag, Value::as_bool, |_| None;
    String: Text, scalar_text, |_| None;
    Vec<(String, f64)>: Pairs, pairs, |_| None;
}

impl<T: OptionValue + Default> OptionValue for Option<T> {
    fn kind(&self) -> OptionKind {
        T::default().kind()
    }

    fn read(&mut self, value: &Value) -> Option<()> {
        self.get_or_insert_default().read(value)
    }

    fn shown(&self) -> Option<String> {
        self.as_ref()?.shown()
    }
}

/// A single value of any type, as text.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn count(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok().filter(|&count| count > 0)
}

fn pairs(value: &Value) -> Option<Vec<(String, f64)>> {
    let pair = |value: &Value| {
        let (column, number) = value.as_str()?.rsplit_once('=')?;
        Some((column.to_owned(), number.trim().parse().ok()?))
    };
    match value {
        Value::Object(table) => table.iter().map(|(column, number)| Some((column.clone(), number.as_f64()?))).collect(),
        Value::Array(list) => list.iter().map(pair).collect(),
        single => Some(vec![pair(single)?]),
    }
}

/// The last field of a struct of options. Other crates build such a struct with
/// `..Default::default()`, which `#[non_exhaustive]` would forbid, and so it can gain fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NonExhaustive(());
