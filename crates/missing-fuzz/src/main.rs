//! libFuzzer around the target that `MISSING_FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

use missing_fuzz::Target;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("MISSING_FUZZ_TARGET").expect("run this through `cargo xtask fuzz`");
    missing_fuzz::TARGETS.iter().find(|target| target.name == name).expect("no target has this name")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    (TARGET.check)(input);
});
