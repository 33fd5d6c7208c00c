//! Little's (1988) test of MCAR: do the means of the quantities differ between the patterns of gaps?
//!
//! d² = Σⱼ nⱼ·(ȳⱼ − μⱼ)ᵀ·Σⱼ⁻¹·(ȳⱼ − μⱼ) over the known cells of each pattern j, with μ and Σ from EM. It is
//! χ² on Σ pⱼ − p degrees of freedom.

use std::collections::BTreeMap;
use std::fmt;

use missing_core::text::{brief, counted, listed};
use missing_core::{Note, NoteKind, Result, Run, Table};
use missing_numeric::folds::sample;
use missing_numeric::gaussian::{Em, Gaussian, Rows};
use missing_numeric::least_squares::{Cholesky, dot};
use missing_numeric::statistics::Moments;
use serde::Serialize;
use statrs::function::gamma::checked_gamma_ur;

use super::gap_map::GapMap;

const MOST_ROWS: usize = 10_000;
const MOST_COLUMNS: usize = 30;
const FEWEST_LONE_PATTERNS: usize = 30;
/// Bounds the steps of EM times its cells times its columns.
const WORK: usize = 400_000_000;
/// A column is collinear if the others leave less than this share of its variance.
const COLLINEAR: f64 = 2e-5;

/// The result of Little's test. Passing it never rules out gaps that depend on their own value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum LittleTest {
    /// The test was run.
    Ran {
        /// The statistic.
        chi_square: f64,
        /// Its degrees of freedom.
        df: usize,
        /// The chance of a larger statistic if the gaps are completely at random.
        p_value: f64,
        /// The patterns of gaps that were compared.
        patterns: usize,
        /// The rows that were used.
        rows: usize,
    },
    /// The table does not allow it.
    NotRun {
        /// Why not.
        reason: String,
    },
}

impl LittleTest {
    /// The p-value, if the test was run.
    pub fn p_value(&self) -> Option<f64> {
        if let Self::Ran { p_value, .. } = self { Some(*p_value) } else { None }
    }
}

impl fmt::Display for LittleTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRun { reason } => write!(f, "Little's MCAR test cannot run: {reason}."),
            Self::Ran { chi_square, df, p_value, patterns, .. } => {
                let verdict = if *p_value < 0.05 { "evidence" } else { "no evidence" };
                let (statistic, p, patterns) =
                    (brief(*chi_square, 3), crate::p_value_text(*p_value), counted(*patterns, "pattern"));
                write!(
                    f,
                    "Little's MCAR test: chi-square {statistic}, df {df}, p {p}, {patterns}: {verdict} against purely random gaps."
                )
            }
        }
    }
}

