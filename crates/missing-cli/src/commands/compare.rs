//! `missing compare`

use std::path::PathBuf;

use anyhow::Result;
use missing_core::TableOptions;
use missing_core::text::counted;
use missing_pipeline::compare;
use missing_pipeline::eval::{CompareOptions, Comparison};
use missing_report::terminal::wrapped;
use missing_report::{columns_by_gaps, compare_page, tables};

use crate::Status;
use crate::context::Context;
use crate::reports::write_page;
use crate::shared::{AngleArgs, Names, StructureArgs};
use crate::text::notes_text;

const MOST_EFFECTS: usize = 3;

/// Find which method suits a table, and what each does to spreads, correlations and a later model
///
/// Examples:
///   missing compare airquality.csv
///   missing compare penguins.csv --target species --methods median,knn --html methods.html
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table; - is standard input
    file: PathBuf,
    /// Methods of impute; mean always takes part [default: mean,median,knn,linear,forest,auto; with --order COL also forward,interpolate]
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    methods: Vec<Names>,
    /// Also cross-validate a linear or logistic model of this column after each method
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// Score only these columns, and predict the target from them alone [default: those with gaps are scored]
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// The methods work within the groups of these columns, the coarsest first
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    by: Vec<Names>,
    /// Training rows are filled within this class, and the model predicts it
    #[arg(long, value_name = "COL")]
    class: Option<String>,
    #[command(flatten)]
    angles: AngleArgs,
    /// The folds of cross-validation [default: 5]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// How often to hide cells and to cross-validate [default: up to 10, by the size of the table]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Use a sample of at most this many rows [default: 500 to 10000, by the width of the table]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// Also write the report as one page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    cx.files(&args.file).writes("--html", &args.html).check()?;
    let target = args.target.filter(|target| args.class.as_ref() != Some(target));
    let (columns, class, by) = (Names::all(&args.columns), args.class, Names::all(&args.by));
    let (circular, declared) = (args.angles.circular, args.structure.onto(cx.table_options()));
    let table = cx.read(&args.file, &TableOptions { columns, target, class, by, circular, ..declared })?.into_table();
    let options =
        CompareOptions { repeats: args.repeats, folds: args.folds, rows: args.rows, ..CompareOptions::default() };
    let comparison = compare(&table, &Names::all(&args.methods), &options, &cx.run())?;
    write_page(&args.html, &args.file, |source| compare_page(&comparison, source))?;
    cx.report(&comparison, || text(&comparison))?;
    Ok(Status::Done)
}

fn text(comparison: &Comparison) -> String {
    let (cells, rows) = (counted(comparison.cells, "known cell"), counted(comparison.rows_used, "row"));
    let opening = format!(
        "Hid {cells} of {rows} over {}, in patterns like the table's own.\n",
        counted(comparison.repeats, "repeat")
    );
    let mut parts = vec![
        opening,
        format!(
            "Error over the mean's or mode's; spread and correlation over the true values':\n{}",
            tables::ranking(comparison).text()
        ),
        format!("The best method of each column:\n{}", tables::best_by_column(comparison).text()),
    ];
    if comparison.columns.len() > 1 && comparison.ranking.len() > 2 {
        parts.push(format!("Each method in each column:\n{}", tables::ratios(comparison).text()));
    }
    let quantities: Vec<_> =
        columns_by_gaps(comparison).into_iter().filter(|column| column.observed.is_some()).collect();
    if !quantities.is_empty() {
        let extent = if quantities.len() > MOST_EFFECTS {
            format!(", for {MOST_EFFECTS} of {} columns", quantities.len())
        } else {
            String::new()
        };
        let effects = tables::effects(quantities.into_iter().take(MOST_EFFECTS)).text();
        parts.push(format!("Spread and correlation{extent}:\n{effects}"));
    }
    if let Some(validation) = &comparison.validation {
        let heading = wrapped("", &format!("{}:", tables::validation_sentence(validation)));
        let weights = tables::weights_sentence(validation).map(|sentence| wrapped("", &sentence)).unwrap_or_default();
        parts.push(format!("{heading}{}{weights}", tables::strategies(validation).text()));
    }
    parts.push(notes_text(&comparison.notes).trim_start().into());
    parts.push(format!(
        "Advice:\n{}",
        comparison.advice.iter().map(|sentence| wrapped("- ", sentence)).collect::<String>()
    ));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
