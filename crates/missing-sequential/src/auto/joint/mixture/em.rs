//! Fits a mixture by EM, each step on a stretch of the rows.
//!
//! The E step weighs a row by its responsibility r and by u = (ν + p) / (ν + δ²), and fills its gaps by
//! their conditional moments. The M step gives μₖ = Σ r·u·x / Σ r·u and the posterior mode
//! Σₖ = (scatterₖ + n₀·pooled) / (nₖ + n₀), which shrinks towards the pooled covariance (Friedman 1989).

use missing_core::Stream;
use missing_numeric::simd::lanes::{LANES, Lanes};
use missing_numeric::simd::vectorised;
use rand::RngExt;
use rayon::prelude::*;

use super::cholesky::LaneCholesky;
use super::density::{Components, Dimensions, Mixture, Point, Points, RowPosterior};

/// A group with less than this share in a row learns nothing from it.
const NEGLIGIBLE: f32 = 3e-3;
const STEPS: usize = 10;
/// The rows that a step reads for each component, and at least. The last step reads three times as many.
const ROWS_A_COMPONENT: usize = 18;
const FEWEST_ROWS_A_STEP: usize = 1200;
const ROWS_A_TASK: usize = 1000;
/// The degrees of freedom of a component.
const DEGREES_OF_FREEDOM: f32 = 8.0;
/// What is added to each shared variance: a share that falls with the rows, and a floor.
const RIDGE: f32 = 0.3;
const LEAST_VARIANCE: f32 = 0.003;

#[derive(Clone, Copy, Debug)]
pub struct MixtureSettings {
    pub components: usize,
    /// The mixtures in an ensemble.
    pub folds: usize,
    /// How firmly each component is held to the shape that all share: the rows of prior belief,
    /// for each quantity and for each label.
    pub prior_strength: f32,
}

/// One group's expected sums over some rows.
#[derive(Clone)]
struct SufficientStatistics {
    rows: Lanes,
    weight: Lanes,
    numbers: Vec<Lanes>,
    /// The lower triangle, stored as a full square.
    squares: Vec<Lanes>,
    counts: Vec<Lanes>,
}

impl SufficientStatistics {
    fn empty(dimensions: &Dimensions) -> Self {
        let zeros = |count| vec![Lanes::ZERO; count];
        let width = dimensions.quantities;
        Self {
            rows: Lanes::ZERO,
            weight: Lanes::ZERO,
            numbers: zeros(width),
            squares: zeros(width * width),
            counts: zeros(dimensions.slots()),
        }
    }

    fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.weight += other.weight;
        for (own, other) in [
            (&mut self.numbers, &other.numbers),
            (&mut self.squares, &other.squares),
            (&mut self.counts, &other.counts),
        ] {
            for (own, &other) in own.iter_mut().zip(other) {
                *own += other;
            }
        }
    }

    /// The scatter of two quantities around their means.
    #[inline(always)]
    fn scatter(&self, means: &[Lanes], i: usize, j: usize) -> Lanes {
        self.squares[i * means.len() + j] - self.numbers[i] * means[j]
    }

    #[inline(always)]
    fn means(&self) -> Vec<Lanes> {
        self.numbers.iter().map(|&sum| sum / (self.weight.at_least(Lanes::ZERO) + 1e-3)).collect()
    }
}

impl MixtureSettings {
    /// Fits on `rows`, which are in random order.
    pub fn fit(&self, points: &Points, rows: &[usize], stream: &mut Stream) -> Mixture {
        let mut model = self.seeds(points, rows, stream);
        let rows_a_step = (ROWS_A_COMPONENT * self.components).max(FEWEST_ROWS_A_STEP);
        for step in 0..STEPS {
            let length = rows.len().min(rows_a_step * if step + 1 == STEPS { 3 } else { 1 });
            let stretch: Vec<usize> = (0..length).map(|at| rows[(step * rows_a_step + at) % rows.len()]).collect();
            let parts: Vec<Vec<SufficientStatistics>> =
                stretch.par_chunks(ROWS_A_TASK).map(|rows| expect(&model, points, rows)).collect();
            model = self.maximise(&parts.into_iter().reduce(joined).unwrap_or_default(), &points.dimensions);
        }
        model
    }

    fn is_used(&self, group: usize) -> Lanes {
        Lanes(std::array::from_fn(|lane| f32::from(group * LANES + lane < self.components)))
    }

