//! A table that is stored as a folder of parts, as Spark, Dask and DuckDB write it. Folders named
//! `year=2031` are Hive's partitions, and give their parts a column.

mod hive;
mod list;
mod part;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use missing_core::Series;

pub(crate) use self::part::{Part, PartBatches};
pub(crate) use self::write::{FolderWriter, check_output};
use crate::cells::Goal;
use crate::document::{Origin, Original};
use crate::gather::gather;
use crate::stamp::Stamp;
use crate::{Document, Format, ReadOptions, Result, Source};

#[derive(Debug)]
pub(crate) struct Folder {
    pub root: PathBuf,
    pub options: ReadOptions,
    pub format: Format,
    /// In the order of their names; one at least.
    pub parts: Vec<PartFile>,
    /// The columns that the partitions give, with a row for each part.
    pub keys: Vec<Series>,
}

#[derive(Debug)]
pub(crate) struct PartFile {
    /// From the root.
    pub path: PathBuf,
    pub size: u64,
    stamp: Option<Stamp>,
}

impl Folder {
    pub fn sources(&self) -> Vec<Source> {
        self.parts.iter().map(|part| Source::Path(self.root.join(&part.path))).collect()
    }

    /// All parts as one table. They are read once more when it is written.
    pub fn whole(self: Arc<Self>, goal: Goal) -> Result<Document> {
        let (table, heights) = gather(&self.sources(), Some(&self), &self.options, goal, None)?;
        let origin = Origin { format: Some(self.format), ..Origin::default() };
        Ok(Document { table, origin, original: Original::Folder(self, heights) })
    }
}
