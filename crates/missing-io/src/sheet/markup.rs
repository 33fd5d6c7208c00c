//! Where the rows and the cells of a sheet stand in its XML.

use std::ops::{Range, RangeInclusive};

use super::xml::{self, Parsed, Step};

/// A rectangle of cells, counted from 0.
#[derive(Clone, Debug)]
pub struct Area {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

impl Area {
    pub fn between((top, left): (u32, u32), (bottom, right): (u32, u32)) -> Self {
        Self { rows: top..=bottom, columns: left..=right }
    }

    /// Reads `B2:C9` or `B2`.
    pub fn parse(written: &str) -> Option<Self> {
        let (first, last) = written.split_once(':').unwrap_or((written, written));
        Some(Self::between(position(first)?, position(last)?))
    }

    /// The cells of the formula at `place`. That of an array stands in its first cell alone.
    pub fn of_formula(tag: &xml::Tag, place: (u32, u32)) -> Self {
        let array = tag.get("ref").filter(|_| tag.get("t").as_deref() != Some("shared"));
        array.and_then(|written| Self::parse(&written)).unwrap_or(Self::between(place, place))
    }

    pub fn first(&self) -> (u32, u32) {
        (*self.rows.start(), *self.columns.start())
    }

    /// The part that lies within another.
    pub fn within(&self, other: &Self) -> Self {
        let both = |a: &RangeInclusive<u32>, b: &RangeInclusive<u32>| *a.start().max(b.start())..=*a.end().min(b.end());
        Self { rows: both(&self.rows, &other.rows), columns: both(&self.columns, &other.columns) }
    }

    pub fn size(&self) -> usize {
        self.rows.clone().count() * self.columns.clone().count()
    }

    pub fn cells(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let columns = self.columns.clone();
        self.rows.clone().filter(move |_| !columns.is_empty()).flat_map({
            let columns = self.columns.clone();
            move |row| columns.clone().map(move |column| (row, column))
        })
    }
}

fn position(address: &str) -> Option<(u32, u32)> {
    let (letters, digits) = address.split_at(address.find(|c: char| !c.is_ascii_alphabetic())?);
    let column =
        letters.bytes().try_fold(0u32, |sum, letter| sum.checked_mul(26)?.checked_add(u32::from(letter & 31)))?;
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

/// `B3` for the row 2 and the column 1.
pub fn address(row: u32, column: u32) -> String {
    format!("{}{}", rust_xlsxwriter::column_number_to_name(column as u16), row + 1)
}

#[derive(Debug, Default)]
pub struct Markup {
    pub rows: Vec<Row>,
    /// Where the rows end.
    pub end: usize,
    /// What the names of elements start with.
    pub prefix: String,
    pub formulas: Vec<Area>,
    pub merges: Vec<Area>,
}

#[derive(Debug)]
pub struct Row {
    pub number: u32,
    pub opening: Range<usize>,
    pub cells: Vec<Cell>,
}

#[derive(Debug)]
pub struct Cell {
    pub column: u32,
    pub place: Range<usize>,
    pub style: u32,
    pub has_value: bool,
    pub has_formula: bool,
}

impl Markup {
    /// Whether a sheet may have formulas or merged cells. It is far quicker than parsing.
    pub fn may_have_overlay(xml: &str) -> bool {
        ["<f", ":f>", ":f ", "mergeCell"]
            .iter()
            .any(|start| memchr::memmem::find(xml.as_bytes(), start.as_bytes()).is_some())
    }

    pub fn parse(xml: &str) -> Parsed<Self> {
        let (mut markup, mut in_data) = (Self::default(), false);
        for step in xml::steps(xml) {
            let next_row = markup.rows.last().map_or(0, |row| row.number.saturating_add(1));
            match (step?, markup.rows.last_mut().filter(|_| in_data)) {
                (Step::Open(tag), _) if tag.name() == "sheetData" => {
                    (in_data, markup.prefix) = (!tag.is_empty, tag.prefix().into())
                }
                (Step::Close("sheetData", place), _) => (in_data, markup.end) = (false, place.start),
                (Step::Open(tag), _) if tag.name() == "mergeCell" => {
                    markup.merges.extend(tag.get("ref").and_then(|it| Area::parse(&it)))
                }
                (Step::Open(tag), _) if in_data && tag.name() == "row" => {
                    let number = tag.number("r").map_or(next_row, |number| number.saturating_sub(1));
                    markup.rows.push(Row { number, opening: tag.place, cells: Vec::new() });
                }
                (Step::Open(tag), Some(row)) if tag.name() == "c" => {
                    let next = row.cells.last().map_or(0, |cell| cell.column.saturating_add(1));
                    let column = tag.get("r").and_then(|it| position(&it)).map_or(next, |(_, column)| column);
                    let style = tag.number("s").unwrap_or(0);
                    row.cells.push(Cell { column, place: tag.place, style, has_value: false, has_formula: false });
                }
                (Step::Open(tag), Some(Row { number, cells, .. })) => {
                    let Some(cell) = cells.last_mut() else { continue };
                    cell.has_value |= matches!(tag.name(), "v" | "is") && !tag.is_empty;
                    if tag.name() == "f" {
                        markup.formulas.push(Area::of_formula(&tag, (*number, cell.column)));
                        cell.has_formula = true;
                    }
                }
                (Step::Close("c", place), Some(row)) => {
                    row.cells.last_mut().into_iter().for_each(|cell| cell.place.end = place.end)
                }
                _ => {}
            }
        }
        Ok(markup)
    }

    /// Whether rows and cells rise, as Excel demands and as editing needs.
    pub fn is_ordered(&self) -> bool {
        self.rows.is_sorted_by(|a, b| a.number < b.number)
            && self.rows.iter().all(|row| row.cells.is_sorted_by(|a, b| a.column < b.column))
    }

    /// The cells of an area that the XML has, each with its row.
    pub fn cells_in<'a>(&'a self, area: &'a Area) -> impl Iterator<Item = (u32, &'a Cell)> {
        let rows = &self.rows[self.rows.partition_point(|row| row.number < *area.rows.start())..];
        rows.iter().take_while(|row| area.rows.contains(&row.number)).flat_map(|row| {
            let cells = &row.cells[row.cells.partition_point(|cell| cell.column < *area.columns.start())..];
            cells.iter().take_while(|cell| area.columns.contains(&cell.column)).map(|cell| (row.number, cell))
        })
    }

    pub fn cell(&self, row: u32, column: u32) -> Option<&Cell> {
        let cells = &self.rows[self.rows.binary_search_by_key(&row, |row| row.number).ok()?].cells;
        Some(&cells[cells.binary_search_by_key(&column, |cell| cell.column).ok()?])
    }
}
