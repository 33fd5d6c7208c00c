//! `missing drop`

use anyhow::Result;
use missing_core::text::{counted, percent, thousands};
use missing_core::{Table, TableOptions};
use missing_pipeline::sequential::{ResizeReport, drop_incomplete};

use crate::Status;
use crate::context::Context;
use crate::revising::Revising;
use crate::shared::Names;
use crate::text::notes_text;

/// Delete the rows that have gaps
///
/// Examples:
///   missing drop penguins.csv -o complete.csv
///   missing drop penguins.csv -o weighed.csv --columns body_mass_g
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    #[command(flatten)]
    files: Revising,
    /// Only a gap in one of these columns deletes a row
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// The class: a gap in it alone deletes no row
    #[arg(long, value_name = "COL")]
    class: Option<String>,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let options = TableOptions { columns: Names::all(&args.columns), class: args.class, ..cx.table_options() };
    let revise = |table: &Table| {
        let resized = drop_incomplete(table);
        Ok((resized.revision, resized.report))
    };
    args.files.run(&options, revise, summary, cx)
}

fn summary(report: &ResizeReport) -> String {
    let share = percent(report.incomplete_rows as f64 / report.rows_before.max(1) as f64);
    let (kept, rows, deleted) =
        (thousands(report.rows_after), counted(report.rows_before, "row"), thousands(report.incomplete_rows));
    format!("Kept {kept} of {rows}; deleted {deleted} with gaps ({share}).\n{}", notes_text(&report.notes))
}
