//! Blocks, characteristic sets and approximations of the worked examples.

use missing_core::Run;
use missing_parallel_rules::{Approximation, Cases, Certainty, RoughSets};

use crate::tables::*;

fn blocks(cases: &Cases) -> String {
    let (sets, schema) = (RoughSets::new(cases), cases.table().schema());
    let blocks = sets
        .blocks()
        .map(|(condition, block)| format!("{}:{}", condition.describe(&schema).text.replace(' ', ""), digits(&block)));
    blocks.collect::<Vec<_>>().join(" ")
}

fn characteristic_sets(cases: &Cases) -> String {
    let sets = RoughSets::new(cases);
    cases.rows().iter().map(|&row| digits(&sets.characteristic_set(row).unwrap())).collect::<Vec<_>>().join(" ")
}

/// `lower/middle/upper` of a class, for the singleton, subset and concept kinds.
fn approximations(cases: &Cases, class: usize) -> [String; 3] {
    let sets = RoughSets::new(cases);
    [Approximation::Singleton, Approximation::Subset, Approximation::Concept].map(|kind| {
        let levels = [Certainty::CERTAIN, Certainty::MIDDLE, Certainty::POSSIBLE];
        let set = |certainty| digits(&sets.approximations(kind, certainty, &Run::default()).unwrap()[class]);
        levels.map(set).join("/").replace("12345678", "U")
    })
}

#[test]
fn flu_with_lost_gaps() {
    let flu = flu(LOST);
    assert_eq!(blocks(&flu), "T=high:145 T=very_high:2 T=normal:67 H=yes:2468 H=no:37 N=no:136 N=yes:2457");
    assert_eq!(characteristic_sets(&flu), "1 2 3 4 45 6 7 2468");
    assert_eq!(approximations(&flu, 0), ["124/12458/12458", "124/124568/124568", "124/12468/12468"]);
    assert_eq!(approximations(&flu, 1), ["367/3567/35678", "367/34567/2345678", "367/34567/34567"]);
}

#[test]
fn flu_with_dont_care_gaps() {
    let flu = flu(DONT_CARE);
    assert_eq!(blocks(&flu), "T=high:13458 T=very_high:238 T=normal:3678 H=yes:124568 H=no:1357 N=no:1368 N=yes:24578");
    assert_eq!(characteristic_sets(&flu), "138 28 13 458 458 68 7 124568");
    assert_eq!(approximations(&flu, 0), ["2/1234568/1234568", "28/1234568/1234568", "28/1234568/1234568"]);
    assert_eq!(approximations(&flu, 1), ["7/367/1345678", "7/13678/U", "7/13678/1345678"]);
}

#[test]
fn flu_with_attribute_concept_gaps() {
    let flu = flu(CONCEPT);
    assert_eq!(blocks(&flu), "T=high:13458 T=very_high:28 T=normal:367 H=yes:124568 H=no:357 N=no:1368 N=yes:24578");
    assert_eq!(characteristic_sets(&flu), "18 28 3 458 458 6 7 12458");
    assert_eq!(approximations(&flu, 0), ["12/12458/12458", "128/12458/12458", "128/12458/12458"]);
    assert_eq!(approximations(&flu, 1), ["367/367/345678", "367/367/U", "367/367/345678"]);
}

#[test]
fn flu_with_mixed_gaps() {
    let flu = flu(MIXED);
    assert_eq!(blocks(&flu), "T=high:1458 T=very_high:28 T=normal:67 H=yes:12468 H=no:37 N=no:1368 N=yes:24578");
    assert_eq!(characteristic_sets(&flu), "18 28 3 48 458 6 7 1248");
    assert_eq!(approximations(&flu, 0), ["1248/12458/12458", "1248/12458/12458", "1248/1248/1248"]);
    assert_eq!(approximations(&flu, 1), ["367/367/3567", "367/367/345678", "367/367/345678"]);
}

#[test]
fn a_numeric_attribute_has_two_blocks_for_each_cut() {
    let flu = cases(FLU_NUMERIC);
    let expected = "T<36.45:6 T>=36.45:12457 T<36.95:67 T>=36.95:1245 T<37.35:467 T>=37.35:125 \
                    T<37.55:1467 T>=37.55:25 T<38.35:14567 T>=38.35:2 H=yes:2468 H=no:37 N=no:136 N=yes:2457";
    assert_eq!(blocks(&flu), expected);
    assert_eq!(characteristic_sets(&flu), "1 2 3 4 5 6 7 2468");
    assert_eq!(approximations(&flu, 0)[2], "124/12468/12468");
    assert_eq!(approximations(&flu, 1)[2], "3567/3567/3567");
}

#[test]
fn the_published_table() {
    let table = cases(PUBLISHED);
    assert_eq!(blocks(&table), "T=normal:12678 T=high:145 H=yes:1567 H=no:345 C=yes:1368 C=no:23467");
    assert_eq!(characteristic_sets(&table), "16 267 345 4 145 167 67 168");
    assert_eq!(approximations(&table, 0), ["4/1345/1234568", "4/13456/U", "4/13456/1234567"]);
    assert_eq!(approximations(&table, 1), ["7/12678/1235678", "67/12678/U", "67/1678/145678"]);
}

#[test]
fn a_constant_number_has_no_conditions_and_every_cut_divides_its_neighbours() {
    assert_eq!(
        blocks(&cases("k x c; 7 1 p; 7 1.0000000000000002 q")),
        "x<1.0000000000000002:1 x>=1.0000000000000002:2"
    );
    assert_eq!(blocks(&cases("x c; 1e308 p; 1.5e308 q")), "x<1.25e308:1 x>=1.25e308:2");
    assert_eq!(blocks(&cases("x c; -0.0 p; 0 q; 1 q")), "x<0.5:12 x>=0.5:3");
}

#[test]
fn rows_without_a_class_are_left_out_and_the_others_keep_their_numbers() {
    let table = cases("a c; z ?; x p; y q; x ?; x p");
    assert_eq!(blocks(&table), "a=x:25 a=y:3");
    let sets = RoughSets::new(&table);
    assert_eq!(sets.characteristic_set(0), None);
    assert_eq!(sets.concept(0).to_string(), "{2, 5}");
}

#[test]
fn alpha_is_an_exact_fraction() {
    let parsed = |text: &str| text.parse::<Certainty>().map(|certainty| certainty.to_string()).ok();
    assert_eq!(
        ["Certain", "1", "possible", "0,5", "2/4", "0.35", "4/6"].map(|text| parsed(text).unwrap()),
        ["certain", "certain", "possible", "0.5", "0.5", "0.35", "2/3"]
    );
    assert!(["0", "1.5", "-1", "nan", "3/2", "1/0", "sure"].into_iter().all(|text| parsed(text).is_none()));
    let table = cases("a c; x p; x p; x q");
    let size = |alpha: &str| {
        let sets =
            RoughSets::new(&table).approximations(Approximation::Concept, alpha.parse().unwrap(), &Run::default());
        sets.unwrap()[0].rows().len()
    };
    assert_eq!([size("2/3"), size("0.667")], [3, 0]);
}
