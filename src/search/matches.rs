//! What a search finds, the same from every engine: for each target and leg, its few highest peaks.

use super::Search;
use rayon::iter::repeat_n;
use rayon::prelude::*;

/// The best peak and the runner-up, which is what the tests of quality need.
pub const USUAL_CANDIDATES: usize = 2;
/// A team of the GPU's lanes writes one each, beside the nine scores round the best.
pub const MAX_CANDIDATES: usize = 6;
/// Fresh memory is slow to touch, so a large result is blanked on all cores.
const FILLED_AT_ONCE: usize = 1 << 13;

/// A score and its offset into the frame searched, so a backward leg's points back in time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peak {
    pub dx: i16,
    pub dy: i16,
    pub score: f32,
}

impl Peak {
    const NONE: Self = Self {
        dx: 0,
        dy: 0,
        score: f32::NAN,
    };

    /// From a column and a row of the surface.
    pub fn at([x, y]: [usize; 2], span: usize, score: f32) -> Self {
        let signed = |position: usize| position as i16 - (span / 2) as i16;
        Self {
            dx: signed(x),
            dy: signed(y),
            score: score.clamp(-1.0, 1.0),
        }
    }

    pub fn offset(&self) -> [f32; 2] {
        [self.dx.into(), self.dy.into()]
    }

    fn exists(&self) -> bool {
        !self.score.is_nan()
    }
}

/// One target's candidates in one leg.
#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub best: Peak,
    /// The 3 x 3 scores centred on the best, in row order. NaN where there is none.
    pub around: [f32; 9],
    rivals: [Peak; MAX_CANDIDATES - 1],
}

impl Match {
    /// `rivals` are the other local maxima, from the highest down.
    #[inline]
    pub fn new(best: Peak, around: [f32; 9], rivals: impl IntoIterator<Item = Peak>) -> Self {
        let mut found = Self {
            best,
            around,
            rivals: [Peak::NONE; MAX_CANDIDATES - 1],
        };
        found
            .rivals
            .iter_mut()
            .zip(rivals)
            .for_each(|(slot, rival)| *slot = rival);
        found
    }

    pub fn rivals(&self) -> impl Iterator<Item = Peak> + use<> {
        self.rivals.into_iter().take_while(Peak::exists)
    }

    /// The true peak may lie at an offset that could not be scored.
    pub fn is_at_edge(&self) -> bool {
        is_at_edge(&self.around)
    }
}

#[inline]
pub fn is_at_edge(around: &[f32; 9]) -> bool {
    around.iter().fold(false, |any, score| any | score.is_nan())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Texture {
    Missing,
    Flat,
    /// The box's standard deviation, in the frame's units.
    Contrast(f32),
}

/// One leg's matches, as columns that are only as wide as the number of candidates asked for.
#[derive(Debug, Clone)]
pub struct Candidates {
    per_target: usize,
    peaks: Vec<Peak>,
    around: Vec<[f32; 9]>,
}

/// The places of some consecutive targets' candidates.
pub struct Slots<'a> {
    per_target: usize,
    peaks: &'a mut [Peak],
    around: &'a mut [[f32; 9]],
}

impl Slots<'_> {
    /// Rivals past the number of candidates are dropped.
    #[inline]
    pub fn set(&mut self, nth: usize, found: Option<Match>) {
        let peaks = &mut self.peaks[nth * self.per_target..][..self.per_target];
        let Some(found) = found else {
            return peaks.fill(Peak::NONE);
        };
        (peaks[0], peaks[1]) = (found.best, found.rivals[0]);
        // Usually there are none, and a copy of none would still be a call.
        if self.per_target > USUAL_CANDIDATES {
            peaks[1..].copy_from_slice(&found.rivals[..self.per_target - 1]);
        }
        self.around[nth] = found.around;
    }
}

impl Candidates {
    fn blank(count: usize, per_target: usize) -> Self {
        let (peaks, around) = rayon::join(
            || {
                repeat_n(Peak::NONE, count * per_target)
                    .with_min_len(FILLED_AT_ONCE)
                    .collect()
            },
            || repeat_n([0.0; 9], count).with_min_len(FILLED_AT_ONCE).collect(),
        );
        Self {
            per_target,
            peaks,
            around,
        }
    }

    /// `None` where no offset could be scored.
    #[inline]
    pub fn get(&self, target: usize) -> Option<Match> {
        Some(Match::new(self.best(target)?, self.around[target], self.rivals(target)))
    }

    /// As in [`Match`]. It means nothing where there is no best peak.
    #[inline]
    pub fn around(&self, target: usize) -> &[f32; 9] {
        &self.around[target]
    }

    #[inline]
    pub fn best(&self, target: usize) -> Option<Peak> {
        Some(self.peaks[target * self.per_target]).filter(Peak::exists)
    }

    /// All but the best, from the highest down.
    #[inline]
    pub fn rivals(&self, target: usize) -> impl Iterator<Item = Peak> {
        self.peaks[target * self.per_target..][1..self.per_target]
            .iter()
            .copied()
            .take_while(Peak::exists)
    }

    pub fn set(&mut self, target: usize, found: Option<Match>) {
        Slots {
            per_target: self.per_target,
            peaks: &mut self.peaks,
            around: &mut self.around,
        }
        .set(target, found);
    }

    /// For filling rows of `columns` targets side by side.
    pub fn rows_mut(&mut self, columns: usize) -> impl Iterator<Item = Slots<'_>> {
        let per_target = self.per_target;
        let rows = self
            .peaks
            .chunks_mut(columns * per_target)
            .zip(self.around.chunks_mut(columns));
        rows.map(move |(peaks, around)| Slots {
            per_target,
            peaks,
            around,
        })
    }
}

#[derive(Debug, Clone)]
pub struct Matches {
    pub textures: Vec<Texture>,
    pub legs: Vec<Candidates>,
}

impl Matches {
    pub fn blank(search: &Search) -> Self {
        Self::blank_for(search.grid.count(), search)
    }

    pub fn blank_for(count: usize, search: &Search) -> Self {
        let legs = search
            .others
            .par_iter()
            .map(|_| Candidates::blank(count, search.candidates))
            .collect();
        Self {
            textures: vec![Texture::Missing; count],
            legs,
        }
    }

    pub fn bytes(&self) -> usize {
        let of_leg = |leg: &Candidates| size_of_val(&leg.peaks[..]) + size_of_val(&leg.around[..]);
        size_of_val(&self.textures[..]) + self.legs.iter().map(of_leg).sum::<usize>()
    }

    /// The lower of the legs' best scores.
    pub fn score(&self, target: usize) -> Option<f32> {
        self.legs
            .iter()
            .filter_map(|leg| Some(leg.best(target)?.score))
            .reduce(f32::min)
    }
}
