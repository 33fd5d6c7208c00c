//! What every command works with: the shared options, reading, progress and printing.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use missing_core::{Run, TableOptions};
use missing_io::{Document, ReadOptions, Source};
use missing_report::terminal::printable_lines;
use serde::Serialize;

use crate::files::{Files, naming};
use crate::progress::Bar;
use crate::shared::Shared;

/// One call of the program.
pub struct Context {
    shared: Shared,
    bar: Arc<Bar>,
}

impl Context {
    /// Starts a call, and its log if that was asked for.
    pub fn new(shared: Shared) -> Self {
        if shared.verbose {
            let log = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(io::stderr);
            // A log from an earlier call in this process does the same.
            log.with_timer(tracing_subscriber::fmt::time::uptime()).try_init().ok();
        }
        Self { shared, bar: Arc::new(Bar::new()) }
    }

    /// The seed, if the user gave one.
    pub fn seed(&self) -> Option<u64> {
        self.shared.seed
    }

    /// A run with the user's seed that moves the progress bar.
    pub fn run(&self) -> Run {
        let run = self.seed().map_or_else(Run::default, Run::seeded);
        if self.shared.quiet || self.shared.verbose || !io::stderr().is_terminal() {
            return run;
        }
        let bar = self.bar.clone();
        run.with_progress(move |progress| {
            bar.update(progress);
            true
        })
    }

    /// What the shared options declare of the columns, for a command to add its own to.
    pub fn table_options(&self) -> TableOptions {
        self.shared.table_options()
    }

    /// What the shared options declare of the file.
    pub fn read_options(&self) -> ReadOptions {
        self.shared.read_options()
    }

    /// Reads a whole table; `-` is standard input.
    pub fn read(&self, path: &Path, options: &TableOptions) -> Result<Document> {
        let source = Source::new(path);
        Document::read(&source, &self.read_options(), options).map_err(naming(&source))
    }

    /// Starts the list of the files of this call, to check them before the work.
    pub fn files<'a>(&self, input: &'a Path) -> Files<'a> {
        Files::new(input, self.shared.json)
    }

    /// Prints a report that is the command's result, on standard output.
    pub fn report(&self, report: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.bar.clear();
        let text = if self.shared.json { serde_json::to_string_pretty(report)? } else { printable_lines(&text()) };
        match print(io::stdout(), &text) {
            // The exit code must still say what was found.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            printed => Ok(printed?),
        }
    }

    /// Prints the summary of a command whose result is data: as text on standard error, or as
    /// JSON on standard output.
    pub fn summary(&self, report: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.bar.clear();
        if self.shared.json {
            self.report(report, text)?;
        } else if !self.shared.quiet {
            // The data is written, so a closed standard error is no failure.
            print(io::stderr(), &printable_lines(&text())).ok();
        }
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.bar.clear();
    }
}

fn print(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(format!("{}\n", text.trim_end()).as_bytes())?;
    stream.flush()
}
