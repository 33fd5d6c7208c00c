//! The one neighbour search. It is exact, holds no matrix of distances, and finds the donors for
//! all the columns of a row in one scan. Methods differ only in their [`Probe`]s and [`Metric`].

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simd::{F32x8, F64x4, Isa, Vector, vectorised_with};

/// Donors stored together, and the vectors of them that are compared at once.
const LANES: usize = 32;
const VECTORS: usize = 4;
/// Searches that share a tile of donors while it is in the cache.
const BATCH: usize = 32;
const TILE_BYTES: usize = 96 * 1024;

/// `f64` where ties and peers' results must be met exactly, `f32` for twice the speed.
pub trait Real: Copy + Send + Sync + Into<f64> {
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
        self.blocks[row / LANES * self.width + column][row % LANES].into()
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
        vectorised_with(
            #[inline(always)]
            |isa| {
                for (tile_at, tile) in self.blocks.chunks(tile_blocks * self.width).enumerate() {
                    for scan in scans.iter_mut().filter(|scan| !scan.found.is_empty()) {
                        for (at, block) in tile.chunks_exact(self.width).enumerate() {
                            let first = (tile_at * tile_blocks + at) * LANES;
                            for start in (0..LANES).step_by(VECTORS * F::Vector::LANES) {
                                scan.visit(Stretch { isa, block, start }, first..self.rows, metric, &mut costs);
                            }
                        }
                    }
                }
            },
        );
    }
}

/// Some donors of a block, from lane `start`.
#[derive(Clone, Copy)]
struct Stretch<'a, F> {
    isa: Isa,
    block: &'a [[F; LANES]],
    start: usize,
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

    /// Compares the row with a stretch of the block that starts at `donors.start`.
    #[inline(always)]
    fn visit(&mut self, stretch: Stretch<'_, F>, donors: Range<usize>, metric: Metric, costs: &mut [[F; LANES]]) {
        let (Stretch { isa, block, start }, width) = (stretch, F::Vector::LANES);
        let (zero, one) = (F::Vector::splat(isa, F::of(0.0)), F::Vector::splat(isa, F::of(1.0)));
        let (mut sums, mut shared) = ([F::Vector::splat(isa, F::of(metric.offset)); VECTORS], [zero; VECTORS]);
        for ((probe, numbers), costs) in self.search.probes.iter().zip(&self.numbers).zip(&mut *costs) {
            let cells = &block[probe.column][start..][..VECTORS * width];
            let (value, weight, absent) = (
                F::Vector::splat(isa, numbers[0]),
                F::Vector::splat(isa, numbers[1]),
                F::Vector::splat(isa, numbers[2]),
            );
            let mut totals = Totals { isa, sums: &mut sums, shared: &mut shared, costs, value, absent };
            match probe.term {
                Term::Squared => totals.add(
                    cells,
                    #[inline(always)]
                    |step| step * step * weight,
                ),
                Term::Unequal => totals.add(
                    cells,
                    #[inline(always)]
                    |step| step.equal(zero).and_not(step * zero + weight),
                ),
                Term::Capped => totals.add(
                    cells,
                    #[inline(always)]
                    |step| one.min(step.max(zero - step) * weight),
                ),
            }
        }
        // Arithmetic in place of a choice between vectors keeps them in registers.
        let counts = F::Vector::splat(isa, F::of(f64::from(metric.per_shared_cell)));
        for shared in &mut shared {
            *shared = *shared * counts + (one - counts);
        }
        for ((goal, found), &column) in self.goals.iter_mut().zip(&mut self.found).zip(&self.search.wanted) {
            // Taking out the column's own cost, or none of its cell, gives NaN to a donor that lacks it.
            let (own, is_own) = goal.0.map_or((&block[column][start..], 0.0), |probe| (&costs[probe][..], 1.0));
            let (own, is_own, to_beat) =
                (&own[..VECTORS * width], F::Vector::splat(isa, F::of(is_own)), F::Vector::splat(isa, goal.1));
            let (mut totals, mut divisors, mut nearer) = (sums, shared, 0);
            for at in 0..VECTORS {
                totals[at] = totals[at] - F::Vector::load(isa, &own[at * width..]) * is_own;
                divisors[at] = divisors[at] - is_own * counts;
                nearer |= totals[at].less(to_beat * divisors[at]).bits() << (at * width);
            }
            if nearer != 0 {
                let mut distances = [F::of(0.0); LANES];
                for at in 0..VECTORS {
                    zero.less(divisors[at])
                        .select(totals[at] / divisors[at], to_beat)
                        .store(&mut distances[at * width..]);
                }
                while nearer != 0 {
                    let lane = nearer.trailing_zeros() as usize;
                    nearer &= nearer - 1;
                    let (donor, distance): (usize, f64) = (donors.start + start + lane, distances[lane % LANES].into());
                    if distance < goal.1.into() && donor < donors.end && self.search.skip != Some(donor) {
                        goal.1 = F::of(insert(found, Neighbour { donor, distance: distance.max(0.0) }, metric));
                    }
                }
            }
        }
    }
}

/// The running sums of a stretch, while one probe is added to them.
struct Totals<'a, F: Real> {
    isa: Isa,
    sums: &'a mut [F::Vector; VECTORS],
    shared: &'a mut [F::Vector; VECTORS],
    costs: &'a mut [F; LANES],
    value: F::Vector,
    absent: F::Vector,
}

impl<F: Real> Totals<'_, F> {
    /// `cost_of` a difference must pass on the NaN of a donor that lacks the cell.
    #[inline(always)]
    fn add(&mut self, cells: &[F], cost_of: impl Fn(F::Vector) -> F::Vector) {
        for at in 0..VECTORS {
            let cost = cost_of(F::Vector::load(self.isa, &cells[at * F::Vector::LANES..]) - self.value);
            let is_known = cost.equal(cost);
            self.sums[at] = self.sums[at] + is_known.select(cost, self.absent);
            self.shared[at] = self.shared[at] + is_known.and(F::Vector::splat(self.isa, F::of(1.0)));
            cost.store(&mut self.costs[at * F::Vector::LANES..]);
        }
    }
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
