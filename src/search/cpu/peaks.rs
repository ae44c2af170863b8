//! From the products of a target's pieces to its highest peaks.

use super::correlate::column_length;
use super::lanes::{LANE_NUMBERS, Plane, STRIDE, column, load, magnitude, store};
use crate::search::rounding::{MAX_DOUBT, UNSCORED};
use crate::search::{Match, Peak, USUAL_CANDIDATES};
use pulp::Simd;

/// Rows scored at a time.
pub const TILE: usize = 4;

/// A score, and the number of its offset in row order.
type Maximum = (f32, usize);

/// One piece's share of a target's covariances.
pub struct Term<'a> {
    pub products: &'a [f32],
    /// The searched frame's means under the piece, from the first offset on.
    pub means: &'a [f32],
    /// The piece's area times its mean's distance from the target's.
    pub lift: f32,
}

pub struct Target<'a> {
    pub terms: &'a [Term<'a>],
    pub inverse_norms: &'a [f32],
    pub inverse_norm: f32,
    /// The error of a score is at most this times the candidate's mean and inverse norm ...
    pub error_scale: f32,
    /// ... plus this, from the target's own rounding.
    pub own_error: f32,
}

/// A target's scores inside a border of unscored offsets.
#[derive(Default)]
pub struct Surface {
    scores: Plane,
    span: usize,
}

impl Surface {
    pub fn reshape(&mut self, span: usize) {
        self.span = span;
        self.scores.make_room(span + TILE + 2);
        self.scores.values.fill(UNSCORED);
    }

    /// The match, and whether rounding may have changed it.
    #[inline(always)]
    pub fn search<S: Simd>(&mut self, simd: S, target: &Target, candidates: usize) -> (Option<Match>, bool) {
        let highest_possible = self.score(simd, target) + target.own_error;
        let Some(found) = self.best(simd, candidates) else {
            return (None, false);
        };
        let error = |peak: Peak| {
            let [x, y] = [peak.dx, peak.dy].map(|offset| (offset + self.span as i16 / 2) as usize);
            let at = y * STRIDE + x;
            target.error_scale * target.terms[0].means[at].abs() * target.inverse_norms[at] + target.own_error
        };
        let is_doubtful =
            highest_possible - found.around[4] > MAX_DOUBT || found.rivals().any(|rival| error(rival) > MAX_DOUBT);
        (Some(found), is_doubtful)
    }

    /// For scores that are formed elsewhere. Whatever lies past the span must be left unscored.
    #[inline(always)]
    pub fn row_mut(&mut self, dy: usize, length: usize) -> &mut [f32] {
        &mut self.scores.values[(dy + 1) * STRIDE + 1..][..length]
    }

