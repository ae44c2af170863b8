//! The normalised median test of Westerweel and Scarano (2005): 3 x 3, with the centre left out.

use crate::base::batch::{BATCH, Batch, Items, each_lane, row};
use crate::base::few::{FewPoints, MOST};
use crate::base::maybe::Maybe;
use crate::base::plane::length;
use crate::winds::neighbourhood::Neighbourhood;

/// The noise that the test allows for, in pixels, so that a uniform flow has no outliers.
const NOISE_PX: f32 = 0.2;
/// Neighbours that disagree among themselves by more than this excuse no more.
const MAX_SPREAD_PX: f32 = 1.0;
const MIN_NEIGHBOURS: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub struct Median {
    pub residual: Maybe,
    /// How much the neighbours differ among themselves along each axis, in pixels.
    pub spread: Maybe<[f32; 2]>,
}

/// Every target's displacement.
pub struct Witnesses<'a> {
    pub all: &'a [Maybe<[f32; 2]>],
    /// Only of those that have passed the tests so far.
    pub trusted: &'a [Maybe<[f32; 2]>],
}

impl Median {
    pub fn of(batch: &Items, neighbours: &Neighbourhood, witnesses: &Witnesses) -> Batch<Self> {
        let own = batch.columns(|target| witnesses.all[target].or_nan());
        let mut medians = test(&own, &neighbours.around::<MOST>(batch, witnesses.trusted));
        // Among rejected neighbours a vector must still agree with them, or a lone chance match would pass untested.
        let is_untested = |lane: usize, median: &Self| !own[0][lane].is_nan() && median.residual.get().is_none();
        if (0..BATCH).any(|lane| is_untested(lane, &medians[lane])) {
            let among_all = test(&own, &neighbours.around::<MOST>(batch, witnesses.all));
            medians = batch.map(|lane, _| {
                if is_untested(lane, &medians[lane]) {
                    among_all[lane]
                } else {
                    medians[lane]
                }
            });
        }
        medians
    }
}

fn test(own: &[Batch<f32>; 2], neighbours: &[[Batch<f32>; 2]; MOST]) -> Batch<Median> {
    let [residuals, spreads @ ..] = each_lane(
        #[inline(always)]
        |lane| {
            let ([x, y], around) = (
                row(own, lane),
                FewPoints::from_fn(|place| row(&neighbours[place], lane)),
            );
            let middle = around.median();
            let spread = around.spread_about(middle);
            let allowance = |axis: usize| spread[axis].min(MAX_SPREAD_PX) + NOISE_PX;
            let residual = length([(x - middle[0]) / allowance(0), (y - middle[1]) / allowance(1)]);
            let or_none = |value: f32| {
                if around.count() >= MIN_NEIGHBOURS && !x.is_nan() {
                    value
                } else {
                    f32::NAN
                }
            };
            [or_none(residual), or_none(spread[0]), or_none(spread[1])]
        },
    );
    std::array::from_fn(|lane| Median {
        residual: Maybe::unless_nan(residuals[lane]),
        spread: Maybe::unless_nan(row(&spreads, lane)),
    })
}
