//! The default method on series and panels. Expected errors follow from the noise that each table is made with.

use std::f64::consts::TAU;

use missing_core::{DataFrame, Filled, Imputer, NamedFrom, NoteKind, Run, Series, Table, TableOptions, Trust};
use missing_pipeline::reduction::Witness;
use missing_pipeline::{Plan, check};
use polars_core::prelude::TimeUnit;

use crate::support::{apply, cells, frame, gappy, normal, notes, reloaded, table_with, uniform};

fn lacking<T>(name: &str, rows: usize, value: impl Fn(usize) -> T, is_lost: impl Fn(usize) -> bool) -> Series
where
    Series: NamedFrom<Vec<Option<T>>, [Option<T>]>,
{
    Series::new(name.into(), Vec::from_iter((0..rows).map(|row| (!is_lost(row)).then(|| value(row)))))
}

fn hours(rows: usize, hour: impl Fn(usize) -> i64) -> Series {
    gappy("time", rows, 0.0, |row| 1_900_000_800_000 + 3_600_000 * hour(row))
        .into_datetime(TimeUnit::Milliseconds, None)
}

fn wave(hour: usize) -> f64 {
    50.0 + 20.0 * (TAU * hour as f64 / 24.0).sin()
}

fn scattered(row: usize) -> bool {
    uniform("lost", row) < 0.15
}

fn fill_with(cells: DataFrame, declare: impl FnOnce(&mut TableOptions)) -> Filled {
    Plan::default().impute(&table_with(cells, declare), &Run::default()).unwrap()
}

fn fill(cells: DataFrame) -> Filled {
    fill_with(cells, |_| ())
}

/// The root mean square error of the first filled column, which has no gap left.
fn error(filled: &Filled, truth: impl Fn(usize) -> f64) -> f64 {
    let own = &filled.columns()[0];
    assert_eq!(own.fills.len(), filled.source().column(own.column).gap_count());
    (own.fills.iter().map(|fill| (fill.value - truth(fill.row)).powi(2)).sum::<f64>() / own.fills.len() as f64).sqrt()
}

fn held(filled: &Filled, truth: impl Fn(usize) -> f64) -> f64 {
    let fills = &filled.columns()[0].fills;
    let holds = |trust, row| matches!(trust, Trust::Corridor { low, high } if (low..=high).contains(&truth(row)));
    fills.iter().filter(|fill| holds(fill.trust, fill.row)).count() as f64 / fills.len() as f64
}

#[test]
fn a_lost_day_gets_its_cycle_with_true_figures_in_any_order_of_the_rows() {
    for hour in [|row: usize| row, |row: usize| row * 611 % 1200] {
        let value = |row: usize| wave(hour(row)) + normal("noise", hour(row));
        let level = lacking("level", 1200, value, |row| uniform("day", hour(row) / 24) < 0.2);
        let filled = fill(frame([level, hours(1200, |row| hour(row) as i64)]));
        let (real, stated) = (error(&filled, value), filled.columns()[0].held_out.unwrap().error);
        assert!(real < 1.2 && (0.8..1.25).contains(&(stated / real)), "{real} is stated as {stated}");
        assert!((0.83..0.97).contains(&held(&filled, value)));
        assert!(notes(&filled, NoteKind::Suggestion)[0].contains("later values"));
    }
}

#[test]
fn a_smooth_curve_at_irregular_times_is_far_better_than_a_line() {
    let time = |row: usize| row as f64 + 0.8 * uniform("time", row);
    let value = |row: usize| (time(row) / 9.0).sin() + (time(row) / 23.0).cos();
    let filled = fill(frame([lacking("level", 600, value, scattered), gappy("time", 600, 0.0, time)]));
    // A line over two steps is off by half the second derivative, about 0.004.
    assert!(error(&filled, value) < 0.001);
}

