//! What a program gets from `Pipeline`, and the errors that it can match.

use missing_pipeline::{
    Bounds, DataFrame, Error, Imputer, Method, MethodOptions, Pipeline, Plan, PoolOptions, Run, Table, TableOptions, df,
};

use crate::support::{frame, gappy, mixed, uniform};

const BOUNDED: &str = "method = 'mean'\n[columns.x]\nbounds = [0, 2]";

#[test]
fn the_bounds_of_a_plan_cannot_be_lost() {
    let (plan, cells) = (Plan::from_toml(BOUNDED, None).unwrap(), df!("x" => [Some(4), Some(6), None]).unwrap());
    let refusal = plan.impute(&Table::new(cells.clone()).unwrap(), &Run::default()).unwrap_err();
    assert!(matches!(refusal, Error::Plan { .. }), "{refusal}");
    assert_eq!(Pipeline { plan, ..Pipeline::default() }.fill(cells).unwrap().text(2, "x").unwrap(), "2");
}

#[test]
fn errors_say_their_kind() {
    let knn = |name, value| Method::named("knn", &MethodOptions::default().with(name, value)).unwrap_err();
    assert!(matches!(Pipeline::method("maen"), Err(Error::UnknownMethod { name, .. }) if name == "maen"));
    assert!(matches!(knn("donors", 3), Error::UnknownOption { name, .. } if name == "donors"));
    assert!(matches!(knn("neighbors", 0), Error::Parameter { name, .. } if name == "neighbors"));
    let pool = |formula: &str| Pipeline::default().pool(mixed(60, 0.1), formula).unwrap_err();
    assert!(matches!(pool("weight ~ + +"), Error::Formula { .. }));
    assert!(matches!(pool("size ~ length"), Error::UnsuitableColumn { name, .. } if name == "size"));
    let cause = Plan::from_toml("\nmethod = 'nothing'", None).unwrap_err();
    assert!(
        matches!(cause, Error::Plan { place, cause } if place == "line 2" && matches!(*cause, Error::UnknownMethod { .. }))
    );
}

/// In one arm y rises with x by 2, in the other it falls by 2. Two in five of `y` are lost.
fn trial() -> DataFrame {
    let y = |row: usize| [2.0, -2.0][row % 2] * uniform("x", row) + 0.1 * uniform("noise", row);
    frame([
        gappy("arm", 400, 0.0, |row| ["a", "b"][row % 2]),
        gappy("x", 400, 0.0, |row| uniform("x", row)),
        gappy("y", 400, 0.4, y),
    ])
}

fn estimate(pipeline: &Pipeline, options: impl Into<PoolOptions>, term: &str) -> f64 {
    let report = pipeline.pool(trial(), options).unwrap();
    report.terms.iter().find(|own| own.term == term).unwrap().pooled.result.estimate
}

#[test]
fn pool_draws_within_groups_that_are_in_its_formula() {
    let by_arm = TableOptions { by: vec!["arm".into()], ..TableOptions::default() };
    let pipeline = Pipeline { options: by_arm, ..Pipeline::default() };
    assert!((estimate(&pipeline, "y ~ x * arm", "x:arm[b]") + 4.0).abs() < 0.05);
    // Draws that ignore the arms would give y a spread of 1.2 in each; within them it is 0.03.
    let between = |pipeline: &Pipeline| pipeline.pool(trial(), "y ~ x").unwrap().terms[1].pooled.between;
    assert!(between(&pipeline) < between(&Pipeline::default()) / 20.0);
}

#[test]
fn pool_keeps_its_draws_within_bounds_also_after_a_shift() {
    let bounds = vec![Bounds { column: "y".into(), low: Some("-0.5".into()), high: Some("0.25".into()) }];
    let pipeline = Pipeline { options: TableOptions { bounds, ..TableOptions::default() }, ..Pipeline::default() };
    for shifts in [Vec::new(), vec![("y".into(), 0.4)]] {
        let report = pipeline.pool(trial(), PoolOptions { shifts, .."y ~ x".into() }).unwrap();
        let draws = report.drawn[0].draws.concat();
        assert!(draws.len() > 500 && draws.iter().all(|draw| (-0.5..=0.25).contains(draw)));
    }
}

#[test]
fn pool_draws_a_column_by_its_own_method() {
    let planned = |text| Pipeline { plan: Plan::from_toml(text, None).unwrap(), ..Pipeline::default() };
    let slope = |pipeline: &Pipeline| estimate(pipeline, "y ~ x * arm", "x");
    assert_eq!(slope(&planned("[columns]\ny = 'norm'")), slope(&Pipeline::method("norm").unwrap()));
    // Blind draws carry no slope, so it falls to the share of known cells.
    assert!((slope(&planned("[columns]\ny = 'hot-deck'")) - 0.6 * 2.0).abs() < 0.25);
    assert!(matches!(planned("[columns]\ny = 'mean'").pool(trial(), "y ~ x"), Err(Error::Plan { .. })));
}