    /// Round components, each centred on a random row.
    fn seeds(&self, points: &Points, training: &[usize], stream: &mut Stream) -> Mixture {
        let width = points.dimensions.quantities;
        let group = |group: usize| {
            let rows: [Point<'_>; LANES] =
                std::array::from_fn(|_| points.row(training[stream.random_range(0..training.len())]));
            let mean = |at: usize| Lanes(rows.map(|row| if row.numbers[at].is_nan() { 0.0 } else { row.numbers[at] }));
            let mut log_shares = vec![Lanes::ZERO; points.dimensions.slots()];
            for (lane, row) in rows.iter().enumerate() {
                row.slots.iter().flatten().for_each(|&slot| log_shares[usize::from(slot)].0[lane] = 1.5);
            }
            Components {
                log_weight: (self.is_used(group) - 1.0) * 1e9,
                means: (0..width).map(mean).collect(),
                precision: (0..width * width)
                    .map(|at| Lanes::all(if at / width == at % width { 2.0 } else { 0.0 }))
                    .collect(),
                shares: vec![Lanes::ZERO; log_shares.len()],
                log_shares,
            }
        };
        Mixture {
            groups: (0..self.components.div_ceil(LANES)).map(group).collect(),
            degrees_of_freedom: DEGREES_OF_FREEDOM,
        }
    }

    /// The M step. Each covariance is drawn towards the one that the components share, and each
    /// share of a class towards the whole table's.
    fn maximise(&self, sums: &[SufficientStatistics], dimensions: &Dimensions) -> Mixture {
        let width = dimensions.quantities;
        let prior_rows = self.prior_strength * width as f32 + 2.0;
        vectorised(
            #[inline(always)]
            || {
                let means: Vec<Vec<Lanes>> = sums.iter().map(SufficientStatistics::means).collect();
                let rows: f32 = sums.iter().map(|sums| sums.rows.sum()).sum::<f32>().max(1.0);
                let (mut pooled, mut class_rows) = (vec![0.0; width * width], vec![0.5; dimensions.slots()]);
                for (sums, means) in sums.iter().zip(&means) {
                    for i in 0..width {
                        for j in 0..=i {
                            pooled[i * width + j] += sums.scatter(means, i, j).sum() / rows;
                        }
                    }
                    class_rows.iter_mut().zip(&sums.counts).for_each(|(total, counts)| *total += counts.sum());
                }
                // The second term matters only when there are few more rows than quantities.
                let ridge = RIDGE * (width * self.components) as f32 / rows + (3.0 * width as f32 / rows).powi(2);
                for i in 0..width {
                    let variance = &mut pooled[i * width + i];
                    *variance = variance.max(0.0) * (1.0 + ridge) + LEAST_VARIANCE;
                }
                let (mut cholesky, mut spare, mut groups) = (LaneCholesky::default(), Vec::new(), Vec::new());
                for (at, (sums, means)) in sums.iter().zip(means).enumerate() {
                    let own_rows = sums.rows.at_least(Lanes::ZERO);
                    let scale = Lanes::all(1.0) / (own_rows + prior_rows);
                    let half_log = cholesky.refactor(
                        width,
                        #[inline(always)]
                        |i, j| {
                            let scatter = sums.scatter(&means, i, j);
                            let scatter =
                                if i == j { scatter.at_least(Lanes::ZERO) + own_rows * 1e-4 } else { scatter };
                            (scatter + pooled[i * width + j] * prior_rows) * scale
                        },
                    );
                    let mut precision = vec![Lanes::ZERO; width * width];
                    cholesky.for_each_inverse_entry(
                        &mut spare,
                        #[inline(always)]
                        |i, j, entry| (precision[i * width + j], precision[j * width + i]) = (entry, entry),
                    );
                    let shares = class_shares(&sums.counts, &class_rows, dimensions, self.prior_strength);
                    let log_weight = (own_rows + 0.01).ln() - half_log + (self.is_used(at) - 1.0) * 1e9;
                    groups.push(Components {
                        log_weight,
                        means,
                        precision,
                        log_shares: shares.iter().map(|share| share.ln()).collect(),
                        shares,
                    });
                }
                Mixture { groups, degrees_of_freedom: DEGREES_OF_FREEDOM }
            },
        )
    }
}

#[inline(always)]
fn class_shares(counts: &[Lanes], class_rows: &[f32], dimensions: &Dimensions, prior_rows: f32) -> Vec<Lanes> {
    let mut shares = Vec::with_capacity(counts.len());
    for &classes in &dimensions.classes {
        let slots = shares.len()..shares.len() + classes;
        let known: f32 = class_rows[slots.clone()].iter().sum();
        let mut total = Lanes::ZERO;
        for slot in slots.clone() {
            shares.push(counts[slot].at_least(Lanes::ZERO) + prior_rows * class_rows[slot] / known);
            total += shares[slot];
        }
        for share in &mut shares[slots] {
            *share = *share / total;
        }
    }
    shares
}

fn joined(mut totals: Vec<SufficientStatistics>, part: Vec<SufficientStatistics>) -> Vec<SufficientStatistics> {
    totals.iter_mut().zip(&part).for_each(|(total, part)| total.add(part));
    totals
}

/// The E step.
fn expect(model: &Mixture, points: &Points, rows: &[usize]) -> Vec<SufficientStatistics> {
    let width = points.dimensions.quantities;
    let mut all_sums = vec![SufficientStatistics::empty(&points.dimensions); model.groups.len()];
    let (mut row, mut spare, mut cells) = (RowPosterior::default(), Vec::new(), vec![Lanes::ZERO; width]);
    vectorised(
        #[inline(always)]
        || {
            for &at in rows {
                let point = points.row(at);
                model.condition(point, &mut row);
                row.find_responsibilities();
                for (((sums, group), fit), &share) in
                    all_sums.iter_mut().zip(&model.groups).zip(&row.groups).zip(&row.weights)
                {
                    if share.sum() < NEGLIGIBLE {
                        continue;
                    }
                    let weight = share * (model.degrees_of_freedom + row.known.len() as f32)
                        / (fit.distance + model.degrees_of_freedom);
                    sums.rows += share;
                    sums.weight += weight;
                    for i in 0..width {
                        cells[i] = group.means[i] + fit.offsets[i];
                        let weighted = cells[i] * weight;
                        sums.numbers[i] += weighted;
                        for (square, &cell) in sums.squares[i * width..][..=i].iter_mut().zip(&cells) {
                            *square += weighted * cell;
                        }
                    }
                    fit.cholesky.for_each_inverse_entry(
                        &mut spare,
                        #[inline(always)]
                        |i, j, entry| {
                            sums.squares[row.gaps[i] * width + row.gaps[j]] += entry * share;
                        },
                    );
                    for &slot in point.slots.iter().flatten() {
                        sums.counts[usize::from(slot)] += share;
                    }
                }
            }
        },
    );
    all_sums
}

#[cfg(test)]
mod tests {
    use missing_core::Run;
    use missing_numeric::encoding::{Code, Encoding, Scale};
    use rand_distr::StudentT;

