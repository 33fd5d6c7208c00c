//! The summary that follows `impute` and `apply`.

use std::cmp::Reverse;

use missing_core::text::{counted, thousands};
use missing_pipeline::{ColumnReport, FillReport, Verdict};
use missing_report::Grid;

use crate::text::{name_text, notes_text, structure_line};

const MOST_COLUMNS: usize = 40;
/// For the first of a column's scores.
const LEGEND: [&str; 3] = [
    "\
error: how far a fill is likely to be off (root mean square), or the share of wrong labels, judged on
known cells that the method did not see. The verdict compares it with the column's mean or mode.
",
    "typically: the median error as a share of the true value, where large values decide the root mean square.\n",
    "at fit: the error on the table that the model was fitted on.\n",
];

/// The headline, a line for each column with gaps, and the notes.
pub fn fill_summary(report: &FillReport) -> String {
    let has_gaps = |column: &&ColumnReport| column.summary.gaps + column.summary.dont_care > 0;
    let (shown, rest) = most_telling(report.columns.iter().filter(has_gaps).collect());
    let mut text = headline(report) + &structure_line(report.structure.as_ref());
    match report.inserted_rows {
        Some(0) => text += "No step is absent, so no row was added.\n",
        Some(rows) => text += &format!("Added {} for absent steps; the counts include them.\n", counted(rows, "row")),
        None => {}
    }
    if report.drift {
        text += "These rows are unlike those that the model was fitted on; the notes say how.\n";
    }
    if !shown.is_empty() {
        text += &format!("\n{}{}", grid(&shown).text(), rest_line(&rest));
        let has = |at: usize| shown.iter().any(|column| !column.score_texts()[at].is_empty());
        let legend: String = (0..LEGEND.len()).filter(|&at| has(at)).map(|at| LEGEND[at]).collect();
        if !legend.is_empty() {
            text += &format!("\n{legend}");
        }
    }
    text + &notes_text(&report.notes)
}

fn headline(report: &FillReport) -> String {
    let size = format!("{} and {}", counted(report.rows, "row"), counted(report.columns.len(), "column"));
    match (report.gaps, report.gaps - report.filled) {
        (0, _) => format!("No gaps to fill in {size}.\n"),
        (1, 0) => format!("Filled the 1 gap in {size}.\n"),
        (gaps, 0) => format!("Filled all {} in {size}.\n", counted(gaps, "gap")),
        (gaps, left) => format!(
            "Filled {} of {} in {size}; {} left.\n",
            thousands(report.filled),
            counted(gaps, "gap"),
            thousands(left)
        ),
    }
}

/// Splits a long list into the columns that most need a look, in the table's order, and the rest.
fn most_telling(columns: Vec<&ColumnReport>) -> (Vec<&ColumnReport>, Vec<&ColumnReport>) {
    let mut ranked: Vec<_> = columns.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, column)| {
        Reverse((column.summary.gaps - column.summary.filled, is_weak(column), column.summary.gaps))
    });
    let rest = if ranked.len() > MOST_COLUMNS { ranked.split_off(MOST_COLUMNS / 2) } else { Vec::new() };
    ranked.sort_by_key(|ranked| ranked.0);
    let columns = |ranked: Vec<_>| ranked.into_iter().map(|(_, column)| column).collect();
    (columns(ranked), columns(rest))
}

fn is_weak(column: &ColumnReport) -> bool {
    matches!(column.verdict, Some(Verdict::NoBetter | Verdict::Worse))
}

fn rest_line(rest: &[&ColumnReport]) -> String {
    if rest.is_empty() {
        return String::new();
    }
    let gaps = rest.iter().map(|column| column.summary.gaps).sum();
    let filled = rest.iter().map(|column| column.summary.filled).sum();
    let weak = match rest.iter().filter(|column| is_weak(column)).count() {
        0 => String::new(),
        weak => format!(", {weak} of them no better than the mean or mode"),
    };
    format!(
        "and {} with {} of {} filled{weak}; --json lists all\n",
        counted(rest.len(), "more column"),
        thousands(filled),
        counted(gaps, "gap")
    )
}

fn grid(columns: &[&ColumnReport]) -> Grid {
    let dont_care = columns.iter().any(|column| column.summary.dont_care > 0);
    let headings =
        ["column", ">gaps", ">filled"].into_iter().chain(dont_care.then_some(">do not care")).chain(["method"]);
    let mut grid = Grid::new(headings.chain(ColumnReport::SCORE_HEADINGS));
    for column in columns {
        let summary = &column.summary;
        let mut cells = vec![name_text(&summary.name), thousands(summary.gaps), thousands(summary.filled)];
        cells.extend(dont_care.then(|| thousands(summary.dont_care)));
        cells.push(summary.method.clone().unwrap_or_else(|| "-".into()));
        cells.extend(column.score_texts());
        grid.row(cells);
    }
    grid.without_empty_columns()
}
