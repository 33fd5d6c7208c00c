//! Reads and writes tables as people save them: CSV, TSV, Parquet, Arrow IPC and workbooks, and
//! ARFF for reading.
//!
//! A [`Document`] is a table that remembers its file. From text to text, writing it changes the
//! cells of a [`Revision`](missing_core::Revision) and no other byte. [`Batches`] and
//! [`BatchWriter`] do the same for files of any size.
//!
//! ```
//! use missing_core::{Patch, Revision, TableOptions};
//! use missing_io::{Destination, Document, ReadOptions, Source};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("prices.csv");
//! std::fs::write(&path, "item;price\ntea;1,50\nmilk;\n")?;
//!
//! let document = Document::read(&Source::new(&path), &ReadOptions::default(), &TableOptions::default())?;
//! let patch = Patch::new(document.table(), 1, [(1, 2.5)]);
//! document.write(&Revision::patching(vec![patch]), &Destination::new(&path))?;
//! assert_eq!(std::fs::read_to_string(&path)?, "item;price\ntea;1,50\nmilk;2,50\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arff;
mod batches;
mod cells;
mod columnar;
mod destination;
mod document;
mod error;
mod guard;
pub mod limits;
mod options;
mod output;
mod report;
mod report_writer;
mod sample;
mod sheet;
mod source;
mod spool;
mod synced;
mod text;
mod writer;

pub use batches::Batches;
pub use destination::Destination;
pub use document::Document;
pub use error::{Error, Result};
pub use options::{DateOrder, Format, Header, ReadOptions, parse_delimiter};
pub use output::{Staged, commit_all, remove_pending_files, stage_bytes, try_remove_pending_files};
pub use report::Report;
pub use report_writer::{Cell, ReportWriter};
pub use sample::{memory_needed, read_sample};
pub use source::Source;
pub use writer::BatchWriter;
