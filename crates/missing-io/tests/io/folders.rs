//! A table in parts.

use std::fs;
use std::path::Path;

use missing_core::{Revision, TableOptions};
use missing_io::{Destination, Document, ReadOptions, Result, Source};

use crate::support::*;

const PARTS: [(&str, &str); 4] = [
    ("in/year=2030/part-2.csv", "zip;x\n10;1,50\n"),
    ("in/year=2030/part-10.csv", "zip;x\r\n;\r\n10;\r\n"),
    ("in/year=2031/part-0.csv", "zip;x\n00742;2,50\n"),
    ("in/_SUCCESS", ""),
];

fn laid_out(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
    }
    root
}

fn read_folder(root: &Path) -> Result<Document> {
    Document::read(&Source::new(root.join("in")), &ReadOptions::default(), &TableOptions::default())
}

fn fills(document: &Document) -> Revision {
    filling(document.table(), &[("zip", "00742"), ("x", "2")])
}

#[test]
fn all_parts_decide_the_types_and_each_keeps_its_text() {
    let root = laid_out(&PARTS);
    let document = read_folder(root.path()).unwrap();
    let expected = ["zip category: 10|_|10|00742", "x number: 1.5|_|_|2.5", "year integer: 2030|2030|2030|2031"];
    assert_eq!(content(document.table()), expected);
    for output in ["out", "out", "in"] {
        document.write(&fills(&document), &Destination::new(root.path().join(output))).unwrap();
        let part = |name: &str| fs::read_to_string(root.path().join(name.replacen("in", output, 1))).unwrap();
        assert_eq!(PARTS.map(|(name, _)| part(name)), [PARTS[0].1, "zip;x\r\n00742;2\r\n10;2\r\n", PARTS[2].1, ""]);
    }
}

#[test]
fn in_one_file_the_keys_are_columns() {
    let root = laid_out(&PARTS);
    let document = read_folder(root.path()).unwrap();
    let expected = ["zip category: 10|00742|10|00742", "x number: 1.5|2|2|2.5", "year integer: 2030|2030|2030|2031"];
    for name in ["out.csv", "out.parquet"] {
        assert_eq!(content(read(name, written(&document, &fills(&document), name)).table()), expected);
    }
    assert_eq!(text(&document, &Revision::keeping(vec![3])), "zip,x,year\n00742,2.5,2031\n");
}

#[test]
fn a_folder_that_is_not_committed_leaves_nothing() {
    let root = laid_out(&PARTS);
    let document = read_folder(root.path()).unwrap();
    drop(document.stage(&fills(&document), &Destination::new(root.path().join("out"))).unwrap());
    assert_eq!(root.path().read_dir().unwrap().count(), 1);
}

#[test]
fn what_would_mix_two_tables_is_refused() {
    for (other, cause) in [
        (("in/year=2031/part-1.csv", "zip;y\n1;2\n"), "columns differ"),
        (("in/loose.csv", "zip;x\n1;2\n"), "different keys"),
        (("in/_delta_log/0.json", "{}"), "Delta"),
    ] {
        let root = laid_out(&[&PARTS[..], &[other]].concat());
        assert_mentions(&read_folder(root.path()).unwrap_err().to_string(), &[cause]);
    }
    let root = laid_out(&[&PARTS[..], &[("out/old.csv", "a\n1\n")]].concat());
    let document = read_folder(root.path()).unwrap();
    let refused =
        |name: &str| document.write(&fills(&document), &Destination::new(root.path().join(name))).unwrap_err();
    assert_mentions(&refused("out").to_string(), &["old.csv"]);
    assert_mentions(&refused("in/filled").to_string(), &["within the input"]);
    fs::write(root.path().join(PARTS[0].0), "zip;x\n11;1,50\n12;\n").unwrap();
    assert_mentions(&refused("new").to_string(), &["part-2.csv", "changed"]);
}
