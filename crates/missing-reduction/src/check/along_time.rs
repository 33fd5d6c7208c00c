//! Spikes and stuck sensors: cells that their neighbours in time speak against.
//!
//! A cheap screen picks the cells that stand out from a running median (Hampel's filter), and the long runs of one
//! value. Those are hidden and filled along time, so a peak that the season or another column explains is cleared.

use missing_core::{CellPredictor, Column, ColumnFills, Fill, Result, Run, Structure, Table, Trust};
use rayon::prelude::*;

use super::judge::Opinion;
use super::report::{CellValue, Suspect, Witness};
use super::verdicts::{as_written, slip};
use crate::spread::{last_digit, median, size_quantile};

const FEWEST_KNOWN: usize = 50;
/// The known cells on each side that give the median, and those whose steps give the scale.
const REACH: usize = 3;
const SCALE_REACH: usize = 12;
/// The cells that pass the screen lie so many scales from the median, and are at most one in so many.
const LEAST_STANDING_OUT: f64 = 2.0;
const CELLS_A_CANDIDATE: usize = 50;
/// A spike lies this many times as far from its fill as its corridor of this confidence reaches.
const CORRIDORS: f64 = 5.0;
const CONFIDENCE: f64 = 0.9;
/// A stuck run has so many cells, and is this many times as long as all but a hundredth of the runs.
const SHORTEST_STUCK: usize = 6;
const TIMES_AS_LONG: f64 = 4.0;
/// A value with so many other runs, such as no rain, is stuck only if this share of the corridors exclude it.
const RUNS_OF_A_RESTING_VALUE: usize = 3;
const LEAST_EXCLUDED: f64 = 0.3;

/// The rows of a column that pass the screen.
#[derive(Default)]
struct Candidates {
    spikes: Vec<usize>,
    stuck: Vec<Stuck>,
}

struct Stuck {
    /// Without the first, which may have been measured.
    rows: Vec<usize>,
    score: f64,
    is_resting_value: bool,
}

