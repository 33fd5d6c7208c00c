//! `missing pool`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use missing_pipeline::eval::pool::{Family, PoolReport};
use missing_pipeline::{DEFAULT_DRAW_METHOD, PoolOptions, TableOptions};
use missing_report::terminal::wrapped;
use missing_report::{convergence_sentence, pool_estimates, pool_legend, pool_page, pool_sentence, shift_sentence};

use crate::Status;
use crate::context::Context;
use crate::copies::parse_shift;
use crate::method_args::{Methods, OptionArgs, PlanArgs};
use crate::reports::write_page;
use crate::shared::{AngleArgs, Names, StructureArgs};
use crate::text::notes_text;

/// Fit a regression with honest standard errors, by multiple imputation
///
/// Examples:
///   missing pool airquality.csv --formula 'Ozone ~ Solar.R + Wind + Temp'
///   missing pool penguins.csv --formula 'sex ~ species * body_mass_g' --html pooled.html
///   missing pool airquality.csv --formula 'Ozone ~ Wind' --shift Ozone=10
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table; - is standard input. Columns outside the formula help to draw its gaps
    file: PathBuf,
    /// The regression, as in R: y ~ a + b, with a:b or a*b for interactions and `odd names` in backticks
    #[arg(long, short, value_name = "'Y ~ A + B'")]
    formula: String,
    /// The kind of regression [default: binomial if the outcome holds labels, else gaussian]
    #[arg(long, value_parser = PossibleValuesParser::new(Family::ALL.iter().map(|family| family.name())).try_map(|name| name.parse::<Family>()))]
    family: Option<Family>,
    /// How many copies to draw [default: 20, or the percentage of incomplete rows if that is more]
    #[arg(long, value_name = "M")]
    copies: Option<usize>,
    /// How to draw the gaps [default: pmm]
    #[arg(long, short, value_name = "M", value_parser = Methods::<true>::names())]
    method: Option<String>,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    angles: AngleArgs,
    /// Add an amount to a column's draws, to see whether the conclusions survive it
    #[arg(long, value_name = "COL=AMOUNT", value_parser = parse_shift)]
    shift: Vec<(String, f64)>,
    /// The share of such intervals that hold the true value
    #[arg(long, value_name = "SHARE", default_value_t = PoolOptions::from("").confidence)]
    confidence: f64,
    /// Also write the report as one page, with density and trace plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    options: OptionArgs<Methods<true>>,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let files = args.plan.plan.iter().fold(cx.files(&args.file), |files, plan| files.reads("the plan", plan));
    files.writes("--html", &args.html).check()?;
    let plan = args.plan.plan(args.method.as_deref(), DEFAULT_DRAW_METHOD, &args.options.0)?;
    let declared = plan.table_options(TableOptions {
        by: Names::all(&args.plan.by),
        bounds: args.plan.bounds,
        circular: args.angles.circular,
        ..args.structure.onto(cx.table_options())
    })?;
    let Args { family, copies, shift: shifts, confidence, .. } = args;
    let options = PoolOptions { family, copies, shifts, confidence, ..args.formula.as_str().into() };
    let report = plan.pool(cx.read(&args.file, &declared)?.table(), &options, &cx.run())?;
    write_page(&args.html, &args.file, |source| pool_page(&report, source))?;
    cx.report(&report, || text(&report))?;
    Ok(Status::Done)
}

fn text(report: &PoolReport) -> String {
    let convergence = report.convergence.as_ref().and_then(convergence_sentence);
    let legend = Some(pool_legend(report)).filter(|legend| !legend.is_empty());
    let paragraphs: String = [legend, shift_sentence(report), convergence]
        .iter()
        .flatten()
        .map(|text| format!("\n{}", wrapped("", text)))
        .collect();
    format!(
        "{}\n{}{paragraphs}{}",
        wrapped("", &pool_sentence(report)),
        pool_estimates(report).text(),
        notes_text(&report.notes)
    )
}
