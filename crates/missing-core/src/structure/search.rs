//! Finds the time: a column that orders the rows without repeats, overall or within units, and along which
//! values or gaps follow one another.

use foldhash::HashSet;

use super::evidence::{gaps_cluster, values_follow};
use super::parts::Parts;
use super::searched_columns;
use super::sequences::Sequences;
use super::time::Time;
use super::units::Units;
use crate::identifier::words;
use crate::{Column, Kind, Role, Table};

const TIME_WORDS: [&str; 16] = [
    "time",
    "timestamp",
    "date",
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "step",
    "period",
    "wave",
    "visit",
    "t",
];
/// A whole number without such a name is tried only among the first columns, where keys stand.
const LEADING_COLUMNS: usize = 3;
const MOST_TIMES: usize = 4;
/// The columns that are tried as the unit: alone, and in pairs.
const MOST_KEYS: usize = 12;
const MOST_PAIRED_KEYS: usize = 4;
const MOST_WITNESSES: usize = 40;
/// One row in so many may repeat a time, as when the clocks go back.
const ROWS_A_REPEAT: usize = 50;
const FEWEST_ROWS_A_UNIT: usize = 2;

/// What a column's type and name say for its being the time, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Declared,
    /// A date, with the time of day in other columns.
    DatedAndTimed,
    Dated,
    Named,
    Leading,
}

/// The time with its units, given the time that is declared and the units that are declared or were found.
pub fn find(table: &Table, declared: Option<&Time>, units: Option<&Units>) -> Option<(Option<Time>, Units, Sequences)> {
    let times = declared.map_or_else(|| candidates(table), |time| vec![(Claim::Declared, time.clone())]);
    let is_fixed = units.is_some_and(|units| units.are_repeats) || table.with_role(Role::Unit).is_some();
    let judged = |(claim, time): &(Claim, Time), units: &Units| {
        let sequences = Sequences::new(table, units, Some(time));
        is_borne_out(table, (*claim, time), units, &sequences).then(|| (Some(time.clone()), units.clone(), sequences))
    };
    let without_repeats = |claimed: &(Claim, Time)| {
        let time = &claimed.1;
        let units = units.filter(|units| is_fixed || !units.are_part_of(time));
        let is_unique = |units: &Units| !time.is_file_order() && is_unique(table, time, units);
        let own = units.filter(|units| is_unique(units)).and_then(|units| judged(claimed, units));
        if own.is_some() || is_fixed {
            return own;
        }
        let simplest = [Units::default()].into_iter().chain(keys(table, time)).find(is_unique)?;
        // A lone series would undo units that have shown themselves.
        judged(claimed, &simplest).filter(|_| units.is_none() || !simplest.columns.is_empty())
    };
    // A log may have several rows at one time, and no unit.
    let with_repeats = || judged(times.iter().find(|it| it.0 == Claim::Dated && units.is_none())?, &Units::default());
    times.iter().find_map(without_repeats).or_else(with_repeats)
}

fn candidates(table: &Table) -> Vec<(Claim, Time)> {
    let claim = |(at, column): (usize, &Column)| {
        let is_named = || words(column.name()).iter().any(|word| TIME_WORDS.contains(&word.trim_end_matches('s')));
        let claim = match column.kind() {
            Kind::Date | Kind::DateTime | Kind::Categorical => Claim::Dated,
            Kind::Integer | Kind::Number | Kind::Time | Kind::Duration if is_named() => Claim::Named,
            Kind::Integer if at < LEADING_COLUMNS && !matches!(column.role(), Role::Identifier | Role::Key) => {
                Claim::Leading
            }
            _ => return None,
        };
        Some((claim, Time::of_column(table, at)?))
    };
    let in_parts = |parts: Parts| {
        let claim = if parts.starts_with_date() { Claim::DatedAndTimed } else { Claim::Dated };
        Some((claim, Time::of_parts(table, parts)?))
    };
    let is_mostly_known = |time: &Time| 2 * time.values.iter().filter(|it| !it.is_nan()).count() > table.height();
    let mut times: Vec<_> = searched_columns(table).filter_map(claim).collect();
    times.extend(Parts::found(table).into_iter().filter_map(in_parts));
    times.sort_by_key(|time| time.0);
    times.into_iter().filter(|time| is_mostly_known(&time.1)).take(MOST_TIMES).collect()
}

/// The columns that may make the time unique, those with the fewest labels first.
fn keys(table: &Table, time: &Time) -> impl Iterator<Item = Units> {
    let labels = |column: &Column| if column.kind() == Kind::Integer { usize::MAX } else { column.levels().len() };
    let can_be_key = |&(at, column): &(usize, &Column)| !time.columns.contains(&at) && labels(column) > 1;
    let mut keys: Vec<(usize, &Column)> = searched_columns(table).filter(can_be_key).take(MOST_KEYS).collect();
    keys.retain(|key| Units::can_be_named_by(key.1));
    keys.sort_by_key(|key| labels(key.1));
    let paired = &keys[..keys.len().min(MOST_PAIRED_KEYS)];
    let pairs =
        (0..paired.len()).flat_map(|second| (0..second).map(move |first| vec![paired[first].0, paired[second].0]));
    let all: Vec<Vec<usize>> = keys.iter().map(|key| vec![key.0]).chain(pairs).collect();
    all.into_iter().map(|columns| Units { columns, are_repeats: false })
}

/// It stops at the first sign of repeats, which most columns give within a few rows.
fn is_unique(table: &Table, time: &Time, units: &Units) -> bool {
    if (0..table.height()).filter_map(|row| time.of(row)).is_sorted_by(|a, b| a < b) {
        return true;
    }
    let (mut seen, mut repeats) = (HashSet::default(), 0);
    let most = table.height() / ROWS_A_REPEAT;
    (0..table.height()).filter_map(|row| Some((units.key(table, row)?, time.of(row)?.to_bits()))).all(|cell| {
        repeats += usize::from(!seen.insert(cell));
        repeats <= most.min(seen.len() / ROWS_A_REPEAT + 20)
    })
}

fn is_borne_out(table: &Table, (claim, time): (Claim, &Time), units: &Units, sequences: &Sequences) -> bool {
    // Two measurements may well be unique together, but they keep to no grid.
    let least_regular = match claim {
        Claim::Named if !units.columns.iter().all(|&at| matches!(table.column(at).role(), Role::Key | Role::Unit)) => {
            0.5
        }
        Claim::DatedAndTimed => 0.5,
        Claim::Leading => 0.8,
        _ => 0.0,
    };
    let regular = sequences.commonest_step(time).map_or(0.0, |step| step.1);
    if regular < least_regular || sequences.iter().count() * FEWEST_ROWS_A_UNIT > table.height() {
        return false;
    }
    let is_other = |at: &usize| !time.columns.contains(at) && !units.columns.contains(at);
    let witnesses = table.predictors().into_iter().filter(is_other).take(MOST_WITNESSES).map(|at| table.column(at));
    let pairs = sequences.some_pairs();
    (claim == Claim::Declared && units.columns.is_empty())
        || witnesses.clone().any(|column| values_follow(column, &pairs))
        || witnesses.clone().any(|column| gaps_cluster(column, sequences))
}
