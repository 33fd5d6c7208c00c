//! The error type that all library crates share.

use polars_core::prelude::PolarsError;

/// The result of anything in `missing` that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong. Each message names the place and the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name matches no column of the table.
    #[error("there is no column {name:?}{}", suggestion_text(.nearest.as_deref()))]
    UnknownColumn {
        /// The name that was asked for.
        name: String,
        /// The closest name that the table has.
        nearest: Option<String>,
    },
    /// Two columns share a name.
    #[error("columns {first} and {second} are both named {name:?}; rename one of them")]
    DuplicateColumn {
        /// The shared name.
        name: String,
        /// The first position, from 1.
        first: usize,
        /// The second position, from 1.
        second: usize,
    },
    /// New rows lack a column that the model was fitted on.
    #[error("the model needs the column {name:?}{}", suggestion_text(.nearest.as_deref()))]
    AbsentColumn {
        /// The model's column.
        name: String,
        /// The closest name that the new rows have.
        nearest: Option<String>,
    },
    /// A setting is outside its range.
    #[error("{name} must be {allowed}, but is {received}")]
    Parameter {
        /// The setting.
        name: String,
        /// What it may be.
        allowed: String,
        /// What it was.
        received: String,
    },
    /// The table does not suit what was asked.
    #[error("{0}")]
    Unsuitable(String),
    /// The input is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// A saved model cannot be used.
    #[error("the model is not usable: {0}")]
    BadModel(String),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// Polars refused an operation.
    #[error(transparent)]
    Polars(#[from] PolarsError),
}

impl Error {
    /// A setting outside its range: "`name` must be `allowed`, but is `received`".
    pub fn parameter(name: &str, allowed: &str, received: impl ToString) -> Self {
        Self::Parameter { name: name.into(), allowed: allowed.into(), received: received.to_string() }
    }

    /// Checks one property of a loaded model; `part` names what is inconsistent otherwise.
    pub fn check_model(holds: bool, part: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Self::BadModel(format!("its {part} is damaged; fit it again"))) }
    }
}

fn suggestion_text(nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!("; did you mean {name:?}?"),
        None => "; check the header of the table".into(),
    }
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wanted = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate.to_owned())
}
