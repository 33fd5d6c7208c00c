//! The vote of rules on new rows.

use missing_core::{Run, State};
use missing_parallel_rules::{
    Answer, Basis, Cases, Certainty, Classifier, Condition, Knowledge, Learner, PartialVote, RuleLearner,
};
use proptest::prelude::*;

use crate::naive::passes;
use crate::properties::{config, tables};
use crate::tables::*;

const WORKED_ROWS: &str = "T H N; normal yes yes; high no no; * no no; high ? yes; ? ? ?";

fn certain_rules(cases: &Cases) -> Classifier {
    voting(cases, PartialVote::default())
}

fn voting(cases: &Cases, partial: PartialVote) -> Classifier {
    let learner = Learner::Rules(RuleLearner { certainty: Certainty::CERTAIN, partial, ..RuleLearner::default() });
    learner.train(cases, &Run::default()).unwrap().classifier
}

fn answers(classifier: &Classifier, rows: &str) -> Vec<Answer> {
    classifier.classify(&table(rows), &Run::default()).unwrap()
}

#[test]
fn the_worked_votes() {
    let classifier = voting(&flu(LOST), PartialVote::All);
    let answers = answers(&classifier, WORKED_ROWS);
    let short = |answer: &Answer| (answer.basis, answer.supports.clone(), answer.class, answer.is_tie);
    let expected = [
        (Basis::Complete, vec![4.0, 2.0], 0, false),
        (Basis::Complete, vec![2.0, 2.0], 0, true),
        (Basis::Complete, vec![2.0, 4.0], 1, false),
        (Basis::Partial, vec![3.0, 0.0], 0, false),
        (Basis::Default, vec![0.0, 0.0], 0, true),
    ];
    assert_eq!(answers.iter().map(short).collect::<Vec<_>>(), expected);
    assert_eq!(classifier.probabilities(&answers[0]), [4.0 / 6.0, 2.0 / 6.0]);
    assert_eq!(classifier.probabilities(&answers[4]), [0.5, 0.5]);

    let explainer = classifier.explainer();
    assert_eq!(explainer.explain(&answers[2]), "rule 3: T = normal; also rule 4");
    assert_eq!(explainer.explain(&answers[3]), "rule 2: H = yes and N = yes; also rule 1");
}

#[test]
fn by_default_a_rule_that_the_row_contradicts_yields_to_one_that_it_does_not() {
    let mut expected = answers(&voting(&flu(LOST), PartialVote::All), WORKED_ROWS);
    // `high ? yes` contradicts `T = high and N = no`, but not `H = yes and N = yes`.
    (expected[3].supports, expected[3].reasons) = (vec![2.0, 0.0], vec![1]);
    assert_eq!(answers(&certain_rules(&flu(LOST)), WORKED_ROWS), expected);
}

#[test]
fn a_concept_gap_matches_everything_and_an_unseen_label_nothing() {
    let classifier = certain_rules(&flu(LOST));
    let answers = answers(&classifier, "N H T; no no -; no no *; yes ? tepid; yes ? ?");
    assert_eq!((&answers[0], &answers[2]), (&answers[1], &answers[3]));
}

#[test]
fn intervals_match_as_a_whole_and_open_sides_take_new_extremes() {
    let classifier = certain_rules(&cases(FLU_NUMERIC));
    let reasons = |answer: Answer| answer.reasons;
    let found: Vec<_> =
        answers(&classifier, "T H N; 45 ? ?; 30 ? ?; 36.95 ? ?; 37.55 ? ?").into_iter().map(reasons).collect();
    assert_eq!(found, [[0], [2], [1], [3]]);
}

#[test]
fn a_tie_goes_to_the_larger_class() {
    let classifier = certain_rules(&cases("A class; x p; y q; y q"));
    assert_eq!(answers(&classifier, "A; ?")[0].class, 1);
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn supports_agree_with_the_definition(rows in tables(2..30, 5, "???*-"), nearest: bool) {
        let cases = cases(&rows);
        let (classifier, table) = (voting(&cases, if nearest { PartialVote::Nearest } else { PartialVote::All }), cases.table());
        let Knowledge::Rules(rules, _) = classifier.knowledge() else { panic!("no rules") };
        for (row, answer) in classifier.classify(table, &Run::default()).unwrap().into_iter().enumerate() {
            let holds = |condition: &&Condition| {
                let column = table.column(condition.column);
                matches!(column.states()[row], State::DontCare | State::Concept) || passes(condition.test, column.values()[row])
            };
            let matched: Vec<usize> = rules.iter().map(|rule| rule.conditions.iter().filter(holds).count()).collect();
            let is_complete = |at: usize| matched[at] == rules[at].conditions.len();
            let any_complete = (0..rules.len()).any(is_complete);
            let fails = |condition: &&Condition| nearest && table.column(condition.column).get(row).is_some() && !holds(condition);
            let against = |at: usize| rules[at].conditions.iter().filter(fails).count();
            let fewest = (0..rules.len()).filter(|&at| matched[at] > 0).map(against).min();
            let mut supports = vec![0.0; answer.supports.len()];
            for at in (0..rules.len()).filter(|&at| is_complete(at) || (!any_complete && Some(against(at)) == fewest)) {
                supports[rules[at].class] += f64::from(rules[at].strength) * matched[at] as f64;
            }
            prop_assert_eq!(answer.supports, supports);
        }
    }
}