pub(super) fn suspects(table: &Table, predictor: &dyn CellPredictor, run: &Run) -> Result<Vec<Suspect>> {
    let Some((structure, clock)) = table.structure().and_then(|it| Some((it, it.clock()?))) else {
        return Ok(Vec::new());
    };
    let mut columns = table.features();
    columns.retain(|at| table.column(*at).kind().is_number() && !clock.columns().contains(at));
    let screened: Vec<Candidates> = columns.par_iter().map(|&at| Candidates::of(table.column(at), structure)).collect();
    let hidden = Vec::from_iter(screened.iter().map(Candidates::rows));
    if hidden.iter().all(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let emptier = table.hiding(columns.iter().copied().zip(hidden.iter().map(Vec::as_slice)))?;
    let fills = predictor.fill_along_time(&emptier, &run.clone().with_confidence(CONFIDENCE)?)?;
    let judged = |(&at, own): (&usize, &Candidates)| Some(own.confirmed(table.column(at), fills.column(at)?));
    Ok(columns.iter().zip(&screened).filter_map(judged).flatten().collect())
}

impl Candidates {
    fn of(column: &Column, structure: &Structure) -> Self {
        let known = |rows: &[u32]| {
            Vec::from_iter(rows.iter().filter_map(|&row| Some((row as usize, column.get(row as usize)?))))
        };
        let units: Vec<Vec<(usize, f64)>> = structure.sequences().map(known).collect();
        if units.iter().map(Vec::len).sum::<usize>() < FEWEST_KNOWN {
            return Self::default();
        }
        Self { spikes: spikes(&units), stuck: stuck_runs(&units) }
    }

    fn rows(&self) -> Vec<usize> {
        let mut rows = Vec::from_iter(self.stuck.iter().flat_map(|run| &run.rows).chain(&self.spikes).copied());
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn confirmed(&self, column: &Column, fills: &ColumnFills) -> Vec<Suspect> {
        let fill = |&row: &usize| fills.fills.get(fills.fills.binary_search_by_key(&row, |fill| fill.row).ok()?);
        let mut suspects = Vec::new();
        for run in &self.stuck {
            let own = run.rows.iter().filter_map(fill);
            let excluded = own.clone().filter(|fill| corridors_off(column, fill) > 1.0).count();
            if !run.is_resting_value || excluded as f64 >= LEAST_EXCLUDED * run.rows.len() as f64 {
                suspects.extend(own.map(|fill| suspect(column, fill, run.score, Witness::Stuck)));
            }
        }
        let spikes = self.spikes.iter().filter_map(fill).map(|fill| (fill, corridors_off(column, fill) / CORRIDORS));
        suspects.extend(
            spikes.filter(|it| it.1 > 1.0).map(|(fill, score)| suspect(column, fill, score, Witness::Neighbours)),
        );
        suspects
    }
}

/// How far a fill's corridor reaches down and up; at least by half of the last digit.
fn reaches(column: &Column, fill: &Fill) -> Option<[f64; 2]> {
    let Trust::Corridor { low, high } = fill.trust else { return None };
    // A side that a limit has cut short still reaches half as far as the other.
    let least = (last_digit(column) / 2.0).max((high - low) / 4.0).max(1e-9 * fill.value.abs()).max(f64::MIN_POSITIVE);
    Some([fill.value - low, high - fill.value].map(|reach| reach.max(least)))
}

fn corridors_off(column: &Column, fill: &Fill) -> f64 {
    let error = column.values()[fill.row] - fill.value;
    reaches(column, fill).map_or(0.0, |reaches| error.abs() / reaches[usize::from(error > 0.0)])
}

fn suspect(column: &Column, fill: &Fill, score: f64, witness: Witness) -> Suspect {
    let (value, factor) = (column.values()[fill.row], if witness == Witness::Stuck { 1.0 } else { CORRIDORS });
    let allowed = reaches(column, fill).map(|reaches| reaches.map(|reach| factor * reach));
    let opinion = |[allowed, allowed_above]: [f64; 2]| Opinion { value: fill.value, allowed, allowed_above, witness };
    let slip = allowed.filter(|_| witness != Witness::Stuck).and_then(|allowed| slip(column, value, opinion(allowed)));
    let suggested = slip.map_or_else(|| as_written(column, fill.value, f64::round), |slip| slip.0);
    Suspect {
        row: fill.row + 1,
        column: column.name().into(),
        value: CellValue::of(column, value),
        suggested: CellValue::of(column, suggested),
        low: allowed.map(|allowed| {
            CellValue::of(column, as_written(column, fill.value - allowed[0], f64::floor).min(suggested))
        }),
        high: allowed.map(|allowed| {
            CellValue::of(column, as_written(column, fill.value + allowed[1], f64::ceil).max(suggested))
        }),
        score,
        witness,
        formula: None,
        slip: slip.map(|slip| slip.1),
        alternatives: Vec::new(),
    }
}

fn spikes(units: &[Vec<(usize, f64)>]) -> Vec<usize> {
    let mut scored = Vec::new();
    for cells in units.iter().filter(|cells| cells.len() > 2 * REACH) {
        let steps = Vec::from_iter(cells.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()));
        let usual = steps.iter().sum::<f64>() / steps.len() as f64;
        let scales = Vec::from_iter(steps.chunks(2 * SCALE_REACH).map(|steps| median(steps) + usual / 4.0));
        for (at, &(row, value)) in cells.iter().enumerate() {
            let start = at.saturating_sub(REACH).min(cells.len() - 2 * REACH - 1);
            let mut near: [f64; 2 * REACH + 1] = std::array::from_fn(|next| cells[start + next].1);
            let middle = *near.select_nth_unstable_by(REACH, f64::total_cmp).1;
            let score = (value - middle).abs() / scales[at.min(steps.len() - 1) / (2 * SCALE_REACH)];
            scored.extend((score > LEAST_STANDING_OUT).then_some((score, row)));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.truncate(units.iter().map(Vec::len).sum::<usize>().div_ceil(CELLS_A_CANDIDATE));
    scored.into_iter().map(|it| it.1).collect()
}

fn stuck_runs(units: &[Vec<(usize, f64)>]) -> Vec<Stuck> {
    let runs =
        || units.iter().flat_map(|cells| cells.chunk_by(|a, b| a.1 == b.1).filter(|run| run.len() < cells.len()));
    let lengths = Vec::from_iter(runs().map(|run| run.len() as f64));
    let limit = (TIMES_AS_LONG * size_quantile(&lengths, 0.99)).max(SHORTEST_STUCK as f64 - 0.5);
    let mut repeated = Vec::from_iter(runs().filter(|run| run.len() > 2).map(|run| run[0].1));
    repeated.sort_by(f64::total_cmp);
    let stuck = |run: &[(usize, f64)]| {
        let alike = repeated.partition_point(|&it| it <= run[0].1) - repeated.partition_point(|&it| it < run[0].1);
        let rows = run[1..].iter().map(|cell| cell.0).collect();
        Stuck { rows, score: run.len() as f64 / limit, is_resting_value: alike > RUNS_OF_A_RESTING_VALUE }
    };
    runs().filter(|run| lengths.len() >= FEWEST_KNOWN && run.len() as f64 > limit).map(stuck).collect()
}
