//! Writes a workbook again with some cells of one sheet changed. The rest of its XML stays.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use missing_core::{Patch, RawColumn, Revision, Series, Table};

use super::markup::{Area, Markup, address};
use super::package::{Package, Part};
use super::stale::without_stale_results;
use super::styles::{GENERAL, Styles};
use super::value::{MOST_CHARACTERS, Shown, Value};
use super::write::MOST_COLUMNS;
use super::xml;
use crate::cells::Spelling;
use crate::guard::damaged;
use crate::text::render::Texts;
use crate::text::{Field, commonest};
use crate::{Error, Format, Result};

/// The number format under which every cell is text.
const AS_TEXT: u32 = 49;

/// An xlsx file, and where a table stands in it.
#[derive(Debug)]
pub struct Book {
    pub name: String,
    pub package: Package,
    pub sheet: String,
    /// The table's first cell below its header, from 0.
    pub corner: (u32, u32),
    pub header_row: Option<u32>,
    /// The first column to the right of all that the sheet has.
    pub free_column: u32,
}

/// The new cells of a sheet so far.
struct Editor<'a> {
    book: &'a Book,
    xml: &'a str,
    markup: Markup,
    styles: Option<Styles>,
    counts_from_1904: bool,
    cells: BTreeMap<(u32, u32), String>,
}

/// The type of a cell and what its element holds, with the number format that it cannot do without.
#[derive(Clone, Default)]
struct Content {
    kind: String,
    inner: String,
    needs_format: Option<u32>,
}

impl Book {
    /// Whether every row and column stays in its place, as the sheet's references need.
    pub fn takes(&self, revision: &Revision, height: usize) -> bool {
        revision.leading.is_empty() && revision.rows.as_ref().is_none_or(|rows| rows.iter().copied().eq(0..height))
    }

    pub fn edited(&self, spellings: &[Spelling], table: &Table, revision: &Revision, marks: bool) -> Result<Vec<u8>> {
        let unreadable = |cause: String| damaged(&self.name, Format::Xlsx, cause);
        let Part { path, xml } = self.package.sheet(&self.sheet).map_err(unreadable)?;
        let markup = Markup::parse(&xml).map_err(unreadable)?;
        if !markup.is_ordered() {
            return Err(unreadable("its cells are out of order".into()));
        }
        let styles = match self.package.styles().and_then(Styles::of) {
            Err(_) if marks => {
                let problem =
                    "it has no styles to which a colour can be added; save it in a spreadsheet, or leave out --mark";
                return Err(Error::invalid(&self.name, problem));
            }
            styles => styles.ok(),
        };
        let counts_from_1904 = self.package.counts_from_1904();
        let mut editor = Editor { book: self, xml: &xml, markup, styles, counts_from_1904, cells: BTreeMap::new() };
        for patch in &revision.patches {
            editor.patch(table, patch, spellings, marks)?;
        }
        for (column, series) in (self.free_column..).zip(&revision.trailing) {
            editor.add(column, series)?;
        }
        let mut parts = Vec::new();
        if !editor.cells.is_empty() {
            let (sheet, cells) = (Part { path, xml: editor.sheet() }, editor.cells.keys().copied());
            parts = without_stale_results(&self.package, sheet, cells).map_err(unreadable)?;
            parts.push(self.package.recalculating().map_err(unreadable)?);
            parts.extend(editor.styles.and_then(Styles::changed));
        }
        self.package.with(&parts).map_err(|error| unreadable(error.to_string()))
    }
}

