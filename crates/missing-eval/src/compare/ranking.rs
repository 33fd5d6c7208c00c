//! Errors on hidden cells beside the plain guess's, with intervals.
//!
//! All methods meet the same cells, so a ratio of errors is far surer than either error. Its
//! variance comes from each row's influence on it, which also allows for rows that lost several
//! cells, or the same cell twice.

use missing_core::{Column, Kind, Role};
use missing_numeric::scores::Loss;
use missing_numeric::statistics::{Moments, correlation};
use serde::Serialize;

use super::scope::Scope;
use super::trial::Trial;
use super::{Attempt, FilledShape, Shape};
use crate::Buckets;
use crate::association::closest_quantity;
use crate::significance::critical_t;

/// With fewer scored rows an interval means little.
const FEWEST_ROWS: usize = 15;
/// Errors closer than this share of the plain guess's are the same for any practical purpose.
const NEGLIGIBLE: f64 = 0.01;
/// Of a weaker correlation, no share can be told.
const WEAK_CORRELATION: f64 = 0.2;
/// The fills of fewer real gaps have no shape to show.
const FEWEST_FILLS_TO_SHOW: usize = 15;

/// How a method stands to the mean or the mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Its whole interval lies below their error.
    Better,
    /// Its interval holds their error.
    NoBetter,
    /// Its whole interval lies above.
    Worse,
    /// Too few cells were scored.
    TooFewCells,
}

impl Standing {
    /// The verdict in words.
    pub fn text(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::NoBetter => "no better",
            Self::Worse => "worse",
            Self::TooFewCells => "too few to tell",
        }
    }
}

/// An error as a multiple of that of the mean or the mode.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Relative {
    /// The multiple: 0 is exact, 1 is no gain.
    pub relative_error: f64,
    /// The lower end of its 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// What the interval says.
    pub verdict: Standing,
}

/// One method over all scored columns, each weighted by its real gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MethodRank {
    /// The method.
    pub method: String,
    /// Its error.
    #[serde(flatten)]
    pub relative: Relative,
    /// Whether it is not clearly behind the first in the ranking.
    pub tied_with_best: bool,
    /// The standard deviation of its guesses over that of the hidden quantities.
    pub spread_kept: Option<f64>,
    /// The correlation of its guesses with each column's partner over that of the hidden
    /// quantities. Above 1, the fills overstate the relation.
    pub correlation_kept: Option<f64>,
    /// The hidden cells that it left unfilled. They are scored as the mean or the mode.
    pub unfilled: usize,
    /// The time for one filling of the rows in use.
    pub seconds: f64,
}

/// All methods on one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnRanking {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Its real gaps in the rows in use.
    pub gaps: usize,
    /// The hidden cells that were scored.
    pub cells: usize,
    /// The error of the mean or the mode.
    pub baseline: f64,
    /// Its known cells, if it is a quantity.
    pub observed: Option<Shape>,
    /// The methods, best first.
    pub methods: Vec<ColumnScore>,
    /// The buckets in which known cells and fills are counted.
    pub buckets: Buckets,
    /// The known cells in each bucket.
    pub observed_counts: Vec<usize>,
    /// Whether the fills that are counted are those of the real gaps. If these are few, the
    /// guesses for hidden cells are counted.
    pub counts_real_fills: bool,
}

/// One method on one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnScore {
    /// The method.
    pub method: String,
    /// The root mean squared error of quantities, or the share of wrong labels.
    pub error: f64,
    /// The same beside the plain guess's.
    #[serde(flatten)]
    pub relative: Relative,
    /// The column after its real gaps are filled, if it is a quantity that has any.
    pub filled: Option<FilledShape>,
    /// The fills in each bucket.
    pub fill_counts: Vec<usize>,
}

/// A figure, with what each row adds to its sampling error.
#[derive(Clone)]
struct Estimate {
    value: f64,
    influences: Vec<f64>,
}

impl Estimate {
    fn plus(mut self, weight: f64, other: &Self) -> Self {
        self.value += weight * other.value;
        self.influences.iter_mut().zip(&other.influences).for_each(|(own, other)| *own += weight * other);
        self
    }

    fn margin(&self, rows: usize) -> f64 {
        let squares: f64 = self.influences.iter().map(|influence| influence * influence).sum();
        let freedom = rows.saturating_sub(1).max(1);
        critical_t(freedom as f64) * (squares * rows as f64 / freedom as f64).sqrt()
    }

