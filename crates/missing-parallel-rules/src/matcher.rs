//! Finds the rules that rows match completely. A condition costs two binary searches, however many rows there are.

use std::cell::OnceCell;

use crate::Rule;

/// The most rows that are matched at a time.
pub(crate) const ROWS_AT_ONCE: usize = 512;
const WORDS: usize = ROWS_AT_ONCE / 64;

type Rows = [u64; WORDS];

/// One column's rows, by value.
struct Sorted {
    values: Vec<f64>,
    /// For each place among the values, the rows before it.
    before: Vec<Rows>,
    /// The rows that may have any value.
    any: Rows,
}

impl Sorted {
    fn new(spans: &[Span]) -> Self {
        let mut known: Vec<usize> = (0..spans.len()).filter(|&row| spans[row].0 == spans[row].1).collect();
        known.sort_unstable_by(|&a, &b| spans[a].0.total_cmp(&spans[b].0));
        let mut before = vec![[0; WORDS]];
        known.iter().for_each(|&row| before.push(with(before[before.len() - 1], row)));
        Self {
            values: known.iter().map(|&row| spans[row].0).collect(),
            before,
            any: (0..spans.len()).filter(|&row| spans[row].0 < spans[row].1).fold([0; WORDS], with),
        }
    }

    /// The rows that may have a value from `low` and below `high`.
    fn within(&self, (low, high): (f64, f64)) -> Rows {
        let [too_low, not_too_high] =
            [low, high].map(|end| &self.before[self.values.partition_point(|&value| value < end)]);
        std::array::from_fn(|word| not_too_high[word] & !too_low[word] | self.any[word])
    }
}

fn with(mut rows: Rows, row: usize) -> Rows {
    rows[row / 64] |= 1 << (row % 64);
    rows
}

/// For each of `height` rows, the rules whose conditions all hold.
pub(crate) fn complete_matches(rules: &[Rule], columns: &[Vec<Span>], height: usize) -> Vec<Vec<usize>> {
    let sorted: Vec<OnceCell<Sorted>> = columns.iter().map(|_| OnceCell::new()).collect();
    let (all, mut matching) = ((0..height).fold([0; WORDS], with), vec![Vec::new(); height]);
    for (at, rule) in rules.iter().enumerate() {
        let mut passing = all;
        // The last conditions to be chosen are the narrowest.
        for condition in rule.conditions.iter().rev() {
            let column = sorted[condition.column].get_or_init(|| Sorted::new(&columns[condition.column]));
            passing.iter_mut().zip(column.within(condition.test.range())).for_each(|(word, holding)| *word &= holding);
            if passing == [0; WORDS] {
                break;
            }
        }
        for (word, mut bits) in passing.into_iter().enumerate() {
            while bits != 0 {
                matching[word * 64 + bits.trailing_zeros() as usize].push(at);
                bits &= bits - 1;
            }
        }
    }
    matching
}

/// The least and the greatest value that a cell may have. A lost cell has NaN, which passes no
/// test. The class of a new row is unknown, so an attribute-concept gap may be anything, like a
/// do-not-care one.
pub(crate) type Span = (f64, f64);
