//! `missing expand`

use anyhow::Result;
use missing_core::text::counted;
use missing_core::{Table, TableOptions};
use missing_pipeline::sequential::{Expand, ResizeReport};

use crate::Status;
use crate::context::Context;
use crate::revising::Revising;
use crate::shared::Names;
use crate::text::notes_text;

/// Replace each incomplete row by a copy for every value that its gaps could take
///
/// Examples:
///   missing expand flu.csv -o expanded.csv
///   missing expand flu.csv -o expanded.csv --class flu --weights
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    #[command(flatten)]
    files: Revising,
    /// Expand only the gaps of these columns
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// Take only the values seen in the row's class
    #[arg(long, value_name = "COL")]
    class: Option<String>,
    /// Add a column `weight` that gives each of a row's k copies 1/k
    #[arg(long)]
    weights: bool,
    /// Refuse a result with more rows than this
    #[arg(long, value_name = "ROWS", default_value_t = Expand::default().limit)]
    limit: usize,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let options = TableOptions { columns: Names::all(&args.columns), class: args.class, ..cx.table_options() };
    let expand = Expand { limit: args.limit, weights: args.weights, ..Expand::default() };
    let revise = |table: &Table| expand.revise(table).map(|resized| (resized.revision, resized.report));
    args.files.run(&options, revise, summary, cx)
}

fn summary(report: &ResizeReport) -> String {
    let [before, incomplete, after] =
        [report.rows_before, report.incomplete_rows, report.rows_after].map(|rows| counted(rows, "row"));
    format!("Expanded {incomplete} with gaps: {before} became {after}.\n{}", notes_text(&report.notes))
}
