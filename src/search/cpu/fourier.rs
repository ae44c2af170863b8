//! Short Fourier transforms of many sequences at once, one in each lane, by Stockham's rounds.
//!
//! A real sequence of 2 n values becomes n complex points: its second half is the imaginary part of its first, and
//! point j is turned by j / n of a right angle. Products of such spectra correlate the sequences.

use pulp::Simd;
use std::f64::consts::TAU;

/// Real and imaginary parts.
pub type Point<S> = [<S as Simd>::f32s; 2];
/// A cosine and a sine.
pub type Turn = [f32; 2];

const RADICES: [usize; 7] = [8, 7, 6, 5, 4, 3, 2];
/// What a round costs for each point, in multiply-adds, beside one for each of its radix.
const ROUND_COST: usize = 10;

fn turn(parts: usize, whole: usize) -> Turn {
    let (sine, cosine) = (TAU * parts as f64 / whole as f64).sin_cos();
    [cosine as f32, sine as f32]
}

#[inline(always)]
pub fn turned<S: Simd>(simd: S, [real, imaginary]: Point<S>, [cosine, sine]: Turn) -> Point<S> {
    let (cosine, sine) = (simd.splat_f32s(cosine), simd.splat_f32s(sine));
    [
        simd.negate_mul_add_e_f32s(imaginary, sine, simd.mul_f32s(real, cosine)),
        simd.mul_add_e_f32s(imaginary, cosine, simd.mul_f32s(real, sine)),
    ]
}

fn cost_of(radices: &[usize]) -> usize {
    radices.iter().map(|radix| radix + ROUND_COST).sum()
}

/// The cheapest rounds for so many points, if it has no large prime factor.
fn radices_of(points: usize) -> Option<Vec<usize>> {
    if points == 1 {
        return Some(Vec::new());
    }
    let dividing = RADICES.into_iter().filter(|&radix| points.is_multiple_of(radix));
    let ways = dividing.filter_map(|radix| Some([vec![radix], radices_of(points / radix)?].concat()));
    ways.min_by_key(|radices| cost_of(radices))
}

/// The length of a transform, and its rounds.
pub struct Length {
    pub points: usize,
    radices: Vec<usize>,
}

impl Length {
    pub fn holding(values: usize) -> Self {
        let of = |points: usize| radices_of(points).map(|radices| Self { points, radices });
        (values.div_ceil(2)..).find_map(of).expect("powers of two go on")
    }

    /// In multiply-adds.
    pub fn cost(&self) -> f64 {
        (self.points * (cost_of(&self.radices) + ROUND_COST)) as f64
    }
}

struct Round {
    roots: Vec<Turn>,
    /// For each small transform, the turn of each of its results.
    twiddles: Vec<Turn>,
    /// Sequences that the earlier rounds have made.
    stride: usize,
}

pub struct Fourier {
    /// Of each point, before a transform or after the one that leads back.
    pub twists: Vec<Turn>,
    rounds: Vec<Round>,
}

impl Fourier {
    pub fn new(&Length { points, ref radices }: &Length) -> Self {
        let mut stride = 1;
        let round = |&radix: &usize| {
            let left = points / stride;
            let round = Round {
                roots: (0..radix).map(|n| turn(n, radix)).collect(),
                twiddles: (0..left).map(|n| turn(n / radix * (n % radix), left)).collect(),
                stride,
            };
            stride *= radix;
            round
        };
        Self {
            twists: (0..points).map(|n| turn(n, 4 * points)).collect(),
            rounds: radices.iter().map(round).collect(),
        }
    }

    /// `spare` is as long as `points`. It is a call, so that every radix is compiled once and not for each caller.
    #[inline(never)]
    pub fn transform<S: Simd>(&self, simd: S, points: &mut Vec<Point<S>>, spare: &mut Vec<Point<S>>) {
        simd.vectorize(Rounds {
            simd,
            rounds: &self.rounds,
            points,
            spare,
        });
    }
}

