//! The result of a cross-validation: how each way of handling the gaps served the model.

use missing_numeric::statistics::Moments;
use serde::Serialize;

use crate::significance::critical_t;

/// A smaller gain in R² or in log loss is not worth a change of method.
const NEGLIGIBLE: f64 = 0.003;
/// Each row also trains the models of the other folds, which at worst about doubles the variance.
const OVERLAP_FACTOR: f64 = 2.0;

/// How well a model did on one test part.
pub(super) struct Score {
    /// For each row, the log loss, or the squared error over the variance of the outcome.
    pub losses: Vec<f64>,
    pub accuracy: Option<f64>,
}

impl Score {
    pub fn loss(&self) -> f64 {
        self.losses.iter().sum::<f64>() / self.losses.len() as f64
    }
}

/// How predictions are scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The share of variance that a linear regression explains: higher is better.
    R2,
    /// The mean negative log likelihood of a logistic regression: lower is better.
    LogLoss,
}

impl Metric {
    /// Its name for people.
    pub fn name(self) -> &'static str {
        if self == Self::R2 { "R²" } else { "log loss" }
    }

    /// The model that it scores.
    pub fn model(self) -> &'static str {
        if self == Self::R2 { "linear regression" } else { "logistic regression" }
    }
}

/// How well a model predicts the target after each way of handling the gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    /// The predicted column.
    pub target: String,
    /// The columns that it is predicted from.
    pub inputs: Vec<String>,
    /// The score.
    pub metric: Metric,
    /// The rows that know the target.
    pub rows: usize,
    /// The folds of one repeat.
    pub folds: usize,
    /// The repeats.
    pub repeats: usize,
    /// Each method without and with indicators, then deletion. The first is the reference.
    pub strategies: Vec<Strategy>,
    /// The weight of each indicator after the first method, in a model of all rows. A target of
    /// more than two labels has none.
    pub indicator_weights: Vec<IndicatorWeight>,
}

/// One way of handling the gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Strategy {
    /// The method. `deletion` trains on the complete rows, and meets the same test rows as the
    /// others, with their gaps at the mean.
    pub method: String,
    /// Whether the model also gets a 0/1 column for each input with gaps.
    pub indicators: bool,
    /// The mean score of the folds.
    pub score: f64,
    /// The share of right labels, if the target holds labels.
    pub accuracy: Option<f64>,
    /// How much better its score is than the reference's.
    pub gain: f64,
    /// Half the width of the 95% interval of that gain, allowing for the overlap of the folds.
    pub gain_margin: f64,
    /// Whether that interval lies above zero, and the gain above 0.003.
    pub clearly_better: bool,
    /// The folds in which it beats the reference.
    pub folds_won: Option<usize>,
    /// The folds in which it beats the same method without indicators.
    pub folds_won_by_indicators: Option<usize>,
}

/// What a gap in itself adds to the prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct IndicatorWeight {
    /// The column with gaps.
    pub column: String,
    /// In the target's units, or in the log odds of `label`.
    pub weight: f64,
    /// The label whose odds rise by the weight, if the target has two.
    pub label: Option<String>,
}

impl Validation {
    /// The first strategy whose score is, for any practical purpose, as good as the best.
    pub fn best(&self) -> Option<&Strategy> {
        let most = self.strategies.iter().map(|strategy| strategy.gain).reduce(f64::max)?;
        self.strategies.iter().find(|strategy| strategy.gain >= most - NEGLIGIBLE)
    }
}

impl Strategy {
    /// Such as `mean + indicators`.
    pub fn name(&self) -> String {
        format!("{}{}", self.method, if self.indicators { " + indicators" } else { "" })
    }
}

/// The scores of all strategies on one test part; `None` for one that could not be trained.
pub(super) struct SplitScores {
    /// The test part, as positions among the rows that know the target.
    pub items: Vec<usize>,
    pub scores: Vec<Option<Score>>,
}

/// Sums up each strategy that has a score in every split of `rows` rows.
pub(super) fn strategies<'a>(
    names: impl Iterator<Item = (&'a str, bool)>,
    splits: &[SplitScores],
    rows: usize,
    metric: Metric,
) -> Vec<Strategy> {
    let scores_of = |at: usize| splits.iter().map(|split| split.scores[at].as_ref()).collect::<Option<Vec<&Score>>>();
    let mean_loss = |scores: &[&Score]| scores.iter().map(|score| score.loss()).sum::<f64>() / scores.len() as f64;
    let wins = |own: &[&Score], other: &[&Score]| {
        own.iter().zip(other).filter(|(own, other)| own.loss() < other.loss() - 1e-12).count()
    };
    let strategy = |(at, (method, indicators)): (usize, (&str, bool))| {
        let (own, reference) = (scores_of(at)?, scores_of(0)?);
        let (gain, gain_margin) = (mean_loss(&reference) - mean_loss(&own), margin(splits, rows, &own, &reference)?);
        Some(Strategy {
            method: method.into(),
            indicators,
            score: if metric == Metric::R2 { 1.0 - mean_loss(&own) } else { mean_loss(&own) },
            accuracy: own.iter().map(|score| score.accuracy).sum::<Option<f64>>().map(|sum| sum / own.len() as f64),
            gain,
            gain_margin,
            clearly_better: gain > gain_margin.max(NEGLIGIBLE),
            folds_won: (at > 0).then(|| wins(&own, &reference)),
            folds_won_by_indicators: if indicators { Some(wins(&own, &scores_of(at - 1)?)) } else { None },
        })
    };
    names.enumerate().filter_map(strategy).collect()
}

/// Repeats test the same rows again, so the uncertainty of a gain is that among rows, not folds.
fn margin(splits: &[SplitScores], rows: usize, own: &[&Score], reference: &[&Score]) -> Option<f64> {
    let repeats = (splits.iter().map(|split| split.items.len()).sum::<usize>() / rows) as f64;
    let mut gains = vec![0.0; rows];
    for (split, (own, reference)) in splits.iter().zip(own.iter().zip(reference)) {
        split
            .items
            .iter()
            .enumerate()
            .for_each(|(at, &item)| gains[item] += (reference.losses[at] - own.losses[at]) / repeats);
    }
    Some(critical_t(rows as f64 - 1.0) * (OVERLAP_FACTOR * Moments::of(&gains)?.variance / rows as f64).sqrt())
}
