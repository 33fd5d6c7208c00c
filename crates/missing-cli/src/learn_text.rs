//! The reports of `learn`, and of `apply` with a classifier, as plain text.

use missing_core::text::{counted, listed, percent, thousands};
use missing_pipeline::rules::{Outline, RowSet};
use missing_pipeline::{BasisCount, ClassSize, ClassifyReport, LearnReport, RuleReport, SetsReport, Validation};
use missing_report::Grid;
use missing_report::terminal::printable;

use crate::text::{name_text, notes_text};

const MOST_LISTED: usize = 8;
/// A wider confusion matrix fits no terminal, so its greatest errors are listed.
const MOST_CLASSES_IN_MATRIX: usize = 30;
/// With more classes, the columns of the matrix are headed by numbers.
const MOST_NAMED_COLUMNS: usize = 6;

/// The model first and the figures last, where they stay in view after a long model.
pub fn learn_text(report: &LearnReport) -> String {
    let mut text = String::new();
    let mut summary = String::new();
    if let Some(rules) = &report.rules {
        (text, summary) = (rule_list(rules), rule_summary(rules));
    }
    if let Some(tree) = &report.tree {
        (text, summary) = (tree.to_string(), tree_summary(tree));
    }
    text += &format!(
        "\n{} learned {} from {} with {}: {}.\n{summary}",
        report.method,
        name_text(&report.target),
        counted(report.rows, "row"),
        counted(report.gaps, "gap"),
        class_list(&report.classes),
    );
    text += &format!("It gets {} of these rows wrong", rate(report.training_error_rate));
    text += &match &report.validation {
        Some(validation) => format!(".\n\n{}", validation_text(validation, &report.classes)),
        None => "; --folds 10 shows the error on rows that it has not seen.\n".into(),
    };
    text.trim_start().to_owned() + &notes_text(&report.notes)
}

/// Error rates are compared, so they keep a decimal at any size.
fn rate(share: f64) -> String {
    if (0.095..0.99).contains(&share) { format!("{:.1}%", share * 100.0) } else { percent(share) }
}

fn class_list(classes: &[ClassSize]) -> String {
    let sizes: Vec<String> =
        classes.iter().map(|size| format!("{} ({})", name_text(&size.class), thousands(size.rows))).collect();
    listed(&sizes, MOST_LISTED)
}

fn rule_list(report: &RuleReport) -> String {
    let mut grid = Grid::new([">rule", ">strength", ">coverage", ""]);
    for rule in &report.rules {
        grid.whole_row(vec![
            rule.rule.to_string(),
            rule.strength.to_string(),
            rule.coverage.to_string(),
            rule.to_string(),
        ]);
    }
    if report.rules.is_empty() { String::new() } else { grid.text() }
}

fn rule_summary(report: &RuleReport) -> String {
    let rules = match report.rule_kind.as_str() {
        kind @ ("certain" | "possible") => counted(report.rules.len(), &format!("{kind} rule")),
        alpha => format!("{} with alpha {alpha}", counted(report.rules.len(), "rule")),
    };
    let numbers: Vec<String> = report.uncovered_rows.rows().iter().map(|row| (row + 1).to_string()).collect();
    let uncovered = match report.uncovered {
        0 => "Every row is covered by a rule for its class.".into(),
        1 => format!("1 row is covered by no rule for its class: row {}.", numbers[0]),
        rows => format!(
            "{} are covered by no rule for their class: rows {}.",
            counted(rows, "row"),
            listed(&numbers, MOST_LISTED)
        ),
    };
    format!(
        "{rules}, from {} approximations. Coverage counts the rows that a rule matches, strength those of its class.\n{uncovered}\n",
        report.approximation
    )
}

fn tree_summary(tree: &Outline) -> String {
    let leaves = if tree.leaves == 1 { "1 leaf".into() } else { format!("{} leaves", thousands(tree.leaves)) };
    format!(
        "{leaves}, depth {}. Each leaf shows the rows of its class (strength) and all its rows (coverage).\n",
        tree.depth
    )
}

