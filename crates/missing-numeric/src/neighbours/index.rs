//! Donors sorted into small boxes, so that a search can pass over the boxes that are too far away.
//!
//! A box's bound is summed in the order of a distance, from terms that are no greater. Rounding
//! keeps that order, so the search stays exact.

use super::scan::Scan;
use super::{Donors, LANES, Metric, Neighbour, Real};
use crate::simd::{Isa, Vector, vectorised_with};
use crate::statistics::Moments;

/// The most donors in a group of blocks.
const GROUP: usize = 32 * LANES;
/// Boxes whose bounds are stored together.
const SIDE_BY_SIDE: usize = 8;
/// The donors that lack a column are set apart if they are this many. Left in, they weaken the bounds.
const FEWEST_APART: usize = LANES / 4;
/// The donors by which the column to divide is chosen.
const SAMPLE: usize = 32;

/// Groups of blocks of donors that are near one another.
#[derive(Clone, Debug)]
pub(super) struct Index<F> {
    boxes: Boxes<F>,
    groups: Vec<Group<F>>,
}

#[derive(Clone, Debug)]
struct Group<F> {
    boxes: Boxes<F>,
    /// For each block, its donors and each column's cells.
    blocks: Vec<(Vec<u32>, Donors<F>)>,
}

/// What is known of several sets of donors without reading them.
#[derive(Clone, Debug)]
struct Boxes<F> {
    earliest: Vec<u32>,
    /// For each run of boxes, each column's extent.
    extents: Vec<Vec<Extent<F>>>,
}

#[derive(Clone, Debug)]
struct Extent<F> {
    low: [F; SIDE_BY_SIDE],
    high: [F; SIDE_BY_SIDE],
    /// Infinite if every donor knows the column, else 0.
    sureness: [F; SIDE_BY_SIDE],
}

impl<F: Real> Index<F> {
    pub fn new(donors: &Donors<F>) -> Self {
        let divider = Divider::new(donors);
        let mut all: Vec<u32> = (0..donors.rows as u32).collect();
        let groups = divider.divide(&mut all, GROUP);
        let group = |members: &mut [u32]| {
            let blocks = divider.divide(members, LANES);
            let block = |members: &&mut [u32]| {
                let cell = |at: usize, column| donors.cell(members[at] as usize, column);
                (members.to_vec(), Donors::new(members.len(), donors.width, cell))
            };
            Group { boxes: Boxes::new(donors, &blocks), blocks: blocks.iter().map(block).collect() }
        };
        Self { boxes: Boxes::new(donors, &groups), groups: groups.into_iter().map(group).collect() }
    }

    /// Visits the nearest groups first, and within each the nearest blocks.
    pub fn search(&self, scan: &mut Scan<F>, metric: Metric, costs: &mut [[F; LANES]]) {
        let (mut groups, mut blocks) = (Vec::new(), Vec::new());
        vectorised_with(
            #[inline(always)]
            |isa| {
                self.boxes.rank(isa, scan, metric, &mut groups);
                for &(bound, group) in &groups {
                    if !scan.would_take(self.boxes.best_case(bound, group), metric) {
                        continue;
                    }
                    let group = &self.groups[group];
                    group.boxes.rank(isa, scan, metric, &mut blocks);
                    for &(bound, block) in &blocks {
                        if scan.would_take(group.boxes.best_case(bound, block), metric) {
                            let (members, cells) = &group.blocks[block];
                            let donor_in = |lane: usize| members.get(lane).map(|&donor| donor as usize);
                            scan.visit::<false>(isa, &cells.blocks, donor_in, metric, costs);
                        }
                    }
                }
            },
        );
    }
}

impl<F: Real> Boxes<F> {
    fn new(donors: &Donors<F>, sets: &[&mut [u32]]) -> Self {
        let extent = |run: &[&mut [u32]], column: usize| {
            let sides: [[f64; 3]; SIDE_BY_SIDE] = std::array::from_fn(|at| {
                let cells =
                    run.get(at).into_iter().flat_map(|set| &**set).map(|&row| donors.cell(row as usize, column));
                cells.fold([f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY], |[low, high, sureness], cell| {
                    [low.min(cell), high.max(cell), if cell.is_nan() { 0.0 } else { sureness }]
                })
            });
            let [low, high, sureness] = [0, 1, 2].map(|side| sides.map(|sides| F::of(sides[side])));
            Extent { low, high, sureness }
        };
        let extents = |run| (0..donors.width).map(|column| extent(run, column)).collect();
        Self {
            earliest: sets.iter().map(|set| set.iter().copied().min().unwrap_or(0)).collect(),
            extents: sets.chunks(SIDE_BY_SIDE).map(extents).collect(),
        }
    }

