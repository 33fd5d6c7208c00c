//! The page of `missing compare`.

use missing_core::text::{counted, thousands};
use missing_eval::{ColumnRanking, Comparison, MethodRank, Standing, Strategy, Validation};

use crate::distribution::side_by_side;
use crate::{Bar, Bars, Color, Page, Section, Width, tables};

const MOST_CHARTS: usize = 12;
const MOST_OPEN_COLUMNS: usize = 2;
const MOST_LISTED: usize = 200;

/// The comparison on the table named `source` as a page.
pub fn compare_page(comparison: &Comparison, source: &str) -> Page {
    let best = comparison.best().unwrap_or(&comparison.ranking[0]);
    let (rows, repeats) = (counted(comparison.rows_used, "row"), counted(comparison.repeats, "repeat"));
    let (winner, claim) = match best.relative.verdict {
        Standing::Better => (best.method.as_str(), "is the best method"),
        _ => ("no method", "clearly beats the mean or mode"),
    };
    Page::new(format!("Filling methods on {source}"))
        .subtitle(format!("Known cells were hidden in patterns like the table's own: {rows}, {repeats}"))
        .fact(winner, claim)
        .fact(format!("{:.2}", best.relative.relative_error), "times the error of the mean or mode")
        .fact(thousands(comparison.cells), "hidden cells were scored")
        .section(Section::new("What to do").list(comparison.advice.iter().cloned()))
        .section(ranking(comparison))
        .section(by_column(comparison))
        .section(fills(comparison))
        .section(comparison.validation.as_ref().map(model))
        .notes(&comparison.notes)
}

/// The scored columns, most gaps first.
pub fn columns_by_gaps(comparison: &Comparison) -> Vec<&ColumnRanking> {
    let mut columns: Vec<&ColumnRanking> = comparison.columns.iter().collect();
    columns.sort_by_key(|column| std::cmp::Reverse(column.gaps));
    columns
}

fn ranking(comparison: &Comparison) -> Section {
    let bar = |rank: &MethodRank| {
        let relative = rank.relative;
        let color = if rank.tied_with_best && relative.verdict == Standing::Better { Color::Gap } else { Color::Muted };
        let bar = Bar::new(&rank.method, relative.relative_error, format!("{:.2}", relative.relative_error), color);
        Bar { interval: Some((relative.low, relative.high)), ..bar }
    };
    let hint = "Error as a multiple of the mean's or mode's (dashed), with its 95% interval; shorter is better. \
                Spread and correlation compare the guesses with the hidden values: 100% is faithful.";
    let chart = Bars::new(comparison.ranking.iter().map(bar)).reference(1.0).chart("", Width::Full);
    Section::new("Ranking").hint(hint).charts([chart]).grid(tables::ranking(comparison))
}

fn by_column(comparison: &Comparison) -> Section {
    Section::new("Column by column")
        .hint("The root mean squared error of numbers, or the share of wrong labels.")
        .grid(tables::best_by_column(comparison))
        .subheading("Each method's error as a multiple of the mean's or mode's")
        .grid(tables::ratios(comparison))
}

fn fills(comparison: &Comparison) -> Section {
    let (columns, best) = (columns_by_gaps(comparison), &comparison.best().unwrap_or(&comparison.ranking[0]).method);
    let chart = |column: &&ColumnRanking| {
        let score = column.methods.iter().find(|score| score.method == *best)?;
        let name = if column.counts_real_fills { format!("{best} fills") } else { format!("{best} on hidden cells") };
        Some(side_by_side(
            &column.name,
            &column.buckets,
            ("known", &column.observed_counts),
            (&name, &score.fill_counts),
        ))
    };
    let hint = "Fills are best guesses, so they are narrower than the known values. If the gaps are not random, they may rightly lie elsewhere.";
    let section = Section::new("Known values against fills")
        .hint(hint)
        .charts(columns.iter().take(MOST_CHARTS).filter_map(chart));
    let quantities: Vec<&ColumnRanking> =
        columns.into_iter().filter(|column| column.observed.is_some()).take(MOST_LISTED).collect();
    if quantities.is_empty() {
        return section;
    }
    let (open, folded) = quantities.split_at(quantities.len().min(MOST_OPEN_COLUMNS));
    let section = section
        .subheading("Spread and correlation after filling the real gaps")
        .grid(tables::effects(open.iter().copied()));
    if folded.is_empty() {
        section
    } else {
        section.folded(counted(folded.len(), "more column"), tables::effects(folded.iter().copied()))
    }
}

fn model(validation: &Validation) -> Section {
    let bar = |strategy: &Strategy| {
        let color = if strategy.clearly_better { Color::Gap } else { Color::Muted };
        let bar = Bar::new(strategy.name(), strategy.gain, tables::gain_text(strategy.gain), color);
        Bar { interval: Some((strategy.gain - strategy.gain_margin, strategy.gain + strategy.gain_margin)), ..bar }
    };
    let chart = validation.strategies.split_first().filter(|split| !split.1.is_empty()).map(|(reference, others)| {
        let title = format!("Gain in {} on {}, with its 95% interval", validation.metric.name(), reference.name());
        Bars::new(others.iter().map(bar)).reference(0.0).chart(&title, Width::Full)
    });
    let section = Section::new(format!("Predicting {}", validation.target))
        .hint(format!("{}. Each method is fitted on the training part alone.", tables::validation_sentence(validation)))
        .charts(chart)
        .grid(tables::strategies(validation));
    tables::weights_sentence(validation).into_iter().fold(section, Section::text)
}