fn validation_text(validation: &Validation, classes: &[ClassSize]) -> String {
    let mut grid = Grid::new([format!("Cross-validation, {} folds", validation.folds).as_str(), ">error", ""]);
    grid.row([
        "gaps in place".into(),
        rate(validation.error_rate),
        format!("standard error {}", rate(validation.std_error)),
    ]);
    for other in &validation.comparisons {
        let way = other
            .method
            .map_or_else(|| "after deleting rows with gaps".into(), |method| format!("after filling by {method}"));
        let verdict = if other.verdict == "similar" {
            "no clear difference".into()
        } else {
            format!("clearly {}", other.verdict)
        };
        grid.row([way, rate(other.error_rate), verdict]);
    }
    grid.row(["always the commonest class".into(), rate(validation.baseline_error_rate)]);
    let confusion = if classes.len() <= MOST_CLASSES_IN_MATRIX { matrix } else { commonest_errors };
    format!(
        "{}\nOf the held-out rows, {}.\n\n{}",
        grid.text(),
        bases(&validation.answers),
        confusion(&validation.confusion, classes).text()
    )
}

fn bases(counts: &[BasisCount]) -> String {
    let parts: Vec<String> =
        counts.iter().map(|count| format!("{} {}", thousands(count.rows), count.basis.description())).collect();
    listed(&parts, parts.len())
}

fn matrix(confusion: &[Vec<usize>], classes: &[ClassSize]) -> Grid {
    let is_numbered = classes.len() > MOST_NAMED_COLUMNS && classes.iter().any(|size| size.class.chars().count() > 3);
    let heading =
        |class: usize| if is_numbered { format!("({})", class + 1) } else { name_text(&classes[class].class) };
    let headings: Vec<String> = (0..classes.len()).map(|class| format!(">{}", heading(class))).collect();
    let mut grid = Grid::new(["true \\ predicted"].into_iter().chain(headings.iter().map(String::as_str)));
    for (class, counts) in confusion.iter().enumerate() {
        let name = if is_numbered {
            format!("{} {}", heading(class), name_text(&classes[class].class))
        } else {
            heading(class)
        };
        grid.row([name].into_iter().chain(counts.iter().map(ToString::to_string)));
    }
    grid
}

fn commonest_errors(confusion: &[Vec<usize>], classes: &[ClassSize]) -> Grid {
    let pairs = (0..classes.len()).flat_map(|truth| (0..classes.len()).map(move |answer| (truth, answer)));
    let mut errors: Vec<_> = pairs.filter(|&(truth, answer)| truth != answer && confusion[truth][answer] > 0).collect();
    errors.sort_by_key(|&(truth, answer)| std::cmp::Reverse(confusion[truth][answer]));
    let mut grid = Grid::new(["true", "predicted", ">rows", "(the commonest errors; --json has all)"]);
    for (truth, answer) in errors.into_iter().take(MOST_CLASSES_IN_MATRIX) {
        grid.row([
            name_text(&classes[truth].class),
            name_text(&classes[answer].class),
            thousands(confusion[truth][answer]),
        ]);
    }
    grid
}

/// The sets in the notation of the literature, with rows counted from 1.
pub fn sets_text(report: &SetsReport) -> String {
    let line = |name: String, rows: &RowSet| format!("  {} = {rows}\n", printable(&name));
    let mut text = "Blocks\n".to_owned();
    text.extend(report.blocks.iter().map(|block| line(format!("[{}]", block.of.text), &block.rows)));
    text += "\nCharacteristic sets\n";
    text.extend(report.characteristic_sets.iter().map(|set| line(format!("K({})", set.of), &set.rows)));
    for class in &report.classes {
        text += &format!(
            "\nClass {} = {}, with its {} approximations\n",
            printable(&class.class),
            class.rows,
            report.approximation
        );
        text += &line("lower".into(), &class.lower);
        text += &line(format!("alpha {}", report.alpha), &class.probabilistic);
        text += &line("upper".into(), &class.upper);
    }
    text + &notes_text(&report.notes)
}

/// The summary of `apply` with a classifier.
pub fn classify_text(report: &ClassifyReport) -> String {
    let mut text =
        format!("Classified {} by {}: {}.\n", counted(report.rows, "row"), report.method, class_list(&report.classes));
    if report.rows > 0 {
        let ties = if report.ties > 0 {
            format!("; on {} classes were tied", counted(report.ties, "row"))
        } else {
            String::new()
        };
        text += &format!("Of these, {}{ties}.\n", bases(&report.answers));
    }
    if report.rows_with_class > 0 {
        let (share, rows) =
            (rate(report.wrong as f64 / report.rows_with_class as f64), counted(report.rows_with_class, "row"));
        text += &format!(
            "Against {}, known in {rows}: {} wrong ({share}).\n",
            name_text(&report.target),
            thousands(report.wrong)
        );
    }
    let columns = report.columns.each_ref().map(|name| printable(name));
    format!("{text}Added the columns {}.\n{}", listed(&columns, columns.len()), notes_text(&report.notes))
}
