//! Every seed passes its check, so that fuzzing starts from inputs that get somewhere.

use std::fs;
use std::path::Path;

#[test]
fn every_seed_is_accepted_and_passes() {
    for target in missing_fuzz::TARGETS {
        let folder =
            if target.name == "model" { "../../fixtures/models/v1" } else { &format!("seeds/{}", target.name) };
        for seed in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            let path = seed.unwrap().path();
            // The answers of the models lie beside them.
            let is_answer = target.name == "model" && path.extension().unwrap() == "csv";
            assert_eq!((target.check)(&fs::read(&path).unwrap()).is_some(), !is_answer, "{}", path.display());
        }
    }
}
