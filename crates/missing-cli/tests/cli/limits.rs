//! Under a cap on memory, what is too large gets a message.

#![cfg(target_os = "linux")]

use std::fs::File;

use crate::Workdir;

/// Few threads, since their stacks count against the cap.
const CAP: &str = "export POLARS_MAX_THREADS=1 RAYON_NUM_THREADS=1; ulimit -v 2000000";

#[test]
fn endless_and_oversized_files_are_not_read_to_their_end() {
    let dir = Workdir::new();
    dir.ok("impute fixtures/flu.csv -m mode --save model");
    File::options().append(true).open(dir.path("model")).unwrap().set_len(8 << 30).unwrap();
    for (call, reason) in [
        ("apply model fixtures/flu.csv", "damaged"),
        ("apply /dev/zero fixtures/flu.csv", "not a saved model"),
        ("impute fixtures/flu.csv --plan /dev/zero", "at most 10 MB"),
        ("impute fixtures/flu.csv --copies 4000000000", "from 1 to 1000"),
        ("impute fixtures/flu.csv -m forest --iterations 4000000000", "from 1 to 1000"),
        ("expand fixtures/penguins.csv", "past the limit"),
    ] {
        let message = dir.fails_under(CAP, call);
        assert!(message.contains(reason), "{call}: {message}");
    }
}

#[test]
fn running_out_of_memory_is_an_error_that_loses_nothing() {
    let dir = Workdir::new();
    dir.write("out.csv", "earlier");
    let message = dir.fails_under(CAP, "expand fixtures/penguins.csv --limit 1000000000 -o out.csv");
    assert!(message.contains("not enough memory"), "{message}");
    assert_eq!((dir.listing(), dir.read("out.csv")), (vec!["out.csv".into()], "earlier".into()));
}

/// The file was written by pyarrow with delta encoding; then its one text got a length of 2^50.
#[test]
fn a_parquet_page_that_names_any_size_does_not_abort_the_process() {
    let dir = Workdir::new();
    dir.write("in.parquet", include_bytes!("files/endless-text.parquet"));
    assert!(dir.fails("drop in.parquet").contains("damaged"));
}

#[cfg(unix)]
#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused_under_a_memory_cap() {
    let dir = Workdir::new();
    dir.write("rows.csv", format!("{}\n", "1".repeat(1023)).repeat(4096));
    dir.ok("drop rows.csv -o frame.csv.zst");
    dir.write("bomb.csv.zst", dir.bytes("frame.csv.zst").repeat(3000));
    assert!(dir.fails_under(CAP, "profile bomb.csv.zst").contains("500 times its size"));
}
