//! Scores on hidden cells, cross-validation, and what must not leak into either.

use std::sync::Mutex;

use missing_core::{Run, Table, TableOptions, example};
use missing_eval::{CompareOptions, Comparison, Metric, Standing, compare};
use rand::RngExt;

use crate::tables::{Toy, noisy, normal, stream, without};

fn once() -> CompareOptions {
    CompareOptions { repeats: Some(1), folds: None, rows: None, ..CompareOptions::default() }
}

fn compared(table: &Table, method: Toy, options: &CompareOptions) -> Comparison {
    compare(table, &[("plain", Toy::Plain), ("other", method)], options, &Run::default()).unwrap()
}

/// The comparison, and every table on which the method was fitted.
fn spied(table: &Table, options: &CompareOptions) -> (Comparison, Vec<Table>) {
    let methods = [("spy", Toy::Spy(Mutex::default()))];
    let comparison = compare(table, &methods, options, &Run::default()).unwrap();
    let [(_, Toy::Spy(seen))] = methods else { unreachable!() };
    (comparison, seen.into_inner().unwrap())
}

fn with_target(table: Table, target: &str) -> Table {
    Table::with_options(table.frame().clone(), &TableOptions { target: Some(target.into()), ..TableOptions::default() })
        .unwrap()
}

/// `y` is `x` plus noise of deviation 0.75, so copying `x` has 0.75 / 1.25 of the mean's error.
fn related(rows: usize, seed: u64) -> Table {
    let stream = &mut stream(seed);
    let x = normal(rows, stream);
    let y = without(&noisy(&x, 0.75, stream), |row| row % 10 == 0);
    example::numbers([("x", x), ("y", y)]).unwrap()
}

#[test]
fn errors_spreads_and_correlations_match_arithmetic() {
    let comparison = compared(&related(4000, 1), Toy::CopyFirst, &CompareOptions::default());
    let ([best, plain], [column]) = (&comparison.ranking[..], &comparison.columns[..]) else {
        panic!("two methods, one column")
    };
    assert_eq!((best.method.as_str(), best.relative.verdict, plain.tied_with_best), ("other", Standing::Better, false));
    assert_eq!((plain.relative.relative_error, plain.relative.verdict), (1.0, Standing::NoBetter));
    let figures = [
        best.relative.relative_error,
        column.baseline,
        column.methods[0].error,
        best.spread_kept.unwrap(),
        best.correlation_kept.unwrap(),
    ];
    assert!(
        figures.iter().zip([0.6, 1.25, 0.75, 0.8, 1.25]).all(|(got, expected)| (got - expected).abs() < 0.04),
        "{figures:?}"
    );
}

#[test]
fn the_interval_holds_the_true_ratio_about_nineteen_times_in_twenty() {
    let holds = |&seed: &u64| {
        let options = CompareOptions { repeats: Some(4), ..once() };
        let relative = compared(&related(300, seed), Toy::CopyFirst, &options).ranking.remove(0).relative;
        (relative.low..=relative.high).contains(&0.6)
    };
    let held = (0..200).filter(holds).count();
    assert!((180..=198).contains(&held), "{held} of 200");
}

#[test]
fn a_hidden_cell_leaves_no_trace_in_what_a_method_sees() {
    let table = example::table("x,label\n1,a\n3,a\n900,rare\n2,b\n2,b").unwrap();
    let (_, seen) = spied(&table, &CompareOptions { repeats: Some(20), ..once() });
    let lacking = |column: usize| seen.iter().filter(move |table| table.column(column).get(2).is_none());
    assert!(lacking(0).count() > 0 && lacking(0).all(|table| table.column(0).spec().range == Some((1.0, 3.0))));
    assert!(lacking(1).count() > 0 && lacking(1).all(|table| table.column(1).levels() == ["a", "b"]));
}

#[test]
fn the_plain_guess_is_made_without_the_hidden_cell() {
    // Hiding each cell once gives the rounded means 301, 301, 2 and 302 in some order.
    let table = example::table("x\n1\n3\n900\n2").unwrap();
    let baseline = compared(&table, Toy::Plain, &CompareOptions { repeats: Some(4), ..once() }).columns[0].baseline;
    let expected = ((301f64.powi(2) + 298f64.powi(2) + 898f64.powi(2) + 299f64.powi(2)) / 4.0).sqrt();
    assert!((baseline - expected).abs() < 1e-9, "{baseline}");
}

#[test]
fn labels_are_scored_by_their_text_when_hiding_changes_their_codes() {
    let text = format!("v\nb\n{}", "a\n".repeat(9));
    let comparison =
        compared(&example::table(&text).unwrap(), Toy::Plain, &CompareOptions { repeats: Some(10), ..once() });
    assert_eq!((comparison.columns[0].cells, comparison.columns[0].methods[0].error), (10, 0.1));
}

#[test]
fn cells_are_hidden_in_the_tables_own_patterns() {
    let stream = &mut stream(2);
    let [a, b, c] = [0, 0, 5].map(|phase| without(&normal(500, stream), |row| row % 10 == phase));
    let (_, seen) =
        spied(&example::numbers([("a", a), ("b", b), ("c", c), ("full", normal(500, stream))]).unwrap(), &once());
    let trial = seen.iter().max_by_key(|table| table.column(0).gap_count()).unwrap();
    assert_eq!(trial.columns().iter().map(|column| column.gap_count()).collect::<Vec<_>>(), [95, 95, 95, 0]);
    assert_eq!(trial.column(0).gap_rows(), trial.column(1).gap_rows());
}

