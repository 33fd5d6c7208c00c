//! Cells that other tools misread.

use missing_core::{Kind, Revision, State, TableOptions, Token};

use crate::support::*;

fn column(values: &str) -> missing_io::Document {
    let rows: String = values.split('|').enumerate().map(|(row, cell)| format!("r{row},{cell}\n")).collect();
    csv(format!("row,x\n{rows}"))
}

fn seen(values: &str) -> (Kind, String) {
    let document = column(values);
    (kind(document.table(), "x"), cells(document.table(), "x"))
}

#[test]
fn real_words_are_not_gaps_and_are_named() {
    for (values, word) in [("ZA|NA|BW", "NA"), ("male|\"NA\"|female", "NA"), ("Chili|None", "None")] {
        let document = column(values);
        assert_eq!(cells(document.table(), "x"), values.replace('"', ""));
        assert_mentions(&notes(document.table()), &["x: 1 cell", &format!("--na {word}")]);
    }
    assert_eq!(seen("K|Na|Nan|Null").1, "K|Na|Nan|Null");
}

#[test]
fn gap_words_are_not_text() {
    assert_eq!(seen("4.5|NA|n/a|6"), (Kind::Number, "4.5|_|_|6".into()));
    assert_eq!(seen("4.5|\"NA\"|None|-|.|#N/A| |6").1, "4.5|_|_|_|_|_|_|6");
    assert_eq!(seen("male|NA|female").1, "male|_|female");
    assert_eq!(seen("M|NA|F").1, "M|_|F");
    assert_eq!(seen("cat|?|dog").1, "cat|_|dog");
}

#[test]
fn quotes_around_everything_protect_nothing() {
    let document = csv("\"sex\",\"kg\"\n\"male\",\"4\"\n\"NA\",\"NA\"\n\"female\",\"\"\n");
    assert_eq!(content(document.table()), ["sex category: male|_|female", "kg integer: 4|_|_"]);
}

#[test]
fn leading_zeros_make_codes() {
    assert_eq!(seen("00742|30115|"), (Kind::Categorical, "00742|30115|_".into()));
    assert_eq!(seen("0|0.5|10"), (Kind::Number, "0|0.5|10".into()));
    assert_eq!(seen("+4930123456|+4930123457").0, Kind::Categorical);
}

#[test]
fn long_integers_keep_their_last_digit() {
    let document = column("9007199254740993|");
    assert_eq!(cells(document.table(), "x"), "9007199254740993|_");
    for name in ["a.parquet", "a.arrow", "a.xlsx", "a.tsv"] {
        assert_eq!(cells(converted(&document, name).table(), "x"), "9007199254740993|_", "{name}");
    }
    assert_eq!(seen("123456789012345678901234567890|5").1, "123456789012345678901234567890|5");
}

#[test]
fn untouched_cells_keep_their_spelling() {
    let output = filled("a,b,c\n1.50,1e3,TRUE\n,,\n2.50,5,FALSE\n", &[("a", "2"), ("b", "7"), ("c", "true")]);
    assert_eq!(output, "a,b,c\n1.50,1e3,TRUE\n2.00,7,TRUE\n2.50,5,FALSE\n");
}

#[test]
fn an_empty_string_is_a_gap_only_in_text_files() {
    assert_eq!(seen("a|\"\"|b").1, "a|_|b");
    let frame = missing_core::df!("x" => [Some("a"), Some(""), None]).unwrap();
    let document = missing_io::Document::from_table(missing_core::Table::new(frame).unwrap());
    for name in ["a.parquet", "a.arrow"] {
        assert_eq!(cells(converted(&document, name).table(), "x"), "a||_");
    }
}

