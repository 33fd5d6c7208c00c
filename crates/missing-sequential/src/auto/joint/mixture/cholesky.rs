//! The Cholesky cholesky L·Lᵀ of one matrix in each lane.

use missing_numeric::simd::lanes::{Lanes, dot};

/// The Cholesky cholesky of sixteen matrices of one size, with inverted diagonals.
#[derive(Clone, Debug, Default)]
pub struct LaneCholesky {
    size: usize,
    entries: Vec<Lanes>,
}

impl LaneCholesky {
    /// LaneCholesky the matrices whose lower triangles are `entry(i, j)`, and returns half the
    /// logarithms of their determinants.
    #[inline(always)]
    pub fn refactor(&mut self, size: usize, entry: impl Fn(usize, usize) -> Lanes) -> Lanes {
        self.size = size;
        if self.entries.len() < size * size {
            self.entries.resize(size * size, Lanes::ZERO);
        }
        let (mut half_log, mut product) = (Lanes::ZERO, Lanes::all(1.0));
        for i in 0..size {
            let (earlier, row) = self.entries.split_at_mut(i * size);
            for j in 0..i {
                let other = &earlier[j * size..][..=j];
                row[j] = (entry(i, j) - dot(&row[..j], other)) * other[j];
            }
            let own = entry(i, i);
            let root = (own - dot(&row[..i], &row[..i])).at_least(own * 1e-6).map(f32::sqrt);
            row[i] = Lanes::all(1.0) / root;
            product = product * root;
            if i % 8 == 7 || i + 1 == size {
                half_log += std::mem::replace(&mut product, Lanes::all(1.0)).ln();
            }
        }
        half_log
    }

    /// Replaces `vector` by `L⁻¹ · vector`.
    #[inline(always)]
    pub fn whiten(&self, vector: &mut [Lanes]) {
        for i in 0..self.size {
            let row = &self.entries[i * self.size..][..=i];
            vector[i] = (vector[i] - dot(&row[..i], vector)) * row[i];
        }
    }

    /// Replaces `vector` by `L⁻ᵀ · vector`.
    #[inline(always)]
    pub fn correlate(&self, vector: &mut [Lanes]) {
        for i in (0..self.size).rev() {
            let row = &self.entries[i * self.size..][..=i];
            let value = vector[i] * row[i];
            vector[i] = value;
            for j in 0..i {
                vector[j] -= value * row[j];
            }
        }
    }

    /// Calls `use_entry(i, j, entry)` for the lower triangle of the inverses.
    #[inline(always)]
    pub fn for_each_inverse_entry(&self, spare: &mut Vec<Lanes>, mut use_entry: impl FnMut(usize, usize, Lanes)) {
        let size = self.size;
        if spare.len() < size * size {
            spare.resize(size * size, Lanes::ZERO);
        }
        for j in 0..size {
            let column = &mut spare[j * size..][..size];
            column[j] = self.entries[j * size + j];
            for i in j + 1..size {
                let row = &self.entries[i * size..][..=i];
                column[i] = Lanes::ZERO - dot(&row[j..i], &column[j..i]) * row[i];
            }
        }
        for i in 0..size {
            for j in 0..=i {
                use_entry(i, j, dot(&spare[i * size..][i..size], &spare[j * size..][i..size]));
            }
        }
    }
}
