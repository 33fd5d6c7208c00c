//! The tables of a profile and of a comparison, which pages and the terminal both show.

use missing_core::Role;
use missing_core::text::{brief, counted, listed, percent, thousands, value_text};
use missing_eval::{
    ColumnGaps, ColumnRanking, Comparison, Contrast, Deletion, Difference, Metric, Profile, Relative, Timeline,
    Validation, p_value_text,
};

use crate::Grid;

/// The gaps of some columns.
pub fn gaps<'a>(columns: impl IntoIterator<Item = &'a ColumnGaps>) -> Grid {
    let mut grid = Grid::new(["column", "kind", ">gaps", ">share", ">only gap in row", ">do not care", "role"]);
    for column in columns {
        let role = if matches!(column.role, Role::Feature | Role::Predictor) { "" } else { column.role.description() };
        let dont_care = if column.dont_care > 0 { thousands(column.dont_care) } else { String::new() };
        let only_gap = if column.is_used() { thousands(column.only_gap) } else { String::new() };
        grid.row([
            column.name.clone(),
            column.kind.name().into(),
            thousands(column.gaps),
            percent(column.share),
            only_gap,
            dont_care,
            role.into(),
        ]);
    }
    grid.without_empty_columns()
}

/// What a time line shows apart from its outages.
pub fn timeline_sentences(timeline: &Timeline) -> Vec<String> {
    let Timeline { first, last, repeated_times, restorable_times, unplaced_rows, dropout, .. } = timeline;
    let absent = match timeline.absent_steps {
        None => "the times keep to no regular step".into(),
        Some(0) => "no step is absent".into(),
        Some(steps) => format!("{} {} absent", counted(steps, "step"), if steps == 1 { "is" } else { "are" }),
    };
    let closed =
        if timeline.has_closed_steps { ", apart from times that the series never has, such as weekends" } else { "" };
    let unit = |dropout: &missing_eval::Dropout| match &dropout.last {
        Some(last) => format!("{} (at {last})", dropout.unit),
        None => format!("{} (no value)", dropout.unit),
    };
    let earliest = listed(&Vec::from_iter(timeline.dropouts.iter().take(3).map(unit)), 3);
    let (units, lead) = (counted(timeline.units, "unit"), if *dropout > 3 { "; the earliest are" } else { ":" });
    let counts = [
        (repeated_times, format!("A time is repeated in {}.", counted(*repeated_times, "row"))),
        (restorable_times, format!("The grid restores {}.", counted(*restorable_times, "lost time"))),
        (unplaced_rows, format!("The time or unit of {} is not known.", counted(*unplaced_rows, "row"))),
        (dropout, format!("{} of {units} ended early{lead} {earliest}.", thousands(*dropout))),
    ];
    let others = counts.into_iter().filter(|count| *count.0 > 0).map(|count| count.1);
    [format!("From {first} to {last}, {absent}{closed}.")].into_iter().chain(others).collect()
}

/// The first `most` lines of a time line's outages, with their lengths in steps.
pub fn outages(timeline: &Timeline, most: usize) -> Grid {
    let mut grid = Grid::new(["missing", ">outages", ">median steps", ">longest", "from", "in"]);
    for outages in timeline.outages.iter().take(most) {
        grid.row([
            outages.column.clone().unwrap_or_else(|| "(absent rows)".into()),
            thousands(outages.count),
            thousands(outages.median),
            thousands(outages.longest),
            outages.longest_from.clone(),
            outages.longest_in.clone().unwrap_or_default(),
        ]);
    }
    grid.without_empty_columns()
}

/// The `most` commonest patterns.
pub fn patterns(profile: &Profile, most: usize) -> Grid {
    let mut grid = Grid::new([">rows", ">share", "missing"]);
    for pattern in profile.patterns.iter().take(most) {
        let columns = if pattern.columns.is_empty() { "(nothing)".into() } else { listed(&pattern.columns, 6) };
        grid.row([thousands(pattern.rows), percent(pattern.rows as f64 / profile.rows as f64), columns]);
    }
    grid
}

/// What deletion would leave, for all columns and for the chosen ones.
pub fn deletion_sentences(profile: &Profile) -> Vec<String> {
    let sentence = |deletion: &Deletion, rows: String| {
        let (kept, lost) = (counted(deletion.rows_kept, "row"), thousands(deletion.rows_lost));
        format!("Deleting {rows} keeps {kept} and loses {lost} ({}).", percent(deletion.share_lost))
    };
    let chosen = profile
        .chosen_deletion
        .iter()
        .map(|chosen| sentence(chosen, format!("only for {}", listed(&chosen.columns, 5))));
    [sentence(&profile.deletion, "every incomplete row".into())].into_iter().chain(chosen).collect()
}