    /// Of the scores as they stand.
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, candidates: usize) -> Option<Match> {
        let (two, more);
        let maxima: &[Maximum] = if candidates == USUAL_CANDIDATES {
            two = self.two_maxima(simd);
            &two
        } else {
            more = self.maxima(candidates);
            &more
        };
        let (&best, rivals) = maxima.split_first().filter(|(best, _)| best.0 > UNSCORED)?;
        let span = self.span;
        let around = std::array::from_fn(|n| {
            let score = self.scores.from([best.1 % span + n % 3, best.1 / span + n / 3])[0];
            if score == UNSCORED { f32::NAN } else { score }
        });
        let rivals = rivals.iter().copied().take_while(|&(score, _)| score > UNSCORED);

        let peak = |(score, index): Maximum| Peak::at([index % span, index / span], span, score);
        Some(Match::new(peak(best), around, rivals.map(peak)))
    }

    /// Any number of the highest, an offset at a time. Of equal scores, the first in row order wins.
    fn maxima(&self, count: usize) -> Vec<Maximum> {
        let mut maxima = Vec::new();
        for index in 0..self.span * self.span {
            let corner = self.scores.from([index % self.span, index / self.span]);
            let near: [f32; 9] = std::array::from_fn(|n| corner[n / 3 * STRIDE + n % 3]);
            let (earlier, score, later) = (&near[..4], near[4], &near[5..]);
            if earlier.iter().all(|&other| other < score) && later.iter().all(|&other| other <= score) {
                maxima.push((score, index));
            }
        }
        maxima.sort_by(|a, b| b.0.total_cmp(&a.0));
        maxima.truncate(count);
        maxima
    }

    /// Returns the highest that any score could be without the candidates' rounding error.
    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, target: &Target) -> f32 {
        let (span, lanes) = (self.span, S::F32_LANES);
        let (zero, unscored) = (simd.splat_f32s(0.0), simd.splat_f32s(UNSCORED));
        let mut highest = unscored;
        for dx in (0..span).step_by(lanes) {
            let inside = simd.greater_than_f32s(simd.splat_f32s((span - dx) as f32), load::<S>(&LANE_NUMBERS, 0));
            let start = dx / lanes * column_length(span, lanes);
            for top in (0..span).step_by(TILE) {
                let mut sums = [zero; TILE];
                for term in target.terms {
                    let products = &term.products[start + top * lanes..][..TILE * lanes];
                    let means = column::<S>(term.means, top * STRIDE + dx, STRIDE, TILE);
                    for (d, sum) in sums.iter_mut().enumerate() {
                        let mean = load::<S>(means, d * STRIDE);
                        let share =
                            simd.mul_add_e_f32s(simd.splat_f32s(term.lift), mean, load::<S>(products, d * lanes));
                        *sum = simd.add_f32s(*sum, share);
                    }
                }
                let [first_means, norms] = [target.terms[0].means, target.inverse_norms]
                    .map(|plane| column::<S>(plane, top * STRIDE + dx, STRIDE, TILE));
                let scores = &mut self.scores.values[(top + 1) * STRIDE + dx + 1..][..TILE * STRIDE];
                for (d, sum) in sums.into_iter().enumerate() {
                    if top + d == span {
                        break;
                    }
                    let norm = simd.select_f32s(inside, load::<S>(norms, d * STRIDE), zero);
                    let score = simd.mul_f32s(simd.mul_f32s(sum, norm), simd.splat_f32s(target.inverse_norm));
                    let score = simd.select_f32s(simd.greater_than_f32s(norm, zero), score, unscored);
                    store::<S>(scores, d * STRIDE, score);
                    let distance = simd.mul_f32s(magnitude(simd, load::<S>(first_means, d * STRIDE)), norm);
                    highest = simd.max_f32s(
                        highest,
                        simd.mul_add_e_f32s(distance, simd.splat_f32s(target.error_scale), score),
                    );
                }
            }
        }
        simd.reduce_max_f32s(highest)
    }

    /// Each lane keeps the two highest local maxima of its column, and then the lanes are compared.
    #[inline(always)]
    fn two_maxima<S: Simd>(&self, simd: S) -> [Maximum; 2] {
        let (span, scores) = (self.span, &self.scores.values[..]);
        let unscored = simd.splat_f32s(UNSCORED);
        let mut two = [(UNSCORED, 0); 2];
        for dx in (0..span).step_by(S::F32_LANES) {
            let mut index = simd.add_f32s(load::<S>(&LANE_NUMBERS, 0), simd.splat_f32s(dx as f32));
            let (mut first, mut second) = ((unscored, index), (unscored, index));
            let (mut above, mut here) = (unscored, three::<S>(&scores[STRIDE + dx..]));
            for row in scores[2 * STRIDE + dx..].chunks_exact(STRIDE).take(span) {
                let below = three::<S>(row);
                let earlier = simd.max_f32s(above, here[0]);
                let later = simd.max_f32s(simd.max_f32s(here[2], below[0]), simd.max_f32s(below[1], below[2]));
                let peak = simd.select_f32s(simd.greater_than_f32s(here[1], earlier), here[1], unscored);
                let peak = simd.select_f32s(simd.greater_than_f32s(later, peak), unscored, peak);
                let (is_first, is_second) = (
                    simd.greater_than_f32s(peak, first.0),
                    simd.greater_than_f32s(peak, second.0),
                );
                second.1 = simd.select_f32s(is_first, first.1, simd.select_f32s(is_second, index, second.1));
                second.0 = simd.max_f32s(second.0, simd.min_f32s(first.0, peak));
                first = (simd.max_f32s(first.0, peak), simd.select_f32s(is_first, index, first.1));
                above = simd.max_f32s(simd.max_f32s(here[0], here[1]), here[2]);
                here = below;
                index = simd.add_f32s(index, simd.splat_f32s(span as f32));
            }
            for _ in 0..2 {
                let score = simd.reduce_max_f32s(first.0);
                let winners = simd.equal_f32s(first.0, simd.splat_f32s(score));
                let index = simd.reduce_min_f32s(simd.select_f32s(winners, first.1, simd.splat_f32s(f32::MAX)));
                let taken = simd.equal_f32s(first.1, simd.splat_f32s(index));
                first = (
                    simd.select_f32s(taken, second.0, first.0),
                    simd.select_f32s(taken, second.1, first.1),
                );
                let entry = (score, index as usize);
                let beats = |other: (f32, usize)| score > other.0 || (score == other.0 && entry.1 < other.1);
                if beats(two[0]) {
                    two = [entry, two[0]];
                } else if beats(two[1]) {
                    two[1] = entry;
                }
            }
        }
        two
    }
}

/// A vector of scores between its left and right neighbours.
#[inline(always)]
fn three<S: Simd>(scores: &[f32]) -> [S::f32s; 3] {
    [load::<S>(scores, 0), load::<S>(scores, 1), load::<S>(scores, 2)]
}
