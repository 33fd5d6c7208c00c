//! Tables of text.

use askama::Template;
use unicode_width::UnicodeWidthStr;

use crate::chart::shortened;
use crate::terminal::printable;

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
        self.push(strong, cells.into_iter().map(|cell| shortened(&cell, LONGEST_CELL)).collect());
    }

    /// Adds a row whose cells are never shortened.
    pub fn whole_row(&mut self, cells: Vec<String>) {
        self.push(false, cells);
    }

    fn push(&mut self, strong: bool, mut cells: Vec<String>) {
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

    /// The table as aligned text, with its first `most` rows.
    pub(crate) fn first_lines(&self, most: usize) -> String {
        let header = self.headings.iter().map(|heading| printable(&heading.0)).collect();
        let rows = self.rows.iter().take(most).map(|row| row.cells.iter().map(|cell| printable(cell)).collect());
        let lines: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
        let width_of = |at: usize| lines.iter().map(|cells| cells[at].width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.headings.len()).map(width_of).collect();
        let pad = |(at, cell): (usize, &String)| {
            let space = " ".repeat(widths[at] - cell.width());
            if self.headings[at].1 == FIGURES { space + cell } else { format!("{cell}{space}") }
        };
        let line =
            |cells: &Vec<String>| Vec::from_iter(cells.iter().enumerate().map(pad)).join("  ").trim_end().to_owned();
        let more = (self.rows.len() > most).then(|| format!("and {} more", self.rows.len() - most));
        lines.iter().map(line).chain(more).map(|line| line + "\n").collect()
    }

    /// The table as aligned text.
    pub fn text(&self) -> String {
        self.first_lines(usize::MAX)
    }
}
