//! Sixteen numbers that are computed side by side by plain arithmetic. Unlike a [`Vector`](crate::Vector)
//! they need no instructions at hand, and so can be kept in a model.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

/// The number of lanes.
pub const LANES: usize = 16;

/// One number in each lane.
#[derive(Clone, Copy, Debug, Default)]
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
    /// Zero in every lane.
    pub const ZERO: Self = Self::all(0.0);

    /// One value in every lane.
    #[inline(always)]
    pub const fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn zip(mut self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = join(self.0[lane], other.0[lane]);
        }
        self
    }

    /// Changes each lane.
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

    /// The sum of the lanes, in a fixed order.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = std::array::from_fn(|lane| self.0[lane] + self.0[lane + 8]);
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// The greatest lane.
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

/// The sum of products, in each lane.
#[inline(always)]
pub fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum
}
