//! The steps of a grid that a series never has, such as weekends, nights or winters. They are not absent.

/// A cycle must pass so often before a step that it always lacks means anything.
const FEWEST_PASSES: f64 = 3.0;
/// Chance may leave this many steps of a cycle empty, on average.
const MOST_BY_CHANCE: f64 = 0.05;
/// A step stays closed if it has a row this much more seldom than the busiest, as on the odd Saturday.
const RARE: u32 = 50;

/// For each step of a cycle, and for its end, how many open steps come before it. Empty if all are open.
#[derive(Clone, Debug, Default)]
pub struct Closed(Vec<u32>);

impl Closed {
    /// The steps that every cycle of `length` lacks, beyond chance. `steps` are those within the units' spans.
    pub fn in_cycle(positions: &[f64], steps: f64, length: usize) -> Option<Self> {
        let passes = (positions.iter().copied().fold(0.0, f64::max) + 1.0).min(steps) / length as f64;
        if passes < FEWEST_PASSES {
            return None;
        }
        let counts = counts(positions, length);
        let busiest = counts.iter().copied().max()?;
        let closed = Self::of(counts.iter().map(|&count| count > busiest / RARE));
        let open = f64::from(closed.0[length]) / length as f64;
        let present = (f64::from(counts.iter().sum::<u32>()) / (steps * open)).min(1.0);
        (open < 1.0 && length as f64 * (1.0 - present).powf(passes.floor()) < MOST_BY_CHANCE).then_some(closed)
    }

    /// The weekends of a daily series, however short, if it has none. Monday is weekday 0.
    pub fn weekends(positions: &[f64], first_weekday: usize) -> Option<Self> {
        let is_open = |step: usize| (first_weekday + step) % 7 < 5;
        let has_none = counts(positions, 7).iter().enumerate().all(|(step, &count)| is_open(step) || count == 0);
        has_none.then(|| Self::of((0..7).map(is_open)))
    }

    fn of(is_open: impl Iterator<Item = bool>) -> Self {
        let sums = is_open.scan(0, |sum, is_open| {
            *sum += u32::from(is_open);
            Some(*sum)
        });
        Self([0].into_iter().chain(sums).collect())
    }

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    /// How many steps from 0 up to this one are open, without itself.
    pub fn open_before(&self, position: f64) -> f64 {
        let Some((&in_cycle, before)) = self.0.split_last() else { return position };
        let length = before.len() as f64;
        position.div_euclid(length) * f64::from(in_cycle) + f64::from(self.0[position.rem_euclid(length) as usize])
    }

    /// The open step that has `count` open ones before it.
    pub fn nth_open(&self, count: f64) -> f64 {
        let Some((&in_cycle, before)) = self.0.split_last() else { return count };
        let within = count.rem_euclid(in_cycle.into()) as u32;
        let step = self.0.partition_point(|&open| open <= within) - 1;
        count.div_euclid(in_cycle.into()) * before.len() as f64 + step as f64
    }
}

fn counts(positions: &[f64], length: usize) -> Vec<u32> {
    let mut counts = vec![0; length];
    positions.iter().filter(|it| !it.is_nan()).for_each(|&position| counts[position as usize % length] += 1);
    counts
}
