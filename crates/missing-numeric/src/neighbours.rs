//! The one neighbour search. It is exact, holds no matrix of distances, and finds the donors for
//! all the columns of a row in one scan. Methods differ only in their [`Probe`]s and [`Metric`].

use std::ops::{Add, Div, Mul, Sub};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simd::vectorised;

/// Donors compared at once.
const LANES: usize = 32;
/// Searches that share a tile of donors while it is in the cache.
const BATCH: usize = 32;
const TILE_BYTES: usize = 96 * 1024;

/// `f64` where ties and peers' results must be met exactly, `f32` for twice the speed.
pub trait Real:
    Copy + PartialOrd + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The nearest value of this type.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn wide(self) -> f64;
    /// The absolute value.
    fn size(self) -> Self;
    /// Whether it is not NaN.
    fn is_known(self) -> bool;
}

macro_rules! real {
    ($($float:ty),*) => {$(
        impl Real for $float {
            #[inline(always)]
            fn of(value: f64) -> Self { value as Self }
            #[inline(always)]
            fn wide(self) -> f64 { self.into() }
            #[inline(always)]
            fn size(self) -> Self { self.abs() }
            #[inline(always)]
            fn is_known(self) -> bool { !self.is_nan() }
        }
    )*};
}
real!(f32, f64);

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
    /// A later donor must be nearer by this much to displace an earlier one.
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Donors<F> {
    rows: usize,
    width: usize,
    /// For each block of rows, each column's cells.
    blocks: Vec<[F; LANES]>,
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
        Self { rows, width, blocks: (0..rows.div_ceil(LANES) * width).map(lanes).collect() }
    }

    /// The number of donors.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One cell; NaN if the donor lacks it.
    pub fn cell(&self, row: usize, column: usize) -> f64 {
        self.blocks[row / LANES * self.width + column][row % LANES].wide()
    }

    /// Whether donors loaded from a file are whole, and have this many columns.
    pub fn has_width(&self, width: usize) -> bool {
        self.width == width
            && self.rows.div_ceil(LANES).checked_mul(width) == Some(self.blocks.len())
            && (width > 0 || self.rows == 0)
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
        let tile_blocks = (TILE_BYTES / (self.width * size_of::<[F; LANES]>())).max(1);
        let most_probes = scans.iter().map(|scan| scan.search.probes.len()).max().unwrap_or(0);
        let mut costs = vec![[F::of(0.0); LANES]; most_probes];
        vectorised(
            #[inline(always)]
            || {
                for (tile_at, tile) in self.blocks.chunks(tile_blocks * self.width).enumerate() {
                    for scan in scans.iter_mut().filter(|scan| !scan.found.is_empty()) {
                        for (at, block) in tile.chunks_exact(self.width).enumerate() {
                            scan.visit(block, (tile_at * tile_blocks + at) * LANES, self.rows, metric, &mut costs);
                        }
                    }
                }
            },
        );
    }
}

/// A search under way.
struct Scan<F> {
    search: Search,
    /// Each probe's value, weight and cost of absence.
    numbers: Vec<[F; 3]>,
    /// For each wanted column, its own probe if it has one, and the distance to beat.
    goals: Vec<(Option<usize>, F)>,
    found: Vec<Vec<Neighbour>>,
}

impl<F: Real> Scan<F> {
    fn new(search: Search) -> Self {
        let numbers = search.probes.iter().map(|probe| [probe.value, probe.weight, probe.absent].map(F::of)).collect();
        let own_probe = |column: usize| search.probes.iter().position(|probe| probe.column == column);
        let goals = search.wanted.iter().map(|&column| (own_probe(column), F::of(f64::INFINITY))).collect();
        Self { numbers, goals, found: vec![Vec::new(); search.wanted.len()], search }
    }

