//! One column as rough sets see it: each cell stands for a set of values.

use fixedbitset::FixedBitSet;
use missing_core::State;

use crate::Cases;

/// A set of cases is kept as bits once it holds this share of them, which bounds the memory.
pub(crate) const DENSE_SHARE: usize = 64;

/// What a slot stands for.
#[derive(Clone, Copy)]
pub(crate) enum Cell {
    Known(u32),
    Lost,
    Any,
    /// Any value seen in this class.
    Concept(usize),
}

/// A column whose cells are coded as slots: first the known values, then lost, do-not-care, and
/// the attribute-concept gap of each class.
pub(crate) struct Attribute {
    /// The index in the table.
    pub column: usize,
    /// The known values by slot: rising numbers, or the codes of labels.
    pub values: Vec<f64>,
    /// The slot of each case.
    pub slots: Vec<u32>,
    /// The rising value slots of each class that has an attribute-concept gap.
    pub class_values: Vec<Vec<u32>>,
    cases_by_slot: Groups,
    /// For each slot, how many cases share a value with it.
    kin_sizes: Vec<u32>,
    /// Those cases, for common values, do-not-care and attribute-concept gaps.
    kin: Vec<Option<Box<FixedBitSet>>>,
    any: FixedBitSet,
}

impl Attribute {
    /// `None` for a column without known values, which tells no case from another.
    pub fn new(cases: &Cases, column: usize) -> Option<Self> {
        let cells = cases.table().column(column);
        let (values, mut slots) = missing_trees::ranks(cells.values());
        if values.is_empty() {
            return None;
        }
        let lost = values.len() as u32;
        let class_values = class_values(cases, cells.states(), &slots);
        for ((slot, state), &class) in slots.iter_mut().zip(cells.states()).zip(cases.classes()) {
            match state {
                State::DontCare => *slot = lost + 1,
                State::Concept if !class_values[class as usize].is_empty() => *slot = lost + 2 + class,
                _ => {}
            }
        }
        let cases_by_slot = Groups::new(&slots, values.len() + 2 + class_values.len());
        let mut any = FixedBitSet::with_capacity(slots.len());
        insert_all(&mut any, cases_by_slot.of(lost + 1));
        let mut attribute =
            Self { column, values, slots, class_values, cases_by_slot, kin_sizes: Vec::new(), kin: Vec::new(), any };
        attribute.index_kin();
        Some(attribute)
    }

    fn index_kin(&mut self) {
        let counts: Vec<u32> = (0..self.slot_count()).map(|slot| self.cases_by_slot.of(slot).len() as u32).collect();
        self.spread(&counts, &mut Vec::new()).clone_into(&mut self.kin_sizes);
        self.kin_sizes.resize(counts.len(), 0);
        self.kin = vec![None; counts.len()];
        for (slot, count) in (0..).zip(counts) {
            let mut kin = FixedBitSet::new();
            match self.cell(slot) {
                Cell::Known(_) if count as usize * DENSE_SHARE >= self.slots.len() => self.write_kin(slot, &mut kin),
                Cell::Concept(class) if count > 0 => kin = self.concept_kin(class),
                _ => continue,
            }
            self.kin_sizes[slot as usize] = kin.count_ones(..) as u32;
            self.kin[slot as usize] = Some(Box::new(kin));
        }
    }

    fn concept_kin(&self, class: usize) -> FixedBitSet {
        let own = &self.class_values[class];
        let mut kin = self.any.clone();
        own.iter().for_each(|&value| insert_all(&mut kin, self.cases_by_slot.of(value)));
        for (other, values) in self.class_values.iter().enumerate() {
            if values.iter().any(|value| own.binary_search(value).is_ok()) {
                insert_all(&mut kin, self.cases_by_slot.of(self.concept_slot(other)));
            }
        }
        kin
    }

    pub fn slot_count(&self) -> u32 {
        self.concept_slot(self.class_values.len())
    }

    fn concept_slot(&self, class: usize) -> u32 {
        (self.values.len() + 2 + class) as u32
    }

    pub fn cell(&self, slot: u32) -> Cell {
        match (slot as usize).checked_sub(self.values.len()) {
            None => Cell::Known(slot),
            Some(0) => Cell::Lost,
            Some(1) => Cell::Any,
            Some(past) => Cell::Concept(past - 2),
        }
    }

