//! Notes, names and sizes as the commands print them.

use missing_core::text::{brief, counted, thousands};
use missing_core::{Note, NoteKind};
use missing_report::terminal::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const WIDEST_NAME: usize = 32;
const SIZE_UNITS: [(&str, f64); 4] = [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("KB", 1e3)];
const MOST_NOTES: usize = 20;
/// A note that concerns more columns than this is said once for all of them.
const MOST_NAMED_COLUMNS: usize = 3;

/// A column's name, shortened in the middle if it would crowd a table.
pub fn name_text(name: &str) -> String {
    let name = if name.is_empty() { "(unnamed)".into() } else { printable(name) };
    if name.width() <= WIDEST_NAME {
        return name;
    }
    let half = |chars: &mut dyn Iterator<Item = char>| {
        let fits = |width: &mut usize, c: char| {
            *width += c.width().unwrap_or(0);
            (*width < WIDEST_NAME / 2).then_some(c)
        };
        chars.scan(0, fits).collect::<Vec<_>>()
    };
    let (start, end) = (half(&mut name.chars()), half(&mut name.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

/// A number of bytes, such as "1.5 GB".
pub fn size_text(bytes: u64) -> String {
    let (unit, size) = SIZE_UNITS.into_iter().find(|unit| bytes as f64 >= unit.1).unwrap_or(("B", 1.0));
    format!("{} {unit}", brief(bytes as f64 / size, 2))
}

/// Reads a number of bytes with its unit: `500MB`, `1.5 GB` or `2g`.
pub fn parse_size(written: &str) -> Result<u64, &'static str> {
    let written = written.to_uppercase();
    let in_unit = |(unit, size): (&str, f64)| {
        let number = written.strip_suffix(unit).or_else(|| written.strip_suffix(&unit[..1]))?;
        Some((number.trim().parse::<f64>().ok()? * size) as u64).filter(|&bytes| bytes > 0)
    };
    SIZE_UNITS.into_iter().find_map(in_unit).ok_or("give a size with its unit, such as 500MB or 8GB")
}

/// The line that ends a list of which only `shown` items fit, or nothing.
pub fn more(count: usize, shown: usize) -> String {
    if count > shown { format!("and {} more; --json lists all\n", thousands(count - shown)) } else { String::new() }
}

/// The notes as a list after an empty line, or nothing. Gaps that are left come first, and what
/// is said of many columns is said once.
pub fn notes_text(notes: &[Note]) -> String {
    let mut groups: Vec<Vec<&Note>> = Vec::new();
    for note in notes {
        let is_alike =
            |first: &Note| (first.kind, &first.text, first.column.is_some()) == (note.kind, &note.text, true);
        match groups.iter_mut().find(|group| note.column.is_some() && is_alike(group[0])) {
            Some(group) => group.push(note),
            None => groups.push(vec![note]),
        }
    }
    groups.sort_by_key(|group| (group[0].kind != NoteKind::LeftUnfilled, group[0].column.is_some()));
    let mut lines: Vec<String> = groups.iter().flat_map(|group| group_lines(group)).collect();
    if lines.len() > MOST_NOTES + 1 {
        let more = lines.split_off(MOST_NOTES).len();
        lines.push(format!("and {more} more notes; --json lists all"));
    }
    let list: String = lines.iter().map(|line| format!("- {}\n", printable(line))).collect();
    if list.is_empty() { list } else { format!("\nNotes:\n{list}") }
}

fn group_lines(group: &[&Note]) -> Vec<String> {
    if group.len() <= MOST_NAMED_COLUMNS {
        return group.iter().map(ToString::to_string).collect();
    }
    let names: Vec<String> =
        group.iter().take(MOST_NAMED_COLUMNS).filter_map(|note| note.column.as_deref()).map(name_text).collect();
    let column = Some(format!("{} and {}", names.join(", "), counted(group.len() - names.len(), "more column")));
    vec![Note { column, cells: group.iter().map(|note| note.cells).sum(), ..group[0].clone() }.to_string()]
}

/// A line on a table's time and units, if it has any.
pub fn structure_line(structure: Option<&missing_core::Structure>) -> String {
    structure.map(|structure| format!("{structure}\n")).unwrap_or_default()
}
