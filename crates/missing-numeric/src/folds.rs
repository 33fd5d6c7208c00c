//! Seeded folds and samples.

use missing_core::{Stream, Table};
use rand::seq::SliceRandom;

/// The numbers `0..count` in random order.
pub fn shuffled(count: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(stream);
    order
}

/// At most `most` of `items`, chosen at random and kept in their order.
pub fn sample<T: Copy>(items: &[T], most: usize, stream: &mut Stream) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }
    let mut chosen = rand::seq::index::sample(stream, items.len(), most).into_vec();
    chosen.sort_unstable();
    chosen.into_iter().map(|at| items[at]).collect()
}

/// For each row, a number that it shares with the rows that must stay with it: see [`Structure::blocks`](missing_core::Structure::blocks).
pub fn blocks(table: &Table) -> Vec<usize> {
    table.structure().map_or_else(|| (0..table.height()).collect(), |structure| structure.blocks(table.height()))
}

/// Items dealt into folds whose sizes differ by one at most.
#[derive(Clone, Debug)]
pub struct Folds {
    fold_of: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Shuffles `items` and deals them into `count` folds, or fewer if there are fewer items.
    pub fn deal(items: usize, count: usize, stream: &mut Stream) -> Self {
        Self::in_order(&shuffled(items, stream), count)
    }

    /// Like [`deal`](Self::deal), and each stratum is spread evenly over the folds.
    pub fn stratified(strata: &[usize], count: usize, stream: &mut Stream) -> Self {
        let mut order = shuffled(strata.len(), stream);
        order.sort_by_key(|&item| strata[item]);
        Self::in_order(&order, count)
    }

    /// Like [`stratified`](Self::stratified), but the items of one block stay together, in the stratum of its first.
    pub fn in_blocks(strata: &[usize], blocks: &[usize], count: usize, stream: &mut Stream) -> Self {
        let (mut places, mut own_strata) = (foldhash::HashMap::default(), Vec::new());
        let place = |(&block, &stratum): (&usize, &usize)| {
            *places.entry(block).or_insert_with(|| {
                own_strata.push(stratum);
                own_strata.len() - 1
            })
        };
        let places: Vec<usize> = blocks.iter().zip(strata).map(place).collect();
        let dealt = Self::stratified(&own_strata, count, stream);
        Self { fold_of: places.into_iter().map(|place| dealt.of(place)).collect(), count: dealt.count }
    }

    /// Puts item `i` into fold `key(i) % count`.
    pub fn by_key(items: usize, count: usize, key: impl Fn(usize) -> usize) -> Self {
        Self { fold_of: (0..items).map(|item| key(item) % count).collect(), count }
    }

    fn in_order(order: &[usize], count: usize) -> Self {
        let count = count.min(order.len()).max(1);
        let mut fold_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(turn, &item)| fold_of[item] = turn % count);
        Self { fold_of, count }
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The fold of an item.
    pub fn of(&self, item: usize) -> usize {
        self.fold_of[item]
    }

    /// The items outside and inside a fold, as `(training, held_out)`, each rising.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.fold_of.len()).partition(|&item| self.fold_of[item] != fold)
    }
}
