//! The training table in the form that the search for splits reads, and the rows of a node.

use missing_core::Table;
use rayon::prelude::*;

use super::split::Way;
use super::{Split, ranks};

/// A column with fewer values is counted into a histogram at each node; any other is sorted once.
pub(super) const FEW_VALUES: usize = 64;
/// A fraction of a row lighter than this is not divided again: such fractions are dealt out whole,
/// in the same shares. Otherwise a table full of gaps would put every row into every node.
const LIGHTEST_DIVIDED: f32 = 1.0 / 64.0;
/// A split with more branches deals out all rows that lack its column, if copies of the node's
/// cells for every branch would be more than this many.
const MANY_BRANCHES: usize = 16;
const MOST_COPIED_CELLS: usize = 1 << 24;

/// A column that has a known value.
pub(super) struct Feature {
    pub column: usize,
    pub is_label: bool,
    /// The distinct values, rising. A cell's rank is its place here, and their number for a gap.
    pub values: Vec<f64>,
    pub layout: Layout,
}

pub(super) enum Layout {
    /// The rank of each row.
    Few(Vec<u8>),
    /// The index of its order among those of [`Rows`].
    Many(usize),
}

/// The predictors and the classes of a table.
pub(super) struct Training<'a> {
    pub table: &'a Table,
    pub features: Vec<Feature>,
    pub classes: &'a [u32],
    pub class_count: usize,
    /// For each column of many values, `(rank, row)` by rising rank.
    orders: Vec<Vec<(u32, u32)>>,
}

impl<'a> Training<'a> {
    pub fn new(table: &'a Table, classes: &'a [u32]) -> Self {
        let ranked: Vec<_> =
            table.predictors().into_par_iter().map(|column| (column, ranks(table.column(column).values()))).collect();
        let (mut features, mut orders) = (Vec::new(), Vec::<Vec<(u32, u32)>>::new());
        for (column, (values, ranks)) in ranked.into_iter().filter(|(_, (values, _))| !values.is_empty()) {
            let layout = if values.len() < FEW_VALUES {
                Layout::Few(ranks.into_iter().map(|rank| rank as u8).collect())
            } else {
                orders.push(ranks.into_iter().zip(0..).collect());
                Layout::Many(orders.len() - 1)
            };
            features.push(Feature { column, is_label: table.column(column).kind().is_label(), values, layout });
        }
        orders.par_iter_mut().for_each(|order| order.sort_unstable());
        let class_count = classes.iter().max().map_or(0, |&class| class as usize + 1);
        Self { table, features, classes, class_count, orders }
    }

    /// The rows of a root, each of weight 1.
    pub fn rows_where(&self, is_wanted: impl Fn(usize) -> bool) -> Rows {
        let mut places = vec![None; self.classes.len()];
        let mut members = Vec::new();
        for row in (0..places.len()).filter(|&row| is_wanted(row)) {
            places[row] = Some(members.len() as u32);
            members.push(Member { row: row as u32, weight: 1.0 });
        }
        let mut orders = Vec::with_capacity(members.len() * self.orders.len());
        orders.extend(self.orders.iter().flatten().filter_map(|&(rank, row)| Some((rank, places[row as usize]?))));
        Rows { members, orders }
    }
}

/// A row, or a fraction of one.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub row: u32,
    pub weight: f32,
}

/// The rows of a node.
#[derive(Default)]
pub(super) struct Rows {
    pub members: Vec<Member>,
    /// One after another for the columns of many values: `(rank, place in members)` by rising rank.
    orders: Vec<(u32, u32)>,
}

/// Stands for every child.
const DIVIDED: u32 = u32::MAX;

impl Rows {
    pub fn order(&self, index: usize) -> &[(u32, u32)] {
        &self.orders[index * self.members.len()..][..self.members.len()]
    }

    /// The rows of each of `count` children, still in the order of every column.
    pub fn divide(&self, split: &Split, count: usize, table: &Table) -> Vec<Self> {
        let mut children: Vec<Self> = (0..count).map(|_| Self::default()).collect();
        children.iter_mut().for_each(|child| child.members.reserve(self.members.len() * 2 / count));
        let is_too_wide = count > MANY_BRANCHES && count * (self.members.len() + self.orders.len()) > MOST_COPIED_CELLS;
        let (mut divided, mut dealer) = (Vec::new(), Dealer::default());
        // For each member its child and its place there, or its place among the divided ones.
        let mut moves: Vec<(u32, u32)> = Vec::with_capacity(self.members.len());
        for &member in &self.members {
            let child = match split.way(table, member.row as usize) {
                Way::Child(child) => child,
                Way::Divided(shares) if is_too_wide || member.weight < LIGHTEST_DIVIDED => dealer.deal(shares),
                Way::Divided(shares) => {
                    moves.push((DIVIDED, divided.len() as u32));
                    divided.push((member, shares));
                    continue;
                }
            };
            moves.push((child as u32, children[child].members.len() as u32));
            children[child].members.push(member);
        }
        let orders = self.orders.len() / self.members.len().max(1);
        for (at, child) in children.iter_mut().enumerate() {
            child.members.extend(
                divided.iter().map(|(member, shares)| Member { weight: member.weight * shares[at], ..*member }),
            );
            child.orders.reserve_exact(child.members.len() * orders);
        }
        for &(rank, place) in &self.orders {
            match moves[place as usize] {
                (DIVIDED, place) => {
                    for child in &mut children {
                        child.orders.push((rank, (child.members.len() - divided.len()) as u32 + place));
                    }
                }
                (child, place) => children[child as usize].orders.push((rank, place)),
            }
        }
        children
    }
}

/// Deals light fractions to the children in proportion to their shares.
#[derive(Default)]
struct Dealer {
    /// Where the stretch of each child starts in `0..1`.
    limits: Vec<f32>,
    /// A point in `0..1` that moves by the golden ratio, so that its turns spread evenly.
    point: u32,
}

impl Dealer {
    fn deal(&mut self, shares: &[f32]) -> usize {
        if self.limits.is_empty() {
            let running = |sum: &mut f32, share: &f32| Some(std::mem::replace(sum, *sum + share));
            self.limits.extend(shares.iter().scan(0.0, running));
        }
        self.point = self.point.wrapping_add(0x9E37_79B9);
        self.limits.partition_point(|&limit| limit <= self.point as f32 / u32::MAX as f32) - 1
    }
}
