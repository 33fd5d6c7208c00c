//! The LERS vote of rules on new rows (Grzymala-Busse 1997). A class's support is the sum of strength ×
//! specificity over its matching rules; under partial matching, only the conditions that hold count.

use std::cmp::Reverse;
use std::ops::Range;
use std::str::FromStr;

use missing_core::{Error, State, Table};
use serde::{Deserialize, Serialize};

use crate::matcher::{Span, complete_matches};
use crate::{Answer, Basis, Condition, Rule};

/// Which rules vote on a row that no rule matches completely. Each needs a condition that holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartialVote {
    /// Those with the fewest conditions that a known value of the row fails. Otherwise the many
    /// rules that are far from the row outvote the few that are near.
    #[default]
    Nearest,
    /// All of them, as in LERS as it was published.
    All,
}

impl FromStr for PartialVote {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim().to_lowercase().as_str() {
            "nearest" => Ok(Self::Nearest),
            "all" => Ok(Self::All),
            _ => Err(Error::parameter("the partial vote", "nearest or all", name)),
        }
    }
}

/// Classifies some rows of a conformed table. Each rule is tried on all of them at once.
pub(crate) fn vote(
    rules: &[Rule],
    partial: PartialVote,
    class_sizes: &[u32],
    table: &Table,
    rows: Range<usize>,
) -> Vec<Answer> {
    let matching = complete_matches(rules, &Spans::new(table, rows.clone()).columns, rows.len());
    let unmatched: Vec<usize> = rows.zip(&matching).filter(|(_, rules)| rules.is_empty()).map(|(row, _)| row).collect();
    let mut partial = Spans::new(table, unmatched.into_iter()).partial_answers(rules, partial, class_sizes).into_iter();
    let complete = |mut matching: Vec<usize>| {
        let weight = |&at: &usize| u64::from(rules[at].strength) * rules[at].conditions.len() as u64;
        let mut supports = vec![0.0; class_sizes.len()];
        matching.iter().for_each(|at| supports[rules[*at].class] += weight(at) as f64);
        let answer = Answer::elect(supports, class_sizes, Basis::Complete);
        matching.retain(|&at| rules[at].class == answer.class);
        matching.sort_by_key(|at| Reverse(weight(at)));
        Answer { reasons: matching, ..answer }
    };
    matching
        .into_iter()
        .filter_map(|rules| if rules.is_empty() { partial.next() } else { Some(complete(rules)) })
        .collect()
}

/// Some rows, column by column.
struct Spans {
    columns: Vec<Vec<Span>>,
    height: usize,
}

impl Spans {
    fn new(table: &Table, rows: impl ExactSizeIterator<Item = usize> + Clone) -> Self {
        let columns = table.columns().iter().map(|column| {
            let span = |row: usize| match column.states()[row] {
                State::DontCare | State::Concept => (f64::MIN, f64::MAX),
                _ => (column.values()[row], column.values()[row]),
            };
            rows.clone().map(span).collect()
        });
        Self { columns: columns.collect(), height: rows.len() }
    }

    /// Whether a condition holds for a row.
    fn test(&self, condition: &Condition) -> impl Fn(usize) -> bool {
        let (cells, (low, high)) = (&self.columns[condition.column][..self.height], condition.test.range());
        move |row| (cells[row].1 >= low) & (cells[row].0 < high)
    }

    /// Each rule that `partial` admits votes its strength for every condition that holds.
    fn partial_answers(&self, rules: &[Rule], partial: PartialVote, class_sizes: &[u32]) -> Vec<Answer> {
        let mut tallies = vec![vec![Tally::default(); self.height]; class_sizes.len()];
        let mut fewest_against = vec![u32::MAX; self.height];
        // For each row, the conditions of a rule that hold, and those that a known value fails.
        let mut verdicts = vec![(0_u32, 0_u32); self.height];
        for (at, rule) in rules.iter().enumerate() {
            for condition in &rule.conditions {
                let (holds, cells) = (self.test(condition), &self.columns[condition.column]);
                for (row, ((matched, against), cell)) in verdicts.iter_mut().zip(cells).enumerate() {
                    *matched += u32::from(holds(row));
                    *against += u32::from(!holds(row) & !cell.0.is_nan());
                }
            }
            for ((tally, fewest), verdict) in tallies[rule.class].iter_mut().zip(&mut fewest_against).zip(&mut verdicts)
            {
                let (matched, against) = std::mem::take(verdict);
                let against = if partial == PartialVote::Nearest { against } else { 0 };
                if against <= *fewest && matched > 0 {
                    *fewest = against;
                    tally.add(at, u64::from(matched) * u64::from(rule.strength), against);
                }
            }
        }
        let answer = |row: usize| {
            let support = |tally: &Tally| if tally.against == fewest_against[row] { tally.support } else { 0.0 };
            let basis = if fewest_against[row] < u32::MAX { Basis::Partial } else { Basis::Default };
            let answer = Answer::elect(tallies.iter().map(|class| support(&class[row])).collect(), class_sizes, basis);
            let voters = tallies[answer.class][row].weightiest.into_iter().filter(|&(vote, _)| vote > 0);
            Answer { reasons: voters.map(|(_, rule)| rule).collect(), ..answer }
        };
        (0..self.height).map(answer).collect()
    }
}

/// The partial votes for one class on one row.
#[derive(Clone, Default)]
struct Tally {
    /// How many conditions of each voting rule the row contradicts.
    against: u32,
    support: f64,
    /// The greatest votes with their rules, falling.
    weightiest: [(u64, usize); Answer::MOST_PARTIAL_REASONS],
}

impl Tally {
    /// A rule that is nearer to the row voids the earlier votes.
    fn add(&mut self, rule: usize, vote: u64, against: u32) {
        if against != self.against {
            *self = Self { against, ..Self::default() };
        }
        self.support += vote as f64;
        if vote > self.weightiest[Answer::MOST_PARTIAL_REASONS - 1].0 {
            self.weightiest[Answer::MOST_PARTIAL_REASONS - 1] = (vote, rule);
            self.weightiest.sort_by_key(|&(vote, _)| Reverse(vote));
        }
    }
}
