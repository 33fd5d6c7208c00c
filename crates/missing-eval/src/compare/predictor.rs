//! The plain model that is trained on filled columns: linear, or logistic for labels.

use faer::{Mat, MatRef};
use missing_core::text::counted;
use missing_core::{Column, Stream, Table};
use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::folds::Folds;
use missing_numeric::glm::linear::Linear;
use missing_numeric::glm::logistic::Logistic;
use missing_numeric::glm::{AnalysisModel, GlmFit, Observations};
use missing_numeric::statistics::{Moments, tally};

use super::strategy::{Metric, Score};

const MOST_LABELS: usize = 30;
const FEWEST_TRAINING_ROWS: usize = 4;
/// A smaller test part has too uncertain a variance of its own, so R² uses that of all rows.
const FEWEST_ROWS_FOR_VARIANCE: usize = 20;
/// With fewer rows than this for each input, least squares gets a ridge.
const ROWS_FOR_EACH_INPUT: usize = 10;
const LOGISTIC_RIDGE: f64 = 1.0;
const LEAST_PROBABILITY: f64 = 1e-6;

/// How the inputs become numbers, learned from the known cells of the training part.
pub(super) struct Inputs {
    columns: Vec<usize>,
    encoding: Encoding,
    flagged: Vec<usize>,
}

impl Inputs {
    /// Of the `gapped` columns whose gaps lie in the same rows, only the first gets an indicator.
    pub fn new(training: &Table, inputs: &[usize], gapped: &[usize]) -> Self {
        let code = |&at: &usize| Code::new(training.column(at), training.column(at).values());
        let gap_rows: Vec<Vec<usize>> = gapped.iter().map(|&at| training.column(at).gap_rows()).collect();
        let is_new = |&at: &usize| !gap_rows[at].is_empty() && !gap_rows[..at].contains(&gap_rows[at]);
        Self {
            columns: inputs.to_vec(),
            encoding: Encoding { codes: inputs.iter().map(code).collect() },
            flagged: (0..gapped.len()).filter(is_new).map(|at| gapped[at]).collect(),
        }
    }

    /// The columns of the matrix before the indicators.
    pub fn plain_width(&self) -> usize {
        self.encoding.width()
    }

    pub fn flagged(&self) -> &[usize] {
        &self.flagged
    }

    /// The encoded `values` of each input, with what is still unknown at the mean, and then the
    /// indicators of the gaps of `table`.
    pub fn matrix(&self, table: &Table, values: impl Fn(usize) -> Vec<f64>) -> Mat<f64> {
        let (mut matrix, start) =
            (self.encoding.mean_filled(table.height(), |at| values(self.columns[at])), self.plain_width());
        matrix.resize_with(table.height(), start + self.flagged.len(), |_, _| 0.0);
        for (at, &column) in self.flagged.iter().enumerate() {
            table.column(column).gap_rows().into_iter().for_each(|row| matrix[(row, start + at)] = 1.0);
        }
        matrix
    }
}

/// Encoded inputs with the rows of the table that they stand for.
type Part<'a> = (MatRef<'a, f64>, &'a [usize]);

/// The column to predict. One with two values counts as labels, whatever its kind.
pub(super) struct Outcome {
    /// The rows that know it.
    pub rows: Vec<usize>,
    /// The label that log odds are of, if there are just two.
    pub second_label: Option<String>,
    values: Vec<f64>,
    /// Rising; empty for a quantity.
    labels: Vec<f64>,
    variance: f64,
}

impl Outcome {
    /// The error says why no model can be scored.
    pub fn of(column: &Column, folds: usize) -> Result<Self, String> {
        let rows: Vec<usize> = column.known().map(|cell| cell.0).collect();
        let mut labels: Vec<f64> = tally(column.values()).into_iter().map(|counted| counted.0).collect();
        labels.sort_by(f64::total_cmp);
        if rows.len() < folds || rows.len() - rows.len().div_ceil(folds) < FEWEST_TRAINING_ROWS {
            return Err(format!("it is known in {}, too few for {folds} folds", counted(rows.len(), "row")));
        }
        match labels.len() {
            1 => return Err("all its values are equal".into()),
            2 => {}
            _ if column.kind().is_quantity() => labels.clear(),
            ..=MOST_LABELS => {}
            count => return Err(format!("it has {count} labels, and the most is {MOST_LABELS}")),
        }
        let variance = Moments::of(column.values()).map_or(0.0, |moments| moments.variance);
        if !variance.is_normal() {
            return Err("its values are too large or too small to square".into());
        }
        Ok(Self {
            rows,
            second_label: (labels.len() == 2).then(|| column.text_of(labels[1])),
            values: column.values().to_vec(),
            labels,
            variance,
        })
    }

