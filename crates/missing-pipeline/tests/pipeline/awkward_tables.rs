//! Tables on which a plain reading of the cells gives confident nonsense.

use missing_core::{Bounds, DataFrame, Fill, Filled, Imputer, NamedFrom, NoteKind, Role, Run, Series, Table, Trust};
use missing_pipeline::rules::Learner;
use missing_pipeline::{FillReport, Pipeline, Verdict};

use crate::support::{
    apply, frame, gappy, message_pack, mixed, normal, notes, plan, reloaded, signal, table_with, uniform,
};

fn fill(method: &str, cells: DataFrame) -> Filled {
    plan(method).impute(&Table::new(cells).unwrap(), &Run::default()).unwrap()
}

fn fills(filled: &Filled, column: usize) -> Vec<(usize, f64)> {
    let own = filled.columns().iter().find(|fills| fills.column == column).unwrap();
    own.fills.iter().map(|fill| (fill.row, fill.value)).collect()
}

fn error(fills: &[(usize, f64)], truth: impl Fn(usize) -> f64) -> f64 {
    (fills.iter().map(|&(row, value)| (value - truth(row)).powi(2)).sum::<f64>() / fills.len() as f64).sqrt()
}

/// Two related columns, in which `odd` stands in the first column of every `step`-th row from the seventh.
fn with_odd_cells(odd: f64, step: usize) -> DataFrame {
    let cell = |name: &str, row| (signal(name, row) * 1000.0).round();
    let first = |row: usize| if row % step == 7 { Some(odd) } else { (!row.is_multiple_of(5)).then(|| cell("a", row)) };
    frame([
        Series::new("a".into(), (0..300).map(first).collect::<Vec<_>>()),
        gappy("b", 300, 0.1, |row| cell("b", row)),
    ])
}

#[test]
fn stray_values_teach_no_more_than_infinity_and_are_named() {
    for (stray, step, cells) in [(999_999.0, 300, 1), (-200.0, 10, 30), (9999.0, 50, 6)] {
        for method in ["auto", "mean", "knn", "forest", "pmm"] {
            let (filled, unusable) =
                (fill(method, with_odd_cells(stray, step)), fill(method, with_odd_cells(f64::INFINITY, step)));
            assert_eq!(
                [fills(&filled, 0), fills(&filled, 1)],
                [fills(&unusable, 0), fills(&unusable, 1)],
                "{method}, {stray}"
            );
            assert_eq!(filled.frame().unwrap()["a"].f64().unwrap().get(7), Some(stray));
            let said = notes(&filled, NoteKind::SetAside).join("\n");
            assert!(
                said.starts_with(&format!("a: {cells} cell")) && said.contains(&format!(": {stray}, far")),
                "{said}"
            );
        }
    }
}

#[test]
fn a_saved_model_and_a_pooled_regression_set_strays_aside() {
    let [stray, unusable] = [-200.0, f64::INFINITY].map(|odd| Table::new(with_odd_cells(odd, 10)).unwrap());
    let model = reloaded(&plan("linear"), &stray);
    let batch = apply(&model, &stray.take(&(0..150).collect::<Vec<_>>()).unwrap());
    assert!(notes(&batch, NoteKind::SetAside)[0].starts_with("a: 15 cells kept as written"));
    assert_eq!(fills(&apply(&model, &stray), 1), fills(&apply(&model, &unusable), 1));
    let [pooled, expected] = [stray, unusable].map(|it| Pipeline::default().pool(it.frame().clone(), "b ~ a").unwrap());
    assert_eq!(pooled.terms, expected.terms);
    assert!(pooled.notes.iter().any(|note| note.text.contains("-200, far")));
}

#[test]
fn bounds_that_hold_a_far_value_keep_it_in_use() {
    let strays = |high: Option<&str>| {
        let bounds = vec![Bounds { column: "a".into(), low: Some("0".into()), high: high.map(Into::into) }];
        table_with(with_odd_cells(999_999.0, 300), |options| options.bounds = bounds).column(0).stray_values()
    };
    assert_eq!([strays(Some("1e6")), strays(Some("2000")), strays(None)], [vec![], vec![999_999.0], vec![999_999.0]]);
}

#[test]
fn long_tails_zeros_and_small_negatives_are_no_strays() {
    let mut flagged = [0; 5];
    for trial in 0..100 {
        let (name, rows) = (format!("trial {trial}"), 30 + 20 * trial);
        let shapes: [&dyn Fn(usize) -> f64; 5] = [
            &|row| (2.5 * normal(&name, row)).exp(),
            &|row| uniform(&name, row).recip().round(),
            &|row| normal(&name, row) / normal("divisor", row + rows),
            &|row| if row % 3 == 0 { 0.0 } else { (500.0 + 100.0 * uniform(&name, row)).round() },
            &|row| (30.0 * uniform(&name, row)).round() - 1.0,
        ];
        for (at, shape) in shapes.into_iter().enumerate() {
            let table = Table::new(frame([gappy("x", rows, 0.0, shape)])).unwrap();
            flagged[at] += table.column(0).stray_values().len();
        }
    }
    // A tail without a mean can put one value anywhere.
    assert!(matches!(flagged, [0, 0..=2, 0..=2, 0, 0]), "{flagged:?}");
}

