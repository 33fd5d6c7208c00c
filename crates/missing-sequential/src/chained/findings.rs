//! What a chain has to tell the user.

use std::collections::BTreeSet;

use missing_core::text::{counted, listed, thousands};
use missing_core::{Fallback, Note, NoteKind, Role};
use missing_numeric::convergence::FEWEST_ITERATIONS;

use super::schedule::{MOST_WIDTH, Schedule};
use super::variable::Variable;
use super::visit::{FEWEST_ROWS, MOST_ROWS, Visit};

/// A label with fewer rows is rare, if its column has many times as many.
const RARE_ROWS: usize = 5;
/// A perfect fit on fewer rows than this may be chance.
const FEWEST_SEPARATED_ROWS: usize = 10;
/// Gaps beyond all donors are worth a word if there are this many, and they are a tenth of all.
const FEWEST_BEYOND: usize = 5;

pub(super) fn notes(schedule: &Schedule, visits: &[Visit], feeds_back: bool) -> Vec<Note> {
    // A variable's last visit is the one that draws all its rows.
    let mut seen = BTreeSet::new();
    let mut visits: Vec<&Visit> = visits.iter().rev().filter(|visit| seen.insert(visit.variable)).collect();
    visits.retain(|visit| schedule.table.column(schedule.variables[visit.variable].column).role() == Role::Feature);
    visits.sort_by_key(|visit| visit.variable);
    if visits.is_empty() {
        return Vec::new();
    }
    let mut notes: Vec<Note> = visits.iter().flat_map(|visit| of_target(schedule, visit)).collect();
    if visits.iter().any(|visit| !schedule.settings.is_blind(schedule.variables[visit.variable].column)) {
        notes.extend(of_predictors(schedule, &visits));
    }
    let is_blind = |visit: &&Visit| schedule.settings.is_blind(schedule.variables[visit.variable].column);
    if schedule.variables.len() > 1 && visits.iter().any(is_blind) {
        let text = "hot-deck draws ignore the other columns, so relations between columns come out too weak";
        notes.push(Note::table(NoteKind::Caution, text));
    }
    if schedule.is_screened.get() {
        let text = format!(
            "each column was drawn from those most related to it: {MOST_WIDTH} predictors at most, and one for 3 known rows"
        );
        notes.push(Note::table(NoteKind::SetAside, text));
    }
    if feeds_back && schedule.settings.iterations < FEWEST_ITERATIONS {
        let names: Vec<&str> = visits
            .iter()
            .map(|visit| schedule.table.column(schedule.variables[visit.variable].column).name())
            .collect();
        let text = format!(
            "{} may not have settled after {}; use 10 or more",
            listed(&names, 8),
            counted(schedule.settings.iterations, "iteration")
        );
        notes.push(Note::table(NoteKind::NotConverged, text));
    }
    notes
}

/// Why a visit draws in a simpler way than was asked, if it does.
pub(super) fn fallback(schedule: &Schedule, visit: &Visit) -> Option<Fallback> {
    let variable = &schedule.variables[visit.variable];
    if schedule.settings.is_blind(variable.column) {
        None
    } else if variable.known.len() < FEWEST_ROWS {
        Some(Fallback::TooFewRows)
    } else {
        (visit.design.width() == 1 && variable.width() > 0 && !variable.is_analysed).then_some(Fallback::NoPredictors)
    }
}

fn of_target(schedule: &Schedule, visit: &Visit) -> Vec<Note> {
    let variable = &schedule.variables[visit.variable];
    let column = schedule.table.column(variable.column);
    let (name, gaps) = (column.name(), column.gap_count());
    let mut notes = Vec::new();
    if let Some(fallback) = fallback(schedule, visit).filter(|_| gaps > 0) {
        notes.push(Note::cells(NoteKind::Fallback, name, gaps, fallback.description()));
    }
    if visit.last.diagnostics.separated && variable.known.len() >= FEWEST_SEPARATED_ROWS {
        let text = "other columns separate its values perfectly; a weak prior keeps the model finite";
        notes.push(Note::column(NoteKind::Caution, name, text));
    }
    if visit.last.beyond >= FEWEST_BEYOND.max(visit.open.len() / 10) {
        let text = "many gaps are in rows beyond every donor, and pmm gives only known values; norm can extrapolate";
        notes.push(Note::column(NoteKind::Extrapolated, name, text));
    }
    if variable.known.len() > MOST_ROWS {
        notes.push(Note::column(
            NoteKind::Sampled,
            name,
            format!("each copy's model was fitted on a sample of {} rows", thousands(MOST_ROWS)),
        ));
    }
    notes
}

fn of_predictors(schedule: &Schedule, visits: &[&Visit]) -> Vec<Note> {
    let set_aside = visits
        .iter()
        .flat_map(|visit| visit.last.diagnostics.set_aside.iter().filter_map(|&at| visit.design.products.get(at)));
    let repeating: BTreeSet<usize> =
        set_aside.filter(|product| product.len() == 1).map(|product| product[0].column()).collect();
    let note = |variable: &Variable| {
        let is_rare = |class: &(f64, usize)| class.1 < RARE_ROWS && variable.known.len() >= 10 * RARE_ROWS;
        let (kind, text) = if variable.width() == 0 {
            (NoteKind::SetAside, "not used as a predictor where it has only one value")
        } else if variable.classes.iter().any(is_rare) {
            (
                NoteKind::Caution,
                "some of its values occur in fewer than 5 rows, so draws that involve them rest on little",
            )
        } else if repeating.contains(&variable.column) {
            (NoteKind::SetAside, "set aside as a predictor where it is constant or repeats other columns")
        } else {
            return None;
        };
        Some(Note::column(kind, schedule.table.column(variable.column).name(), text))
    };
    schedule.variables.iter().filter_map(note).collect()
}
