//! Pages for the reports that the command line gives only as text.

use missing_core::text::{counted, percent, thousands};
use missing_pipeline::{ColumnReport, FillReport, LearnReport};
use missing_report::{Grid, Page, Section};

const MOST_LISTED: usize = 500;

/// The columns with gaps, and how well each was filled.
pub fn fill_page(report: &FillReport) -> Page {
    let mut grid = Grid::new(["column", ">gaps", ">filled", "method"].into_iter().chain(ColumnReport::SCORE_HEADINGS));
    let gapped = report.columns.iter().filter(|column| column.summary.gaps > 0);
    for column in gapped.take(MOST_LISTED) {
        let summary = &column.summary;
        let counts = [summary.name.clone(), thousands(summary.gaps), thousands(summary.filled)];
        let method = summary.method.clone().unwrap_or_default();
        grid.row(counts.into_iter().chain([method]).chain(column.score_texts()));
    }
    let hint = "The error is that of fills on known cells which the method did not see: their root mean square, \
                or the share of wrong labels.";
    let columns = Section::new("Columns").grid(grid.without_empty_columns());
    let is_scored = report.columns.iter().any(|column| column.verdict.is_some());
    let rows = report.inserted_rows.map_or("rows".into(), |added| format!("rows, {} of them added", thousands(added)));
    Page::new("Filled gaps")
        .subtitle(report.structure.as_ref().map(ToString::to_string).unwrap_or_default())
        .fact(thousands(report.rows), rows)
        .fact(thousands(report.gaps), "gaps")
        .fact(thousands(report.filled), "filled")
        .section((report.gaps > 0).then(|| if is_scored { columns.hint(hint) } else { columns }))
        .notes(&report.notes)
}

/// The rules or the tree.
pub fn learn_page(report: &LearnReport) -> Page {
    let rules = report.rules.as_ref().map(|found| {
        let mut grid = Grid::new([">", "rule", ">strength", ">coverage"]);
        for rule in found.rules.iter().take(MOST_LISTED) {
            let [strength, coverage] = [rule.strength, rule.coverage].map(|rows| thousands(rows as usize));
            grid.row([rule.rule.to_string(), rule.to_string(), strength, coverage]);
        }
        Section::new(counted(found.rules.len(), "rule")).grid(grid)
    });
    Page::new(format!("{} by {}", report.target, report.method))
        .fact(thousands(report.rows), "rows")
        .fact(thousands(report.gaps), "gaps")
        .fact(percent(report.training_error_rate), "wrong in training, which is no guide to new rows")
        .section(rules)
        .section(report.tree.as_ref().map(|tree| Section::new("Tree").command(tree.to_string())))
        .notes(&report.notes)
}
