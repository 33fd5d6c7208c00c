//! The seeds pass their checks, so that fuzzing starts from inputs that get somewhere.

use std::fs;
use std::path::Path;

use missing_fuzz::{FuzzTarget, TARGETS};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn accepts(target: &FuzzTarget, seed: &Path) -> bool {
    (target.check)(&fs::read(seed).unwrap()).is_some()
}

#[test]
fn every_seed_is_accepted_and_passes() {
    for target in TARGETS.iter().filter(|target| target.name != "model") {
        for seed in fs::read_dir(format!("{FOLDER}/seeds/{}", target.name)).unwrap().map(Result::unwrap) {
            assert!(accepts(target, &seed.path()), "{}", seed.path().display());
        }
    }
}

#[test]
fn frozen_models_of_both_kinds_are_applied() {
    let target = TARGETS.iter().find(|target| target.name == "model").unwrap();
    for name in ["impute-auto", "impute-plan", "learn-cart", "learn-mlem2"] {
        assert!(accepts(target, Path::new(&format!("{FOLDER}/../../fixtures/models/v1/{name}.model"))), "{name}");
    }
}
