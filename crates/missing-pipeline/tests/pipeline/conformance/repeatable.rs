//! One seed gives one result.

use missing_core::{Error, Imputer, Run, Table};
use missing_pipeline::SavedModel;

use crate::support::{apply, cells, for_each_method, mixed, table_with};

#[test]
fn one_two_and_sixteen_threads_give_the_same_fills_and_model_file() {
    let tables =
        [table_with(mixed(200, 0.15), |_| {}), table_with(mixed(30, 0.15), |options| options.by = Some("shop".into()))];
    let pools = [1, 2, 16].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for_each_method(|_, plan| {
        for table in &tables {
            let outcome = || {
                let imputed = plan.run(table, &Run::seeded(3), true).unwrap();
                let model = imputed.model.unwrap();
                let applied = apply(&model, table).columns().to_vec();
                let file = SavedModel::Imputer(model).to_bytes().unwrap();
                (imputed.filled.columns().to_vec(), imputed.filled.summary().clone(), applied, file)
            };
            let [one, two, sixteen] = pools.each_ref().map(|pool| pool.install(outcome));
            assert!(one == two && one == sixteen);
        }
    });
}

#[test]
fn keeping_the_model_changes_no_fill() {
    let mut frame = mixed(100, 0.15);
    frame.with_column(mixed(100, 0.0).column("length").unwrap().clone()).unwrap();
    let table = Table::new(frame).unwrap();
    for_each_method(|_, plan| {
        let [without, with] = [false, true].map(|keep| plan.run(&table, &Run::default(), keep).unwrap());
        assert_eq!(cells(&without.filled), cells(&with.filled));
        assert!(without.model.is_none() && with.model.is_some());
    });
}

#[test]
fn random_draws_differ_between_seeds_and_a_model_keeps_its_own() {
    let table = Table::new(mixed(100, 0.15)).unwrap();
    for_each_method(|_, plan| {
        if plan.traits().draws_at_random {
            let [first, second] = [1, 2].map(|seed| plan.run(&table, &Run::seeded(seed), true).unwrap());
            assert_ne!(cells(&first.filled), cells(&second.filled));
            let model = first.model.unwrap();
            assert_eq!(cells(&model.fill(&table, &Run::seeded(9)).unwrap()), cells(&apply(&model, &table)));
            assert_ne!(cells(&apply(&model.clone().with_seed(9), &table)), cells(&apply(&model, &table)));
        }
    });
}

#[test]
fn a_method_that_reports_progress_stops_when_it_is_cancelled() {
    let table = Table::new(mixed(100, 0.15)).unwrap();
    for_each_method(|_, plan| {
        let (heard, reports) = std::sync::mpsc::channel();
        let result = plan.impute(&table, &Run::default().with_progress(move |_| heard.send(()).is_err()));
        assert_eq!(matches!(result, Err(Error::Cancelled)), reports.try_recv().is_ok());
    });
}