    #[inline(always)]
    fn visit(&mut self, block: &[[F; LANES]], first: usize, rows: usize, metric: Metric, costs: &mut [[F; LANES]]) {
        let (zero, one) = (F::of(0.0), F::of(1.0));
        let (mut sums, mut shared) = ([F::of(metric.offset); LANES], [zero; LANES]);
        for ((probe, &[value, weight, absent]), costs) in self.search.probes.iter().zip(&self.numbers).zip(&mut *costs)
        {
            let cells = &block[probe.column];
            let mut totals = Totals { sums: &mut sums, shared: &mut shared, costs, absent };
            match probe.term {
                Term::Squared => totals.add(cells, |cell| (cell - value) * (cell - value) * weight),
                Term::Unequal => totals.add(cells, |cell| {
                    if cell == value {
                        zero
                    } else if cell.is_known() {
                        weight
                    } else {
                        cell
                    }
                }),
                Term::Capped => totals.add(cells, |cell| {
                    let cost = (cell - value).size() * weight;
                    if cost > one { one } else { cost }
                }),
            }
        }
        let (divisors, own_divisors) = if metric.per_shared_cell {
            (shared, lanes(|lane| shared[lane] - one))
        } else {
            ([one; LANES], [one; LANES])
        };
        for ((goal, found), &column) in self.goals.iter_mut().zip(&mut self.found).zip(&self.search.wanted) {
            // Either way a donor that lacks the column gets NaN, which beats nothing.
            let (sums, divisors) = match goal.0 {
                Some(probe) => (lanes(|lane| sums[lane] - costs[probe][lane]), &own_divisors),
                None => (lanes(|lane| sums[lane] + block[column][lane] * zero), &divisors),
            };
            let mut nearer = 0u32;
            for lane in 0..LANES {
                nearer |= u32::from(sums[lane] < goal.1 * divisors[lane]) << lane;
            }
            while nearer != 0 {
                let lane = nearer.trailing_zeros() as usize;
                nearer &= nearer - 1;
                let (donor, distance) = (first + lane, sums[lane] / divisors[lane]);
                if distance < goal.1 && divisors[lane] > zero && donor < rows && self.search.skip != Some(donor) {
                    goal.1 = F::of(insert(found, Neighbour { donor, distance: distance.wide().max(0.0) }, metric));
                }
            }
        }
    }
}

struct Totals<'a, F> {
    sums: &'a mut [F; LANES],
    shared: &'a mut [F; LANES],
    costs: &'a mut [F; LANES],
    absent: F,
}

impl<F: Real> Totals<'_, F> {
    /// Adds one column; `cost_of` passes NaN on.
    #[inline(always)]
    fn add(&mut self, cells: &[F; LANES], cost_of: impl Fn(F) -> F) {
        let costs = lanes(|lane| cost_of(cells[lane]));
        *self.sums = lanes(|lane| self.sums[lane] + if costs[lane].is_known() { costs[lane] } else { self.absent });
        *self.shared = lanes(|lane| self.shared[lane] + if costs[lane].is_known() { F::of(1.0) } else { F::of(0.0) });
        *self.costs = costs;
    }
}

#[inline(always)]
fn lanes<F: Real>(value: impl Fn(usize) -> F) -> [F; LANES] {
    let mut result = [F::of(0.0); LANES];
    for (lane, slot) in result.iter_mut().enumerate() {
        *slot = value(lane);
    }
    result
}

/// Puts a donor in its place, and returns the distance that the next one must beat.
#[inline(always)]
fn insert(found: &mut Vec<Neighbour>, new: Neighbour, metric: Metric) -> f64 {
    if found.len() < metric.neighbours {
        found.push(new);
    }
    let mut at = found.len() - 1;
    while at > 0 && new.distance < found[at - 1].distance - metric.tolerance {
        found[at] = found[at - 1];
        at -= 1;
    }
    found[at] = new;
    if found.len() < metric.neighbours { f64::INFINITY } else { found[found.len() - 1].distance - metric.tolerance }
}