    fn relative(&self, rows: usize) -> Relative {
        let margin = self.margin(rows);
        let (low, high) = ((self.value - margin).max(0.0), self.value + margin);
        let verdict = match () {
            () if rows < FEWEST_ROWS => Standing::TooFewCells,
            () if high < 1.0 - NEGLIGIBLE => Standing::Better,
            () if low > 1.0 + NEGLIGIBLE => Standing::Worse,
            () => Standing::NoBetter,
        };
        Relative { relative_error: self.value, low, high, verdict }
    }
}

/// The hidden cells of one column, over all trials.
struct ScoredCells<'a> {
    column: &'a Column,
    partner: Option<&'a Column>,
    blocks: &'a [usize],
    rows: Vec<usize>,
    truth: Vec<f64>,
    plain: Vec<f64>,
    loss: Loss,
}

impl<'a> ScoredCells<'a> {
    fn new(scope: &'a Scope, trials: &[Trial], at: usize) -> Self {
        let (table, index) = (&scope.table, scope.scored[at]);
        let target = table.with_role(Role::Target).filter(|&target| table.column(target).kind().is_quantity());
        let column = table.column(index);
        let partner =
            column.kind().is_quantity().then(|| target.or_else(|| closest_quantity(table, index, &table.predictors())));
        let rows: Vec<usize> = trials.iter().flat_map(|trial| &trial.hidden[at]).copied().collect();
        Self {
            column,
            partner: partner.flatten().map(|partner| table.column(partner)),
            truth: rows.iter().map(|&row| column.values()[row]).collect(),
            plain: trials.iter().flat_map(|trial| trial.plain_guesses(scope, at)).collect(),
            blocks: &scope.blocks,
            loss: Loss::new(column.kind(), column.spec().range.map(|(low, high)| high - low)),
            rows,
        }
    }

    /// The real gaps, but no more than the known cells: a nearly empty column must not decide.
    fn weight(&self) -> f64 {
        self.column.gap_count().min(self.column.known().count()) as f64
    }

    fn or_plain(&self, guesses: &[f64]) -> Vec<f64> {
        guesses.iter().zip(&self.plain).map(|(&guess, &plain)| if guess.is_nan() { plain } else { guess }).collect()
    }

    fn losses(&self, guesses: &[f64]) -> Vec<f64> {
        let circle = self.column.spec().circle();
        let nearest = |truth: f64, guess: f64| circle.map_or(guess, |circle| truth + circle.between(truth, guess));
        let pairs = self.truth.iter().zip(self.or_plain(guesses));
        pairs.map(|(&truth, guess)| self.loss.of(truth, nearest(truth, guess))).collect()
    }

    fn error(&self, guesses: &[f64]) -> f64 {
        self.loss.error(self.losses(guesses).iter().sum::<f64>() / self.rows.len() as f64)
    }

    /// Whether the plain guess errs at all, so that errors can be set against it.
    fn has_scale(&self) -> bool {
        self.error(&self.plain).is_normal()
    }

    fn ratio(&self, guesses: &[f64]) -> Estimate {
        let mut influences = vec![0.0; self.column.values().len()];
        if !self.has_scale() {
            return Estimate { value: 1.0, influences };
        }
        let (own, plain) = (self.losses(guesses), self.losses(&self.plain));
        let (own_sum, plain_sum) = (own.iter().sum::<f64>().max(f64::MIN_POSITIVE), plain.iter().sum::<f64>());
        let value = self.error(guesses) / self.error(&self.plain);
        let slope = if self.column.kind().is_label() { value } else { value / 2.0 };
        for (at, &row) in self.rows.iter().enumerate() {
            influences[self.blocks[row]] += slope * (own[at] / own_sum - plain[at] / plain_sum);
        }
        Estimate { value, influences }
    }

    fn spread_kept(&self, guesses: &[f64]) -> Option<f64> {
        let kept = Moments::of(&self.or_plain(guesses))?.deviation() / Moments::of(&self.truth)?.deviation();
        (self.column.kind().is_quantity() && self.column.spec().period.is_none() && kept.is_finite()).then_some(kept)
    }

