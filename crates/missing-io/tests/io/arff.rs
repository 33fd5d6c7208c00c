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
