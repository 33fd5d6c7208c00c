//! The last word on each row, with the imputer's predictions as a further witness.

use missing_core::{Column, Grain, Prediction, Role};
use missing_numeric::gaussian::Conditioned;
use rayon::prelude::*;

use super::blame::RowView;
use super::group::CheckedGroup;
use super::group::Doubt;
use super::imputer::imputer_fence;
use super::judge::{Judgement, Opinion};
use super::labels::LabelJudge;
use super::report::{CellValue, CheckedColumn, Suspect, Witness};
use crate::spread::{last_digit, median};
use crate::tidy::roundings;

/// With this many numbers, a row's own scatter and the table's count alike.
const SCATTER_CELLS: f64 = 8.0;

pub(super) struct Verdicts<'a> {
    group: CheckedGroup<'a>,
    predictions: &'a [Vec<Prediction>],
    labels: Vec<Option<LabelJudge<'a>>>,
}

impl<'a> Verdicts<'a> {
    pub fn new(mut group: CheckedGroup<'a>, predictions: &'a [Vec<Prediction>]) -> Self {
        let (table, rows) = (group.members.table, &group.rows);
        group.judges.par_iter_mut().zip(&group.members.columns).for_each(|(judge, &at)| {
            judge.iter_mut().for_each(|judge| judge.imputer = imputer_fence(table.column(at), &predictions[at], rows));
        });
        let label_judge = |&at: &usize| {
            table.column(at).kind().is_label().then(|| LabelJudge::new(table.column(at), &predictions[at]))
        };
        Self { labels: group.members.columns.iter().map(label_judge).collect(), group, predictions }
    }

    /// The suspects of all rows, given their doubts.
    pub fn suspects(&self, doubts: &[Vec<Doubt>]) -> Vec<Suspect> {
        let view = |state: &mut Conditioned, row: usize| RowView::new(&self.group, row, &doubts[row], state);
        let scatters: Vec<f64> = self
            .group
            .rows
            .par_iter()
            .map_init(Conditioned::default, |state, &row| self.scatter(&view(state, row), row).0)
            .collect();
        let usual = median(&scatters);
        let of_row = |state: &mut Conditioned, row: usize| self.of_row(&view(state, row), row, &doubts[row], usual);
        (0..doubts.len()).into_par_iter().map_init(Conditioned::default, of_row).flatten_iter().collect()
    }

    /// The features among the group's columns, with no suspects counted yet.
    pub fn columns(&self) -> impl Iterator<Item = CheckedColumn> {
        (0..self.labels.len()).filter(|&place| self.column(place).role() == Role::Feature).map(|place| {
            let (column, judge) = (self.column(place), self.group.judges[place].as_ref());
            let is_judged = judge.is_some_and(|judge| judge.linear.at(0.0).is_finite())
                || self.labels[place].as_ref().is_some_and(LabelJudge::is_predicted);
            let checked = if is_judged { column.known().count() } else { 0 };
            CheckedColumn { name: column.name().into(), checked, suspects: 0, formula: self.formula(place) }
        })
    }

