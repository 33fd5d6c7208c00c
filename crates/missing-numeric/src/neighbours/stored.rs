//! Donors as files hold them, free of the blocks in which they are searched.

use std::sync::OnceLock;

use missing_core::packed;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Donors, LANES, Real};

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Stored<F: Real> {
    rows: usize,
    width: usize,
    /// One column after another.
    #[serde(with = "packed")]
    cells: Vec<F>,
}

impl<F: Real> Serialize for Donors<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { rows, width, .. } = *self;
        let column = |column| self.blocks.iter().skip(column).step_by(width).flatten().take(rows).copied();
        Stored { rows, width, cells: (0..width).flat_map(column).collect() }.serialize(serializer)
    }
}

impl<'de, F: Real> Deserialize<'de> for Donors<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::<F> { rows, width, cells } = Stored::deserialize(deserializer)?;
        if rows.checked_mul(width) != Some(cells.len()) || (width == 0 && rows > 0) {
            return Err(Error::custom("donors with too few cells"));
        }
        let block = |at: usize| {
            let (first, mut block) = (at / width * LANES, [F::of(f64::NAN); LANES]);
            let own = &cells[at % width * rows..][first..rows.min(first + LANES)];
            block[..own.len()].copy_from_slice(own);
            block
        };
        Ok(Self { rows, width, blocks: (0..rows.div_ceil(LANES) * width).map(block).collect(), index: OnceLock::new() })
    }
}
