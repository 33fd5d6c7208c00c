//! One seed gives one result.

use missing_core::{Error, Imputer, Run, Table};
use missing_pipeline::SavedModel;

use crate::support::{apply, cells, for_each_method, mixed, table_with};

#[test]
fn one_two_and_sixteen_threads_give_the_same_fills_and_model_file() {
    let tables =
        [table_with(mixed(200, 0.15), |_| {}), table_with(mixed(30, 0.15), |options| options.by = vec!["shop".into()])];
    let pools = [1, 2, 16].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for_each_method(|_, plan| {
        for table in &tables {
            let outcome = || {
                let (model, filled) = plan.learn_and_impute(table, &Run::seeded(3)).unwrap();
                let applied = apply(&model, table).columns().to_vec();
                let file = SavedModel::Imputer(model).to_bytes().unwrap();
                (filled.columns().to_vec(), filled.summary().clone(), applied, file)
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
        let (_, filled) = plan.learn_and_impute(&table, &Run::default()).unwrap();
        assert_eq!(cells(&plan.impute(&table, &Run::default()).unwrap()), cells(&filled));
    });
}

#[test]
fn random_draws_differ_between_seeds_and_a_model_keeps_its_own() {
    let table = Table::new(mixed(100, 0.15)).unwrap();
    for_each_method(|_, plan| {
        if plan.traits().draws_at_random {
            let [first, second] = [1, 2].map(|seed| plan.learn_and_impute(&table, &Run::seeded(seed)).unwrap());
            assert_ne!(cells(&first.1), cells(&second.1));
            let model = first.0;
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
