//! What is missing in a table, for whom, and what to do about it.

mod advice;
mod binned;
mod contrast;
mod difference;
mod disguised;
mod gap_map;
mod little;
mod next_steps;
mod score_test;
mod timeline;

use missing_core::{Column, Kind, Note, Result, Role, Run, State, Structure, Table};
use rayon::prelude::*;
use serde::Serialize;

pub use binned::Direction;
pub use contrast::Contrast;
pub use difference::{Difference, Unobserved};
pub use disguised::Disguised;
use gap_map::GapMap;
pub use gap_map::{Deletion, GapStrip, Overlap, Pattern, RowsWithGaps};
pub use little::LittleTest;
pub use next_steps::{Action, NextStep};
pub use timeline::{Dropout, Outages, Timeline};

/// The settings of a profile. There are none beside the table's own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ProfileOptions {}

/// The gaps of a table. Apart from `gaps` and `columns`, identifiers and ignored columns have no
/// part in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// The number of rows.
    pub rows: usize,
    /// The gaps of all columns.
    pub gaps: usize,
    /// The rows without a gap.
    pub complete_rows: usize,
    /// Its time and units, if it has any.
    pub structure: Option<Structure>,
    /// Its absent steps, outages and dropout, if it has a time.
    pub timeline: Option<Timeline>,
    /// Each column, in the table's order.
    pub columns: Vec<ColumnGaps>,
    /// What deleting every incomplete row would cost.
    pub deletion: Deletion,
    /// The same for the chosen columns and the target alone, if columns were chosen.
    pub chosen_deletion: Option<Deletion>,
    /// The rows by their number of gaps, rising.
    pub gaps_per_row: Vec<RowsWithGaps>,
    /// How many different sets of gaps the rows have, the empty set included.
    pub pattern_count: usize,
    /// The commonest 50 of them.
    pub patterns: Vec<Pattern>,
    /// How the gaps of each two columns go together, strongest first, among the 30 with most gaps.
    pub overlaps: Vec<Overlap>,
    /// How the rows with a gap differ from the rest, most gaps first.
    pub contrasts: Vec<Contrast>,
    /// Whether some contrast is [informative](Contrast::informative).
    pub informative: bool,
    /// Little's test of gaps that are completely at random.
    pub little: LittleTest,
    /// Values that may be codes for a gap. All figures count them as values.
    pub disguised: Vec<Disguised>,
    /// What to make of it, in plain sentences.
    pub advice: Vec<String>,
    /// The steps to take next.
    pub next: Vec<NextStep>,
    /// Reading decisions, and limits that were reached.
    pub notes: Vec<Note>,
    /// Where the gaps lie, for the 60 columns with most.
    #[serde(skip)]
    pub strips: Vec<GapStrip>,
}

/// The cells of one column that hold no usable value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnGaps {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Its role.
    pub role: Role,
    /// Its gaps.
    pub gaps: usize,
    /// Their share of the rows.
    pub share: f64,
    /// The rows in which it has the only gap: deletion keeps them if the column is left out.
    pub only_gap: usize,
    /// Its do-not-care cells, which are no gaps.
    pub dont_care: usize,
}

/// Profiles a table. The table's target is compared first, and if it has columns that only
/// predict, its features are the chosen columns.
pub fn profile(table: &Table, _: &ProfileOptions, run: &Run) -> Result<Profile> {
    let used: Vec<usize> = (0..table.columns().len()).filter(|&at| is_used(table.column(at).role())).collect();
    let map = GapMap::new(table, &used);
    let mut notes = table.notes().to_vec();
    let contrasts = contrast::contrasts(table, &used, &map, run, &mut notes)?;
    let little = little::test(table, &used, &map, run, &mut notes)?;
    let only_gaps = map.only_gaps();
    let columns: Vec<ColumnGaps> =
        table.columns().par_iter().zip(only_gaps).map(|(column, only_gap)| ColumnGaps::of(column, only_gap)).collect();
    let is_chosen = |at: &usize| table.column(*at).role() != Role::Predictor;
    let chosen: Vec<usize> = used.iter().copied().filter(is_chosen).collect();
    let deletion = map.deletion(&used);
    let mut profile = Profile {
        rows: table.height(),
        gaps: columns.iter().map(|column| column.gaps).sum(),
        complete_rows: deletion.rows_kept,
        structure: table.structure().cloned(),
        timeline: timeline::of(table, &used)?,
        columns,
        deletion,
        chosen_deletion: (chosen.len() < used.len()).then(|| map.deletion(&chosen)),
        gaps_per_row: map.gaps_per_row(),
        pattern_count: map.pattern_count(),
        patterns: map.commonest_patterns(),
        overlaps: map.overlaps(),
        informative: contrasts.iter().any(|contrast| contrast.informative),
        contrasts,
        little,
        disguised: used.par_iter().flat_map_iter(|&at| disguised::find(table.column(at))).collect(),
        advice: Vec::new(),
        next: Vec::new(),
        notes,
        strips: map.strips(),
    };
    let findings = advice::Findings::of(table, &profile, &map, &chosen);
    (profile.advice, profile.next) = (findings.sentences(), next_steps::suggest(&findings));
    Ok(profile)
}

impl ColumnGaps {
    fn of(column: &Column, only_gap: usize) -> Self {
        let gaps = column.gap_count();
        Self {
            name: column.name().into(),
            kind: column.kind(),
            role: column.role(),
            gaps,
            share: share(gaps, column.states().len()),
            only_gap,
            dont_care: column.count(State::DontCare),
        }
    }

    /// Whether the column has a part in patterns, deletion and tests.
    pub fn is_used(&self) -> bool {
        is_used(self.role)
    }
}

fn is_used(role: Role) -> bool {
    !matches!(role, Role::Identifier | Role::Ignored)
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
