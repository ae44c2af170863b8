//! Eight floats that are worked on as one, which the compiler turns into a vector.

use std::ops::{Add, AddAssign, Mul, Sub};

pub const LANES: usize = 8;

#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Eight(pub [f32; LANES]);

/// The compiler moves bits into lanes one at a time, which takes far longer than looking them up.
static OF_BITS: [Eight; 1 << LANES] = {
    let (mut all, mut nth) = ([Eight::ZERO; 1 << LANES], 0);
    while nth < LANES << LANES {
        let (bits, lane) = (nth / LANES, nth % LANES);
        all[bits].0[lane] = ((bits >> lane) & 1) as f32;
        nth += 1;
    }
    all
};

impl Eight {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    /// Zeros stand for what lies past the end.
    #[inline(always)]
    pub fn load(values: &[f32], at: usize) -> Self {
        match values.get(at..at + LANES) {
            Some(run) => Self(run.try_into().expect("the run is as long as the lanes")),
            None => Self::load_tail(values, at),
        }
    }

    #[cold]
    fn load_tail(values: &[f32], at: usize) -> Self {
        Self(std::array::from_fn(|lane| {
            values.get(at + lane).copied().unwrap_or(0.0)
        }))
    }

    /// 1 in each lane whose bit is set.
    #[inline(always)]
    pub fn of_bits(bits: u8) -> Self {
        OF_BITS[usize::from(bits)]
    }

    /// Those of the lanes above zero.
    #[inline(always)]
    pub fn bits(self) -> u8 {
        Self([1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0]).only(self).sum() as u8
    }

    #[inline(always)]
    pub fn with(self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        let mut out = self;
        for lane in 0..LANES {
            out.0[lane] = join(self.0[lane], other.0[lane]);
        }
        out
    }

    /// Zero where the mask is, even in place of NaN.
    #[inline(always)]
    pub fn only(self, mask: Self) -> Self {
        self.with(mask, |value, mask| if mask > 0.0 { value } else { 0.0 })
    }

    /// As a call it needs its lanes side by side, which is what makes the compiler keep a running total in a vector.
    #[inline(never)]
    pub fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.0;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// A call for the same reason. No lane may be NaN.
    #[inline(never)]
    pub fn least(self) -> f32 {
        let lesser = |a: f32, b: f32| if a < b { a } else { b };
        let [a, b, c, d, e, f, g, h] = self.0;
        lesser(lesser(lesser(a, e), lesser(c, g)), lesser(lesser(b, f), lesser(d, h)))
    }
}

macro_rules! by_lane {
    ($($trait:ident $method:ident $sign:tt),+) => {$(
        impl $trait for Eight {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(other, |own, other| own $sign other)
            }
        }
    )+};
}
by_lane!(Add add +, Sub sub -, Mul mul *);

impl AddAssign for Eight {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Runs work in the widest vectors that the processor has. Mark it, and all that it calls, `#[inline(always)]`.
#[inline]
pub fn widely<T>(work: impl FnOnce() -> T) -> T {
    struct Widely<Work>(Work);

    impl<T, Work: FnOnce() -> T> pulp::WithSimd for Widely<Work> {
        type Output = T;

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(self, _: S) -> T {
            self.0()
        }
    }
    pulp::Arch::new().dispatch(Widely(work))
}
