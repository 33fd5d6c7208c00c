//! The processor's vector instructions and the portable path give the same bits.

use missing_numeric::simd::{F32x8, Isa, Vector, vectorised_with};
use proptest::prelude::*;

fn results(isa: Isa, a: &[f32; 8], b: &[f32; 8]) -> Vec<u32> {
    let (a, b) = (F32x8::load(isa, a), F32x8::load(isa, b));
    let vectors = [
        a + b,
        a - b,
        a * b,
        a / b,
        a.min(b),
        a.max(b),
        a.less(b).and(a),
        a.equal(b).and_not(b),
        a.less(b).select(b, a),
    ];
    let bits = |lane: f32| if lane.is_nan() { u32::MAX } else { lane.to_bits() };
    vectors.into_iter().flat_map(|vector| vector.lanes).map(bits).chain([a.less(b).bits()]).collect()
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn both_paths_agree(lanes in prop::array::uniform2(prop::array::uniform8(prop_oneof![Just(f32::NAN), Just(1.0f32), any::<f32>()]))) {
        let [a, b] = &lanes;
        prop_assert_eq!(vectorised_with(|isa| results(isa, a, b)), results(Isa::default(), a, b));
    }
}
