//! Weka's format.

use crate::support::*;

pub const WEATHER: &str = "% A comment\n@RELATION weather\n\n@attribute 'air temp' REAL\n@attribute sky {sunny, 'very wet', '?'}\n\
    @attribute grade{1,2}\n@attribute note string\n@attribute day date \"yyyy-MM-dd\"\n@data\n\
    1.5, 'very wet', 1, 'it\\'s', 2031-03-01 % a remark\n?,?,?,?,?\n2,'?',2,NA,'2031-03-05',{3}\n";

#[test]
fn declared_types_quotes_and_gaps() {
    let expected = [
        "air temp number: 1.5|_|2",
        "sky category: very wet|_|?",
        "grade category: 1|_|2",
        "note category: it's|_|NA",
        "day date: 2031-03-01|_|2031-03-05",
    ];
    assert_eq!(content(read("a.arff", WEATHER).table()), expected);
    assert_eq!(content(read("pipe", WEATHER.replace('\n', "\r\n")).table()), expected);
}

#[test]
fn what_a_sparse_row_omits_is_zero_or_the_first_label() {
    let document =
        read("a.arff", "@relation r\n@attribute x numeric\n@attribute k {a,b}\n@data\n{0 3}\n{1 b}\n{0 ?, 1 ?}\n{}\n");
    assert_eq!(content(document.table()), ["x integer: 3|0|_|0", "k category: a|b|_|a"]);
}

#[test]
fn faults_name_their_line() {
    let head = "@relation r\n@attribute x numeric\n@attribute k {a,b}\n";
    for (row, problem) in [
        ("1", "1 values"),
        ("z,a", "not a number"),
        ("1,c", "among the labels"),
        ("{7 1}", "below 2"),
        ("1,'a", "quote"),
    ] {
        assert_mentions(&refusal("a.arff", format!("{head}@data\n{row}\n")), &["a.arff, line 5", problem]);
    }
    assert_mentions(&refusal("a.arff", head), &["no @data"]);
}

#[test]
fn a_date_follows_its_pattern() {
    for (pattern, cell, expected) in [
        ("yy/MM/dd", "21/03/15", "2021-03-15"),
        ("MM-dd-yyyy", "03-04-2021", "2021-03-04"),
        ("yyyyMMdd", "20210315", "2021-03-15"),
        ("yyyy", "2021", "2021-01-01"),
        ("MMM yyyy", "Mar 2021", "2021-03-01"),
        ("yyyy-MM-dd'T'HH:mm:ssZ", "2021-03-15T14:30:05+0200", "2021-03-15T12:30:05"),
        ("d.M.yyyy h a", "1.3.2021 2 PM", "2021-03-01T14:00:00"),
    ] {
        let file = format!("@relation r\n@attribute d date \"{pattern}\"\n@data\n\"{cell}\"\n");
        assert_eq!(cells(read("a.arff", file).table(), "d"), expected);
    }
}
