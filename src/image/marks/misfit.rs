//! The pixels of a square that follow its motion in neither frame, and whether they make a drawn line.

use super::square::{self, Following, Square};
use super::window::{Misfits, SIDE};
use super::{AXES, Pixel, moved};
use std::ops::RangeInclusive;

/// A pixel does not follow if it is off by so many times what most are, and by this share of the usual change.
const USUAL_MISFITS: f32 = 4.0;
const LEAST_CHANGE: f32 = 0.6;

/// A line has so many pixels, of which this share are no specks.
const LINE_PIXELS: RangeInclusive<usize> = 12..=SIDE * SIDE / 3;
const JOINED_SHARE: f32 = 0.6;
/// They are about half of those that are off in one frame. Of changing cloud, under this share are off in both.
const STRANDED_SHARE: f32 = 0.2;
/// This share of them have moving scene so far to both sides, which a coast or a lake has not: a pixel that changes by
/// this share of what most do, and of whose change the motion leaves less than this share.
const FLANKED_SHARE: f32 = 0.4;
const FLANKS: RangeInclusive<isize> = 3..=5;
const FLANK_CHANGE: f32 = 0.7;
const FLANK_LEFT: f32 = 0.4;

/// Of opaque ink, this share change by less than this share of their misfit.
const OPAQUE_SHARE: f32 = 0.7;
const OPAQUE_CHANGE: f32 = 0.3;
/// Of translucent ink, this share are off the same way in both frames, as those of a still edge are not.
const ALIKE_SHARE: f32 = 0.7;
/// And this share are off by so many times what most pixels are, and change by less than this share of that, as showers do not.
const BOLD_SHARE: f32 = 0.25;
const BOLD_MISFITS: f32 = 7.0;
const BOLD_CHANGE: f32 = 0.7;

/// A pixel is still if it changes by less than this share of what most do. In moving texture about 6 % are.
const STILL_CHANGE: f32 = 0.12;
const GROUND_SHARE: f32 = 0.11;

/// From a square's corner.
type Place = [isize; 2];

pub struct Stranded<'a> {
    square: &'a Square,
    following: &'a Following,
    misfits: [Misfits; 2],
    places: Vec<Place>,
}

/// NaN outside the square.
fn at(values: &Misfits, [x, y]: Place) -> f32 {
    let value = values.get(y as usize).and_then(|row| row.get(x as usize));
    value.copied().unwrap_or(f32::NAN)
}

impl<'a> Stranded<'a> {
    pub fn by(square: &'a Square, following: &'a Following) -> Self {
        let mut stranded = Self {
            square,
            following,
            misfits: square.misfits(following.motion),
            places: Vec::new(),
        };
        stranded.places = square::places().filter(|&place| stranded.holds(place)).collect();
        stranded
    }

    pub fn without_specks(&self) -> Vec<Pixel> {
        let joined = self.places.iter().filter(|&&place| self.is_joined(place));
        joined.map(|&place| moved(self.square.corner, place, 1)).collect()
    }

    pub fn is_a_line(&self) -> bool {
        LINE_PIXELS.contains(&self.places.len())
            && self.places.len() as f32 > STRANDED_SHARE * self.misfitting()
            && self.share(|place| self.is_joined(place)) > JOINED_SHARE
            && self.share(|place| self.is_flanked(place)) > FLANKED_SHARE
            && (self.is_opaque() || self.is_translucent() || self.is_inverted())
    }

    /// Whether more of the rest of the square keeps its value than moving texture does. What shows through gaps in cloud
    /// is stranded too.
    pub fn lies_on_ground(&self) -> bool {
        let is_still = |&place: &Place| self.change(place) < STILL_CHANGE * self.following.change && !self.holds(place);
        square::places().filter(is_still).count() as f32 > GROUND_SHARE * (SIDE * SIDE) as f32
    }

    fn is_opaque(&self) -> bool {
        self.share(|place| self.change(place) < OPAQUE_CHANGE * self.size(place)) > OPAQUE_SHARE
    }

    fn is_translucent(&self) -> bool {
        let is_bold = |place: Place| {
            self.size(place) > (BOLD_MISFITS * self.following.usual).max(self.change(place) / BOLD_CHANGE)
        };
        self.share(|place| self.is_alike(place)) > ALIKE_SHARE && self.share(is_bold) > BOLD_SHARE
    }

    /// Whether they, and what should have been in their places, add up to one white.
    fn is_inverted(&self) -> bool {
        let mut whites = Vec::new();
        for (frame, misfits) in [&self.square.own, &self.square.other].into_iter().zip(&self.misfits) {
            whites.extend((self.places.iter()).map(|&place| 2.0 * frame.value(place) - at(misfits, place)));
        }
        whites.sort_unstable_by(f32::total_cmp);
        whites[whites.len() * 3 / 4] - whites[whites.len() / 4] < self.following.change
    }

    fn share(&self, is_so: impl Fn(Place) -> bool) -> f32 {
        self.places.iter().filter(|&&place| is_so(place)).count() as f32 / self.places.len() as f32
    }

    fn is_off(&self, misfit: f32) -> bool {
        misfit.abs() > (USUAL_MISFITS * self.following.usual).max(LEAST_CHANGE * self.following.change)
    }

    fn holds(&self, place: Place) -> bool {
        self.misfits.iter().all(|misfits| self.is_off(at(misfits, place)))
    }

    /// How many pixels are off in one frame, as the mean of the two.
    fn misfitting(&self) -> f32 {
        let all = self.misfits.as_flattened().as_flattened();
        all.iter().filter(|&&misfit| self.is_off(misfit)).count() as f32 / 2.0
    }

    /// Of the lesser misfit.
    fn size(&self, place: Place) -> f32 {
        at(&self.misfits[0], place).abs().min(at(&self.misfits[1], place).abs())
    }

    fn change(&self, place: Place) -> f32 {
        at(&self.square.changes, place).abs()
    }

    fn is_alike(&self, place: Place) -> bool {
        at(&self.misfits[0], place) * at(&self.misfits[1], place) > 0.0
    }

    /// A pixel with fewer than two such neighbours may have been stranded by chance.
    fn is_joined(&self, [x, y]: Place) -> bool {
        let around = (0..9).map(|nth| [x + nth % 3 - 1, y + nth / 3 - 1]);
        around.filter(|&place| self.holds(place)).count() > 2
    }

    fn is_flanked(&self, place: Place) -> bool {
        let moves = |flank: Place| {
            self.change(flank) > (FLANK_CHANGE * self.following.change).max(self.size(flank) / FLANK_LEFT)
        };
        let on_side = |axis, side: isize| FLANKS.into_iter().any(|far| moves(moved(place, axis, side * far)));
        AXES.into_iter().any(|axis| on_side(axis, -1) && on_side(axis, 1))
    }
}
