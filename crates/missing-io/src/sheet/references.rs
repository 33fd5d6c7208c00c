//! The cells that a formula reads.

use foldhash::HashMap;

use super::markup::Area;

/// Functions that choose their cells while they run.
const ROAMING: [&str; 2] = ["INDIRECT", "OFFSET"];
const LAST: u32 = u32::MAX - 1;

#[derive(Clone, Debug)]
pub struct Reference {
    /// In lower case; `None` for the formula's own.
    pub sheet: Option<String>,
    pub area: Area,
}

/// The defined names of a workbook, in lower case, with their references.
pub type Names = HashMap<String, Vec<Reference>>;

/// The references of a formula that stands in `row`; `None` if it may read any cell.
pub fn references(formula: &str, row: u32, names: &Names) -> Option<Vec<Reference>> {
    let is_in_word = |c: char| c.is_alphanumeric() || "$:._\\".contains(c);
    let (mut found, mut sheet, mut rest) = (Vec::new(), None, formula);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' => quoted_length(rest, first)?,
            _ if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            // Another workbook.
            '[' => return None,
            _ => first.len_utf8(),
        };
        let word;
        (word, rest) = rest.split_at(length);
        if let Some(after) = rest.strip_prefix('!').filter(|_| first != '"') {
            // A colon joins several sheets.
            (sheet, rest) = (Some(unquoted(word)).filter(|name| !name.contains([':', '['])), after);
            sheet.as_ref()?;
        } else if !is_in_word(first) || is_constant(word) {
        } else if rest.starts_with('(') {
            (!ROAMING.contains(&word) && !word.contains(':')).then_some(())?;
        } else if rest.starts_with("[[#This Row]") {
            rest = &rest[rest.find("]]")? + 2..];
            found.push(Reference { sheet: None, area: Area::between((row, 0), (row, LAST)) });
        } else if let Some(named) = names.get(&word.to_lowercase()) {
            found.extend_from_slice(named);
        } else {
            found.push(Reference {
                sheet: sheet.take(),
                area: area(&word.replace('$', "")).filter(|_| !rest.starts_with('['))?,
            });
        }
    }
    Some(found)
}

/// A truth value or a number, of which the part before an exponent's sign is a word.
fn is_constant(word: &str) -> bool {
    matches!(word, "TRUE" | "FALSE")
        || (word.starts_with(|c: char| c.is_ascii_digit() || c == '.') && !word.contains(':'))
}

/// With both quotes. One within is written twice.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end += 2 + text[end + 1..].find(quote)?;
    }
    Some(end)
}

fn unquoted(name: &str) -> String {
    name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')).unwrap_or(name).replace("''", "'").to_lowercase()
}

/// `B2`, `B2:C9`, `B:C` or `2:9`.
fn area(written: &str) -> Option<Area> {
    let whole = || {
        let (first, last) = written.split_once(':')?;
        let columns =
            Area::parse(&format!("{first}1:{last}1")).filter(|_| written.bytes().all(|it| !it.is_ascii_digit()));
        let rows = || Area::parse(&format!("A{first}:A{last}")).map(|it| Area { columns: 0..=LAST, ..it });
        columns.map(|it| Area { rows: 0..=LAST, ..it }).or_else(rows)
    };
    Area::parse(written).or_else(whole).filter(|area| !area.rows.is_empty() && !area.columns.is_empty())
}