/// For some contrasts, the first `most` differences of each.
pub fn differences<'a>(contrasts: impl IntoIterator<Item = &'a Contrast>, most: usize) -> Grid {
    let mut grid =
        Grid::new(["rows without", "compared in", "with the gap against the rest", ">effect", ">adj. p", "differ"]);
    for contrast in contrasts {
        for (at, difference) in contrast.differences.iter().take(most).enumerate() {
            let gap = if at == 0 { gap_name(contrast) } else { String::new() };
            let verdict = if difference.clear { "yes" } else { "unclear" };
            let figures =
                [format!("{:+.2}", difference.effect), p_value_text(difference.adjusted_p_value), verdict.into()];
            grid.row([gap, compared_name(difference), difference.text.clone()].into_iter().chain(figures));
        }
    }
    grid
}

pub(crate) fn gap_name(contrast: &Contrast) -> String {
    let more = if contrast.columns.len() > 1 { format!(" +{}", contrast.columns.len() - 1) } else { String::new() };
    format!("{}{more}", contrast.columns[0])
}

fn compared_name(difference: &Difference) -> String {
    format!("{}{}", difference.column, if difference.is_target { " (target)" } else { "" })
}

/// The first `most` values that may be codes for a gap.
pub fn disguised(profile: &Profile, most: usize) -> Grid {
    let mut grid = Grid::new(["column", ">value", ">cells", "why"]);
    for code in profile.disguised.iter().take(most) {
        grid.row([code.column.clone(), code.value.clone(), thousands(code.cells), code.reason.clone()]);
    }
    grid
}

/// The methods over all columns.
pub fn ranking(comparison: &Comparison) -> Grid {
    let mut grid = Grid::new([
        "method",
        ">error",
        ">95% interval",
        "verdict",
        ">spread kept",
        ">correlation kept",
        ">unfilled",
        ">seconds",
    ]);
    for (place, rank) in comparison.ranking.iter().enumerate() {
        let kept = [rank.spread_kept, rank.correlation_kept]
            .map(|kept| kept.map(|kept| format!("{:.0}%", (kept * 100.0).round() + 0.0)).unwrap_or_default());
        let unfilled = if rank.unfilled > 0 { thousands(rank.unfilled) } else { String::new() };
        let cells = [rank.method.clone()].into_iter().chain(relative_cells(&rank.relative)).chain(kept);
        grid.marked_row(place == 0, cells.chain([unfilled, format!("{:.3}", rank.seconds)]));
    }
    grid.without_empty_columns()
}

/// Each column's best method beside the mean or mode.
pub fn best_by_column(comparison: &Comparison) -> Grid {
    let mut grid = Grid::new([
        "column",
        ">gaps",
        ">scored",
        "best",
        ">its error",
        ">mean/mode's",
        ">ratio",
        ">95% interval",
        "verdict",
    ]);
    for column in &comparison.columns {
        let best = &column.methods[0];
        let counts = [column.name.clone(), thousands(column.gaps), thousands(column.cells), best.method.clone()];
        let errors = [best.error, column.baseline].map(|error| error_text(column, error));
        grid.row(counts.into_iter().chain(errors).chain(relative_cells(&best.relative)));
    }
    grid
}

/// Every method's relative error in every column.
pub fn ratios(comparison: &Comparison) -> Grid {
    let methods: Vec<&String> = comparison.ranking.iter().map(|rank| &rank.method).collect();
    let headings: Vec<String> = methods.iter().map(|method| format!(">{method}")).collect();
    let mut grid = Grid::new(["column"].into_iter().chain(headings.iter().map(String::as_str)));
    for column in &comparison.columns {
        let scores = methods.iter().filter_map(|&method| column.methods.iter().find(|score| score.method == *method));
        grid.row(
            [column.name.clone()]
                .into_iter()
                .chain(scores.map(|score| format!("{:.2}", score.relative.relative_error))),
        );
    }
    grid
}

