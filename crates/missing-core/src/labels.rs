//! Labels to codes, and which spellings are one label.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use polars_core::prelude::StringChunked;
use unicode_normalization::UnicodeNormalization;

use crate::Mark;

const RECENT_BITS: u32 = 10;

/// The labels of a column in order of first appearance, with a code (or NaN) for each row.
pub(crate) struct Coded {
    pub levels: Vec<String>,
    pub codes: Vec<f64>,
}

/// What two spellings of one label have in common.
pub(crate) fn key(label: &str, folds: bool) -> Cow<'_, str> {
    if folds { composed(label).to_lowercase().into() } else { label.into() }
}

/// The label without outer spaces, and with each accent joined to its letter: macOS often stores them apart.
fn composed(label: &str) -> Cow<'_, str> {
    if label.is_ascii() { label.trim().into() } else { label.trim().nfc().collect() }
}

#[derive(Default)]
struct Coder<'a> {
    seen: HashMap<&'a str, f64>,
    levels: Vec<String>,
}

impl<'a> Coder<'a> {
    fn code(&mut self, label: &'a str) -> f64 {
        *self.seen.entry(label).or_insert_with(|| {
            self.levels.push(label.to_owned());
            (self.levels.len() - 1) as f64
        })
    }
}

impl Coded {
    /// Codes a column's cells, but for the marked ones.
    pub fn of_cells(cells: &StringChunked, marks: &[Mark]) -> Self {
        let (mut coder, mut codes) = (Coder::default(), Vec::with_capacity(cells.len()));
        let mut marks = marks.iter().peekable();
        // Polars keeps a short label within its 16-byte view, which is quicker to compare than text.
        let mut recent = vec![(u128::MAX, 0.0); 1 << RECENT_BITS];
        for (chunk, validity) in cells.downcast_iter().zip(cells.iter_validities()) {
            for (at, view) in chunk.views().iter().enumerate() {
                let key = view.as_u128();
                let hash = (key as u64 ^ ((key >> 64) as u64).rotate_left(5)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                let slot = &mut recent[(hash >> (64 - RECENT_BITS)) as usize];
                let is_null = validity.is_some_and(|valid| !valid.get_bit(at));
                if marks.next_if(|mark| mark.row == codes.len()).is_some() || is_null {
                    codes.push(f64::NAN);
                    continue;
                }
                if slot.0 != key || !view.is_inline() {
                    *slot = (key, coder.code(chunk.value(at)));
                }
                codes.push(slot.1);
            }
        }
        Self { levels: coder.levels, codes }
    }

    fn of_keys(keys: &[Cow<'_, str>]) -> Self {
        let mut coder = Coder::default();
        let codes = keys.iter().map(|key| coder.code(key)).collect();
        Self { levels: coder.levels, codes }
    }

    /// Whether spellings that differ in case can be taken for one label. Case may carry meaning
    /// in short codes (`mW`, `MW`) and where it varies inside a word (`AaBb`, `aabb`).
    pub fn case_is_incidental(&self) -> bool {
        let mut spellings: HashMap<Cow<'_, str>, Vec<Cow<'_, str>>> = HashMap::new();
        for level in &self.levels {
            spellings.entry(key(level, true)).or_default().push(composed(level));
        }
        let all_short = self.levels.iter().all(|level| composed(level).chars().count() <= 2);
        let mut clashes = spellings.values().filter(|group| group.iter().any(|other| *other != group[0]));
        clashes.all(|group| !all_short && group.iter().all(|spelling| has_ordinary_case(spelling)))
    }

    /// Makes one level of the spellings of each label, named by the commonest. Returns the number
    /// of cells that are spelled another way.
    pub fn fold(&mut self) -> usize {
        let keys: Vec<_> = self.levels.iter().map(|level| key(level, true)).collect();
        let merged = Self::of_keys(&keys);
        if merged.levels.len() == self.levels.len() {
            return 0;
        }
        let mut counts = vec![0; self.levels.len()];
        self.codes.iter().filter(|code| !code.is_nan()).for_each(|&code| counts[code as usize] += 1);
        let mut commonest: Vec<Option<usize>> = vec![None; merged.levels.len()];
        for (old, &new) in merged.codes.iter().enumerate() {
            let best = &mut commonest[new as usize];
            if best.is_none_or(|best| counts[old] > counts[best]) {
                *best = Some(old);
            }
        }
        let kept: Vec<usize> = commonest.into_iter().flatten().collect();
        let respelled = counts.iter().sum::<usize>() - kept.iter().map(|&old| counts[old]).sum::<usize>();
        self.levels = kept.iter().map(|&old| self.levels[old].clone()).collect();
        self.recode(&merged.codes);
        respelled
    }

    /// Gives the `fitted` labels their fitted codes; other labels follow them.
    pub fn align(&mut self, fitted: &[String], folds: bool) {
        let mut codes: HashMap<Cow<'_, str>, usize> =
            fitted.iter().enumerate().map(|(code, level)| (key(level, folds), code)).collect();
        let as_spelled: HashMap<&String, usize> = fitted.iter().zip(0..).collect();
        let mut levels = fitted.to_vec();
        let new_codes: Vec<f64> = (self.levels.iter())
            .map(|level| {
                let by_key = codes.entry(key(level, folds)).or_insert_with(|| {
                    levels.push(level.clone());
                    levels.len() - 1
                });
                *as_spelled.get(level).unwrap_or(by_key) as f64
            })
            .collect();
        self.recode(&new_codes);
        self.levels = levels;
    }

    fn recode(&mut self, new_codes: &[f64]) {
        self.codes.iter_mut().filter(|code| !code.is_nan()).for_each(|code| *code = new_codes[*code as usize]);
    }
}

/// Whether each word is in lower case, in capitals, or has a capital first.
fn has_ordinary_case(label: &str) -> bool {
    label
        .split(|c: char| !c.is_alphabetic())
        .all(|word| !word.chars().any(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase))
}
