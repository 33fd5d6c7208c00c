//! Hides known cells in patterns like the table's own.

use missing_core::{Filled, Patch, Result, Revision, Run, State, Stream, Table};
use missing_numeric::folds::shuffled;
use missing_numeric::rehearsal::{GapMover, MOST_TRIES, Rehearsal, Round};
use missing_numeric::statistics::typical;
use rand::seq::IndexedRandom;

use super::completed;
use super::scope::Scope;

/// Each column loses this share of its known cells in a trial.
const SHARE: f64 = 0.1;
/// Other columns' patterns may take up to this many times as much with them.
const MOST_SHARES: usize = 2;

/// The table with some more gaps, whose values are known.
pub(super) struct Trial {
    /// Its codes and ranges were found afresh, so it holds no trace of the hidden cells.
    pub table: Table,
    /// For each scored column, the hidden rows.
    pub hidden: Vec<Vec<usize>>,
}

/// Copies the gaps of real rows of `whole` onto other rows. A column without gaps loses single cells.
pub(super) fn hide_like(whole: &Table, scope: &Scope, run: &Run) -> Result<Vec<Trial>> {
    let mut stream = run.stream("compare hiding", 0);
    let known = |&column: &usize| scope.table.column(column).count(State::Known);
    let mut dealer = Dealer {
        whole,
        scope,
        gap_rows: scope.scored.iter().map(|&column| whole.column(column).gap_rows()).collect(),
        quotas: scope.scored.iter().map(|column| (known(column) as f64 * SHARE).ceil() as usize).collect(),
        queue: shuffled(scope.table.height(), &mut stream),
        turn: 0,
        stream,
    };
    let clustered = Rehearsal::columns_in_need(&scope.table);
    let mover = (!clustered.is_empty()).then(|| GapMover::new(&scope.table, run));
    let has_cells =
        |round: &Round| 2 * clustered.iter().filter(|&&column| round.0[column].runs > 0).count() >= clustered.len();
    let mut rounds = mover
        .iter()
        .flat_map(|mover| (0..MOST_TRIES * scope.hiding_repeats).map(|index| mover.round(index)))
        .filter(has_cells);
    let trial = |_| {
        let mut hidden = dealer.deal();
        if let Some(Round(mut moved)) = rounds.next() {
            // A column that the round does not reach has its scattered cells.
            let rehearsed = scope.scored.iter().zip(&mut hidden).filter(|(column, _)| clustered.contains(column));
            for (&column, rows) in rehearsed {
                if moved[column].runs > 0 {
                    *rows = std::mem::take(&mut moved[column].rows);
                }
            }
        }
        let patch = |(&column, rows): (&usize, &Vec<usize>)| {
            Patch::new(&scope.table, column, rows.iter().map(|&row| (row, f64::NAN)))
        };
        let table = scope.table.revise(&Revision::patching(scope.scored.iter().zip(&hidden).map(patch).collect()))?;
        Ok(Trial { table, hidden })
    };
    (0..scope.hiding_repeats).map(trial).collect()
}

struct Dealer<'a> {
    whole: &'a Table,
    scope: &'a Scope,
    gap_rows: Vec<Vec<usize>>,
    quotas: Vec<usize>,
    /// Rows take turns, so that few get two patterns and the trials share few cells.
    queue: Vec<usize>,
    turn: usize,
    stream: Stream,
}

impl Dealer<'_> {
    fn deal(&mut self) -> Vec<Vec<usize>> {
        let (scored, height) = (&self.scope.scored, self.queue.len());
        let mut hidden: Vec<Vec<usize>> = vec![Vec::new(); scored.len()];
        let can_hide = |&column: &usize| {
            self.scope.table.column(column).states().iter().map(|&state| state == State::Known).collect()
        };
        let mut available: Vec<Vec<bool>> = scored.iter().map(can_hide).collect();
        // Rare gaps go first, since their patterns tend to take the common ones with them.
        let mut order: Vec<usize> = (0..scored.len()).collect();
        order.sort_by_key(|&at| self.gap_rows[at].len());
        for anchor in order {
            while hidden[anchor].len() < self.quotas[anchor] {
                let row = self.queue[self.turn % height];
                self.turn += 1;
                if self.turn.is_multiple_of(height) {
                    self.queue = shuffled(height, &mut self.stream);
                }
                if !available[anchor][row] {
                    continue;
                }
                let model = self.gap_rows[anchor].choose(&mut self.stream);
                for (at, &column) in scored.iter().enumerate() {
                    let goes =
                        at == anchor || model.is_some_and(|&model| self.whole.column(column).states()[model].is_gap());
                    if goes && available[at][row] && hidden[at].len() < MOST_SHARES * self.quotas[at] {
                        available[at][row] = false;
                        hidden[at].push(row);
                    }
                }
            }
        }
        hidden
    }
}

impl Trial {
    /// For each scored column, a method's guesses for the hidden cells, in the codes of the truth.
    pub fn guesses(&self, scope: &Scope, filled: &Filled) -> Vec<Vec<f64>> {
        let guesses = |(&column, rows): (&usize, &Vec<usize>)| {
            let values = completed(filled, column);
            self.in_true_codes(scope, column, rows.iter().map(|&row| values[row]))
        };
        scope.scored.iter().zip(&self.hidden).map(guesses).collect()
    }

    /// The mean or mode of the cells left in a scored column, once for each hidden cell. It is
    /// rounded like any fill.
    pub fn plain_guesses(&self, scope: &Scope, at: usize) -> Vec<f64> {
        let column = self.table.column(scope.scored[at]);
        let mean =
            column.spec().circle().map_or_else(|| typical(column), |it| Some(it.written(it.mean(column.values())?)));
        let guess = mean.map_or(f64::NAN, |guess| column.spec().grain.round(guess));
        self.in_true_codes(scope, scope.scored[at], self.hidden[at].iter().map(|_| guess))
    }

    fn in_true_codes(&self, scope: &Scope, column: usize, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let (own, truth) = (self.table.column(column), scope.table.column(column));
        if !truth.kind().is_label() {
            return values.collect();
        }
        let mut true_codes = vec![f64::NAN; own.levels().len()];
        own.known().for_each(|(row, code)| true_codes[code as usize] = truth.values()[row]);
        let unknown_label = truth.levels().len() as f64;
        values
            .map(
                |code| {
                    if code.is_nan() { code } else { true_codes.get(code as usize).copied().unwrap_or(unknown_label) }
                },
            )
            .collect()
    }
}
