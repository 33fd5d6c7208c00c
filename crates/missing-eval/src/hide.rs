//! Hides known cells by a stated mechanism, for experiments.

use std::str::FromStr;
use std::sync::OnceLock;

use missing_core::text::counted;
use missing_core::{Column, Error, Note, NoteKind, Patch, Result, Revision, Run, State, Stream, Table};
use missing_numeric::rehearsal::{GapMover, MOST_TRIES, Round};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use crate::association::{closest_quantity, varies};

/// The log odds of being hidden rise by this much from the lowest value to the highest.
const STEEPNESS: f64 = 4.0;

/// What decides which cells are hidden.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mechanism {
    /// Chance alone.
    #[default]
    Mcar,
    /// Another column, which keeps its cells: the higher it is, the likelier the gap.
    Mar,
    /// The cell's own value: the higher it is, the likelier the gap.
    Mnar,
    /// The highest values, without chance. Of equal values, the earlier rows.
    Top,
    /// The table's own gaps, moved to other times or units: runs stay runs, and columns fail together.
    Alike,
}

impl FromStr for Mechanism {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_lowercase().as_str() {
            "mcar" => Ok(Self::Mcar),
            "mar" => Ok(Self::Mar),
            "mnar" => Ok(Self::Mnar),
            "top" => Ok(Self::Top),
            "alike" => Ok(Self::Alike),
            _ => Err(Error::parameter("the mechanism", "mcar, mar, mnar, top or alike", name)),
        }
    }
}

/// How many cells of each column are hidden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// This share of its known cells, to the nearest whole number.
    Rate(f64),
    /// This many.
    Count(usize),
}

impl Default for Amount {
    fn default() -> Self {
        Self::Rate(0.1)
    }
}

/// The settings for hiding cells in each of [`Table::features`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hide {
    /// What decides which cells go.
    pub mechanism: Mechanism,
    /// How many go.
    pub amount: Amount,
    /// The column that drives [`Mechanism::Mar`]. By default, the most correlated of those that
    /// keep their cells.
    pub driver: Option<String>,
}

/// The cells to empty, and an account of them.
#[derive(Clone, Debug)]
pub struct Hidden {
    /// The change to the table.
    pub revision: Revision,
    /// The counts.
    pub report: HideReport,
}

/// What was hidden in a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HideReport {
    /// The mechanism.
    pub mechanism: Mechanism,
    /// The number of rows.
    pub rows: usize,
    /// The hidden cells of all columns.
    pub hidden: usize,
    /// Each column in which cells were to be hidden.
    pub columns: Vec<HiddenColumn>,
    /// Reading decisions, and columns that were passed over.
    pub notes: Vec<Note>,
}

/// What was hidden in one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HiddenColumn {
    /// Its name.
    pub name: String,
    /// Its known cells before.
    pub known: usize,
    /// How many of them are now gaps.
    pub hidden: usize,
    /// The column on which the gaps depend, under [`Mechanism::Mar`].
    pub driver: Option<String>,
    /// The lowest hidden value, under [`Mechanism::Top`].
    pub lowest: Option<String>,
}

impl Hide {
    /// Chooses the cells.
    pub fn revise(&self, table: &Table, run: &Run) -> Result<Hidden> {
        let mut notes = table.notes().to_vec();
        let drivers = self.drivers(table)?;
        let columns = self.columns(table, &drivers, &mut notes)?;
        let mover = (self.mechanism == Mechanism::Alike).then(|| GapMover::new(table, run));
        // All columns share the rounds, and most need only the first.
        let rounds = [const { OnceLock::new() }; MOST_TRIES];
        let hide = |&column: &usize| {
            if let Some(mover) = &mover {
                return self.like_gaps(
                    table,
                    column,
                    (0..MOST_TRIES).map(|index| rounds[index].get_or_init(|| mover.round(index))),
                );
            }
            let driver = closest_quantity(table, column, &drivers).or(drivers.first().copied());
            self.in_column(table, column, driver.map(|driver| table.column(driver)), run.stream("hide", column))
        };
        let results: Vec<Result<_>> = columns.par_iter().map(hide).collect();
        let (patches, columns): (Vec<Patch>, Vec<HiddenColumn>) = results.into_iter().collect::<Result<_>>()?;
        let hidden = columns.iter().map(|column| column.hidden).sum();
        let report = HideReport { mechanism: self.mechanism, rows: table.height(), hidden, columns, notes };
        Ok(Hidden { revision: Revision::patching(patches), report })
    }

    /// The columns that may drive the gaps. If all columns are to lose cells, the fullest is spared.
    fn drivers(&self, table: &Table) -> Result<Vec<usize>> {
        match (self.mechanism, &self.driver) {
            (Mechanism::Mar, Some(name)) => {
                let driver = table.index_of(name)?;
                if varies(table.column(driver)) {
                    return Ok(vec![driver]);
                }
                return Err(Error::column(
                    name,
                    format!("the driver {name:?} has no two different values; name another"),
                ));
            }
            (Mechanism::Mar, None) => {}
            (_, Some(_)) => {
                return Err(Error::Settings("only the mechanism mar has a driver; choose it or name none".into()));
            }
            (_, None) => return Ok(Vec::new()),
        }
        let (features, varying) =
            (table.features(), table.predictors().into_iter().filter(|&at| varies(table.column(at))));
        let (mut candidates, mut spared): (Vec<usize>, Vec<usize>) = varying.partition(|at| features.contains(at));
        if spared.is_empty() && features.len() > 1 {
            candidates.sort_by_cached_key(|&at| (table.column(at).gap_count(), table.column(at).kind().is_label()));
            spared.extend(candidates.first());
        }
        // A gap that depends on another gap is not at random given what is seen.
        let fewest_gaps = spared.iter().map(|&at| table.column(at).gap_count()).min();
        spared.retain(|&at| Some(table.column(at).gap_count()) == fewest_gaps);
        if spared.is_empty() {
            return Err(Error::TooLittleData(
                "mar needs a second column, whose values differ, to drive the gaps; use mcar or mnar".into(),
            ));
        }
        Ok(spared)
    }

