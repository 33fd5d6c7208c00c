//! The one neighbour search. It is exact, holds no matrix of distances, and finds the donors for
//! all the columns of a row in one scan. Methods differ only in their [`Probe`]s and [`Metric`].

mod index;
mod scan;
mod stored;

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::simd::{F32x8, F64x4, Isa, Vector, vectorised_with};
use index::Index;
use scan::Scan;

/// Donors stored together.
const LANES: usize = 32;
/// Searches that share a tile of donors while it is in the cache.
const BATCH: usize = 32;
const TILE_BYTES: usize = 96 * 1024;
/// An index pays from so many donors with up to so many columns.
const INDEXED_SHAPES: [(usize, usize); 2] = [(8_192, 12), (65_536, 24)];

/// `f64` where ties and peers' results must be met exactly, `f32` for twice the speed.
pub trait Real: missing_core::packed::Packed + Copy + Send + Sync + Into<f64> {
    /// A vector of this type.
    type Vector: Vector<Lane = Self>;

    /// The nearest value of this type.
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    type Vector = F32x8;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    type Vector = F64x4;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

/// What a difference in one column costs, before its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// Its square.
    Squared,
    /// Its size times the weight, but 1 at most.
    Capped,
    /// 1 unless the values are equal.
    Unequal,
}

impl Term {
    /// The cost of each difference. NaN, from a donor that lacks the cell, stays NaN.
    #[inline(always)]
    fn cost<F: Real>(self, isa: Isa, step: F::Vector, weight: F::Vector) -> F::Vector {
        let zero = F::Vector::splat(isa, F::of(0.0));
        match self {
            Self::Squared => step * step * weight,
            Self::Unequal => step.equal(zero).and_not(step * zero + weight),
            Self::Capped => F::Vector::splat(isa, F::of(1.0)).min(step.max(zero - step) * weight),
        }
    }
}

/// One known cell of the row whose neighbours are sought.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// The donors' column.
    pub column: usize,
    /// The cell.
    pub value: f64,
    /// How a difference is measured.
    pub term: Term,
    /// The factor on that.
    pub weight: f64,
    /// The whole cost when the donor lacks the cell.
    pub absent: f64,
}

/// One row's search.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The cells to compare, summed in this order.
    pub probes: Vec<Probe>,
    /// The columns to find donors for. A donor must know the column, and a probe on that same
    /// column is left out of its distance.
    pub wanted: Vec<usize>,
    /// A donor to pass over: the row itself.
    pub skip: Option<usize>,
}

/// How costs become a distance, and how many donors are kept.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    /// The number of neighbours.
    pub neighbours: usize,
    /// Added to the sum of costs.
    pub offset: f64,
    /// Divides by the number of cells that both rows know; a donor that shares none is no donor.
    pub per_shared_cell: bool,
    /// Distances this close are a tie.
    pub tolerance: f64,
}

impl Metric {
    /// The plain sum of costs.
    pub fn sum(neighbours: usize) -> Self {
        Self { neighbours, offset: 0.0, per_shared_cell: false, tolerance: 0.0 }
    }
}

/// A donor that was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its row among the donors.
    pub donor: usize,
    /// Its distance by the metric.
    pub distance: f64,
}

/// Rows to search, with NaN for what they lack, stored so that many are compared at once.
#[derive(Clone, Debug)]
pub struct Donors<F> {
    rows: usize,
    width: usize,
    /// For each block of rows, each column's cells.
    blocks: Vec<[F; LANES]>,
    index: OnceLock<Index<F>>,
}

impl<F: Real> Donors<F> {
    /// Donors whose cells are `cell(row, column)`.
    pub fn new(rows: usize, width: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let lanes = |at: usize| {
            let first = at / width * LANES;
            std::array::from_fn(|lane| {
                F::of(if first + lane < rows { cell(first + lane, at % width) } else { f64::NAN })
            })
        };
        Self { rows, width, blocks: (0..rows.div_ceil(LANES) * width).map(lanes).collect(), index: OnceLock::new() }
    }

    /// The number of donors.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One cell; NaN if the donor lacks it.
    pub fn cell(&self, row: usize, column: usize) -> f64 {
        self.blocks[row / LANES * self.width + column][row % LANES].into()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Runs `count` searches in parallel. `use_found(index, search, lists)` gets, for each wanted
    /// column, the donors by rising distance; a tie goes to the earlier donor.
    pub fn search_each<T: Send>(
        &self,
        count: usize,
        metric: Metric,
        search: impl Fn(usize) -> Search + Sync,
        use_found: impl Fn(usize, &Search, &[Vec<Neighbour>]) -> T + Sync,
    ) -> Vec<T> {
        let batch = |first: usize| {
            let mut scans: Vec<Scan<F>> = (first..count.min(first + BATCH)).map(|at| Scan::new(search(at))).collect();
            self.scan(&mut scans, metric);
            scans.iter().zip(first..).map(|(scan, at)| use_found(at, &scan.search, &scan.found)).collect::<Vec<T>>()
        };
        if count <= BATCH {
            return batch(0);
        }
        (0..count.div_ceil(BATCH)).into_par_iter().flat_map_iter(|at| batch(at * BATCH)).collect()
    }

    fn scan(&self, scans: &mut [Scan<F>], metric: Metric) {
        if self.width == 0 || metric.neighbours == 0 {
            return;
        }
        let most_probes = scans.iter().map(|scan| scan.search.probes.len()).max().unwrap_or(0);
        let mut costs = vec![[F::of(0.0); LANES]; most_probes];
        let has_index = INDEXED_SHAPES.iter().any(|&(rows, width)| self.rows >= rows && self.width <= width);
        let (indexed, mut plain): (Vec<_>, Vec<_>) = scans
            .iter_mut()
            .filter(|scan| !scan.found.is_empty())
            .partition(|scan| has_index && !scan.probes_a_wanted_column());
        for scan in indexed {
            self.index.get_or_init(|| Index::new(self)).search(scan, metric, &mut costs);
        }
        let tile_blocks = (TILE_BYTES / (self.width * size_of::<[F; LANES]>())).max(1);
        vectorised_with(
            #[inline(always)]
            |isa| {
                for (tile_at, tile) in self.blocks.chunks(tile_blocks * self.width).enumerate() {
                    for scan in &mut plain {
                        for (at, block) in tile.chunks_exact(self.width).enumerate() {
                            let first = (tile_at * tile_blocks + at) * LANES;
                            let donor_in = |lane: usize| Some(first + lane).filter(|&donor| donor < self.rows);
                            scan.visit::<true>(isa, block, donor_in, metric, &mut costs);
                        }
                    }
                }
            },
        );
    }
}
