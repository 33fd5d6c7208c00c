//! Labels drawn through nested dichotomies (Fox 1997; Frank and Kramer 2004): a tree that halves the set of labels, with a logistic
//! regression at each fork.
//!
//! The likelihood is a product over the forks, so each draws its parameters alone (from the normal
//! approximation to their posterior), and the cost
//! grows with the logarithm of the number of labels. Two labels give plain logistic regression.

use std::cell::RefCell;
use std::ops::Range;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef, RowRef};
use foldhash::HashMap;
use missing_core::{ColumnSpec, Stream};
use missing_numeric::design::Design;
use missing_numeric::glm::AnalysisModel;
use missing_numeric::glm::logistic::{Logistic as Binomial, LogisticPosterior};
use missing_numeric::least_squares::dot;
use missing_trees::{Node, Splitter, Tree, Verdict, grow};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::interface::{ConditionalModel, Description, Training};
use super::linear::{LabelMeans, LinearPredictor, around};
use crate::chained::resample::{are_donors, bootstrap, pick};

/// Normal priors with standard deviations of 3 and 10 keep the draws finite under separation.
const SLOPE_PRECISION: f64 = 1.0 / 9.0;
const INTERCEPT_PRECISION: f64 = 0.01;
/// Below this depth, a set of labels with few rows is not divided further.
const SURE_DEPTH: usize = 5;
const FEWEST_DEEP_ROWS: usize = 40;
const MOST_DEPTH: usize = 24;
const POWER_STEPS: usize = 12;

/// Drawn log odds at each fork, and donors' labels at each end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logistic {
    tree: Tree<LinearPredictor, Vec<f64>>,
}

impl ConditionalModel for Logistic {
    const DESCRIPTION: Description = Description {
        name: "logistic",
        about: "A random label from logistic regressions",
        donors: None,
        draws_labels: true,
        uses_predictors: true,
    };
    type Kept = Option<Hierarchy>;

    fn fit(training: Training<'_>, kept: &mut Self::Kept, buffer: &mut Vec<f64>) -> Self {
        let Training { variable, design, cells, rows, values, stream, diagnostics, .. } = training;
        let hierarchy = kept.get_or_insert_with(|| {
            Hierarchy::new(design.matrix(cells, rows, buffer).rb().subcols(0, design.products.len()), values)
        });
        let (model, separated) = hierarchy.draw(design, cells, variable.column, rows, buffer, stream);
        diagnostics.separated = separated;
        model
    }

    fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
        let stream = RefCell::new(stream);
        let goes_right = |log_odds: f64| usize::from(stream.borrow_mut().random::<f64>() < Binomial.mean(log_odds));
        let draw = |row| {
            let donors = self.tree.leaf(|line| goes_right(line.at(row)));
            pick(donors, &mut stream.borrow_mut())
        };
        x.row_iter().map(draw).collect()
    }

    /// Only an outcome with two labels has one.
    fn log_likelihood(&self, row: RowRef<'_, f64>, value: f64) -> f64 {
        match self.tree.nodes.as_slice() {
            [Node::Split { test, .. }, _, Node::Leaf(second)] => {
                Binomial.log_likelihood(f64::from(second[0] == value), test.at(row), 1.0)
            }
            _ => 0.0,
        }
    }

    fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool {
        self.tree.is_sound(|line, children| children == 2 && line.fits(width), |donors| are_donors(donors, spec))
    }
}

/// The shape of the tree, which a chain keeps, with each fork's last estimate to start from.
pub struct Hierarchy {
    /// The labels in the order of the tree's ends.
    labels: Vec<f64>,
    tree: Tree<Fork, Range<usize>>,
}

struct Fork {
    labels: Range<usize>,
    /// The first label of the second child.
    middle: usize,
    estimate: Option<Vec<f64>>,
}

/// A label with its number of rows and their mean predictors.
struct Centroid {
    label: f64,
    rows: f64,
    mean: Vec<f64>,
}