#[test]
fn an_outage_follows_the_sensor_that_stayed() {
    let walk: Vec<f64> =
        (0..1000).scan(0.0, |sum, row| Some(*sum + normal("step", row)).inspect(|&next| *sum = next)).collect();
    let value = |row: usize| walk[row % 1000] + 30.0 * (row / 1000) as f64 + 0.1 * normal("noise", row);
    let level = lacking("level", 3000, value, |row| row < 1000 && uniform("run", row / 25) < 0.2);
    let sensor = gappy("sensor", 3000, 0.0, |row| ["a", "b", "c"][row / 1000]);
    assert!(error(&fill(frame([level, sensor, hours(3000, |row| row as i64 % 1000)])), value) < 0.2);
}

/// 60 units over 20 years, each at its own level, with shocks that all share.
fn income(row: usize) -> f64 {
    100.0 + 20.0 * normal("unit", row / 20) + 5.0 * normal("year", row % 20) + 0.5 * normal("noise", row)
}

fn panel() -> DataFrame {
    let (unit, year) = (
        gappy("unit", 1200, 0.0, |row| format!("u{}", row / 20)),
        gappy("year", 1200, 0.0, |row| 2000 + row as i32 % 20),
    );
    frame([lacking("income", 1200, income, scattered), unit, year])
}

#[test]
fn a_panel_has_unit_and_time_effects_also_with_its_years_as_columns() {
    assert!(error(&fill(panel()), income) < 0.7);
    let column = |year: usize| {
        lacking(&format!("y{}", 2000 + year), 60, |unit| income(20 * unit + year), |unit| scattered(20 * unit + year))
    };
    let filled = fill(frame((0..20).map(column)));
    let misses = filled
        .columns()
        .iter()
        .flat_map(|own| own.fills.iter().map(|fill| (fill.value - income(20 * fill.row + own.column)).powi(2)));
    assert!((misses.clone().sum::<f64>() / misses.count() as f64).sqrt() < 0.7);
    assert_eq!(notes(&filled, NoteKind::Suggestion).len(), 1);
}

#[test]
fn a_short_noisy_series_is_found() {
    let value = |row: usize| (TAU * row as f64 / 12.0).sin() + 0.2 * normal("noise", row);
    let table = Table::new(frame([lacking("level", 180, value, scattered), hours(180, |row| row as i64)])).unwrap();
    assert!(table.structure().is_some_and(|structure| structure.clock().is_some()));
}

#[test]
fn a_trend_goes_on_past_the_known_range() {
    let value = |row: usize| 500.0 + 3.0 * row as f64 + 0.1 * normal("noise", row);
    let filled =
        fill(frame([lacking("meter", 300, value, |row| row >= 296 || scattered(row)), hours(300, |row| row as i64)]));
    assert!(error(&filled, value) < 0.5);
}

#[test]
fn a_label_keeps_its_state_and_its_weekly_round() {
    let state = |row: usize| (uniform("state", row / 40) * 12.0) as usize;
    let shift = |row: usize| row % 24 / 8;
    for (label, is_lost, most_wrong) in [
        (&state as &dyn Fn(usize) -> usize, &scattered as &dyn Fn(usize) -> bool, 0.06),
        (&shift, &|row| uniform("day", row / 20) < 0.15, 0.01),
    ] {
        let filled = fill(frame([
            lacking("label", 1500, |row| format!("s{}", label(row)), is_lost),
            hours(1500, |row| row as i64),
        ]));
        let fills = &filled.columns()[0].fills;
        let wrong = fills.iter().filter(|fill| filled.text(fill.row, "label") != Some(format!("s{}", label(fill.row))));
        assert!(wrong.count() as f64 <= most_wrong * fills.len() as f64);
    }
}

#[test]
fn a_law_of_the_row_still_beats_the_neighbours() {
    let [volts, amps] =
        ["volts", "amps"].map(|name| move |row: usize| (100.0 * (wave(row) + 3.0 * normal(name, row))).round() / 100.0);
    let watts = |row: usize| volts(row) * amps(row);
    let others = [gappy("volts", 600, 0.0, volts), gappy("amps", 600, 0.0, amps), hours(600, |row| row as i64)];
    assert!(error(&fill(frame([lacking("watts", 600, watts, scattered)].into_iter().chain(others))), watts) < 0.01);
}

