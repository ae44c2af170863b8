//! The `held` stage: marks that no search of the frames found, such as a watermark or dust, told by the calms that they give.
//!
//! In such a box the boldest pixels stay put, but the rest move on with the scene round it. Ground under thin cloud does
//! that too, but it also shows clear somewhere.

use super::even_fit::Voters;
use super::matches::{Matches, is_calm, motion_of};
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::base::plane::{distance, length};
use crate::base::statistics::middle_of;
use crate::image::gaps::Gaps;
use crate::image::marks::lights;
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::motion::{Legs, Screened};
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, Table, bytes_of};
use rayon::prelude::*;

/// Of the sound matches. More are taken for land under a veil of cloud.
const MOST_CALM_SHARE: f32 = 0.35;
const CALMS_SAMPLED: usize = 100;
/// The scene round a box is that of the boxes within so many sides, if so many of them are this fast, in pixels.
const AROUND_BOXES: usize = 2;
const LEAST_MOVING: usize = 5;
const MOVING_PX: f32 = 1.0;
/// Of the gentler half of the slopes: how much better one motion must correlate them than another, and the least for ground.
const BETTER_BY: f32 = 0.1;
const GROUND_AGREEMENT: f32 = 0.25;
/// Of the misfits at this quantile: following the scene leaves under the first share of what staying does, or on clear ground the reverse.
const MISFIT_QUANTILE: f32 = 0.3;
const FOLLOWED_SHARE: f32 = 0.7;
const CLEAR_SHARE: f32 = 0.6;

/// The boxes that the scene passes through are so many, and so many for each that shows ground: at all, and clear.
const LEAST_PASSED: usize = 4;
const PASSED_FOR_GROUND: f32 = 0.75;
const PASSED_FOR_CLEAR: f32 = 1.5;
/// Among other calms, a few lie on the edges of slow objects. Unless marks are known, they must then be one sound match in so many, or enough.
const ONE_IN_SO_MANY: usize = 100;
const ENOUGH_PASSED: usize = 8;

/// What the gentler part of a calm box does.
#[derive(Clone, Copy, PartialEq)]
enum Calm {
    PassedThrough,
    VeiledGround,
    ClearGround,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Holding {
    /// For matches that are not one scene's own.
    pub is_off: bool,
}

impl Parameters for Holding {}

/// The calm boxes that the scene passes through.
#[derive(Default)]
pub struct Held {
    centres: Vec<[f64; 2]>,
    /// `None` if there are none.
    pub boxes: Option<Gaps<4>>,
}

impl Columns for Held {
    fn bytes(&self) -> usize {
        bytes_of(&self.centres)
    }

    fn warnings(&self) -> Vec<String> {
        let count = self.centres.len();
        let warning = |[x, y]: &[f64; 2]| {
            format!(
                "{count} boxes, such as that at ({x:.0}, {y:.0}), match as calm although the scene moves through them: they hold a watermark, dust, \
                clutter or ground under thin cloud. Calms near them are rejected as pulled, but some wrong vectors may remain, and a mask is surer"
            )
        };
        Vec::from_iter(self.centres.get(count / 2).map(warning))
    }
}

/// It comes before refinement, which sets such boxes moving, though wrongly.
impl Stage for Holding {
    const NAME: &'static str = "held";
    type Output = Held;

    /// A satellite's own data carry no such marks, and a mountain's wave cloud would pass for one.
    fn is_idle(&self, scene: &Scene) -> bool {
        self.is_off || scene.is_satellite_data()
    }

