//! One variable's own learners, stacked on the witnesses' evidence.
//!
//! The witnesses are blended first. Trees then see the row's other cells, filled without the
//! variable, beside that blend. A last blend weighs all of them on rows that none has seen.

use missing_core::Run;
use missing_numeric::encoding::{Code, Encoding};
use missing_trees::{Forest, Matrix, Outcome};
use serde::{Deserialize, Serialize};

use super::blend::{self, Candidate};
use super::effort::Effort;
use super::keys::Keys;
use super::lookups::Lookups;
use super::nearby::Nearby;
use super::sheet::{Opinions, Sheet};
use super::witnesses::{Evidence, Witnesses};

/// With fewer known cells, trees only add noise.
const FEWEST_ROWS_FOR_TREES: usize = 12;

/// The cells of one variable that are being predicted.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub encoding: &'a Encoding,
    pub sheet: &'a Sheet,
    pub evidence: &'a Evidence,
    pub variable: usize,
    pub rows: &'a [usize],
}

/// Predictions: outputs for each row, and for quantities some hints of the error to expect.
pub struct Answer {
    pub outputs: Candidate,
    pub hints: Vec<Vec<f32>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stack {
    /// Of the mean and the witnesses' opinions.
    opinion_weights: Vec<f32>,
    /// By donor row: its quantity and what the blended opinions missed it by, or its class.
    donors: Vec<(f32, f32)>,
    /// Of those candidates and the neighbours'.
    first_weights: Vec<f32>,
    learners: Vec<Learner>,
    /// Of all candidates and the learners.
    weights: Vec<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Learner {
    /// It earned no weight.
    Dropped,
    Forest(Forest),
    /// It learns what the first blend misses.
    ResidualForest(Forest),
    /// It comes last and has no weight, since it corrects the finished blend.
    Lookups(Lookups),
}

impl Question<'_> {
    pub fn code(&self) -> &Code {
        &self.encoding.codes[self.variable]
    }

    pub fn outputs(&self) -> usize {
        outputs_of(self.code())
    }

    fn nearby(&self) -> Option<&Nearby> {
        self.evidence.nearby.as_ref().filter(|nearby| nearby.serves(self.variable))
    }

    /// A value as a quantity in standard units, or as its class if it has one.
    pub fn coded(&self, value: f64) -> Option<f32> {
        match self.code() {
            Code::Quantity(scale) => Some(scale.standardise(value) as f32),
            Code::Labels(classes) => classes.class(value).map(|class| class as f32),
        }
    }

    /// Each row's cell, coded.
    pub fn cells(&self) -> Vec<f32> {
        self.rows.iter().map(|&row| self.coded(self.sheet.cell(row, self.variable)).unwrap_or(0.0)).collect()
    }

    /// The outputs that would be exactly right.
    pub fn truth(&self) -> Candidate {
        let outputs = self.outputs();
        let one_hot = |class: f32| (0..outputs).map(move |output| f32::from(output == class as usize));
        if outputs == 1 { self.cells() } else { self.cells().into_iter().flat_map(one_hot).collect() }
    }

    /// The mean, then each witness's opinion.
    fn opinions(&self) -> Vec<Candidate> {
        let plain: Vec<f32> = match self.code() {
            Code::Quantity(_) => vec![0.0],
            Code::Labels(classes) => classes.shares().iter().map(|&share| share as f32).collect(),
        };
        let outputs = plain.len();
        let hear = |opinions: &Opinions| {
            let mut candidate = Vec::with_capacity(self.rows.len() * outputs);
            for &row in self.rows {
                match &opinions.on(row, self.variable)[..outputs] {
                    &[mean] => candidate.push(mean),
                    probabilities => candidate.extend_from_slice(probabilities),
                }
            }
            candidate
        };
        let heard = self.evidence.opinions.iter().map(hear);
        std::iter::once(plain.repeat(self.rows.len())).chain(heard).collect()
    }

    /// For quantities, the deviation that the last view expects and that the mixtures do; then
    /// the distance of the nearest donor.
    fn hints(&self) -> Vec<Vec<f32>> {
        let (views, mixtures) = self.evidence.opinions.split_at(self.evidence.views);
        let deviations = |group: &[Opinions]| {
            let mean = |&row: &usize| {
                group.iter().map(|opinions| opinions.on(row, self.variable)[1]).sum::<f32>() / group.len() as f32
            };
            self.rows.iter().map(mean).collect()
        };
        let groups = [&views[views.len() - 1..], mixtures];
        let mut hints: Vec<Vec<f32>> =
            groups.into_iter().filter(|group| self.outputs() == 1 && !group.is_empty()).map(deviations).collect();
        if let Some(nearby) = self.nearby() {
            hints.push(
                self.rows
                    .iter()
                    .map(|&row| nearby.of(row, self.variable).next().map_or(3.0, |found| found.1.sqrt()))
                    .collect(),
            );
        }
        hints
    }

    /// The rest of each row, followed by `extras`, each with the same number of outputs a row.
    fn features(&self, extras: &[&[f32]]) -> Matrix {
        let (block, own) = (self.encoding.blocks().swap_remove(self.variable), self.encoding.width());
        let sizes: Vec<usize> = extras.iter().map(|extra| extra.len() / self.rows.len()).collect();
        let mut matrix = Matrix::zeros(self.rows.len(), own - block.len() + sizes.iter().sum::<usize>());
        let mut cells = vec![0.0; own];
        for (at, &row) in self.rows.iter().enumerate() {
            self.evidence.completed[row].write_without(self.variable, &mut cells);
            let (features, mut end) = (matrix.row_mut(at), own - block.len());
            features[..block.start].copy_from_slice(&cells[..block.start]);
            features[block.start..end].copy_from_slice(&cells[block.end..]);
            for (extra, &size) in extras.iter().zip(&sizes) {
                features[end..]
                    .iter_mut()
                    .zip(&extra[at * size..][..size])
                    .for_each(|(slot, &feature)| *slot = feature);
                end += size;
            }
        }
        matrix
    }
}

fn outputs_of(code: &Code) -> usize {
    if let Code::Labels(classes) = code { classes.shares().len() } else { 1 }
}

impl Stack {
    /// Fits on rows that know the variable, and predicts each of them as if it were a gap.
    pub fn fit(question: Question<'_>, donors: usize, effort: Option<Effort>, run: &Run) -> (Self, Answer) {
        let (outputs, cells, truth) = (question.outputs(), question.cells(), question.truth());
        let (mut candidates, hints) = (question.opinions(), question.hints());
        let only_linear = vec![0.0, 1.0];
        let mut stack = Self {
            opinion_weights: only_linear.clone(),
            donors: Vec::new(),
            first_weights: only_linear.clone(),
            learners: Vec::new(),
            weights: only_linear,
        };
        let Some(effort) = effort else { return (stack, Answer { outputs: candidates.swap_remove(1), hints }) };
        stack.opinion_weights = blend::weights(&candidates, &truth, outputs);
        let opinion = blend::mix(&candidates, &stack.opinion_weights);
        stack.donors = vec![(0.0, 0.0); donors];
        for (at, &row) in question.rows.iter().enumerate().filter(|pair| *pair.1 < donors) {
            stack.donors[row] = (cells[at], if outputs == 1 { cells[at] - opinion[at] } else { 0.0 });
        }
        candidates.extend(neighbours(question, &stack.donors, &opinion));
        stack.first_weights = blend::weights(&candidates, &truth, outputs);
        if question.rows.len() >= FEWEST_ROWS_FOR_TREES {
            let first = blend::mix(&candidates, &stack.first_weights);
            let matrix = features(question, &candidates, &first, &hints);
            for (learner, held_out) in fit_learners(&matrix, &cells, &first, outputs, effort, run) {
                stack.learners.push(learner);
                candidates.push(held_out);
            }
        }
        let (weights, outputs) = blend::weights_and_held_out(&candidates, &truth, outputs);
        for (learner, _) in
            stack.learners.iter_mut().zip(&weights[stack.first_weights.len()..]).filter(|pair| *pair.1 == 0.0)
        {
            *learner = Learner::Dropped;
        }
        (Self { weights, ..stack }, Answer { outputs, hints })
    }