    fn columns(&self, table: &Table, drivers: &[usize], notes: &mut Vec<Note>) -> Result<Vec<usize>> {
        let mut columns = table.features();
        let mut last_reason = None;
        columns.retain(|&at| {
            let reason = match table.column(at) {
                _ if drivers.contains(&at) => "keeps its cells, since it drives the gaps of the other columns",
                column if self.mechanism == Mechanism::Top && column.kind().is_label() => {
                    "keeps its cells, since labels have no top"
                }
                column if self.mechanism == Mechanism::Alike && column.gap_count() == 0 => {
                    "keeps its cells, since it has no gaps to imitate"
                }
                _ => return true,
            };
            let note = Note::column(NoteKind::SetAside, table.column(at).name(), reason);
            last_reason = Some(format!(" ({note})"));
            notes.push(note);
            false
        });
        if columns.is_empty() {
            let reason = last_reason.unwrap_or_default();
            return Err(Error::TooLittleData(format!(
                "there is no column in which to hide cells{reason}; name other columns"
            )));
        }
        Ok(columns)
    }

    fn in_column(
        &self,
        table: &Table,
        at: usize,
        driver: Option<&Column>,
        mut stream: Stream,
    ) -> Result<(Patch, HiddenColumn)> {
        let column = table.column(at);
        let (known, is_top) = (column.count(State::Known), self.mechanism == Mechanism::Top);
        let count = self.count_for(column, known)?;
        let ranks = driver.or((self.mechanism == Mechanism::Mnar).then_some(column)).map(rank_shares);
        let key = |(row, value): (usize, f64)| {
            let chance: f64 = stream.random();
            let pull = ranks.as_ref().map_or(0.0, |ranks| STEEPNESS * ranks[row]);
            (if is_top { value + 0.0 } else { pull + (chance / (1.0 - chance)).ln() }, row)
        };
        let mut keyed: Vec<(f64, usize)> = column.known().map(key).collect();
        if count < known {
            keyed.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            keyed.truncate(count);
        }
        let lowest =
            keyed.iter().map(|cell| cell.0).reduce(f64::min).filter(|_| is_top).map(|value| column.text_of(value));
        let patch = Patch::new(table, at, keyed.into_iter().map(|cell| (cell.1, f64::NAN)));
        let driver = driver.map(|driver| driver.name().to_owned());
        Ok((patch, HiddenColumn { name: column.name().into(), known, hidden: count, driver, lowest }))
    }

    /// Takes the rounds of a rehearsal until there are enough cells, or no more come.
    fn like_gaps<'a>(
        &self,
        table: &Table,
        at: usize,
        rounds: impl Iterator<Item = &'a Round>,
    ) -> Result<(Patch, HiddenColumn)> {
        let (column, mut is_taken) = (table.column(at), vec![false; table.height()]);
        let known = column.count(State::Known);
        let moved = rounds.flat_map(|round| &round.0[at].rows).copied();
        let rows =
            moved.filter(|&row| !std::mem::replace(&mut is_taken[row], true)).take(self.count_for(column, known)?);
        let patch = Patch::new(table, at, rows.map(|row| (row, f64::NAN)));
        let hidden = patch.rows.len();
        Ok((patch, HiddenColumn { name: column.name().into(), known, hidden, driver: None, lowest: None }))
    }

    fn count_for(&self, column: &Column, known: usize) -> Result<usize> {
        match self.amount {
            Amount::Rate(rate) if (0.0..=1.0).contains(&rate) => Ok((rate * known as f64).round() as usize),
            Amount::Rate(rate) => Err(Error::parameter("the rate", "a share between 0 and 1, such as 0.2", rate)),
            Amount::Count(count) if count <= known => Ok(count),
            Amount::Count(count) => Err(Error::TooLittleData(format!(
                "cannot hide {} in column {:?}, which has {known} known; ask for fewer or name other columns",
                counted(count, "cell"),
                column.name()
            ))),
        }
    }
}

/// Each row's rank between 0 and 1, shared by equal values, and 0.5 for a gap. Labels rank in
/// order of first appearance.
fn rank_shares(column: &Column) -> Vec<f64> {
    let mut sorted: Vec<(usize, f64)> = column.known().collect();
    sorted.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let mut shares = vec![0.5; column.values().len()];
    let mut below = 0;
    for equal in sorted.chunk_by(|a, b| a.1 == b.1) {
        let share = (below as f64 + equal.len() as f64 / 2.0) / sorted.len() as f64;
        equal.iter().for_each(|cell| shares[cell.0] = share);
        below += equal.len();
    }
    shares
}
