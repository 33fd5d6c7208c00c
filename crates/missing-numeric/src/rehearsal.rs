//! Hides known cells as the real gaps lie, so that a method can be scored on gaps like those that it fills.
//!
//! A known cell has its neighbours and twins in view, while a real gap often lacks them. So each unit takes
//! the gaps of another of about its size, and a series takes its own, moved in time. That keeps the lengths of
//! runs, lost ends, wholly lost units, and which columns fail together.

use missing_core::{Result, Run, State, Table};

use crate::folds::shuffled;

/// A column with fewer known cells has none to spare.
const FEWEST_KNOWN: usize = 12;
/// Where more of a column is missing, only some runs are taken, so that it is not much emptier than it is.
const MOST_SHARE: f64 = 0.25;
/// A unit takes the gaps of one that is at most this many times as long, or as short.
const MOST_STRETCH: usize = 3;
/// Among fewer units, one that loses a period in step with another is left with no witness of it.
const FEWEST_UNITS_IN_STEP: usize = 10;
/// Rounds are added until each column has this many runs, while all of them together have so many cells.
const RUNS_WANTED: usize = 150;
const CELLS_IN_ALL_ROUNDS: usize = 200_000;
const MOST_ROUNDS: usize = 6;
/// A round that hides nothing is passed over, so many times at most.
pub const MOST_TRIES: usize = 40;
const FEWEST_TRIES: usize = 6;
const CELLS_IN_ALL_TRIES: usize = 40_000_000;

/// The known cells of one column that a round hides.
#[derive(Clone, Debug, Default)]
pub struct Hidden {
    /// The rows, one run after another.
    pub rows: Vec<usize>,
    /// How many runs they make.
    pub runs: usize,
}

/// For each column of a table, its hidden cells.
#[derive(Clone, Debug)]
pub struct Round(pub Vec<Hidden>);

impl Round {
    /// The table without these cells.
    pub fn table(&self, table: &Table) -> Result<Table> {
        table.hiding(self.0.iter().map(|hidden| hidden.rows.as_slice()).enumerate())
    }
}

/// The rounds that score the columns whose gaps lie together.
#[derive(Clone, Debug, Default)]
pub struct Rehearsal {
    /// Those columns, rising.
    pub columns: Vec<usize>,
    /// None, if known cells are fair stand-ins for the gaps of every column.
    pub rounds: Vec<Round>,
}

impl Rehearsal {
    /// The columns to fill for which known cells are no fair stand-ins.
    pub fn columns_in_need(table: &Table) -> Vec<usize> {
        let mut columns = table.features_with_gaps();
        columns.retain(|&at| table.column(at).count(State::Known) >= FEWEST_KNOWN);
        columns.retain(|&at| table.structure().is_some_and(|structure| structure.gaps_cluster(table.column(at))));
        columns
    }

    /// Plans the rounds of a table.
    pub fn of(table: &Table, run: &Run) -> Self {
        let mut columns = Self::columns_in_need(table);
        if columns.is_empty() {
            return Self::default();
        }
        let cells = table.height() * table.predictors().len();
        let most = (CELLS_IN_ALL_ROUNDS / cells).clamp(1, MOST_ROUNDS);
        let (mover, mut rounds) = (GapMover::new(table, run), Vec::<Round>::new());
        let runs = |rounds: &[Round], at: usize| rounds.iter().map(|round| round.0[at].runs).sum::<usize>();
        for index in 0..(CELLS_IN_ALL_TRIES / cells).clamp(FEWEST_TRIES, MOST_TRIES) {
            let fewest = columns.iter().map(|&at| runs(&rounds, at)).min().unwrap_or(0);
            // A column that no round has reached may have some beyond the budget.
            if fewest >= RUNS_WANTED || rounds.len() >= if fewest == 0 { most + 2 } else { most } {
                break;
            }
            let (round, wanted) = (mover.round(index), if rounds.len() < most { RUNS_WANTED } else { 1 });
            if columns.iter().any(|&at| round.0[at].runs > 0 && runs(&rounds, at) < wanted) {
                rounds.push(round);
            }
        }
        columns.retain(|&at| runs(&rounds, at) > 0);
        Self { columns, rounds }
    }
}

/// Moves a table's gaps onto its known cells. Without a structure, each row is a unit.
pub struct GapMover<'a> {
    /// For each column, its cells; none if it has no gaps to move.
    columns: Vec<&'a [State]>,
    /// By rising length, and else in random order.
    units: Vec<Vec<u32>>,
    has_time: bool,
    most_share: f64,
    run: Run,
}

