//! Workbooks. A sheet stands in memory as comma-separated text in which text cells, and only
//! they, are in quotes. So titles, totals and spellings are handled once, for text and sheets.

mod edit;
mod expansion;
mod grid;
mod markup;
mod overlay;
mod package;
mod read;
mod references;
mod stale;
mod styles;
mod value;
mod write;
mod xml;

pub use edit::Book;
pub use read::{Sheet, read};
pub use write::SheetWriter;

/// The colour of marked cells: a pale yellow.
const MARK_COLOUR: u32 = 0xff_f2_a8;
