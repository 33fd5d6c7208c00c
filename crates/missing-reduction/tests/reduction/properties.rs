use missing_core::{Imputer, LawFinder, Run, Table, example};
use missing_reduction::{Analogy, ExactLaws, Reduction, Settings, alpha_step, check, laws, width_text};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Damage, Law, damaged, first_only, laws_of, regularity, terms_of, with_gaps};

/// Small tables of gaps, ties and values at the limits of a float.
fn awkward_table() -> impl Strategy<Value = Table> {
    let extremes = prop::sample::select(vec![f64::NAN, f64::NAN, 0.0, 1e308, -1e308, 1e154, 1e-308, f64::INFINITY]);
    let cell = prop_oneof![4 => (-3..4).prop_map(f64::from), 3 => -1e3..1e3, 2 => extremes];
    let columns =
        (0..45usize).prop_flat_map(move |rows| prop::collection::vec(prop::collection::vec(cell.clone(), rows), 1..4));
    columns.prop_map(|columns| {
        example::numbers(columns.into_iter().enumerate().map(|(at, cells)| (format!("c{at}"), cells))).unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_slope_beats_the_alpha_step(rows in prop::collection::vec((-20..20i32, prop::sample::select(vec![-4.0, -1.0, 0.0, 0.5, 2.0])), 0..30)) {
        let (residuals, term): (Vec<f64>, Vec<f64>) = rows.into_iter().map(|(residual, value)| (f64::from(residual), value)).unzip();
        let inside = |slope: f64| residuals.iter().zip(&term).filter(|&(residual, value)| (residual - slope * value).abs() <= 2.0).count();
        let step = alpha_step(&residuals, &term, 2.0);
        prop_assert_eq!(inside(step.slope), step.inside);
        prop_assert_eq!((-200..200).map(|quarters| inside(f64::from(quarters) / 4.0)).max(), Some(step.inside));
    }

    #[test]
    fn a_shown_corridor_is_never_narrower(width in 1e-9..1e9f64) {
        let shown: f64 = width_text(width).parse().unwrap();
        prop_assert!(shown >= width && shown < 1.02 * width);
    }

    #[test]
    fn awkward_tables_give_sound_results(table in awkward_table(), classic: bool, split: bool) {
        let (run, settings) = (Run::default(), Settings { classic, split, ..Settings::default() });
        let has_values = table.columns().iter().any(|column| column.known().next().is_some());
        prop_assert_eq!(laws(&table, &settings, &run).is_ok(), has_values);
        prop_assert!(ExactLaws.find(&table, &run).unwrap().iter().all(|law| law.fits(&table.schema())));
        prop_assert!(check(&table, None, &run).unwrap().suspects.iter().all(|suspect| suspect.score > 1.0 && suspect.score.is_finite()));
        let fillable: usize = table.columns().iter().filter(|column| column.known().next().is_some()).map(|column| column.gap_count()).sum();
        prop_assert_eq!(Reduction { settings, anyway: true, ..Reduction::default() }.impute(&table, &run).unwrap().summary().filled(), fillable);
        prop_assert_eq!(Analogy::default().impute(&table, &run).unwrap().summary().filled(), fillable);
    }
}

#[test]
fn units_change_no_term() {
    let table = Law::C.table(200, 0);
    for unit in [1e-12, 1e12] {
        let scaled = table
            .columns()
            .iter()
            .map(|column| (column.name(), column.values().iter().map(|value| value * unit).collect()));
        let found = regularity(&example::numbers(scaled).unwrap(), &Settings::default());
        assert_eq!(terms_of(&found), Law::C.terms(), "unit {unit}");
    }
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let table = with_gaps(&damaged(&Law::B.table(600, 0), &[0, 1], Damage::Moved, 0.01, 0).0, 0.1, 1);
    let on = |threads: usize| {
        let (pool, run) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), Run::default());
        pool.install(|| {
            (laws_of(&first_only(&table)), check(&table, None, &run).unwrap(), ExactLaws.find(&table, &run).unwrap())
        })
    };
    assert_eq!(on(1), on(5));
}
