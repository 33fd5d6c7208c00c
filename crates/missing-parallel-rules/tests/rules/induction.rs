//! The rules of the worked examples.

use missing_core::Run;
use missing_parallel_rules::{Answer, Approximation, Basis, Cases, Certainty, Induced, Learner, RoughSets};
use rand::RngExt;

use crate::tables::*;

fn induce(cases: &Cases, certainty: Certainty) -> Induced {
    RoughSets::new(cases).induce(Approximation::Concept, certainty, &Run::default()).unwrap()
}

fn certain(cases: &Cases) -> String {
    spelled(cases, &induce(cases, Certainty::CERTAIN).rules)
}

fn possible(cases: &Cases) -> String {
    spelled(cases, &induce(cases, Certainty::POSSIBLE).rules)
}

#[test]
fn flu_with_lost_gaps() {
    assert_eq!(
        certain(&flu(LOST)),
        "T=high & N=no -> yes (2,1,1); H=yes & N=yes -> yes (2,2,2); T=normal -> no (1,2,2); H=no -> no (1,2,2)"
    );
    assert_eq!(
        possible(&flu(LOST)),
        "H=yes -> yes (1,3,4); T=high & N=no -> yes (2,1,1); N=yes & T=high -> no (2,1,2); \
         T=normal -> no (1,2,2); H=no -> no (1,2,2)"
    );
    let induced = induce(&flu(LOST), Certainty::CERTAIN);
    assert_eq!([digits(&induced.uncovered), digits(&induced.skipped)], ["58", ""]);
}

#[test]
fn flu_with_dont_care_gaps() {
    assert_eq!(certain(&flu(DONT_CARE)), "T=very_high & N=yes -> yes (2,2,2); T=normal & H=no & N=yes -> no (3,1,1)");
    assert_eq!(
        possible(&flu(DONT_CARE)),
        "H=yes -> yes (1,4,6); T=very_high -> yes (1,2,3); T=high -> no (1,2,5); T=normal -> no (1,3,4)"
    );
}

#[test]
fn flu_with_attribute_concept_gaps() {
    assert_eq!(
        certain(&flu(CONCEPT)),
        "T=very_high -> yes (1,2,2); N=no & T=high & H=yes -> yes (3,2,2); T=normal -> no (1,3,3)"
    );
    assert_eq!(
        possible(&flu(CONCEPT)),
        "H=yes & T=high -> yes (2,3,4); T=very_high -> yes (1,2,2); T=high & N=yes -> no (2,1,3); T=normal -> no (1,3,3)"
    );
}

#[test]
fn flu_with_mixed_gaps() {
    let (yes, no) =
        ("H=yes & T=high -> yes (2,3,3); T=very_high -> yes (1,2,2)", "T=normal -> no (1,2,2); H=no -> no (1,2,2)");
    assert_eq!(certain(&flu(MIXED)), format!("{yes}; {no}"));
    assert_eq!(possible(&flu(MIXED)), format!("{yes}; N=yes & T=high -> no (2,1,3); {no}"));
}

#[test]
fn bounds_are_merged_into_intervals() {
    let no = "T<36.95 -> no (1,2,2); 37.55<=T<38.35 -> no (1,1,1); H=no -> no (1,2,2)";
    assert_eq!(certain(&cases(FLU_NUMERIC)), format!("T>=38.35 -> yes (1,1,1); 36.95<=T<37.55 -> yes (1,2,2); {no}"));
    assert_eq!(possible(&cases(FLU_NUMERIC)), format!("H=yes -> yes (1,3,4); T>=37.35 & N=no -> yes (2,1,1); {no}"));
}

#[test]
fn the_published_table() {
    let table = cases(PUBLISHED);
    assert_eq!(certain(&table), "T=high & C=no -> yes (2,1,1); H=yes & C=no -> no (2,2,2)");
    assert_eq!(
        spelled(&table, &induce(&table, Certainty::MIDDLE).rules),
        "H=no -> yes (1,2,3); H=yes & C=yes -> yes (2,1,2); T=normal & H=yes -> no (2,2,3); C=yes & T=normal -> no (2,2,3)"
    );
    assert_eq!(
        possible(&table),
        "C=no -> yes (1,3,5); T=high -> yes (1,2,3); H=yes -> no (1,3,4); T=high -> no (1,1,3); C=yes & T=normal -> no (2,2,3)"
    );
}

#[test]
fn the_published_lem2_rules() {
    let table = "T H N flu; high yes no yes; very_high no no yes; very_high yes no no; normal no no no; \
                 high no yes maybe; normal yes yes maybe; high yes no no";
    assert_eq!(
        possible(&cases(table)),
        "N=no & T=high -> yes (2,1,2); T=very_high & H=no -> yes (2,1,1); N=no & H=yes -> no (2,2,3); \
         T=normal & H=no -> no (2,1,1); N=yes -> maybe (1,2,2)"
    );
}

#[test]
fn a_rule_that_later_ones_cover_is_dropped() {
    let table = cases("A B C class; a b a p; b a b p; b b a p; a a b p; a a a q");
    assert_eq!(certain(&table), "B=b -> p (1,2,2); C=b -> p (1,2,2); B=a & C=a -> q (2,1,1)");
}

#[test]
fn a_row_that_no_conditions_can_single_out_is_skipped_and_reported() {
    let table = cases("A class; 1 p; 3 p; - p; 2 q");
    assert_eq!(certain(&table), "A<1.5 -> p (1,2,2); A>=2.5 -> p (1,2,2)");
    assert_eq!(digits(&induce(&table, Certainty::CERTAIN).skipped), "4");
    assert_eq!(digits(&induce(&cases("A class; x p; y q; ? q"), Certainty::POSSIBLE).uncovered), "3");
}

/// Rules this weak make a class of over 4,096 rows be covered in halves.
#[test]
fn a_large_noisy_table_is_still_covered_by_certain_rules() {
    let stream = &mut Run::default().stream("test", 0);
    let mut row = |row: usize| {
        let [a, b] = [(); 2].map(|()| stream.random_range(0..100_000));
        format!("{a} {b} {}", if row.is_multiple_of(8) { "q" } else { "p" })
    };
    let cases = cases(&format!("A B class; {}", Vec::from_iter((0..5_500).map(&mut row)).join("; ")));
    let induced = induce(&cases, Certainty::CERTAIN);
    assert!(induced.uncovered.rows().is_empty() && induced.rules.iter().all(|rule| rule.strength == rule.coverage));

    let classifier = Learner::default().train(&cases, &Run::default()).unwrap().classifier;
    let answers = classifier.classify(cases.table(), &Run::default()).unwrap();
    let is_right =
        |(answer, &class): (&Answer, &u32)| answer.class == class as usize && answer.basis == Basis::Complete;
    assert!(answers.iter().zip(cases.classes()).all(is_right));
}

#[test]
fn lem2_takes_numbers_for_symbols() {
    let table = cases("A class; 1 p; 2 p; 3 q");
    let induced = RoughSets::symbolic(&table).induce(Approximation::Concept, Certainty::CERTAIN, &Run::default());
    assert_eq!(spelled(&table, &induced.unwrap().rules), "A=1 -> p (1,1,1); A=2 -> p (1,1,1); A=3 -> q (1,1,1)");
}

#[test]
fn singleton_approximations_give_no_rules() {
    let refused = RoughSets::new(&flu(LOST)).induce(Approximation::Singleton, Certainty::CERTAIN, &Run::default());
    assert!(refused.unwrap_err().to_string().contains("concept or subset"));
}