#[test]
fn unfilled_cells_count_as_the_mean_and_a_refusal_is_noted() {
    let table = related(200, 3);
    let idle = compared(&table, Toy::Idle, &once()).ranking.remove(1);
    assert_eq!((idle.method.as_str(), idle.relative.relative_error, idle.unfilled), ("other", 1.0, 18));
    let refused = compared(&table, Toy::Refusing, &once());
    assert_eq!(
        (refused.ranking.len(), refused.notes[0].text.as_str()),
        (1, "the method other is left out: it does not suit")
    );
}

#[test]
fn a_large_table_is_sampled_and_says_so() {
    let comparison = compared(&related(30_000, 4), Toy::CopyFirst, &CompareOptions::default());
    assert_eq!((comparison.rows, comparison.rows_used), (30_000, 10_000));
    assert!(comparison.notes[0].text.contains("sample of 10,000 of the 30,000 rows"));
}

#[test]
fn cross_validation_fits_methods_on_the_training_part_alone() {
    let stream = &mut stream(5);
    let row_numbers: Vec<f64> = (0..100).map(f64::from).collect();
    let table = example::numbers([
        ("n", row_numbers),
        ("x", without(&normal(100, stream), |row| row % 4 == 0)),
        ("goal", normal(100, stream)),
    ]);
    let (_, seen) = spied(&with_target(table.unwrap(), "goal"), &once());
    let mut parts: Vec<&Table> = seen.iter().filter(|table| table.height() < 100).collect();
    // A method may be fitted twice on a part: for the part's own gaps, and for new rows.
    parts.sort_by_key(|part| format!("{:?}", part.column(0).values()));
    parts.dedup_by_key(|part| part.column(0).values());
    assert_eq!(parts.iter().map(|part| part.height()).collect::<Vec<_>>(), [80; 5]);
    assert!(
        (0..100).all(|row| parts.iter().filter(|part| part.column(0).values().contains(&f64::from(row))).count() == 4)
    );
    assert!(seen.iter().all(|table| !table.predictors().contains(&2)));
}

#[test]
fn an_indicator_of_informative_gaps_wins_for_labels_too() {
    let stream = &mut stream(6);
    let (x, is_gap): (Vec<f64>, Vec<bool>) = (normal(1000, stream), (0..1000).map(|row| row % 2 == 0).collect());
    let goal: Vec<f64> = is_gap.iter().map(|&gap| f64::from(stream.random_bool(if gap { 0.8 } else { 0.2 }))).collect();
    let table = with_target(example::numbers([("x", without(&x, |row| is_gap[row])), ("goal", goal)]).unwrap(), "goal");
    let validation = compared(&table, Toy::Plain, &CompareOptions::default()).validation.unwrap();
    let (plain, flagged) = (&validation.strategies[0], &validation.strategies[1]);
    assert_eq!((validation.metric, flagged.folds_won, flagged.clearly_better), (Metric::LogLoss, Some(50), true));
    // A coin costs ln 2, odds of 4 to 1 cost 0.5, and their log odds lie ln 16 apart.
    let figures =
        [plain.score, flagged.score, flagged.accuracy.unwrap(), validation.indicator_weights[0].weight / 10.0];
    assert!(
        figures.iter().zip([0.693, 0.5, 0.8, 0.277]).all(|(got, expected)| (got - expected).abs() < 0.04),
        "{figures:?}"
    );
}

#[test]
fn indicators_of_random_gaps_are_seldom_called_better() {
    let is_alarm = |&seed: &u64| {
        let validation = compared(&with_target(related(200, seed), "x"), Toy::Idle, &once()).validation.unwrap();
        validation.strategies[1].clearly_better
    };
    assert!((0..100).filter(is_alarm).count() <= 3);
}

#[test]
fn what_cannot_be_cross_validated_is_explained() {
    let stream = &mut stream(7);
    let [a, b] = [0, 1].map(|phase| without(&normal(60, stream), |row| row % 2 == phase));
    let table = |goal: Vec<f64>| {
        with_target(example::numbers([("a", a.clone()), ("b", b.clone()), ("goal", goal)]).unwrap(), "goal")
    };
    let no_complete_rows = compared(&table(normal(60, stream)), Toy::Plain, &once());
    assert_eq!(no_complete_rows.validation.unwrap().strategies.len(), 4);
    assert!(no_complete_rows.notes[0].text.starts_with("deletion is left out"));
    let constant = compared(&table(vec![1.0; 60]), Toy::Plain, &once());
    assert!(constant.validation.is_none() && constant.notes[0].text.ends_with("all its values are equal"));
}

#[test]
fn one_seed_gives_one_result_on_any_number_of_threads() {
    let table = with_target(related(300, 8), "x");
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut comparison = pool.install(|| compared(&table, Toy::Plain, &CompareOptions::default()));
        comparison.ranking.iter_mut().for_each(|rank| rank.seconds = 0.0);
        comparison
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn bad_settings_and_empty_tables_are_refused() {
    let refusal = |text: &str, options| {
        compare(&example::table(text).unwrap(), &[("plain", Toy::Plain)], &options, &Run::default())
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal("x\n1\n2\n3\n4", CompareOptions { folds: Some(1), ..once() })
            .starts_with("folds must be between 2 and 100")
    );
    assert!(refusal("x\n1\n2\n3\n4", CompareOptions { repeats: Some(0), ..once() }).starts_with("repeats must be"));
    assert!(["x", "x\n7\n7\n7\n7\n_"].iter().all(|text| refusal(text, once()).contains("nothing to score")));
}
