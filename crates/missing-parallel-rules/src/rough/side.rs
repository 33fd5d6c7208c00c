//! The nested blocks of `a >= cut`, or of `a < cut`, without a set for every cut.

use fixedbitset::FixedBitSet;

use super::attribute::{Attribute, Cell, DENSE_SHARE, Groups, insert_all};

/// One side of a numeric attribute with `V` values. Each case has a depth: 0 if its cell is lost,
/// otherwise from 1 for the outermost value to `V`. A bound lets pass the cases of its own depth
/// or more, so the bounds are `2..=V`.
pub(crate) struct Side {
    /// The index of the attribute.
    pub attribute: usize,
    /// Whether its bounds are `a < cut`.
    pub is_upper: bool,
    /// The greatest depth, `V`.
    pub deepest: u32,
    /// The depth of each case: that of the deepest value that its cell stands for.
    pub depths: Vec<u32>,
    pub cases_by_depth: Groups,
    /// Some blocks with their sizes, by rising size. The others differ from one of them by few cases.
    kept: Vec<(usize, FixedBitSet)>,
}

impl Side {
    pub fn new(index: usize, attribute: &Attribute, is_upper: bool) -> Self {
        let deepest = attribute.values.len() as u32;
        let depth_of_value = |value: u32| if is_upper { deepest - value } else { value + 1 };
        let depth_of = |&slot: &u32| match attribute.cell(slot) {
            Cell::Known(value) => depth_of_value(value),
            Cell::Lost => 0,
            Cell::Any => deepest,
            Cell::Concept(class) => {
                let values = &attribute.class_values[class];
                if is_upper { values.first() } else { values.last() }.map_or(0, |&value| depth_of_value(value))
            }
        };
        let depths: Vec<u32> = attribute.slots.iter().map(depth_of).collect();
        let cases_by_depth = Groups::new(&depths, deepest as usize + 1);
        let mut block = FixedBitSet::with_capacity(depths.len());
        let mut kept = vec![(0, block.clone())];
        for bound in (2..=deepest).rev() {
            insert_all(&mut block, cases_by_depth.of(bound));
            let size = cases_by_depth.onward(bound).len();
            if (size - kept[kept.len() - 1].0) * DENSE_SHARE >= depths.len() {
                kept.push((size, block.clone()));
            }
        }
        Self { attribute: index, is_upper, deepest, depths, cases_by_depth, kept }
    }

    /// The index of a bound's cut among the attribute's rising cuts.
    pub fn cut_of(&self, bound: u32) -> u32 {
        if self.is_upper { self.deepest - bound } else { bound - 2 }
    }

    pub fn block_size(&self, bound: u32) -> usize {
        self.cases_by_depth.onward(bound).len()
    }

    /// The block of a bound; `scratch` holds it if it is not kept.
    pub fn block<'a>(&'a self, bound: u32, scratch: &'a mut FixedBitSet) -> &'a FixedBitSet {
        let cases = self.cases_by_depth.onward(bound);
        let (size, inner) = &self.kept[self.kept.partition_point(|(size, _)| *size <= cases.len()) - 1];
        if *size == cases.len() {
            return inner;
        }
        scratch.clone_from(inner);
        insert_all(scratch, &cases[..cases.len() - size]);
        scratch
    }
}
