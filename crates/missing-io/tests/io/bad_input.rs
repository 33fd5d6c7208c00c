//! Each refusal names the place and the next step.

use missing_core::{Revision, TableOptions};
use missing_io::{Document, ReadOptions, Source};

use crate::support::*;

#[test]
fn ragged_rows() {
    assert_mentions(
        &refusal("in.csv", "a,b,c\n1,2,3\n4,5\n6,7,8\n"),
        &["in.csv, line 3", "2 fields", "has 3", "add the separators"],
    );
    assert_mentions(&refusal("in.csv", "a,b\n\"x\ny\",2\n3,4,5\n"), &["line 4", "3 fields", "quotes"]);
    assert_mentions(&refusal("in.csv", "a,b\n1,2,3\n4,5,6\n"), &["line 2", "3 fields"]);
    assert_mentions(&refusal("in.csv", "a,b\nx,y,z\nu,v,w\n"), &["line 2", "3 fields"]);
    assert_mentions(&refusal("in.csv", "a;b;c\n1;2\n"), &["line 2", "2 fields"]);
    assert_mentions(&refusal("in.csv", "a,b,c\n1,2,3\nx\n"), &["line 3", "1 field"]);
    assert_mentions(&refusal("in.csv", format!("a,b\n{}3\n1,2\n", "1,2\n".repeat(200_000))), &["line 200002"]);
}

#[test]
fn truncated_text() {
    assert_mentions(&refusal("in.csv", "a,b,c\nx,2,3\ny,5"), &["line 3", "cut off"]);
    assert_mentions(&refusal("in.csv", "a,b\n1,\"text that"), &["line 2", "quote", "never closed"]);
    assert_mentions(&refusal("in.csv", "a,b\n1,\"open\n2,x\n3,\"y\"\n"), &["line 2", "never closed"]);
    assert_mentions(&refusal("in.csv", "\"a,b\n1,2\n"), &["line 1", "never closed"]);
}

#[test]
fn nothing_to_read() {
    for (name, content) in [("in.csv", ""), ("in.csv", "\u{feff}\n \n"), ("in.parquet", ""), ("in.xlsx", "")] {
        assert_mentions(&refusal(name, content), &[name, "empty"]);
    }
    let folder = tempfile::tempdir().unwrap();
    for (path, step) in
        [(folder.path().join("absent.csv"), "check the path"), (folder.path().into(), "no Parquet or CSV")]
    {
        let error = Document::read(&Source::new(&path), &ReadOptions::default(), &TableOptions::default()).unwrap_err();
        assert_mentions(&error.to_string(), &[path.to_str().unwrap(), step]);
    }
}

#[test]
fn wrong_encoding() {
    assert_mentions(&refusal("in.csv", b"a,b\n1,2\nK\xf6ln,3\n"), &["in.csv, line 3", "--encoding"]);
    assert_mentions(&refusal("in.csv", b"a\0,\0b\0\n\0"), &["--encoding utf-16le"]);
    let options = ReadOptions { encoding: Some("klingon".into()), ..ReadOptions::default() };
    assert_mentions(&try_read("in.csv", "a\n", &options).unwrap_err().to_string(), &["klingon", "windows-1252"]);
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let noise = Vec::from_iter((1..=255u8).step_by(3));
    for (bytes, what) in
        [(&b"%PDF-1.7\n"[..], "PDF"), (b"\xfd7zXZ\0", "xz"), (b"SQLite format 3\0", "SQLite"), (&noise, "neither text")]
    {
        assert_mentions(&refusal("in.csv", bytes), &[what]);
    }
}

#[test]
fn damaged_binary_files() {
    let document = csv("a,b\n1,x\n,y\n2.5,\n");
    for name in ["in.parquet", "in.arrow", "in.xlsx"] {
        let bytes = written(&document, &Revision::default(), name);
        for length in [7, bytes.len() / 2, bytes.len() - 9] {
            assert_mentions(&refusal(name, &bytes[..length]), &[name, "not a readable", "again"]);
        }
        assert_mentions(&refusal(name, "a,b\n1,2\n"), &["--format"]);
        let is_refused = |at: &usize| {
            let mut damaged = bytes.clone();
            damaged[*at] ^= 0x55;
            try_read(name, damaged, &ReadOptions::default()).is_err()
        };
        assert!((0..bytes.len()).step_by(bytes.len() / 150).filter(is_refused).count() > 10, "{name}");
    }
}

/// The file was written by pyarrow, with Snappy and `write_page_checksum`.
#[test]
fn a_damaged_parquet_page_is_not_read_as_other_values() {
    let mut file = include_bytes!("files/checksums.parquet").to_vec();
    assert_eq!(cells(read("in.parquet", &file).table(), "word"), "first|_|checked");
    let at = file.windows(7).position(|word| word == b"checked").unwrap();
    file[at] = b'w';
    assert_mentions(&refusal("in.parquet", file), &["column \"word\"", "checksum", "again"]);
}

/// An abort cannot be caught, so no damaged length may reach the allocator.
#[test]
fn no_length_in_a_binary_file_is_trusted() {
    let document = csv(format!("a,b,ok\n1,{},true\n,y,\n", "x".repeat(2100)));
    for name in ["in.parquet", "in.arrow", "in.arrows", "in.dta", "in.zsav"] {
        let bytes = written(&document, &Revision::default(), name);
        let is_refused = |&at: &usize| {
            let mut damaged = bytes.clone();
            damaged[at] = 0x7f;
            try_read(name, damaged, &ReadOptions::default()).is_err()
        };
        assert!((0..bytes.len()).filter(|&at| bytes[at] == 0).filter(is_refused).count() > 10, "{name}");
    }
}
