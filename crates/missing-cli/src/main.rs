//! The `missing` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: missing_cli::WatchedAllocator = missing_cli::WatchedAllocator;

fn main() -> ExitCode {
    missing_cli::run(std::env::args_os()).into()
}
