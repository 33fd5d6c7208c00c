//! Tests of the numeric building blocks.

mod calibration;
mod glm;
mod linear;
mod neighbours;
mod vectors;

/// Settings under which a property is tried on the same cases in every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
