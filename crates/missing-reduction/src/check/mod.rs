//! The editing mode: cells that the rest of their row, or their neighbours in time, speak against.

mod along_time;
mod blame;
mod fence;
mod fitting;
mod group;
mod imputer;
mod joint;
mod judge;
mod labels;
mod report;
mod verdicts;

use std::collections::{BTreeMap, BTreeSet};

use missing_core::text::{listed, thousands};
use missing_core::{CellPredictor, Note, NoteKind, Prediction, Result, Run, Table};
use missing_numeric::encoding::Code;
use rayon::prelude::*;

pub use fence::FALSE_ALARM_RATE;
pub use report::{CellValue, Checked, CheckedColumn, Suspect, Witness};

use fitting::{FITTED_ROWS, PASSES};
use group::{CheckedGroup, GroupColumns};
use imputer::Settled;
use verdicts::Verdicts;

/// Columns that are checked against each other, and the numbers that they may be encoded as.
const PANEL_COLUMNS: usize = 64;
const PANEL_WIDTH: usize = 200;

/// Finds the cells of the table's features that look wrong. It changes nothing.
///
/// Numbers are judged by formulas and regressions. A `predictor` adds a witness for what those
/// miss, and is what judges labels and finds spikes and stuck sensors.
pub fn check(table: &Table, predictor: Option<&dyn CellPredictor>, run: &Run) -> Result<Checked> {
    let groups = column_groups(table);
    let stage = run.stage("checking cells", groups.len() * PASSES);
    let fit = |columns: Vec<usize>| CheckedGroup::fit(GroupColumns::new(table, columns), run, || stage.advance(1));
    let groups: Vec<Settled<'_>> = groups.into_par_iter().map(fit).collect::<Result<_>>()?;
    let mut predictions: Vec<Vec<Prediction>> = match predictor.filter(|_| !groups.is_empty()) {
        Some(predictor) => imputer::predictions(table, &groups, predictor, run)?,
        None => Vec::new(),
    };
    predictions.resize(table.columns().len(), Vec::new());

    let mut notes = table.notes().to_vec();
    if groups.len() > 1 {
        let text = format!(
            "the table is wide, so formulas and blame stay within runs of up to {PANEL_COLUMNS} neighbouring columns"
        );
        notes.push(Note::table(NoteKind::Caution, text));
    }
    if table.height() > FITTED_ROWS {
        notes.push(Note::table(
            NoteKind::Sampled,
            format!("every row was checked, by formulas and fences from {} of them", thousands(FITTED_ROWS)),
        ));
    }
    let (mut suspects, mut columns) = (Vec::new(), Vec::new());
    for (group, doubts) in groups {
        let verdicts = Verdicts::new(group, &predictions);
        suspects.extend(verdicts.suspects(&doubts));
        columns.extend(verdicts.columns());
    }
    if let Some(predictor) = predictor {
        // Where both speak, the formula or else the neighbours have the sharper suggestion.
        suspects.extend(along_time::suspects(table, predictor, run)?);
        let rank = |witness| {
            [Witness::Formula, Witness::Stuck, Witness::Neighbours]
                .iter()
                .position(|&own| own == witness)
                .unwrap_or(usize::MAX)
        };
        suspects.sort_by_key(|suspect| rank(suspect.witness));
        let mut seen = BTreeSet::new();
        suspects.retain(|suspect| seen.insert((suspect.row, suspect.column.clone())));
    }
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    suspects.iter().for_each(|suspect| *counts.entry(&suspect.column).or_default() += 1);
    columns.iter_mut().for_each(|column| column.suspects = counts.get(column.name.as_str()).copied().unwrap_or(0));
    notes.extend(unchecked_notes(table, &columns)?);
    let cells: usize = columns.iter().map(|column| column.checked).sum();
    Ok(Checked {
        rows: table.height(),
        cells,
        expected_false_alarms: FALSE_ALARM_RATE * cells as f64,
        suspects,
        columns,
        notes,
    })
}

/// The predictors with known cells, in runs that are small enough for one normal model.
fn column_groups(table: &Table) -> Vec<Vec<usize>> {
    let (mut groups, mut width): (Vec<Vec<usize>>, usize) = (Vec::new(), 0);
    for at in table.predictors().into_iter().filter(|&at| table.column(at).known().next().is_some()) {
        let own = Code::new(table.column(at), table.column(at).values()).width();
        match groups.last_mut().filter(|group| group.len() < PANEL_COLUMNS && width + own <= PANEL_WIDTH) {
            Some(group) => group.push(at),
            None => {
                groups.push(vec![at]);
                width = 0;
            }
        }
        width += own;
    }
    groups
}

fn unchecked_notes(table: &Table, columns: &[CheckedColumn]) -> Result<Vec<Note>> {
    let (mut labels, mut numbers) = (Vec::new(), Vec::new());
    for column in columns.iter().filter(|column| column.checked == 0) {
        if table.column_named(&column.name)?.kind().is_label() { &mut labels } else { &mut numbers }
            .push(column.name.as_str());
    }
    let reasons = [
        (labels, "only the spelling was checked, since the other columns do not tell the label".to_owned()),
        (numbers, format!("not checked, since that needs {} known values", fence::LEAST_ERRORS)),
    ];
    let unchecked = reasons.into_iter().filter(|(names, _)| !names.is_empty());
    Ok(unchecked
        .map(|(names, reason)| Note::table(NoteKind::SetAside, format!("{}: {reason}", listed(&names, 6))))
        .collect())
}
