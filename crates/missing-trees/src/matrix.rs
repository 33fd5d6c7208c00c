//! Numeric features for forests and donor trees, and the cut that their trees are made of.

use crate::{Node, Tree};

/// Features that one vector instruction handles.
pub(crate) const LANES: usize = 8;
pub(crate) type Lanes = [f32; LANES];
/// Rows that walk a tree together, so that one's wait for memory is hidden by the others.
const WALKERS: usize = 8;

/// Rows of features, each padded to whole vectors. NaN is a gap, and goes with the low values.
#[derive(Clone, Debug)]
pub struct Matrix {
    cells: Vec<Lanes>,
    rows: usize,
    width: usize,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self { cells: vec![[0.0; LANES]; rows * width.div_ceil(LANES)], rows, width }
    }

    /// A matrix whose cells are `cell(row, feature)`.
    pub fn from_fn(rows: usize, width: usize, cell: impl Fn(usize, usize) -> f32) -> Self {
        let mut matrix = Self::zeros(rows, width);
        for row in 0..rows {
            matrix.row_mut(row).iter_mut().enumerate().for_each(|(feature, slot)| *slot = cell(row, feature));
        }
        matrix
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The features of a row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.vectors(row).as_flattened()[..self.width]
    }

    /// The features of a row, to write.
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let stride = self.stride();
        &mut self.cells[row * stride..][..stride].as_flattened_mut()[..self.width]
    }

    #[inline(always)]
    pub(crate) fn stride(&self) -> usize {
        self.width.div_ceil(LANES)
    }

    #[inline(always)]
    pub(crate) fn vectors(&self, row: usize) -> &[Lanes] {
        &self.cells[row * self.stride()..][..self.stride()]
    }

    #[inline(always)]
    pub(crate) fn all_vectors(&self) -> &[Lanes] {
        &self.cells
    }
}

/// What is learned, for each row of a [`Matrix`]; rows that are not trained on may hold anything.
#[derive(Clone, Copy, Debug)]
pub enum Outcome<'a> {
    /// A quantity, best standardised.
    Quantity(&'a [f32]),
    /// A class below `classes`.
    Class {
        /// The class of each row.
        labels: &'a [u32],
        /// The number of classes.
        classes: usize,
    },
}

impl Outcome<'_> {
    /// How many numbers a prediction has: one, or a probability for each class.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Quantity(_) => 1,
            Self::Class { classes, .. } => *classes,
        }
    }

    /// The output that a row adds to, and by how much. Squared error over these is Gini's impurity.
    #[inline(always)]
    pub(crate) fn of(&self, row: u32) -> (usize, f32) {
        match self {
            Self::Quantity(values) => (0, values[row as usize]),
            Self::Class { labels, .. } => (labels[row as usize] as usize, 1.0),
        }
    }
}

/// Sends a row to the second child if its feature is above a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The feature.
    pub feature: u32,
    /// The greatest value that goes to the first child.
    pub at: f32,
}

missing_core::packed_fields!(Cut { feature: u32, at: f32 });

impl Cut {
    /// The child that a row goes to.
    #[inline(always)]
    pub fn branch(&self, row: &[f32]) -> usize {
        usize::from(row[self.feature as usize] > self.at)
    }

    /// Whether a cut loaded from a file suits rows of this width.
    pub fn fits(&self, children: usize, width: usize) -> bool {
        children == 2 && (self.feature as usize) < width
    }
}

impl<L> Tree<Cut, L> {
    /// Calls `reached(index in rows, leaf)` for each of `rows`, in order.
    #[inline]
    pub fn for_each_leaf(&self, matrix: &Matrix, rows: &[u32], mut reached: impl FnMut(usize, &L)) {
        let (cells, stride) = (matrix.cells.as_flattened(), matrix.stride() * LANES);
        for (group, walkers) in rows.chunks(WALKERS).enumerate() {
            let starts: [usize; WALKERS] =
                std::array::from_fn(|at| walkers[at.min(walkers.len() - 1)] as usize * stride);
            let mut places = [0; WALKERS];
            let mut moving = true;
            while moving {
                moving = false;
                for (place, start) in places.iter_mut().zip(starts) {
                    if let Node::Split { test, first, .. } = &self.nodes[*place] {
                        *place = *first as usize + usize::from(cells[start + test.feature as usize] > test.at);
                        moving = true;
                    }
                }
            }
            for (at, &place) in places[..walkers.len()].iter().enumerate() {
                if let Node::Leaf(leaf) = &self.nodes[place] {
                    reached(group * WALKERS + at, leaf);
                }
            }
        }
    }
}

/// Moves the rows for which `goes_right` is false to the front, keeping their order, and counts them.
#[inline(always)]
pub(crate) fn partition(rows: &mut [u32], spare: &mut Vec<u32>, goes_right: impl Fn(u32) -> bool) -> usize {
    if spare.len() < rows.len() {
        spare.resize(rows.len(), 0);
    }
    let (mut left, mut right) = (0, 0);
    // Writing to both sides spares a branch that no processor could predict.
    for at in 0..rows.len() {
        let row = rows[at];
        let is_right = usize::from(goes_right(row));
        (rows[left], spare[right]) = (row, row);
        left += 1 - is_right;
        right += is_right;
    }
    rows[left..].copy_from_slice(&spare[..right]);
    left
}