    /// No donor of a box is nearer or earlier than this.
    #[inline(always)]
    fn best_case(&self, bound: f64, at: usize) -> Neighbour {
        Neighbour { donor: self.earliest[at] as usize, distance: bound }
    }

    /// Lists the boxes within the scan's reach as `(least distance, box)`, nearest first.
    #[inline(always)]
    fn rank(&self, isa: Isa, scan: &Scan<F>, metric: Metric, ranked: &mut Vec<(f64, usize)>) {
        ranked.clear();
        let (reach, mut bounds) = (scan.reach(), [F::of(0.0); SIDE_BY_SIDE]);
        for (run, extents) in self.extents.iter().enumerate() {
            for start in (0..SIDE_BY_SIDE).step_by(F::Vector::LANES) {
                least_distances(isa, extents, start, scan, metric).store(&mut bounds[start..]);
            }
            let boxes = bounds.iter().map(|&bound| bound.into()).zip(run * SIDE_BY_SIDE..self.earliest.len());
            ranked.extend(boxes.filter(|&(bound, _)| bound <= reach));
        }
        ranked.sort_unstable_by_key(|&(bound, at)| (bound.to_bits(), at));
    }
}

/// The bounds of a vector of boxes, from lane `start`.
#[inline(always)]
fn least_distances<F: Real>(
    isa: Isa,
    extents: &[Extent<F>],
    start: usize,
    scan: &Scan<F>,
    metric: Metric,
) -> F::Vector {
    let (zero, one) = (F::Vector::splat(isa, F::of(0.0)), F::Vector::splat(isa, F::of(1.0)));
    let (mut sums, mut shared) = (F::Vector::splat(isa, F::of(metric.offset)), zero);
    for (probe, &[value, weight, absent]) in scan.search.probes.iter().zip(&scan.numbers) {
        let (extent, value) = (&extents[probe.column], F::Vector::splat(isa, value));
        let (low, high) = (F::Vector::load(isa, &extent.low[start..]), F::Vector::load(isa, &extent.high[start..]));
        let cost = probe.term.cost::<F>(isa, (low - value).max(value - high).max(zero), F::Vector::splat(isa, weight));
        sums = sums + cost.min(F::Vector::splat(isa, absent) + F::Vector::load(isa, &extent.sureness[start..]));
        shared = shared + high.less(low).and_not(one);
    }
    if metric.per_shared_cell { sums / shared } else { sums }
}

/// Halves sets of donors along the column in which they differ most.
struct Divider<'a, F> {
    donors: &'a Donors<F>,
    /// Each column's standard deviation.
    units: Vec<f64>,
}

impl<'a, F: Real> Divider<'a, F> {
    fn new(donors: &'a Donors<F>) -> Self {
        let unit = |column| deviation((0..donors.rows).map(|row| donors.cell(row, column))).max(f64::MIN_POSITIVE);
        Self { donors, units: (0..donors.width).map(unit).collect() }
    }

    fn divide<'m>(&self, members: &'m mut [u32], capacity: usize) -> Vec<&'m mut [u32]> {
        let (mut open, mut parts) = (vec![members], Vec::new());
        while let Some(members) = open.pop() {
            if members.len() <= capacity {
                parts.push(members);
            } else {
                let middle = self.arrange(members);
                let (first, second) = members.split_at_mut(middle);
                open.extend([second, first]);
            }
        }
        parts
    }

    /// Puts one part of the members first, and returns its size.
    fn arrange(&self, members: &mut [u32]) -> usize {
        let sample = || members.iter().step_by(members.len().div_ceil(SAMPLE));
        let spread =
            |column: usize| deviation(sample().map(|&row| self.donors.cell(row as usize, column))) / self.units[column];
        let widest = (0..self.donors.width).map(|column| (spread(column), column)).max_by(|a, b| a.0.total_cmp(&b.0));
        let column = widest.map_or(0, |widest| widest.1);
        // Gaps sort last.
        let key = |&row: &u32| (self.donors.cell(row as usize, column).min(f64::INFINITY), row);
        let mut keys: Vec<(f64, u32)> = members.iter().map(key).collect();
        let known = keys.iter().filter(|key| key.0 < f64::INFINITY).count();
        let middle = if known > 0 && keys.len() - known >= FEWEST_APART {
            known
        } else {
            keys.len().div_ceil(2 * LANES) * LANES
        };
        keys.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        members.iter_mut().zip(keys).for_each(|(member, key)| *member = key.1);
        middle
    }
}

fn deviation(cells: impl Iterator<Item = f64>) -> f64 {
    Moments::of(&cells.collect::<Vec<_>>()).map_or(0.0, |moments| moments.deviation())
}
