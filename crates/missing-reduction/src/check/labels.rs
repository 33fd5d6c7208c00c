//! Wrong labels: those that the rest of the row contradicts, and rare misspellings of common ones.

use missing_core::{Column, Prediction};

use super::report::Witness;

/// The imputer must be this sure of another label.
const SURE: f64 = 0.9;
/// And it must give the cell's own label less than this.
const UNLIKELY: f64 = 0.01;
/// It must be wrong this seldom where it is sure, and halve the errors of the commonest label.
const SURE_ERROR_RATE: f64 = 0.05;
/// The least probability that a score is taken from.
const LEAST_PROBABILITY: f64 = 1e-6;
/// A misspelling is this much rarer than its label, which has at least this many letters.
const MISSPELLING_RARITY: usize = 25;
const MISSPELLING_LETTERS: usize = 4;

/// A label that is suspect, with the code of a better one.
#[derive(Clone, Copy)]
pub(super) struct LabelJudgement {
    pub suggested: f64,
    pub score: f64,
    pub witness: Witness,
}

pub(super) struct LabelJudge<'a> {
    column: &'a Column,
    /// Empty if the rest of a row does not tell its label.
    predictions: &'a [Prediction],
    /// For each label that looks like a slip, the one that was meant.
    meant: Vec<Option<usize>>,
}

impl<'a> LabelJudge<'a> {
    pub fn new(column: &'a Column, predictions: &'a [Prediction]) -> Self {
        let mut counts = vec![0; column.levels().len()];
        column.known().for_each(|(_, code)| counts[code as usize] += 1);
        let (mut tried, mut wrong, mut sure, mut sure_and_wrong) = (0, 0, 0, 0);
        for (row, code) in column.known() {
            if let Some(&Prediction::Label { value, probability, .. }) = predictions.get(row) {
                (tried, wrong) = (tried + 1, wrong + usize::from(value != code));
                sure += usize::from(probability >= SURE);
                sure_and_wrong += usize::from(probability >= SURE && value != code);
            }
        }
        let uncommon_share = 1.0 - *counts.iter().max().unwrap_or(&0) as f64 / column.known().count() as f64;
        let is_telling = tried >= 20
            && 2.0 * wrong as f64 <= uncommon_share * f64::from(tried)
            && sure_and_wrong as f64 <= SURE_ERROR_RATE * sure as f64;
        Self {
            column,
            predictions: if is_telling { predictions } else { &[] },
            meant: misspellings(column.levels(), &counts),
        }
    }

    /// Whether the rest of a row tells its label.
    pub fn is_predicted(&self) -> bool {
        !self.predictions.is_empty()
    }

    /// `None` unless the cell is suspect.
    pub fn judge(&self, row: usize) -> Option<LabelJudgement> {
        let code = self.column.get(row)?;
        if let Some(meant) = self.meant[code as usize] {
            return Some(LabelJudgement { suggested: meant as f64, score: 2.0, witness: Witness::Spelling });
        }
        let &Prediction::Label { value, probability, own_probability } = self.predictions.get(row)? else {
            return None;
        };
        // A blanked cell has no probability of its own, but it is no more than what is left.
        let score = own_probability.min(1.0 - probability).max(LEAST_PROBABILITY).ln() / UNLIKELY.ln();
        (value != code && probability >= SURE && score > 1.0).then_some(LabelJudgement {
            suggested: value,
            score,
            witness: Witness::Imputer,
        })
    }
}

/// Labels that are one letter away from a far commoner one. Codes that differ in a digit or in
/// a one-letter word, such as `type A` and `type B`, are meant to differ.
fn misspellings(levels: &[String], counts: &[usize]) -> Vec<Option<usize>> {
    let mut common: Vec<usize> = (0..levels.len()).filter(|&code| counts[code] >= MISSPELLING_RARITY).collect();
    common.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    common.truncate(100);
    let is_slip = |written: &str, meant: &str| {
        let mut differing = written.split(' ').zip(meant.split(' ')).filter(|(a, b)| a != b);
        let is_word = |word: &str| word.chars().count() >= MISSPELLING_LETTERS && word.chars().all(char::is_alphabetic);
        written.len().max(meant.len()) <= 60
            && differing
                .next()
                .is_some_and(|(written, meant)| is_word(meant) && !written.chars().any(|c| c.is_ascii_digit()))
            && strsim::osa_distance(written, meant) == 1
    };
    let meant = |code: usize| {
        let rarer = |&other: &usize| counts[code] <= 3 && counts[other] >= MISSPELLING_RARITY * counts[code];
        common.iter().copied().filter(rarer).find(|&other| is_slip(&levels[code], &levels[other]))
    };
    (0..levels.len()).map(meant).collect()
}
