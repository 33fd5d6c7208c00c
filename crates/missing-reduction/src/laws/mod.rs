//! The regularities of a table: a formula and a verdict for each numeric column.

mod curve;
mod regularity;

use std::collections::BTreeMap;

use missing_core::text::percent;
use missing_core::{Error, Note, NoteKind, Result, Run, Table};
use rayon::prelude::*;
use serde::Serialize;

pub use curve::CurvePoint;
pub use regularity::{Regularity, TermReport};

use crate::search::Search;
use crate::settings::Settings;
use crate::study::{Study, Verdict};

/// Of formulas that say the same, the simplest leads unless its corridor is this much wider.
const SIMPLICITY_MARGIN: f64 = 1.5;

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
        return Err(Error::Unsuitable(
            "the table has no numeric values for a formula to explain; for rules among categories use `learn`".into(),
        ));
    }
    let stage = run.stage("searching formulas", targets.len());
    let explain = |&target: &usize| {
        let goal = goals[target];
        let search = Search { table, target, predictors: &goal.predictors(table, target), goal, short: None };
        let regularity = Regularity::new(search, Study::of(search, run));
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

/// Puts the formulas among one set of columns under the best of them.
fn grouped(found: Vec<Regularity>) -> Vec<Regularity> {
    let ratio = |law: &Regularity| if law.exact { 0.0 } else { law.ratio().unwrap_or(f64::MAX) };
    let mut groups: BTreeMap<Vec<String>, Vec<(usize, Regularity)>> = BTreeMap::new();
    for (place, law) in found.into_iter().enumerate() {
        let mut columns = [&law.inputs[..], std::slice::from_ref(&law.column)].concat();
        columns.sort();
        groups.entry(columns).or_default().push((place, law));
    }
    let lead = |mut group: Vec<(usize, Regularity)>| {
        let limit = SIMPLICITY_MARGIN * group.iter().map(|(_, law)| ratio(law)).fold(f64::MAX, f64::min);
        group.sort_by_key(|(_, law)| (ratio(law) > limit, complexity(law)));
        let (place, leader) = group.remove(0);
        (place, Regularity { equivalents: group.into_iter().map(|(_, law)| law).collect(), ..leader })
    };
    let mut leaders: Vec<(usize, Regularity)> = groups.into_values().map(lead).collect();
    leaders.sort_by(|a, b| ratio(&a.1).total_cmp(&ratio(&b.1)).then(a.0.cmp(&b.0)));
    leaders.into_iter().map(|(_, law)| law).collect()
}

/// Terms, digits and inverse operations: a table is more likely made by the plainer formula.
fn complexity(law: &Regularity) -> (usize, usize) {
    let marks = |text: &str| text.chars().filter(|c| matches!(c, '1'..='9' | '/' | '−')).count();
    (law.terms.len(), marks(&law.formula) + marks(&law.column))
}
