//! How much of one column's variance another explains, on the rows that know both.

use missing_core::Column;
use missing_numeric::statistics::correlation;

use crate::rows::gather;

/// The association of a column with the quantities `target`, which are those of `rows`.
pub(crate) fn association(column: &Column, rows: &[usize], target: &[f64]) -> f64 {
    let cells = gather(column.values(), rows);
    if column.kind().is_label() {
        LevelMoments::of(column.levels().len(), &cells, target).between_share()
    } else {
        squared_correlation(&cells, target)
    }
}

/// 0 where it is undefined.
pub(crate) fn squared_correlation(first: &[f64], second: &[f64]) -> f64 {
    correlation(first, second).map_or(0.0, |(correlation, _)| correlation * correlation)
}

/// The counts and the sums of centred quantities for each label.
pub(crate) struct LevelMoments {
    levels: Vec<(usize, f64)>,
    rows: f64,
    squares: f64,
}

impl LevelMoments {
    pub fn of(levels: usize, codes: &[f64], target: &[f64]) -> Self {
        let pairs = || codes.iter().zip(target).filter(|(code, _)| !code.is_nan());
        let rows = pairs().count() as f64;
        let mean = pairs().map(|(_, value)| value).sum::<f64>() / rows;
        let mut moments = Self { levels: vec![(0, 0.0); levels], rows, squares: 0.0 };
        for (&code, value) in pairs() {
            let level = &mut moments.levels[code as usize];
            *level = (level.0 + 1, level.1 + value - mean);
            moments.squares += (value - mean).powi(2);
        }
        moments
    }

    pub fn count(&self, code: usize) -> usize {
        self.levels[code].0
    }

    /// The squared correlation of one label's indicator with the quantities.
    pub fn indicator_association(&self, code: usize) -> f64 {
        let (count, sum) = (self.levels[code].0 as f64, self.levels[code].1);
        or_zero(sum * sum / (count * (1.0 - count / self.rows)) / self.squares)
    }

    /// The share of variance between the labels, less what so many labels explain by chance.
    fn between_share(&self) -> f64 {
        let seen = || self.levels.iter().filter(|level| level.0 > 0);
        let share = seen().map(|&(count, sum)| sum * sum / count as f64).sum::<f64>() / self.squares;
        or_zero(1.0 - (1.0 - share) * (self.rows - 1.0) / (self.rows - seen().count() as f64)).max(0.0)
    }
}

fn or_zero(share: f64) -> f64 {
    if share.is_finite() { share } else { 0.0 }
}
