//! The one numeric encoding: standardised quantities, and standardised indicators for labels.

use std::ops::Range;

use faer::Mat;
use missing_core::Column;
use serde::{Deserialize, Serialize};

use crate::statistics::{Moments, quantile};

/// A column with more labels keeps only its common ones apart.
const MOST_CLASSES: usize = 32;
const COMMON_SHARE: f64 = 0.02;
/// On a log scale, cells further out than this many deviations are taken to be this far.
const FURTHEST: f64 = 6.0;

/// How a quantity is standardised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scale {
    /// The origin and the least argument, if logarithms are taken first.
    log: Option<(f64, f64)>,
    centre: f64,
    spread: f64,
    furthest: f64,
}

impl Scale {
    /// Subtracts the mean and divides by the standard deviation, or by 1 if there is none.
    pub fn plain(values: &[f64]) -> Self {
        let moments = Moments::of(values);
        let spread = moments.map(|moments| moments.deviation()).filter(|spread| spread.is_normal());
        // Squares of huge values overflow; their size is still a usable unit.
        let largest = || values.iter().fold(0.0f64, |most, value| most.max(value.abs()));
        let spread = spread.unwrap_or_else(|| Some(largest()).filter(|size| size.is_normal()).unwrap_or(1.0));
        Self { log: None, centre: moments.map_or(0.0, |moments| moments.mean), spread, furthest: f64::MAX }
    }

    /// Takes logarithms first where that suits the values, which makes products linear and tames
    /// long tails, and pulls in the furthest cells.
    pub fn robust(values: &[f64]) -> Self {
        let plain = Self { furthest: FURTHEST, ..Self::plain(values) };
        let (Some(least), Some(low)) = (quantile(values, 0.0), quantile(values, 0.01)) else { return plain };
        let plain_skew = plain.skew(values);
        let log = if low > 0.0 {
            (0.0, least.max(low / 2.0))
        } else {
            let above: Vec<f64> = values.iter().map(|value| value - least).filter(|&step| step > 0.0).collect();
            match quantile(&above, 0.25) {
                Some(step) if plain_skew > 1.0 => (least - step, step),
                _ => return plain,
            }
        };
        let logs: Vec<f64> =
            values.iter().filter(|value| !value.is_nan()).map(|value| (value - log.0).max(log.1).ln()).collect();
        let logged = Self { log: Some(log), furthest: FURTHEST, ..Self::plain(&logs) };
        if logged.skew(values).abs() < plain_skew.abs() + 0.75 { logged } else { plain }
    }

    /// A value in standard units; NaN stays NaN.
    #[inline]
    pub fn standardise(&self, value: f64) -> f64 {
        let bent = match self.log {
            Some((origin, least)) if !value.is_nan() => (value - origin).max(least).ln(),
            _ => value,
        };
        let standard = (bent - self.centre) / self.spread;
        if standard.abs() > self.furthest { self.furthest.copysign(standard) } else { standard }
    }

    /// The value that stands at `standard`.
    #[inline]
    pub fn restore(&self, standard: f64) -> f64 {
        let bent = self.centre + self.spread * standard;
        self.log.map_or(bent, |(origin, _)| origin + bent.exp())
    }

    /// The length of one standard unit on a plain scale.
    pub fn unit(&self) -> f64 {
        self.spread
    }

    fn skew(&self, values: &[f64]) -> f64 {
        let cubes: Vec<f64> = values.iter().map(|&value| self.standardise(value).powi(3)).collect();
        crate::statistics::mean(&cubes).unwrap_or(0.0)
    }
}

/// The labels of a column as classes, commonest first. Of many labels, the rare share the last class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classes {
    /// By label code; `None` for a label that the fitted rows lack.
    class_of: Vec<Option<u8>>,
    /// The label of each class that has a single one.
    labels: Vec<u32>,
    shares: Vec<f64>,
}

impl Classes {
    /// The classes of codes below `levels`.
    pub fn new(codes: &[f64], levels: usize) -> Self {
        let mut counts = vec![0usize; levels];
        codes.iter().filter(|code| !code.is_nan()).for_each(|&code| counts[code as usize] += 1);
        let known = counts.iter().sum::<usize>() as f64;
        let mut by_count: Vec<usize> = (0..levels).filter(|&level| counts[level] > 0).collect();
        by_count.sort_by_key(|&level| std::cmp::Reverse(counts[level]));
        let common = by_count.iter().filter(|&&level| counts[level] as f64 >= COMMON_SHARE * known).count();
        let apart = if by_count.len() <= MOST_CLASSES { by_count.len() } else { common.clamp(1, MOST_CLASSES - 1) };
        let (mut class_of, mut shares) = (vec![None; levels], vec![0.0; by_count.len().min(apart + 1)]);
        for (rank, &level) in by_count.iter().enumerate() {
            class_of[level] = Some(rank.min(apart) as u8);
            shares[rank.min(apart)] += counts[level] as f64 / known;
        }
        Self { class_of, labels: by_count[..apart].iter().map(|&level| level as u32).collect(), shares }
    }