impl Hierarchy {
    /// Puts labels whose rows look alike on one side of each fork.
    fn new(x: MatRef<'_, f64>, y: &[f64]) -> Self {
        let mut places: HashMap<u64, usize> = HashMap::default();
        let mut centroids = Vec::new();
        for (row, &label) in y.iter().enumerate() {
            let place = *places.entry(key(label)).or_insert_with(|| {
                centroids.push(Centroid { label, rows: 0.0, mean: vec![0.0; x.ncols()] });
                centroids.len() - 1
            });
            let Centroid { rows, mean, .. } = &mut centroids[place];
            *rows += 1.0;
            mean.iter_mut().zip(x.row(row).iter()).for_each(|(sum, cell)| *sum += cell);
        }
        centroids.iter_mut().for_each(|Centroid { rows, mean, .. }| mean.iter_mut().for_each(|sum| *sum /= *rows));
        let all = 0..centroids.len();
        let mut halving = Halving(centroids);
        let tree = grow(&mut halving, all);
        Self { labels: halving.0.iter().map(|centroid| centroid.label).collect(), tree }
    }

    /// Fits and draws every fork. Also says whether the first tells its two sides apart perfectly.
    pub fn draw(
        &mut self,
        design: &Design,
        cells: &[Vec<f64>],
        target: usize,
        rows: &[usize],
        buffer: &mut Vec<f64>,
        stream: &mut Stream,
    ) -> (Logistic, bool) {
        let (rows, starts) = self.sorted(&cells[target], rows);
        let mut x = design.matrix(cells, &rows, buffer);
        let codes = x.rb().subcols(design.products.len(), design.coded.len()).to_owned();
        let mut separated = None;
        let draw_node = |node: &mut Node<Fork, Range<usize>>| match node {
            Node::Leaf(labels) if labels.len() == 1 || starts[labels.start] == starts[labels.end] => {
                Node::Leaf(vec![self.labels[labels.start]])
            }
            Node::Leaf(labels) => {
                let donors: Vec<f64> =
                    rows[starts[labels.start]..starts[labels.end]].iter().map(|&row| cells[target][row]).collect();
                Node::Leaf(bootstrap(&donors, stream))
            }
            Node::Split { test: fork, first, count } => {
                let (start, middle, end) = (starts[fork.labels.start], starts[fork.middle], starts[fork.labels.end]);
                let mut own = x.rb_mut().subrows_mut(start, end - start);
                own.rb_mut()
                    .subcols_mut(design.products.len(), codes.ncols())
                    .copy_from(codes.subrows(start, end - start));
                let y: Vec<f64> = (start..end).map(|row| f64::from(row >= middle)).collect();
                let (line, is_perfect) = fork.draw(own, codes.ncols(), &y, stream);
                separated.get_or_insert(is_perfect);
                Node::Split { test: line, first: *first, count: *count }
            }
        };
        let nodes = self.tree.nodes.iter_mut().map(draw_node).collect();
        (Logistic { tree: Tree { nodes } }, separated == Some(true))
    }

    /// The rows in the order of their labels, so that those of a fork lie together, and where
    /// each label starts.
    fn sorted(&self, values: &[f64], rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let places: HashMap<u64, usize> =
            self.labels.iter().enumerate().map(|(place, &label)| (key(label), place)).collect();
        let mut by_label = vec![Vec::new(); self.labels.len()];
        for &row in rows {
            places.get(&key(values[row])).into_iter().for_each(|&place| by_label[place].push(row));
        }
        let mut starts = vec![0];
        by_label.iter().for_each(|rows| starts.push(starts[starts.len() - 1] + rows.len()));
        (by_label.concat(), starts)
    }
}

fn key(label: f64) -> u64 {
    (label + 0.0).to_bits()
}

