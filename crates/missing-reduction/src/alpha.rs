//! The alpha step of the method of limiting simplifications: the slope that puts most rows inside a
//! corridor. Each row allows an interval of slopes, and a sweep finds where most intervals overlap.

/// The result of [`alpha_step`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaStep {
    /// The middle of the first stretch of best slopes.
    pub slope: f64,
    /// How many rows it puts inside.
    pub inside: usize,
}

/// Finds the slope `t` for which `|residual − t·term| ≤ half_width` holds in most rows. Rows
/// with a NaN count for nothing.
pub fn alpha_step(residuals: &[f64], term: &[f64], half_width: f64) -> AlphaStep {
    let (mut openings, mut closings) = (Vec::with_capacity(term.len()), Vec::with_capacity(term.len()));
    let always = each_interval(residuals, term, half_width, |low, high| {
        openings.push(sort_key(low));
        closings.push(sort_key(high));
    });
    openings.sort_unstable();
    closings.sort_unstable();
    let (mut best, mut closed) = (AlphaStep { slope: 0.0, inside: always }, 0);
    for (opened, &opening) in openings.iter().enumerate() {
        while closings[closed] < opening {
            closed += 1;
        }
        let inside = always + opened + 1 - closed;
        if inside > best.inside {
            best = AlphaStep { slope: from_key(opening) / 2.0 + from_key(closings[closed]) / 2.0, inside };
        }
    }
    best
}

/// A bound on the rows that [`alpha_step`] puts inside, found without a sort. It is tight for
/// slopes of about `typical_slope`.
pub(crate) fn most_inside(residuals: &[f64], term: &[f64], half_width: f64, typical_slope: f64) -> usize {
    const BUCKETS: usize = 512;
    let bucket = |slope: f64| ((slope / (slope.abs() + typical_slope) + 1.0) * (BUCKETS / 2) as f64) as usize;
    let mut changes = [0i32; BUCKETS + 2];
    let always = each_interval(residuals, term, half_width, |low, high| {
        changes[bucket(low)] += 1;
        changes[bucket(high) + 1] -= 1;
    });
    let depths = changes.iter().scan(0, |depth, change| {
        *depth += change;
        Some(*depth)
    });
    always + depths.max().unwrap_or(0) as usize
}

/// Visits the slopes that each row allows, and counts the rows that allow any.
fn each_interval(residuals: &[f64], term: &[f64], half_width: f64, mut visit: impl FnMut(f64, f64)) -> usize {
    // Apart from the branches, the divisions are vectorised.
    let ends = |side: f64| residuals.iter().zip(term).map(|(residual, value)| (residual + side) / value).collect();
    let (ones, others): (Vec<f64>, Vec<f64>) = (ends(-half_width), ends(half_width));
    let mut always = 0;
    for (row, (one, other)) in ones.into_iter().zip(others).enumerate() {
        if one.is_finite() && other.is_finite() {
            visit(if one < other { one } else { other } + 0.0, if one < other { other } else { one } + 0.0);
        } else if term[row] == 0.0 && residuals[row].abs() <= half_width {
            always += 1;
        }
    }
    always
}

/// Integers sort faster than floats, and these sort in the same order.
fn sort_key(value: f64) -> i64 {
    flip_negative(value.to_bits() as i64)
}

fn from_key(key: i64) -> f64 {
    f64::from_bits(flip_negative(key) as u64)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}