    /// The share of each class among the known cells.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// The class of a code; `None` for NaN and for a label that the fitted rows lack.
    #[inline]
    pub fn class(&self, code: f64) -> Option<usize> {
        if code.is_nan() { None } else { self.class_of.get(code as usize).copied().flatten().map(usize::from) }
    }

    /// The code of a class's label; `None` for the class of the rare ones.
    pub fn label(&self, class: usize) -> Option<f64> {
        self.labels.get(class).map(|&code| f64::from(code))
    }

    /// Whether rare labels share the last class.
    pub fn has_rare(&self) -> bool {
        self.labels.len() < self.shares.len()
    }

    /// The number of label codes.
    pub fn levels(&self) -> usize {
        self.class_of.len()
    }

    /// The standardised indicator of a class is `(present - share) / deviation`.
    #[inline]
    pub fn deviation(&self, class: usize) -> f64 {
        (self.shares[class] * (1.0 - self.shares[class])).sqrt()
    }
}

/// How one column becomes numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Code {
    /// One number.
    Quantity(Scale),
    /// An indicator for each class but the commonest.
    Labels(Classes),
}

impl Code {
    /// The code of a column, from these of its values.
    pub fn new(column: &Column, values: &[f64]) -> Self {
        if column.kind().is_label() {
            Self::Labels(Classes::new(values, column.levels().len()))
        } else {
            Self::Quantity(Scale::plain(values))
        }
    }

    /// The numbers that a cell becomes.
    pub fn width(&self) -> usize {
        match self {
            Self::Quantity(_) => 1,
            Self::Labels(classes) => classes.shares.len().saturating_sub(1),
        }
    }

    /// Writes a cell as [`width`](Self::width) numbers, all NaN if it is not known.
    #[inline]
    pub fn encode(&self, value: f64, numbers: &mut [f64]) {
        match self {
            Self::Quantity(scale) => numbers[0] = scale.standardise(value),
            Self::Labels(classes) => {
                let Some(own) = classes.class(value) else { return numbers.fill(f64::NAN) };
                for (number, class) in numbers.iter_mut().zip(1..) {
                    *number = (f64::from(class == own) - classes.shares[class]) / classes.deviation(class);
                }
            }
        }
    }

    /// Whether a code loaded from a file is whole, for a column with so many labels (or none).
    pub fn is_sound(&self, levels: Option<usize>) -> bool {
        let Self::Labels(Classes { class_of, labels, shares }) = self else { return levels.is_none() };
        levels == Some(class_of.len())
            && (1..=MOST_CLASSES).contains(&labels.len())
            && (labels.len()..=labels.len() + 1).contains(&shares.len())
            && labels.iter().all(|&label| (label as usize) < class_of.len())
            && class_of.iter().flatten().all(|&class| usize::from(class) < shares.len())
    }
}

/// The codes of several columns, side by side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoding {
    /// The code of each column.
    pub codes: Vec<Code>,
}

impl Encoding {
    /// The numbers that a row becomes.
    pub fn width(&self) -> usize {
        self.codes.iter().map(Code::width).sum()
    }

    /// Where each column's numbers stand in an encoded row.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let next = |end: &mut usize, code: &Code| Some(std::mem::replace(end, *end + code.width())..*end);
        self.codes.iter().scan(0, next).collect()
    }

    /// Encodes `rows` rows as a matrix, with what is not known at its mean of 0. `cells(column)`
    /// gives the cells for each code.
    pub fn mean_filled(&self, rows: usize, cells: impl Fn(usize) -> Vec<f64>) -> Mat<f64> {
        let mut matrix = Mat::zeros(rows, self.width());
        for (column, (code, block)) in self.codes.iter().zip(self.blocks()).enumerate() {
            let mut numbers = vec![0.0; block.len()];
            for (row, cell) in cells(column).into_iter().enumerate() {
                code.encode(cell, &mut numbers);
                block.clone().zip(&numbers).filter(|it| it.1.is_finite()).for_each(|(at, &it)| matrix[(row, at)] = it);
            }
        }
        matrix
    }

    /// Encodes rows that have a cell for each code, stored one after another.
    pub fn encode_rows(&self, cells: &[f64]) -> Vec<f64> {
        let (blocks, width) = (self.blocks(), self.width());
        let rows = cells.chunks_exact(self.codes.len().max(1));
        let mut encoded = vec![0.0; rows.len() * width];
        for (row, numbers) in rows.zip(encoded.chunks_exact_mut(width.max(1))) {
            for ((code, block), &cell) in self.codes.iter().zip(&blocks).zip(row) {
                code.encode(cell, &mut numbers[block.clone()]);
            }
        }
        encoded
    }
}
