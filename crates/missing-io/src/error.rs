//! What can go wrong with a file.

use std::fmt::Display;
use std::io;

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong. Each message names the place and the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read a file.
    #[error("cannot read {name}: {cause}{}", next_step(.cause, "check the path"))]
    Read {
        /// The file.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The system could not write a file.
    #[error("cannot write {name}: {cause}{}", next_step(.cause, "create its folder, or choose another path"))]
    Write {
        /// The file.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A file is malformed, ambiguous or past a limit, or cannot hold the table.
    #[error("{place}: {problem}")]
    Invalid {
        /// The file, with the line or the cell if the problem has one.
        place: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// The table does not suit the options, the model or the revision.
    #[error(transparent)]
    Core(#[from] missing_core::Error),
}

impl Error {
    /// Whether the reader of a pipe has gone away, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// The error about the table, if it is one.
    pub fn core(&self) -> Option<&missing_core::Error> {
        if let Self::Core(error) = self { Some(error) } else { None }
    }

    pub(crate) fn invalid(place: impl Display, problem: impl Into<String>) -> Self {
        Self::Invalid { place: place.to_string(), problem: problem.into() }
    }

    pub(crate) fn reading(name: &str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { name: name.into(), cause }
    }

    pub(crate) fn writing(name: &str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { name: name.into(), cause }
    }

    /// The error for a failure that a format's writer reports. Of a failure of the system, such a
    /// writer keeps only the text.
    pub(crate) fn failed_writing(name: &str, error: impl ToString) -> Self {
        let message = error.to_string();
        let code = message.rsplit_once("(os error ").and_then(|(_, code)| code.split(')').next()?.parse().ok());
        Self::writing(name)(code.map_or_else(|| io::Error::other(message), io::Error::from_raw_os_error))
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        missing_core::Error::Unwritable(format!("a column cannot be converted ({error})")).into()
    }
}

impl From<polars_core::error::PolarsError> for Error {
    fn from(error: polars_core::error::PolarsError) -> Self {
        Self::Core(error.into())
    }
}

fn next_step(cause: &io::Error, if_absent: &str) -> String {
    let step = match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => if_absent,
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "check its permissions, or choose another path"
        }
        io::ErrorKind::IsADirectory => "name a file, not a folder",
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space, or write to another disk",
        _ => return String::new(),
    };
    format!("; {step}")
}

/// Text from a file, in quotes and short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("{:?}", format!("{}...", &text[..cut])),
        None => format!("{text:?}"),
    }
}

pub(crate) fn refusal(name: &str, allowed: &str, received: &str) -> Error {
    missing_core::Error::parameter(name, allowed, format!("{received:?}")).into()
}
