//! Recognises columns that name rows or speak of one row alone. An invented key would join to the wrong
//! record, and a copied address would be another person's.

use foldhash::HashSet;

use crate::{Column, Kind, State};

const KEY_WORDS: [&str; 9] = ["id", "key", "uuid", "guid", "case", "index", "idx", "identifier", "rowid"];
/// The other key words also name what recurs and is no key, as in `uv_index`.
const FOREIGN_KEY_WORDS: [&str; 4] = ["id", "uuid", "guid", "identifier"];
/// With fewer values, `region_id` is a category.
const FEWEST_FOREIGN_KEYS: usize = 10;
/// These turn a key word into a measurement, as in `case_count`.
const MEASURE_WORDS: [&str; 5] = ["count", "rate", "total", "score", "mean"];
const FEWEST_ROWS_OF_FREE_TEXT: usize = 20;
const FEWEST_LABELS_OF_FREE_TEXT: usize = 10;
const WORDS_OF_FREE_TEXT: usize = 3;

/// Why the column is taken for an identifier, if it is one.
pub(crate) fn reason(column: &Column) -> Option<&'static str> {
    let known = column.count(State::Known);
    let words = words(column.name());
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let distinct = || distinct(column);
    if has(&KEY_WORDS) && !has(&MEASURE_WORDS) && distinct() * 2 > known {
        Some("its name says so and most of its values differ")
    } else if column.position() == Some(0) && is_unnamed(column.name()) && known > 0 && distinct() == known {
        Some("it is an unnamed first column that numbers the rows")
    } else if column.kind() == Kind::Categorical && known >= FEWEST_ROWS_OF_FREE_TEXT && distinct() == known {
        Some("its text differs in every row")
    } else if column.kind() == Kind::Categorical && column.levels().len() >= FEWEST_LABELS_OF_FREE_TEXT {
        free_text(column, known)
    } else {
        None
    }
}

/// Whether a column whose values recur points to the rows of another table.
pub(crate) fn is_foreign_key(column: &Column) -> bool {
    let words = words(column.name());
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    has(&FOREIGN_KEY_WORDS) && !has(&MEASURE_WORDS) && distinct(column) >= FEWEST_FOREIGN_KEYS
}

fn distinct(column: &Column) -> usize {
    match column.kind() {
        Kind::Categorical => column.levels().len(),
        Kind::Integer => column.known().map(|(_, value)| value.to_bits()).collect::<HashSet<_>>().len(),
        _ => 0,
    }
}

/// Why labels, some of which recur, are taken for free text.
fn free_text(column: &Column, known: usize) -> Option<&'static str> {
    let mut counts = vec![0_u32; column.levels().len()];
    column.known().for_each(|(_, code)| counts[code as usize] += 1);
    let single = || column.levels().iter().zip(&counts).filter(|label| *label.1 == 1).map(|label| label.0);
    let is_mail =
        |label: &&String| label.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.'));
    let sentences = single().filter(|label| label.split_whitespace().nth(WORDS_OF_FREE_TEXT - 1).is_some()).count();
    if 2 * column.levels().iter().filter(is_mail).count() > counts.len() {
        Some("it holds mail addresses")
    } else if single().count() >= FEWEST_ROWS_OF_FREE_TEXT && 2 * single().count() > known {
        Some("its text differs in most rows")
    } else if sentences >= FEWEST_ROWS_OF_FREE_TEXT && 2 * sentences > counts.len() {
        Some("most of its texts have several words and stand in one row only")
    } else {
        None
    }
}

/// No name, or the one that pandas or readr gives to a column without.
fn is_unnamed(name: &str) -> bool {
    matches!(name.trim(), "" | "Unnamed: 0" | "...1")
}

/// The lower-case words of `order_id`, `Order ID` or `orderId`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for c in name.chars() {
        if !c.is_alphabetic() || (after_lower_case && c.is_uppercase()) {
            spaced.push(' ');
        }
        if c.is_alphabetic() {
            spaced.extend(c.to_lowercase());
        }
        after_lower_case = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