/// Some quantities as they are known, and after each method has filled their real gaps.
pub fn effects<'a>(columns: impl IntoIterator<Item = &'a ColumnRanking>) -> Grid {
    let mut grid = Grid::new(["column", "cells", ">mean of these", ">std. dev.", ">correlation", "with"]);
    let correlation = |r: Option<f64>| r.map(|r| format!("{r:.3}")).unwrap_or_default();
    for (column, known) in columns.into_iter().filter_map(|column| Some((column, column.observed.as_ref()?))) {
        let mean = |mean: f64| {
            if column.kind.is_number() { brief(mean, 3) } else { value_text(column.kind, &[], mean.round()) }
        };
        let partner = known
            .partner
            .as_ref()
            .map(|partner| format!("{partner}, {}", counted(known.rows, "row")))
            .unwrap_or_default();
        grid.row([
            column.name.clone(),
            "known".into(),
            mean(known.mean),
            brief(known.std_dev, 3),
            correlation(known.correlation),
            partner,
        ]);
        for (method, filled) in column.methods.iter().filter_map(|score| Some((&score.method, score.filled.as_ref()?)))
        {
            let figures = [mean(filled.mean_fill), brief(filled.std_dev, 3), correlation(filled.correlation)];
            grid.row([String::new(), format!("+ {method} fills")].into_iter().chain(figures));
        }
    }
    grid.without_empty_columns()
}

/// What was cross-validated, and how.
pub fn validation_sentence(validation: &Validation) -> String {
    let repeats =
        if validation.repeats > 1 { format!(" repeated {} times", validation.repeats) } else { String::new() };
    let (model, inputs, folds) = (validation.metric.model(), listed(&validation.inputs, 3), validation.folds);
    let order = if validation.metric == Metric::LogLoss { "; lower loss is better" } else { "" };
    format!("A {model} of {} on {inputs}, in {folds} folds{repeats}{order}", validation.target)
}

/// The strategies of a cross-validation.
pub fn strategies(validation: &Validation) -> Grid {
    let reference = validation.strategies.first().map(|first| first.name()).unwrap_or_default();
    let (score, gain, wins) =
        (format!(">{}", validation.metric.name()), format!(">gain on {reference}"), format!(">beats {reference}"));
    let mut grid = Grid::new(["gaps handled by", &score, ">accuracy", &gain, &wins, ">indicators win"]);
    let of_all = |won: Option<usize>| {
        won.map(|won| format!("{won} of {}", validation.folds * validation.repeats)).unwrap_or_default()
    };
    for strategy in &validation.strategies {
        let accuracy = strategy.accuracy.map(|share| format!("{:.1}%", share * 100.0)).unwrap_or_default();
        let gain = strategy.folds_won.map(|_| format!("{} ± {:.3}", gain_text(strategy.gain), strategy.gain_margin));
        let wins = [of_all(strategy.folds_won), of_all(strategy.folds_won_by_indicators)];
        let cells = [strategy.name(), format!("{:.3}", strategy.score), accuracy, gain.unwrap_or_default()];
        grid.marked_row(validation.best() == Some(strategy), cells.into_iter().chain(wins));
    }
    grid.without_empty_columns()
}

/// The largest weights of the indicators, if there are any.
pub fn weights_sentence(validation: &Validation) -> Option<String> {
    let mut weights: Vec<_> = validation.indicator_weights.iter().collect();
    weights.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    let unit = weights
        .first()?
        .label
        .as_ref()
        .map_or_else(|| validation.target.clone(), |label| format!("the log odds of {label}"));
    let weights: Vec<String> =
        weights.iter().map(|flag| format!("{} {}", flag.column, brief(flag.weight, 2))).collect();
    Some(format!("Weight of each indicator on {unit}: {}.", listed(&weights, 6)))
}

/// A gain with its sign, which is a plus for one that rounds to zero.
pub(crate) fn gain_text(gain: f64) -> String {
    format!("{:+.3}", (gain * 1e3).round() / 1e3 + 0.0)
}

fn relative_cells(relative: &Relative) -> [String; 3] {
    if (relative.low - 1.0).abs() + (relative.high - 1.0).abs() < 1e-9 {
        return ["1.00".into(), String::new(), "the same".into()];
    }
    [
        format!("{:.2}", relative.relative_error),
        format!("{:.2} to {:.2}", relative.low, relative.high),
        relative.verdict.text().into(),
    ]
}

fn error_text(column: &ColumnRanking, error: f64) -> String {
    if column.kind.is_label() { percent(error) } else { brief(error, 3) }
}
