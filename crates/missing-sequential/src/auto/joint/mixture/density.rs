//! A finite mixture of Student components over the quantities (Peel and McLachlan 2000), each with its
//! own shares of the labels, as in a latent class model:
//!
//! p(x, labels) = Σₖ πₖ · t_ν(x; μₖ, Σₖ) · Πⱼ shareₖⱼ(labelⱼ)
//!
//! It follows clusters and curves that one Gaussian cannot, and still integrates gaps out exactly
//! (Ghahramani and Jordan 1994). A cell's mean is Σₖ rₖ·E[cell | row, k], where the responsibility rₖ is
//! the component's share in the density of the row's other known cells.

use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::simd::lanes::{Lanes, dot};

use super::cholesky::LaneCholesky;

/// Rows as a mixture reads them.
pub struct Points {
    /// The number of quantities, and of classes in each label column.
    pub dimensions: Dimensions,
    numbers: Vec<f32>,
    /// For each label cell, its place among the classes of all columns.
    slots: Vec<Option<u16>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dimensions {
    pub quantities: usize,
    pub classes: Vec<usize>,
}

impl Dimensions {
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
        Self { dimensions: Dimensions::of(encoding), numbers, slots }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Point<'_> {
        let (quantities, labels) = (self.dimensions.quantities, self.dimensions.classes.len());
        Point { numbers: &self.numbers[row * quantities..][..quantities], slots: &self.slots[row * labels..][..labels] }
    }
}

/// As many components as there are lanes.
#[derive(Clone, Debug)]
pub struct Components {
    /// The logarithm of each one's weight times the root of its precision's determinant.
    pub log_weight: Lanes,
    pub means: Vec<Lanes>,
    pub precision: Vec<Lanes>,
    pub shares: Vec<Lanes>,
    pub log_shares: Vec<Lanes>,
}

#[derive(Clone, Debug)]
pub struct Mixture {
    pub groups: Vec<Components>,
    /// The degrees of freedom of every component.
    pub degrees_of_freedom: f32,
}

/// What some components say of one row.
#[derive(Clone, Default)]
pub struct ComponentFits {
    /// The row minus the means; the gaps are at their conditional means.
    pub offsets: Vec<Lanes>,
    /// The factor of the gaps' block of the precision.
    pub cholesky: LaneCholesky,
    /// The squared Mahalanobis distance of the known quantities.
    pub distance: Lanes,
    /// The log density without the part that depends on the distance.
    log_rest: Lanes,
    pub log_density: Lanes,
}

/// What a mixture says of one row. Reuse one to save allocations.
#[derive(Default)]
pub struct RowPosterior {
    pub gaps: Vec<usize>,
    pub known: Vec<usize>,
    pub groups: Vec<ComponentFits>,
    /// After [`normalise`](Self::normalise), each component's share in the row.
    pub weights: Vec<Lanes>,
    vector: Vec<Lanes>,
    guesses: Vec<(Lanes, Lanes)>,
}

impl RowPosterior {
    /// Turns the log densities in `weights` into shares that sum to 1.
    #[inline(always)]
    fn normalise(&mut self) {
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
    pub fn find_responsibilities(&mut self) {
        for (weight, fit) in self.weights.iter_mut().zip(&self.groups) {
            *weight = fit.log_density;
        }
        self.normalise();
    }
}

impl Mixture {
    pub fn has_dimensions(&self, dimensions: &Dimensions) -> bool {
        let (width, slots) = (dimensions.quantities, dimensions.slots());
        let fits = |group: &Components| {
            [group.means.len(), group.precision.len(), group.shares.len(), group.log_shares.len()]
                == [width, width * width, slots, slots]
        };
        !self.groups.is_empty() && self.groups.iter().all(fits)
    }

    #[inline(always)]
    fn log_kernel(&self, distance: Lanes, known: usize) -> Lanes {
        (distance * self.degrees_of_freedom.recip() + 1.0).ln() * (-0.5 * (self.degrees_of_freedom + known as f32))
    }

