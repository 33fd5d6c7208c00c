//! Sixteen numbers that are computed side by side: one for each component of a mixture.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use serde::{Deserialize, Serialize};

pub const LANES: usize = 16;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

macro_rules! arithmetic {
    ($($name:ident $method:ident $sign:tt),*) => {$(
        impl $name for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, #[inline(always)] |a, b| a $sign b)
            }
        }
        impl $name<f32> for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self $sign Self::all(other)
            }
        }
    )*};
}
arithmetic!(Add add +, Sub sub -, Mul mul *, Div div /);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Lanes {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Lanes {
    pub const ZERO: Self = Self::all(0.0);

    #[inline(always)]
    pub const fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = join(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f32) -> f32) -> Self {
        self.zip(
            self,
            #[inline(always)]
            |value, _| change(value),
        )
    }

    /// The greater in each lane; `least` where this one is NaN.
    #[inline(always)]
    pub fn at_least(self, least: Self) -> Self {
        self.zip(
            least,
            #[inline(always)]
            |value, least| if value > least { value } else { least },
        )
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = std::array::from_fn(|lane| self.0[lane] + self.0[lane + 8]);
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    #[inline(always)]
    pub fn greatest(self) -> f32 {
        self.0.into_iter().fold(f32::MIN, |top, value| if value > top { value } else { top })
    }

    /// The logarithm of positive numbers, to about six digits. The library's is not vectorised.
    #[inline(always)]
    pub fn ln(self) -> Self {
        const ROOT_HALF: i32 = 0x3f35_04f3;
        self.map(
            #[inline(always)]
            |value| {
                let exponent = (value.to_bits() as i32).wrapping_sub(ROOT_HALF) >> 23;
                let mantissa = f32::from_bits((value.to_bits() as i32).wrapping_sub(exponent << 23) as u32);
                let ratio = (mantissa - 1.0) / (mantissa + 1.0);
                let square = ratio * ratio;
                exponent as f32 * std::f32::consts::LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.408))
            },
        )
    }

    /// The exponential of numbers up to 0, to about four digits; 0 below -20.
    #[inline(always)]
    pub fn exp(self) -> Self {
        /// Adding this leaves the nearest whole number in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        self.map(
            #[inline(always)]
            |value| {
                let shifted = value * std::f32::consts::LOG2_E + ROUNDER;
                let rest = value - (shifted - ROUNDER) * std::f32::consts::LN_2;
                let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0))));
                let power = f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23));
                if value > -20.0 { power } else { 0.0 }
            },
        )
    }
}

#[inline(always)]
pub fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum
}

/// The Cholesky factors of sixteen matrices of one size, with inverted diagonals.
#[derive(Clone, Debug, Default)]
pub struct Factors {
    size: usize,
    entries: Vec<Lanes>,
}

impl Factors {
    /// Factors the matrices whose lower triangles are `entry(i, j)`, and returns half the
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
