//! libFuzzer around the target that `MISSING_FUZZ_TARGET` names.

#![no_main]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::LazyLock;

use missing_fuzz::FuzzTarget;

const LARGEST_ALLOCATION: usize = 256 << 20;

/// Refuses a huge request, which makes it a finding. The system would grant it without touching it.
struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

// SAFETY: a request is refused with null, or goes to the system's allocator as it is.
#[allow(unsafe_code, reason = "libFuzzer sees allocations only under a sanitizer, which stable Rust lacks")]
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_ALLOCATION { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

static TARGET: LazyLock<&FuzzTarget> = LazyLock::new(|| {
    let name = std::env::var("MISSING_FUZZ_TARGET").expect("run this through `cargo xtask fuzz`");
    missing_fuzz::TARGETS.iter().find(|target| target.name == name).expect("no target has this name")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    (TARGET.check)(input);
});