impl Fork {
    fn draw(
        &mut self,
        mut x: MatMut<'_, f64>,
        coded: usize,
        y: &[f64],
        stream: &mut Stream,
    ) -> (LinearPredictor, bool) {
        let (means, width) = (LabelMeans::encode(x.rb_mut(), coded, y), x.ncols());
        let prior: Vec<f64> =
            (0..width).map(|at| if at == 0 { INTERCEPT_PRECISION } else { SLOPE_PRECISION }).collect();
        // From the last iteration's estimate, a step no longer than the draw's own noise is enough.
        let enough = if self.estimate.is_some() { width as f64 } else { 0.1 };
        let start = self.estimate.take().unwrap_or_else(|| vec![0.0; width]);
        let mode =
            LogisticPosterior { x: x.rb(), y, weights: None, prior: &prior }.newton(start, |_, gain| gain < enough);
        let is_perfect = mode.probabilities.iter().zip(y).all(|(fitted, y)| (fitted - y).abs() < 0.5);
        let weights = around(&mode.coefficients, &mode.information, 1.0, stream);
        self.estimate = Some(mode.coefficients);
        (LinearPredictor { weights, means }, is_perfect)
    }
}

/// Divides labels along the direction in which their rows differ most.
struct Halving(Vec<Centroid>);

impl Splitter for Halving {
    type Rows = Range<usize>;
    type Test = Fork;
    type Leaf = Range<usize>;

    fn decide(
        &mut self,
        labels: Range<usize>,
        depth: usize,
        children: &mut Vec<Range<usize>>,
    ) -> Verdict<Fork, Range<usize>> {
        let centroids = &mut self.0[labels.clone()];
        let rows: f64 = centroids.iter().map(|centroid| centroid.rows).sum();
        if centroids.len() < 2 || depth == MOST_DEPTH || (depth >= SURE_DEPTH && rows < FEWEST_DEEP_ROWS as f64) {
            return Verdict::Leaf(labels);
        }
        let axis = main_axis(centroids, rows);
        let place = |centroid: &Centroid| dot(&centroid.mean, &axis);
        centroids.sort_by(|a, b| place(a).total_cmp(&place(b)));
        // The cut with the most spread between its sides; the small constant settles a tie evenly.
        let (mut left_rows, mut left_sum, mut best) = (0.0, 0.0, (0.0, 1));
        for cut in 1..centroids.len() {
            left_rows += centroids[cut - 1].rows;
            left_sum += centroids[cut - 1].rows * place(&centroids[cut - 1]);
            let balance = left_rows * (rows - left_rows);
            let spread = left_sum * left_sum / balance + 1e-12 * balance / (rows * rows);
            best = if spread > best.0 { (spread, cut) } else { best };
        }
        let middle = labels.start + best.1;
        children.extend([labels.start..middle, middle..labels.end]);
        Verdict::Split(Fork { labels, middle, estimate: None })
    }
}

/// Centres the centroids, and finds their first principal direction by power iteration.
fn main_axis(centroids: &mut [Centroid], rows: f64) -> Vec<f64> {
    let width = centroids[0].mean.len();
    let sum = |centroids: &[Centroid], weight: &dyn Fn(&Centroid) -> f64| {
        let mut sum = vec![0.0; width];
        for centroid in centroids {
            let weight = centroid.rows * weight(centroid);
            sum.iter_mut().zip(&centroid.mean).for_each(|(sum, cell)| *sum += weight * cell);
        }
        sum
    };
    let centre = sum(centroids, &|_| rows.recip());
    centroids
        .iter_mut()
        .for_each(|centroid| centroid.mean.iter_mut().zip(&centre).for_each(|(cell, centre)| *cell -= centre));
    (0..POWER_STEPS).fold(centroids[0].mean.clone(), |axis, _| {
        let next = sum(centroids, &|centroid| dot(&centroid.mean, &axis));
        let length = dot(&next, &next).sqrt().max(f64::MIN_POSITIVE);
        next.into_iter().map(|cell| cell / length).collect()
    })
}
