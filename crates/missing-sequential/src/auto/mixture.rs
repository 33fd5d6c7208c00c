//! A mixture of Student components over the quantities, each with its own shares of the labels.
//! It follows clusters and curves that one Gaussian cannot, and still integrates gaps out exactly.

use missing_numeric::encoding::{Code, Encoding};
use serde::{Deserialize, Serialize};

use super::lanes::{Factors, Lanes, dot};

/// Rows as a mixture reads them.
pub struct Points {
    /// The number of quantities, and of classes in each label column.
    pub shape: Shape,
    numbers: Vec<f32>,
    /// For each label cell, its place among the classes of all columns.
    slots: Vec<Option<u16>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub quantities: usize,
    pub classes: Vec<usize>,
}

impl Shape {
    pub fn of(encoding: &Encoding) -> Self {
        let count = |code: &Code| if let Code::Labels(classes) = code { Some(classes.shares().len()) } else { None };
        let classes: Vec<usize> = encoding.codes.iter().filter_map(count).collect();
        Self { quantities: encoding.codes.len() - classes.len(), classes }
    }

    pub fn slots(&self) -> usize {
        self.classes.iter().sum()
    }
}

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub numbers: &'a [f32],
    pub slots: &'a [Option<u16>],
}

impl Points {
    pub fn new(encoding: &Encoding, cells: &[f64]) -> Self {
        let (mut numbers, mut slots) = (Vec::new(), Vec::new());
        for row in cells.chunks_exact(encoding.codes.len()) {
            let mut first = 0;
            for (code, &cell) in encoding.codes.iter().zip(row) {
                match code {
                    Code::Quantity(scale) => numbers.push(scale.standardise(cell).clamp(-30.0, 30.0) as f32),
                    Code::Labels(classes) => {
                        slots.push(classes.class(cell).map(|class| (first + class) as u16));
                        first += classes.shares().len();
                    }
                }
            }
        }
        Self { shape: Shape::of(encoding), numbers, slots }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Point<'_> {
        let (quantities, labels) = (self.shape.quantities, self.shape.classes.len());
        Point { numbers: &self.numbers[row * quantities..][..quantities], slots: &self.slots[row * labels..][..labels] }
    }
}

/// As many components as there are lanes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// The logarithm of each one's weight times the root of its precision's determinant.
    pub log_weight: Lanes,
    pub means: Vec<Lanes>,
    pub precision: Vec<Lanes>,
    pub shares: Vec<Lanes>,
    pub log_shares: Vec<Lanes>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mixture {
    pub groups: Vec<Group>,
    /// The degrees of freedom of every component.
    pub tails: f32,
}

/// What a group says of one row.
#[derive(Clone, Default)]
pub struct GroupFit {
    /// The row minus the means; the gaps are at their conditional means.
    pub offsets: Vec<Lanes>,
    /// The factor of the gaps' block of the precision.
    pub factors: Factors,
    /// The squared Mahalanobis distance of the known quantities.
    pub distance: Lanes,
    /// The log density without the part that depends on the distance.
    log_rest: Lanes,
    pub log_density: Lanes,
}

/// What a mixture says of one row. Reuse one to save allocations.
#[derive(Default)]
pub struct RowFit {
    pub gaps: Vec<usize>,
    pub known: Vec<usize>,
    pub groups: Vec<GroupFit>,
    /// After [`weigh`](Self::weigh), each component's share in the row.
    pub weights: Vec<Lanes>,
    vector: Vec<Lanes>,
    guesses: Vec<(Lanes, Lanes)>,
}

impl RowFit {
    /// Turns the log densities in `weights` into shares that sum to 1.
    #[inline(always)]
    fn weigh(&mut self) {
        let top = self.weights.iter().fold(Lanes::all(f32::MIN), |top, &logs| logs.at_least(top)).greatest();
        let mut total = Lanes::ZERO;
        for weight in &mut self.weights {
            *weight = (*weight - top).exp();
            total += *weight;
        }
        let scale = total.sum().recip();
        for weight in &mut self.weights {
            *weight = *weight * scale;
        }
    }

    /// Gives each component its share in the whole row.
    #[inline(always)]
    pub fn weigh_whole_row(&mut self) {
        for (weight, fit) in self.weights.iter_mut().zip(&self.groups) {
            *weight = fit.log_density;
        }
        self.weigh();
    }
}

impl Mixture {
    pub fn has_shape(&self, shape: &Shape) -> bool {
        let (width, slots) = (shape.quantities, shape.slots());
        let fits = |group: &Group| {
            [group.means.len(), group.precision.len(), group.shares.len(), group.log_shares.len()]
                == [width, width * width, slots, slots]
        };
        !self.groups.is_empty() && self.groups.iter().all(fits)
    }

    #[inline(always)]
    fn log_kernel(&self, distance: Lanes, known: usize) -> Lanes {
        (distance * self.tails.recip() + 1.0).ln() * (-0.5 * (self.tails + known as f32))
    }

