//! Counts, patterns, Little's test and the advice.

use missing_core::{Run, State, Table, TableOptions, Token, example};
use missing_eval::{Action, LittleTest, Profile, ProfileOptions, profile};
use proptest::prelude::*;
use rand::RngExt;

use crate::tables::{fixture, noisy, normal, stream, without};

pub fn profiled(table: &Table) -> Profile {
    profile(table, &ProfileOptions::default(), &Run::default()).unwrap()
}

fn reason_of(table: &Table) -> String {
    let LittleTest::NotRun { reason } = profiled(table).little else { panic!("the test ran") };
    reason
}

#[test]
fn littles_test_matches_naniar_on_airquality() {
    let little = profiled(&fixture(include_str!("../../../../fixtures/airquality.csv"))).little;
    let LittleTest::Ran { chi_square, df, p_value, patterns, rows } = little else { panic!("{little}") };
    assert_eq!((format!("{chi_square:.1} {p_value:.5}").as_str(), df, patterns, rows), ("35.1 0.00142", 14, 4, 153));
}

#[test]
fn littles_test_holds_its_level() {
    let rejects = |&seed: &u64| {
        let stream = &mut stream(seed);
        let base = normal(150, stream);
        let columns =
            ["a", "b", "c"].map(|name| (name, without(&noisy(&base, 1.0, stream), |_| stream.random_bool(0.15))));
        profiled(&example::numbers(columns).unwrap()).little.p_value().unwrap() < 0.05
    };
    let rejected = (0..300).filter(rejects).count();
    assert!((4..=26).contains(&rejected), "{rejected} of 300");
}

#[test]
fn littles_test_explains_why_it_cannot_run() {
    let stream = &mut stream(1);
    let (metres, other) = (normal(60, stream), normal(60, stream));
    let centimetres = without(&metres.iter().map(|m| m * 100.0).collect::<Vec<_>>(), |row| row % 5 == 0);
    let collinear = reason_of(&example::numbers([("m", metres), ("cm", centimetres), ("other", other)]).unwrap());
    assert!(collinear.contains("collinear") && collinear.contains("determine m;"), "{collinear}");
    assert!(reason_of(&example::table("a,b\n1,_\n2,_\n3,_").unwrap()).contains("same pattern"));
    assert!(reason_of(&example::table("a,b\nx,_\ny,u\nx,v").unwrap()).contains("no column holds numbers"));
    assert!(reason_of(&example::table("a,b\n1,_\n2,3\n4,5").unwrap()).contains("too few"));
    let scattered = (0..20).map(|at| (format!("c{at}"), without(&normal(200, stream), |_| stream.random_bool(0.3))));
    assert!(reason_of(&example::numbers(scattered).unwrap()).contains("no power"));
}

#[test]
fn littles_test_keeps_rare_gaps_in_its_sample() {
    let stream = &mut stream(2);
    let x = normal(60_000, stream);
    let profile = profiled(
        &example::numbers([("y", without(&normal(60_000, stream), |row| x[row] > 3.7)), ("x", x.clone())]).unwrap(),
    );
    assert!(profile.gaps < 15 && profile.little.p_value().unwrap() < 1e-6);
    assert!(profile.notes[0].text.contains("10,000 rows"));
}

#[test]
fn gaps_that_depend_on_their_own_value_are_never_ruled_out() {
    let stream = &mut stream(3);
    let own = normal(300, stream);
    let profile =
        profiled(&example::numbers([("a", without(&own, |row| own[row] > 1.0)), ("b", normal(300, stream))]).unwrap());
    assert!(!profile.informative && profile.little.p_value().unwrap() > 0.05);
    assert!(profile.advice.last().unwrap().starts_with("No test can rule out"));
}

#[test]
fn overlaps_are_correlations_of_the_indicators() {
    let profile = profiled(&example::table("a,b,c\n_,_,1\n_,2,1\n1,2,_\n1,2,_").unwrap());
    let figures: Vec<_> =
        profile.overlaps.iter().map(|it| (it.columns.join(""), it.rows, format!("{:.3}", it.correlation))).collect();
    assert_eq!(
        figures,
        [("ac".into(), 0, "-1.000".into()), ("ab".into(), 1, "0.577".into()), ("bc".into(), 0, "-0.577".into())]
    );
}

