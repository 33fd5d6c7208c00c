//! Ends a call that runs out of memory with a message, where Rust would abort the process.
//!
//! No check of a file can rule that out: the machine may be small, and a damaged Parquet page may
//! name any size.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Python links this crate too, and a program that only imports it must not be ended.
static IS_WATCHED: AtomicBool = AtomicBool::new(false);
static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// From now on, a request for memory that the system refuses ends the process as bad input does.
pub fn watch() {
    IS_WATCHED.store(true, Ordering::Relaxed);
}

/// The system's allocator, which tells [`run`](crate::run) of a refusal. An entry point installs it.
pub struct WatchedAllocator;

// SAFETY: every request goes to the system's allocator, and every answer comes back, as it is.
#[allow(unsafe_code, reason = "only an allocator learns of a refusal")]
unsafe impl GlobalAlloc for WatchedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn granted(memory: *mut u8, size: usize) -> *mut u8 {
    if memory.is_null() && IS_WATCHED.load(Ordering::Relaxed) {
        give_up(size);
    }
    memory
}

#[cold]
fn give_up(size: usize) {
    if IS_ENDING.swap(true, Ordering::Relaxed) {
        // Another thread is about to end the process, unless its own attempt has led here.
        return std::thread::sleep(Duration::from_secs(5));
    }
    missing_io::try_remove_pending_files();
    let megabytes = size.div_ceil(1 << 20);
    let step = "allow more memory or use fewer rows; if the input is small, it may be damaged";
    writeln!(io::stderr(), "error: there is not enough memory for a further {megabytes} MB; {step}").ok();
    std::process::exit(crate::EXIT_BAD_CALL.into());
}
