//! Adds styles to a workbook: an old one with a number format, or with the colour of marked cells.

use std::ops::Range;

use foldhash::HashMap;

use super::MARK_COLOUR;
use super::package::Part;
use super::xml::{self, Parsed, Step};

pub const GENERAL: u32 = 0;

pub struct Styles {
    part: Part,
    fills: List,
    formats: List,
    /// The number format of each old style.
    number_formats: Vec<u32>,
    added: Vec<String>,
    numbers: HashMap<(u32, u32, bool), u32>,
}

/// An element such as `<fills count="2">`, and its children.
#[derive(Default)]
struct List {
    opening: Range<usize>,
    children: Vec<Range<usize>>,
}

impl List {
    fn find(xml: &str, name: &str) -> Parsed<Self> {
        let opening = xml::tags(xml, name).next().filter(|tag| !tag.is_empty).ok_or("its styles are incomplete")?.place;
        let (mut children, mut depth): (Vec<Range<usize>>, usize) = (Vec::new(), 0);
        for step in xml::steps(&xml[opening.start..]).skip(1) {
            let place = match step? {
                Step::Close(..) if depth == 0 => break,
                Step::Close(_, place) => {
                    depth -= 1;
                    place
                }
                Step::Open(tag) => {
                    if depth == 0 {
                        children.push(opening.start + tag.place.start..0);
                    }
                    depth += usize::from(!tag.is_empty);
                    tag.place
                }
            };
            children.last_mut().into_iter().for_each(|child| child.end = opening.start + place.end);
        }
        Ok(Self { opening, children })
    }

    fn extended(&self, xml: &str, more: &[String]) -> [(Range<usize>, String); 2] {
        let (count, end) =
            ((self.children.len() + more.len()).to_string(), self.children.last().unwrap_or(&self.opening).end);
        [
            (self.opening.clone(), with_attributes(&xml[self.opening.clone()], &[("count", &count)])),
            (end..end, more.concat()),
        ]
    }
}

/// An element with these attributes set in its opening tag.
fn with_attributes(element: &str, changes: &[(&str, &str)]) -> String {
    match xml::steps(element).next() {
        Some(Ok(Step::Open(tag))) => tag.with(changes, tag.is_empty) + &element[tag.place.end..],
        _ => element.into(),
    }
}

impl Styles {
    pub fn of(part: Part) -> Parsed<Self> {
        let (fills, formats) = (List::find(&part.xml, "fills")?, List::find(&part.xml, "cellXfs")?);
        let number_format = |place: &Range<usize>| xml::tags(&part.xml[place.clone()], "xf").next()?.number("numFmtId");
        let number_formats = formats.children.iter().map(|place| number_format(place).unwrap_or(GENERAL)).collect();
        Ok(Self { part, fills, formats, number_formats, added: Vec::new(), numbers: HashMap::default() })
    }

    pub fn number_format(&self, style: u32) -> u32 {
        self.number_formats.get(style as usize).copied().unwrap_or(GENERAL)
    }

    /// The style that is `base` but for its number format and, if marked, its colour.
    pub fn derived(&mut self, base: u32, number_format: u32, is_marked: bool) -> u32 {
        let old =
            self.formats.children.get(base as usize).filter(|_| is_marked || number_format != self.number_format(base));
        let Some(old) = old else { return base };
        *self.numbers.entry((base, number_format, is_marked)).or_insert_with(|| {
            let (format, fill) = (number_format.to_string(), self.fills.children.len().to_string());
            let changes = [("numFmtId", &*format), ("applyNumberFormat", "1"), ("fillId", &*fill), ("applyFill", "1")];
            self.added.push(with_attributes(&self.part.xml[old.clone()], &changes[..if is_marked { 4 } else { 2 }]));
            (self.formats.children.len() + self.added.len() - 1) as u32
        })
    }

    /// The part with the new styles, if there are any.
    pub fn changed(self) -> Option<Part> {
        let xml = Some(&self.part.xml).filter(|_| !self.added.is_empty())?;
        let mut edits = self.formats.extended(xml, &self.added).to_vec();
        if self.numbers.keys().any(|&(.., is_marked)| is_marked) {
            let p = xml::tags(xml, "fills").next()?.prefix().to_owned();
            let fill = format!(
                "<{p}fill><{p}patternFill patternType=\"solid\"><{p}fgColor rgb=\"FF{MARK_COLOUR:06X}\"/></{p}patternFill></{p}fill>"
            );
            edits.extend(self.fills.extended(xml, &[fill]));
        }
        Some(Part { xml: xml::spliced(xml, edits), path: self.part.path.clone() })
    }
}
