//! How rows with gaps differ from the rest: false alarms, power and the figures.

use missing_core::{Stream, Table, TableOptions, example};
use missing_eval::Direction;
use rand::RngExt;
use rayon::prelude::*;

use crate::profiling::profiled;
use crate::tables::{noisy, normal, stream, without};

type Shape = fn(f64) -> f64;

/// Columns that mislead a t-test or a chi-square test, with gaps by chance alone.
fn awkward_table(rows: usize, rate: f64, stream: &mut Stream) -> Table {
    let base = normal(rows, stream);
    let shapes: [(&str, Shape); 7] = [
        ("normal", |z| z),
        ("skewed", |z| (2.0 * z).exp()),
        ("mostly_zero", |z| (z - 2.2).max(0.0)),
        ("rare_flag", |z| f64::from(z > 2.6)),
        ("scale", f64::round),
        ("label", |z| (z * 1.5).round()),
        ("town", |z| (z * 10.0).round()),
    ];
    let columns = shapes.map(|(name, shape)| {
        let values: Vec<f64> = noisy(&base, 1.0, stream).into_iter().map(shape).collect();
        (name, without(&values, |_| stream.random_bool(rate)))
    });
    let options = TableOptions { categorical: vec!["label".into(), "town".into()], ..TableOptions::default() };
    Table::with_options(example::numbers(columns).unwrap().frame().clone(), &options).unwrap()
}

#[test]
fn random_gaps_are_called_informative_in_at_most_one_table_in_twenty() {
    let shapes = [(40, 0.1), (150, 0.02), (150, 0.2), (600, 0.005)];
    let is_alarm = |&seed: &u64| {
        let (rows, rate) = shapes[seed as usize % shapes.len()];
        profiled(&awkward_table(rows, rate, &mut stream(seed))).informative
    };
    let alarms = (0..300).into_par_iter().filter(is_alarm).count();
    assert!(alarms <= 15, "{alarms} of 300");
}

#[test]
fn a_moderate_shift_is_found_nearly_always() {
    let is_found = |&seed: &u64| {
        let stream = &mut stream(seed);
        let driver = normal(300, stream);
        let pull = noisy(&driver, 1.5, stream);
        let table = example::numbers([
            ("y", without(&normal(300, stream), |row| pull[row] > 1.5)),
            ("driver", driver),
            ("noise", normal(300, stream)),
        ]);
        let first = profiled(&table.unwrap()).contrasts.remove(0).differences.remove(0);
        first.clear && first.column == "driver" && first.direction == Direction::Higher
    };
    assert!((0..50).filter(is_found).count() >= 48);
}

#[test]
fn the_p_value_and_effect_are_those_of_the_rank_sum_test() {
    // SciPy: mannwhitneyu(x[gaps], x[~gaps], method="asymptotic") gives U = 171 and p = 0.5220.
    let x: Vec<f64> = (0..40).map(f64::from).collect();
    let gaps = [3, 9, 14, 18, 20, 25, 27, 30, 33, 37];
    let table = example::numbers([("y", without(&[1.0; 40], |row| gaps.contains(&row))), ("x", x)]).unwrap();
    let difference = profiled(&table).contrasts.remove(0).differences.remove(0);
    assert!((difference.effect - (2.0 * 171.0 / 300.0 - 1.0)).abs() < 1e-12);
    // The test of a shift has four fifths of the error rate.
    assert!((difference.p_value * 0.8 - 0.5220).abs() < 1e-4, "{}", difference.p_value);
    assert_eq!(difference.text, "mean 21.6 against 18.8");
}

#[test]
fn an_outage_in_the_middle_is_found_though_the_means_agree() {
    let day: Vec<f64> = (0..200).map(f64::from).collect();
    let table =
        example::numbers([("y", without(&normal(200, &mut stream(1)), |row| (85..115).contains(&row))), ("day", day)]);
    let difference = profiled(&table.unwrap()).contrasts.remove(0).differences.remove(0);
    assert!(difference.clear && difference.direction == Direction::Middle && difference.with_gap == difference.rest);
}

#[test]
fn one_month_with_most_of_the_gaps_is_named() {
    let month: Vec<f64> = (0..150).map(|row| f64::from(5 + row / 30)).collect();
    let table = example::numbers([
        ("y", without(&normal(150, &mut stream(1)), |row| (35..55).contains(&row))),
        ("month", month),
    ]);
    assert_eq!(profiled(&table.unwrap()).contrasts[0].differences[0].text, "value 6 in 100% against 7.7%");
}

#[test]
fn the_target_comes_first_and_columns_with_the_same_gaps_are_one() {
    let stream = &mut stream(2);
    let driver = normal(200, stream);
    let [a, b] = [(); 2].map(|()| without(&normal(200, stream), |row| driver[row] > 0.5));
    let frame = example::numbers([("a", a), ("b", b), ("driver", driver), ("goal", normal(200, stream))])
        .unwrap()
        .frame()
        .clone();
    let profile = profiled(
        &Table::with_options(frame, &TableOptions { target: Some("goal".into()), ..TableOptions::default() }).unwrap(),
    );
    let [contrast] = &profile.contrasts[..] else { panic!("one contrast") };
    let compared: Vec<_> = contrast.differences.iter().map(|it| (it.column.as_str(), it.clear)).collect();
    assert_eq!((contrast.columns.join(","), compared), ("a,b".into(), vec![("goal", false), ("driver", true)]));
    assert!(profile.advice.iter().any(|sentence| sentence.contains("indicator columns are unlikely to help")));
}

#[test]
fn a_sure_but_tiny_difference_is_not_informative() {
    let stream = &mut stream(3);
    let x = normal(100_000, stream);
    let pull = noisy(&x, 28.0, stream);
    let profile = profiled(
        &example::numbers([("y", without(&normal(100_000, stream), |row| pull[row] > 0.0)), ("x", x.clone())]).unwrap(),
    );
    assert!(profile.contrasts[0].differences[0].adjusted_p_value < 1e-6 && !profile.informative);
}
