//! Stata, SPSS and SAS. The Python tests compare them with pyreadstat.

use missing_core::{Revision, Table, df};
use missing_io::{Document, ReadOptions};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::support::*;

const NAMES: [&str; 3] = ["t.dta", "t.sav", "t.zsav"];

#[test]
fn random_tables_come_back_and_a_second_trip_changes_no_byte() {
    for (seed, name) in (0..30).zip(NAMES.iter().cycle()) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (height, longest) = (random.random_range(1..40), [3, 9, 255, 256, 600, 2100][seed as usize / 5]);
        let mut cells = |most: i64| {
            Vec::from_iter(
                (0..height).map(|row| (row == 0 || random.random()).then(|| random.random_range(-most..most))),
            )
        };
        let (small, large) = (cells(200), cells(1 << 40));
        let fractions = Vec::from_iter(cells(1000).into_iter().map(|cell| Some(cell? as f64 + 0.1)));
        let texts = Vec::from_iter(
            cells(longest).into_iter().map(|cell| Some(format!("x{}", "é".repeat(cell?.unsigned_abs() as usize / 2)))),
        );
        let table =
            Table::new(df!("small" => small, "large" => large, "x" => fractions, "text" => texts).unwrap()).unwrap();
        let file = written(&Document::from_table(table.clone()), &Revision::default(), name);
        let document = read(name, &file);
        assert_eq!(content(document.table()), content(&table), "seed {seed}");
        assert!(written(&document, &Revision::default(), name) == file, "seed {seed}");
    }
}

#[test]
fn dates_and_times_keep_their_kinds() {
    let document = csv(
        "day,moment,pause\n1931-03-01,2031-03-01 08:30:00.250,30:00:00\n,,\n2031-03-01,1959-12-31 23:59:59,00:00:01\n",
    );
    for name in NAMES {
        let there = converted(&document, name);
        assert_eq!(content(there.table()), content(document.table()));
        let other = if name == "t.dta" { "t.sav" } else { "t.dta" };
        assert_eq!(content(converted(&there, other).table()), content(document.table()));
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    let document = csv("a,b\n1.5,x\n,y\n2.5,z\n");
    for name in NAMES {
        let file = written(&document, &Revision::default(), name);
        // The last bytes are an index or a closing tag.
        for length in (1..file.len() - if name == "t.sav" { 0 } else { 64 }).step_by(7) {
            assert!(try_read(name, &file[..length], &ReadOptions::default()).is_err(), "{name} at {length}");
        }
    }
}

/// The file is `test2.sas7bdat` of pandas' tests (BSD-3-Clause), and the values are those of its CSV twin.
#[test]
fn sas_is_read() {
    let document = read("in.sas7bdat.gz", include_bytes!("files/many-types.sas7bdat.gz"));
    let table = document.table();
    assert_eq!((table.height(), table.columns().len()), (10, 100));
    assert_eq!(cells(table, "Column1"), "0.636|0.283|0.452|0.557|0.138|0.948|0.162|0.148|_|0.663");
    assert!(cells(table, "Column2").starts_with("pear|dog|") && cells(table, "Column4").starts_with("1965-12-10|"));
}
