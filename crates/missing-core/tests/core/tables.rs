//! Kinds, roles, tokens and labels.

use missing_core::{Error, Kind, NoteKind, Revision, Role, State, Table, TableOptions, Token, df, example};

fn role(lines: &str, name: &str) -> Role {
    example::table(lines).unwrap().column_named(name).unwrap().role()
}

fn numbered(header: &str, rows: usize, cell: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header},x"), |lines, row| format!("{lines}\n{},1", cell(row)))
}

#[test]
fn kinds_follow_the_values() {
    let frame = df!(
        "whole" => [Some(1.0), None, Some(3.0)], "real" => [1.5, 2.0, f64::NAN], "flag" => [true, false, true],
        "word" => ["", "b", "b"], "long" => [Some(9_007_199_254_740_993i64), None, Some(1)],
    );
    let table = Table::new(frame.unwrap()).unwrap();
    let kinds: Vec<Kind> = table.columns().iter().map(|column| column.kind()).collect();
    assert_eq!(kinds, [Kind::Integer, Kind::Number, Kind::Boolean, Kind::Categorical, Kind::Categorical]);
    assert_eq!(table.column(3).levels(), ["", "b"]);
    assert_eq!(table.column(4).levels(), ["9007199254740993", "1"]);
}

#[test]
fn nan_is_a_gap_and_infinity_is_kept_apart() {
    let table =
        Table::new(df!("v" => [Some(2.0), Some(f64::NAN), None, Some(f64::INFINITY), Some(4.0)]).unwrap()).unwrap();
    assert_eq!(table.column(0).states(), [State::Known, State::Lost, State::Lost, State::Unusable, State::Known]);
    assert_eq!(table.column(0).spec().range, Some((2.0, 4.0)));
    assert_eq!((table.notes()[0].kind, table.notes()[0].cells), (NoteKind::SetAside, 1));
}

#[test]
fn identifiers_are_known_by_name_place_or_text() {
    assert_eq!(role("order_id\n501\n502\n_", "order_id"), Role::Identifier);
    assert_eq!(role("customerID\na\nb\nc", "customerID"), Role::Identifier);
    assert_eq!(role(&numbered("Unnamed: 0", 5, |row| row.to_string()), "Unnamed: 0"), Role::Identifier);
    assert_eq!(role(&numbered("note", 20, |row| format!("n{row}")), "note"), Role::Identifier);

    assert_eq!(role(&numbered("note", 19, |row| format!("n{row}")), "note"), Role::Feature);
    assert_eq!(role("shop_id\n1\n1\n2\n2", "shop_id"), Role::Feature);
    assert_eq!(role("acidity\n1\n2\n3", "acidity"), Role::Feature);
    assert_eq!(role("body mass index\n21.5\n30.1\n24.9", "body mass index"), Role::Feature);
    assert_eq!(role("case_count\n1\n2\n3", "case_count"), Role::Feature);
}

#[test]
fn chosen_columns_override_the_identifier_rule() {
    let options = TableOptions { columns: vec!["ID".into()], ..TableOptions::default() };
    let table = Table::with_options(example::frame("id,x\n1,5\n2,6").unwrap(), &options).unwrap();
    assert_eq!([table.column(0).role(), table.column(1).role()], [Role::Feature, Role::Predictor]);
}

#[test]
fn a_wrong_or_twice_used_name_is_refused() {
    let refusal = |options| Table::with_options(example::frame("height,x\n1,5").unwrap(), &options).unwrap_err();
    let unknown = refusal(TableOptions { ignore: vec!["hieght".into()], ..TableOptions::default() });
    assert!(matches!(unknown, Error::UnknownColumn { nearest: Some(name), .. } if name == "height"));
    let twice = refusal(TableOptions { ignore: vec!["x".into()], target: Some("x".into()), ..TableOptions::default() });
    assert!(twice.to_string().contains("both the target and ignored"));
}

#[test]
fn tokens_apply_to_their_own_column() {
    let mut options = TableOptions::default();
    options.reading.tokens = vec![Token::in_column("rating", "99", State::Lost), Token::anywhere("*", State::DontCare)];
    let table = Table::with_options(example::frame("rating,age,fuel\n99,99,*\n3,40,oil").unwrap(), &options).unwrap();
    let first_row: Vec<State> = table.columns().iter().map(|column| column.states()[0]).collect();
    assert_eq!(first_row, [State::Lost, State::Known, State::DontCare]);
    assert_eq!(table.column(2).levels(), ["oil"]);
}

#[test]
fn letter_case_joins_words_but_not_codes() {
    let levels = |cells: &[&str]| Table::new(df!("c" => cells).unwrap()).unwrap().column(0).levels().to_vec();
    assert_eq!(levels(&["MALE", "female", "male", "male ", "male"]), ["male", "female"]);
    assert_eq!(levels(&["mW", "MW"]), ["mW", "MW"]);
    assert_eq!(levels(&["AaBb", "aabb"]), ["AaBb", "aabb"]);
}

#[test]
fn an_accent_is_the_same_whether_joined_to_its_letter_or_not() {
    let table =
        Table::new(df!("Re\u{301}gion" => ["Zürich", "Zu\u{308}rich", "ZÜRICH", "Zürich", "Zurich"]).unwrap()).unwrap();
    assert_eq!(table.column_named("Région").unwrap().levels(), ["Zürich", "Zurich"]);
    let new_rows = Table::for_schema(&df!("Région" => ["Zurich", "Zu\u{308}rich"]).unwrap(), &table.schema()).unwrap();
    assert_eq!(new_rows.column(0).values(), [1.0, 0.0]);
}

#[test]
fn a_training_part_knows_nothing_of_the_other_rows() {
    let table = example::table("x,c\n900,far\n1,near\n3,near").unwrap();
    let part = table.take(&[1, 2]).unwrap();
    assert_eq!((part.column(0).spec().range, part.column(1).levels()), (Some((1.0, 3.0)), &["near".to_owned()][..]));
    assert_eq!(table.subset(&[1, 2]).unwrap().column(0).spec().range, Some((1.0, 900.0)));
    assert!(table.revise(&Revision::keeping(vec![3])).is_err());
}
