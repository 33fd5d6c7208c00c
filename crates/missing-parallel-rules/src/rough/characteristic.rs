//! The characteristic set K(x) of a case (Grzymala-Busse 2004): the cases that cannot be told from it,
//! which is the intersection of the blocks of its known values.

use fixedbitset::FixedBitSet;

use super::attribute::{Attribute, Cell, DENSE_SHARE};
use super::{RoughSets, RowSet};

impl RoughSets<'_> {
    /// The rows that cannot be told from a row, counted from 0; `None` if it has no class.
    pub fn characteristic_set(&self, row: usize) -> Option<RowSet> {
        let case = self.cases.rows().iter().position(|&own| own == row)?;
        Some(self.row_set(Finder::new(self).characteristic_set(case).iter().map(|&case| case as usize)))
    }

    /// The cases in groups of equal cells and class, which have the same characteristic set.
    pub(super) fn equal_cases(&self) -> Vec<Vec<u32>> {
        let cells = |case: u32| {
            let slots = self.attributes.iter().map(move |attribute| attribute.slots[case as usize]);
            slots.chain([self.cases.classes()[case as usize]])
        };
        let mut cases: Vec<u32> = (0..self.cases.count() as u32).collect();
        cases.sort_unstable_by(|&a, &b| cells(a).cmp(cells(b)));
        cases.chunk_by(|&a, &b| cells(a).eq(cells(b))).map(<[u32]>::to_vec).collect()
    }
}

/// Builds one characteristic set at a time, in buffers that it reuses.
pub(super) struct Finder<'a> {
    sets: &'a RoughSets<'a>,
    /// The cells of the case that tell cases apart, the rarest first.
    telling: Vec<(&'a Attribute, u32)>,
    bits: FixedBitSet,
    scratch: FixedBitSet,
    found: Vec<u32>,
}

impl<'a> Finder<'a> {
    pub fn new(sets: &'a RoughSets<'a>) -> Self {
        Self { sets, telling: Vec::new(), bits: sets.no_cases(), scratch: sets.no_cases(), found: Vec::new() }
    }

    /// The cases of the set, in no order.
    pub fn characteristic_set(&mut self, case: usize) -> &[u32] {
        let cells = self.sets.attributes.iter().map(|attribute| (attribute, attribute.slots[case]));
        self.telling.clear();
        self.telling.extend(
            cells.filter(|(attribute, slot)| matches!(attribute.cell(*slot), Cell::Known(_) | Cell::Concept(_))),
        );
        self.telling.sort_unstable_by_key(|(attribute, slot)| attribute.kin_size(*slot));
        self.found.clear();
        let used = self.list_candidates();
        for &(attribute, slot) in &self.telling[used..] {
            // The case itself is always left.
            if self.found.len() == 1 {
                break;
            }
            self.found.retain(|&other| attribute.is_kin(slot, other));
        }
        &self.found
    }

    /// Narrows all cases by the first telling cells, until few enough are left to test one by
    /// one. Returns how many cells it used.
    fn list_candidates(&mut self) -> usize {
        let count = self.sets.cases.count() as f64;
        let few = count / (4 * DENSE_SHARE) as f64;
        if let Some(&(attribute, slot)) = self.telling.first()
            && let Cell::Known(value) = attribute.cell(slot)
            && attribute.kin_size(slot) as f64 <= few
        {
            self.found.extend(attribute.cases_allowing(value));
            return 1;
        }
        self.bits.insert_range(..);
        let (mut expected, mut used) = (count, 0);
        for &(attribute, slot) in &self.telling {
            self.bits.intersect_with(attribute.kin(slot, &mut self.scratch));
            used += 1;
            // Counting is dearer than narrowing, so it only confirms the estimate.
            expected *= attribute.kin_size(slot) as f64 / count;
            if expected <= few / 4.0 {
                expected = self.bits.count_ones(..) as f64;
                if expected <= few {
                    break;
                }
            }
        }
        self.found.extend(self.bits.ones().map(|case| case as u32));
        used
    }
}