    /// From the count of cases in each slot, the count of those that may have each value.
    pub fn spread<'a>(&self, counts: &[u32], totals: &'a mut Vec<u32>) -> &'a [u32] {
        let (known, gaps) = counts.split_at(self.values.len());
        totals.clear();
        totals.extend(known.iter().map(|count| count + gaps[1]));
        for (values, &count) in self.class_values.iter().zip(&gaps[2..]).filter(|(_, count)| **count > 0) {
            values.iter().for_each(|&value| totals[value as usize] += count);
        }
        totals
    }

    /// Whether a cell in `slot` may have `value`.
    pub fn allows(&self, slot: u32, value: u32) -> bool {
        match self.cell(slot) {
            Cell::Known(known) => known == value,
            Cell::Lost => false,
            Cell::Any => true,
            Cell::Concept(class) => self.class_values[class].binary_search(&value).is_ok(),
        }
    }

    /// How many cases share a value with a known cell or an attribute-concept gap.
    pub fn kin_size(&self, slot: u32) -> usize {
        self.kin_sizes[slot as usize] as usize
    }

    /// Whether a case is one of those.
    pub fn is_kin(&self, slot: u32, case: u32) -> bool {
        match &self.kin[slot as usize] {
            Some(kin) => kin.contains(case as usize),
            None => self.allows(self.slots[case as usize], slot),
        }
    }

    /// Those cases as bits; `scratch` holds them if they are not kept.
    pub fn kin<'a>(&'a self, slot: u32, scratch: &'a mut FixedBitSet) -> &'a FixedBitSet {
        if let Some(kin) = &self.kin[slot as usize] {
            return kin;
        }
        self.write_kin(slot, scratch);
        scratch
    }

    /// The cases that may have a value, in no order.
    pub fn cases_allowing(&self, value: u32) -> impl Iterator<Item = u32> {
        self.cases_by_slot.of(self.values.len() as u32 + 1).iter().chain(self.particular_cases(value)).copied()
    }

    /// The cases that have a value themselves or through their class.
    fn particular_cases(&self, value: u32) -> impl Iterator<Item = &u32> {
        let gaps = (self.concept_slot(0)..self.slot_count()).filter(move |&slot| self.allows(slot, value));
        gaps.chain([value]).flat_map(|slot| self.cases_by_slot.of(slot))
    }

    fn write_kin(&self, value: u32, kin: &mut FixedBitSet) {
        kin.clone_from(&self.any);
        self.particular_cases(value).for_each(|&case| kin.insert(case as usize));
    }
}

fn class_values(cases: &Cases, states: &[State], slots: &[u32]) -> Vec<Vec<u32>> {
    if !states.contains(&State::Concept) {
        return Vec::new();
    }
    let cells = || cases.classes().iter().map(|&class| class as usize).zip(states).zip(slots);
    let mut has_gap = vec![false; cases.target().classes.len()];
    cells().filter(|((_, state), _)| **state == State::Concept).for_each(|((class, _), _)| has_gap[class] = true);
    let mut class_values = vec![Vec::new(); has_gap.len()];
    for ((class, state), &slot) in cells() {
        if has_gap[class] && *state == State::Known {
            class_values[class].push(slot);
        }
    }
    for values in &mut class_values {
        values.sort_unstable();
        values.dedup();
    }
    class_values
}

pub(crate) fn insert_all(set: &mut FixedBitSet, cases: &[u32]) {
    cases.iter().for_each(|&case| set.insert(case as usize));
}

/// The cases in order of a small key.
pub(crate) struct Groups {
    starts: Vec<u32>,
    cases: Vec<u32>,
}

impl Groups {
    pub fn new(keys: &[u32], key_count: usize) -> Self {
        let mut starts = vec![0; key_count + 1];
        keys.iter().for_each(|&key| starts[key as usize + 1] += 1);
        (0..key_count).for_each(|key| starts[key + 1] += starts[key]);
        let (mut next, mut cases) = (starts.clone(), vec![0; keys.len()]);
        for (case, &key) in (0..).zip(keys) {
            cases[next[key as usize] as usize] = case;
            next[key as usize] += 1;
        }
        Self { starts, cases }
    }

    /// The cases with this key.
    pub fn of(&self, key: u32) -> &[u32] {
        &self.cases[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }

    /// The cases with this key or a greater one, by rising key.
    pub fn onward(&self, key: u32) -> &[u32] {
        &self.cases[self.starts[key as usize] as usize..]
    }
}