struct Rounds<'a, S: Simd> {
    simd: S,
    rounds: &'a [Round],
    points: &'a mut Vec<Point<S>>,
    spare: &'a mut Vec<Point<S>>,
}

impl<S: Simd> pulp::WithSimd for Rounds<'_, S> {
    type Output = ();

    #[inline(always)]
    fn with_simd<Same: Simd>(self, _: Same) {
        for round in self.rounds {
            let (simd, from, to) = (self.simd, &self.points[..], &mut self.spare[..]);
            match round.roots.len() {
                2 => round.run::<S, 2>(simd, from, to),
                3 => round.run::<S, 3>(simd, from, to),
                4 => round.run::<S, 4>(simd, from, to),
                5 => round.run::<S, 5>(simd, from, to),
                6 => round.run::<S, 6>(simd, from, to),
                7 => round.run::<S, 7>(simd, from, to),
                _ => round.run::<S, 8>(simd, from, to),
            }
            std::mem::swap(self.points, self.spare);
        }
    }
}

impl Round {
    #[inline(always)]
    fn run<S: Simd, const RADIX: usize>(&self, simd: S, from: &[Point<S>], to: &mut [Point<S>]) {
        let (roots, apart) = (&self.roots[..RADIX], from.len() / RADIX);
        let (twiddles, is_last) = (self.twiddles.as_chunks::<RADIX>().0, self.twiddles.len() == RADIX);
        for (nth, twiddles) in twiddles.iter().enumerate() {
            for sequence in 0..self.stride {
                let mut held = [from[0]; RADIX];
                for (n, point) in held.iter_mut().enumerate() {
                    *point = from[sequence + self.stride * nth + n * apart];
                }
                let found = small_transform(simd, held, roots);
                for (k, point) in found.into_iter().enumerate() {
                    let point = if k == 0 || is_last {
                        point
                    } else {
                        turned(simd, point, twiddles[k])
                    };
                    to[sequence + self.stride * (RADIX * nth + k)] = point;
                }
            }
        }
    }
}

/// Points n and `RADIX` - n meet the same cosines and opposite sines, so their sum and difference take their places.
#[inline(always)]
fn small_transform<S: Simd, const RADIX: usize>(
    simd: S,
    mut held: [Point<S>; RADIX],
    roots: &[Turn],
) -> [Point<S>; RADIX] {
    for n in 1..RADIX.div_ceil(2) {
        let (a, b) = (held[n], held[RADIX - n]);
        held[n] = [simd.add_f32s(a[0], b[0]), simd.add_f32s(a[1], b[1])];
        held[RADIX - n] = [simd.sub_f32s(a[0], b[0]), simd.sub_f32s(a[1], b[1])];
    }
    let mut found = held;
    for k in 0..RADIX / 2 + 1 {
        let (mut even, mut odd) = (held[0], [simd.splat_f32s(0.0); 2]);
        for n in 1..RADIX / 2 + 1 {
            let (place, [cosine, sine]) = (n * k % RADIX, roots[n * k % RADIX]);
            let has_sine = !(2 * place).is_multiple_of(RADIX);
            for part in 0..2 {
                if !has_sine || !(4 * place).is_multiple_of(RADIX) {
                    even[part] = simd.mul_add_e_f32s(held[n][part], simd.splat_f32s(cosine), even[part]);
                }
                if has_sine {
                    odd[part] = simd.mul_add_e_f32s(held[RADIX - n][part], simd.splat_f32s(sine), odd[part]);
                }
            }
        }
        found[k] = even;
        if k > 0 && 2 * k < RADIX {
            found[k] = [simd.sub_f32s(even[0], odd[1]), simd.add_f32s(even[1], odd[0])];
            found[RADIX - k] = [simd.add_f32s(even[0], odd[1]), simd.sub_f32s(even[1], odd[0])];
        }
    }
    found
}
