//! Series, twins and clusters: what is found, and whether the stated figures are those of the real gaps.

use missing_core::{DataFrame, Filled, Imputer, NamedFrom, Run, Series, Table, TableOptions, Trust};
use missing_numeric::rehearsal::{GapMover, Rehearsal};
use missing_pipeline::eval::{Amount, CompareOptions, Hide, Mechanism};
use missing_pipeline::rules::Learner;
use missing_pipeline::{CrossValidation, compare, learn};
use polars_core::prelude::TimeUnit;

use crate::support::{apply, frame, gappy, mixed, normal, plan, reloaded, table_with, uniform};

/// A table, and the true value of each cell of its first column.
struct Case {
    cells: DataFrame,
    truth: Vec<f64>,
}

fn lacking(name: &str, values: &[f64], is_lost: impl Fn(usize) -> bool) -> Series {
    Series::new(name.into(), Vec::from_iter(values.iter().enumerate().map(|(row, &it)| (!is_lost(row)).then_some(it))))
}

/// Rows that each copy one of 400 people, gaps and all. With `own`, each has a number of its own, as after a join.
fn repeated(rows: usize, own: bool) -> Case {
    let person = |row: usize| row % 400;
    let column = |name: &str, share: f64| {
        let values = Vec::from_iter((0..rows).map(|row| normal("shared", person(row)) + normal(name, person(row))));
        (lacking(name, &values, |row| uniform(&format!("gaps of {name}"), person(row)) < share), values)
    };
    let ((first, truth), others) = (column("a", 0.25), ["b", "c", "d"].map(|name| column(name, 0.0).0));
    let own = own.then(|| gappy("amount", rows, 0.0, |row| normal("amount", row)));
    Case { cells: frame([first].into_iter().chain(others).chain(own)), truth }
}

/// A budget for each of 200 schools, of which a quarter have lost it.
fn schools() -> Case {
    let school = |row: usize| row / 8;
    let truth = Vec::from_iter((0..1600).map(|row| (100.0 * normal("budget", school(row))).round() / 10.0));
    let budget = lacking("budget", &truth, |row| uniform("lost", school(row)) < 0.25);
    let score = gappy("score", 1600, 0.0, |row| truth[row] / 10.0 + normal("score", row));
    Case { cells: frame([budget, score, gappy("school", 1600, 0.0, |row| format!("s{}", school(row)))]), truth }
}

/// An hourly level that wanders about its mean, with outages of a day.
fn outages() -> Case {
    let step = |level: &mut f64, row| Some(0.95 * *level + normal("step", row)).inspect(|&next| *level = next);
    let truth: Vec<f64> = (0..3600).scan(0.0, step).collect();
    let time = gappy("time", 3600, 0.0, |row| 1_900_000_000_000 + 3_600_000 * row as i64);
    let level = lacking("level", &truth, |row| uniform("lost", row / 24) < 0.2);
    Case { cells: frame([level, time.into_datetime(TimeUnit::Milliseconds, None)]), truth }
}

impl Case {
    fn table(&self, declare: impl FnOnce(&mut TableOptions)) -> Table {
        table_with(self.cells.clone(), declare)
    }

    /// The stated error over the real one, the real one over the mean's, and the share that the corridors hold.
    fn judge(&self, filled: &Filled) -> (f64, f64, Option<f64>) {
        let fills = &filled.columns()[0].fills;
        let error = |guess: &dyn Fn(usize) -> f64| {
            let squares = fills.iter().enumerate().map(|(at, fill)| (guess(at) - self.truth[fill.row]).powi(2));
            (squares.sum::<f64>() / fills.len() as f64).sqrt()
        };
        let known = filled.source().column(0).known();
        let mean = known.clone().map(|cell| cell.1).sum::<f64>() / known.count() as f64;
        let holds = fills.iter().filter_map(|fill| match fill.trust {
            Trust::Corridor { low, high } => Some(f64::from((low..=high).contains(&self.truth[fill.row]))),
            _ => None,
        });
        let (real, held) = (error(&|at| fills[at].value), holds.reduce(|sum, one| sum + one));
        let stated = filled.summary().columns[0].held_out.unwrap().error;
        (stated / real, real / error(&|_| mean), held.map(|held| held / fills.len() as f64))
    }