#[test]
fn nan_is_a_gap_and_infinity_is_kept() {
    let document = column("2|NaN||inf|4");
    assert_eq!(cells(document.table(), "x"), "2|_|_|!|4");
    assert_mentions(&notes(document.table()), &["x: 1 cell kept as written"]);
    assert!(text(&document, &filling(document.table(), &[("x", "3")])).ends_with("r1,3\nr2,3\nr3,inf\nr4,4\n"));
}

#[test]
fn the_last_cell_counts_for_the_type() {
    assert!(seen(&("|".repeat(5000) + "late")).1.ends_with("_|late"));
    for (last, kind, shown) in
        [("7.5", Kind::Number, "7.5"), ("007", Kind::Categorical, "007"), ("oops", Kind::Integer, "!")]
    {
        let (found, cells) = seen(&("12|".repeat(5000) + last));
        assert_eq!((found, cells.rsplit('|').next().unwrap()), (kind, shown));
    }
}

#[test]
fn a_code_is_a_gap_only_when_declared_and_only_in_its_column() {
    let input = "temp,rating,age\n11,99,99\n13,3,40\n-999,4,50\n,5,60\n";
    assert_eq!(cells(csv(input).table(), "temp"), "11|13|-999|_");
    let options = with_tokens([Token::anywhere("-999", State::Lost), Token::in_column("Rating", "99", State::Lost)]);
    assert_eq!(
        content(csv_with(input, &options).table()),
        ["temp integer: 11|13|_|_", "rating integer: _|3|4|5", "age integer: 99|40|50|60"]
    );
}

#[test]
fn declared_tokens_win_over_the_usual_meaning() {
    let tokens = [("?", State::DontCare), ("n.d.", State::Lost), ("-9,9", State::Lost), ("0000-00-00", State::Lost)];
    let options = with_tokens(tokens.map(|(text, state)| Token::anywhere(text, state)));
    let document = csv_with("a;b;d\n1,5;x;2031-03-01\n?;?;0000-00-00\nn.d.;n.d.;?\n-9,9;y;2031-03-02\n", &options);
    assert_eq!(
        content(document.table()),
        ["a number: 1.5|*|_|_", "b category: x|*|_|y", "d date: 2031-03-01|_|*|2031-03-02"]
    );
}

#[test]
fn a_few_words_leave_a_column_numeric() {
    let document = column("0.8|<0.2|1.1|");
    assert_eq!((kind(document.table(), "x"), cells(document.table(), "x")), (Kind::Number, "0.8|!|1.1|_".into()));
    assert_mentions(&notes(document.table()), &["\"<0.2\" in line 3"]);
    assert!(text(&document, &filling(document.table(), &[("x", "0.95")])).ends_with("r1,<0.2\nr2,1.1\nr3,0.95\n"));
    for name in ["a.parquet", "a.xlsx"] {
        assert!(text(&converted(&document, name), &Revision::default()).contains("r1,<0.2\n"), "{name}");
    }
}

#[test]
fn labels_that_look_like_values_stay_labels() {
    let scale = ["2|3|4|5more"; 10].join("|");
    for values in
        ["v0|v1|v2", "y|n|y", "1.2.10|1.2.11|2.0.10", "A/5 21|113803|PC 175|373450|C 23|7|X 1", "May|June", &scale]
    {
        assert_eq!(seen(values), (Kind::Categorical, values.into()));
    }
    let options = TableOptions { categorical: vec!["x".into()], ..TableOptions::default() };
    assert_eq!(cells(csv_with("x\n1\n2\n3\n4\n5\nother\n", &options).table(), "x"), "1|2|3|4|5|other");
}

#[test]
fn odd_names_return_unchanged() {
    let input = "net (€),2nd try,a;b\n1,2,3\n,5,6\n";
    assert_eq!(filled(input, &[("net (€)", "4")]), input.replace("\n,", "\n4,"));
    assert_mentions(
        &refusal("in.csv", "x,y,x\nu,v,w\n1,2,3\n"),
        &["in.csv, line 1", "columns 1 and 3", "\"x\"", "rename"],
    );
}
