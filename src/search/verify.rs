//! Checks an engine's matches against the float64 reference on a seeded sample of targets.

use super::{Match, Matches, Peak, Search, TOLERANCE, Texture, reference};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// As a share of the contrast.
const CONTRAST_TOLERANCE: f32 = 0.01;

/// Multiply-adds of one target of the headline workload.
const HEADLINE_WORK: usize = 576 * 961;
const LEAST_TARGETS: usize = 12;

/// So many of a sample lie along the four edges, and as many again beside missing pixels.
const ONE_IN_SO_MANY_AWKWARD: usize = 6;

/// The reference's answers for some targets, computed once for any number of engines.
pub struct Sample {
    span: usize,
    candidates: usize,
    targets: Vec<Expected>,
}

struct Expected {
    target: usize,
    texture: Texture,
    surfaces: Vec<Vec<f64>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub checked: usize,
    pub worst_score_error: f64,
    /// The numbers of the targets that disagree.
    pub wrong: Vec<usize>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.wrong.is_empty()
    }
}

impl Sample {
    pub fn all(search: &Search) -> Self {
        Self::of(search, (0..search.grid.count()).collect())
    }

    /// At most `most` targets, and fewer of boxes that cost more than the headline's.
    pub fn affordable(search: &Search, most: usize) -> Self {
        let count = most * HEADLINE_WORK / (search.spec.area() * search.spec.offsets());
        Self::seeded(search, count.clamp(LEAST_TARGETS, most))
    }

    /// About `count` targets: the corners, some along the edges, some near missing pixels, and the rest anywhere.
    pub fn seeded(search: &Search, count: usize) -> Self {
        let (grid, mut random) = (search.grid, fastrand::Rng::with_seed(1));
        if grid.count() <= count {
            return Self::all(search);
        }
        let last_row = grid.count() - grid.columns;
        let mut targets = vec![0, grid.columns - 1, last_row, grid.count() - 1];
        for _ in 0..count / ONE_IN_SO_MANY_AWKWARD / 4 {
            let (column, row_start) = (random.usize(..grid.columns), random.usize(..grid.rows) * grid.columns);
            targets.extend([column, last_row + column, row_start, row_start + grid.columns - 1]);
        }
        let is_missing = |target: usize| {
            let [x, y] = grid
                .start(target)
                .map(|start| (start + search.spec.target_box / 2) as isize);
            search
                .others
                .iter()
                .chain([&search.middle])
                .any(|frame| frame.at(x, y).is_nan())
        };
        let borders_missing = |&target: &usize| {
            let mut is_near_missing = false;
            grid.visit_around(target, 2, 1, |other| is_near_missing |= is_missing(other));
            is_near_missing && !is_missing(target)
        };
        targets.extend(random.choose_multiple(
            (0..grid.count()).filter(borders_missing),
            count / ONE_IN_SO_MANY_AWKWARD,
        ));
        targets.extend((targets.len()..count).map(|_| random.usize(..grid.count())));
        targets.sort_unstable();
        targets.dedup();
        Self::of(search, targets)
    }

    fn of(search: &Search, targets: Vec<usize>) -> Self {
        let expect = |target: usize| Expected {
            target,
            texture: reference::texture(search, target),
            surfaces: (0..search.others.len())
                .map(|leg| reference::surface(search, target, leg))
                .collect(),
        };
        Self {
            span: search.spec.span(),
            candidates: search.candidates,
            targets: targets.into_par_iter().map(expect).collect(),
        }
    }

    pub fn judge(&self, matches: &Matches) -> Verdict {
        let mut verdict = Verdict {
            checked: self.targets.len(),
            ..Verdict::default()
        };
        for expected in &self.targets {
            let legs = expected.surfaces.iter().zip(&matches.legs);
            let error = legs
                .map(|(surface, found)| self.error(surface, found.get(expected.target)))
                .fold(0.0, f64::max);
            let has_same_texture = match (expected.texture, matches.textures[expected.target]) {
                (Texture::Contrast(a), Texture::Contrast(b)) => (a - b).abs() <= CONTRAST_TOLERANCE * a,
                (a, b) => a == b,
            };
            verdict.worst_score_error = verdict.worst_score_error.max(error);
            if error > TOLERANCE || !has_same_texture {
                verdict.wrong.push(expected.target);
            }
        }
        verdict
    }

    /// The largest error in a match. Another peak than the reference's is wrong by how much lower it scores.
    fn error(&self, surface: &[f64], found: Option<Match>) -> f64 {
        /// The whole range of a score, for an answer of the wrong kind.
        const MISMATCH: f64 = 2.0;
        let (expected, found) = match (reference::peaks(surface, self.span), found) {
            (Some(expected), Some(found)) => (expected, found),
            (None, None) => return 0.0,
            _ => return MISMATCH,
        };
        let near = |peak: Peak, n: usize| {
            let place = |offset: i16, shift: usize| (offset as isize + (self.span / 2 + shift) as isize - 1) as usize;
            let (x, y) = (place(peak.dx, n % 3), place(peak.dy, n / 3));
            if x < self.span && y < self.span {
                surface[y * self.span + x]
            } else {
                f64::NAN
            }
        };
        let gap = |a: f32, b: f64| match (a.is_nan(), b.is_nan()) {
            (true, true) => 0.0,
            (false, false) => (f64::from(a) - b).abs(),
            _ => MISMATCH,
        };
        // By how much a peak stands above its highest neighbour.
        let margin =
            |peak: Peak| near(peak, 4) - (0..9).filter(|&n| n != 4).map(|n| near(peak, n)).fold(-1.0, f64::max);

        let mut errors: Vec<f64> = (0..9).map(|n| gap(found.around[n], near(found.best, n))).collect();
        errors.extend([
            gap(found.best.score, near(found.best, 4)),
            gap(expected.best.score, near(found.best, 4)),
        ]);
        let mut taken = vec![found.best.offset()];
        for rival in found.rivals() {
            let is_repeated = taken.contains(&rival.offset());
            errors.extend([
                gap(rival.score, near(rival, 4)),
                if is_repeated { MISMATCH } else { -margin(rival) },
            ]);
            taken.push(rival.offset());
        }
        // A maximum that rounding could flatten away may be passed over, which moves the later ones up.
        let mut rivals = found.rivals().peekable();
        for wanted in expected.rivals().take(self.candidates - 1) {
            let shortfall = rivals
                .peek()
                .map_or(MISMATCH, |found| f64::from(wanted.score - found.score));
            errors.push(shortfall.min(margin(wanted)));
            rivals.next_if(|_| shortfall <= TOLERANCE);
        }
        errors.into_iter().fold(0.0, f64::max)
    }
}