    #[track_caller]
    fn assert_honest(&self, what: &str, filled: &Filled) {
        let (claimed, _, held) = self.judge(filled);
        assert!((0.7..1.4).contains(&claimed), "{what}: the stated error is {claimed} of the real one");
        assert!(held.is_none_or(|held| (0.82..0.97).contains(&held)), "{what}: the corridors hold {held:?}");
    }
}

fn all_cases() -> [(&'static str, Case); 4] {
    [
        ("doubled", repeated(800, false)),
        ("joined", repeated(1600, true)),
        ("schools", schools()),
        ("outages", outages()),
    ]
}

#[test]
fn every_method_that_states_an_error_states_that_of_the_real_gaps() {
    for (name, case) in all_cases() {
        // The last two share one way of rehearsing, and are slow.
        for method in ["auto", "linear", "forest", "analogy"].into_iter().take(if name == "doubled" { 4 } else { 2 }) {
            let filled = plan(method).impute(&case.table(|_| {}), &Run::default()).unwrap();
            case.assert_honest(&format!("{method} on {name}"), &filled);
            assert!(method != "auto" || case.judge(&filled).1 < 1.03, "{name}: {:?}", case.judge(&filled));
        }
    }
}

#[test]
fn known_cells_alone_would_flatter() {
    for (name, case) in all_cases() {
        let table = case.table(|options| options.independent = true);
        let filled = plan("auto").impute(&table, &Run::default()).unwrap();
        assert!(filled.summary().structure.is_none() && case.judge(&filled).0 < 0.6, "{name}");
    }
}

#[test]
fn the_figures_hold_within_groups_and_in_a_saved_model() {
    let case = schools();
    for method in ["auto", "mean"] {
        let table = case.table(|options| options.by = vec!["school".into()]);
        case.assert_honest(method, &plan(method).impute(&table, &Run::default()).unwrap());
    }
    let (case, table) = (repeated(800, false), repeated(800, false).table(|_| {}));
    for method in ["auto", "analogy"] {
        case.assert_honest(method, &apply(&reloaded(&plan(method), &table), &table));
    }
}

#[test]
fn a_lone_gap_among_lost_schools_is_still_copied_from_its_school() {
    let Case { mut cells, truth } = schools();
    let is_lost = |row: usize| uniform("lost", row / 8) < 0.25;
    cells.with_column(lacking("budget", &truth, |row| is_lost(row) || uniform("lone", row) < 0.1).into()).unwrap();
    let filled = plan("auto").impute(&Table::new(cells).unwrap(), &Run::default()).unwrap();
    assert!(filled.columns()[0].fills.iter().all(|fill| is_lost(fill.row) || fill.value == truth[fill.row]));
}

#[test]
fn what_is_found_is_said_in_a_line() {
    let line = |cells: DataFrame| Table::new(cells).unwrap().structure().map(ToString::to_string).unwrap_or_default();
    assert_eq!(line(outages().cells), "The rows follow time in steps of 1 h.");
    assert_eq!(line(schools().cells), "The rows belong together, in 200 units by school.");
    assert_eq!(line(repeated(800, false).cells), "The rows repeat, in 400 units that agree in a, b, c and d.");
    let panel = frame([
        gappy("gdp", 600, 0.1, |row| normal("level", row % 30) + 0.02 * (row / 30) as f64),
        gappy("country", 600, 0.0, |row| format!("c{}", row % 30)),
        gappy("year", 600, 0.0, |row| 2000 + row as i32 / 30),
    ]);
    assert_eq!(line(panel), "The rows follow year in steps of 1, in 30 units by country.");
}

#[test]
fn independent_rows_have_no_structure_even_with_a_date_or_a_sorted_number() {
    for rows in (30..1500).step_by(70) {
        let mut cells = mixed(rows, 0.2);
        cells.with_column(gappy("day", rows, 0.0, |row| 20_000 + row as i32).into_date().into()).unwrap();
        cells.insert_column(0, gappy("number", rows, 0.0, |row| 7 * row as i64).into()).unwrap();
        // The made-up shop alternates, which is a pattern in time.
        assert_eq!(Table::new(cells.drop("shop").unwrap()).unwrap().structure(), None, "{rows} rows");
    }
}

#[test]
fn a_declared_time_or_unit_is_used_and_not_filled() {
    let case = outages();
    let by_file = table_with(case.cells.drop("time").unwrap(), |options| options.order = vec![".".into()]);
    assert_eq!(by_file.structure().unwrap().to_string(), "The rows follow the file's order.");
    assert_eq!(Rehearsal::of(&by_file, &Run::default()).columns, [0]);
    let table = case.table(|options| options.order = vec!["time".into()]);
    case.assert_honest("order", &plan("auto").impute(&table, &Run::default()).unwrap());

    let cells = frame([
        Series::new("x".into(), [Some(1), Some(50), None, Some(70)]),
        Series::new("sensor".into(), [1, 2, 1, 2]),
    ]);
    let filled =
        plan("forward").impute(&table_with(cells, |options| options.unit = vec!["sensor".into()]), &Run::default());
    assert_eq!(filled.unwrap().text(2, "x").unwrap(), "1");
}

#[test]
fn moved_gaps_are_known_cells_in_runs_as_long_as_the_real_ones() {
    for (name, case) in all_cases() {
        let table = case.table(|_| {});
        let run_length =
            [("doubled", 2), ("joined", 4), ("schools", 8), ("outages", 24)].map(|it| usize::from(it.0 == name) * it.1);
        for seed in 0..5 {
            let hidden = GapMover::new(&table, &Run::seeded(seed)).round(seed as usize).0.remove(0);
            assert!(hidden.rows.iter().all(|&row| table.column(0).get(row).is_some()), "{name}");
            let (length, expected) =
                (hidden.rows.len() as f64 / hidden.runs as f64, run_length.iter().sum::<usize>() as f64);
            assert!((0.8..1.5).contains(&(length / expected)), "{name}: runs of {length}");
        }
    }
}

#[test]
fn compare_and_hide_take_whole_runs() {
    let (case, run) = (outages(), Run::default());
    let table = case.table(|options| options.order = vec!["time".into()]);
    let options = CompareOptions { repeats: Some(4), ..CompareOptions::default() };
    let comparison = compare(&table, &["interpolate".into()], &options, &run).unwrap();
    let stated = comparison.columns[0].methods.iter().find(|score| score.method == "interpolate").unwrap().error;
    let fills = plan("interpolate").impute(&table, &run).unwrap().columns()[0].fills.clone();
    let real =
        (fills.iter().map(|fill| (fill.value - case.truth[fill.row]).powi(2)).sum::<f64>() / fills.len() as f64).sqrt();
    assert!((0.7..1.4).contains(&(stated / real)), "{stated} for {real}");

    let hide = Hide { mechanism: Mechanism::Alike, amount: Amount::Count(160), driver: None };
    let rows = hide.revise(&schools().table(|_| {}), &run).unwrap().revision.patches.remove(0).rows;
    assert!(rows.len() == 160 && rows.chunk_by(|a, b| a / 8 == b / 8).all(|school| school.len() == 8));
}

#[test]
fn twins_stay_in_one_fold() {
    // The class is a coin toss, so only a twin could tell it.
    let person = |row: usize| row % 150;
    let columns = ["a", "b"].map(|name| gappy(name, 300, 0.0, |row| normal(name, person(row))));
    let class = gappy("class", 300, 0.0, |row| if uniform("coin", person(row)) < 0.5 { "heads" } else { "tails" });
    let error = |independent| {
        let cells = frame(columns.iter().cloned().chain([class.clone()]));
        let table =
            table_with(cells, |options| (options.target, options.independent) = (Some("class".into()), independent));
        let learned = learn(&table, &Learner::default(), Some(&CrossValidation::default()), &Run::default());
        learned.unwrap().report.validation.unwrap().error_rate
    };
    assert!(error(false) > 0.38 && error(true) < 0.15, "{} and {}", error(false), error(true));
}
