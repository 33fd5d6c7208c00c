//! Times in steps: grids, the calendar, parts and labels.

use missing_core::{Clock, DataFrame, NamedFrom, Series, Table, TableOptions, example};
use polars_core::prelude::TimeUnit;

const DAY: i64 = 86_400;
/// 2031-01-06, in days since 1970.
const MONDAY: i64 = 22_285;

fn ordered(frame: DataFrame, order: &str) -> Table {
    let options = TableOptions { order: order.split(',').map(Into::into).collect(), ..TableOptions::default() };
    Table::with_options(frame, &options).unwrap()
}

fn written(lines: &str, order: &str) -> Table {
    ordered(example::frame(lines).unwrap(), order)
}

fn stamped(seconds: impl IntoIterator<Item = i64>) -> Table {
    let millis: Vec<i64> = seconds.into_iter().map(|second| (MONDAY * DAY + second) * 1000).collect();
    let times = Series::new("time".into(), millis).into_datetime(TimeUnit::Milliseconds, None);
    ordered(DataFrame::new_infer_height(vec![times.into()]).unwrap(), "time")
}

fn clock(table: &Table) -> &Clock {
    table.structure().unwrap().clock().unwrap()
}

fn positions(table: &Table) -> Vec<f64> {
    (0..table.height()).map(|row| clock(table).position(row)).collect()
}

fn absent(table: &Table) -> Vec<String> {
    let pairs = table.structure().unwrap().sequences().flat_map(|rows| rows.windows(2));
    let times = pairs.flat_map(|pair| clock(table).times_between(pair[0] as usize, pair[1] as usize));
    times.map(|time| clock(table).text_of(table, time)).collect()
}

#[test]
fn jitter_and_a_restart_keep_the_grid() {
    let steps = || (0..300).filter(|step| !(100..140).contains(step));
    let table = stamped(steps().map(|step| step * 600 + step * step % 7 + if step < 200 { 0 } else { 200 }));
    assert_eq!(positions(&table), Vec::from_iter(steps().map(|step| step as f64)));
    assert_eq!((clock(&table).is_regular(), clock(&table).step_seconds()), (true, Some(600.0)));
}

#[test]
fn a_clock_change_keeps_the_grid() {
    for hours in [2, 3, 24] {
        let table = stamped((0..60).map(|step| (step * hours - i64::from((20..40).contains(&step))) * 3600));
        assert_eq!(positions(&table), Vec::from_iter((0..60).map(f64::from)), "steps of {hours} h");
    }
}

#[test]
fn vast_grids_and_uneven_times_are_not_regular() {
    let vast = stamped([0, 1, 36_500 * DAY]);
    assert!(!clock(&vast).is_regular() && !vast.structure().unwrap().is_dense());
    let uneven = stamped((0..200).map(|at| at * 1000 + at * at * 37 % 991));
    assert!(!clock(&uneven).keeps_grid() && absent(&uneven).is_empty());
}

#[test]
fn months_are_steps_whatever_their_length() {
    let ends = written("year,month,day\n2020,1,31\n2020,3,31\n2020,4,30\n2020,5,31\n2020,7,31", "year,month,day");
    assert_eq!(positions(&ends), [0.0, 2.0, 3.0, 4.0, 6.0]);
    assert_eq!(absent(&ends), ["2020-02-29", "2020-06-30"]);
    assert_eq!(clock(&ends).step_seconds(), Some(365.2425 / 12.0 * 86_400.0));
    let four_weekly = stamped((0..30).map(|step| step * 28 * DAY));
    assert_eq!(clock(&four_weekly).step_seconds(), Some(28.0 * 86_400.0));
}

#[test]
fn parts_and_period_labels_make_a_time() {
    let cases = [
        ("month,year\nNov,2020\nDec,2020\nFeb,2021", "month,year", "2021-01-01"),
        ("year,quarter\n2020,Q3\n2020,Q4\n2021,Q2", "year,quarter", "2021-01-01"),
        ("year,week\n2020,51\n2020,52\n2021,1", "year,week", "2020-12-28"),
        ("year,month,day,hour\n2020,2,29,22\n2020,2,29,23\n2020,3,1,1", "year,month,day,hour", "2020-03-01T00:00:00"),
        ("p\n2020-Q3\n2020-Q4\n2021-Q2", "p", "2021-Q1"),
        ("p\n2020M08\n2020M09\n2020M11", "p", "2020M10"),
        ("visit,wave\n1,1\n2,1\n2,2", "wave,visit", "wave 2, visit 1"),
    ];
    for (lines, order, free) in cases {
        let table = written(lines, order);
        assert_eq!((positions(&table), absent(&table)), (vec![0.0, 1.0, 3.0], vec![free.into()]), "{lines}");
    }
}

#[test]
fn parts_are_found_by_their_names() {
    let row = |at: usize| format!("\n{},{},{}", 2000 + at / 12, at % 12 + 1, (at as f64 / 9.0).sin());
    let table = example::table(&(0..120).map(row).fold("year,month,level".to_owned(), |all, row| all + &row)).unwrap();
    assert_eq!(table.structure().unwrap().to_string(), "The rows follow year,month by month.");
}

#[test]
fn weekends_and_nights_that_a_series_never_has_are_not_absent() {
    let weekdays = stamped([0, 1, 2, 3, 4, 7, 9].map(|day| day * DAY));
    assert_eq!(absent(&weekdays), ["2031-01-14T00:00:00"]);
    let is_open = |hour: &i64| (9..17).contains(&(hour % 24)) && hour / 24 % 7 < 5 && *hour != 34;
    assert_eq!(absent(&stamped((0..24 * 35).filter(is_open).map(|hour| hour * 3600))), ["2031-01-07T10:00:00"]);
    assert_eq!(absent(&stamped([0, 1, 2, 3, 4, 5, 7].map(|day| day * DAY))), ["2031-01-12T00:00:00"]);
}

#[test]
fn a_schema_remembers_the_declared_order() {
    let by_file = written("v\n5\n3", ".");
    let later = Table::for_schema(&example::frame("v\n1").unwrap(), &by_file.schema().for_model()).unwrap();
    assert_eq!(later.declared_structure().unwrap().to_string(), "The rows follow the file's order.");
    let in_parts = written("visit,wave\n2,1\n1,2\n1,1", "wave,visit");
    assert_eq!(positions(&in_parts.conform(&in_parts.schema().for_model()).unwrap()), [1.0, 2.0, 0.0]);
}

#[test]
fn the_file_order_is_no_part_of_a_time() {
    let options = TableOptions { order: vec![".".into(), "v".into()], ..TableOptions::default() };
    let error = Table::with_options(example::frame("v\n1").unwrap(), &options).unwrap_err();
    assert!(error.to_string().contains("cannot be a part of the time"), "{error}");
}
