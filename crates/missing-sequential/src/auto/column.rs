//! All that is learned for one column to fill.

use missing_core::{ColumnFills, Fallback, Fill, HeldOut, Prediction, Schema, Source, Trust};
use missing_numeric::corridor::Promise;
use missing_numeric::encoding::Code;
use missing_numeric::{scores, statistics};
use serde::{Deserialize, Serialize};

use super::calibrate::{CellEstimate, Domain, LabelCalibration, QuantityCalibration, QuantityCells};
use super::correct::Corrector;
use super::joint::JointModels;
use super::query::{Estimates, Query, Training};
use super::stack::Stack;

/// The error figure is adjusted if gaps are expected to cost this many times what known cells do.
const HARDER: f64 = 1.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnModel {
    pub variable: usize,
    pub column: usize,
    stack: Stack,
    correctors: Vec<Corrector>,
    calibration: Calibration,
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
    /// Fits on the rows that know the column, and guesses each of them as if it were a gap.
    pub fn fit(known: Query<'_>, column: usize, training: Training<'_>) -> (Self, Vec<CellEstimate>) {
        let (stack, mut estimates) = Stack::fit(known, training);
        let correctors = Corrector::fit_all(known, training, &mut estimates);
        let (cells, rows, confidence) = (known.table.column(column), known.asked_rows(), training.run.confidence());
        let calibration = match known.code() {
            Code::Quantity(scale) => {
                let cells = QuantityCells { table: known.table, column, rows: &rows, scale };
                Calibration::Quantity(QuantityCalibration::fit(
                    cells,
                    &estimates,
                    training.laws,
                    Promise::OnAverage(confidence),
                ))
            }
            Code::Labels(classes) => Calibration::Label(LabelCalibration::fit(known, classes)),
        };
        let (variable, domain, typical) =
            (known.variable, Domain::fit(known), statistics::typical(cells).unwrap_or(f64::NAN));
        let target =
            Self { variable, column, stack, correctors, calibration, domain, typical, held_out: None, confidence };
        let guesses = target.calibrated(known, &estimates);

        let truth = || rows.iter().map(|&row| cells.values()[row]);
        let error = scores::error_of(cells.kind(), truth().zip(guesses.iter().map(CellEstimate::value)));
        let baseline = scores::error_of(cells.kind(), truth().map(|truth| (truth, typical)));
        // The mean has seen each cell; without it, it would be further off by this factor.
        let unseen = if cells.kind().is_label() { 1.0 } else { rows.len() as f64 / (rows.len() as f64 - 1.0) };
        let held_out = error.zip(baseline).map(|(error, baseline)| HeldOut {
            error,
            baseline: baseline * unseen,
            cells: rows.len(),
        });
        (Self { held_out, ..target }, guesses)
    }

    /// Raises the error figure where the rows with gaps are harder than those that it was measured
    /// on, as when a law's inputs go missing with the column.
    pub fn allow_for_gaps(&mut self, known: &[CellEstimate], gaps: &[(usize, CellEstimate)]) {
        let on_known = statistics::mean(&Vec::from_iter(known.iter().map(CellEstimate::expected_loss)));
        let on_gaps = statistics::mean(&Vec::from_iter(gaps.iter().map(|gap| gap.1.expected_loss())));
        if let (Some(held_out), Some(on_known), Some(on_gaps)) = (&mut self.held_out, on_known, on_gaps)
            && on_gaps > HARDER * on_known
        {
            let raised = match self.calibration {
                Calibration::Quantity(_) => (held_out.error.powi(2) + on_gaps - on_known).sqrt(),
                Calibration::Label(_) => held_out.error + on_gaps - on_known,
            };
            held_out.error = raised.min(held_out.baseline).max(held_out.error);
        }
    }

    pub fn predict(&self, query: Query<'_>) -> Vec<CellEstimate> {
        if query.rows.is_empty() {
            return Vec::new();
        }
        let mut estimates = self.stack.predict(query);
        self.correctors.iter().for_each(|corrector| corrector.apply(query, &mut estimates));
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
        let fill = |(row, guess): &(usize, CellEstimate)| Fill {
            row: *row,
            value: guess.value(),
            source: guess.source,
            trust: guess.trust,
        };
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
