//! What the commands with an HTML page share: writing it, and showing its tables in the terminal.

use std::path::{Path, PathBuf};

use anyhow::Result;
use missing_io::Source;
use missing_report::Page;
use unicode_width::UnicodeWidthStr;

use crate::text::{Grid, printable};

const LINE_WIDTH: usize = 100;

/// Writes the page of the table in `file`, if `--html` gave a path. Its title names the file
/// without its folder.
pub fn write_page(path: &Option<PathBuf>, file: &Path, page: impl FnOnce(&str) -> Page) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let source = Source::new(file.file_name().map_or(file, Path::new)).to_string();
    Ok(missing_io::stage_bytes(path, page(&source).document().as_bytes())?.commit()?)
}

/// A page's table as aligned text.
pub fn grid_text(table: &missing_report::Grid) -> String {
    let column = |grid: Grid, (name, figures): (&str, bool)| if figures { grid.right(name) } else { grid.left(name) };
    let mut grid = table.headings().fold(Grid::new(), column);
    table.rows().for_each(|cells| grid.row(cells));
    grid.to_string()
}

/// A paragraph broken into lines, the first after `bullet` and the others indented as far.
pub fn wrapped(bullet: &str, paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(paragraph).split(' ') {
        let indent = if lines.is_empty() { bullet.to_owned() } else { " ".repeat(bullet.len()) };
        match lines.last_mut().filter(|line| line.width() + word.width() < LINE_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(indent + word),
        }
    }
    lines.join("\n") + "\n"
}
