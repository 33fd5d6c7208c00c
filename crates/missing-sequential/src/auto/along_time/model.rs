//! What is learned along time for a table, and the fills that it gives.

use foldhash::HashMap;
use missing_core::{ColumnFills, Fill, Fills, Law, Note, NoteKind, Result, Role, Run, Schema, Table};
use missing_numeric::statistics::{mean, typical};
use missing_series::{Estimate, Panel, Reach, Rehearsal, SeriesModel, Variable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::audition::audition;
use super::cast::Cast;
use super::frame::Frame;
use super::label::{Ballot, LabelVote};
use super::quantity::{self, QuantityFinish};

const METHOD: &str = "auto";
/// In a table with more columns and long series, the row learners are not tried on those that follow themselves so strongly.
/// The autoregression already has what is linear in a row.
const MOST_COLUMNS_ALL_HEARD: usize = 24;
const LONG_SERIES: usize = 500;
const STRONG_DEPENDENCE: f64 = 0.5;
/// The rehearsed labels with a fill by their row that it takes to weigh those fills.
const FEWEST_HEARD_LABELS: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimeModel {
    cast: Cast,
    learned: Option<SeriesModel>,
    /// For each series; `None` if it only helps, or is left to the row learners.
    finishes: Vec<Option<Finish>>,
    /// In slots.
    cycles: Vec<usize>,
    confidence: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Finish {
    Quantity(QuantityFinish),
    Label(LabelVote),
}

/// A table as a model sees it, with what the learners make of its gaps.
pub struct Sighting<'a> {
    model: &'a TimeModel,
    table: &'a Table,
    frame: Frame,
    /// For each series.
    estimates: Vec<Vec<Estimate>>,
}

impl TimeModel {
    pub fn fit(
        table: &Table,
        frame: &mut Frame,
        (cast, variables, dependences): (Cast, Vec<Variable>, Vec<f64>),
        reach: Reach,
        laws: impl FnOnce() -> Result<Vec<Law>>,
        run: &Run,
    ) -> Result<Self> {
        frame.panel.variables = variables;
        let rounds = Rehearsal::of(&frame.panel, reach == Reach::OwnUnit, run).rounds;
        let panel = &frame.panel;
        let is_large = table.predictors().len() > MOST_COLUMNS_ALL_HEARD && panel.usual_length() >= LONG_SERIES;
        let is_heard = |(at, &dependence): (usize, &f64)| {
            let values = &panel.variables[at].values;
            let has_blank_unit = || panel.units.iter().any(|unit| values[unit.clone()].iter().all(|it| it.is_nan()));
            dependence > 0.0 && (!is_large || dependence < STRONG_DEPENDENCE || at >= cast.seen || has_blank_unit())
        };
        let heard = Vec::from_iter(dependences.iter().enumerate().map(is_heard));
        let laws = if heard.contains(&true) { laws()? } else { Vec::new() };
        let labels = frame.panel.variables.split_off(cast.seen);
        let (frame, of_seen) =
            (&*frame, Rehearsal { rounds: rounds.iter().map(|round| round[..cast.seen].to_vec()).collect() });
        let (fit, by_row) = rayon::join(
            || (cast.seen > 0).then(|| SeriesModel::fit(&frame.panel, &of_seen, reach, run)).transpose(),
            || audition(table, frame, (&cast.series, &heard), &rounds, &laws, run),
        );
        let (fit, by_row, cycles) = (fit?, by_row?, cycles_in_slots(&frame.panel));
        let finish = |at: usize| {
            let column = table.column(cast.series[at].columns[0].0);
            if let Some(variable) = frame.panel.variables.get(at) {
                let trials = quantity::trials(&fit.as_ref()?.rehearsed[at], &variable.values, &by_row[at]);
                return QuantityFinish::fit(&trials, &variable.values, column, run.confidence()).map(Finish::Quantity);
            }
            let (truth, hears_row, mut cases) =
                (&labels[at - cast.seen].values, by_row[at].len() >= FEWEST_HEARD_LABELS, Vec::new());
            for (round, slots) in rounds.iter().map(|round| &round[at]).enumerate() {
                let mut left = truth.clone();
                slots.iter().for_each(|&slot| left[slot] = f64::NAN);
                for (&slot, ballot) in slots.iter().zip(Ballot::of_slots(frame, &left, &cycles, slots)) {
                    let fill = by_row[at].get(&(round, slot)).filter(|_| hears_row);
                    cases.extend((fill.is_some() == hears_row).then(|| (truth[slot], ballot.with_row(fill))));
                }
            }
            let vote = LabelVote::fit(&cases, column.levels().len(), typical(column)?, hears_row);
            vote.held_out.is_some().then_some(Finish::Label(vote))
        };
        let finishes = (0..cast.series.len()).into_par_iter().map(finish).collect();
        Ok(Self { cast, learned: fit.map(|fit| fit.model), finishes, cycles, confidence: run.confidence() })
    }

    pub fn sight<'a>(&'a self, table: &'a Table, mut frame: Frame, run: &Run) -> Result<Sighting<'a>> {
        let seen = self.cast.series[..self.cast.seen].par_iter().zip(&self.finishes);
        frame.panel.variables = seen.map(|(series, finish)| frame.variable(table, series, finish.is_some())).collect();
        let is_asked =
            frame.panel.variables.iter().any(|own| own.is_target && own.states.iter().any(|state| state.is_gap()));
        let learned = self.learned.as_ref().filter(|_| is_asked);
        let mut estimates = learned.map_or(Ok(Vec::new()), |learned| learned.estimate(&frame.panel, run))?;
        estimates.resize(self.cast.series.len(), Vec::new());
        Ok(Sighting { model: self, table, frame, estimates })
    }

    pub fn is_sound(&self, schema: &Schema) -> bool {
        let Cast { series, seen } = &self.cast;
        let fits = |(at, (series, finish)): (usize, (&super::frame::Series, &Option<Finish>))| {
            let [(column, 0)] = series.columns[..] else { return false };
            let Some(spec) = schema.columns.get(column).filter(|spec| spec.role.predicts()) else { return false };
            match finish {
                Some(Finish::Quantity(_)) => at < *seen && spec.kind.is_quantity(),
                Some(Finish::Label(vote)) => spec.kind.is_label() && vote.is_sound(),
                None => true,
            }
        };
        *seen <= series.len()
            && self.finishes.len() == series.len()
            && series.iter().zip(&self.finishes).enumerate().all(fits)
            && self.learned.as_ref().is_none_or(|learned| learned.is_sound(*seen))
    }
}

fn cycles_in_slots(panel: &Panel) -> Vec<usize> {
    panel
        .cycles
        .iter()
        .flatten()
        .filter(|&&cycle| panel.is_regular && cycle >= 2.0)
        .map(|cycle| cycle.round() as usize)
        .collect()
}

impl Sighting<'_> {
    /// Each column that is filled along time, with its series and its offset.
    fn columns(&self) -> impl Iterator<Item = (usize, usize, usize, &Finish)> {
        let finished = self.model.finishes.iter().enumerate().filter_map(|(at, finish)| Some((at, finish.as_ref()?)));
        let columns = finished.flat_map(|(at, finish)| {
            self.model.cast.series[at].columns.iter().map(move |&(column, offset)| (column, at, offset, finish))
        });
        columns.filter(|own| self.table.column(own.0).role() == Role::Feature)
    }

    fn estimate(&self, series: usize, row: usize, offset: usize) -> Option<&Estimate> {
        let (slot, estimates) = (self.frame.slot(row, offset)?, &self.estimates[series]);
        estimates.get(estimates.binary_search_by_key(&slot, |estimate| estimate.slot).ok()?)
    }

    /// For each column, whether the row learners have a say in it: `None` if they fill it alone.
    pub fn needs_rows(&self) -> Vec<Option<bool>> {
        let mut needs = vec![None; self.table.columns().len()];
        for (column, series, offset, finish) in self.columns() {
            let needs_row = |row: usize| match finish {
                Finish::Quantity(finish) => {
                    self.estimate(series, row, offset).is_none_or(|estimate| finish.needs_row(estimate))
                }
                Finish::Label(_) => true,
            };
            needs[column] = Some(self.table.column(column).gap_rows().into_iter().any(needs_row));
        }
        needs
    }

    /// The fills along time, joined with those `by_row`.
    pub fn fills(&self, mut by_row: Fills) -> Fills {
        let mut others: HashMap<usize, ColumnFills> = by_row.columns.drain(..).map(|own| (own.column, own)).collect();
        let columns = Vec::from_iter(self.columns().map(|own| (own, others.remove(&own.0))));
        let fill = |((column, series, offset, finish), by_row): ((_, _, _, &Finish), Option<ColumnFills>)| {
            let mut by_row = by_row.unwrap_or_else(|| ColumnFills::new(column, METHOD, Vec::new()));
            by_row.fills.sort_by_key(|fill| fill.row);
            match finish {
                Finish::Quantity(finish) => self.quantities(finish, series, offset, by_row),
                Finish::Label(vote) => self.labels(vote, series, by_row),
            }
        };
        let mut columns: Vec<ColumnFills> = columns.into_par_iter().map(fill).collect();
        if columns.iter().any(|own| !own.fills.is_empty()) {
            let text =
                "fills along time use later values as well as earlier ones; to test a forecast, split the table first";
            by_row.notes.push(Note::table(NoteKind::Suggestion, text));
        }
        columns.extend(others.into_values());
        columns.sort_by_key(|own| own.column);
        Fills { columns, notes: by_row.notes }
    }

    fn quantities(&self, finish: &QuantityFinish, series: usize, offset: usize, by_row: ColumnFills) -> ColumnFills {
        let (column, mut errors) = (self.table.column(by_row.column), Vec::new());
        let fill = |row: usize| {
            let own = fill_of(&by_row, row);
            let along = self
                .estimate(series, row, offset)
                .and_then(|estimate| finish.fill(row, estimate, own, column.spec().grain));
            let row_error =
                || if own?.source == missing_core::Source::Law { Some(0.0) } else { Some(by_row.held_out?.error) };
            errors.extend(along.map(|along| along.1).or_else(row_error));
            along.map(|along| along.0).or(own.copied())
        };
        let fills = column.gap_rows().into_iter().filter_map(fill).collect();
        let is_law = |remark: &(usize, String)| {
            fill_of(&by_row, remark.0).is_some_and(|fill| fill.source == missing_core::Source::Law)
        };
        let remarks = by_row.remarks.iter().filter(|remark| is_law(remark)).cloned().collect();
        ColumnFills {
            fills,
            remarks,
            held_out: Some(finish.held_out(column, &errors)),
            confidence: Some(self.model.confidence),
            ..by_row
        }
    }

    fn labels(&self, vote: &LabelVote, series: usize, by_row: ColumnFills) -> ColumnFills {
        let variable = self.frame.variable(self.table, &self.model.cast.series[series], true);
        let (slots, mut misses) = (variable.gaps(), Vec::new());
        let ballots = Ballot::of_slots(&self.frame, &variable.values, &self.model.cycles, &slots);
        let fill = |row: usize| {
            let ballot = self.frame.slot(row, 0).and_then(|slot| ballots.get(slots.binary_search(&slot).ok()?));
            let own = fill_of(&by_row, row);
            let voted = ballot
                .filter(|it| !it.is_empty())
                .and_then(|ballot| vote.fill(row, &ballot.clone().with_row(own.filter(|_| vote.hears_row))));
            let fill = voted.or(own.copied())?;
            misses.extend(if let missing_core::Trust::Probability(probability) = fill.trust {
                Some(1.0 - probability)
            } else {
                None
            });
            Some(fill)
        };
        let fills = self.table.column(by_row.column).gap_rows().into_iter().filter_map(fill).collect();
        let held_out =
            vote.held_out.map(|own| missing_core::HeldOut { error: mean(&misses).unwrap_or(own.error), ..own });
        ColumnFills { fills, held_out, ..by_row }
    }
}

fn fill_of(fills: &ColumnFills, row: usize) -> Option<&Fill> {
    fills.fills.get(fills.fills.binary_search_by_key(&row, |fill| fill.row).ok()?)
}
