//! The frame of every page.

use askama::Template;
use missing_core::Note;

use crate::terminal::{printable_lines, wrapped};
use crate::{Chart, Grid};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MOST_NOTES: usize = 100;
const MOST_ROWS_AS_TEXT: usize = 40;

/// A title, a row of headline figures, and sections.
#[derive(Clone, Debug, Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    subtitle: String,
    facts: Vec<(String, String)>,
    sections: Vec<Section>,
}

#[derive(Template)]
#[template(path = "document.html")]
struct Document<'a> {
    page: &'a Page,
}

impl Page {
    /// A page with nothing but a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), subtitle: String::new(), facts: Vec::new(), sections: Vec::new() }
    }

    /// Sets the line under the title.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Adds a headline figure, such as `("344", "rows")`.
    pub fn fact(mut self, value: impl Into<String>, meaning: impl Into<String>) -> Self {
        self.facts.push((value.into(), meaning.into()));
        self
    }

    /// Adds a section, unless it is `None` or empty.
    pub fn section(mut self, section: impl Into<Option<Section>>) -> Self {
        self.sections.extend(section.into().filter(|section| !section.blocks.is_empty()));
        self
    }

    /// Adds a section that lists notes, if there are any.
    pub fn notes(self, notes: &[Note]) -> Self {
        let more = (notes.len() > MOST_NOTES).then(|| format!("and {} more", notes.len() - MOST_NOTES));
        self.section(Section::new("Notes").list(notes.iter().take(MOST_NOTES).map(Note::to_string).chain(more)))
    }

    /// The page as a whole HTML file.
    pub fn document(&self) -> String {
        Document { page: self }.to_string()
    }

    /// The page as one element for a notebook. Its styles apply to nothing outside it.
    pub fn fragment(&self) -> String {
        self.to_string()
    }

    /// The page's headings, sentences and tables, for a terminal.
    pub fn text(&self) -> String {
        let facts = self.facts.iter().map(|(value, meaning)| format!("{value} {meaning}"));
        let lines = [self.title.clone(), self.subtitle.clone()].into_iter().chain(facts);
        let top: String = lines.filter(|line| !line.is_empty()).map(|line| wrapped("", &line)).collect();
        let parts: Vec<String> =
            std::iter::once(top).chain(self.sections.iter().filter_map(Section::as_text)).collect();
        parts.join("\n").trim_end().into()
    }
}

/// A heading with text, tables and charts, in the order in which they were added.
#[derive(Clone, Debug)]
pub struct Section {
    heading: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Text(String),
    Hint(String),
    Subheading(String),
    Command(String),
    List(Vec<String>),
    Charts(Vec<Chart>),
    Grid(Grid),
    Folded(String, Grid),
}

impl Section {
    /// An empty section.
    pub fn new(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), blocks: Vec::new() }
    }

    /// Adds a paragraph.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Block::Text(text.into()))
    }

    /// Adds a small grey paragraph, such as how to read a chart.
    pub fn hint(self, text: impl Into<String>) -> Self {
        self.with(Block::Hint(text.into()))
    }

    /// Adds a lesser heading.
    pub fn subheading(self, text: impl Into<String>) -> Self {
        self.with(Block::Subheading(text.into()))
    }

    /// Adds a command or a formula in fixed-width type.
    pub fn command(self, text: impl Into<String>) -> Self {
        self.with(Block::Command(text.into()))
    }

    /// Adds a list, unless it is empty.
    pub fn list(self, items: impl IntoIterator<Item = String>) -> Self {
        let items: Vec<String> = items.into_iter().collect();
        if items.is_empty() { self } else { self.with(Block::List(items)) }
    }

    /// Adds charts, side by side as far as their [`Width`](crate::Width)s allow.
    pub fn charts(self, charts: impl IntoIterator<Item = Chart>) -> Self {
        let charts: Vec<Chart> = charts.into_iter().collect();
        if charts.is_empty() { self } else { self.with(Block::Charts(charts)) }
    }

    /// Adds a table.
    pub fn grid(self, grid: Grid) -> Self {
        self.with(Block::Grid(grid))
    }

    /// Adds a table that opens on a click at `summary`.
    pub fn folded(self, summary: impl Into<String>, grid: Grid) -> Self {
        self.with(Block::Folded(summary.into(), grid))
    }

    /// Where there are only charts, a folded table stands in for them and their hints are left out.
    fn as_text(&self) -> Option<String> {
        let has = |is_it: fn(&Block) -> bool| self.blocks.iter().any(is_it);
        let is_drawn = has(|block| matches!(block, Block::Charts(_))) && !has(|block| matches!(block, Block::Grid(_)));
        let indented =
            |grid: &Grid| grid.first_lines(MOST_ROWS_AS_TEXT).lines().map(|line| format!("  {line}\n")).collect();
        let block_text = |block: &Block| match block {
            Block::Hint(_) if is_drawn => String::new(),
            Block::Folded(_, grid) if is_drawn => indented(grid),
            Block::Charts(_) | Block::Folded(..) => String::new(),
            Block::Text(text) | Block::Hint(text) | Block::Subheading(text) => wrapped("", text),
            Block::Command(text) => printable_lines(text.trim_end()) + "\n",
            Block::List(items) => items.iter().map(|item| wrapped("- ", item)).collect(),
            Block::Grid(grid) => indented(grid),
        };
        let body: String = self.blocks.iter().map(block_text).collect();
        (!body.is_empty()).then(|| wrapped("", &self.heading) + &body)
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }
}
