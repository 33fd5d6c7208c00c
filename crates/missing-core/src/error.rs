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
    /// No method has this name.
    #[error("there is no method {name:?}; {hint}")]
    UnknownMethod {
        /// The name that was asked for.
        name: String,
        /// The nearest name, or all of them.
        hint: String,
    },
    /// A method or a command lacks an option that was given.
    #[error("{owner} has no option {name:?}; {hint}")]
    UnknownOption {
        /// The method or the command.
        owner: String,
        /// The option.
        name: String,
        /// Whose option it is, or what was meant.
        hint: String,
    },
    /// Settings contradict each other, or one that is needed is not given.
    #[error("{0}")]
    Settings(String),
    /// A part of a plan cannot be used.
    #[error("{place}: {cause}")]
    Plan {
        /// Its line, or the keys that lead to it.
        place: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A model formula cannot be read.
    #[error("in the formula, at character {position}: {problem}")]
    Formula {
        /// The place, from 1.
        position: usize,
        /// What is wrong there.
        problem: String,
    },
    /// A column's type or cells do not suit what was asked.
    #[error("{problem}")]
    UnsuitableColumn {
        /// The column.
        name: String,
        /// The whole message.
        problem: String,
    },
    /// The table has too few rows, columns or different values for what was asked.
    #[error("{0}")]
    TooLittleData(String),
    /// A result has a value that its destination cannot hold.
    #[error("{0}")]
    Unwritable(String),
    /// Two arguments do not belong together, such as a revision and another table.
    #[error("{0}")]
    Mismatch(String),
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

    /// A column that does not suit. `problem` is the whole message, and names it.
    pub fn column(name: &str, problem: String) -> Self {
        Self::UnsuitableColumn { name: name.into(), problem }
    }

    /// A name that is none of the `known` methods'.
    pub fn unknown_method(name: &str, known: &[&str]) -> Self {
        let hint = did_you_mean(name, known).unwrap_or_else(|| format!("choose one of {}", known.join(", ")));
        Self::UnknownMethod { name: name.into(), hint }
    }

    /// An option that `owner` lacks and `others` have. It may be a slip for one of its `own`, or of `also_known`.
    pub fn unknown_option(owner: &str, name: &str, others: &[&str], own: &[&str], also_known: &[&str]) -> Self {
        let whose = (!others.is_empty()).then(|| format!("it belongs to {}", others.join(", ")));
        let listed = || format!("it takes {}", if own.is_empty() { "none".into() } else { own.join(", ") });
        let hint = whose.or_else(|| did_you_mean(name, &[own, also_known].concat())).unwrap_or_else(listed);
        Self::UnknownOption { owner: owner.into(), name: name.into(), hint }
    }

    /// Checks one property of a loaded model; `part` names what is inconsistent otherwise.
    pub fn check_model(holds: bool, part: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Self::BadModel(format!("its {part} is damaged; fit it again"))) }
    }
}

fn did_you_mean(name: &str, known: &[&str]) -> Option<String> {
    nearest_name(name, known.iter().copied()).map(|nearest| format!("did you mean {nearest:?}?"))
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
