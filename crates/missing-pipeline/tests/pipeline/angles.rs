//! Angles are filled, scored and compared around the circle.

use missing_core::{Circular, DataFrame, Filled, Imputer, NamedFrom, Run, Series, Table, TableOptions, example};
use missing_pipeline::eval::CompareOptions;
use missing_pipeline::{Plan, compare, filled_cells};

use crate::support::{apply, for_each_method, frame, gappy, normal, plan, reloaded, table_with, takes_value};

const ROWS: usize = 900;

fn declared(frame: DataFrame, period: f64) -> Table {
    table_with(frame, |options| options.circular = vec![Circular { column: "a".into(), period }])
}

fn filled_text(method: &str, cells: &str, period: f64) -> String {
    let lines = cells.split(' ').fold("a,b".to_owned(), |all, cell| format!("{all}\n{cell},1"));
    let filled = plan(method).impute(&declared(example::frame(&lines).unwrap(), period), &Run::default()).unwrap();
    filled.text(1, "a").unwrap()
}

fn apart(one: f64, other: f64) -> f64 {
    ((one - other + 180.0).rem_euclid(360.0) - 180.0).abs()
}

/// North, give or take 30° by `x` and 8° by chance.
fn bearing(row: usize) -> f64 {
    (30.0 * normal("x", row) + 8.0 * normal("noise", row)).round().rem_euclid(360.0)
}

fn northerly() -> DataFrame {
    frame([gappy("a", ROWS, 0.25, bearing), gappy("x", ROWS, 0.0, |row| normal("x", row))])
}

/// The root mean squared error of the fills, and the share of true values that the corridors hold.
fn record(filled: &Filled) -> (f64, f64) {
    let (mut squares, mut held, mut count) = (0.0, 0.0, 0.0);
    for cell in filled_cells(filled) {
        let (truth, [value, low, high]) = (bearing(cell.row() - 1), cell.values());
        assert!(cell.values().into_iter().flatten().all(|value| (0.0..=360.0).contains(&value)), "{:?}", cell.values());
        let holds = |(low, high): (f64, f64)| (truth - low).rem_euclid(360.0) <= (high - low).rem_euclid(360.0);
        squares += apart(truth, value.unwrap()).powi(2);
        (held, count) = (held + f64::from(low.zip(high).is_some_and(holds)), count + 1.0);
    }
    ((squares / count).sqrt(), held / count)
}

#[test]
fn a_fill_takes_the_shorter_way_and_is_written_like_the_column() {
    assert_eq!(filled_text("interpolate", "6  354", 360.0), "0");
    assert_eq!(filled_text("interpolate", "340  10", 360.0), "355");
    assert_eq!(filled_text("interpolate", "170  -160", 360.0), "-175");
    assert_eq!(filled_text("interpolate", "11  1 12", 12.0), "12");
    assert_eq!(filled_text("mean", "359.5  0.5", 360.0), "0");
    assert_eq!(filled_text("forward", "360  0", 360.0), "360");
    assert_eq!(filled_text("interpolate", "6  354", 0.0), "180");
}

#[test]
fn every_method_and_its_saved_model_stay_near_north() {
    let table = declared(northerly().head(Some(200)), 360.0);
    for_each_method(|info, plan| {
        let own = plan.impute(&table, &Run::default()).unwrap();
        let later = reloaded(plan, &table).apply(table.frame()).unwrap();
        // Another row's angle errs by 31° · √2, and a fill along a line by over 100°.
        let errors = [own, later].map(|filled| record(&filled).0);
        assert!(takes_value(info) || errors.iter().all(|&error| error < 65.0), "{} {errors:?}", info.name);
    });
}

#[test]
fn the_stated_error_and_the_corridors_are_true_of_the_angles() {
    let (table, plan) = (declared(northerly(), 360.0), Plan::default());
    for filled in [plan.impute(&table, &Run::default()).unwrap(), apply(&reloaded(&plan, &table), &table)] {
        let ((error, held), stated) = (record(&filled), filled.summary().columns[0].held_out.unwrap());
        assert!(error < 10.0 && (0.8..1.25).contains(&(stated.error / error)), "{error} {stated:?}");
        assert!((0.83..0.97).contains(&held) && (26.0..36.0).contains(&stated.baseline), "{held} {stated:?}");
    }
    assert!(!reloaded(&plan, &table).apply(table.frame()).unwrap().summary().has_drift());
}

#[test]
fn an_angle_predicts_by_its_components() {
    let east = |row: usize| (row as f64 * 37.0).to_radians().sin();
    let table = frame([gappy("a", 200, 0.0, |row| row as f64 * 37.0 % 360.0), gappy("east", 200, 0.2, east)]);
    let filled = plan("linear").impute(&declared(table, 360.0), &Run::default()).unwrap();
    assert!(filled.columns()[0].fills.iter().all(|fill| (fill.value - east(fill.row)).abs() < 0.05));
}

#[test]
fn copies_and_comparisons_go_around_the_circle() {
    let table = declared(northerly(), 360.0);
    let copies = Plan::default().copies(&table, 2, &[], &Run::default()).unwrap().copies;
    assert!(copies.iter().all(|copy| record(copy).0 < 20.0));
    let comparison = compare(&table, &["linear".into()], &CompareOptions::default(), &Run::default()).unwrap();
    let errors = Vec::from_iter(comparison.columns[0].methods.iter().map(|score| score.error));
    assert!(errors[0] < 12.0 && (26.0..36.0).contains(&errors[1]), "{errors:?}");
}

#[test]
fn an_angle_is_found_only_by_name_and_range_together() {
    let period = |name: &str, low: f64, high: f64| {
        let values = Vec::from_iter((0..200).map(|row| low + (high - low) * f64::from(row * 7 % 40) / 39.0));
        Table::new(frame([Series::new(name.into(), values)])).unwrap().column(0).spec().period
    };
    for name in ["wd", "wind_dir_deg", "WindDir9am", "Wind Direction (°)", "wd_north_mast", "sun_azimuth", "Aspect"] {
        assert_eq!([period(name, 0.0, 359.0), period(name, -179.0, 180.0)], [Some(360.0); 2], "{name}");
    }
    assert_eq!(period("heading", 0.01, 6.27), Some(std::f64::consts::TAU));
    for name in ["price", "bearing_load", "aspect_ratio", "triangle", "wind_speed", "redirection"] {
        assert_eq!(period(name, 0.0, 359.0), None, "{name}");
    }
    assert_eq!([period("angle", 0.0, 180.0), period("angle", 0.0, 400.0), period("angle", -90.0, 90.0)], [None; 3]);
}

#[test]
fn what_cannot_be_an_angle_is_refused() {
    let refusal = |column: &str, period: f64| {
        let options = TableOptions { circular: vec![Circular { column: column.into(), period }], ..Default::default() };
        Table::with_options(example::frame("a,b\n1,x\n2,y").unwrap(), &options).unwrap_err().to_string()
    };
    assert!(refusal("b", 360.0).contains("holds no numbers"));
    assert!([-1.0, f64::NAN, f64::INFINITY].iter().all(|&period| refusal("a", period).contains("a positive number")));
}
