//! `missing impute --copies`

use anyhow::{Context as _, Result};
use missing_core::Run;
use missing_io::Document;
use missing_pipeline::{CopiesReport, Plan};
use missing_report::convergence_sentence;
use missing_report::terminal::wrapped;

use crate::Status;
use crate::context::Context;
use crate::filling::FillOutput;
use crate::summary::fill_summary;

const HEADING: &str = "Multiple imputation";

/// The options that turn one filled table into several drawn copies.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct CopiesArgs {
    /// Draw M copies at random, by pmm unless --method says otherwise, and stack them under the original
    #[arg(long, value_name = "M", conflicts_with_all = ["save", "cells"], help_heading = HEADING)]
    pub copies: Option<usize>,
    /// Add an amount to a column's draws, to try values that are missing not at random
    #[arg(long, value_name = "COL=AMOUNT", value_parser = parse_shift, requires = "copies", help_heading = HEADING)]
    shift: Vec<(String, f64)>,
}

impl CopiesArgs {
    /// Draws and writes `count` copies, and prints the summary.
    pub fn write(
        &self,
        count: usize,
        plan: &Plan,
        document: &Document,
        output: &FillOutput,
        run: &Run,
        cx: &Context,
    ) -> Result<Status> {
        let stacked = plan.copies(document.table(), count, &self.shift, run)?;
        let mut writer = output.writer()?;
        writer.write(document, &stacked.revision()?)?;
        writer.finish()?.commit()?;
        cx.summary(&stacked.report, || summary(&stacked.report))?;
        Ok(if output.strict && stacked.report.fills.left > 0 { Status::Flagged } else { Status::Done })
    }
}

/// Reads `COL=AMOUNT`.
pub fn parse_shift(written: &str) -> Result<(String, f64)> {
    let parts =
        written.rsplit_once('=').and_then(|(column, amount)| Some((column.to_owned(), amount.trim().parse().ok()?)));
    parts.context("write it as COL=AMOUNT, such as weight=-2.5")
}

fn summary(report: &CopiesReport) -> String {
    let copies = if report.copies == 1 { "1 copy".into() } else { format!("{} copies", report.copies) };
    let advice = format!(
        "Drew {copies}, stacked under the original (.imp 0). Analyse each copy and pool the results; never average the copies."
    );
    let convergence = convergence_sentence(&report.convergence).unwrap_or_default();
    format!("{}\n{}", wrapped("", &format!("{advice} {convergence}")), fill_summary(&report.fills))
}