    pub fn predict(&self, question: Question<'_>) -> Answer {
        let (mut candidates, hints) = (question.opinions(), question.hints());
        let opinion = blend::mix(&candidates, &self.opinion_weights);
        candidates.extend(neighbours(question, &self.donors, &opinion));
        if self.learners.iter().any(|learner| matches!(learner, Learner::Forest(_) | Learner::ResidualForest(_))) {
            let first = blend::mix(&candidates, &self.first_weights);
            let matrix = features(question, &candidates, &first, &hints);
            let rows: Vec<u32> = (0..matrix.rows() as u32).collect();
            candidates.extend(self.learners.iter().map(|learner| match learner {
                Learner::Dropped | Learner::Lookups(_) => Vec::new(),
                Learner::Forest(forest) => forest.predict(&matrix, &rows),
                Learner::ResidualForest(forest) => corrected(&first, forest.predict(&matrix, &rows)),
            }));
        }
        Answer { outputs: blend::mix(&candidates, &self.weights), hints }
    }

    /// Adds the lookups that improve the held-out answer, and returns the cells that they all but gave.
    pub fn fit_lookups(&mut self, question: Question<'_>, keys: &Keys<'_>, held_out: &mut Answer) -> Vec<bool> {
        let Some((lookups, is_given)) = Lookups::fit(question, keys, held_out) else {
            return vec![false; question.rows.len()];
        };
        self.learners.push(Learner::Lookups(lookups));
        is_given
    }

    pub fn look_up(&self, question: Question<'_>, answer: &mut Answer) {
        if let Some(Learner::Lookups(lookups)) = self.learners.last() {
            lookups.apply(question, answer);
        }
    }

