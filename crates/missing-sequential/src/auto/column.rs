//! All that is learned for one column to fill.

use missing_core::{ColumnFills, Fallback, HeldOut, Prediction, Schema, Source, Trust};
use missing_numeric::corridor::Promise;
use missing_numeric::encoding::Code;
use missing_numeric::recalibration::{Recalibration, Scored};
use missing_numeric::{scores, statistics};
use serde::{Deserialize, Serialize};

use super::calibrate::{CellEstimate, Domain, LabelCalibration, QuantityCalibration, QuantityCells};
use super::correct::Corrector;
use super::joint::JointModels;
use super::query::{Estimates, Query, Training};
use super::rehearsed::{Reblend, Rehearsed};
use super::stack::Stack;

/// The error figure is adjusted if gaps are expected to cost this many times what known cells do.
const HARDER: f64 = 1.5;
/// The rehearsed runs that it takes to learn what one hint says.
const RUNS_A_HINT: usize = 6;
/// With so many rehearsed runs, a unit that lacks the column is no longer foreign.
const FEWEST_RUNS_FOR_UNITS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnModel {
    pub variable: usize,
    pub column: usize,
    stack: Stack,
    correctors: Vec<Corrector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reblend: Option<Reblend>,
    calibration: Calibration,
    /// For rehearsed votes on rare labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    recalibration: Option<Recalibration>,
    domain: Domain,
    /// The mean or mode, for rows with nothing to predict from.
    typical: f64,
    held_out: Option<HeldOut>,
    confidence: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Calibration {
    Quantity(QuantityCalibration),
    Label(LabelCalibration),
}

impl ColumnModel {
    /// Fits on the rows that know the column, and guesses each cell that it is scored on: the `rehearsed`
    /// ones if there are any, and else each known cell as if it were a gap.
    pub fn fit(
        known: Query<'_>,
        column: usize,
        training: Training<'_>,
        rehearsed: &[Rehearsed],
    ) -> (Self, Vec<CellEstimate>) {
        let (mut stack, mut estimates) = Stack::fit(known, training);
        let correctors = Corrector::fit_all(known, training, &mut estimates);
        let (cells, confidence) = (known.table.column(column), training.run.confidence());
        let hidden: Vec<usize> = rehearsed.iter().flat_map(|round| &round.rows).copied().collect();
        let votes: Vec<CellEstimate> = rehearsed.iter().flat_map(|round| &round.votes).copied().collect();
        let runs: usize = rehearsed.iter().map(|round| round.runs).sum();
        let (mut scored, mut promise, mut reblend) = (known, Promise::OnAverage(confidence), None);
        if !hidden.is_empty() {
            (scored, promise) = (Query { rows: &hidden, ..known }, Promise::for_runs(confidence, hidden.len(), runs));
            estimates = Rehearsed::joined(rehearsed, &estimates);
            reblend = Some(Reblend::fit(scored, &mut estimates, training.effort.is_some() && votes.is_empty()));
        }
        stack.prune(|name| reblend.as_ref().is_some_and(|reblend| reblend.has(name)));

        let (rows, most_hints) = (scored.asked_rows(), if hidden.is_empty() { usize::MAX } else { runs / RUNS_A_HINT });
        let calibration = match known.code() {
            Code::Quantity(scale) => {
                let cells = QuantityCells { table: known.table, column, rows: &rows, scale };
                Calibration::Quantity(QuantityCalibration::fit(cells, &estimates, training.laws, promise, most_hints))
            }
            Code::Labels(classes) => Calibration::Label(LabelCalibration::fit(known, classes)),
        };
        let (truth, typical) =
            (rows.iter().map(|&row| cells.values()[row]), statistics::typical(cells).unwrap_or(f64::NAN));
        let voted: Vec<Scored> = truth.clone().zip(votes.iter().map(|vote| vote.fill(0))).collect();
        let target = Self {
            variable: known.variable,
            column,
            stack,
            correctors,
            reblend,
            calibration,
            recalibration: Recalibration::fit(cells.kind(), &voted, typical, promise),
            domain: Domain::fit(known).with_all_labels_of(if runs < FEWEST_RUNS_FOR_UNITS {
                &[]
            } else {
                training.units
            }),
            typical,
            held_out: None,
            confidence,
        };
        let guesses = target.calibrated(scored, &estimates);
        // The mean has seen each cell; without it, it would be further off by this factor.
        let count = known.rows.len() as f64;
        let unseen = if cells.kind().is_label() { 1.0 } else { count / (count - 1.0) };
        let held_out = scores::held_out(cells.kind(), truth.zip(guesses.iter().map(CellEstimate::value)), typical);
        (Self { held_out: held_out.map(|own| HeldOut { baseline: own.baseline * unseen, ..own }), ..target }, guesses)
    }

    /// Raises the error figure where the rows with gaps are harder than those that it was measured on, as when a
    /// law's inputs go missing with the column. Which few units or seasons a rehearsal happens to hit would decide
    /// its figure, so that of a quantity always follows the error that the real gaps are expected to have.
    pub fn allow_for_gaps(&mut self, scored: &[CellEstimate], gaps: &[(usize, CellEstimate)], is_rehearsed: bool) {
        let on_scored = statistics::mean(&Vec::from_iter(scored.iter().map(CellEstimate::expected_loss)));
        let on_gaps = statistics::mean(&Vec::from_iter(gaps.iter().map(|gap| gap.1.expected_loss())));
        let (Some(held_out), Some(on_scored), Some(on_gaps)) = (&mut self.held_out, on_scored, on_gaps) else { return };
        let is_quantity = matches!(self.calibration, Calibration::Quantity(_));
        if is_rehearsed && is_quantity && (on_gaps / on_scored).is_normal() {
            held_out.error *= (on_gaps / on_scored).sqrt();
        } else if on_gaps > HARDER * on_scored {
            let excess = on_gaps - on_scored;
            let raised = if is_quantity { (held_out.error.powi(2) + excess).sqrt() } else { held_out.error + excess };
            held_out.error = raised.min(held_out.baseline).max(held_out.error);
        }
    }

    pub fn predict(&self, query: Query<'_>) -> Vec<CellEstimate> {
        if query.rows.is_empty() {
            return Vec::new();
        }
        let mut estimates = self.stack.predict(query);
        self.correctors.iter().for_each(|corrector| corrector.apply(query, &mut estimates));
        self.reblend.iter().for_each(|reblend| reblend.apply(query, &mut estimates));
        self.calibrated(query, &estimates)
    }

    fn calibrated(&self, query: Query<'_>, estimates: &Estimates) -> Vec<CellEstimate> {
        let mut guesses = match (&self.calibration, query.code()) {
            (Calibration::Quantity(own), Code::Quantity(scale)) => {
                let cells = QuantityCells { table: query.table, column: self.column, rows: &query.asked_rows(), scale };
                own.estimates(cells, estimates)
            }
            (Calibration::Label(own), Code::Labels(classes)) => own.estimates(query, classes, &estimates.outputs),
            _ => Vec::new(),
        };
        for (guess, &row) in guesses.iter_mut().zip(query.rows).filter(|pair| pair.0.source != Source::Law) {
            let cells = query.sample.row(row);
            let is_blank = cells.iter().enumerate().all(|(variable, cell)| variable == self.variable || cell.is_nan());
            if is_blank || !guess.value().is_finite() {
                if let Prediction::Quantity { value, .. } | Prediction::Label { value, .. } = &mut guess.prediction {
                    *value = self.typical;
                }
                guess.source = Source::Fallback(Fallback::NoPredictors);
            } else if self.domain.excludes(cells) {
                guess.trust = Trust::Extrapolated;
            }
        }
        guesses
    }

    /// The fills among guesses for `(table row, guess)`.
    pub fn fills(&self, method: &str, guesses: &[(usize, CellEstimate)]) -> ColumnFills {
        let fill = |(row, guess): &(usize, CellEstimate)| guess.fill(*row);
        let mut fills = ColumnFills {
            held_out: self.held_out,
            ..ColumnFills::new(self.column, method, guesses.iter().map(fill).collect())
        };
        if let Calibration::Quantity(calibration) = &self.calibration {
            fills.confidence = Some(self.confidence);
            fills.remarks = guesses
                .iter()
                .filter_map(|(row, guess)| Some((*row, calibration.law_text(guess.law?).to_owned())))
                .collect();
        }
        self.recalibration.iter().for_each(|recalibration| recalibration.apply(&mut fills));
        fills
    }

    pub fn is_sound(&self, joint: &JointModels, schema: &Schema) -> bool {
        let codes = &joint.plain().codes;
        let calibration_fits = match (&self.calibration, codes.get(self.variable)) {
            (Calibration::Quantity(calibration), Some(Code::Quantity(_))) => calibration.is_sound(schema),
            (Calibration::Label(calibration), Some(Code::Labels(_))) => calibration.is_sound(codes.len()),
            _ => false,
        };
        calibration_fits
            && self.stack.is_sound(joint, self.variable)
            && self.correctors.iter().all(|corrector| corrector.is_sound(codes))
            && self.domain.is_sound(codes.len())
    }
}