    use super::*;

    #[test]
    fn em_recovers_the_weights_means_and_scales_of_two_clusters_with_gaps() {
        let (stream, noise) = (&mut Run::default().stream("rows", 0), StudentT::new(8.0).unwrap());
        let mut cells: Vec<f64> = (0..8000).map(|at| if at / 2 % 4 == 0 { -2.0 } else { 1.0 }).collect();
        cells.iter_mut().for_each(|cell| *cell += 0.25 * stream.sample::<f64, _>(noise));
        cells.iter_mut().skip(1).step_by(10).for_each(|cell| *cell = f64::NAN);
        let encoding = Encoding { codes: vec![Code::Quantity(Scale::plain(&[-1.0, 0.0, 1.0])); 2] };
        let settings = MixtureSettings { components: 2, folds: 1, prior_strength: 0.35 };
        // Two starts in one cluster may not part within the few steps, so the best of some is taken.
        let fits = (0..8).map(|_| settings.fit(&Points::new(&encoding, &cells), &Vec::from_iter(0..4000), stream));
        let apart = |fit: &Mixture| (fit.groups[0].means[0].0[0] - fit.groups[0].means[0].0[1]).abs();
        let fit = fits.max_by(|a, b| apart(a).total_cmp(&apart(b))).unwrap().groups.remove(0);
        let low = usize::from(fit.means[0].0[1] < 0.0);
        for (lane, centre) in [(low, -2.0), (1 - low, 1.0)] {
            assert!(fit.means.iter().all(|mean| (mean.0[lane] - centre).abs() < 0.03), "{:?}", fit.means);
            assert!([0, 3].iter().all(|&at| (fit.precision[at].0[lane].powf(-0.5) - 0.25).abs() < 0.025));
        }
        assert!(((fit.log_weight.0[1 - low] - fit.log_weight.0[low]).exp() - 3.0).abs() < 0.4);
    }
}
