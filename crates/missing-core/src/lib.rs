//! Tables with gaps on Polars, and the traits that every method implements.
//!
//! Data goes one way: a [`Table`] is given to an [`Imputer`], which returns [`Fills`].
//! [`Filled::settle`] alone rounds them and turns them into a [`Revision`] of the table, so no
//! method can change an observed cell.
//!
//! ```
//! use missing_core::{Kind, Table, df};
//!
//! let table = Table::new(df!("kids" => [Some(1), None, Some(4)])?)?;
//! let kids = table.column_named("kids")?;
//! assert_eq!(kids.kind(), Kind::Integer);
//! assert_eq!(kids.gap_rows(), [1]);
//! # Ok::<(), missing_core::Error>(())
//! ```

mod column;
mod decode;
mod encode;
mod error;
pub mod example;
mod filled;
mod fills;
mod identifier;
mod labels;
mod law;
mod method;
mod note;
mod options;
pub mod packed;
mod prediction;
mod reading;
mod revision;
mod rounding;
mod run;
mod schema;
pub mod settings;
mod summary;
mod table;
pub mod text;

pub use column::{Column, Mark, RawColumn, State};
pub use error::{Error, Result, nearest_name};
pub use filled::Filled;
pub use fills::{ColumnFills, Fallback, Fill, Fills, HeldOut, Source, Trust};
pub use law::{Law, LawFinder, Step};
pub use method::{Fitted, Imputer, Model, Traits};
pub use note::{Note, NoteKind, merge_notes};
pub use options::{Bounds, TableOptions};
pub use polars_core::df;
pub use polars_core::prelude::{DataFrame, NamedFrom, Series};
pub use prediction::{CellPredictor, Prediction};
pub use reading::{Reading, Token};
pub use revision::{Patch, Revision};
pub use rounding::Grain;
pub use run::{Progress, Run, Stage, Stream};
pub use schema::{ColumnSpec, Kind, Role, Schema};
pub use summary::{ColumnSummary, Summary};
pub use table::Table;
