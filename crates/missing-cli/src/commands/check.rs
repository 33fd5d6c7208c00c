//! `missing check`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use missing_core::text::{brief, counted, thousands};
use missing_core::{Table, TableOptions};
use missing_io::{Cell, Destination, ReadOptions, Report, ReportWriter, Source, Staged};
use missing_pipeline::reduction::{CellValue, Checked, Correction, corrected};
use missing_pipeline::{SUSPECT_COLUMNS, check};
use missing_report::{check_page, suspects_grid};
use serde::Serialize;

use crate::Status;
use crate::context::Context;
use crate::files::Output;
use crate::reports::{grid_text, write_page};
use crate::shared::Names;
use crate::text::{notes_text, printable};

const MOST_LISTED: usize = 25;
const MOST_FORMULAS: usize = 5;

/// Find cells that look wrong; the exit code is 1 if there are any
///
/// Examples:
///   missing check diamonds.csv --cells suspects.csv
///   missing check diamonds.csv --fix suspects.csv -o corrected.csv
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
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    if let Some(cells) = &args.fix {
        return fix(&args, cells, cx);
    }
    cx.files(&args.file).writes("--cells", &args.cells).writes("--html", &args.html).check()?;
    let options = TableOptions { columns: Names::all(&args.columns), ..cx.table_options() };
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
        format!("{} among {cells} checked{chance}.\n\n{}", counted(count, "suspect"), grid_text(&suspects_grid(shown)));
    if count > shown.len() {
        text += &format!("and {} more\n", thousands(count - shown.len()));
    }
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

#[derive(Serialize)]
struct Fixed {
    corrected: usize,
    emptied: usize,
}

fn fix(args: &Args, cells: &Path, cx: &Context) -> Result<Status> {
    cx.files(&args.file).data(&args.output).reads("the cells file", cells).check()?;
    let document = cx.read(&args.file, &cx.table_options())?;
    let refusal = || format!("{} was not applied", cells.display());
    let corrections = read_corrections(cells, document.table(), cx).with_context(refusal)?;
    document.write(&corrected(document.table(), &corrections).with_context(refusal)?, &args.output.destination())?;
    let emptied = corrections.iter().filter(|correction| correction.suggested.is_none()).count();
    let fixed = Fixed { corrected: corrections.len() - emptied, emptied };
    cx.summary(&fixed, || {
        format!("Corrected {} and emptied {}.\n", counted(fixed.corrected, "cell"), thousands(emptied))
    })?;
    Ok(Status::Done)
}

fn read_corrections(path: &Path, table: &Table, cx: &Context) -> Result<Vec<Correction>> {
    // The file was written in one dialect, but a spreadsheet may have saved it in the table's.
    let (source, declared) = (Source::new(path), cx.read_options());
    let dates = ReadOptions { date_order: declared.date_order, ..ReadOptions::default() };
    let report = Report::read_with(&source, &dates)
        .or_else(|_| Report::read_with(&source, &ReadOptions { encoding: declared.encoding, ..dates.clone() }))?;
    let (rows, names, values, suggestions) =
        (report.column("row")?, report.column("column")?, report.column("value")?, report.column("suggested")?);
    let correction = |at: usize| {
        let line = report.line(at);
        let column = table.column_named(report.text(at, names)).with_context(|| format!("line {line}"))?;
        let cell = |field: usize| match report.value(at, field, column) {
            // A label that the column lacks is a new one, or the sign of another table.
            Err(_) if column.kind().is_label() => Ok(Some(CellValue::Text(report.text(at, field).trim().into()))),
            read => read.map(|value| value.map(|value| CellValue::of(column, value))),
        };
        let (Some(row), Some(value)) =
            (report.number(at, rows)?.filter(|row| *row >= 1.0 && row.fract() == 0.0), cell(values)?)
        else {
            bail!(
                "line {line} needs the cell's row number and its value, as they were written; restore them, or delete the line"
            );
        };
        Ok(Correction { row: row as usize, column: column.name().into(), value, suggested: cell(suggestions)? })
    };
    (0..report.height()).map(correction).collect()
}