    /// Whether a stack loaded from a file is whole, for this variable of these witnesses.
    pub fn is_sound(&self, witnesses: &Witnesses, variable: usize) -> bool {
        let (encoding, (views, mixtures)) = (witnesses.plain(), witnesses.counts());
        let outputs = outputs_of(&encoding.codes[variable]);
        let donors = witnesses.donors_for(variable);
        let hints = usize::from(donors.is_some()) + if outputs == 1 { 1 + usize::from(mixtures > 0) } else { 0 };
        let extras = if outputs == 1 { 3 } else { outputs };
        let width = encoding.width() - encoding.codes[variable].width() + extras + hints;
        let learner_fits = |learner: &Learner| match learner {
            Learner::Dropped => true,
            Learner::Lookups(lookups) => lookups.are_sound(encoding.codes.len()),
            Learner::Forest(forest) | Learner::ResidualForest(forest) => forest.is_sound(width, outputs),
        };
        self.donors.len() == donors.unwrap_or(0)
            && (views > 1 || self.learners.is_empty())
            && self.learners.iter().all(learner_fits)
    }
}

/// The donors' mean or vote, by inverse squared distance; for quantities also `opinion` plus what
/// it missed the donors by. A row without donors keeps `opinion`.
fn neighbours(question: Question<'_>, donors: &[(f32, f32)], opinion: &[f32]) -> Vec<Candidate> {
    let Some(nearby) = question.nearby() else { return Vec::new() };
    let outputs = question.outputs();
    let (mut direct, mut adjusted) = (opinion.to_vec(), opinion.to_vec());
    for (at, &row) in question.rows.iter().enumerate() {
        let found =
            nearby.of(row, question.variable).map(|(donor, distance)| (donors[donor], distance.max(1e-6).powi(-2)));
        let total: f32 = found.clone().map(|found| found.1).sum();
        if total > 0.0 {
            let direct = &mut direct[at * outputs..][..outputs];
            direct.fill(0.0);
            for ((cell, missed_by), weight) in found {
                if outputs == 1 {
                    direct[0] += cell * weight / total;
                    adjusted[at] += missed_by * weight / total;
                } else {
                    direct[(cell as usize).min(outputs - 1)] += weight / total;
                }
            }
        }
    }
    if outputs == 1 { vec![direct, adjusted] } else { vec![direct] }
}

/// The share of the blended opinions' squared error that is left once neighbours join the blend.
pub fn share_left_by_neighbours(trial: Question<'_>, donors: usize) -> f64 {
    let (truth, mut candidates) = (trial.truth(), trial.opinions());
    let blended =
        |candidates: &[Candidate]| blend::mix(candidates, &blend::weights(candidates, &truth, trial.outputs()));
    let squares =
        |blend: &[f32]| blend.iter().zip(&truth).map(|(guess, truth)| f64::from(guess - truth).powi(2)).sum::<f64>();
    let opinion = blended(&candidates);
    let donor_rows: Vec<usize> = (0..donors).collect();
    let donors: Vec<(f32, f32)> =
        Question { rows: &donor_rows, ..trial }.cells().into_iter().map(|cell| (cell, 0.0)).collect();
    candidates.extend(neighbours(trial, &donors, &opinion));
    squares(&blended(&candidates)) / squares(&opinion)
}

/// The trees' features: beside the row, the first blend, and how far the last view and the
/// neighbours (or the last mixture) are from it.
fn features(question: Question<'_>, candidates: &[Candidate], first: &[f32], hints: &[Vec<f32>]) -> Matrix {
    let less_first =
        |at: usize| candidates[at].iter().zip(first).map(|(own, first)| own - first).collect::<Candidate>();
    let local = candidates.len() - if question.nearby().is_some() { 2 } else { 1 };
    let differences =
        if question.outputs() == 1 { vec![less_first(question.evidence.views), less_first(local)] } else { Vec::new() };
    question
        .features(&std::iter::once(first).chain(differences.iter().chain(hints).map(Vec::as_slice)).collect::<Vec<_>>())
}

fn corrected(first: &[f32], mut corrections: Vec<f32>) -> Candidate {
    corrections.iter_mut().zip(first).for_each(|(correction, first)| *correction += first);
    corrections
}

/// Each learner with its predictions for rows that it did not see.
fn fit_learners(
    matrix: &Matrix,
    cells: &[f32],
    first: &[f32],
    outputs: usize,
    effort: Effort,
    run: &Run,
) -> Vec<(Learner, Candidate)> {
    let rows: Vec<u32> = (0..cells.len() as u32).collect();
    let labels: Vec<u32> = cells.iter().map(|&class| class as u32).collect();
    let outcome =
        if outputs > 1 { Outcome::Class { labels: &labels, classes: outputs } } else { Outcome::Quantity(cells) };
    let direct = effort.direct_forest(outputs > 1).map(|settings| settings.grow(matrix, &rows, outcome, run));
    let mut learners = Vec::from_iter(direct.map(|grown| (Learner::Forest(grown.forest), grown.out_of_bag)));
    if outputs == 1 {
        let residuals: Vec<f32> = cells.iter().zip(first).map(|(cell, first)| cell - first).collect();
        let grown =
            effort.residual_forest().grow(matrix, &rows, Outcome::Quantity(&residuals), &run.unit("residual", 0));
        learners.push((Learner::ResidualForest(grown.forest), corrected(first, grown.out_of_bag)));
    }
    learners
}
