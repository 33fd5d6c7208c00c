//! `cargo xtask simulate`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::project::release_binary;
use crate::scenarios::{SCENARIOS, Scenario};

const COVERAGE: std::ops::RangeInclusive<f64> = 0.93..=0.97;
const MOST_BIAS: f64 = 0.05;
/// With fewer runs, chance alone moves the coverage out of its band.
const FEWEST_JUDGED_RUNS: u64 = 1000;

/// Check by simulation that the 95% intervals of `missing pool` hold the truth 95% of the time
///
/// With 1,000 runs or more it fails unless every slope's coverage is 93-97% and its bias under 5%.
#[derive(clap::Args)]
pub struct Args {
    /// Tables for each scenario
    #[arg(long, default_value_t = FEWEST_JUDGED_RUNS)]
    runs: u64,
    /// Rows of each table
    #[arg(long, default_value_t = 500)]
    rows: usize,
    /// Run only the scenarios whose name holds this text
    #[arg(long, default_value = "")]
    only: String,
    /// Use this binary, and build none
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Further arguments for `missing pool`, such as -- --method norm
    #[arg(last = true)]
    pool: Vec<String>,
}

/// A slope's pooled estimate, whether its interval holds the truth, and its complete-case estimate.
struct Found {
    estimate: f64,
    covers: bool,
    complete_case: f64,
}

pub fn run(args: Args) -> Result<()> {
    let binary = args.binary.clone().map_or_else(release_binary, Ok)?;
    let mut misses = 0;
    println!("| Scenario | Term | Coverage | Bias | Bias of complete cases |\n|---|---|---|---|---|");
    for (index, scenario) in SCENARIOS.iter().enumerate().filter(|(_, scenario)| scenario.name().contains(&args.only)) {
        let once = |run: u64| pool_once(&binary, scenario, (index as u64) << 32 | run, &args);
        let runs: Vec<Vec<Found>> = (0..args.runs).into_par_iter().map(once).collect::<Result<_>>()?;
        for (at, (term, truth)) in scenario.slopes().into_iter().enumerate() {
            let mean = |of: fn(&Found) -> f64| runs.iter().map(|run| of(&run[at])).sum::<f64>() / runs.len() as f64;
            let coverage = mean(|found| f64::from(found.covers));
            let [bias, complete_bias] =
                [mean(|found| found.estimate), mean(|found| found.complete_case)].map(|mean| mean / truth - 1.0);
            misses += usize::from(!COVERAGE.contains(&coverage) || bias.abs() >= MOST_BIAS);
            println!(
                "| {} | {term} | {:.1}% | {:+.1}% | {:+.1}% |",
                scenario.name(),
                100.0 * coverage,
                100.0 * bias,
                100.0 * complete_bias
            );
        }
    }
    ensure!(
        misses == 0 || args.runs < FEWEST_JUDGED_RUNS,
        "{misses} slopes miss the coverage of 93-97% or the bias under 5%"
    );
    Ok(())
}

fn pool_once(binary: &Path, scenario: &Scenario, seed: u64, args: &Args) -> Result<Vec<Found>> {
    let mut child = Command::new(binary)
        .args(["pool", "-", "--json", "--threads", "1", "--seed", &seed.to_string(), "--formula", scenario.formula()])
        .args(&args.pool)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {}", binary.display()))?;
    child.stdin.take().context("no pipe to the program")?.write_all(scenario.table(args.rows, seed).as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "missing pool failed on {} with the seed {seed}", scenario.name());
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let found = |(name, truth): (&str, f64)| {
        let term = report["terms"].as_array()?.iter().find(|term| term["term"] == name)?;
        let covers = (term["low"].as_f64()?..=term["high"].as_f64()?).contains(&truth);
        Some(Found {
            estimate: term["estimate"].as_f64()?,
            covers,
            complete_case: term["complete_case"]["estimate"].as_f64()?,
        })
    };
    scenario.slopes().into_iter().map(found).collect::<Option<_>>().context("the report lacks a term")
}
