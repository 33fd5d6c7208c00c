//! One JSON object on each line.

use missing_core::{NamedFrom, Revision, Series};

use crate::support::*;

const LOG: &str = "{\"n\": 1.250, \"tag\": \"NA\", \"day\": \"2031-03-01\", \"more\": {\"a\": [1]}}\r\n\r\n\
    {\"tag\": null, \"n\": NaN, \"ok\": true }\r\n{\"tag\":\"\\u00e9\\\"\",\"n\":1e2,\"day\":null,\"more\":[]}";

fn lines(document: &missing_io::Document, revision: &Revision) -> String {
    String::from_utf8(written(document, revision, "out.jsonl")).unwrap()
}

#[test]
fn nulls_and_absent_keys_are_gaps() {
    let document = read("pipe", LOG);
    let content = content(document.table());
    assert_eq!(content[..3], ["n number: 1.25|_|100", "tag category: NA|_|é\"", "day date: 2031-03-01|_|_"]);
    assert_eq!(content[4], "ok boolean: _|true|_");
    assert_mentions(&notes(document.table()), &["more: arrays and objects are carried through"]);
}

#[test]
fn only_the_fills_change() {
    let document = read("in.jsonl", LOG);
    assert_eq!(lines(&document, &Revision::default()), LOG);
    let revision = filling(document.table(), &[("n", "2.5"), ("tag", "é\""), ("day", "2031-03-02")]);
    let expected = LOG
        .replace("null, \"n\": NaN, \"ok\": true", "\"é\\\"\", \"n\": 2.5, \"ok\": true, \"day\": \"2031-03-02\"")
        .replace("\"day\":null", "\"day\":\"2031-03-02\"");
    assert_eq!(lines(&document, &revision), expected);
}

#[test]
fn rows_and_columns_are_added() {
    let document = read("in.jsonl", "{\"a\":1}\n{}");
    let column = |name: &str| vec![Series::new(name.into(), [7, 8])];
    let revision = Revision { leading: column("first"), trailing: column("last"), ..Revision::keeping(vec![1, 0]) };
    assert_eq!(lines(&document, &revision), "{\"first\":7,\"last\":7}\n{\"first\":8,\"a\":1,\"last\":8}\n");
}

#[test]
fn text_stays_text_on_the_way_from_csv() {
    let expected = "{\"zip\":\"00742\",\"x\":1.5,\"ok\":true}\n{\"zip\":\"10\",\"x\":null,\"ok\":null}\n";
    assert_eq!(lines(&csv("zip,x,ok\n00742,1.5,TRUE\n10,,\n"), &Revision::default()), expected);
}

#[test]
fn what_is_no_object_on_a_line_is_named() {
    assert_mentions(&refusal("in.jsonl", "{\"a\":1}\n\n{\"a\":2,}\n"), &["line 3", "no JSON object"]);
    assert_mentions(&refusal("in.jsonl", "{\"a\":1}\n{\"a\":2"), &["line 2", "cut off"]);
    for whole in ["[{\"a\":1},{\"a\":2}]", "{\n  \"a\": [1, 2]\n}"] {
        assert_mentions(&refusal("in.json", whole), &["one JSON document"]);
    }
}