impl<'a> GapMover<'a> {
    /// Prepares for any number of rounds.
    pub fn new(table: &'a Table, run: &Run) -> Self {
        let units = match table.structure() {
            Some(structure) => structure.sequences().map(<[u32]>::to_vec).collect(),
            None => (0..table.height() as u32).map(|row| vec![row]).collect(),
        };
        let mut columns = vec![&[][..]; table.columns().len()];
        table.features_with_gaps().into_iter().for_each(|at| columns[at] = table.column(at).states());
        Self::within(units, table.structure().is_some_and(|structure| structure.time.is_some()), columns, run)
    }

    /// The same for the rows of some units, and the states of some columns. One without gaps may be empty.
    pub fn within(mut units: Vec<Vec<u32>>, has_time: bool, columns: Vec<&'a [State]>, run: &Run) -> Self {
        let order = shuffled(units.len(), &mut run.stream("rehearsal", 0));
        let mut units: Vec<Vec<u32>> = order.into_iter().map(|at| std::mem::take(&mut units[at])).collect();
        units.sort_by_key(Vec::len);
        Self { columns, units, has_time, most_share: MOST_SHARE, run: run.clone() }
    }

    /// Takes only some runs of a column that lacks more than this share.
    pub fn thinned_to(self, most_share: f64) -> Self {
        Self { most_share, ..self }
    }

    /// Each column that has gaps, with their number and that of its known cells.
    fn gapped(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let counted = |(at, states): (usize, &&[State])| {
            let gaps = states.iter().filter(|state| state.is_gap()).count();
            (gaps > 0).then(|| (at, gaps, states.iter().filter(|&&state| state == State::Known).count()))
        };
        self.columns.iter().enumerate().filter_map(counted)
    }

    /// The round with this index. It hides at most half of a column's known cells.
    pub fn round(&self, index: usize) -> Round {
        let run = self.run.unit("rehearsal", index);
        if !self.has_time || self.units.len() >= FEWEST_UNITS_IN_STEP {
            let round = self.moved(index, 0.0, &run);
            // Gaps that all units have at one time land on themselves.
            let falls_short = |&(at, gaps, known): &(usize, usize, usize)| {
                let expected = (gaps as f64 / self.columns[at].len() as f64).min(self.most_share) * known as f64;
                (round.0[at].rows.len() as f64) < expected / 4.0
            };
            let gapped = Vec::from_iter(self.gapped());
            let short = gapped.iter().filter(|column| falls_short(column)).count();
            // Where only some columns do, the two ways take turns.
            if !self.has_time || short == 0 || (short < gapped.len() && index.is_multiple_of(2)) {
                return round;
            }
        }
        // Steps of the golden ratio spread any number of shifts evenly.
        self.moved(index, (uniform(&self.run, 0) + 0.618_034 * index as f64).fract() * 0.9 + 0.05, &run)
    }

    fn moved(&self, index: usize, shift: f64, run: &Run) -> Round {
        let count = self.units.len();
        let offset = 1 + index % count.saturating_sub(1).max(1);
        let donor_of = |at: usize| {
            let own = self.units[at].len();
            let is_alike =
                |other: &usize| own.max(self.units[*other].len()) <= MOST_STRETCH * own.min(self.units[*other].len());
            [(at + offset) % count, (at + count - offset % count) % count].into_iter().find(is_alike).unwrap_or(at)
        };
        // In the order of their lengths, a cut at some count would keep the short units alone.
        let pairs: Vec<(usize, usize)> =
            shuffled(count, &mut run.stream("units", 0)).into_iter().map(|at| (at, donor_of(at))).collect();
        let mut round = Round(vec![Hidden::default(); self.columns.len()]);
        for (at, gaps, known) in self.gapped() {
            let (states, hidden, most) = (self.columns[at], &mut round.0[at], known / 2);
            let kept = self.most_share * states.len() as f64 / gaps as f64;
            for (own, donor) in pairs.iter().map(|pair| (&self.units[pair.0], &self.units[pair.1])) {
                let start = (shift * donor.len() as f64) as usize;
                // For the run at hand, whether it is kept and whether it is yet to be counted.
                let mut current: Option<(bool, bool)> = None;
                for (place, row) in own.iter().map(|&row| row as usize).enumerate() {
                    if !states[donor[(start + (2 * place + 1) * donor.len() / (2 * own.len())) % donor.len()] as usize]
                        .is_gap()
                    {
                        current = None;
                        continue;
                    }
                    // Columns that fail together draw the same number.
                    let (is_kept, is_new) = current.get_or_insert_with(|| (uniform(run, row) < kept, true));
                    if *is_kept && states[row] == State::Known && hidden.rows.len() < most {
                        hidden.rows.push(row);
                        hidden.runs += usize::from(std::mem::take(is_new));
                    }
                }
            }
        }
        round
    }
}

/// A number from 0 to 1 that depends on the run and the index alone.
fn uniform(run: &Run, index: usize) -> f64 {
    (run.unit("", index).seed() >> 11) as f64 / (1u64 << 53) as f64
}
