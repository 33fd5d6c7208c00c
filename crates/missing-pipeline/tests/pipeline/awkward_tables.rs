//! Tables on which a plain reading of the cells gives confident nonsense.

use missing_core::{Bounds, DataFrame, Filled, Imputer, NamedFrom, NoteKind, Role, Run, Series, Table, Trust};
use missing_pipeline::rules::Learner;
use missing_pipeline::{FillReport, Pipeline, Verdict};

use crate::support::{apply, frame, gappy, notes, plan, reloaded, signal, table_with, uniform};

/// A standard normal number, by the Box-Muller transform.
fn normal(purpose: &str, row: usize) -> f64 {
    let angle = std::f64::consts::TAU * uniform(&format!("angle of {purpose}"), row);
    (-2.0 * (1.0 - uniform(purpose, row)).ln()).sqrt() * angle.cos()
}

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
            assert_eq!(table.column(0).stray_values(), [0.0; 0], "shape {at}, {rows} rows");
        }
    }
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
    let holds = |fill: &&missing_core::Fill| matches!(fill.trust, Trust::Corridor { low, high } if (low..=high).contains(&truth(fill.row)));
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