    fn column(&self, place: usize) -> &'a Column {
        self.group.members.table.column(self.group.members.columns[place])
    }

    fn formula(&self, place: usize) -> Option<String> {
        Some(self.group.judges[place].as_ref()?.formula.as_ref()?.text.clone())
    }

    fn judge(&self, view: &RowView<'_>, row: usize, place: usize) -> Option<Judgement> {
        let imputer = match self.predictions[self.group.members.columns[place]].get(row) {
            Some(&Prediction::Quantity { value, spread }) => {
                Some(self.group.judges[place].as_ref()?.by_imputer(value, spread, view.expectations[place].lack))
            }
            _ => None,
        };
        view.judge(place, imputer)
    }

    /// The median score of the row's undoubted numbers, and how many they are.
    fn scatter(&self, view: &RowView<'_>, row: usize) -> (f64, f64) {
        let scores: Vec<f64> = view
            .unblanked()
            .filter_map(|place| self.judge(view, row, place))
            .map(|judgement| judgement.score)
            .collect();
        (median(&scores), scores.len() as f64)
    }

    fn of_row(&self, view: &RowView<'_>, row: usize, doubts: &[Doubt], usual_scatter: f64) -> Vec<Suspect> {
        let widening = std::cell::LazyCell::new(|| {
            // In a row that is unusual throughout, one large error says less.
            let (scatter, cells) = self.scatter(view, row);
            let weight = cells / (cells + SCATTER_CELLS);
            Some(1.0 - weight + weight * scatter / usual_scatter)
                .filter(|factor| factor.is_finite())
                .map_or(1.0, |factor| factor.clamp(1.0, 4.0))
        });
        let suspect = |place: usize| match &self.labels[place] {
            _ if self.column(place).role() != Role::Feature => None,
            Some(judge) => {
                judge.judge(row).map(|label| self.suspect(row, place, label.suggested, label.score, label.witness))
            }
            None => {
                let judgement = self.judge(view, row, place).filter(|judgement| judgement.score > 1.0)?;
                (judgement.score > *widening).then(|| self.number_suspect(row, place, judgement, *widening))
            }
        };
        let names = |places: &[usize]| places.iter().map(|&place| self.column(place).name().to_owned()).collect();
        let confirmed = doubts
            .iter()
            .filter_map(|doubt| Some(Suspect { alternatives: names(&doubt.alternatives), ..suspect(doubt.place)? }));
        // The other cells were predicted from each other, so only the worst of them is blamed.
        let (misspelt, mut others): (Vec<Suspect>, Vec<Suspect>) =
            view.unblanked().filter_map(suspect).partition(|suspect| suspect.witness == Witness::Spelling);
        others.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut others = others.into_iter();
        let worst =
            others.next().map(|worst| Suspect { alternatives: others.map(|other| other.column).collect(), ..worst });
        confirmed.chain(misspelt).chain(worst).collect()
    }

    fn suspect(&self, row: usize, place: usize, suggested: f64, score: f64, witness: Witness) -> Suspect {
        let column = self.column(place);
        Suspect {
            row: row + 1,
            column: column.name().into(),
            value: CellValue::of(column, column.values()[row]),
            suggested: CellValue::of(column, suggested),
            low: None,
            high: None,
            score,
            witness,
            formula: self.formula(place).filter(|_| witness == Witness::Formula),
            slip: None,
            alternatives: Vec::new(),
        }
    }

    fn number_suspect(
        &self,
        row: usize,
        place: usize,
        Judgement { opinion, score }: Judgement,
        widening: f64,
    ) -> Suspect {
        let column = self.column(place);
        let slip = slip(column, column.values()[row], opinion);
        let in_range = column.spec().range.map_or(opinion.value, |(least, most)| opinion.value.clamp(least, most));
        let expected = if (in_range - opinion.value).abs() < opinion.allowed { in_range } else { opinion.value };
        let suggested = slip.map_or_else(|| as_written(column, expected, f64::round), |slip| slip.0);
        let low = as_written(column, opinion.value - widening * opinion.allowed, f64::floor).min(suggested);
        let high = as_written(column, opinion.value + widening * opinion.allowed_above, f64::ceil).max(suggested);
        Suspect {
            low: Some(CellValue::of(column, low)),
            high: Some(CellValue::of(column, high)),
            slip: slip.map(|slip| slip.1),
            ..self.suspect(row, place, suggested, score / widening, opinion.witness)
        }
    }
}

/// A value with the digits that its column is written with.
pub(super) fn as_written(column: &Column, value: f64, to_whole: fn(f64) -> f64) -> f64 {
    match column.spec().grain {
        Grain::Decimals(decimals) => to_whole(value * 10f64.powi(decimals.into())) / 10f64.powi(decimals.into()) + 0.0,
        Grain::Step(_) => to_whole(value / last_digit(column)) * last_digit(column) + 0.0,
        Grain::Full => value,
    }
}

/// The value that a common slip would have turned into this one, if it is well within the fence.
/// A fence that reaches 0 names no slip, since some power of ten would fit any value.
pub(super) fn slip(column: &Column, value: f64, opinion: Opinion) -> Option<(f64, &'static str)> {
    let moved = [-3, -2, -1, 1, 2, 3].map(|places| (value * 10f64.powi(places), "a moved decimal point"));
    let is_likely = |(meant, _): &(f64, &str)| {
        (meant - opinion.value).abs() <= (0.6 * opinion.allowed).min(0.5 * opinion.value.abs())
    };
    let (meant, slip) = moved
        .into_iter()
        .chain([(-value, "a wrong sign")])
        .find(is_likely)
        .filter(|_| column.kind().is_number() && opinion.allowed < opinion.value.abs())?;
    Some((roundings(meant).last()?, slip))
}