    fn is_needless(&self, table: &Table) -> bool {
        let legs: &Legs = table.get();
        let rows = (0..legs.rows()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        let calms = rows.filter(|&row| motion_of(legs, row).is_some_and(is_calm));
        !table.get::<Screened>().sought_marks || calms.count() < LEAST_PASSED
    }

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Held> {
        let matches = &Matches::of(inputs);
        let calms =
            Vec::from_iter((0..matches.sound.len()).filter(|&row| matches.sound[row].get().is_some_and(is_calm)));
        if !are_held(matches, &calms, inputs.get::<Screened>().marked > 0) {
            return Ok(Held::default());
        }
        let is_passed = |&row: &usize| kind_of(matches, row) == Some(Calm::PassedThrough);
        let rows: Vec<usize> = calms.into_par_iter().filter(is_passed).collect();
        let mask = boxes_of(matches, &rows);
        if lights::shine_in(&matches.frames, &mask) {
            return Ok(Held::default());
        }
        Ok(Held {
            centres: Vec::from_iter(rows.iter().map(|&row| matches.targets.centre(row))),
            boxes: Some(Gaps::of(mask.size, &mask.pixels, |&is_held| is_held)),
        })
    }
}

/// Whether the frames show too little ground to explain them.
fn are_held(matches: &Matches, calms: &[usize], has_other_marks: bool) -> bool {
    let sound = matches.sound_count();
    if calms.len() as f32 > MOST_CALM_SHARE * sound as f32 {
        return false;
    }
    let sample = calms.par_iter().step_by((calms.len() / CALMS_SAMPLED).max(1));
    let kinds: Vec<Calm> = sample.filter_map(|&row| kind_of(matches, row)).collect();
    let [passed, veiled, clear] = [Calm::PassedThrough, Calm::VeiledGround, Calm::ClearGround]
        .map(|kind| kinds.iter().filter(|&&other| other == kind).count());
    let least = match has_other_marks || passed == calms.len() {
        true => LEAST_PASSED,
        false => (sound / ONE_IN_SO_MANY).clamp(LEAST_PASSED, ENOUGH_PASSED),
    };
    passed >= least
        && passed as f32 > PASSED_FOR_GROUND * (veiled + clear) as f32
        && passed as f32 > PASSED_FOR_CLEAR * clear as f32
}

fn boxes_of(matches: &Matches, rows: &[usize]) -> Mask {
    let mut mask = Mask::empty([matches.frames[0].width(), matches.frames[0].height()]);
    for &row in rows {
        mask.add_rectangle(matches.corner(row).map(|at| at..at + matches.side()));
    }
    mask
}

/// `None` if it does not say.
fn kind_of(matches: &Matches, row: usize) -> Option<Calm> {
    let (motion, [middle, later]) = (motion_around(matches, row)?, matches.last_pair());
    let voters = Voters::of(middle, matches.corner(row), matches.side())?;
    let [resting, moving] = [Fit::of(&voters, later, [0.0; 2])?, Fit::of(&voters, later, motion)?];
    if moving.beats(&resting) {
        return Some(Calm::PassedThrough);
    }
    let is_clear = resting.misfit < CLEAR_SHARE * moving.misfit;
    let is_ground = resting.agreement > GROUND_AGREEMENT.max(moving.agreement + BETTER_BY);
    is_ground.then_some(if is_clear {
        Calm::ClearGround
    } else {
        Calm::VeiledGround
    })
}

/// Whether the motion round a box explains it better than its own match, which may have slid along a mark's edge.
pub(super) fn has_slid(matches: &Matches, voters: &Voters, row: usize) -> bool {
    let ([_, later], own) = (matches.last_pair(), matches.forward(row));
    let beats_own = |around| Some(Fit::of(voters, later, around)?.beats(&Fit::of(voters, later, own)?));
    let around = motion_around(matches, row).filter(|&around| distance(around, own) > MOVING_PX);
    around.and_then(beats_own).unwrap_or(false)
}

/// How well an offset explains the part of a box that is not bold.
struct Fit {
    agreement: f32,
    misfit: f32,
}

impl Fit {
    fn of(voters: &Voters, later: &Raster, offset: [f32; 2]) -> Option<Self> {
        Some(Self {
            agreement: voters.agreement(later, offset, true),
            misfit: voters.misfit_at(later, offset, MISFIT_QUANTILE)?,
        })
    }

    fn beats(&self, other: &Self) -> bool {
        self.agreement > other.agreement + BETTER_BY || self.misfit < FOLLOWED_SHARE * other.misfit
    }
}

/// Into the last frame.
fn motion_around(matches: &Matches, row: usize) -> Option<[f32; 2]> {
    let around = matches.targets.strangers(matches.legs.target_of(row), AROUND_BOXES, 1);
    let moves = |&other: &usize| {
        matches.sound[other]
            .get()
            .is_some_and(|motion| length(motion) > MOVING_PX)
    };
    let motions = Vec::from_iter(around.iter().filter(moves).map(|other| matches.forward(other)));
    let [across, down] = [0, 1].map(|axis| middle_of(motions.iter().map(|motion| motion[axis]).collect()));
    (motions.len() >= LEAST_MOVING).then_some([across?, down?])
}