#[test]
fn a_column_that_one_row_in_a_hundred_knows_gets_its_whole_slope() {
    let truth = |row| 12.0 * normal("x", row) + normal("noise", row);
    for method in ["linear", "auto"] {
        let columns = [gappy("y", 20_000, 0.99, truth), gappy("x", 20_000, 0.0, |row| normal("x", row))];
        let filled = fill(method, frame(columns));
        // Fills stay within the known values, which 200 of 20,000 do not span.
        let inner: Vec<_> = fills(&filled, 0).into_iter().filter(|fill| normal("x", fill.0).abs() < 2.0).collect();
        let (real, stated) = (error(&inner, truth), filled.summary().columns[0].held_out.unwrap().error);
        assert!(real < 1.1 && (0.85..1.2).contains(&stated), "{method}: {real}, stated as {stated}");
    }
}

#[test]
fn a_sample_keeps_rare_labels_and_is_announced() {
    const ROWS: usize = 400_000;
    let site = |row: usize| if row < 300 { 3 + row / 30 } else { row % 3 };
    let truth = |row| 5.0 * site(row) as f64 + normal("noise", row);
    let cells = (0..ROWS).map(|row| (row >= 300 || row % 5 > 0).then(|| truth(row))).collect::<Vec<_>>();
    let filled = fill(
        "auto",
        frame([Series::new("y".into(), cells), gappy("site", ROWS, 0.0, |row| format!("site {}", site(row)))]),
    );
    let holds =
        |fill: &&Fill| matches!(fill.trust, Trust::Corridor { low, high } if (low..=high).contains(&truth(fill.row)));
    let (real, held) = (error(&fills(&filled, 0), truth), filled.columns()[0].fills.iter().filter(holds).count());
    // The noise is 1, and sites lie 5 apart.
    assert!(real < 2.0 && held >= 48, "error {real}, and {held} of 60 held");
    assert_eq!(notes(&filled, NoteKind::Sampled).len(), 1);
}

#[test]
fn a_looked_up_value_is_an_exact_copy() {
    let article = |row: usize| row % 150;
    let price = |row| ((10.0 * uniform("price", article(row))).exp() * 100.0).round() / 100.0;
    let columns = [gappy("price", 1500, 0.15, price), gappy("article", 1500, 0.0, |row| format!("a{}", article(row)))];
    let table = Table::new(frame(columns)).unwrap();
    for filled in [fill("auto", table.frame().clone()), apply(&reloaded(&plan("auto"), &table), &table)] {
        let wrong: Vec<_> = fills(&filled, 0).into_iter().filter(|fill| fill.1 != price(fill.0)).collect();
        assert_eq!(wrong, []);
    }
}

#[test]
fn text_about_single_rows_is_left_alone_though_some_of_it_recurs() {
    let role =
        |text: &dyn Fn(usize) -> String| Table::new(frame([gappy("text", 400, 0.1, text)])).unwrap().column(0).role();
    assert_eq!(role(&|row| format!("{} Mill Lane", row.min(390))), Role::Identifier);
    assert_eq!(role(&|row| format!("person{}@example.org", row / 4)), Role::Identifier);
    assert_eq!(
        role(&|row| if row % 8 == 0 { format!("came {row} days late") } else { "none".into() }),
        Role::Identifier
    );
    assert_eq!(role(&|row| format!("Town on the river {}", row % 100)), Role::Feature);
}

#[test]
fn fills_that_are_mostly_extrapolated_get_no_verdict() {
    let verdict = |is_known: &dyn Fn(usize) -> bool| {
        let y: Vec<_> = (0..300).map(|row| is_known(row).then(|| row as f64 + 9.0 * normal("y", row))).collect();
        let filled = fill("auto", frame([Series::new("y".into(), y), gappy("x", 300, 0.0, |row| row as f64)]));
        FillReport::from(filled.summary().clone()).columns[0].verdict
    };
    assert_eq!([verdict(&|row| row % 2 == 0), verdict(&|row| row < 150)], [Some(Verdict::MuchBetter), None]);
}

#[test]
fn errors_follow_the_scale_of_a_column_however_large_or_small() {
    for method in ["auto", "linear", "mean"] {
        let stated = |scale: f64| {
            let y = gappy("y", 300, 0.1, |row| scale * (2.0 * normal("x", row) + normal("noise", row)));
            let filled = fill(method, frame([y, gappy("x", 300, 0.0, |row| normal("x", row))]));
            filled.summary().columns[0].held_out.unwrap().error / scale
        };
        for scale in [1e200, 1e-200] {
            assert!((stated(scale) / stated(1.0) - 1.0).abs() < 0.05, "{method} at {scale}: {}", stated(scale));
        }
    }
}

