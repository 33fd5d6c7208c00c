//! The laws of approximations, and agreement with the definitions, on random tables.

use missing_core::Run;
use missing_parallel_rules::Approximation::{Concept, Singleton, Subset};
use missing_parallel_rules::{Cases, Certainty, RoughSets, RowSet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::naive::{Naive, Set};
use crate::tables::cases;

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() }
}

/// Tables of up to four numeric or symbolic columns and three classes, with a share of gaps out of `marks`.
pub fn tables(rows: std::ops::Range<usize>, most_values: usize, marks: &'static str) -> impl Strategy<Value = String> {
    let columns = prop::collection::vec((any::<bool>(), 1..=most_values, 0..50_usize), 1..=4);
    let rows = prop::collection::vec((any::<[(u16, u16); 4]>(), 0..3_usize), rows);
    (columns, rows).prop_map(move |(columns, rows)| {
        let mut text: String = (0..columns.len()).map(|at| format!("a{at} ")).chain(["class".into()]).collect();
        for (row, (draws, class)) in rows.into_iter().enumerate() {
            text.push(';');
            for (&(is_number, values, gap_percent), (value, gap)) in columns.iter().zip(draws) {
                let (value, gap) = (value as usize % values, gap as usize);
                let is_gap = row > 0 && !marks.is_empty() && gap % 100 < gap_percent;
                text += &match (is_gap, is_number) {
                    (true, _) => format!("{} ", marks.as_bytes()[gap / 100 % marks.len()] as char),
                    (false, true) => format!("{value} "),
                    (false, false) => format!("v{value} "),
                };
            }
            text += ["p", "q", "r"][if row < 2 { row } else { class }];
        }
        text
    })
}

fn sixths(sixths: usize) -> Certainty {
    Certainty::alpha(sixths as u32, 6).unwrap_or(Certainty::POSSIBLE)
}

fn plain(rows: &RowSet) -> Set {
    rows.rows().iter().copied().collect()
}

fn agrees_with_the_definitions(cases: &Cases, level: usize, by_subset: bool) {
    let (sets, naive) = (RoughSets::new(cases), Naive::new(cases));
    assert_eq!(sets.blocks().map(|(condition, block)| (condition, plain(&block))).collect::<Vec<_>>(), naive.blocks);
    for case in 0..cases.count() {
        assert_eq!(plain(&sets.characteristic_set(case).unwrap()), naive.characteristic_set(case));
    }
    let kind = if by_subset { Subset } else { Concept };
    let mut rules = Vec::new();
    for (class, found) in sets.approximations(kind, sixths(level), &Run::default()).unwrap().iter().enumerate() {
        assert_eq!(plain(found), naive.approximation(class, kind, level));
        rules.extend(naive.rules(class, &plain(found)));
    }
    assert_eq!(sets.induce(kind, sixths(level), &Run::default()).unwrap().rules, rules);
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn approximations_obey_their_laws(table in tables(2..16, 4, "?*-")) {
        let cases = cases(&table);
        let sets = RoughSets::new(&cases);
        let levels = |kind| (0..=6).map(|level| sets.approximations(kind, sixths(level), &Run::default()).unwrap()).collect::<Vec<_>>();
        let (singleton, subset, concept) = (levels(Singleton), levels(Subset), levels(Concept));
        prop_assert_eq!(&subset[6], &concept[6]);
        for class in 0..cases.target().classes.len() {
            for kind in [&singleton, &subset, &concept] {
                prop_assert!(kind[6][class].is_subset(&sets.concept(class)) && sets.concept(class).is_subset(&kind[0][class]));
                prop_assert!(kind.windows(2).all(|pair| pair[1][class].is_subset(&pair[0][class])));
            }
            for level in 0..=6 {
                prop_assert!(concept[level][class].is_subset(&subset[level][class]));
                prop_assert!(singleton[level][class].is_subset(&subset[level][class]));
            }
        }
        prop_assert!((0..cases.count()).all(|row| sets.characteristic_set(row).unwrap().rows().contains(&row)));
    }

    #[test]
    fn without_gaps_the_three_kinds_agree(table in tables(2..16, 3, "")) {
        let cases = cases(&table);
        for certainty in [Certainty::CERTAIN, Certainty::POSSIBLE] {
            let of = |kind| RoughSets::new(&cases).approximations(kind, certainty, &Run::default()).unwrap();
            prop_assert!(of(Singleton) == of(Subset) && of(Subset) == of(Concept));
        }
    }

    #[test]
    fn small_tables_agree_with_the_definitions(table in tables(2..20, 6, "??*-"), level in 0..=6_usize, by_subset: bool) {
        agrees_with_the_definitions(&cases(&table), level, by_subset);
    }
}

proptest! {
    #![proptest_config(config(6))]

    /// Only here are values rare enough that their blocks are not kept as bits.
    #[test]
    fn longer_tables_agree_with_the_definitions(table in tables(130..150, 60, "??????*-"), level in 0..=6_usize) {
        agrees_with_the_definitions(&cases(&table), level, false);
    }

    #[test]
    fn rare_values_give_the_same_characteristic_sets(table in tables(600..700, 400, "????????????????????????*-")) {
        let cases = cases(&table);
        let (sets, naive) = (RoughSets::new(&cases), Naive::new(&cases));
        for case in (0..cases.count()).step_by(7) {
            prop_assert_eq!(plain(&sets.characteristic_set(case).unwrap()), naive.characteristic_set(case));
        }
    }
}
