//! Text to text changes what the revision names and nothing else.

use missing_core::{NamedFrom, Patch, Revision, Series};

use missing_io::{Document, Source};

use crate::support::*;

#[test]
fn only_the_filled_fields_change() {
    let input = "\u{feff}Title\r\n\r\n\"k\",x,\r\n\"a \"\"b\"\"\r\nc\",+1.50,\n\r\n,NA,\r\n\"d\", 2e0 ,";
    let expected = input.replace(",NA,", "\"d\",3,");
    assert_eq!(filled(input, &[("k", "d"), ("x", "3")]), expected);
}

#[test]
fn a_fill_gets_the_quotes_that_it_needs() {
    let output = filled("k,x\nplain,1\n\"a,\"\"b\"\"\",2\n,3\n", &[("k", "a,\"b\"")]);
    assert!(output.ends_with("\n\"a,\"\"b\"\"\",3\n"), "{output}");
    assert!(filled("k,x\nplain,1\n\"NA\",2\n,3\n", &[("k", "NA")]).ends_with("\n\"NA\",3\n"));
}

#[test]
fn rows_are_dropped_and_repeated() {
    let document = csv("Title\nk;x\na;1,0\n\nb;\nc;3,0");
    let patches = vec![Patch::new(document.table(), 1, [(1, 4.0), (2, 5.5)])];
    let revision = Revision { patches, ..Revision::keeping(vec![2, 1, 1, 0]) };
    assert_eq!(text(&document, &revision), "Title\nk;x\n\nc;3,0\nb;4,0\nb;5,5\na;1,0");
    assert_eq!(text(&document, &Revision::keeping(vec![0])), "Title\nk;x\na;1,0\n\n");
}

#[test]
fn added_columns_line_up_with_header_units_and_totals() {
    let document = csv("k;x;\n;kg;\na;1,5;\nb;2,5;\nTotal;4;\n");
    let revision = Revision {
        leading: vec![Series::new(".imp".into(), [0, 1])],
        trailing: vec![Series::new("a;b".into(), [Some(0.5), None])],
        ..Revision::default()
    };
    assert_eq!(text(&document, &revision), ".imp;k;x;\"a;b\";\n;;kg;;\n0;a;1,5;0,5;\n1;b;2,5;;\n;Total;4;;\n");
}

#[test]
fn emptied_rows_are_still_rows() {
    for input in ["a,b\n1,2\n3,4\n", "a\n1\n3"] {
        let document = csv(input);
        let empty = |column| Patch::new(document.table(), column, [(0, f64::NAN), (1, f64::NAN)]);
        let output = text(&document, &Revision::patching((0..document.table().columns().len()).map(empty).collect()));
        assert_eq!(cells(csv(output).table(), "a"), "_|_");
    }
}

#[test]
fn the_endings_choose_the_separator() {
    let as_text = |from: &str, input: &str, to: &str| {
        String::from_utf8(written(&read(from, input), &Revision::default(), to)).unwrap()
    };
    assert_eq!(as_text("a.csv", "k,x\n\"a\tb\",1.50\n", "b.tsv"), "k\tx\n\"a\tb\"\t1.50\n");
    assert_eq!(as_text("a.tsv", "k\tx\na,b\t1.50\n", "b.csv"), "k,x\n\"a,b\",1.50\n");
    assert_eq!(as_text("a.csv", "k\tx\na\t1\n", "b.csv"), "k\tx\na\t1\n");
    assert_eq!(as_text("a.txt", "k\tx\na\t1\n", "b.txt"), "k\tx\na\t1\n");
}

#[test]
fn a_large_file_is_read_in_parts_that_join_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.csv");
    let input = format!("\u{feff}k,x\n{}", format!("{},1\n", "ö".repeat(500)).repeat(5000));
    let read = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Document::read(&Source::new(&path), &Default::default(), &Default::default())
    };
    assert!(text(&read(input.as_bytes()).unwrap(), &Revision::default()) == input);
    let error = read(&[input.as_bytes(), b"\xf6,2\n"].concat()).unwrap_err();
    assert_mentions(&error.to_string(), &["line 5002", "--encoding"]);
}

#[test]
fn quoted_line_breaks_survive_the_split_into_blocks() {
    let row = |at: usize| {
        format!("\"{}\",{}\n", "1,2\n".repeat(at % 40), if at % 7 == 3 { String::new() } else { at.to_string() })
    };
    let input: String = std::iter::once("k,x\n".into()).chain((0..20_000).map(row)).collect();
    let document = csv(&input);
    assert_eq!((document.table().height(), document.table().column(1).get(19_999)), (20_000, Some(19_999.0)));
    assert!(text(&document, &filling(document.table(), &[("x", "0")])) == input.replace("\",\n", "\",0\n"));
}