    fn correlation_kept(&self, guesses: &[f64]) -> Option<f64> {
        let partner: Vec<f64> =
            self.partner.map(|partner| self.rows.iter().map(|&row| partner.values()[row]).collect())?;
        let real = correlation(&self.truth, &partner)
            .filter(|real| real.0.abs() >= WEAK_CORRELATION && real.1 >= FEWEST_ROWS)?;
        // The plain guess differs a little between trials, which is no relation.
        let is_flat = self.spread_kept(guesses)? < 0.1;
        Some(if is_flat { 0.0 } else { correlation(&self.or_plain(guesses), &partner)?.0 / real.0 })
    }

    fn ranking(&self, attempts: &[Attempt], at: usize) -> ColumnRanking {
        let (column, gap_rows) = (self.column, self.column.gap_rows());
        let (buckets, rows) = (Buckets::of(column, column.values()), distinct(self.rows.iter()));
        let counts_real_fills = gap_rows.len() >= FEWEST_FILLS_TO_SHOW;
        let score = |attempt: &Attempt| {
            let (guesses, completed) = (&attempt.guesses[at], &attempt.completed[at]);
            let fills: Vec<f64> = gap_rows.iter().map(|&row| completed[row]).collect();
            ColumnScore {
                method: attempt.method.into(),
                error: self.error(guesses),
                relative: self.ratio(guesses).relative(if self.has_scale() { rows } else { 0 }),
                filled: FilledShape::of(column, self.partner, completed, &fills),
                fill_counts: buckets.count(if counts_real_fills { &fills } else { guesses }),
            }
        };
        let mut methods: Vec<ColumnScore> = attempts.iter().map(score).collect();
        methods.sort_by(|a, b| a.error.total_cmp(&b.error));
        ColumnRanking {
            name: column.name().into(),
            kind: column.kind(),
            gaps: gap_rows.len(),
            cells: self.rows.len(),
            baseline: self.error(&self.plain),
            observed: Shape::of(column, self.partner),
            methods,
            observed_counts: buckets.count(column.values()),
            buckets,
            counts_real_fills,
        }
    }
}

pub(super) fn rank(scope: &Scope, trials: &[Trial], attempts: &[Attempt]) -> (Vec<MethodRank>, Vec<ColumnRanking>) {
    let columns: Vec<ScoredCells> = (0..scope.scored.len()).map(|at| ScoredCells::new(scope, trials, at)).collect();
    let by_gaps = columns.iter().all(|cells| cells.column.gap_count() > 0);
    let weights: Vec<f64> = columns.iter().map(|cells| if by_gaps { cells.weight() } else { 1.0 }).collect();
    let (total, rows) = (weights.iter().sum::<f64>(), distinct(columns.iter().flat_map(|cells| &cells.rows)));
    let overall = |attempt: &Attempt| {
        let zero = Estimate { value: 0.0, influences: vec![0.0; scope.table.height()] };
        (0..columns.len()).fold(zero, |sum, at| sum.plus(weights[at] / total, &columns[at].ratio(&attempt.guesses[at])))
    };
    let average = |figure: &dyn Fn(usize) -> Option<f64>| {
        let weighted = (0..columns.len()).filter_map(|at| Some((figure(at)? * weights[at], weights[at])));
        weighted.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(sum, weight)| sum / weight)
    };
    let mut estimates: Vec<(&Attempt, Estimate)> = attempts.iter().map(|attempt| (attempt, overall(attempt))).collect();
    estimates.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
    let rank = |(attempt, estimate): &(&Attempt, Estimate)| {
        let behind = estimate.clone().plus(-1.0, &estimates[0].1);
        MethodRank {
            method: attempt.method.into(),
            relative: estimate.relative(rows),
            tied_with_best: behind.value <= behind.margin(rows).max(NEGLIGIBLE),
            spread_kept: average(&|at| columns[at].spread_kept(&attempt.guesses[at])),
            correlation_kept: average(&|at| columns[at].correlation_kept(&attempt.guesses[at])),
            unfilled: attempt.guesses.iter().flatten().filter(|guess| guess.is_nan()).count(),
            seconds: attempt.seconds,
        }
    };
    (
        estimates.iter().map(rank).collect(),
        columns.iter().enumerate().map(|(at, cells)| cells.ranking(attempts, at)).collect(),
    )
}

fn distinct<'a>(rows: impl Iterator<Item = &'a usize>) -> usize {
    rows.collect::<std::collections::BTreeSet<_>>().len()
}
