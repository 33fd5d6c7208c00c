//! Tables of text.

use askama::Template;

use crate::chart::shortened;

const FIGURES: &str = "mr-r";
const LONGEST_CELL: usize = 300;

/// A table of text on a page.
#[derive(Clone, Debug, Template)]
#[template(path = "grid.html")]
pub struct Grid {
    headings: Vec<(String, &'static str)>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    cells: Vec<String>,
    strong: bool,
}

impl Grid {
    /// A table with these headings. One that starts with `>` heads a column of figures, which
    /// are set to the right.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let aligned = |heading: &str| match heading.strip_prefix('>') {
            Some(name) => (name.to_owned(), FIGURES),
            None => (heading.to_owned(), "mr-l"),
        };
        Self { headings: headings.into_iter().map(aligned).collect(), rows: Vec::new() }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.marked_row(false, cells);
    }

    /// Adds a row that stands out if `strong`.
    pub fn marked_row(&mut self, strong: bool, cells: impl IntoIterator<Item = String>) {
        let mut cells: Vec<String> = cells.into_iter().map(|cell| shortened(&cell, LONGEST_CELL)).collect();
        cells.resize(self.headings.len(), String::new());
        self.rows.push(Row { cells, strong });
    }

    /// The table without the columns in which no row has any text.
    pub fn without_empty_columns(mut self) -> Self {
        for at in (0..self.headings.len()).rev() {
            if self.rows.iter().all(|row| row.cells[at].is_empty()) {
                self.headings.remove(at);
                self.rows.iter_mut().for_each(|row| drop(row.cells.remove(at)));
            }
        }
        self
    }

    /// Each heading, and whether it heads figures.
    pub fn headings(&self) -> impl Iterator<Item = (&str, bool)> {
        self.headings.iter().map(|(name, align)| (name.as_str(), *align == FIGURES))
    }

    /// The cells of each row.
    pub fn rows(&self) -> impl Iterator<Item = &[String]> {
        self.rows.iter().map(|row| row.cells.as_slice())
    }
}
