//! Reads and writes tables as people save them: CSV, JSON Lines, Parquet, Arrow, workbooks, Stata
//! and SPSS, and SAS and ARFF for reading.
//!
//! A [`Document`] is a table that remembers its file. Writing it in the same format changes the
//! cells of a [`Revision`](missing_core::Revision) and nothing else. [`Batches`] and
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
mod declared;
mod destination;
mod document;
mod draft;
mod error;
mod folder;
mod format;
mod gather;
mod guard;
mod json;
mod labelled;
pub mod limits;
mod options;
mod output;
mod packing;
mod report;
mod report_writer;
mod sample;
mod sheet;
mod sink;
mod source;
mod staged;
mod stamp;
mod synced;
mod text;
mod witness;
mod writer;

pub use batches::Batches;
pub use columnar::Selection;
pub use destination::Destination;
pub use document::Document;
pub use draft::{remove_pending_files, try_remove_pending_files};
pub use error::{Error, Result};
pub use format::Format;
pub use options::{DateOrder, Header, ReadOptions, parse_delimiter};
pub use report::Report;
pub use report_writer::{Cell, ReportWriter};
pub use sample::{memory_needed, read_sample};
pub use source::Source;
pub use staged::{Staged, commit_all, stage_bytes};
pub use writer::BatchWriter;
