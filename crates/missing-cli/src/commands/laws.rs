//! `missing laws`

use std::path::PathBuf;

use anyhow::Result;
use missing_core::TableOptions;
use missing_core::settings::OptionInfo;
use missing_core::text::{counted, listed};
use missing_pipeline::reduction::{Laws, Regularity, Verdict};
use missing_pipeline::{laws, laws_options};
use missing_report::laws_page;
use missing_report::terminal::{printable, wrapped};

use crate::Status;
use crate::context::Context;
use crate::method_args::{Offer, OptionArgs};
use crate::reports::write_page;
use crate::shared::{Names, StructureArgs};
use crate::text::{more, name_text, notes_text};

const MOST_LISTED: usize = 40;

/// Find formulas that tie columns together
///
/// Examples:
///   missing laws diabetes.csv
///   missing laws diabetes.csv --columns s4 --corridor s4=0.5 --html laws.html
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table; - is standard input
    file: PathBuf,
    /// Explain only these columns; the others still serve as inputs
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// Also write one page with each formula's fit and quality curve
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    formulas: OptionArgs<Formulas>,
    #[command(flatten)]
    structure: StructureArgs,
}

struct Formulas;

impl Offer for Formulas {
    const HEADING: &str = "Options of formulas";

    fn options() -> Vec<(&'static str, OptionInfo)> {
        laws_options().into_iter().map(|option| ("", option)).collect()
    }
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    cx.files(&args.file).writes("--html", &args.html).check()?;
    let options = TableOptions { columns: Names::all(&args.columns), ..args.structure.onto(cx.table_options()) };
    let table = cx.read(&args.file, &options)?.into_table();
    let laws = laws(&table, &args.formulas.0, &cx.run())?;
    write_page(&args.html, &args.file, |source| laws_page(&laws, source))?;
    cx.report(&laws, || text(&laws))?;
    Ok(Status::Done)
}

fn text(laws: &Laws) -> String {
    let rows = counted(laws.rows, "row");
    let mut parts = vec![match laws.laws.len() {
        0 => format!("No formula holds in {rows}.\n"),
        count => format!("{} in {rows}, the tightest first:\n", counted(count, "formula")),
    }];
    parts.extend(laws.laws.iter().take(MOST_LISTED).map(law_text));
    parts.extend(Some(more(laws.laws.len(), MOST_LISTED)).filter(|line| !line.is_empty()));
    parts.extend((!laws.refused.is_empty()).then(|| refusals_text(&laws.refused)));
    parts.push(wrapped("", &laws.promise()));
    parts.join("\n") + &notes_text(&laws.notes)
}

fn law_text(law: &Regularity) -> String {
    let facts = format!("{}; {}", law.explanation(), counted(law.rows, "row"));
    let same: String =
        law.equivalents.iter().map(|other| format!("    or {}\n", printable(&other.equation()))).collect();
    format!("{}\n    {facts}\n{same}", printable(&law.equation()))
}

fn refusals_text(refused: &[Regularity]) -> String {
    let (plain, others): (Vec<&Regularity>, Vec<&Regularity>) =
        refused.iter().partition(|law| law.verdict == Verdict::NoRegularity);
    let mut text = String::from("Without a usable formula:\n");
    for law in others.iter().take(MOST_LISTED) {
        text += &format!("  {}: {}: {}\n", name_text(&law.column), law.verdict.description(), law.explanation());
        if !law.terms.is_empty() && (law.verdict == Verdict::TooFewRows || law.requested.is_some()) {
            text += &format!("    best so far: {}\n", printable(&law.equation()));
        }
    }
    text += &more(others.len(), MOST_LISTED);
    if !plain.is_empty() {
        let names: Vec<String> = plain.iter().map(|law| name_text(&law.column)).collect();
        text += &format!("  {}: no regularity\n", listed(&names, 12));
    }
    text
}
