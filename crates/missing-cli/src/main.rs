//! The `missing` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    missing_cli::run(std::env::args_os()).into()
}