#[test]
fn rows_without_any_value_give_no_rule_that_holds_for_all() {
    let class = |row: usize| row % 2;
    let rows = |name: &'static str, from: usize| {
        gappy(name, 600, 0.12, move |row| normal(name, from + row) + 3.0 * class(row) as f64)
    };
    let table = |from| {
        let cells = frame([rows("a", from), rows("b", from), gappy("c", 600, 0.0, |row| ["no", "yes"][class(row)])]);
        table_with(cells, |options| options.target = Some("c".into()))
    };
    let wrong = |name: &str| {
        let classifier = Learner::named(name, &Default::default()).unwrap().fit(&table(0), &Run::default()).unwrap();
        let answers = classifier.classify(&table(600), &Run::default()).unwrap();
        answers.iter().enumerate().filter(|(row, answer)| answer.class != class(*row)).count()
    };
    assert!(wrong("mlem2") <= wrong("cart") + 18, "{} of 600 wrong, against {}", wrong("mlem2"), wrong("cart"));
}

#[test]
fn a_foreign_key_helps_to_fill_but_is_neither_filled_nor_saved() {
    let (customer, age) = (|row: usize| row % 80, |row: usize| (20.0 + 60.0 * uniform("age", row % 80)).round());
    let cells = frame([
        gappy("customer_id", 800, 0.02, |row| format!("client-{}", customer(row))),
        gappy("age", 800, 0.1, age),
        gappy("amount", 800, 0.0, |row| signal("amount", row)),
    ]);
    let (model, filled) = plan("auto").learn_and_impute(&Table::new(cells).unwrap(), &Run::default()).unwrap();
    assert_eq!((filled.summary().columns[0].role, filled.summary().columns[0].filled), (Role::Key, 0));
    let keyed = fills(&filled, 1).into_iter().filter(|fill| filled.source().column(0).get(fill.0).is_some());
    assert!(keyed.into_iter().all(|(row, value)| value == age(row)));
    assert!(!message_pack(&model.to_bytes().unwrap()).windows(7).any(|bytes| bytes == b"client-"));
}

#[test]
fn rows_of_very_different_scales_are_filled_on_their_own() {
    let size = |row: usize| [2.0, 3e7, 40.0][row % 3] * (1.5 * normal("size", row)).exp();
    let truth = move |name: &str, row: usize| size(row) * (1.0 + 0.05 * normal(name, row));
    let years = ["2001", "2002", "2003"].map(|name| gappy(name, 450, 0.1, |row| truth(name, row)));
    let cells =
        frame(years.into_iter().chain([gappy("indicator", 450, 0.0, |row| ["growth", "people", "age"][row % 3])]));
    let table = Table::new(cells.clone()).unwrap();
    let drawn = Pipeline::default().copies(cells.clone(), 2).unwrap().copies.remove(0);
    for filled in
        [fill("auto", cells.clone()), fill("linear", cells), apply(&reloaded(&plan("auto"), &table), &table), drawn]
    {
        let largest = |kind: usize| (kind..450).step_by(3).map(|row| truth("2001", row)).fold(0.0, f64::max);
        assert!(fills(&filled, 0).iter().all(|&(row, value)| value > 0.0 && value <= largest(row % 3)));
    }
}

#[test]
fn a_skewed_column_gets_its_relative_error_and_is_not_nearly_exact_by_its_large_values() {
    let x = |row| (3.0 * normal("x", row)).exp();
    let y = gappy("y", 600, 0.1, |row| x(row) + 0.4 * normal("noise", row).exp());
    let report = FillReport::from(fill("linear", frame([y, gappy("x", 600, 0.0, x)])).summary().clone());
    let held_out = report.columns[0].summary.held_out.unwrap();
    assert!(held_out.error < 0.01 * held_out.baseline && held_out.relative_error.unwrap() > 0.05, "{held_out:?}");
    assert_eq!(report.columns[0].verdict, Some(Verdict::MuchBetter));
    assert_eq!(fill("linear", mixed(200, 0.1)).summary().columns[0].held_out.unwrap().relative_error, None);
}

#[test]
fn corridors_hold_on_small_tables_with_long_tails() {
    let (mut held, mut all) = (0, 0);
    for trial in 0..60 {
        let truth = |column: usize, row: usize| {
            (0.9 * normal("shared", 50 * trial + row) + 0.7 * normal(&format!("own {column}"), 50 * trial + row)).exp()
        };
        let columns = (0..4).map(|at| gappy(&format!("c{trial}{at}"), 45, 0.2, |row| truth(at, row)));
        for fills in fill("auto", frame(columns)).columns() {
            let holds = |fill: &Fill| match fill.trust {
                Trust::Corridor { low, high } => Some((low..=high).contains(&truth(fills.column, fill.row))),
                _ => None,
            };
            fills.fills.iter().filter_map(holds).for_each(|holds| (held, all) = (held + usize::from(holds), all + 1));
        }
    }
    assert!((0.88..0.95).contains(&(held as f64 / all as f64)), "{held} of {all}");
}