    /// Conditions every component on the known cells of a row.
    #[inline(always)]
    pub fn condition(&self, point: Point<'_>, row: &mut RowFit) {
        let width = point.numbers.len();
        row.gaps.clear();
        row.known.clear();
        for (at, number) in point.numbers.iter().enumerate() {
            if number.is_nan() { row.gaps.push(at) } else { row.known.push(at) }
        }
        row.groups.resize_with(self.groups.len(), GroupFit::default);
        row.weights.resize(self.groups.len(), Lanes::ZERO);
        row.vector.resize(width, Lanes::ZERO);
        let (gaps, pulls) = (&row.gaps, &mut row.vector[..row.gaps.len()]);
        for (group, fit) in self.groups.iter().zip(&mut row.groups) {
            fit.offsets.resize(width, Lanes::ZERO);
            for ((offset, &mean), &number) in fit.offsets.iter_mut().zip(&group.means).zip(point.numbers) {
                *offset = if number.is_nan() { Lanes::ZERO } else { Lanes::all(number) - mean };
            }
            let mut distance = Lanes::ZERO;
            for &i in &row.known {
                let precision = &group.precision[i * width..][..=i];
                let below = dot(&precision[..i], &fit.offsets);
                distance += (below + below + precision[i] * fit.offsets[i]) * fit.offsets[i];
            }
            for (pull, &gap) in pulls.iter_mut().zip(gaps) {
                *pull = dot(&group.precision[gap * width..][..width], &fit.offsets);
            }
            let half_log = fit.factors.refactor(
                gaps.len(),
                #[inline(always)]
                |i, j| group.precision[gaps[i] * width + gaps[j]],
            );
            fit.factors.whiten(pulls);
            fit.distance = (distance - dot(pulls, pulls)).at_least(Lanes::ZERO);
            fit.factors.correlate(pulls);
            for (&pull, &gap) in pulls.iter().zip(gaps) {
                fit.offsets[gap] = Lanes::ZERO - pull;
            }
            fit.log_rest = group.log_weight - half_log;
            for &slot in point.slots.iter().flatten() {
                fit.log_rest += group.log_shares[usize::from(slot)];
            }
            fit.log_density = fit.log_rest + self.log_kernel(fit.distance, row.known.len());
        }
    }

    /// The mean and deviation of a quantity given the rest of a conditioned row.
    #[inline(always)]
    pub fn quantity(&self, point: Point<'_>, at: usize, row: &mut RowFit) -> (f32, f32) {
        let (width, gap) = (point.numbers.len(), row.gaps.iter().position(|&gap| gap == at));
        let others = row.known.len() - usize::from(gap.is_none());
        let vector = &mut row.vector[..row.gaps.len()];
        row.guesses.clear();
        for ((group, fit), weight) in self.groups.iter().zip(&row.groups).zip(&mut row.weights) {
            let precision = &group.precision[at * width..][..width];
            for (place, (entry, &other)) in vector.iter_mut().zip(&row.gaps).enumerate() {
                *entry = gap.map_or(precision[other], |gap| Lanes::all(f32::from(gap == place)));
            }
            fit.factors.whiten(vector);
            let (mean, variance, distance) = if gap.is_some() {
                *weight = fit.log_density;
                (group.means[at] + fit.offsets[at], dot(vector, vector), fit.distance)
            } else {
                // Forgetting a known cell has a closed form, for its mean and for the density.
                let sharpness = (precision[at] - dot(vector, vector)).at_least(precision[at] * 1e-6);
                let (pull, variance) = (dot(precision, &fit.offsets), Lanes::all(1.0) / sharpness);
                let distance = (fit.distance - pull * pull * variance).at_least(Lanes::ZERO);
                *weight = fit.log_rest - sharpness.ln() * 0.5 + self.log_kernel(distance, others);
                (Lanes::all(point.numbers[at]) - pull * variance, variance, distance)
            };
            row.guesses.push((mean, variance * (distance + self.tails) * (self.tails + others as f32).recip()));
        }
        row.weigh();
        let (mut means, mut squares) = (Lanes::ZERO, Lanes::ZERO);
        for (&weight, &(mean, variance)) in row.weights.iter().zip(&row.guesses) {
            means += weight * mean;
            squares += weight * (variance + mean * mean);
        }
        let mean = means.sum();
        (mean, (squares.sum() - mean * mean).max(0.0).sqrt())
    }

    /// The probabilities of the classes whose slots start at `first`, given the rest of a
    /// conditioned row. `own` is the slot of the cell itself.
    #[inline(always)]
    pub fn classes(&self, own: Option<u16>, first: usize, row: &mut RowFit, probabilities: &mut [f32]) {
        for ((group, fit), weight) in self.groups.iter().zip(&row.groups).zip(&mut row.weights) {
            *weight = fit.log_density - own.map_or(Lanes::ZERO, |own| group.log_shares[usize::from(own)]);
        }
        row.weigh();
        for (probability, slot) in probabilities.iter_mut().zip(first..) {
            let mut total = Lanes::ZERO;
            for (group, &weight) in self.groups.iter().zip(&row.weights) {
                total += group.shares[slot] * weight;
            }
            *probability = total.sum();
        }
    }
}
