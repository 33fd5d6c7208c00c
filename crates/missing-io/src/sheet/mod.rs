//! Workbooks. A sheet stands in memory as comma-separated text in which text cells, and only
//! they, are in quotes. So titles, totals and spellings are handled once, for text and sheets.

mod expansion;
mod read;
mod write;

pub use read::read;
pub use write::SheetWriter;
