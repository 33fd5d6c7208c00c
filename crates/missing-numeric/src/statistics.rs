//! Statistics of one column. NaN marks a cell that is not known, and is skipped.

use foldhash::HashMap;
use missing_core::Column;

use crate::simd::{F64x4, Vector, vectorised_with};

/// Independent running sums: they let the compiler use vector instructions, in a fixed order.
const LANES: usize = 8;

/// The sum of `term` over the known values, and their number.
fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> (f64, usize) {
    let (mut sums, mut counts) = ([0.0; LANES], [0.0; LANES]);
    let mut add = |chunk: &[f64]| {
        for (lane, &value) in chunk.iter().enumerate() {
            sums[lane] += if value.is_nan() { 0.0 } else { term(value) };
            counts[lane] += if value.is_nan() { 0.0 } else { 1.0 };
        }
    };
    let (chunks, rest) = values.as_chunks::<LANES>();
    chunks.iter().for_each(|chunk| add(chunk));
    add(rest);
    (sums.iter().sum(), counts.iter().sum::<f64>() as usize)
}

/// The arithmetic mean, if any value is known.
pub fn mean(values: &[f64]) -> Option<f64> {
    let (sum, count) = sum_of(values, |value| value);
    let overflowed = || sum_of(values, |value| value / count as f64).0;
    (count > 0).then(|| if sum.is_finite() { sum / count as f64 } else { overflowed() })
}

/// The centre and spread of the known values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    /// How many values are known.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// Their sample variance, with `count - 1` as divisor; 0 for a single value.
    pub variance: f64,
}

impl Moments {
    /// The moments, if any value is known.
    pub fn of(values: &[f64]) -> Option<Self> {
        let mean = mean(values)?;
        let (squares, count) = sum_of(values, |value| (value - mean) * (value - mean));
        Some(Self { count, mean, variance: squares / (count - 1).max(1) as f64 })
    }

    /// The moments of both sets of values together.
    pub fn joined(self, other: Self) -> Self {
        let count = self.count + other.count;
        let (step, share) = (other.mean - self.mean, other.count as f64 / count as f64);
        let squares = |part: Self| part.variance * (part.count - 1) as f64;
        let squares = squares(self) + squares(other) + step * step * share * self.count as f64;
        Self { count, mean: self.mean + step * share, variance: squares / (count - 1) as f64 }
    }

    /// The sample standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance.sqrt()
    }
}

/// The middle value, or the mean of the middle two.
pub fn median(values: &[f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// The value below which `share` of the known values lie, interpolated as R and NumPy do.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let place = known.len().checked_sub(1)? as f64 * share.clamp(0.0, 1.0);
    let (_, &mut below, rest) = known.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    let part = place.fract();
    Some(if below == above { below } else { below * (1.0 - part) + above * part })
}

/// Pearson's correlation over the rows that know both values, with the number of such rows.
/// It is 0 if either side is constant there, and `None` with fewer than 3 rows.
pub fn correlation(a: &[f64], b: &[f64]) -> Option<(f64, usize)> {
    let origin = a.iter().zip(b).find(|(a, b)| !a.is_nan() && !b.is_nan())?;
    // Offsets from one of the pairs keep the sums small, and make a constant's variation exactly 0.
    let [count, xs, ys, xx, xy, yy] = paired_sums(a, b, (*origin.0, *origin.1));
    let r = (xy - xs * ys / count) / (xx - xs * xs / count).sqrt() / (yy - ys * ys / count).sqrt();
    (count >= 3.0).then(|| (if r.is_finite() { r.clamp(-1.0, 1.0) } else { 0.0 }, count as usize))
}

/// The sums of 1, x, y, x², x·y and y² over the known pairs, less `origin`.
fn paired_sums(a: &[f64], b: &[f64], origin: (f64, f64)) -> [f64; 6] {
    let length = a.len().min(b.len());
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let padded = |rest: &[f64]| -> [f64; 4] { std::array::from_fn(|at| rest.get(at).copied().unwrap_or(f64::NAN)) };
    let (a_last, b_last) = (padded(a_rest), padded(b_rest));
    vectorised_with(
        #[inline(always)]
        |isa| {
            let mut sums = [F64x4::splat(isa, 0.0); 6];
            for (a, b) in a_fours.iter().zip(b_fours).chain([(&a_last, &b_last)]) {
                let x = F64x4::load(isa, a) - F64x4::splat(isa, origin.0);
                let y = F64x4::load(isa, b) - F64x4::splat(isa, origin.1);
                let is_known = x.equal(x).and(y.equal(y));
                let (x, y) = (is_known.and(x), is_known.and(y));
                let parts = [is_known.and(F64x4::splat(isa, 1.0)), x, y, x * x, x * y, y * y];
                for at in 0..sums.len() {
                    sums[at] = sums[at] + parts[at];
                }
            }
            sums.map(|sum| sum.lanes.iter().sum())
        },
    )
}

/// Each distinct known value with its count, in order of first appearance.
pub fn tally(values: &[f64]) -> Vec<(f64, usize)> {
    let mut places: HashMap<u64, usize> = HashMap::default();
    let mut counts = Vec::new();
    for &value in values.iter().filter(|value| !value.is_nan()) {
        // Adding zero makes -0 and 0 one value.
        let place = *places.entry((value + 0.0).to_bits()).or_insert_with(|| {
            counts.push((value, 0));
            counts.len() - 1
        });
        counts[place].1 += 1;
    }
    counts
}

/// The most common known value. A tie goes to the first in the column's
/// [value order](Column::value_rank).
pub fn mode(column: &Column) -> Option<f64> {
    most_common(column, &tally(column.values())).map(|(value, _)| value)
}

/// The [`mode`] with its count, from a [`tally`] of the column.
pub fn most_common(column: &Column, counts: &[(f64, usize)]) -> Option<(f64, usize)> {
    let most = counts.iter().map(|counted| counted.1).max()?;
    let tied = counts.iter().copied().filter(|counted| counted.1 == most);
    tied.min_by(|a, b| column.value_rank(a.0).cmp(&column.value_rank(b.0)))
}

/// The plain guess for a gap: the mean of quantities, the mode of labels.
pub fn typical(column: &Column) -> Option<f64> {
    if column.kind().is_label() { mode(column) } else { mean(column.values()) }
}
