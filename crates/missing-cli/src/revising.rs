//! What the commands that write a revised table share: its two files, and the way from one to the other.

use std::path::PathBuf;

use anyhow::Result;
use missing_core::{Revision, Table, TableOptions};
use serde::Serialize;

use crate::Status;
use crate::context::Context;
use crate::files::Output;

/// The table to read, and where its revision goes.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Revising {
    /// The table; - is standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Revising {
    /// Reads the table, writes what `revise` makes of it, and prints the summary of its report.
    pub fn run<R: Serialize>(
        &self,
        options: &TableOptions,
        revise: impl FnOnce(&Table) -> missing_core::Result<(Revision, R)>,
        summary: impl FnOnce(&R) -> String,
        cx: &Context,
    ) -> Result<Status> {
        cx.files(&self.file).data(&self.output).check()?;
        let document = cx.read(&self.file, options)?;
        let (revision, report) = revise(document.table())?;
        document.write(&revision, &self.output.destination())?;
        cx.summary(&report, || summary(&report))?;
        Ok(Status::Done)
    }
}