#[test]
fn independent_rows_get_the_same_fills_whether_their_date_is_the_time_or_not() {
    let related = ["a", "b"].map(|name| gappy(name, 300, 0.15, |row| normal("shared", row) + normal(name, row)));
    let table = frame(related.into_iter().chain([hours(300, |row| row as i64)]));
    let declared = fill_with(table.clone(), |options| options.order = vec!["time".into()]);
    assert_eq!(cells(&declared), cells(&fill_with(table, |options| options.independent = true)));
}

#[test]
fn awkward_times_leave_no_gap_and_do_no_worse_than_the_mean() {
    let value = |row: usize| wave(row) + normal("noise", row);
    let century = 876_600;
    let times: [&dyn Fn(usize) -> i64; 4] = [
        &|row| row as i64 / 3,
        &|row| row as i64 - i64::from(row > 200),
        &|row| row as i64 + century * i64::from(row == 399),
        &|_| 0,
    ];
    let mostly_gaps = lacking("time", 400, |row| row as i64, |row| uniform("time", row) < 0.7);
    for time in times.into_iter().map(|time| hours(400, time)).chain([mostly_gaps]) {
        let table = frame([lacking("level", 400, value, scattered), time]);
        for order in [vec![], vec!["time".into()]] {
            // The wave alone has a deviation of 20/√2.
            assert!(error(&fill_with(table.clone(), |options| options.order = order), value) < 16.0);
        }
    }
}

#[test]
fn the_fills_do_not_depend_on_the_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| cells(&fill(panel())))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_saved_model_looks_across_rows_only_if_told_and_then_within_a_unit() {
    assert!(reloaded(&Plan::default(), &Table::new(panel()).unwrap()).is_independent_of_batch());
    let model = reloaded(&Plan::default(), &table_with(panel(), |options| options.order = vec!["year".into()]));
    assert!(!model.is_independent_of_batch());
    let whole = apply(&model, &Table::new(panel()).unwrap());
    assert!(error(&whole, income) < 0.8);
    let alone = apply(&model, &Table::new(panel().slice(40, 20)).unwrap());
    assert!(!alone.columns()[0].fills.is_empty());
    for fill in &alone.columns()[0].fills {
        let own = whole.columns()[0].fills.iter().find(|own| own.row == 40 + fill.row).unwrap();
        assert!((own.value - fill.value).abs() < 0.01, "{own:?} and {fill:?}");
    }
}

#[test]
fn a_model_of_a_complete_series_fills_the_outages_of_later_rows() {
    let log = |start: usize, is_lost: fn(usize) -> bool| {
        frame([
            lacking("level", 500, |row| wave(start + row) + normal("noise", start + row), is_lost),
            hours(500, |row| (start + row) as i64),
        ])
    };
    let model =
        reloaded(&Plan::default(), &table_with(log(0, |_| false), |options| options.order = vec!["time".into()]));
    let filled = model.apply(&log(1007, |row| row % 100 < 15)).unwrap();
    assert!(error(&filled, |row| wave(1007 + row) + normal("noise", 1007 + row)) < 1.4);
    assert_eq!(notes(&filled, NoteKind::Drift), [""; 0]);
}

#[test]
fn check_finds_a_spike_within_the_range_and_a_stuck_sensor() {
    // Hour 306 is the trough of the wave, and 65 is below its crest.
    let value = |row: usize| match row {
        306 => 65.0,
        _ => {
            ((wave(if (500..520).contains(&row) { 500 } else { row })
                + 0.3 * normal("noise", if (500..520).contains(&row) { 500 } else { row }))
                * 100.0)
                .round()
                / 100.0
        }
    };
    let checked = check(
        &Table::new(frame([gappy("level", 900, 0.0, value), hours(900, |row| row as i64)])).unwrap(),
        &Run::default(),
    )
    .unwrap();
    let rows = |witness| {
        let mut rows = Vec::from_iter(checked.suspects.iter().filter(|it| it.witness == witness).map(|it| it.row - 1));
        rows.sort_unstable();
        rows
    };
    assert_eq!((rows(Witness::Neighbours), rows(Witness::Stuck)), (vec![306], Vec::from_iter(501..520)));
}
