//! The report of a filling, with a plain verdict on each column.

use missing_core::text::{amount_text, percent};
use missing_core::{ColumnSummary, HeldOut, Note, Role, Structure, Summary};
use serde::{Serialize, Serializer};

/// Fewer scored cells than this say nothing of a method.
const FEWEST_SCORED_CELLS: usize = 10;
/// Fills that are typically off by more than this share of their value are not nearly exact.
const NEARLY_EXACT_SHARE: f64 = 0.02;

/// How a method's held-out error compares with that of the mean or the mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Fewer than 10 cells were scored.
    TooFewCells,
    /// At most a hundredth of the plain guess's error, and in a skewed column typically within 2% of the value.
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
        let is_loose = held_out.relative_error.is_some_and(|relative| relative > NEARLY_EXACT_SHARE);
        steps
            .into_iter()
            .skip(usize::from(is_loose))
            .find(|step| held_out.error <= step.0 * held_out.baseline)
            .map_or(Self::Worse, |step| step.1)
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
    /// The headings of [`score_texts`](Self::score_texts). Those of numbers start with `>`.
    pub const SCORE_HEADINGS: [&str; 5] = [">error", ">typically", ">at fit", ">mean or mode", "verdict"];

    /// For people to read: the method's error, its typical relative error, its error at fitting, that of the mean or
    /// mode, and the verdict. What the column lacks is empty.
    pub fn score_texts(&self) -> [String; 5] {
        let ColumnSummary { kind, held_out, at_fit, .. } = self.summary;
        let text = |error: f64| if kind.is_label() { percent(error) } else { amount_text(kind, error) };
        // Without a verdict, only an error on new rows says anything.
        let held_out = held_out.filter(|_| self.verdict.is_some() || at_fit.is_some());
        [
            held_out.map(|own| text(own.error)),
            held_out.and_then(|own| own.relative_error).map(percent),
            at_fit.map(|own| text(own.error)),
            held_out.map(|own| text(own.baseline)),
            self.verdict.map(|verdict| verdict.text().into()),
        ]
        .map(Option::unwrap_or_default)
    }
}

/// What `impute` and `apply` report.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FillReport {
    /// The number of rows.
    pub rows: usize,
    /// How many of them were inserted for absent steps, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inserted_rows: Option<usize>,
    /// The gaps of all columns.
    pub gaps: usize,
    /// How many of them were filled.
    pub filled: usize,
    /// How many are left in the columns that were to be filled.
    pub left: usize,
    /// The time and units that the method went by.
    pub structure: Option<Structure>,
    /// Whether new rows are unlike the fitted ones. The notes of that kind say how.
    pub drift: bool,
    /// Each column, in the table's order.
    pub columns: Vec<ColumnReport>,
    /// Reading decisions, fallbacks, and gaps left with the reason.
    pub notes: Vec<Note>,
}

impl From<Summary> for FillReport {
    fn from(summary: Summary) -> Self {
        let (gaps, filled, left) = (summary.gaps(), summary.filled(), summary.left_in_features());
        let drift = summary.has_drift();
        let judge = |summary: ColumnSummary| {
            // Known cells say nothing of fills in rows unlike theirs.
            let is_scored = summary.role == Role::Feature && 2 * summary.extrapolated <= summary.filled;
            let verdict = summary.held_out.filter(|_| is_scored).map(Verdict::of);
            ColumnReport { summary, verdict }
        };
        let columns = summary.columns.into_iter().map(judge).collect();
        Self {
            rows: summary.rows,
            inserted_rows: summary.inserted_rows,
            gaps,
            filled,
            left,
            structure: summary.structure,
            drift,
            columns,
            notes: summary.notes,
        }
    }
}
