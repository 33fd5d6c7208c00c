//! A model that opens can be applied, and fills only gaps.

use missing_core::{Filled, Run, Schema};
use missing_io::{Document, ReadOptions};
use missing_pipeline::{Classifying, SavedModel, filled_cells};

use crate::source;

const NEW_ROWS: &str = include_str!("../../../fixtures/models/new-rows.csv");
const ORDERS: &str = include_str!("../../../fixtures/models/orders.csv");

pub fn check(bytes: &[u8]) -> Option<()> {
    let read_for = |schema: &Schema| {
        let read = |rows: &str| Document::read_for(&source("new.csv", rows), &ReadOptions::default(), schema);
        read(NEW_ROWS).or_else(|_| read(ORDERS))
    };
    match SavedModel::from_bytes(&resealed(bytes)?).ok()? {
        SavedModel::Imputer(imputer) => {
            let filled = imputer.fill_conformed(read_for(imputer.schema()).ok()?.table(), &Run::default()).ok()?;
            assert_only_gaps_are_filled(&filled);
        }
        SavedModel::Classifier(classifier) => {
            let document = read_for(classifier.schema()).ok()?;
            let revision = Classifying::new(&classifier).batch(document.table(), &Run::default()).ok()?;
            document.table().revised_frame(&revision).ok()?;
        }
    }
    Some(())
}

/// The file with its length and checksum put right, so that a change reaches the model itself.
fn resealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let (header, payload) = bytes.split_at_checked(SavedModel::HEADER_BYTES)?;
    let (length, checksum) = ((payload.len() as u64).to_le_bytes(), crc32fast::hash(payload).to_le_bytes());
    Some([&header[..header.len() - length.len() - checksum.len()], &length, &checksum, payload].concat())
}

pub fn assert_only_gaps_are_filled(filled: &Filled) {
    for column in filled.columns() {
        let states = filled.source().column(column.column).states();
        assert!(column.fills.iter().all(|fill| states[fill.row].is_gap() && fill.value.is_finite()));
    }
    // It may refuse, as when an indicator's name is taken, but not panic.
    drop(filled.frame());
    filled_cells(filled).for_each(|cell| drop(cell.entries(1)));
}
