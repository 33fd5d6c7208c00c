//! The regularities of a table: a formula and a verdict for each numeric column.

mod curve;
mod regularity;

use std::collections::{BTreeMap, BTreeSet};

use missing_core::text::percent;
use missing_core::{Error, Note, NoteKind, Result, Run, Table};
use rayon::prelude::*;
use serde::Serialize;

pub use curve::CurvePoint;
pub use regularity::{Regularity, TermReport};

use crate::search::Task;
use crate::settings::Settings;
use crate::study::{Design, Verdict};

/// Of formulas that say the same, the simplest leads unless its corridor is this much wider.
const SIMPLICITY_MARGIN: f64 = 1.5;
/// A formula whose corridor is at most this share of a blind guess's accounts for its columns.
const TIGHT_RATIO: f64 = 0.05;

/// The formulas of a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Laws {
    /// The rows of the table.
    pub rows: usize,
    /// The share of values that each corridor holds at least.
    pub quality: f64,
    /// The certainty of that share.
    pub reliability: f64,
    /// Whether corridors are guaranteed by a split, and not estimated by cross-validation.
    pub guaranteed: bool,
    /// The formulas that were found, the tightest first.
    pub laws: Vec<Regularity>,
    /// The other numeric columns, in the table's order.
    pub refused: Vec<Regularity>,
    /// What was decided in reading, and what was left out.
    pub notes: Vec<Note>,
}

impl Laws {
    /// The result for a column, whatever its verdict.
    pub fn column(&self, name: &str) -> Option<&Regularity> {
        let found = self.laws.iter().flat_map(|law| std::iter::once(law).chain(&law.equivalents));
        found.chain(&self.refused).find(|regularity| regularity.column == name)
    }

    /// What the corridors promise and what that rests on, in two sentences.
    pub fn promise(&self) -> String {
        format!(
            "Each corridor holds at least {} of values, with {} certainty ({}). That assumes independent rows, and new rows that resemble these.",
            percent(self.quality),
            percent(self.reliability),
            if self.guaranteed { "guaranteed by held-out rows" } else { "estimated on held-out rows" },
        )
    }
}

/// Searches a formula for each numeric column to fill, and lists those that hold.
pub fn laws(table: &Table, settings: &Settings, run: &Run) -> Result<Laws> {
    let goals = settings.goals(table, run)?;
    let mut targets = table.features();
    targets.retain(|&at| table.column(at).kind().is_quantity() && table.column(at).known().next().is_some());
    if targets.is_empty() {
        return Err(Error::TooLittleData(
            "the columns to explain have no numeric values; for rules among labels, learn a classifier".into(),
        ));
    }
    let stage = run.stage("searching formulas", targets.len());
    let explain = |&target: &usize| {
        let goal = goals[target];
        let task = Task { table, target, predictors: &goal.predictors(table, target), goal };
        let regularity = Regularity::new(&Design::new(task, run));
        stage.advance(1).map(|()| regularity)
    };
    let all: Vec<Regularity> = targets.par_iter().map(explain).collect::<Result<_>>()?;
    let (found, refused) = all.into_iter().partition(|regularity| regularity.verdict == Verdict::Found);
    let mut notes = table.notes().to_vec();
    if settings.classic {
        let with_gaps = table
            .predictors()
            .into_iter()
            .map(|at| table.column(at))
            .filter(|column| column.known().count() < table.height());
        notes.extend(with_gaps.map(|column| {
            Note::column(NoteKind::SetAside, column.name(), "has gaps, so the classic mode does not predict from it")
        }));
    }
    let goal = settings.goal(run);
    Ok(Laws {
        rows: table.height(),
        quality: goal.quality,
        reliability: goal.reliability,
        guaranteed: goal.split,
        laws: grouped(found),
        refused,
        notes,
    })
}

/// Puts the formulas among one set of columns under the best of them, and their stand-ins too.
fn grouped(found: Vec<Regularity>) -> Vec<Regularity> {
    let ratio = |law: &Regularity| if law.exact { 0.0 } else { law.ratio().unwrap_or(f64::MAX) };
    let mut groups: BTreeMap<BTreeSet<String>, Vec<(usize, Regularity)>> = BTreeMap::new();
    for (place, law) in found.into_iter().enumerate() {
        groups.entry(columns_of(&law)).or_default().push((place, law));
    }
    let lead = |mut group: Vec<(usize, Regularity)>| {
        let limit = SIMPLICITY_MARGIN * group.iter().map(|(_, law)| ratio(law)).fold(f64::MAX, f64::min);
        group.sort_by_key(|(_, law)| (ratio(law) > limit && !law.to_rounding, complexity(law)));
        let (place, leader) = group.remove(0);
        (place, Regularity { equivalents: group.into_iter().map(|(_, law)| law).collect(), ..leader })
    };
    let mut leaders: Vec<(usize, Regularity)> = groups.into_values().map(lead).collect();
    leaders.sort_by(|a, b| ratio(&a.1).total_cmp(&ratio(&b.1)).then(a.0.cmp(&b.0)));
    let mut listed: Vec<Regularity> = Vec::new();
    for (_, mut law) in leaders {
        let is_tight = |tighter: &Regularity| tighter.to_rounding || ratio(tighter) <= TIGHT_RATIO;
        match listed.iter_mut().find(|tighter| is_tight(tighter) && stands_in_for(&law, tighter)) {
            Some(tighter) => {
                let others = std::mem::take(&mut law.equivalents);
                tighter.equivalents.extend([law].into_iter().chain(others));
            }
            None => listed.push(law),
        }
    }
    listed
}

fn columns_of(law: &Regularity) -> BTreeSet<String> {
    law.inputs.iter().chain([&law.column]).cloned().collect()
}

/// Whether a formula only comes near to a law that cannot be solved for its column in our terms.
/// It then takes all the law's columns, and patches its errors with others.
fn stands_in_for(formula: &Regularity, law: &Regularity) -> bool {
    !formula.to_rounding && law.inputs.contains(&formula.column) && columns_of(formula).is_superset(&columns_of(law))
}

/// A table is more likely made by a formula that has few terms, holds to the last digit, and has
/// few digits and inverse operations.
fn complexity(law: &Regularity) -> (usize, bool, usize) {
    let marks = |text: &str| text.chars().filter(|c| matches!(c, '1'..='9' | '/' | '−' | '√')).count();
    (law.terms.len(), !law.to_rounding, marks(&law.formula) + marks(&law.column))
}
