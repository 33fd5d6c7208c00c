//! How new rows differ from those that a model was fitted on, and what its figures are worth on them.

mod scoring;

use std::collections::HashMap;

use missing_core::chance::{SURPRISING, surprise};
use missing_core::text::{percent, value_text};
use missing_core::{
    Column, ColumnFills, ColumnSpec, Fills, HeldOut, Kind, Note, NoteKind, Result, Role, Run, Source, State, Table,
    Trust,
};
use missing_numeric::corridor::Promise;
use missing_numeric::recalibration::{Recalibration, Scored, breaks_promise};
use missing_numeric::scores::{self, Loss};
use missing_numeric::statistics::{Moments, typical};
use serde::{Deserialize, Serialize};

use crate::SavedImputer;

/// The share of a column's cells or fills that may be foreign to the model before that is drift.
const TOLERATED_SHARE: f64 = 0.05;
/// The share of gaps may move by this much.
const TOLERATED_GAPS: f64 = 0.1;
/// A fill counts as clipped if it lay outside the range by this share of it.
const CLIPPED: f64 = 0.1;
/// The error may grow by this factor, and by so many standard errors beyond.
const TOLERATED_ERROR: f64 = 1.5;
const STANDARD_ERRORS: f64 = 2.5;
/// A model that does this much better on new rows than at fitting is likely to have seen them.
const SEEN_BEFORE: f64 = 0.7;
const FEWEST_SCORED: usize = 10;

/// What a model keeps of its table, to compare new rows with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AtFit {
    rows: usize,
    /// By column, the gaps of one that the model needs.
    gaps: Vec<usize>,
    /// By column, the mean or mode of one that it fills.
    typical: Vec<Option<f64>>,
    /// The time and the units, in which new rows are bound to differ.
    structure: Vec<usize>,
}

impl AtFit {
    pub fn of(table: &Table) -> Self {
        let gaps = |column: &Column| if column.role().is_needed() { column.gap_count() } else { 0 };
        let typical = |column: &Column| (column.role() == Role::Feature).then(|| typical(column)).flatten();
        let structure = table.structure_in_use().filter(|it| !it.repeated_rows);
        let columns =
            structure.map(|it| [it.clock().map_or(&[][..], |clock| clock.columns()), it.unit_columns()].concat());
        Self {
            rows: table.height(),
            gaps: table.columns().iter().map(gaps).collect(),
            typical: table.columns().iter().map(typical).collect(),
            structure: columns.unwrap_or_default(),
        }
    }
}

/// What new rows have shown of one column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    pub name: String,
    rows: usize,
    gaps: usize,
    /// The cells that hold anything, and those of them outside the fitted range or labels.
    cells: usize,
    foreign: usize,
    clipped: usize,
    scored: Vec<Scored>,
    typical: Option<f64>,
    is_skewed: bool,
    /// Whether it is a date, the time or a unit, whose values are no drift.
    is_bound_to_differ: bool,
    pub at_fit: Option<HeldOut>,
}

