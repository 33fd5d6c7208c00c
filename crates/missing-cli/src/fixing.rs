//! `missing check --fix`: applies a cells file that the user has gone through.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use missing_core::Table;
use missing_core::text::{counted, thousands};
use missing_io::{ReadOptions, Report, Source};
use missing_pipeline::reduction::{CellValue, Correction, corrected};
use serde::Serialize;

use crate::Status;
use crate::context::Context;
use crate::files::Output;

#[derive(Serialize)]
struct Fixed {
    corrected: usize,
    emptied: usize,
}

/// Writes the table in `file` with the suggested values of the cells file.
pub fn fix(file: &Path, cells: &Path, output: &Output, cx: &Context) -> Result<Status> {
    cx.files(file).data(output).reads("the cells file", cells).check()?;
    let document = cx.read(file, &cx.table_options())?;
    let refusal = || format!("{} was not applied", cells.display());
    let corrections = read_corrections(cells, document.table(), cx).with_context(refusal)?;
    document.write(&corrected(document.table(), &corrections).with_context(refusal)?, &output.destination())?;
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
