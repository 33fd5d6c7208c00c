//! Model files that are cut short, damaged, newer or no models at all.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};
use missing_core::{Run, Table, packed};
use missing_pipeline::{SavedImputer, SavedModel};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rmpv::Value;

use crate::support::{
    apply, cells, for_each_method, message_pack, mixed, plan, reloaded, saved_bytes, table, table_with,
};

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

/// A file around any MessagePack.
pub fn file_of(named: &[u8]) -> Vec<u8> {
    let mut frame = FrameEncoder::with_frame_info(FrameInfo::new().block_size(BlockSize::Max64KB), Vec::new());
    frame.write_all(named).unwrap();
    sealed(2, &frame.finish().unwrap())
}

/// A file around any payload, with the right length and checksum.
fn sealed(version: u32, payload: &[u8]) -> Vec<u8> {
    let (length, checksum) = ((payload.len() as u64).to_le_bytes(), crc32fast::hash(payload).to_le_bytes());
    [b"\x89MISSNG\n".as_slice(), &version.to_le_bytes(), &length, &checksum, payload].concat()
}

#[test]
fn the_header_is_magic_version_length_and_checksum() {
    assert_eq!(file_of(&message_pack(&small_file())), small_file());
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

    let mut named = message_pack(&small_file());
    let tag = named.windows(6).position(|word| word == b"simple").unwrap();
    named[tag..tag + 6].copy_from_slice(b"future");
    assert!(refusal(&file_of(&named)).contains("upgrade"));
}

type Fields = Vec<(Value, Value)>;

/// The file after `edit` has been given the fields of each of its structs.
fn with_fields(file: &[u8], edit: &dyn Fn(&mut Fields)) -> Vec<u8> {
    fn visit(value: &mut Value, edit: &dyn Fn(&mut Fields)) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, edit)),
            Value::Map(fields) => {
                fields.iter_mut().for_each(|field| visit(&mut field.1, edit));
                // A map of one entry is a variant.
                (fields.len() > 1).then(|| edit(fields));
            }
            _ => {}
        }
    }
    let (mut model, mut named) = (rmpv::decode::read_value(&mut &message_pack(file)[..]).unwrap(), Vec::new());
    visit(&mut model, edit);
    rmpv::encode::write_value(&mut named, &model).unwrap();
    file_of(&named)
}

#[test]
fn a_file_gives_the_same_fills_after_fields_are_added_reordered_or_left_to_their_defaults() {
    let (fitted, batch) = (Table::new(mixed(90, 0.1)).unwrap(), Table::new(mixed(20, 0.3)).unwrap());
    let of_a_later_release = |fields: &mut Fields| {
        fields.push(("unit".into(), Value::Array(vec!["patient".into(), Value::Binary(vec![4, 1, 2, 3, 4])])));
        fields.reverse();
    };
    let of_an_earlier_one = |fields: &mut Fields| {
        fields.retain(|(name, value)| !value.is_nil() && name.as_str() != Some("exact_labels"));
    };
    for_each_method(|_, plan| {
        let file = saved_bytes(plan, &fitted);
        let fills = |file: &[u8]| cells(&apply(&SavedImputer::from_bytes(file).unwrap(), &batch));
        for edited in [with_fields(&file, &of_a_later_release), with_fields(&file, &of_an_earlier_one)] {
            assert!(edited != file && fills(&edited) == fills(&file));
        }
    });
}

#[test]
fn a_file_nested_without_end_is_refused() {
    let mut named = message_pack(&small_file());
    named[b"\x81\xa7Imputer".len()] += 1;
    named.extend([b"\xa4deep".as_slice(), &[0x91; 1_000_000], &[0]].concat());
    assert!(refusal(&file_of(&named)).contains("cannot read"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn packed_numbers_come_back_bit_for_bit(
        floats in prop::collection::vec(prop_oneof![any::<f64>(), any::<f32>().prop_map(f64::from), Just(f64::NAN)], 0..3),
        counts in prop::collection::vec(prop::collection::vec(prop_oneof![0..300u32, any::<u32>()], 0..3), 0..3),
    ) {
        #[derive(serde::Serialize, serde::Deserialize)]
        struct Lists(#[serde(with = "packed")] Vec<f64>, #[serde(with = "packed")] Vec<Vec<u32>>);
        let Lists(again, counted) = rmp_serde::from_slice(&rmp_serde::to_vec_named(&Lists(floats.clone(), counts.clone())).unwrap()).unwrap();
        prop_assert!(again.iter().map(|it| it.to_bits()).eq(floats.iter().map(|it| it.to_bits())) && counted == counts);
    }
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
fn assert_refused_or_harmless(payload: &[u8], file_of: impl Fn(&[u8]) -> Vec<u8>, batch: &Table) {
    let config = Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        cases: std::env::var("PROPTEST_CASES").map_or(100, |cases| cases.parse().unwrap()),
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&edits(), |edits| {
        let mut damaged = payload.to_vec();
        for Edit { place, near_start, removed, added } in edits {
            let at = place.index(if near_start { damaged.len().min(1000) } else { damaged.len() });
            damaged.splice(at..(at + removed).min(damaged.len()), added);
        }
        if let Ok(filled) =
            SavedImputer::from_bytes(&file_of(&damaged)).and_then(|model| model.fill(batch, &Run::default()))
        {
            drop(filled.frame());
            missing_pipeline::filled_cells(&filled).for_each(|cell| drop(cell.entries(1)));
        }
        prop_assert!(LARGEST_ALLOCATION.swap(0, Ordering::Relaxed) < 200 << 20);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_damaged_model_with_a_right_checksum_is_refused_or_harmless() {
    let batch = Table::new(mixed(12, 0.4)).unwrap();
    let tables =
        [table_with(mixed(40, 0.1), |_| {}), table_with(mixed(12, 0.1), |options| options.by = vec!["shop".into()])];
    for_each_method(|_, plan| {
        for table in &tables {
            assert_refused_or_harmless(&message_pack(&saved_bytes(plan, table)), file_of, &batch);
        }
    });
}

#[test]
fn so_is_one_of_format_1() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/models");
    let batch = table(&std::fs::read_to_string(folder.join("new-rows.csv")).unwrap().replace("NA", "_"));
    for name in ["auto", "linear", "forest", "knn", "analogy", "reduction", "pmm", "cart"] {
        let file = std::fs::read(folder.join(format!("v1/impute-{name}.model"))).unwrap();
        assert!(apply(&SavedImputer::from_bytes(&file).unwrap(), &batch).summary().gaps() > 0);
        assert_refused_or_harmless(&file[HEADER..], |payload| sealed(1, payload), &batch);
    }
}
