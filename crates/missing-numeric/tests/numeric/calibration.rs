//! Corridors and folds.

use missing_core::Run;
use missing_numeric::corridor::{Promise, guaranteed_quality};
use missing_numeric::folds::Folds;

#[test]
fn a_guaranteed_corridor_has_the_binomial_rank() {
    let promise = Promise::AtLeast { quality: 0.9, reliability: 0.95 };
    assert_eq!([29, 45, 46, 100, 300, 1000].map(|count| promise.rank(count).unwrap()), [29, 45, 45, 96, 279, 916]);
    assert_eq!((promise.rank(28), promise.errors_needed()), (None, 29));
}

#[test]
fn an_average_corridor_leaves_room_for_the_new_value() {
    let promise = Promise::OnAverage(0.9);
    assert_eq!((promise.rank(8), promise.rank(9), promise.errors_needed()), (None, Some(9), 9));
    assert_eq!(promise.half_width((1..=19).map(|error| -f64::from(error))), Some(18.0));
}

#[test]
fn the_guaranteed_quality_is_the_clopper_pearson_limit() {
    for (misses, count, limit) in [(4, 100, 0.08920), (5, 100, 0.10225), (0, 7, 0.34816), (7, 7, 1.0)] {
        assert!((1.0 - guaranteed_quality(misses, count, 0.95) - limit).abs() < 1e-5);
    }
}

#[test]
fn stratified_folds_share_out_each_stratum() {
    let strata: Vec<usize> = (0..30).map(|item| usize::from(item % 6 == 0)).collect();
    let folds = Folds::stratified(&strata, 5, &mut Run::default().stream("test", 0));
    for fold in 0..5 {
        let (training, held_out) = folds.split(fold);
        assert_eq!((training.len(), held_out.iter().map(|&item| strata[item]).sum::<usize>()), (24, 1));
    }
}
