//! What a chain knows of one column.

use missing_core::{Column, Role};
use missing_numeric::design::Factor;
use missing_numeric::encoding::Scale;
use missing_numeric::statistics::{Moments, tally};

/// With more labels than this, a predictor enters by the target's mean for each label.
const MOST_DUMMY_LEVELS: usize = 30;

/// A column that has known values.
pub struct Variable {
    pub column: usize,
    /// The rows that know it.
    pub known: Vec<usize>,
    /// The other rows. All are drawn, since they predict other columns; only gaps are reported.
    pub open: Vec<usize>,
    /// Its labels, or its values if it has two at most, with their counts, the commonest first.
    pub classes: Vec<(f64, usize)>,
    pub centre: f64,
    pub spread: f64,
    /// The columns that stand for it in a regression: itself, or all its labels but the commonest.
    pub factors: Vec<Factor>,
    /// Whether it has too many labels for `factors` to be used.
    pub is_coded: bool,
    /// Whether it is part of the analysis.
    pub is_analysed: bool,
    /// Whether it is drawn only to predict other columns.
    pub only_helps: bool,
}

impl Variable {
    pub fn of(column: usize, cells: &Column, is_analysed: bool) -> Option<Self> {
        let (values, is_label) = (cells.values(), cells.kind().is_label());
        let moments = Moments::of(values)?;
        let (open, known): (Vec<usize>, Vec<usize>) = (0..values.len()).partition(|&row| values[row].is_nan());
        let mut classes = if is_label || has_two_values_at_most(cells) { tally(values) } else { Vec::new() };
        classes.sort_by_key(|class| std::cmp::Reverse(class.1));
        let spread = Scale::plain(values).unit();
        let factors = if is_label || classes.len() == 1 {
            classes[1..].iter().map(|class| Factor::Is { column, value: class.0 }).collect()
        } else {
            vec![Factor::Scaled { column, centre: moments.mean, scale: spread.recip() }]
        };
        let is_coded = classes.len() > MOST_DUMMY_LEVELS && !is_analysed;
        let only_helps = !is_analysed && cells.role() != Role::Feature;
        Some(Self {
            column,
            known,
            open,
            classes,
            centre: moments.mean,
            spread,
            factors,
            is_coded,
            is_analysed,
            only_helps,
        })
    }

    /// How many columns it takes in a regression; 0 if it is constant.
    pub fn width(&self) -> usize {
        if self.is_coded { 1 } else { self.factors.len() }
    }

    pub fn standardised(&self, value: f64) -> f64 {
        (value - self.centre) / self.spread
    }
}

fn has_two_values_at_most(column: &Column) -> bool {
    let mut values = column.known().map(|cell| cell.1);
    let first = values.next();
    let second = values.find(|&value| Some(value) != first);
    values.all(|value| [first, second].contains(&Some(value)))
}