    /// Conditions every component on the known cells of a row.
    #[inline(always)]
    pub fn condition(&self, point: Point<'_>, row: &mut RowPosterior) {
        let width = point.numbers.len();
        row.gaps.clear();
        row.known.clear();
        for (at, number) in point.numbers.iter().enumerate() {
            if number.is_nan() { row.gaps.push(at) } else { row.known.push(at) }
        }
        row.groups.resize_with(self.groups.len(), ComponentFits::default);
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
            let half_log = fit.cholesky.refactor(
                gaps.len(),
                #[inline(always)]
                |i, j| group.precision[gaps[i] * width + gaps[j]],
            );
            fit.cholesky.whiten(pulls);
            fit.distance = (distance - dot(pulls, pulls)).at_least(Lanes::ZERO);
            fit.cholesky.correlate(pulls);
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
    pub fn quantity(&self, point: Point<'_>, at: usize, row: &mut RowPosterior) -> (f32, f32) {
        let (width, gap) = (point.numbers.len(), row.gaps.iter().position(|&gap| gap == at));
        let others = row.known.len() - usize::from(gap.is_none());
        let vector = &mut row.vector[..row.gaps.len()];
        row.guesses.clear();
        for ((group, fit), weight) in self.groups.iter().zip(&row.groups).zip(&mut row.weights) {
            let precision = &group.precision[at * width..][..width];
            for (place, (entry, &other)) in vector.iter_mut().zip(&row.gaps).enumerate() {
                *entry = gap.map_or(precision[other], |gap| Lanes::all(f32::from(gap == place)));
            }
            fit.cholesky.whiten(vector);
            let (mean, variance, distance) = if gap.is_some() {
                *weight = fit.log_density;
                (group.means[at] + fit.offsets[at], dot(vector, vector), fit.distance)
            } else {
                // Leaving out a known cell has a closed form, for its mean and for the density.
                let own_precision = (precision[at] - dot(vector, vector)).at_least(precision[at] * 1e-6);
                let (pull, variance) = (dot(precision, &fit.offsets), Lanes::all(1.0) / own_precision);
                let distance = (fit.distance - pull * pull * variance).at_least(Lanes::ZERO);
                *weight = fit.log_rest - own_precision.ln() * 0.5 + self.log_kernel(distance, others);
                (Lanes::all(point.numbers[at]) - pull * variance, variance, distance)
            };
            row.guesses.push((
                mean,
                variance * (distance + self.degrees_of_freedom) * (self.degrees_of_freedom + others as f32).recip(),
            ));
        }
        row.normalise();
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
    pub fn classes(&self, own: Option<u16>, first: usize, row: &mut RowPosterior, probabilities: &mut [f32]) {
        for ((group, fit), weight) in self.groups.iter().zip(&row.groups).zip(&mut row.weights) {
            *weight = fit.log_density - own.map_or(Lanes::ZERO, |own| group.log_shares[usize::from(own)]);
        }
        row.normalise();
        for (probability, slot) in probabilities.iter_mut().zip(first..) {
            let mut total = Lanes::ZERO;
            for (group, &weight) in self.groups.iter().zip(&row.weights) {
                total += group.shares[slot] * weight;
            }
            *probability = total.sum();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREEDOM: f64 = 8.0;
    /// Each component's weight, mean, covariance as (xx, xy, yy), and share of the second of two labels.
    const PARTS: [(f64, [f64; 2], [f64; 3], f64); 2] =
        [(0.3, [-1.0, 0.5], [1.0, 0.6, 2.0], 0.9), (0.7, [1.0, -0.5], [0.5, -0.2, 0.4], 0.2)];

    fn mixture() -> Mixture {
        let lanes = |unused: f32, of: &dyn Fn(usize) -> f64| {
            Lanes(std::array::from_fn(|lane| if lane < PARTS.len() { of(lane) as f32 } else { unused }))
        };
        let determinant = |k: usize| PARTS[k].2[0] * PARTS[k].2[2] - PARTS[k].2[1].powi(2);
        let precision =
            |(at, sign): (usize, f64)| lanes(f32::from(at != 1), &|k| sign * PARTS[k].2[at] / determinant(k));
        let shares = vec![lanes(0.5, &|k| 1.0 - PARTS[k].3), lanes(0.5, &|k| PARTS[k].3)];
        let components = Components {
            log_weight: lanes(-1e9, &|k| (PARTS[k].0 / determinant(k).sqrt()).ln()),
            means: vec![lanes(0.0, &|k| PARTS[k].1[0]), lanes(0.0, &|k| PARTS[k].1[1])],
            precision: [(2, 1.0), (1, -1.0), (1, -1.0), (0, 1.0)].map(precision).into(),
            log_shares: shares.iter().map(|share| share.ln()).collect(),
            shares,
        };
        Mixture { groups: vec![components], degrees_of_freedom: FREEDOM as f32 }
    }

    /// Each component's share in a row that knows only x, and perhaps that it has the second label.
    fn responsibilities(x: f64, knows_label: bool) -> [f64; 2] {
        let densities = PARTS.map(|(weight, mean, covariance, share)| {
            let kernel = (1.0 + (x - mean[0]).powi(2) / covariance[0] / FREEDOM).powf(-(FREEDOM + 1.0) / 2.0);
            weight * kernel / covariance[0].sqrt() * if knows_label { share } else { 1.0 }
        });
        densities.map(|density| density / densities.iter().sum::<f64>())
    }

    #[test]
    fn a_quantity_has_the_textbook_conditional_moments_whether_it_is_a_gap_or_left_out() {
        for (x, y) in [(0.2, f32::NAN), (0.2, 3.0), (-2.0, f32::NAN), (-2.0, -1.0)] {
            let (mut mean, mut square) = (0.0, 0.0);
            for ((_, centre, [xx, xy, yy], _), share) in PARTS.into_iter().zip(responsibilities(x, true)) {
                let own = centre[1] + xy / xx * (x - centre[0]);
                let scale = (yy - xy * xy / xx) * (FREEDOM + (x - centre[0]).powi(2) / xx) / (FREEDOM + 1.0);
                (mean, square) = (mean + share * own, square + share * (scale + own * own));
            }
            let (point, mut row) = (Point { numbers: &[x as f32, y], slots: &[Some(1)] }, RowPosterior::default());
            mixture().condition(point, &mut row);
            let found = mixture().quantity(point, 1, &mut row);
            assert!((f64::from(found.0) - mean).abs() < 1e-3, "{found:?} against {mean}");
            assert!((f64::from(found.1) - (square - mean * mean).sqrt()).abs() < 1e-3, "{found:?}");
        }
    }

    #[test]
    fn a_label_follows_bayes_rule_without_its_own_cell() {
        let expected: f64 = PARTS.iter().zip(responsibilities(0.2, false)).map(|(part, share)| part.3 * share).sum();
        for own in [None, Some(0), Some(1)] {
            let (mut row, mut found) = (RowPosterior::default(), [0.0; 2]);
            mixture().condition(Point { numbers: &[0.2, f32::NAN], slots: &[own] }, &mut row);
            mixture().classes(own, 0, &mut row, &mut found);
            assert!((f64::from(found[1]) - expected).abs() < 1e-3 && (found[0] + found[1] - 1.0).abs() < 1e-3);
        }
    }
}
