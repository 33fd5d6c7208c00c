//! The report of a filling, with a plain verdict on each column.

use missing_core::text::{brief, percent};
use missing_core::{ColumnSummary, HeldOut, Kind, Note, Role, Summary};
use serde::{Serialize, Serializer};

/// Fewer scored cells than this say nothing of a method.
const FEWEST_SCORED_CELLS: usize = 10;

/// How a method's held-out error compares with that of the mean or the mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Fewer than 10 cells were scored.
    TooFewCells,
    /// At most a hundredth of the plain guess's error.
    NearlyExact,
    /// At most half of it.
    MuchBetter,
    /// At most 85% of it.
    Better,
    /// At most 95% of it.
    SlightlyBetter,
    /// Within 5% of it.
    NoBetter,
    /// More than 5% above it.
    Worse,
}

impl Verdict {
    /// Judges a held-out error.
    pub fn of(held_out: HeldOut) -> Self {
        if held_out.cells < FEWEST_SCORED_CELLS {
            return Self::TooFewCells;
        }
        let steps = [
            (0.01, Self::NearlyExact),
            (0.5, Self::MuchBetter),
            (0.85, Self::Better),
            (0.95, Self::SlightlyBetter),
            (1.05, Self::NoBetter),
        ];
        steps.into_iter().find(|step| held_out.error <= step.0 * held_out.baseline).map_or(Self::Worse, |step| step.1)
    }

    /// The verdict in words.
    pub fn text(self) -> &'static str {
        match self {
            Self::TooFewCells => "too few to tell",
            Self::NearlyExact => "nearly exact",
            Self::MuchBetter => "much better",
            Self::Better => "better",
            Self::SlightlyBetter => "slightly better",
            Self::NoBetter => "no better",
            Self::Worse => "worse",
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.text())
    }
}

/// What happened to one column, and whether its fills beat the plain guess.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnReport {
    /// The counts and the held-out error.
    #[serde(flatten)]
    pub summary: ColumnSummary,
    /// The verdict on that error, if the method has one and at most half of the fills are extrapolated.
    pub verdict: Option<Verdict>,
}

impl ColumnReport {
    /// The method's error, that of the mean or mode, and the verdict, for people to read.
    pub fn score_texts(&self) -> Option<[String; 3]> {
        let (held_out, kind) = (self.summary.held_out?, self.summary.kind);
        Some([error_text(kind, held_out.error), error_text(kind, held_out.baseline), self.verdict?.text().into()])
    }
}

fn error_text(kind: Kind, error: f64) -> String {
    match kind {
        Kind::Boolean | Kind::Categorical => percent(error),
        Kind::Date => format!("{} d", brief(error, 3)),
        Kind::DateTime | Kind::Time | Kind::Duration => {
            let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "min")];
            let (seconds, unit) = units.into_iter().find(|unit| error >= unit.0).unwrap_or((1.0, "s"));
            format!("{} {unit}", brief(error / seconds, 3))
        }
        Kind::Number | Kind::Integer | Kind::Other => brief(error, 3),
    }
}

/// What `impute` and `apply` report.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FillReport {
    /// The number of rows.
    pub rows: usize,
    /// The gaps of all columns.
    pub gaps: usize,
    /// How many of them were filled.
    pub filled: usize,
    /// How many are left in the columns that were to be filled.
    pub left: usize,
    /// Each column, in the table's order.
    pub columns: Vec<ColumnReport>,
    /// Reading decisions, fallbacks, and gaps left with the reason.
    pub notes: Vec<Note>,
}

impl From<Summary> for FillReport {
    fn from(summary: Summary) -> Self {
        let (gaps, filled, left) = (summary.gaps(), summary.filled(), summary.left_in_features());
        let judge = |summary: ColumnSummary| {
            // Known cells say nothing of fills in rows unlike theirs.
            let is_scored = summary.role == Role::Feature && 2 * summary.extrapolated <= summary.filled;
            let verdict = summary.held_out.filter(|_| is_scored).map(Verdict::of);
            ColumnReport { summary, verdict }
        };
        let columns = summary.columns.into_iter().map(judge).collect();
        Self { rows: summary.rows, gaps, filled, left, columns, notes: summary.notes }
    }
}
