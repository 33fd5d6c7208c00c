//! One search at work: it compares its row with a block of donors at a time, and keeps the nearest.

use super::{LANES, Metric, Neighbour, Real, Search, Term};
use crate::simd::{Isa, Vector};

/// The vectors of donors that are compared at once.
const VECTORS: usize = 4;
/// More than the rounding of a product and a quotient.
const ROUNDING: f64 = 1e-6;

/// Some donors of a block, from lane `start`.
#[derive(Clone, Copy)]
struct Stretch<'a, F> {
    isa: Isa,
    block: &'a [[F; LANES]],
    start: usize,
}

pub(super) struct Scan<F> {
    pub search: Search,
    /// Each probe's value, weight and cost of absence.
    pub numbers: Vec<[F; 3]>,
    /// For each wanted column, its own probe if it has one, and a distance from which no donor counts.
    goals: Vec<(Option<usize>, F)>,
    pub found: Vec<Vec<Neighbour>>,
}

impl<F: Real> Scan<F> {
    pub fn new(search: Search) -> Self {
        let numbers = search.probes.iter().map(|probe| [probe.value, probe.weight, probe.absent].map(F::of)).collect();
        let own_probe = |column: usize| search.probes.iter().position(|probe| probe.column == column);
        let goals = search.wanted.iter().map(|&column| (own_probe(column), F::of(f64::INFINITY))).collect();
        Self { numbers, goals, found: vec![Vec::new(); search.wanted.len()], search }
    }

    pub fn probes_a_wanted_column(&self) -> bool {
        self.goals.iter().any(|goal| goal.0.is_some())
    }

    /// The distance past which no list takes a donor.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        self.goals.iter().map(|goal| goal.1.into()).fold(0.0, f64::max)
    }

    /// Whether any list would take such a donor.
    #[inline(always)]
    pub fn would_take(&self, donor: Neighbour, metric: Metric) -> bool {
        self.found.iter().any(|found| has_place(found, donor, metric))
    }

    /// Compares the row with a block. `IN_ORDER` promises that its donors come after all that were seen.
    #[inline(always)]
    pub fn visit<const IN_ORDER: bool>(
        &mut self,
        isa: Isa,
        block: &[[F; LANES]],
        donor_in: impl Fn(usize) -> Option<usize>,
        metric: Metric,
        costs: &mut [[F; LANES]],
    ) {
        for start in (0..LANES).step_by(VECTORS * F::Vector::LANES) {
            self.visit_stretch::<IN_ORDER>(Stretch { isa, block, start }, &donor_in, metric, costs);
        }
    }

    #[inline(always)]
    fn visit_stretch<const IN_ORDER: bool>(
        &mut self,
        stretch: Stretch<'_, F>,
        donor_in: impl Fn(usize) -> Option<usize>,
        metric: Metric,
        costs: &mut [[F; LANES]],
    ) {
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
            let mut totals = Totals { isa, sums: &mut sums, shared: &mut shared, costs, value, weight, absent };
            // With the term a constant in each arm, the inner loop has no branch.
            match probe.term {
                Term::Squared => totals.add(cells, Term::Squared),
                Term::Unequal => totals.add(cells, Term::Unequal),
                Term::Capped => totals.add(cells, Term::Capped),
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
                    let distance: f64 = distances[lane % LANES].into();
                    let Some(donor) = donor_in(start + lane).filter(|&donor| self.search.skip != Some(donor)) else {
                        continue;
                    };
                    let new = Neighbour { donor, distance: distance.max(0.0) };
                    if distance < goal.1.into() && (IN_ORDER || has_place(found, new, metric)) {
                        insert(found, new, metric);
                        goal.1 = F::of(limit::<IN_ORDER>(found, metric));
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
    weight: F::Vector,
    absent: F::Vector,
}

impl<F: Real> Totals<'_, F> {
    #[inline(always)]
    fn add(&mut self, cells: &[F], term: Term) {
        for at in 0..VECTORS {
            let step = F::Vector::load(self.isa, &cells[at * F::Vector::LANES..]) - self.value;
            let cost = term.cost::<F>(self.isa, step, self.weight);
            let is_known = cost.equal(cost);
            self.sums[at] = self.sums[at] + is_known.select(cost, self.absent);
            self.shared[at] = self.shared[at] + is_known.and(F::Vector::splat(self.isa, F::of(1.0)));
            cost.store(&mut self.costs[at * F::Vector::LANES..]);
        }
    }
}

#[inline(always)]
fn precedes(new: Neighbour, old: Neighbour, metric: Metric) -> bool {
    if new.donor < old.donor {
        new.distance <= old.distance + metric.tolerance
    } else {
        new.distance < old.distance - metric.tolerance
    }
}

#[inline(always)]
fn has_place(found: &[Neighbour], new: Neighbour, metric: Metric) -> bool {
    found.get(metric.neighbours - 1).is_none_or(|&last| precedes(new, last, metric))
}

#[inline(always)]
fn insert(found: &mut Vec<Neighbour>, new: Neighbour, metric: Metric) {
    if found.len() < metric.neighbours {
        found.push(new);
    }
    let mut at = found.len() - 1;
    while at > 0 && precedes(new, found[at - 1], metric) {
        found[at] = found[at - 1];
        at -= 1;
    }
    found[at] = new;
}

/// A distance from which no donor enters a list. Out of order, one that ties with the last still may.
#[inline(always)]
fn limit<const IN_ORDER: bool>(found: &[Neighbour], metric: Metric) -> f64 {
    match found.get(metric.neighbours - 1) {
        None => f64::INFINITY,
        Some(last) if IN_ORDER => last.distance - metric.tolerance,
        Some(last) => (last.distance + metric.tolerance) * (1.0 + ROUNDING) + f64::from(f32::MIN_POSITIVE),
    }
}
