//! New rows, as a fitted schema sees them.

use missing_core::{Error, Fill, Law, Role, Schema, Source, State, Step, Table, TableOptions, df, example};

use crate::settling::settle;

fn fitted() -> Schema {
    let options = TableOptions { target: Some("secret".into()), ..TableOptions::default() };
    Table::with_options(example::frame("secret,drink,x\nyes,tea,1.5\nno,milk,2").unwrap(), &options)
        .unwrap()
        .schema()
        .for_model()
}

#[test]
fn columns_match_by_name_and_labels_by_text() {
    let batch = example::table("extra,X,drink\n7,_,Milk\n8,3,juice").unwrap().conform(&fitted()).unwrap();
    let drink = batch.column(1);
    assert_eq!((drink.get(0), drink.states()[1], drink.values_with_unseen()[1]), (Some(1.0), State::Unusable, 2.0));
    assert_eq!(batch.column_named("extra").unwrap().role(), Role::Ignored);
    let frame = settle(&batch, 2, vec![Fill::new(0, 1.75, Source::Model)]).frame().unwrap();
    assert_eq!(frame, df!("extra" => [7.0, 8.0], "X" => [1.75, 3.0], "drink" => ["Milk", "juice"]).unwrap());
}

#[test]
fn nan_is_a_gap_in_a_column_that_is_only_carried_through() {
    let batch = df!("drink" => ["tea", "tea"], "x" => [1.0, 2.0], "extra" => [f64::NAN, 7.0]).unwrap();
    assert_eq!(Table::for_schema(&batch, &fitted()).unwrap().column_named("extra").unwrap().gap_rows(), [0]);
}

#[test]
fn an_absent_column_is_named() {
    let refusal = example::table("drink\ntea").unwrap().conform(&fitted()).unwrap_err();
    assert!(matches!(refusal, Error::AbsentColumn { name, .. } if name == "x"));
}

#[test]
fn a_schema_for_a_model_forgets_the_target() {
    let written = format!("{:?}", fitted());
    assert!(written.contains("milk") && !written.contains("secret") && !written.contains("yes"));
}

#[test]
fn a_law_is_undefined_where_an_input_is() {
    let law = Law {
        target: 0,
        steps: vec![Step::Number(10.0), Step::Cell(1), Step::Subtract, Step::Cell(2), Step::Divide],
        text: String::new(),
    };
    let on = |cells: [f64; 3]| law.evaluate(|column| cells[column]);
    assert_eq!([on([0.0, 4.0, 2.0]), on([0.0, 4.0, 0.0]), on([0.0, f64::NAN, 2.0])], [Some(3.0), None, None]);
}