pub(super) fn test(
    table: &Table,
    used: &[usize],
    map: &GapMap,
    run: &Run,
    notes: &mut Vec<Note>,
) -> Result<LittleTest> {
    let not_run = |reason: &str| Ok(LittleTest::NotRun { reason: reason.into() });
    if map.pattern_count() < 2 {
        return not_run("all rows have the same pattern of gaps, so there is nothing to compare");
    }
    let chosen_rows = rows_to_use(table, map, run);
    let mut columns: Vec<(&str, Vec<f64>)> =
        used.iter().filter_map(|&at| standardised(table, at, &chosen_rows)).collect();
    let varying = columns.len();
    columns.sort_by_cached_key(|column| std::cmp::Reverse(column.1.iter().filter(|value| value.is_nan()).count()));
    columns.truncate(MOST_COLUMNS);
    if columns.is_empty() {
        return not_run("it compares means, and no column holds numbers that vary");
    }
    if chosen_rows.len() < 2 * columns.len() + 2 {
        return not_run(&format!(
            "{} are too few for {}",
            counted(chosen_rows.len(), "row"),
            counted(columns.len(), "numeric column")
        ));
    }
    let cells: Vec<f64> =
        (0..chosen_rows.len()).flat_map(|row| columns.iter().map(move |column| column.1[row])).collect();
    let rows = Rows { cells: &cells, width: columns.len() };
    let em = Em {
        steps: (WORK / (cells.len() * rows.width)).clamp(100, 500),
        tolerance: 1e-6,
        ridge: 0.0,
        degrees_of_freedom: None,
    };
    let (model, settled) = Gaussian::fit(rows, em, &run.stage("Little's test", em.steps))?;
    let is_collinear = |at: &usize| !(f64::MIN_POSITIVE..1.0 / COLLINEAR).contains(&model.precision_row(*at)[*at]);
    let collinear: Vec<&str> = (0..rows.width).filter(is_collinear).map(|at| columns[at].0).collect();
    if !collinear.is_empty() {
        let names = listed(&collinear, 4);
        return not_run(&format!(
            "columns are collinear: where they are known, others determine {names}; ignore one such column"
        ));
    }
    let (chi_square, means, patterns) = distance(rows, &model, chosen_rows.iter().map(|&row| map.pattern_of[row]));
    if means <= rows.width {
        return not_run("no numeric column is known in two patterns of gaps");
    }
    if patterns > FEWEST_LONE_PATTERNS && patterns * 10 > chosen_rows.len() * 9 {
        return not_run("nearly every row has a pattern of its own, which leaves the test no power");
    }
    if chosen_rows.len() < table.height() || varying > rows.width {
        let text = format!(
            "Little's test used {} and {}",
            counted(chosen_rows.len(), "row"),
            counted(rows.width, "numeric column")
        );
        notes.push(Note::table(NoteKind::Sampled, text));
    }
    if !settled {
        notes.push(Note::table(
            NoteKind::NotConverged,
            "the estimates behind Little's test had not fully settled, so it is approximate",
        ));
    }
    let df = means - rows.width;
    let p_value = checked_gamma_ur(df as f64 / 2.0, chi_square / 2.0).unwrap_or(1.0);
    Ok(LittleTest::Ran { chi_square, df, p_value, patterns, rows: chosen_rows.len() })
}

/// Samples complete and incomplete rows apart, so that rare gaps stay in. The test is conditional
/// on the patterns, so their sizes may be chosen.
fn rows_to_use(table: &Table, map: &GapMap, run: &Run) -> Vec<usize> {
    let (complete, incomplete): (Vec<usize>, Vec<usize>) = (0..table.height()).partition(|&row| map.is_complete(row));
    let mut stream = run.stream("little", 0);
    let mut rows = sample(&incomplete, MOST_ROWS - complete.len().min(MOST_ROWS / 2), &mut stream);
    rows.extend(sample(&complete, MOST_ROWS - rows.len(), &mut stream));
    rows
}

fn standardised<'a>(table: &'a Table, column: usize, rows: &[usize]) -> Option<(&'a str, Vec<f64>)> {
    let column = Some(table.column(column)).filter(|column| column.kind().is_quantity())?;
    let values: Vec<f64> = rows.iter().map(|&row| column.values()[row]).collect();
    let moments = Moments::of(&values)?;
    let varies = moments.deviation().is_finite() && moments.deviation() > 1e-12 * moments.mean.abs();
    varies.then(|| (column.name(), values.iter().map(|value| (value - moments.mean) / moments.deviation()).collect()))
}

/// The statistic, the number of means in it, and the number of patterns.
fn distance(rows: Rows<'_>, model: &Gaussian, pattern_of: impl Iterator<Item = u32>) -> (f64, usize, usize) {
    let mut patterns: BTreeMap<u32, Vec<&[f64]>> = BTreeMap::new();
    pattern_of.enumerate().for_each(|(row, pattern)| patterns.entry(pattern).or_default().push(rows.row(row)));
    let (mut statistic, mut means, mut factor) = (0.0, 0, Cholesky::default());
    for members in patterns.values() {
        // An unusable cell is no gap, so the rows of one pattern may still differ in what they know.
        let known: Vec<usize> = (0..rows.width).filter(|&at| members.iter().all(|row| !row[at].is_nan())).collect();
        let count = members.len() as f64;
        let mut offsets: Vec<f64> =
            known.iter().map(|&at| members.iter().map(|row| row[at]).sum::<f64>() / count - model.mean[at]).collect();
        factor.refactor(known.len(), |i, j| model.covariance[known[i] * rows.width + known[j]]);
        factor.whiten(&mut offsets);
        statistic += count * dot(&offsets, &offsets);
        means += known.len();
    }
    (statistic, means, patterns.len())
}
