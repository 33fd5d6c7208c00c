//! Seeded properties. `PROPTEST_CASES` sets how many cases each tries.

use missing_core::{Patch, Revision, Table, df};
use missing_io::{Document, ReadOptions};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;

const PIECES: [&str; 44] = [
    ",", ",", ";", "\t", "\n", "\n", "\r\n", "\r", "\"", "\"\"", " ", ".", "-", "(", ")", "%", "€", "−", "é", "\0",
    "0", "1", "12", "234", "2024", "e", "/", ":", "T", "Z", "PM", "Jan", "NA", "true", "Total", "#", "sep=", "'", "{",
    "}", "?", "@data", "\\", "５",
];
const SEEDS: [&str; 4] = [
    "Title\n\nk;x;day\n;kg;\na;1.234,5;15.01.2024\n\"b\nc\";;\n;-2 €;02.03.2024\nTotal;1;\n\nSource: x\n",
    "a,b,c,d\n1.5,true,2024-01-15 09:30:00+02:00,9:30 PM\n,,,\n(2),FALSE,15 Jan 2024,10:00\n",
    "v\n1\n\n2,5\n",
    crate::arff::WEATHER,
];

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn mutated() -> impl Strategy<Value = Vec<u8>> {
    (select(&SEEDS[..]), vec((any::<Index>(), 0..4usize, select(&PIECES[..])), 0..8)).prop_map(|(seed, edits)| {
        let mut bytes = seed.as_bytes().to_vec();
        for (at, removed, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), piece.bytes());
        }
        bytes
    })
}

fn noise() -> impl Strategy<Value = Vec<u8>> {
    vec(select(&PIECES[..]), 0..40).prop_map(|pieces| pieces.concat().into_bytes())
}

/// Puts each column's first value into its gaps.
fn first_values(table: &Table) -> Revision {
    let patch = |at: usize| {
        let (_, value) = table.column(at).known().next()?;
        Some(Patch::new(table, at, table.column(at).gap_rows().into_iter().map(|row| (row, value))))
    };
    Revision::patching((0..table.columns().len()).filter_map(patch).collect())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_bytes_are_refused_or_come_back_unchanged(bytes in prop_oneof![mutated(), noise()]) {
        if let Ok(document) = try_read("in.txt", &bytes, &ReadOptions::default()) {
            if !bytes.windows(9).any(|word| word == b"@RELATION") {
                prop_assert_eq!(String::from_utf8(written(&document, &Revision::default(), "out.txt")), String::from_utf8(bytes.clone()));
            }
            written(&document, &first_values(document.table()), "out.tsv");
            let _ = Document::read_for(&source("in.txt", &bytes), &ReadOptions::default(), &document.table().schema());
        }
    }

    #[test]
    fn typed_columns_survive_text(rows in vec((any::<Option<i32>>(), proptest::option::of(any::<f64>()), "[a-z]([a-z ,;\"\n\t]{0,6}[a-z])?z"), 1..30)) {
        let frame = df!(
            "n" => rows.iter().map(|row| row.0).collect::<Vec<_>>(),
            "x" => rows.iter().map(|row| row.1.map(|value| value + 0.0)).collect::<Vec<_>>(),
            "word" => rows.iter().map(|row| row.2.as_str()).collect::<Vec<_>>(),
        );
        let document = Document::from_table(Table::new(frame.unwrap()).unwrap());
        for name in ["a.csv", "a.tsv"] {
            let back = converted(&document, name);
            for column in ["n", "x", "word"] {
                prop_assert_eq!(cells(back.table(), column), cells(document.table(), column));
            }
        }
    }

    #[test]
    fn numbers_equal_those_of_the_standard_library(numbers in vec("-?(0|[1-9][0-9]{0,8})(\\.[0-9]{1,11})?", 1..20)) {
        let document = csv(format!("x,y\n{},0.5\n", numbers.join(",1\n")));
        let expected: Vec<f64> = numbers.iter().map(|number| number.parse().unwrap()).collect();
        prop_assert_eq!(document.table().column(0).values(), expected);
    }

    #[test]
    fn a_fill_reads_back_as_its_value(
        known in select(&["0.5", "1.234,50", "1 234,5", "($1,200.00)", "12,5 %", "7.5-", "1'234.5"][..]),
        value in prop_oneof![-1e7..1e7, (-9_999_999..9_999_999).prop_map(|whole| f64::from(whole) / 1000.0)],
    ) {
        let document = csv(format!("k;x\na;{known}\nb;\n"));
        let output = text(&document, &Revision::patching(vec![Patch::new(document.table(), 1, [(1, value)])]));
        prop_assert_eq!(csv(output).table().column(1).get(1), Some(value));
    }
}
