//! The page of `missing check`.

use missing_core::text::{brief, listed, thousands};
use missing_reduction::{Checked, Suspect};

use crate::{Grid, Page, Section};

const MOST_LISTED: usize = 500;

/// The suspects of the table named `source` as a page.
pub fn check_page(checked: &Checked, source: &str) -> Page {
    let shown = &checked.suspects[..checked.suspects.len().min(MOST_LISTED)];
    let hint =
        "A suspect is a wrong cell or a true exception. Its score is its error over the largest that is not suspect.";
    let heading = if shown.len() < checked.suspects.len() {
        format!("The {MOST_LISTED} strongest suspects")
    } else {
        "Suspects".into()
    };
    let mut columns = Grid::new(["column", ">checked", ">suspects", "formula"]);
    for column in checked.columns.iter().take(MOST_LISTED) {
        let cells = [
            column.name.clone(),
            thousands(column.checked),
            thousands(column.suspects),
            column.formula.clone().unwrap_or_default(),
        ];
        columns.marked_row(column.suspects > 0, cells);
    }
    Page::new(format!("Wrong cells in {source}"))
        .fact(thousands(checked.cells), "cells were checked")
        .fact(thousands(checked.suspects.len()), "look wrong")
        .fact(brief(checked.expected_false_alarms, 1), "may be chance")
        .section((!shown.is_empty()).then(|| Section::new(heading).hint(hint).grid(suspects_grid(shown))))
        .section(Section::new("Columns").grid(columns.without_empty_columns()))
        .notes(&checked.notes)
}

/// A line for each suspect.
pub fn suspects_grid(suspects: &[Suspect]) -> Grid {
    let mut grid = Grid::new([">row", "column", ">value", ">suggested", "expected", ">score", "remark"]);
    for suspect in suspects {
        let expected = suspect.low.as_ref().zip(suspect.high.as_ref()).map(|(low, high)| format!("{low} to {high}"));
        let instead =
            (!suspect.alternatives.is_empty()).then(|| format!("could also be: {}", listed(&suspect.alternatives, 3)));
        let remarks: Vec<String> = suspect.slip.map(String::from).into_iter().chain(instead).collect();
        let (value, suggested) = (suspect.value.to_string(), suspect.suggested.to_string());
        let score = if suspect.score < 1000.0 { format!("{:.1}", suspect.score) } else { ">999".into() };
        grid.row([
            suspect.row.to_string(),
            suspect.column.clone(),
            value,
            suggested,
            expected.unwrap_or_default(),
            score,
            remarks.join("; "),
        ]);
    }
    grid.without_empty_columns()
}
