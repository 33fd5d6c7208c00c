//! Which lines are the header, the rows, and neither.

use missing_io::{Header, ReadOptions};

use crate::support::*;

const NAMES: &str = "town,kg,n\n";
const ROWS: &str = "Bonn,1.5,3\nUlm,,4\nHof,2.5,5\n";

#[test]
fn lines_around_the_table_are_kept_and_named() {
    let clean = content(csv(format!("{NAMES}{ROWS}")).table());
    let cases = [
        ("Harvest 2031\n\n", "", "", "line 3"),
        ("Harvest 2031,,\n,,\n", "", "", "line 3"),
        ("Harvest, by town\n", "", "", "line 2"),
        ("# Exported: 2031-03-01\n# Source: a, b, c, d\n", "", "", "line 3"),
        ("Source,Office,\n\nUpdated,2031-03-01,\n\n", "", "", "line 5"),
        ("Place,Harvest,\n", "", "", "line 2"),
        ("Place,Harvest,Harvest\n", "", "", "line 2"),
        ("```csv\n", "", "```\n", "remark"),
        ("", ",kg,pieces\n", "", "units"),
        ("", ",-,-\n", "", "units"),
        ("", "", "Total,4.0,12\n", "totals"),
        ("", "", "\nPreliminary figures\nSource: office\n", "remark"),
        ("", "", ",,\nSource: office,,\n", "remark"),
        ("", "", ",,\n,,\n", "nothing but separators"),
    ];
    for (above, units, below, note) in cases {
        let input = format!("{above}{NAMES}{units}{ROWS}{below}");
        let document = csv(&input);
        assert_eq!(content(document.table()), clean, "{input}");
        assert_mentions(&notes(document.table()), &[note]);
        assert_eq!(filled(&input, &[("kg", "2")]), input.replace("Ulm,,", "Ulm,2.0,"));
    }
}

#[test]
fn rows_that_resemble_such_lines_stay_rows() {
    let cases = [
        ("a,b,c\n1,,\n2,3,4\n", 2),
        ("a,b,c\nx,,\ny,u,v\nz,w,t\n", 3),
        ("a,b\n\nx,y\nz,w\n", 2),
        (",b,c\n\nx,y,z\nu,v,w\n", 2),
        ("a,b\n<0.2,<0.5\n1,2\n3,4\n", 3),
        ("a,b\nunknown,n/a\n1,2\n3,4\n", 3),
        ("sex,n\nm,1\nTotal,1\nf,2\nTotal,2\n", 4),
        ("a,b\n1,2\n,\n3,4\n", 3),
        ("a,b,c\nx,1,2\n,,\ny,,\n", 3),
        ("a,b\n1,2\n\"\",\n", 2),
        ("a,b\n", 0),
    ];
    for (input, height) in cases {
        let document = csv(input);
        assert_eq!(
            (document.table().height(), document.table().column(1).name() != "column_2"),
            (height, true),
            "{input}"
        );
    }
}

#[test]
fn in_a_lone_column_a_blank_line_is_a_gap() {
    assert_eq!(filled("v\n3\n\n5\n\n", &[("v", "4")]), "v\n3\n4\n5\n4\n");
    assert_eq!(cells(csv("v\n3\n\"\"\n5").table(), "v"), "3|_|5");
    assert_eq!(filled("v\n3,5\n\n5\n", &[("v", "4.25")]), "v\n3,5\n4,25\n5\n");
    assert_eq!(cells(csv("tags\na;b\nc\nd\n").table(), "tags"), "a;b|c|d");
}

#[test]
fn columns_between_spaces_are_pointed_out() {
    assert_mentions(&notes(csv("town kg\nUlm 1.5\nHof NA 2\n").table()), &["--delimiter space"]);
    let options = ReadOptions { delimiter: Some(' '), ..ReadOptions::default() };
    let document = try_read("in.txt", "town kg\n\"Bad Ems\" 1.5\nHof NA\n", &options).unwrap();
    assert_eq!(content(document.table()), ["town category: Bad Ems|Hof", "kg number: 1.5|_"]);
}

#[test]
fn a_file_without_a_header_loses_no_row() {
    let document = csv("5.1,,setosa\n4.9,3.0,setosa\n");
    assert_eq!(
        content(document.table()),
        ["column_1 number: 5.1|4.9", "column_2 integer: _|3", "column_3 category: setosa|setosa"]
    );
    assert_mentions(&notes(document.table()), &["--header 1"]);
    assert_eq!(csv("y,n,y\nn,n,y\ny,y,n\n").table().height(), 3);
}

#[test]
fn numbers_can_be_names() {
    for input in [
        "land,2019,2020\nDE,5,6\n",
        "0,1,2\n4,5,6\n",
        ",0,1\n0,0.5,0.7\n",
        "land,1/22/20\nDE,5\n",
        "Title\n\nland,2019,2020\nDE,5,6\n",
    ] {
        assert_eq!(csv(input).table().height(), 1, "{input}");
    }
}

#[test]
fn a_declared_header_is_obeyed() {
    let names = |header, input: &str| {
        let document = try_read("in.csv", input, &ReadOptions { header, ..ReadOptions::default() }).unwrap();
        content(document.table())
    };
    assert_eq!(names(Header::Line(2), "a,b\n0.1,0.2\n3,4\n"), ["0.1 integer: 3", "0.2 integer: 4"]);
    assert_eq!(names(Header::None, "a,b\nc,d\n"), ["column_1 category: a|c", "column_2 category: b|d"]);
}

#[test]
fn an_empty_name_over_values_is_a_column() {
    assert_eq!(
        content(csv(",a,\n0,5,\n1,6,x\n").table()),
        [" integer: 0|1", "a integer: 5|6", "column_3 category: _|x"]
    );
    assert_eq!(csv(format!("a,b,\n{}1,2,late\n", "1,2,\n".repeat(1000))).table().columns().len(), 3);
}

#[test]
fn a_model_finds_the_header_that_fitting_found_below_a_title_with_the_same_words() {
    for text in ["Price\n\nprice\n1.5\n2.5\n", "Exported:,x,y\n\nx,y\n1,2\n3,4\n5,6\n"] {
        let fitted = csv(text);
        let schema = fitted.table().schema();
        let applied = missing_io::Document::read_for(&source("in.csv", text), &ReadOptions::default(), &schema);
        assert_eq!(content(applied.unwrap().table()), content(fitted.table()), "{text}");
    }
}

#[test]
fn a_fence_ends_a_lone_column_only_if_one_opened_it() {
    assert_eq!(cells(csv("mark\n#\n```\n```\n").table(), "mark"), "#|```|```");
    let options = ReadOptions { header: Header::Line(2), ..ReadOptions::default() };
    assert_eq!(cells(try_read("in.csv", "```csv\nx\n1\n2\n```\n", &options).unwrap().table(), "x"), "1|2");
}
