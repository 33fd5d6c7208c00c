//! Model files that are cut short, damaged, newer or no models at all.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use missing_core::{Run, Table};
use missing_pipeline::SavedModel;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{apply, for_each_method, mixed, plan, reloaded, saved_bytes, table, table_with};

const HEADER: usize = SavedModel::HEADER_BYTES;

static LARGEST_ALLOCATION: AtomicUsize = AtomicUsize::new(0);

/// The system grants a huge request without touching it, so only the allocator can notice one.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every request goes to the system's allocator as it is.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > 1 << 20 {
            LARGEST_ALLOCATION.fetch_max(layout.size(), Ordering::Relaxed);
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn small_file() -> Vec<u8> {
    saved_bytes(&plan("mean"), &table("x\n2\n4"))
}

fn refusal(bytes: &[u8]) -> String {
    SavedModel::from_bytes(bytes).unwrap_err().to_string()
}

/// A file around any payload, with the right length and checksum.
pub fn sealed(payload: &[u8]) -> Vec<u8> {
    let (length, checksum) = ((payload.len() as u64).to_le_bytes(), crc32fast::hash(payload).to_le_bytes());
    [b"\x89MISSNG\n\x01\0\0\0".as_slice(), &length, &checksum, payload].concat()
}

#[test]
fn the_header_is_magic_version_length_and_checksum() {
    assert_eq!(sealed(&small_file()[HEADER..]), small_file());
}

#[test]
fn a_model_does_not_learn_from_the_batch() {
    let model = reloaded(&plan("mean"), &table("x\n2\n4"));
    assert_eq!(apply(&model, &table("x\n90\n_")).text(1, "x").unwrap(), "3");
}

#[test]
fn a_file_cut_anywhere_says_so() {
    let file = small_file();
    assert!((0..file.len()).all(|length| refusal(&file[..length]).contains("cut short")));
}

#[test]
fn any_flipped_bit_or_added_byte_is_refused() {
    let file = small_file();
    for bit in 0..8 * file.len() {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(refusal(&damaged).contains("checksum") || bit / 8 < HEADER);
    }
    assert!(refusal(&[file.as_slice(), b"\n"].concat()).contains("damaged"));
}

#[test]
fn a_newer_file_or_method_asks_for_an_upgrade() {
    let mut newer = small_file();
    newer[8] = 200;
    assert!(refusal(&newer).contains("format version 200"));

    let mut payload = small_file().split_off(HEADER);
    let tag = payload.windows(4).position(|word| word == b"mean").unwrap();
    payload[tag..tag + 4].copy_from_slice(b"next");
    assert!(refusal(&sealed(&payload)).contains("upgrade"));
}

#[test]
fn the_header_alone_tells_how_much_to_read() {
    let mut file = small_file();
    assert_eq!(SavedModel::check_header(&file[..HEADER]).unwrap(), (file.len() - HEADER) as u64);
    file[12..20].copy_from_slice(&u64::MAX.to_le_bytes());
    assert!(SavedModel::check_header(&file[..HEADER]).unwrap_err().to_string().contains("limit of 16 GB"));
}

#[test]
fn a_table_is_not_a_model() {
    assert!(refusal(b"a,b\n1,2\n").contains("not a saved model"));
}

/// Replaces `removed` bytes at a place by others.
#[derive(Clone, Debug)]
struct Edit {
    place: Index,
    /// Half of the edits fall near the start, where a large model has its structure.
    near_start: bool,
    removed: usize,
    added: Vec<u8>,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let same_length = |bytes: Vec<u8>| (bytes.len(), bytes);
    let change = prop_oneof![
        4 => (0..6u8).prop_map(|small| (1, vec![small])),
        3 => any::<u8>().prop_map(|byte| (1, vec![byte])),
        1 => prop::sample::select(vec![f64::NAN, f64::INFINITY, -1e308, 0.0, 1e18]).prop_map(move |number| same_length(number.to_le_bytes().into())),
        2 => (1..9usize).prop_map(|length| (1, [vec![0xff; length], vec![0x07]].concat())),
        1 => (0..9usize, prop::collection::vec(any::<u8>(), 0..9)),
    ];
    let edit = (any::<Index>(), any::<bool>(), change).prop_map(|(place, near_start, (removed, added))| Edit {
        place,
        near_start,
        removed,
        added,
    });
    prop::collection::vec(edit, 1..3)
}

/// `PROPTEST_CASES` makes the search longer.
#[test]
fn a_damaged_model_with_a_right_checksum_is_refused_or_harmless() {
    let batch = Table::new(mixed(12, 0.4)).unwrap();
    let tables =
        [table_with(mixed(40, 0.1), |_| {}), table_with(mixed(12, 0.1), |options| options.by = Some("shop".into()))];
    for_each_method(|_, plan| {
        for table in &tables {
            let payload = saved_bytes(plan, table).split_off(HEADER);
            let config = Config {
                rng_seed: RngSeed::Fixed(7),
                failure_persistence: None,
                max_shrink_iters: 0,
                cases: std::env::var("PROPTEST_CASES").map_or(100, |cases| cases.parse().unwrap()),
                ..Config::default()
            };
            let outcome = TestRunner::new(config).run(&edits(), |edits| {
                let mut damaged = payload.clone();
                for Edit { place, near_start, removed, added } in edits {
                    let at = place.index(if near_start { damaged.len().min(1000) } else { damaged.len() });
                    damaged.splice(at..(at + removed).min(damaged.len()), added);
                }
                let model = SavedModel::from_bytes(&sealed(&damaged)).and_then(SavedModel::into_imputer);
                if let Ok(filled) = model.and_then(|model| model.fill(&batch, &Run::default())) {
                    drop((filled.frame(), missing_pipeline::cells_frame(&filled)));
                }
                prop_assert!(LARGEST_ALLOCATION.swap(0, Ordering::Relaxed) < 200 << 20);
                Ok(())
            });
            outcome.unwrap();
        }
    });
}
