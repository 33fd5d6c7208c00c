//! The `missing` command line: it parses, calls the libraries and prints.
//!
//! It is a library so that the binary and the Python wheel run the same [`run`].

mod classifying;
mod commands;
mod context;
mod copies;
mod files;
mod filling;
mod fixing;
mod learn_text;
mod memory;
mod method_args;
mod next_commands;
mod progress;
mod reports;
mod revising;
mod shared;
mod signals;
mod summary;
mod text;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use clap::{CommandFactory, FromArgMatches, Parser};
use missing_report::terminal::printable_lines;

use crate::context::Context;
pub use crate::memory::WatchedAllocator;

const EXIT_BAD_CALL: u8 = 2;
const EXIT_PANIC: u8 = 101;

const AFTER_HELP: &str = "\
Start with:
  missing impute table.csv -o filled.csv

`missing COMMAND --help` has examples for each command.
Exit codes: 0 done; 1 suspects found, --strict and gaps are left, or --fail-on-drift and drift; 2 bad call or bad input.";

/// Shows what is missing from a table, fills the gaps, and says how far to trust each fill.
#[derive(Parser)]
#[command(name = "missing", bin_name = "missing", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    shared: shared::Shared,
}

/// How a command ended, if not with an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    /// Exit code 0.
    Done,
    /// Exit code 1: the work is done, and found something that a script should act on.
    Flagged,
}

/// Runs a command line, the program's name first, and returns its exit code.
///
/// It takes over the process's handling of Ctrl-C, to remove unfinished output before it exits,
/// and of panics. A program with the [`WatchedAllocator`] also gets a message for a lack of memory.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match commands().try_get_matches_from(args).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => {
            // Nobody is left to tell if the help cannot be written.
            error.print().ok();
            return if error.use_stderr() { EXIT_BAD_CALL } else { 0 };
        }
    };
    signals::watch();
    memory::watch();
    // A parser of another crate may panic on a damaged file, which `missing-io` reports as an error.
    panic::set_hook(Box::new(|panic| tracing::debug!(%panic)));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| execute(cli)));
    let Ok(outcome) = outcome else {
        writeln!(io::stderr(), "error: internal error in missing; please report it with the output of --verbose").ok();
        return EXIT_PANIC;
    };
    match outcome {
        Ok(Status::Done) => 0,
        Ok(Status::Flagged) => 1,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            writeln!(io::stderr(), "error: {}", printable_lines(&message_of(&error))).ok();
            EXIT_BAD_CALL
        }
    }
}

/// Every command with its options and help.
pub fn commands() -> clap::Command {
    // Clap would keep a command's examples out of `-h`.
    let examples_first = |command: clap::Command| match command.get_long_about().map(ToString::to_string) {
        Some(about) => command.help_template(about + "\n\n{usage-heading} {usage}\n\n{all-args}"),
        None => command,
    };
    Cli::command().mut_subcommands(examples_first)
}

fn execute(Cli { command, shared }: Cli) -> anyhow::Result<Status> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(shared.threads.map_or(0, usize::from));
    let context = Context::new(shared);
    threads.build()?.install(|| command.run(&context))
}

/// The chain of causes, without those that an outer message already spells out.
fn message_of(error: &anyhow::Error) -> String {
    error
        .chain()
        .map(ToString::to_string)
        .reduce(|all, cause| if all.contains(&cause) { all } else { format!("{all}: {cause}") })
        .unwrap_or_default()
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        cause.downcast_ref::<missing_io::Error>().is_some_and(missing_io::Error::is_closed_pipe)
            || cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    })
}