/// Watches each of the model's columns in a batch, and widens or withholds the corridors that do not hold in it.
pub(crate) fn watch(model: &SavedImputer, table: &Table, fills: &mut Fills, run: &Run) -> Result<Vec<Watch>> {
    let states_errors =
        fills.columns.iter().any(|fills| fills.held_out.is_some()) || table.features_with_gaps().is_empty();
    let can_score = states_errors
        && (model.is_independent_of_batch() || model.looks_across_rows())
        && table.height() >= FEWEST_SCORED;
    let mut scores = if can_score { scoring::score(model, table, run)? } else { Vec::new() }.into_iter();
    let mut by_column: HashMap<usize, &mut ColumnFills> =
        fills.columns.iter_mut().map(|own| (own.column, own)).collect();
    let mut watches = Vec::new();
    for (at, (column, spec)) in table.columns().iter().zip(&model.schema().columns).enumerate() {
        let ((scored, at_fit), own) = (scores.next().unwrap_or_default(), by_column.remove(&at));
        let is_bound_to_differ = matches!(spec.kind, Kind::Date | Kind::DateTime)
            || matches!(spec.role, Role::Order | Role::Unit)
            || model.at_fit.structure.contains(&at);
        let watch = Watch {
            name: column.name().into(),
            rows: table.height(),
            gaps: column.gap_count(),
            cells: column.count(State::Known) + column.count(State::Unusable),
            foreign: foreign_cells(column, spec),
            clipped: own.as_ref().map_or(0, |own| clipped_fills(own, spec)),
            scored,
            typical: model.at_fit.typical.get(at).copied().flatten().or_else(|| typical(column)),
            is_skewed: column.is_skewed(),
            is_bound_to_differ,
            at_fit: own.as_ref().and_then(|own| own.held_out).or(at_fit),
        };
        if let Some(own) = own {
            let changed = watch.mend_corridors(own, spec, model.at_fit.rows, model.confidence());
            fills.notes.extend(changed.map(|(cells, text)| Note::cells(NoteKind::Drift, &watch.name, cells, text)));
        }
        watches.push(watch);
    }
    Ok(watches)
}

fn is_promise(trust: Trust) -> bool {
    matches!(trust, Trust::Corridor { .. } | Trust::Probability(_))
}

fn foreign_cells(column: &Column, spec: &ColumnSpec) -> usize {
    let is_foreign = |&&value: &&f64| {
        spec.range.map_or(value >= spec.levels.len() as f64, |(low, high)| value < low || value > high)
    };
    column.values_with_unseen().iter().filter(is_foreign).count()
}

fn clipped_fills(fills: &ColumnFills, spec: &ColumnSpec) -> usize {
    let Some((low, high)) = spec.range.filter(|_| spec.bounds.is_none()) else { return 0 };
    let near = low - CLIPPED * (high - low)..=high + CLIPPED * (high - low);
    fills.fills.iter().filter(|fill| fill.source == Source::Model && !near.contains(&fill.value)).count()
}

impl Watch {
    pub fn add(&mut self, mut batch: Self) {
        self.rows += batch.rows;
        self.gaps += batch.gaps;
        self.cells += batch.cells;
        self.foreign += batch.foreign;
        self.clipped += batch.clipped;
        self.scored.append(&mut batch.scored);
        self.at_fit = self.at_fit.or(batch.at_fit);
    }

    /// The error on the new rows, if the model states errors.
    pub fn held_out(&self, model: &SavedImputer, kind: Kind) -> Option<HeldOut> {
        let pairs = self.scored.iter().map(|(truth, fill)| (*truth, fill.value));
        let (own, at_fit) = (scores::held_out(kind, pairs, self.typical?)?, self.at_fit?);
        let was_seen = model.holds_training_rows() && own.error < SEEN_BEFORE * at_fit.error;
        Some(if was_seen { HeldOut { cells: own.cells, ..at_fit } } else { own }.shown(self.is_skewed))
    }

