//! The normalised median test of Westerweel and Scarano (2005): 3 x 3, with the centre left out.

use crate::base::few::FewPoints;
use crate::base::maybe::Maybe;
use crate::base::plane::length;
use crate::search::Targets;

/// The noise that the test allows for, in pixels, so that a uniform flow has no outliers.
const NOISE_PX: f32 = 0.2;
/// Neighbours that disagree among themselves by more than this excuse no more.
const MAX_SPREAD_PX: f32 = 1.0;
const MIN_NEIGHBOURS: usize = 3;

/// What a target's neighbours need to know of it.
#[derive(Clone, Copy)]
pub struct Witness {
    pub displacement: Maybe<[f32; 2]>,
    pub is_trusted: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Median {
    pub residual: Maybe,
    /// How much the neighbours differ among themselves along each axis, in pixels.
    pub spread: Maybe<[f32; 2]>,
}

impl Median {
    #[inline]
    pub fn of(target: usize, targets: &Targets, witnesses: &[Witness]) -> Self {
        let (residual, spread) = test(target, targets, witnesses).unzip();
        Self { residual: residual.into(), spread: spread.into() }
    }
}

#[inline]
fn test(target: usize, targets: &Targets, witnesses: &[Witness]) -> Option<(f32, [f32; 2])> {
    let own = witnesses[target].displacement.get()?;
    let neighbours = targets.neighbours(target, 1);
    let gather = |is_heard: fn(&Witness) -> bool| {
        let heard = neighbours.iter().map(|other| witnesses[other]).filter(is_heard);
        let around: FewPoints = heard.filter_map(|witness| witness.displacement.get()).collect();
        (around.count() >= MIN_NEIGHBOURS).then_some(around)
    };
    // Among rejected neighbours a vector must still agree with them, or a lone chance match would pass untested.
    let around = gather(|witness| witness.is_trusted).or_else(|| gather(|_| true))?;
    let middle = around.median();
    let spread = around.spread_about(middle);
    let residual = [0, 1].map(|axis| (own[axis] - middle[axis]) / (spread[axis].min(MAX_SPREAD_PX) + NOISE_PX));
    Some((length(residual), spread))
}
