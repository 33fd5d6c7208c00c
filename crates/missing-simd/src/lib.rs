#![doc = include_str!("../README.md")]

pub mod lanes;

use std::hint::select_unpredictable;
use std::ops::{Add, Div, Mul, Sub};

#[cfg(target_arch = "x86_64")]
use {
    pulp::{cast, x86::V3},
    std::arch::x86_64::{_CMP_EQ_OQ, _CMP_LT_OQ},
};

/// The instructions that may be used. Once inlined it is a constant, and costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Isa {
    #[cfg(target_arch = "x86_64")]
    avx2: Option<V3>,
}

/// Runs `work` compiled for this processor. The closure, and all that its inner loops call, must
/// be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised_with<T>(work: impl FnOnce(Isa) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = V3::try_new() {
        return avx2.vectorize(
            #[inline(always)]
            move || work(Isa { avx2: Some(avx2) }),
        );
    }
    work(Isa::default())
}

/// Like [`vectorised_with`], for loops of plain arithmetic.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    vectorised_with(
        #[inline(always)]
        |_| work(),
    )
}

/// How many of the first 63 of these rising edges are below `value`. The search has no branch, so
/// the processor overlaps it for many values.
#[inline(always)]
pub fn edges_below<T: Copy + PartialOrd>(edges: &[T; 64], value: T) -> u8 {
    let halve = |bin: usize, step: usize| select_unpredictable(edges[(bin + step - 1) % 64] < value, bin + step, bin);
    [32, 16, 8, 4, 2, 1].into_iter().fold(0, halve) as u8
}

/// Numbers side by side. A mask is a vector whose lanes have all bits set, or none.
pub trait Vector: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    /// The type of a lane.
    type Lane: Copy;
    /// The number of lanes.
    const LANES: usize;

    /// The same value in every lane.
    fn splat(isa: Isa, value: Self::Lane) -> Self;
    /// The first numbers of a slice.
    fn load(isa: Isa, numbers: &[Self::Lane]) -> Self;
    /// Writes the first numbers of a slice.
    fn store(self, numbers: &mut [Self::Lane]);
    /// The mask of the lanes that are less; false for NaN.
    fn less(self, other: Self) -> Self;
    /// The mask of the lanes that are equal; false for NaN.
    fn equal(self, other: Self) -> Self;
    /// For a mask: `other` where it is set, and 0 elsewhere.
    fn and(self, other: Self) -> Self;
    /// For a mask: 0 where it is set, and `other` elsewhere.
    fn and_not(self, other: Self) -> Self;
    /// For a mask: `set` where it is set, and `unset` elsewhere.
    fn select(self, set: Self, unset: Self) -> Self;
    /// The lesser in each lane; `other` if either is NaN.
    fn min(self, other: Self) -> Self;
    /// The greater in each lane; `other` if either is NaN.
    fn max(self, other: Self) -> Self;
    /// For a mask: a bit for each lane, the first lowest.
    fn bits(self) -> u32;
}

/// Defines a method of two vectors by its AVX instruction and by what it does in one lane.
macro_rules! lanewise {
    ($method:ident, $instruction:ident $(::<$predicate:ident>)?, $join:expr) => {
        #[inline(always)]
        fn $method(mut self, other: Self) -> Self {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = self.isa.avx2 {
                self.lanes = cast!(avx2.avx.$instruction $(::<$predicate>)? (cast!(self.lanes), cast!(other.lanes)));
                return self;
            }
            self.lanes = std::array::from_fn(|lane| $join(self.lanes[lane], other.lanes[lane]));
            self
        }
    };
}

macro_rules! vector {
    ($name:ident, $float:ident, $lanes:literal, $add:ident $sub:ident $mul:ident $div:ident $compare:ident
     $and:ident $and_not:ident $blend:ident $min:ident $max:ident $signs:ident) => {
        #[doc = concat!(stringify!($lanes), " lanes of `", stringify!($float), "`.")]
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
            isa: Isa,
            /// The numbers.
            pub lanes: [$float; $lanes],
        }

        impl $name {
            #[inline(always)]
            fn mask(is_set: bool) -> $float {
                $float::from_bits(if is_set { !0 } else { 0 })
            }
        }

        impl Add for $name {
            type Output = Self;
            lanewise!(add, $add, $float::add);
        }

        impl Sub for $name {
            type Output = Self;
            lanewise!(sub, $sub, $float::sub);
        }

        impl Mul for $name {
            type Output = Self;
            lanewise!(mul, $mul, $float::mul);
        }

        impl Div for $name {
            type Output = Self;
            lanewise!(div, $div, $float::div);
        }

        impl Vector for $name {
            type Lane = $float;
            const LANES: usize = $lanes;

            #[inline(always)]
            fn splat(isa: Isa, value: $float) -> Self {
                Self { isa, lanes: [value; $lanes] }
            }

            #[inline(always)]
            fn load(isa: Isa, numbers: &[$float]) -> Self {
                Self { isa, lanes: numbers.as_chunks().0[0] }
            }

            #[inline(always)]
            fn store(self, numbers: &mut [$float]) {
                numbers.as_chunks_mut().0[0] = self.lanes;
            }

            lanewise!(less, $compare::<_CMP_LT_OQ>, |a: $float, b| Self::mask(a < b));
            lanewise!(equal, $compare::<_CMP_EQ_OQ>, |a: $float, b| Self::mask(a == b));
            lanewise!(and, $and, |a: $float, b: $float| $float::from_bits(a.to_bits() & b.to_bits()));
            lanewise!(and_not, $and_not, |a: $float, b: $float| $float::from_bits(!a.to_bits() & b.to_bits()));
            lanewise!(min, $min, |a: $float, b| if a < b { a } else { b });
            lanewise!(max, $max, |a: $float, b| if a > b { a } else { b });

            #[inline(always)]
            fn select(mut self, set: Self, unset: Self) -> Self {
                #[cfg(target_arch = "x86_64")]
                if let Some(avx2) = self.isa.avx2 {
                    self.lanes = cast!(avx2.avx.$blend(cast!(unset.lanes), cast!(set.lanes), cast!(self.lanes)));
                    return self;
                }
                self.lanes = std::array::from_fn(|lane| {
                    if self.lanes[lane].is_sign_negative() { set.lanes[lane] } else { unset.lanes[lane] }
                });
                self
            }

            #[inline(always)]
            fn bits(self) -> u32 {
                #[cfg(target_arch = "x86_64")]
                if let Some(avx2) = self.isa.avx2 {
                    return avx2.avx.$signs(cast!(self.lanes)) as u32;
                }
                (0..$lanes).fold(0, |bits, lane| bits | u32::from(self.lanes[lane].is_sign_negative()) << lane)
            }
        }
    };
}

vector!(F32x8, f32, 8, _mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps _mm256_cmp_ps
    _mm256_and_ps _mm256_andnot_ps _mm256_blendv_ps _mm256_min_ps _mm256_max_ps _mm256_movemask_ps);
vector!(F64x4, f64, 4, _mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd _mm256_cmp_pd
    _mm256_and_pd _mm256_andnot_pd _mm256_blendv_pd _mm256_min_pd _mm256_max_pd _mm256_movemask_pd);
