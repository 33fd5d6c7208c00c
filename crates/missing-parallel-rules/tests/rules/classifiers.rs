//! What holds for every learner, and what is refused.

use missing_core::{Error, Run, Table, TableOptions, df};
use missing_parallel_rules::{Cases, Certainty, Learner, Settings};
use proptest::prelude::*;

use crate::properties::{config, tables};
use crate::tables::*;

fn learners() -> impl Iterator<Item = Learner> {
    Learner::NAMES.into_iter().map(|name| Learner::named(name, &Settings::default()).unwrap())
}

fn refusal(table: &Table) -> String {
    Cases::new(table).unwrap_err().to_string()
}

fn numbered(rows: usize, class: impl Fn(usize) -> String) -> Table {
    labelled(&format!("x c{}", (0..rows).map(|row| format!("; {row} {}", class(row))).collect::<String>()))
}

#[test]
fn a_target_that_cannot_be_learned_is_refused_with_the_reason() {
    assert!(refusal(&table("x c; 1 p; 2 q")).contains("no target"));
    assert!(refusal(&labelled("x c; 1 ?; 2 ?")).contains("no value in any row"));
    assert!(refusal(&labelled("x c; 1 p; 2 p; 3 ?")).contains("only one class, \"p\""));
    assert!(refusal(&numbered(50, |row| format!("n{}", row % 45))).contains("45 different values in 50 rows"));
    assert!(refusal(&numbered(300, |row| format!("{}.5", row % 30))).contains("looks like an amount"));
    assert!(refusal(&numbered(900, |row| (row % 300).to_string())).contains("looks like an amount"));
    assert!(refusal(&numbered(9000, |row| format!("n{}", row % 1500))).contains("the limit is 1000 classes"));
    assert!(refusal(&labelled("x c; ? p; ? q; 1 ?")).contains("no column has a value"));
}

#[test]
fn numbers_and_booleans_are_classes() {
    assert_eq!(cases("x c; 1 7; 2 0; 3 7; 4 -0").target().classes, ["7", "0"]);
    let frame = df!("x" => [1, 2], "c" => [true, false]).unwrap();
    let table = Table::with_options(frame, &TableOptions { target: Some("c".into()), ..Default::default() }).unwrap();
    assert_eq!(Cases::new(&table).unwrap().target().classes, ["true", "false"]);
}

#[test]
fn a_wrong_name_or_setting_says_what_is_right() {
    let refusal = |name, settings| Learner::named(name, &settings).unwrap_err().to_string();
    assert!(refusal("kart", Settings::default()).contains("did you mean \"cart\""));
    assert!(
        refusal("C4.5", Settings { rules: Some(Certainty::CERTAIN), ..Default::default() })
            .contains("belongs to mlem2")
    );
    assert!(refusal("mlem2", Settings { max_depth: Some(3), ..Default::default() }).contains("belongs to c45"));
    assert!(refusal("mia", Settings { min_leaf: Some(0), ..Default::default() }).contains("at least 1"));
    assert!(refusal("mia", Settings { complexity: Some(f64::NAN), ..Default::default() }).contains("from 0 to 1"));
}

#[test]
fn a_training_part_resolves_concept_gaps_without_the_other_rows() {
    let all = cases("A class; x p; - p; y q; y p");
    let rules = |cases: &Cases| Learner::default().train(cases, &Run::default()).unwrap().classifier.rules().unwrap();
    assert_eq!(rules(&all.part(&[0, 1, 2]).unwrap()), rules(&cases("A class; x p; - p; y q")));
}

#[test]
fn every_learner_can_be_cancelled() {
    let run = Run::default().with_progress(|_| false);
    assert!(learners().all(|learner| matches!(learner.train(&flu(LOST), &run), Err(Error::Cancelled))));
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn answers_are_sound_and_depend_on_neither_threads_nor_batch(rows in tables(2..90, 80, "??*-")) {
        let (cases, run) = (cases(&rows), Run::default());
        for learner in learners() {
            let on_threads = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| learner.train(&cases, &run).unwrap().classifier)
            };
            let classifier = on_threads(1);
            prop_assert_eq!(&classifier, &on_threads(3));
            classifier.validate().unwrap();
            let answers = classifier.classify(cases.table(), &run).unwrap();
            let last = cases.count() - 1;
            prop_assert_eq!(&classifier.classify(&cases.table().take(&[last]).unwrap(), &run).unwrap()[0], &answers[last]);
            for answer in &answers {
                let shares = classifier.probabilities(answer);
                prop_assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
                prop_assert!(shares.iter().all(|&share| share <= shares[answer.class]));
            }
        }
    }
}