    pub fn metric(&self) -> Metric {
        if self.labels.is_empty() { Metric::R2 } else { Metric::LogLoss }
    }

    /// Folds over the positions in `rows`, with each label spread evenly.
    pub fn folds(&self, blocks: &[usize], count: usize, stream: &mut Stream) -> Folds {
        let strata: Vec<usize> =
            self.rows.iter().map(|&row| self.labels.partition_point(|&label| label < self.values[row])).collect();
        Folds::in_blocks(&strata, &Vec::from_iter(self.rows.iter().map(|&row| blocks[row])), count, stream)
    }

    /// Trains on one part and scores the other; `None` if there are too few rows to train on.
    pub fn score(&self, training: Part, test: Part) -> Option<Score> {
        (training.1.len() >= FEWEST_TRAINING_ROWS).then(|| match self.metric() {
            Metric::R2 => self.score_quantity(training, test),
            Metric::LogLoss => self.score_labels(training, test),
        })
    }

    /// The slopes of a model of all rows that know the outcome, given a matrix of the whole table.
    pub fn slopes(&self, matrix: MatRef<'_, f64>) -> Option<Vec<f64>> {
        let known = Mat::from_fn(self.rows.len(), matrix.ncols(), |at, column| matrix[(self.rows[at], column)]);
        match self.labels[..] {
            [] => Some(self.linear((known.as_ref(), &self.rows)).slopes),
            [_, second] => Some(self.logistic((known.as_ref(), &self.rows), second).slopes),
            _ => None,
        }
    }

    fn at(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.values[row]).collect()
    }

    fn linear(&self, (x, rows): Part) -> GlmFit {
        let is_crowded = rows.len() < ROWS_FOR_EACH_INPUT * x.ncols();
        let ridge = if is_crowded { x.ncols() as f64 / rows.len() as f64 / 4.0 } else { 0.0 };
        Linear.fit(Observations { x, y: &self.at(rows), weights: None }, ridge)
    }

    fn logistic(&self, (x, rows): Part, label: f64) -> GlmFit {
        let is_label: Vec<f64> = rows.iter().map(|&row| f64::from(self.values[row] == label)).collect();
        Logistic.fit(Observations { x, y: &is_label, weights: None }, LOGISTIC_RIDGE)
    }

    fn score_quantity(&self, training: Part, (inputs, rows): Part) -> Score {
        let (model, truth) = (self.linear(training), self.at(rows));
        let errors = model.linear(inputs).zip(&truth).map(|(predicted, truth)| (predicted - truth).powi(2));
        let own = Moments::of(&truth)
            .filter(|own| own.count >= FEWEST_ROWS_FOR_VARIANCE && own.variance > 1e-3 * self.variance);
        let variance = own.map_or(self.variance, |own| own.variance * (own.count - 1) as f64 / own.count as f64);
        Score { losses: errors.map(|error| error / variance).collect(), accuracy: None }
    }

    /// Each label against the rest; with two labels, one model serves both.
    fn score_labels(&self, training: Part, (inputs, rows): Part) -> Score {
        let chances_of =
            |label: f64| Vec::from_iter(self.logistic(training, label).linear(inputs).map(|it| Logistic.mean(it)));
        let mut chances: Vec<Vec<f64>> = self.labels[1..].iter().map(|&label| chances_of(label)).collect();
        chances.insert(
            0,
            if let [second] = &chances[..] {
                second.iter().map(|p| 1.0 - p).collect()
            } else {
                chances_of(self.labels[0])
            },
        );
        let (mut losses, mut right) = (Vec::new(), 0.0);
        for (at, &row) in rows.iter().enumerate() {
            let own = self.labels.partition_point(|&label| label < self.values[row]);
            let total: f64 = chances.iter().map(|chances| chances[at]).sum();
            let likeliest = (0..chances.len()).max_by(|&a, &b| chances[a][at].total_cmp(&chances[b][at]));
            losses.push(-(chances[own][at] / total).max(LEAST_PROBABILITY).ln());
            right += f64::from(likeliest == Some(own));
        }
        Score { losses, accuracy: Some(right / rows.len() as f64) }
    }
}
