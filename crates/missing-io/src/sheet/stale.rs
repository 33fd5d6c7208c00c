//! Removes the stored results that new cells have made wrong. LibreOffice and pandas trust a stored
//! result even where the workbook asks for recalculation.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::markup::{Area, Markup};
use super::package::{Package, Part};
use super::references::{Names, Reference, references};
use super::xml::{self, Parsed};

/// A longer chain of formulas that runs against the order of the cells counts as wrong throughout.
const MOST_PASSES: usize = 16;

/// The cells that have changed, by sheet, as column and row.
type Changed = HashMap<String, BTreeSet<(u32, u32)>>;

struct Sheet {
    /// In lower case.
    name: String,
    part: Part,
    markup: Markup,
    /// The formulas that are still right, each with its cells and with what it reads.
    sound: Vec<(Area, Option<Vec<Reference>>)>,
    stale: Vec<Area>,
}

/// The edited sheet, and every other that has a formula which depends on the `cells` of that one.
pub fn without_stale_results(
    package: &Package,
    edited: Part,
    cells: impl Iterator<Item = (u32, u32)>,
) -> Parsed<Vec<Part>> {
    let (names, mut sheets, mut changed) = (names(&package.workbook.xml), Vec::new(), Changed::default());
    let (mut cells, mut parts) = (Some(cells), vec![edited]);
    for name in xml::tags(&package.workbook.xml, "sheet").filter_map(|tag| Some(tag.get("name")?.into_owned())) {
        let Ok(part) = package.sheet(&name) else { continue };
        let is_edited = part.path == parts[0].path;
        if is_edited {
            changed.insert(
                name.to_lowercase(),
                cells.take().into_iter().flatten().map(|(row, column)| (column, row)).collect(),
            );
        }
        let part = if is_edited { &parts[0] } else { &part };
        if Markup::may_have_overlay(&part.xml) {
            sheets.push(Sheet::new(&name, part.clone(), &names)?);
        }
    }
    for pass in 1..=MOST_PASSES {
        let found: usize = sheets.iter_mut().map(|sheet| sheet.follow(&mut changed, pass == MOST_PASSES)).sum();
        if found == 0 {
            break;
        }
    }
    for sheet in sheets.iter().filter(|sheet| !sheet.stale.is_empty()) {
        parts.retain(|part| part.path != sheet.part.path);
        parts.push(sheet.cleared());
    }
    Ok(parts)
}

fn names(workbook: &str) -> Names {
    let mut all: HashMap<String, Option<Vec<Reference>>> = HashMap::default();
    for tag in xml::tags(workbook, "definedName") {
        // A relative reference moves with the formula that uses the name.
        let is_fixed = |text: &String| text.matches('$').count() >= 2 * (text.matches([':', '!']).count());
        let own =
            xml::text_after(workbook, &tag).filter(is_fixed).and_then(|text| references(&text, 0, &Names::default()));
        let so_far = all.entry(tag.get("name").unwrap_or_default().to_lowercase()).or_insert(Some(Vec::new()));
        *so_far = so_far.take().zip(own).map(|(so_far, own)| [so_far, own].concat());
    }
    all.into_iter().filter_map(|(name, references)| Some((name, references?))).collect()
}

impl Sheet {
    fn new(name: &str, part: Part, names: &Names) -> Parsed<Self> {
        let markup = Markup::parse(&part.xml)?;
        // A shared formula stands in the first of its cells alone.
        let mut shared: HashMap<u32, (String, (u32, u32))> = HashMap::default();
        let cells =
            markup.rows.iter().flat_map(|row| row.cells.iter().filter(|it| it.has_formula).map(|it| (row.number, it)));
        let formula = |(row, cell): (u32, &super::markup::Cell)| {
            let (element, place) = (&part.xml[cell.place.clone()], (row, cell.column));
            let tag = xml::tags(element, "f").next()?;
            let text = match (xml::text_after(element, &tag).filter(|text| !text.is_empty()), tag.number("si")) {
                (Some(text), Some(group)) => Some(shared.entry(group).insert_entry((text, place)).get().0.clone()),
                (None, Some(group)) => shared
                    .get(&group)
                    .and_then(|(text, first)| calamine::expand_shared_formula(text, *first, place).ok()),
                (text, None) => text,
            };
            Some((Area::of_formula(&tag, place), text.and_then(|text| references(&text, row, names))))
        };
        let sound = cells.filter_map(formula).collect();
        Ok(Self { name: name.to_lowercase(), part, markup, sound, stale: Vec::new() })
    }

    /// Takes each formula that reads a changed cell for changed too. Returns how many there are.
    fn follow(&mut self, changed: &mut Changed, takes_all: bool) -> usize {
        let before = self.stale.len();
        self.sound.retain(|(own, references)| {
            let has_changed = |Reference { sheet, area }: &Reference| {
                changed.get(sheet.as_ref().unwrap_or(&self.name)).is_some_and(|cells| has_any(cells, area))
            };
            let is_stale = takes_all || references.as_ref().is_none_or(|all| all.iter().any(has_changed));
            if is_stale {
                let cells = self.markup.cells_in(own).map(|(row, cell)| (cell.column, row));
                changed.entry(self.name.clone()).or_default().extend(cells);
                self.stale.push(own.clone());
            }
            !is_stale
        });
        // The next pass goes the other way, and so follows a chain that runs upwards.
        self.sound.reverse();
        self.stale.len() - before
    }

    fn cleared(&self) -> Part {
        let result = |(_, cell): (u32, &super::markup::Cell)| {
            let element = &self.part.xml[cell.place.clone()];
            let opening = xml::tags(element, "v").next().filter(|tag| !tag.is_empty)?.place;
            let end = opening.end + element[opening.end..].find('>')? + 1;
            Some((cell.place.start + opening.start, cell.place.start + end))
        };
        let results: BTreeSet<_> =
            self.stale.iter().flat_map(|area| self.markup.cells_in(area)).filter_map(result).collect();
        let edits = results.into_iter().map(|(start, end)| (start..end, String::new())).collect();
        Part { path: self.part.path.clone(), xml: xml::spliced(&self.part.xml, edits) }
    }
}

/// Leaps from one column that has cells to the next.
fn has_any(cells: &BTreeSet<(u32, u32)>, area: &Area) -> bool {
    let (top, mut column) = area.first();
    while let Some(&(found, row)) = cells.range((column, top)..).next().filter(|cell| area.columns.contains(&cell.0)) {
        if area.rows.contains(&row) {
            return true;
        }
        let Some(next) = found.checked_add(u32::from(row > top)) else { break };
        column = next;
    }
    false
}
