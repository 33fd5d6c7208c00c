//! Restores the lost times of a regular series, where the grid leaves no choice.

use foldhash::HashMap;

use super::spelling::TimeWriter;
use super::{Clock, Structure};
use crate::{Patch, Table};

/// One row in so many may break the order of a sorted file, as when the clocks go back.
pub(super) const ROWS_A_BREAK: usize = 50;

/// Rows with their restored times.
type Times = Vec<(usize, f64)>;

impl Table {
    /// The cells of the time that are gaps and that its grid decides: see "Absent steps" in the manual.
    pub fn lost_times(&self) -> Vec<Patch> {
        let restored = |structure: &Structure| {
            let clock = structure.clock().filter(|clock| clock.keeps_grid() && !structure.repeated_rows)?;
            let mut writer = TimeWriter::new(self, clock.time());
            for (row, time) in restored(self, structure, clock) {
                writer.write_into_gaps(row, time);
            }
            Some(writer.finish())
        };
        self.structure().and_then(restored).unwrap_or_default()
    }
}

fn restored(table: &Table, structure: &Structure, clock: &Clock) -> Times {
    let key = |row: usize| structure.keys.key(table, row);
    let mut lost: HashMap<u64, Vec<usize>> = HashMap::default();
    for row in (0..table.height()).filter(|&row| clock.time().of(row).is_none()) {
        key(row).into_iter().for_each(|key| lost.entry(key).or_default().push(row));
    }
    if lost.is_empty() {
        return Vec::new();
    }
    let (mut inner, mut outer, mut absent) = (Vec::new(), Vec::new(), 0);
    for rows in structure.sequences() {
        let lost = key(rows[0] as usize).and_then(|key| lost.get(&key)).map_or(&[][..], Vec::as_slice);
        let unit = Unit { clock, rows, lost };
        absent += unit.pairs().map(|(row, next)| clock.steps_between(row, next)).fold(0, usize::saturating_add) as u128;
        if lost.is_empty()
            || rows.len() < 2
            || !unit.nearly_always(|row, next| clock.position(row) < clock.position(next))
        {
            continue;
        }
        if unit.nearly_always(|row, next| row < next) || unit.nearly_always(|row, next| row > next) {
            inner.extend(unit.between_neighbours());
            outer.extend(unit.at_the_ends());
        } else {
            inner.extend(unit.in_the_only_free_step());
        }
    }
    // Only in a table that skips no step must a row at an end be the next one.
    if absent == inner.len() as u128 {
        inner.extend(outer);
    }
    inner
}

struct Unit<'a> {
    clock: &'a Clock,
    /// The rows whose time is known, in its order.
    rows: &'a [u32],
    /// The others, in the file's order.
    lost: &'a [usize],
}

impl Unit<'_> {
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.windows(2).map(|pair| (pair[0] as usize, pair[1] as usize))
    }

    fn nearly_always(&self, holds: impl Fn(usize, usize) -> bool) -> bool {
        self.pairs().filter(|&(row, next)| !holds(row, next)).count() <= self.rows.len() / ROWS_A_BREAK
    }

    /// The lost rows that lie between two places in the file, from the first of them on.
    fn lost_between(&self, from: isize, to: isize) -> Vec<usize> {
        let below = |place: isize| self.lost.partition_point(|&row| (row as isize) < place);
        let rows = self.lost[below(from.min(to))..below(from.max(to))].iter().copied();
        if from < to { rows.collect() } else { rows.rev().collect() }
    }

    fn between_neighbours(&self) -> Times {
        let mut in_file = self.rows.to_vec();
        in_file.sort_unstable();
        let place = |row: usize| in_file.partition_point(|&other| (other as usize) < row);
        let mut times = Vec::new();
        for (row, next) in self.pairs().filter(|&(row, next)| self.clock.steps_between(row, next) > 0) {
            let lost = self.lost_between(row as isize, next as isize);
            if lost.len() == self.clock.steps_between(row, next) && place(row).abs_diff(place(next)) == 1 {
                times.extend(lost.into_iter().zip(self.clock.times_between(row, next)));
            }
        }
        times
    }

    fn at_the_ends(&self) -> Times {
        let (first, last) = (self.rows[0] as usize, self.rows[self.rows.len() - 1] as usize);
        let beyond = |end: usize, other: usize, direction: f64| {
            let is_outermost = self.rows.iter().all(|&row| (row as usize).cmp(&end) != end.cmp(&other));
            let lost = self.lost_between(end as isize, if end < other { -1 } else { isize::MAX });
            let time = move |(at, row)| (row, self.clock.time_beyond(end, other, direction * (at + 1) as f64));
            lost.into_iter().enumerate().filter(move |_| is_outermost).map(time)
        };
        beyond(first, last, -1.0).chain(beyond(last, first, 1.0)).collect()
    }

    fn in_the_only_free_step(&self) -> Option<(usize, f64)> {
        let mut free = self.pairs().flat_map(|(row, next)| self.clock.times_between(row, next));
        match (self.lost, free.next(), free.next()) {
            (&[row], Some(time), None) => Some((row, time)),
            _ => None,
        }
    }
}