impl Editor<'_> {
    fn patch(&mut self, table: &Table, patch: &Patch, spellings: &[Spelling], marks: bool) -> Result<()> {
        let (column, (top, left)) = (table.column(patch.column), self.book.corner);
        let position = column.position().unwrap_or_default();
        let at = left + position as u32;
        let typed = |(row, value): (usize, f64)| {
            Some((self.markup.cell(top + row as u32, at).filter(|cell| cell.has_value && !cell.has_formula)?, value))
        };
        let usual =
            commonest(column.known().filter_map(typed).map(|(cell, _)| cell.style)).map_or(0, |(style, _)| style);
        // A label is written as a cell that has it, be that a text, a number or a truth value.
        let mut examples: HashMap<u64, Content> = HashMap::default();
        for (cell, code) in column.known().filter(|_| column.kind().is_label()).filter_map(typed) {
            if column.levels().get(code as usize) == patch.labels.get(code as usize) {
                examples.entry(code.to_bits()).or_insert_with(|| Content::of(&self.xml[cell.place.clone()]));
            }
        }
        for (&row, &value) in patch.rows.iter().zip(&patch.values) {
            let (place, mut field) = ((top + row as u32, at), String::new());
            let content = examples.get(&value.to_bits()).cloned().map_or_else(
                || {
                    spellings[position].push(&mut field, column.kind(), &patch.labels, value, b',');
                    self.content(place, &field)
                },
                Ok,
            )?;
            self.put(place, content, usual, marks)?;
        }
        Ok(())
    }

    fn add(&mut self, column: u32, series: &Series) -> Result<()> {
        if column as usize >= MOST_COLUMNS {
            return Err(Error::invalid(
                &self.book.name,
                "the sheet has no room for another column; write CSV or Parquet",
            ));
        }
        let (top, left) = self.book.corner;
        if let Some(row) = self.book.header_row {
            let (style, mut name) = (self.markup.cell(row, left).map_or(0, |cell| cell.style), String::new());
            crate::text::push_field(&mut name, series.name(), b',', true);
            self.put((row, column), self.content((row, column), &name)?, style, false)?;
        }
        let texts = Texts::new(&RawColumn::from(series.clone()), 0..series.len(), true, false)?;
        for row in 0..series.len() {
            let (place, mut field) = ((top + row as u32, column), String::new());
            texts.push(&mut field, row, b',');
            self.put(place, self.content(place, &field)?, 0, false)?;
        }
        Ok(())
    }

    fn content(&self, place: (u32, u32), field: &str) -> Result<Content> {
        let p = &self.markup.prefix;
        let plain = |kind: &str, value: String| Content {
            kind: kind.into(),
            inner: format!("<{p}v>{value}</{p}v>"),
            needs_format: None,
        };
        Ok(match Value::of(Field(field), self.counts_from_1904) {
            Value::Empty => Content::default(),
            Value::Number(number) => plain("", missing_core::text::number_text(number)),
            Value::Serial(days, shown) => {
                Content { needs_format: Some(built_in(shown)), ..plain("", days.to_string()) }
            }
            Value::Truth(truth) => plain("b", u8::from(truth).to_string()),
            Value::Error(error) => plain("e", error.into()),
            Value::Text(text) if text.chars().count() > MOST_CHARACTERS => {
                return Err(self.refusal(
                    place,
                    format!("a cell holds {MOST_CHARACTERS} characters at most; write CSV or Parquet"),
                ));
            }
            Value::Text(text) => Content {
                kind: "inlineStr".into(),
                inner: format!("<{p}is><{p}t xml:space=\"preserve\">{}</{p}t></{p}is>", escaped(&text)),
                needs_format: None,
            },
        })
    }

    /// A cell keeps a style of its own, but is shown as its column is unless that style has a way.
    fn put(&mut self, place: (u32, u32), content: Content, usual: u32, is_marked: bool) -> Result<()> {
        let old = self.markup.cell(place.0, place.1);
        if old.is_some_and(|cell| cell.has_formula) {
            return Err(self.refusal(place, "a formula is never overwritten; change it in the spreadsheet".into()));
        }
        let mut style = old.map(|cell| cell.style).filter(|&style| style != 0).unwrap_or(usual);
        if let Some(styles) = &mut self.styles {
            let own = Some(styles.number_format(style)).filter(|&format| format != AS_TEXT || !content.kind.is_empty());
            let formats = [own, Some(styles.number_format(usual)), content.needs_format];
            style = styles.derived(
                style,
                formats.into_iter().flatten().find(|&it| it != GENERAL).unwrap_or(GENERAL),
                is_marked,
            );
        }
        let (p, Content { kind, inner, .. }) = (&self.markup.prefix, content);
        let style = if style == 0 { String::new() } else { format!(" s=\"{style}\"") };
        let kind = if kind.is_empty() { kind } else { format!(" t=\"{kind}\"") };
        self.cells.insert(place, format!("<{p}c r=\"{}\"{style}{kind}>{inner}</{p}c>", address(place.0, place.1)));
        Ok(())
    }

    fn refusal(&self, (row, column): (u32, u32), problem: String) -> Error {
        Error::invalid(format!("{}, cell {}", self.book.name, address(row, column)), problem)
    }

    fn sheet(&self) -> String {
        let (Markup { rows, end, prefix: p, .. }, mut edits) = (&self.markup, Vec::<(Range<usize>, String)>::new());
        let cells: Vec<(&(u32, u32), &String)> = self.cells.iter().collect();
        for new in cells.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (number, all) = (new[0].0.0, || new.iter().map(|cell| cell.1.as_str()).collect::<String>());
            let next = rows.get(rows.partition_point(|row| row.number < number));
            let Some(row) = next.filter(|row| row.number == number) else {
                let at = next.map_or(*end, |row| row.opening.start);
                edits.push((at..at, format!("<{p}row r=\"{}\">{}</{p}row>", number + 1, all())));
                continue;
            };
            let Some(tag) = xml::tags(&self.xml[row.opening.clone()], "row").next() else { continue };
            // `spans` tells which columns the row has, which may be more now.
            let opening = tag.with(&[("spans", "")], false);
            if tag.is_empty {
                edits.push((row.opening.clone(), format!("{opening}{}</{p}row>", all())));
                continue;
            }
            edits.push((row.opening.clone(), opening));
            for &(&(_, column), cell) in new {
                let before = row.cells.partition_point(|old| old.column < column);
                let at = row.cells[..before].last().map_or(row.opening.end, |old| old.place.end);
                let old = row.cells.get(before).filter(|old| old.column == column);
                edits.push((old.map_or(at..at, |old| old.place.clone()), cell.to_string()));
            }
        }
        edits.extend(self.dimension());
        xml::spliced(self.xml, edits)
    }

    /// The sheet's stated size, if it has to grow. Some readers stop where it ends.
    fn dimension(&self) -> Option<(Range<usize>, String)> {
        let tag = xml::tags(&self.xml[..self.markup.rows.first()?.opening.start], "dimension").next()?;
        let (old, right) = (Area::parse(&tag.get("ref")?)?, self.cells.keys().map(|place| place.1).max()?);
        let grown = || format!("{}:{}", address(old.first().0, old.first().1), address(*old.rows.end(), right));
        (right > *old.columns.end() && old.size() > 1)
            .then(|| (tag.place.clone(), tag.with(&[("ref", &grown())], tag.is_empty)))
    }
}

