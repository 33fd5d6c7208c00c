//! Finds the table in a workbook.

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use missing_core::{Note, NoteKind};

use super::grid::{Grid, Workbook};
use super::markup::{Area, Markup};
use super::overlay::Overlay;
use super::package::Package;
use super::{Book, expansion};
use crate::guard::{damaged, guarded};
use crate::source::{self, Input};
use crate::text::{Hints, Passage, Place, TextReader};
use crate::{Error, Format, ReadOptions, Result, limits};

/// One sheet of a workbook.
pub struct Sheet {
    pub name: String,
    pub passage: Passage,
    /// The cells of the table's rows.
    pub body: Area,
    pub overlay: Overlay,
    /// The file, if it can be edited.
    pub book: Option<Book>,
}

pub fn read(mut input: Input, hints: Hints) -> Result<Sheet> {
    let bytes = Bytes::from(input.read_all()?);
    let (file, format) = (&input.name, input.format);
    guarded(file, format, || {
        expansion::check(&bytes, file, format)?;
        let (intact, chosen) = rayon::join(
            || expansion::verify(&bytes),
            || {
                let package = (format == Format::Xlsx).then(|| Package::open(bytes.clone())).transpose();
                let package = package.map_err(|cause| damaged(file, format, cause))?;
                let mut workbook = open(bytes.clone(), format).map_err(|error| damaged(file, format, error))?;
                let (name, grid, note) = choose(&mut workbook, hints.options, file, format)?;
                let overlay =
                    overlay(&mut workbook, package.as_ref(), &name).map_err(|cause| damaged(file, format, cause))?;
                Ok::<_, Error>((package, name, grid, note, overlay))
            },
        );
        intact.map_err(|cause| damaged(file, format, cause))?;
        let (package, name, mut grid, note, mut overlay) = chosen?;
        let all = grid.area();
        // Ranges may overlap in a damaged file.
        limits::check_area(
            file,
            overlay.formulas.iter().chain(&overlay.merges).map(|it| it.within(&all).size()).sum::<usize>() / 2,
            1,
        )?;
        let (top, left) = all.first();
        let place = Place {
            name: format!("{file}, sheet {name:?}"),
            first_line: top as usize + 1,
            first_sheet_column: Some(left as usize),
        };
        let lay_out = |grid: &Grid| TextReader::of_sheet(grid.text(), place.clone(), hints)?.whole();
        // A title is merged across its table, and would look like a row if it stood in every column.
        let (down, across): (Vec<&Area>, Vec<&Area>) =
            overlay.merges.iter().partition(|it| it.columns.start() == it.columns.end());
        grid.spread(down.into_iter(), file)?;
        let mut passage = lay_out(&grid)?;
        let rows = body(&passage, left).rows;
        if grid.spread(across.into_iter().filter(|merge| rows.contains(merge.rows.start())), file)? {
            passage = lay_out(&grid)?;
        }
        passage.notes.splice(..0, note);
        overlay.codes = grid.codes;
        let (body, records) = (body(&passage, left), &passage.records);
        let rightmost = overlay.formulas.iter().chain(&overlay.merges).chain([&all]).map(|it| *it.columns.end()).max();
        let book = package.map(|package| Book {
            name: file.clone(),
            package,
            sheet: name.clone(),
            corner: body.first(),
            header_row: passage.header.map(|start| records.place.number(&records.text, start) as u32 - 1),
            free_column: rightmost.unwrap_or(0).saturating_add(1),
        });
        Ok(Sheet { name, passage, body, overlay, book })
    })
}

fn open(bytes: Bytes, format: Format) -> Result<Workbook, calamine::Error> {
    Ok(match format {
        Format::Xls => Sheets::Xls(Xls::new(Cursor::new(bytes))?),
        Format::Ods => Sheets::Ods(Ods::new(Cursor::new(bytes))?),
        _ => Sheets::Xlsx(Xlsx::new(Cursor::new(bytes))?),
    })
}

/// The sheet that was asked for, or else the first that is shown and holds a table.
fn choose(
    workbook: &mut Workbook,
    options: &ReadOptions,
    file: &str,
    format: Format,
) -> Result<(String, Grid, Option<Note>)> {
    let is_shown =
        |sheet: &&calamine::Sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
    let candidates = match &options.sheet {
        Some(wanted) => vec![named(file, wanted, &workbook.sheet_names())?],
        None => workbook.sheets_metadata().iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect(),
    };
    let mut chosen: Option<(&String, Grid)> = None;
    for name in &candidates {
        let grid = Grid::read(workbook, name, file, format)?;
        let is_table = grid.is_table();
        if is_table || grid.len() > chosen.as_ref().map_or(0, |(_, best)| best.len()) {
            chosen = Some((name, grid));
        }
        if is_table {
            break;
        }
    }
    let (name, grid) = chosen.ok_or_else(|| source::empty(file))?;
    let text = format!("sheet {name:?} of {} sheets is read; --sheet names another", candidates.len());
    Ok((name.clone(), grid, (candidates.len() > 1).then(|| Note::table(NoteKind::Reading, text))))
}

fn named(file: &str, wanted: &str, names: &[String]) -> Result<String> {
    let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found =
        names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase()).or_else(by_position);
    found
        .cloned()
        .ok_or_else(|| Error::invalid(file, format!("there is no sheet {wanted:?}; give --sheet one of {names:?}")))
}

fn overlay(workbook: &mut Workbook, package: Option<&Package>, sheet: &str) -> Result<Overlay, String> {
    if let Some(package) = package {
        let xml = package.sheet(sheet)?.xml;
        let Markup { formulas, merges, .. } =
            if Markup::may_have_overlay(&xml) { Markup::parse(&xml)? } else { Markup::default() };
        return Ok(Overlay { formulas, merges, codes: Vec::new() });
    }
    let written = workbook.worksheet_formula(sheet).map_err(|error| error.to_string())?;
    let (top, left) = written.start().unwrap_or_default();
    let cells = written.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32));
    let merges = match workbook {
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(|error| error.to_string())?,
        _ => Vec::new(),
    };
    let merges = merges.iter().map(|merge| Area::between(merge.start, merge.end)).collect();
    Ok(Overlay { formulas: cells.map(|cell| Area::between(cell, cell)).collect(), merges, codes: Vec::new() })
}

/// Every line of a sheet's text below the header is a row, so the rows follow each other.
fn body(passage: &Passage, left: u32) -> Area {
    let records = &passage.records;
    let top = records.place.number(&records.text, records.body.start) as u32 - 1;
    let last = |first: u32, length: usize| (first + length as u32).checked_sub(1);
    match last(top, records.height).zip(last(left, records.width)) {
        Some(corner) => Area::between((top, left), corner),
        None => Area::between((1, 1), (0, 0)),
    }
}
