//! gzip and zstd.

use std::io::{Read, Write};

use missing_io::limits::FREELY_UNPACKED_BYTES;

use crate::support::*;

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn the_text_within_is_kept_and_the_ending_names_the_packing() {
    // Joined members, as `cat` and bgzip make them.
    let document = read("in.csv.gz", [gzipped("a;b\r\n1,50;x\r\n"), gzipped(";y\r\n")].concat());
    let (revision, expected) = (filling(document.table(), &[("a", "2")]), "a;b\r\n1,50;x\r\n2,00;y\r\n");
    let mut unzipped = String::new();
    flate2::read::GzDecoder::new(&written(&document, &revision, "out.csv.gz")[..])
        .read_to_string(&mut unzipped)
        .unwrap();
    assert_eq!(unzipped, expected);
    assert_eq!(zstd::decode_all(&written(&document, &revision, "out.csv.zst")[..]).unwrap(), expected.as_bytes());
    assert_eq!(text(&document, &revision), expected);
    assert_eq!(content(converted(&document, "out.tsv.zst").table()), content(document.table()));
}

#[test]
fn no_cut_and_no_changed_byte_is_read_as_other_values() {
    let document = csv("a,b\n1,x\n2,y\n,z\n");
    for name in ["in.csv.gz", "in.csv.zst"] {
        let file = written(&document, &Default::default(), name);
        for at in 4..file.len() {
            assert_mentions(&refusal(name, &file[..at]), &["damaged or cut off"]);
            let mut changed = file.clone();
            changed[at] ^= 1;
            let outcome = try_read(name, changed, &Default::default());
            assert!(outcome.into_iter().all(|read| content(read.table()) == content(document.table())), "{name} {at}");
        }
    }
}

#[test]
fn a_file_that_unpacks_past_the_limit_is_refused() {
    let frame = zstd::encode_all(format!("{}\n", "1".repeat(1023)).repeat(4096).as_bytes(), 1).unwrap();
    let bomb = frame.repeat((FREELY_UNPACKED_BYTES >> 22) as usize * 100);
    assert_mentions(&refusal("in.csv.zst", bomb), &["128 MB and 500 times"]);
}