#[test]
fn do_not_care_cells_and_identifiers_cost_no_rows() {
    let mut options = TableOptions::default();
    options.reading.tokens.push(Token::anywhere("*", State::DontCare));
    let frame = example::frame("order_id,fuel\n501,*\n_,low\n503,_\n504,high").unwrap();
    let profile = profiled(&Table::with_options(frame, &options).unwrap());
    assert_eq!((profile.gaps, profile.complete_rows, profile.columns[1].dont_care), (2, 3, 1));
}

#[test]
fn tables_with_nothing_to_test_get_a_plain_answer() {
    for (text, opening) in [
        ("a,b", "The table has no rows"),
        ("a,b\n1,2", "No cell is missing"),
        ("a,b\n_,_\n_,_", "a and b are wholly empty"),
    ] {
        let advice = profiled(&example::table(text).unwrap()).advice;
        assert!(advice[0].starts_with(opening), "{advice:?}");
    }
}

#[test]
fn few_random_gaps_may_be_deleted() {
    let stream = &mut stream(4);
    let profile = profiled(
        &example::numbers([("a", without(&normal(400, stream), |row| row % 50 == 0)), ("b", normal(400, stream))])
            .unwrap(),
    );
    assert!(profile.advice[1].contains("Deleting them is reasonable"));
    assert_eq!(Vec::from_iter(profile.next.iter().map(|step| step.action)), [Action::Drop, Action::Impute]);
}

#[test]
fn a_mostly_empty_column_is_left_out_of_the_suggested_commands() {
    let stream = &mut stream(5);
    let (remark, size) =
        (without(&normal(200, stream), |row| row % 10 > 0), without(&normal(200, stream), |row| row % 4 == 1));
    let table = example::numbers([("it's, rare", remark), ("size", size), ("other", normal(200, stream))]).unwrap();
    let profile = profiled(&table);
    assert!(profile.advice[0].ends_with("the complete rows then rise from 20 to 150."), "{:?}", profile.advice);
    assert_eq!((profile.next[1].action, &profile.next[1].options.ignore), (Action::Impute, &vec!["it's, rare".into()]));
}

#[test]
fn a_column_that_is_never_known_for_some_rows_is_called_an_extrapolation() {
    let age: Vec<f64> = (0..200).map(|row| f64::from(row % 20)).collect();
    let volume = without(&normal(200, &mut stream(6)), |row| age[row] < 8.0);
    let advice = profiled(&example::numbers([("age", age.clone()), ("volume", volume)]).unwrap()).advice.join(" ");
    assert!(advice.contains("There is no value of volume where age is below 8 (80 rows)"), "{advice}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_counts_agree_with_the_mask(rows in 1usize..90, width in 1usize..70, rate in 0.0f64..0.2, seed in 0u64..1000) {
        let stream = &mut stream(seed);
        let columns: Vec<(String, Vec<f64>)> = (0..width).map(|at| (format!("c{at}"), without(&normal(rows, stream), |_| stream.random_bool(rate)))).collect();
        let masks: Vec<Vec<bool>> = (0..rows).map(|row| columns.iter().map(|column| column.1[row].is_nan()).collect()).collect();
        let gaps_in = |mask: &Vec<bool>| mask.iter().filter(|&&gap| gap).count();
        let profile = profiled(&example::numbers(columns).unwrap());

        prop_assert_eq!(profile.gaps, masks.iter().map(gaps_in).sum::<usize>());
        prop_assert_eq!(profile.complete_rows, masks.iter().filter(|mask| gaps_in(mask) == 0).count());
        prop_assert_eq!(profile.pattern_count, masks.iter().collect::<std::collections::BTreeSet<_>>().len());
        for group in &profile.gaps_per_row {
            prop_assert_eq!(group.rows, masks.iter().filter(|mask| gaps_in(mask) == group.gaps).count());
        }
        for pattern in &profile.patterns {
            let mask: Vec<bool> = profile.columns.iter().map(|column| pattern.columns.contains(&column.name)).collect();
            prop_assert_eq!(pattern.rows, masks.iter().filter(|own| **own == mask).count());
        }
        for (at, column) in profile.columns.iter().enumerate() {
            prop_assert_eq!(column.only_gap, masks.iter().filter(|mask| mask[at] && gaps_in(mask) == 1).count());
        }
    }
}
