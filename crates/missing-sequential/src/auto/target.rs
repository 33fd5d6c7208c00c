//! All that is learned for one column to fill.

use missing_core::{ColumnFills, Fallback, Fill, HeldOut, Law, Prediction, Run, Schema, Source, Table, Trust};
use missing_numeric::corridor::Promise;
use missing_numeric::encoding::Code;
use missing_numeric::{scores, statistics};
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::keys::Keys;
use super::label::LabelFinish;
use super::level_effects::LevelEffects;
use super::quantity::{Cells, QuantityFinish};
use super::stack::{Answer, Question, Stack};
use super::support::Support;
use super::witnesses::Witnesses;

/// What is said of one cell.
#[derive(Clone, Copy, Debug)]
pub struct Guess {
    pub prediction: Prediction,
    pub source: Source,
    pub trust: Trust,
    /// Which of the column's laws gave it.
    pub law: Option<usize>,
}

/// The error figure is adjusted if gaps are expected to cost this many times what known cells do.
const HARDER: f64 = 1.5;

impl Guess {
    /// The squared error, or the chance of a wrong label, that the model expects.
    fn expected_loss(&self) -> f64 {
        match self.prediction {
            Prediction::Quantity { spread, .. } => spread * spread,
            Prediction::Label { probability, .. } => 1.0 - probability,
            Prediction::None => f64::NAN,
        }
    }

    fn value(&self) -> f64 {
        match self.prediction {
            Prediction::Quantity { value, .. } | Prediction::Label { value, .. } => value,
            Prediction::None => f64::NAN,
        }
    }
}

/// A question, with the table rows that its sheet was taken from.
#[derive(Clone, Copy)]
pub struct Hearing<'a> {
    pub question: Question<'a>,
    pub witnesses: &'a Witnesses,
    pub table: &'a Table,
    pub table_rows: &'a [usize],
    pub is_training: bool,
}

