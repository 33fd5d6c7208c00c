//! The words that mean something to a reader of tables.

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// What programs write for a gap. Letter case counts, since `Na` and `Nan` are real labels.
#[inline]
pub fn is_gap_among_labels(cell: &str) -> bool {
    matches!(
        cell,
        "NA" | "N/A" | "n/a" | "NaN" | "nan" | "NULL" | "null" | "?" | "#N/A" | "#NV" | "<NA>" | "\\N" | "NaT"
    )
}

/// What people write for a gap, but also for a real answer. Only among labels is there doubt.
#[inline]
pub fn is_doubtful(cell: &str) -> bool {
    matches!(
        cell,
        "None"
            | "none"
            | "NONE"
            | "missing"
            | "Missing"
            | "MISSING"
            | "-"
            | "--"
            | "."
            | "–"
            | "—"
            | "na"
            | "n.a."
            | "N.A."
    )
}

/// Whether a cell among numbers, dates or booleans is a gap.
pub fn is_gap_among_values(cell: &str) -> bool {
    is_gap_among_labels(cell)
        || is_doubtful(cell)
        || is_among(cell, &["na", "n/a", "nan", "-nan", "null", "(null)", "nil", "unknown", "---", "..", "??"])
        // The kinds of gap in Stata and SAS.
        || matches!(cell.as_bytes(), [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_'])
}

/// What a spreadsheet shows for a formula that failed.
#[inline]
pub fn is_error(cell: &str) -> bool {
    matches!(
        cell,
        "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!" | "#SPILL!" | "#CALC!" | "#DATA!" | "#WERT!"
    )
}

/// False for most labels, and true for every gap word, doubtful word and error.
#[inline]
pub fn may_be_special(cell: &str) -> bool {
    let starts = b"Nn?#<\\Mm-.\xe2";
    cell.bytes().next().is_some_and(|first| starts.iter().fold(false, |found, &start| found | (start == first)))
}

pub fn is_country_code(cell: &str) -> bool {
    cell.len() == 2 && cell.bytes().all(|byte| byte.is_ascii_uppercase())
}

pub fn is_capital_code(cell: &str) -> bool {
    (2..=5).contains(&cell.len()) && cell.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The regions among which `NA` is North America.
pub fn is_world_region(cell: &str) -> bool {
    matches!(cell, "EMEA" | "APAC" | "LATAM" | "APJ" | "MENA" | "ANZ" | "EU" | "ROW")
}

pub fn boolean(cell: &str) -> Option<bool> {
    is_among(cell, &["true", "false"]).then_some(cell.len() == 4)
}

pub fn is_total(cell: &str) -> bool {
    let words =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "razem", "celkem", "итого"];
    words.contains(&cell.trim_end_matches(':').to_lowercase().as_str())
}

pub fn is_unit(cell: &str) -> bool {
    let units = [
        "mm", "cm", "m", "km", "mg", "g", "kg", "ml", "l", "s", "min", "h", "days", "years", "%", "°C", "$", "€",
        "EUR", "USD",
    ];
    units.contains(&cell)
}
