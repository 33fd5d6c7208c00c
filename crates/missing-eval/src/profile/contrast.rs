//! Tests every set of gap rows against every other column.

use missing_core::{Note, NoteKind, Result, Role, Run, Table};
use rayon::prelude::*;
use serde::Serialize;

use super::Difference;
use super::binned::{Binned, Finding, Tested};
use super::gap_map::{GapMap, Gapped};
use super::score_test::holm;

const MOST_TESTED: usize = 300;
const MOST_DIFFERENCES: usize = 4;

/// How the rows that lack a column differ from those that have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contrast {
    /// The column, with any others whose gaps lie in exactly the same rows.
    pub columns: Vec<String>,
    /// The rows that lack it.
    pub gaps: usize,
    /// Whether they clearly differ in some other column. If not, the gaps may still depend on the
    /// missing values themselves.
    pub informative: bool,
    /// In how many columns they clearly differ.
    pub differing_columns: usize,
    /// The target, and then the clear differences by effect times coverage or, failing those, the
    /// least doubtful.
    pub differences: Vec<Difference>,
}

pub(super) fn contrasts(
    table: &Table,
    used: &[usize],
    map: &GapMap,
    run: &Run,
    notes: &mut Vec<Note>,
) -> Result<Vec<Contrast>> {
    let groups = groups(table, map, notes);
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let gap_rows: Vec<Vec<u32>> =
        groups.par_iter().map(|group| group[0].rows.ones().map(|row| row as u32).collect()).collect();
    let stage = run.stage("comparing rows with gaps", used.len());
    let compare = |&column: &usize| {
        let binned = Binned::new(table.column(column));
        let findings: Vec<Option<Finding>> = gap_rows.iter().map(|rows| binned.compare(rows)).collect();
        stage.advance(1).map(|()| findings)
    };
    let by_column: Vec<Vec<Option<Finding>>> = used.par_iter().map(compare).collect::<Result<_>>()?;
    let p_values: Vec<f64> = by_column.iter().flatten().flatten().map(|finding| finding.p_value).collect();
    let mut adjusted = holm(&p_values).into_iter();
    let mut by_group: Vec<Vec<Tested>> = vec![Vec::new(); groups.len()];
    for (&column, findings) in used.iter().zip(by_column) {
        for (tested, finding) in by_group.iter_mut().zip(findings) {
            tested.extend(
                finding.and_then(|finding| Some(Tested { column, finding, adjusted_p_value: adjusted.next()? })),
            );
        }
    }
    Ok(groups.par_iter().zip(by_group).map(|(group, tested)| contrast(table, group, tested)).collect())
}

/// The columns that have both gaps and other cells, with those of the same gaps together.
fn groups<'a>(table: &Table, map: &'a GapMap, notes: &mut Vec<Note>) -> Vec<Vec<&'a Gapped>> {
    let mut groups: Vec<Vec<&Gapped>> = Vec::new();
    for gapped in map.by_gaps().into_iter().filter(|gapped| gapped.count < table.height()) {
        match groups.iter().position(|group| group[0].count == gapped.count && group[0].rows == gapped.rows) {
            Some(same) => groups[same].push(gapped),
            None if groups.len() < MOST_TESTED => groups.push(vec![gapped]),
            None => {
                let text = format!(
                    "rows with gaps were compared with the rest only for the {MOST_TESTED} columns with most gaps"
                );
                notes.push(Note::table(NoteKind::Sampled, text));
                break;
            }
        }
    }
    groups
}

fn contrast(table: &Table, group: &[&Gapped], mut tested: Vec<Tested>) -> Contrast {
    let differing_columns = tested.iter().filter(|tested| tested.is_clear()).count();
    let is_target = |tested: &Tested| table.column(tested.column).role() == Role::Target;
    let doubt = |tested: &Tested| {
        if tested.is_clear() { -tested.finding.effect.abs() * tested.finding.coverage } else { tested.finding.p_value }
    };
    tested.sort_by(|a, b| is_target(b).cmp(&is_target(a)).then(doubt(a).total_cmp(&doubt(b))));
    let shown = tested.iter().enumerate().filter(|(at, tested)| *at == 0 || tested.is_clear()).take(MOST_DIFFERENCES);
    Contrast {
        columns: group.iter().map(|gapped| table.column(gapped.column).name().into()).collect(),
        gaps: group[0].count,
        informative: differing_columns > 0,
        differing_columns,
        differences: shown.map(|(_, tested)| Difference::describe(table, group[0], tested)).collect(),
    }
}