impl Content {
    fn of(element: &str) -> Self {
        let content = |tag: xml::Tag| {
            let inner = element.get(tag.place.end..element.rfind('<')?)?.into();
            Some(Self {
                kind: tag.get("t").filter(|kind| kind != "n").unwrap_or_default().into(),
                inner,
                needs_format: None,
            })
        };
        xml::tags(element, "c").next().and_then(content).unwrap_or_default()
    }
}

fn built_in(shown: Shown) -> u32 {
    match shown {
        Shown::Date => 14,
        Shown::Time => 21,
        Shown::Timestamp => 22,
        Shown::Duration => 46,
    }
}

/// Excel spells what XML cannot hold as `_x000B_`, and so must guard text that looks like that.
fn escaped(text: &str) -> String {
    let spelled = |c: char| match c {
        '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => format!("_x{:04X}_", c as u32),
        c => c.into(),
    };
    let is_like_escape = |rest: &str| {
        rest.get(2..6).is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()) && rest[6..].starts_with('_'))
    };
    let piece = |(at, c): (usize, char)| {
        if text[at..].starts_with("_x") && is_like_escape(&text[at..]) { "_x005F_".into() } else { spelled(c) }
    };
    quick_xml::escape::partial_escape(text.char_indices().map(piece).collect::<String>()).into()
}
