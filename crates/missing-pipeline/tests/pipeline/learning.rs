//! Learning a class: the cross-validation, saved classifiers, and the columns that new rows gain.

use missing_core::{DataFrame, NamedFrom, Run, Series, State, Table, Token, example};
use missing_pipeline::rules::{Classifier, Learner, Settings};
use missing_pipeline::{Classifying, CrossValidation, LearnReport, SavedModel, Validation, learn};
use polars_core::prelude::DataType;

use crate::support::{frame, gappy, mixed, plan, table, table_with, uniform};

fn learner(name: &str) -> Learner {
    Learner::named(name, &Settings::default()).unwrap()
}

fn with_target(frame: DataFrame, target: &str) -> Table {
    table_with(frame, |options| options.target = Some(target.into()))
}

fn validated(table: &Table, method: &str, folds: usize, filling: &str) -> (Validation, LearnReport) {
    let validation = CrossValidation { folds, filling: Some(plan(filling)), ..CrossValidation::default() };
    let report = learn(table, &learner(method), Some(&validation), &Run::default()).unwrap().report;
    (report.validation.clone().unwrap(), report)
}

fn coin(purpose: &str, row: usize) -> bool {
    uniform(purpose, row) < 0.5
}

#[test]
fn noise_is_not_learned_in_any_way() {
    let cell = |row| {
        if uniform("gap", row) < 0.4 { "-".into() } else { format!("v{}", (uniform("value", row) * 150.0) as u32) }
    };
    let columns = [
        Series::new("label".into(), (0..400).map(cell).collect::<Vec<String>>()),
        gappy("x", 400, 0.2, |row| uniform("x", row)),
        gappy("class", 400, 0.0, |row| coin("class", row)),
    ];
    let table = table_with(frame(columns), |options| {
        options.target = Some("class".into());
        options.reading.tokens.push(Token::anywhere("-", State::Concept));
    });
    let (validation, report) = validated(&table, "mlem2", 5, "knn");
    assert!(report.rules.unwrap().uncovered < 40);
    assert_eq!(validation.comparisons.len(), 2);
    assert!(validation.error_rate > 0.42 && validation.comparisons.iter().all(|other| other.error_rate > 0.42));
}

#[test]
fn each_fold_fills_from_its_own_training_rows() {
    let table = with_target(example::frame("x,class\n0,p\n0,p\n0,p\n10,q\n10,q\n10,q\n_,p\n1000,q").unwrap(), "class");
    let (validation, _) = validated(&table, "mlem2", 8, "mean");
    // Only the row with the gap is answered wrongly. When 1000 is held out, the gap becomes 5; the
    // mean of the whole table, 147, would put a `p` on top and cost a second error.
    assert_eq!(validation.comparisons[1].error_rate, 1.0 / 8.0);
}

#[test]
fn gaps_that_tell_the_class_are_best_left_in_place() {
    let is_ill = |row| coin("ill", row);
    let answer = |row| (!is_ill(row)).then_some(if uniform("answer", row) < 0.8 { "yes" } else { "no" });
    let columns =
        [Series::new("answer".into(), (0..200).map(answer).collect::<Vec<_>>()), gappy("ill", 200, 0.0, is_ill)];
    let (validation, _) = validated(&with_target(frame(columns), "ill"), "mia", 4, "mode");
    assert_eq!(validation.error_rate, 0.0);
    let others: Vec<_> = validation.comparisons.iter().map(|other| (other.way, other.verdict)).collect();
    assert_eq!(others, [("deletion", "worse"), ("filling", "worse")]);
}

#[test]
fn the_confusion_matrix_holds_every_row_with_a_class_once() {
    let (validation, report) = validated(&with_target(mixed(150, 0.1), "size"), "c45", 5, "mean");
    let sums: Vec<usize> = validation.confusion.iter().map(|row| row.iter().sum()).collect();
    assert_eq!(sums, report.classes.iter().map(|class| class.rows).collect::<Vec<_>>());
    assert!(report.rows_without_class > 0 && report.rows + report.rows_without_class == 150);
    let right: usize = (0..sums.len()).map(|class| validation.confusion[class][class]).sum();
    assert_eq!(validation.error_rate, (report.rows - right) as f64 / report.rows as f64);
}

#[test]
fn a_comparison_that_cannot_be_made_is_left_out() {
    let holey = with_target(example::frame("a,b,class\n1,_,p\n_,2,q\n1,_,p\n_,2,q").unwrap(), "class");
    for method in Learner::NAMES {
        let (validation, report) = validated(&holey, method, 10, "mean");
        assert_eq!((validation.folds, validation.comparisons.len()), (4, 1));
        assert!(report.notes.iter().any(|note| note.text.starts_with("deletion could not be tried")));
    }
    assert!(validated(&with_target(mixed(30, 0.0), "size"), "cart", 3, "mean").0.comparisons.is_empty());
}

fn classified(classifier: &Classifier, rows: &Table) -> missing_core::Result<DataFrame> {
    let rows = rows.conform(classifier.schema())?;
    rows.revised_frame(&Classifying::new(classifier).batch(&rows, &Run::default())?)
}

#[test]
fn whole_numbers_as_classes_come_back_as_whole_numbers() {
    let training = with_target(example::frame("x,grade\n1,30\n2,30\n8,10\n9,10").unwrap(), "grade");
    let frame = classified(&learner("c45").fit(&training, &Run::default()).unwrap(), &table("x\n7\n0")).unwrap();
    let predicted = frame.column("grade_predicted").unwrap();
    assert_eq!(predicted.dtype(), &DataType::Int64);
    assert_eq!(predicted.i64().unwrap().iter().flatten().collect::<Vec<_>>(), [10, 30]);
}

#[test]
fn a_saved_classifier_is_the_same_and_a_damaged_one_is_refused_or_harmless() {
    let (training, batch) = (with_target(mixed(40, 0.1), "size"), Table::new(mixed(6, 0.4)).unwrap());
    for method in ["mlem2", "c45", "cart", "mia"] {
        let classifier = learner(method).fit(&training, &Run::default()).unwrap();
        let file = SavedModel::Classifier(classifier.clone()).to_bytes().unwrap();
        assert_eq!(SavedModel::from_bytes(&file).unwrap().into_classifier().unwrap(), classifier);
        assert!(SavedModel::from_bytes(&file).unwrap().into_imputer().is_err());

        let payload = crate::support::message_pack(&file);
        let mut refused = 0;
        for (at, byte) in (0..payload.len()).flat_map(|at| [0, 3, 0xFF].map(|byte| (at, byte))) {
            let damaged = [&payload[..at], &[byte], &payload[at + 1..]].concat();
            match SavedModel::from_bytes(&crate::model_files::file_of(&damaged)).and_then(SavedModel::into_classifier) {
                Ok(classifier) => drop(classified(&classifier, &batch)),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > payload.len() / 4);
    }
}
