//! `cargo xtask fuzz`

use std::ffi::OsString;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::project::{cargo, root, succeed, target_folder};

const TARGETS: [&str; 5] = ["csv", "arff", "formula", "plan", "model"];
/// Set while Cargo calls this program in place of the compiler.
const AS_COMPILER: &str = "MISSING_FUZZ_COMPILER";
/// What libFuzzer needs to see which branches an input takes. They work on stable Rust.
const COVERAGE_FLAGS: [&str; 5] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
];
/// An input that takes longer or more memory is a finding.
const LIMITS: [&str; 2] = ["-timeout=20", "-rss_limit_mb=2048"];

/// Fuzz the parsers with libFuzzer, on one core; needs a C++ compiler
///
/// The inputs that it learns from, and any that fails, are kept in target/fuzz.
#[derive(clap::Args)]
pub struct Args {
    /// The parser [default: each in turn]
    #[arg(value_parser = TARGETS)]
    target: Option<String>,
    /// How long to fuzz each
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

pub fn run(args: Args) -> Result<()> {
    // Cargo wraps the compiler for the workspace's own crates only, so Polars is not built again.
    let build = ["build", "--workspace", "--bin", "fuzzer", "--features", "missing-fuzz/libfuzzer"];
    succeed(cargo().args(build).env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?).env(AS_COMPILER, "1"))?;
    for target in TARGETS.into_iter().filter(|target| args.target.as_ref().is_none_or(|chosen| chosen == target)) {
        let corpus = target_folder()?.join("fuzz").join(target);
        fs::create_dir_all(&corpus)?;
        let seeds =
            if target == "model" { "fixtures/models".into() } else { format!("crates/missing-fuzz/seeds/{target}") };
        let mut fuzzer = Command::new(target_folder()?.join("debug/fuzzer"));
        fuzzer.envs([("MISSING_FUZZ_TARGET", target), ("RAYON_NUM_THREADS", "1"), ("POLARS_MAX_THREADS", "1")]);
        fuzzer.args(LIMITS).arg(format!("-max_total_time={}", args.seconds));
        fuzzer.arg(format!("-artifact_prefix={}-", corpus.display()));
        succeed(fuzzer.arg(corpus).arg(root().join(seeds)))?;
    }
    Ok(())
}

/// If Cargo has called this program as its compiler, compiles with coverage and gives the exit code.
pub fn compile_if_asked() -> Result<Option<i32>> {
    if env::var_os(AS_COMPILER).is_none() {
        return Ok(None);
    }
    let call: Vec<OsString> = env::args_os().skip(1).collect();
    let (compiler, arguments) = call.split_first().context("Cargo named no compiler")?;
    Ok(Some(Command::new(compiler).args(arguments).args(COVERAGE_FLAGS).status()?.code().unwrap_or(1)))
}