impl Hearing<'_> {
    pub fn asked_rows(&self) -> Vec<usize> {
        self.question.rows.iter().map(|&row| self.table_rows[row]).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub variable: usize,
    pub column: usize,
    stack: Stack,
    effects: Vec<LevelEffects>,
    finish: Finish,
    support: Support,
    /// The mean or mode, for rows with nothing to predict from.
    typical: f64,
    held_out: Option<HeldOut>,
    confidence: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Finish {
    Quantity(QuantityFinish),
    Label(LabelFinish),
}

impl Target {
    /// Fits on the rows that know the column, and guesses each of them as if it were a gap.
    pub fn fit(
        known: Hearing<'_>,
        column: usize,
        laws: &[Law],
        keys: &Keys<'_>,
        effort: Option<Effort>,
        run: &Run,
    ) -> (Self, Vec<Guess>) {
        let (question, witnesses, cells) = (known.question, known.witnesses, known.table.column(column));
        let donors = witnesses.donors_for(question.variable).unwrap_or(0);
        let (mut stack, mut answer) = Stack::fit(question, donors, effort, &run.unit("column", column));
        let effects = LevelEffects::fit_all(question, &mut answer.outputs);
        let is_looked_up = stack.fit_lookups(question, keys, &mut answer);
        let rows = known.asked_rows();
        let finish = match question.code() {
            Code::Quantity(scale) => {
                let cells = Cells { table: known.table, column, rows: &rows, scale };
                Finish::Quantity(QuantityFinish::fit(
                    cells,
                    &answer,
                    &is_looked_up,
                    laws,
                    Promise::OnAverage(run.confidence()),
                ))
            }
            Code::Labels(classes) => Finish::Label(LabelFinish::fit(question, classes, witnesses.nearby.as_ref())),
        };
        let (support, typical) = (Support::fit(question, witnesses), statistics::typical(cells).unwrap_or(f64::NAN));
        let variable = question.variable;
        let target = Self {
            variable,
            column,
            stack,
            effects,
            finish,
            support,
            typical,
            held_out: None,
            confidence: run.confidence(),
        };
        let guesses = target.finish(known, &answer);

        let truth = || rows.iter().map(|&row| cells.values()[row]);
        let error = scores::error_of(cells.kind(), truth().zip(guesses.iter().map(Guess::value)));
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
    pub fn allow_for_gaps(&mut self, known: &[Guess], gaps: &[(usize, Guess)]) {
        let on_known = statistics::mean(&Vec::from_iter(known.iter().map(Guess::expected_loss)));
        let on_gaps = statistics::mean(&Vec::from_iter(gaps.iter().map(|gap| gap.1.expected_loss())));
        if let (Some(held_out), Some(on_known), Some(on_gaps)) = (&mut self.held_out, on_known, on_gaps)
            && on_gaps > HARDER * on_known
        {
            let raised = match self.finish {
                Finish::Quantity(_) => (held_out.error.powi(2) + on_gaps - on_known).sqrt(),
                Finish::Label(_) => held_out.error + on_gaps - on_known,
            };
            held_out.error = raised.min(held_out.baseline).max(held_out.error);
        }
    }

    pub fn predict(&self, hearing: Hearing<'_>) -> Vec<Guess> {
        if hearing.question.rows.is_empty() {
            return Vec::new();
        }
        let mut answer = self.stack.predict(hearing.question);
        self.effects.iter().for_each(|effects| effects.add_to(hearing.question, &mut answer.outputs));
        self.stack.look_up(hearing.question, &mut answer);
        self.finish(hearing, &answer)
    }

    fn finish(&self, hearing: Hearing<'_>, answer: &Answer) -> Vec<Guess> {
        let question = hearing.question;
        let mut guesses = match (&self.finish, question.code()) {
            (Finish::Quantity(finish), Code::Quantity(scale)) => finish.guesses(
                Cells { table: hearing.table, column: self.column, rows: &hearing.asked_rows(), scale },
                answer,
            ),
            (Finish::Label(finish), Code::Labels(classes)) => finish.guesses(
                question,
                classes,
                &answer.outputs,
                hearing.witnesses.nearby.as_ref(),
                hearing.is_training,
            ),
            _ => Vec::new(),
        };
        for (guess, &row) in guesses.iter_mut().zip(question.rows).filter(|pair| pair.0.source != Source::Law) {
            let cells = question.sheet.row(row);
            let is_blank = cells.iter().enumerate().all(|(variable, cell)| variable == self.variable || cell.is_nan());
            if is_blank || !guess.value().is_finite() {
                if let Prediction::Quantity { value, .. } | Prediction::Label { value, .. } = &mut guess.prediction {
                    *value = self.typical;
                }
                guess.source = Source::Fallback(Fallback::NoPredictors);
            } else if self.support.excludes(cells) {
                guess.trust = Trust::Extrapolated;
            }
        }
        guesses
    }

    /// The fills among guesses for `(table row, guess)`.
    pub fn fills(&self, method: &str, guesses: &[(usize, Guess)]) -> ColumnFills {
        let fill = |(row, guess): &(usize, Guess)| Fill {
            row: *row,
            value: guess.value(),
            source: guess.source,
            trust: guess.trust,
        };
        let mut fills = ColumnFills {
            held_out: self.held_out,
            ..ColumnFills::new(self.column, method, guesses.iter().map(fill).collect())
        };
        if let Finish::Quantity(finish) = &self.finish {
            fills.confidence = Some(self.confidence);
            fills.remarks = guesses
                .iter()
                .filter_map(|(row, guess)| Some((*row, finish.law_text(guess.law?).to_owned())))
                .collect();
        }
        fills
    }

    pub fn is_sound(&self, witnesses: &Witnesses, schema: &Schema) -> bool {
        let codes = &witnesses.plain().codes;
        let finish_fits = match (&self.finish, codes.get(self.variable)) {
            (Finish::Quantity(finish), Some(Code::Quantity(_))) => finish.is_sound(schema),
            (Finish::Label(finish), Some(Code::Labels(_))) => finish.is_sound(codes.len()),
            _ => false,
        };
        finish_fits
            && self.stack.is_sound(witnesses, self.variable)
            && self.effects.iter().all(|effects| effects.is_sound(codes))
            && self.support.is_sound(codes.len())
    }
}
