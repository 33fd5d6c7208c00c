//! The sizes past which a file is refused.

use crate::{Error, Result};

/// The most columns of a table.
pub const MOST_COLUMNS: usize = 100_000;
/// The most bytes in one row of a text file, and so in one field.
pub const MOST_ROW_BYTES: usize = 64 << 20;
/// The most cells of a sheet or a sparse ARFF file, empty ones included.
pub const MOST_SPARSE_CELLS: usize = 100_000_000;
/// The most bytes of text in the cells of a sheet or a sparse ARFF file, which may store a text
/// once for any number of cells.
pub const MOST_SPARSE_TEXT_BYTES: usize = 1 << 30;
/// The most bytes that one part of a zipped workbook unpacks to.
pub const MOST_WORKBOOK_PART_BYTES: u64 = 8 << 30;
/// How many times its size a gzip, zstd, zip or `.zsav` file unpacks to at most, once it is past
/// [`FREELY_UNPACKED_BYTES`].
pub const MOST_UNPACKING_RATIO: u64 = 500;
/// Up to here a file may unpack by any ratio.
pub const FREELY_UNPACKED_BYTES: u64 = 128 << 20;

pub(crate) fn unpacking_problem(packed: u64, unpacked: u64) -> Option<String> {
    (unpacked > FREELY_UNPACKED_BYTES.max(packed.saturating_mul(MOST_UNPACKING_RATIO))).then(|| {
        format!(
            "it unpacks to more than {} MB and {MOST_UNPACKING_RATIO} times its size, which is the limit; \
             if it is a real table, save it as plain CSV",
            FREELY_UNPACKED_BYTES >> 20
        )
    })
}

pub(crate) fn check_width(name: &str, columns: usize) -> Result<()> {
    if columns > MOST_COLUMNS {
        let problem =
            format!("there are more than {MOST_COLUMNS} columns, which is the limit; keep only those you need");
        return Err(Error::invalid(name, problem));
    }
    Ok(())
}

pub(crate) fn check_area(name: &str, rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MOST_SPARSE_CELLS {
        let problem = format!(
            "{rows} rows by {columns} columns are past the limit of {MOST_SPARSE_CELLS} cells; \
             delete stray cells far from the table, or save it as CSV"
        );
        return Err(Error::invalid(name, problem));
    }
    Ok(())
}

pub(crate) fn check_text(name: &str, bytes: usize) -> Result<()> {
    if bytes > MOST_SPARSE_TEXT_BYTES {
        let limit = MOST_SPARSE_TEXT_BYTES >> 30;
        let problem = format!("the text of all cells is past the limit of {limit} GB; save the table as CSV");
        return Err(Error::invalid(name, problem));
    }
    Ok(())
}

pub(crate) fn row_too_long() -> String {
    format!("the row is longer than the limit of {} MB; check that this is a table", MOST_ROW_BYTES >> 20)
}