    /// A note on each way in which the column at this index has drifted. Unless some column `has_new_values`,
    /// fills were clipped at fitting too.
    pub fn notes(&self, model: &SavedImputer, at: usize, has_new_values: bool) -> Vec<Note> {
        let (spec, fitted) = (&model.schema().columns[at], &model.at_fit);
        let note = |cells: usize, text: String| Note::cells(NoteKind::Drift, &self.name, cells, text);
        let mut notes = Vec::new();
        if let Some(share) = fitted.gaps.get(at).map(|&gaps| gaps as f64 / fitted.rows.max(1) as f64) {
            // The fitted share is a sample too.
            let tolerated = TOLERATED_GAPS + (share * (1.0 - share) / fitted.rows.max(1) as f64).sqrt();
            if surprise(self.gaps, self.rows, share + tolerated) >= SURPRISING {
                let now = percent(self.gaps as f64 / self.rows as f64);
                notes.push(note(0, format!("{now} of its cells are gaps, against {} at fitting", percent(share))));
            }
        }
        if self.is_bound_to_differ {
            return notes;
        }
        if self.is_foreign(fitted.rows) {
            let end = |value: f64| value_text(spec.kind, &[], value);
            let outside =
                spec.range.map(|(low, high)| format!("outside the fitted range, {} to {}", end(low), end(high)));
            notes.push(note(
                self.foreign,
                outside.unwrap_or_else(|| "with a new label, more than chance explains".into()),
            ));
        }
        if has_new_values && surprise(self.clipped, self.gaps, TOLERATED_SHARE) >= SURPRISING {
            notes.push(note(
                self.clipped,
                "filled with an end of the fitted range, though the model points well past it".into(),
            ));
        }
        if self.errs_more(spec.kind) && !self.was_foreseen(model.confidence()) {
            notes.push(note(0, "its known cells are predicted far worse than at fitting".into()));
        }
        notes
    }

    pub fn has_new_values(&self, model: &SavedImputer) -> bool {
        self.is_foreign(model.at_fit.rows)
    }

    /// Even like rows pass the range of n others with a chance of 2 / (n + 1).
    fn is_foreign(&self, fitted_rows: usize) -> bool {
        let by_chance = if fitted_rows == 0 { 0.0 } else { 4.0 / (fitted_rows + 1) as f64 };
        surprise(self.foreign, self.cells, TOLERATED_SHARE + by_chance) >= SURPRISING
    }

    fn errs_more(&self, kind: Kind) -> bool {
        let Some(at_fit) = self.at_fit.filter(|_| self.scored.len() >= FEWEST_SCORED) else { return false };
        let loss = Loss::new(kind, self.scored.iter().map(|(truth, fill)| truth - fill.value));
        let losses: Vec<f64> = self.scored.iter().map(|(truth, fill)| loss.of(*truth, fill.value)).collect();
        let least = |own: Moments| (own.mean - STANDARD_ERRORS * (own.variance / own.count as f64).sqrt()).max(0.0);
        // An exact fit would make drift of a rounding.
        let tolerated = TOLERATED_ERROR * at_fit.error + TOLERATED_SHARE * at_fit.baseline;
        Moments::of(&losses).is_some_and(|own| loss.error(least(own)) > tolerated)
    }

    /// Whether the model's own promises allowed for its errors, as where rows lack more than they did at fitting.
    fn was_foreseen(&self, confidence: f64) -> bool {
        let promises = self.scored.iter().filter(|scored| is_promise(scored.1.trust)).count();
        2 * promises > self.scored.len() && !breaks_promise(&self.scored, confidence)
    }

    /// Returns how many promises were changed, and how.
    fn mend_corridors(
        &self,
        fills: &mut ColumnFills,
        spec: &ColumnSpec,
        fitted_rows: usize,
        confidence: f64,
    ) -> Option<(usize, &'static str)> {
        let promises =
            Some(fills.fills.iter().filter(|fill| is_promise(fill.trust)).count()).filter(|&count| count > 0)?;
        // Corridors end at the fitted range, so no widening could reach such values.
        if spec.range.is_some() && self.is_foreign(fitted_rows) {
            fills.fills.iter_mut().filter(|fill| is_promise(fill.trust)).for_each(|fill| fill.trust = Trust::Unknown);
            return Some((promises, "filled with no corridor, since the known values have left the fitted range"));
        }
        let promise = breaks_promise(&self.scored, confidence).then_some(Promise::OnAverage(confidence))?;
        Recalibration::fit(spec.kind, &self.scored, self.typical?, promise)?.apply(fills);
        Some((
            promises,
            "filled with less certainty than at fitting, since the model's promises fail on the known cells",
        ))
    }
}
