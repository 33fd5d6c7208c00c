//! A comparison in plain sentences.

use missing_core::text::{listed, percent};

use super::{Comparison, Standing, Strategy, Validation};

/// Fills that keep less of the spread than this would mislead a test or an interval.
const NARROW: f64 = 0.9;

pub(super) fn sentences(comparison: &Comparison) -> Vec<String> {
    let on_model =
        comparison.validation.iter().flat_map(|validation| [on_model(validation), on_indicators(validation)]);
    let on_fills = [
        (comparison.ranking.len() > 1).then(|| on_best(comparison)),
        on_unpredictable(comparison),
        on_spread(comparison),
    ];
    let caveat = "Only known cells can be scored: if the missing values differ from the known ones, every method errs more than shown.";
    let has_gaps = comparison.columns.iter().any(|column| column.gaps > 0);
    on_fills.into_iter().chain(on_model).flatten().chain(has_gaps.then(|| caveat.into())).collect()
}

fn on_best(comparison: &Comparison) -> String {
    let best = comparison.best().unwrap_or(&comparison.ranking[0]);
    match best.relative.verdict {
        Standing::TooFewCells => "Too few cells could be scored to tell the methods apart.".into(),
        Standing::NoBetter | Standing::Worse => "No method clearly beats the mean or mode on this table.".into(),
        Standing::Better => {
            let tied: Vec<&String> = comparison
                .ranking
                .iter()
                .filter(|&rank| rank.tied_with_best && rank != best)
                .map(|rank| &rank.method)
                .collect();
            let ties = match tied.len() {
                0 => String::new(),
                count => {
                    format!(" {} {} not clearly behind it.", listed(&tied, 5), if count == 1 { "is" } else { "are" })
                }
            };
            let gain = percent(1.0 - best.relative.relative_error);
            format!("{} fills best, with {gain} less error than the mean or mode.{ties}", best.method)
        }
    }
}

fn on_unpredictable(comparison: &Comparison) -> Option<String> {
    let is_unpredictable = |column: &&super::ColumnRanking| {
        column.methods[0].relative.verdict == Standing::NoBetter
            && column.methods.iter().all(|score| score.relative.verdict != Standing::Better)
    };
    let names: Vec<&String> = comparison.columns.iter().filter(is_unpredictable).map(|column| &column.name).collect();
    (comparison.best().is_some() && !names.is_empty())
        .then(|| format!("In {}, no method clearly beats the mean or mode.", listed(&names, 5)))
}

fn on_spread(comparison: &Comparison) -> Option<String> {
    let best = comparison.best()?;
    let kept = best.spread_kept.filter(|&kept| kept < NARROW)?;
    let (method, kept) = (&best.method, percent(kept));
    Some(format!(
        "The fills of {method} have {kept} of the true values' spread. For standard errors and tests, use multiple imputation (`pool`)."
    ))
}

fn on_model(validation: &Validation) -> Option<String> {
    let (best, target) = (validation.best()?, &validation.target);
    let reference = validation.strategies.first().filter(|_| validation.strategies.len() > 1)?;
    let (name, folds) = (best.name(), validation.folds * validation.repeats);
    let scores = format!("{} {:.3} against {:.3}", validation.metric.name(), best.score, reference.score);
    Some(match best.folds_won {
        Some(won) if best.clearly_better => {
            format!(
                "For predicting {target}, {name} is as good as any: {scores} for {}, ahead in {won} of {folds} folds.",
                reference.name()
            )
        }
        Some(_) => format!(
            "For predicting {target}, nothing is clearly ahead of {}; the best is {name}, with {scores}.",
            reference.name()
        ),
        None => format!("For predicting {target}, nothing does noticeably better than {name}."),
    })
}

fn on_indicators(validation: &Validation) -> Option<String> {
    let flagged: &Strategy = validation.strategies.iter().find(|strategy| strategy.indicators)?;
    let (won, folds) = (flagged.folds_won?, validation.folds * validation.repeats);
    let verdict =
        if flagged.clearly_better { "The gaps themselves tell of the target" } else { "Indicators add nothing clear" };
    Some(format!("{verdict}: with them, {} wins {won} of {folds} folds against itself without.", flagged.method))
}
