//! `missing hide`

use anyhow::Result;
use missing_core::text::{counted, thousands};
use missing_core::{Table, TableOptions};
use missing_pipeline::eval::{Amount, Hide, HideReport, Mechanism};
use missing_report::Grid;

use crate::Status;
use crate::context::Context;
use crate::revising::Revising;
use crate::shared::{Names, StructureArgs};
use crate::text::{name_text, notes_text};

/// Hide known cells, for experiments
///
/// Examples:
///   missing hide diabetes.csv -o gaps.csv --rate 0.2
///   missing hide diabetes.csv -o heavy.csv --mechanism top --count 110 --columns bmi
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    #[command(flatten)]
    files: Revising,
    /// mcar: by chance; mar: likelier where another column is high; mnar: likelier where the value is high; top: the highest values; alike: as the table's own gaps lie
    #[arg(long, value_name = "mcar|mar|mnar|top|alike", default_value = "mcar")]
    mechanism: Mechanism,
    /// The share of each column's known cells to hide [default: 0.1]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    rate: Option<f64>,
    /// The number of cells to hide in each column
    #[arg(long, value_name = "N", conflicts_with = "rate")]
    count: Option<usize>,
    /// Hide cells only in these columns
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// mar: the column that drives the gaps [default: the most correlated of those that keep their cells]
    #[arg(long, value_name = "COL")]
    driver: Option<String>,
    /// A column that keeps its cells, since you will predict it
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let options = TableOptions {
        columns: Names::all(&args.columns),
        target: args.target,
        ..args.structure.onto(cx.table_options())
    };
    let amount = args.count.map(Amount::Count).or(args.rate.map(Amount::Rate)).unwrap_or_default();
    let hide = Hide { mechanism: args.mechanism, amount, driver: args.driver };
    let revise = |table: &Table| hide.revise(table, &cx.run()).map(|hidden| (hidden.revision, hidden.report));
    args.files.run(&options, revise, summary, cx)
}

fn summary(report: &HideReport) -> String {
    let mut grid = Grid::new(["column", ">known", ">hidden", "driven by", ">lowest hidden"]);
    for column in &report.columns {
        let (driver, lowest) = (column.driver.as_deref().map(name_text), column.lowest.clone());
        let counts = [name_text(&column.name), thousands(column.known), thousands(column.hidden)];
        grid.row(counts.into_iter().chain([driver, lowest].map(Option::unwrap_or_default)));
    }
    let (cells, rows) = (counted(report.hidden, "cell"), counted(report.rows, "row"));
    format!("Hid {cells} in {rows}.\n\n{}{}", grid.without_empty_columns().text(), notes_text(&report.notes))
}
