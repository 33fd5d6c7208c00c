//! `missing check`

use std::path::{Path, PathBuf};

use anyhow::Result;
use missing_core::TableOptions;
use missing_core::text::{brief, counted};
use missing_io::{Cell, Destination, ReportWriter, Staged};
use missing_pipeline::reduction::{CellValue, Checked};
use missing_pipeline::{SUSPECT_COLUMNS, check};
use missing_report::terminal::printable;
use missing_report::{check_page, suspects_grid};

use crate::Status;
use crate::context::Context;
use crate::files::Output;
use crate::fixing::fix;
use crate::reports::write_page;
use crate::shared::{Names, StructureArgs};
use crate::text::{more, notes_text};

const MOST_LISTED: usize = 25;
const MOST_FORMULAS: usize = 5;

/// Find cells that look wrong; the exit code is 1 if there are any
///
/// Examples:
///   missing check diabetes.csv --cells suspects.csv
///   missing check diabetes.csv --fix suspects.csv -o corrected.csv
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
#[command(group = clap::ArgGroup::new("table").args(["path", "to"]).multiple(true).requires("fix"))]
pub struct Args {
    /// The table; - is standard input
    file: PathBuf,
    /// Check only these columns; the others still serve as evidence
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// Write every suspect, with its suggested value, for you to go through
    #[arg(long, value_name = "FILE")]
    cells: Option<PathBuf>,
    /// Also write the report as one page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Check nothing, but write the suggested values of this cells file into the table
    #[arg(long, value_name = "CELLS", conflicts_with_all = ["cells", "html", "columns"])]
    fix: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    if let Some(cells) = &args.fix {
        return fix(&args.file, cells, &args.output, cx);
    }
    cx.files(&args.file).writes("--cells", &args.cells).writes("--html", &args.html).check()?;
    let options = TableOptions { columns: Names::all(&args.columns), ..args.structure.onto(cx.table_options()) };
    let checked = check(cx.read(&args.file, &options)?.table(), &cx.run())?;
    let cells = args.cells.as_deref().map(|path| stage_cells(path, &checked)).transpose()?;
    write_page(&args.html, &args.file, |source| check_page(&checked, source))?;
    cells.map(Staged::commit).transpose()?;
    cx.report(&checked, || text(&checked, args.cells.is_some()))?;
    Ok(if checked.suspects.is_empty() { Status::Done } else { Status::Flagged })
}

fn stage_cells(path: &Path, checked: &Checked) -> Result<Staged> {
    fn cell(value: &CellValue) -> Cell<'_> {
        match value {
            CellValue::Number(number) => Cell::Number(*number),
            CellValue::Text(text) => Cell::Text(text),
        }
    }
    let mut writer = ReportWriter::create(&Destination::new(path), &SUSPECT_COLUMNS)?;
    for suspect in &checked.suspects {
        let [low, high] = [&suspect.low, &suspect.high].map(|end| end.as_ref().map_or(Cell::Empty, cell));
        let (row, score) = (Cell::Number(suspect.row as f64), Cell::Number((suspect.score * 100.0).ceil() / 100.0));
        writer.row(&[
            row,
            Cell::Text(&suspect.column),
            cell(&suspect.value),
            cell(&suspect.suggested),
            low,
            high,
            score,
        ])?;
    }
    Ok(writer.finish()?)
}

fn text(checked: &Checked, has_cells_file: bool) -> String {
    let (count, cells) = (checked.suspects.len(), counted(checked.cells, "cell"));
    if count == 0 {
        return format!("No suspects among {cells} checked.\n{}", notes_text(&checked.notes));
    }
    let chance = Some(checked.expected_false_alarms).filter(|&expected| expected >= 0.5);
    let chance =
        chance.map(|expected| format!("; chance alone may give about {}", brief(expected, 1))).unwrap_or_default();
    let shown = &checked.suspects[..count.min(MOST_LISTED)];
    let mut text =
        format!("{} among {cells} checked{chance}.\n\n{}", counted(count, "suspect"), suspects_grid(shown).text());
    text += &more(count, shown.len());
    let mut formulas: Vec<&str> = Vec::new();
    for formula in shown.iter().filter_map(|suspect| suspect.formula.as_deref()) {
        formulas.extend((!formulas.contains(&formula) && formulas.len() < MOST_FORMULAS).then_some(formula));
    }
    if !formulas.is_empty() {
        text += "\nFormulas that they break:\n";
        text.extend(formulas.iter().map(|formula| format!("  {}\n", printable(formula))));
    }
    let first =
        if has_cells_file { "Go through the cells file" } else { "List them with --cells FILE, go through that file" };
    text + &format!("\nNothing was changed. {first}, then apply it with --fix.\n{}", notes_text(&checked.notes))
}
