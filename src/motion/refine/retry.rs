//! Gives the matches that look wrong other starts, before they are judged.

use super::Answers;
use super::fit::{Fit, Single, Warp, offset_at, shift};
use super::fitter::{Fitter, fit_all};
use crate::base::batch::{Items, batches, each_lane, row};
use crate::base::error::Result;
use crate::base::few::{FewPoints, MOST};
use crate::base::maybe::Maybe;
use crate::base::plane::{distance, length};
use crate::motion::choose::LEAST_RIVAL_SCORE;
use crate::motion::{Found, Intervals, Placed};
use crate::search::{Engine, Matches};

use rayon::prelude::*;

pub const LABEL: &str = "retry";
/// Each round can carry a good answer one target further into a bad patch.
const ROUNDS: usize = 3;
/// Two answers this near, in pixels, are the same one.
const SAME_PX: f32 = 1.0;
/// A peak that leads its runner-up by less than this ratio may lose to it once both are refined.
const CLOSE_RATIO: f32 = 1.03;
/// An answer that agrees with its surroundings may have this many times the misfit of one that does not.
const AGREEMENT_BONUS: f32 = 1.5;
/// A new answer's misfit must be under this share of the old one's, so that equals do not take turns.
const CLEAR_GAIN: f32 = 0.95;
/// A motion is at odds with another beyond this, which is more than a good sub-pixel fit is off, and this share of
/// its length, which allows for shear.
const QUARREL_PX: f32 = 0.7;
const QUARREL_SHARE: f32 = 0.03;
/// Fewer have no median worth the name.
const MIN_NEIGHBOURS: u32 = 3;

/// Targets for one thread at a time, when it thinks of starts for them, and when it only copies.
const STARTS_AT_ONCE: usize = 128;
const MOTIONS_AT_ONCE: usize = 4096;

pub struct Retries<'a> {
    pub fitter: &'a Fitter<'a>,
    pub matches: &'a Matches,
    pub intervals: &'a Intervals,
    pub answers: &'a mut Answers,
}

#[derive(Clone, Copy)]
struct Start {
    target: usize,
    warp: Warp,
    /// Whether it is one of the leg's own lesser peaks.
    is_rival: bool,
}

/// What the other leg, and what the neighbours, say that a leg's motion should be. NaN says nothing.
struct Expectations([[f32; 2]; 2]);

impl Expectations {
    /// How many of them a motion is at odds with.
    fn quarrels(&self, motion: [f32; 2]) -> i32 {
        let tolerance = QUARREL_PX + QUARREL_SHARE * length(motion);
        self.0
            .iter()
            .filter(|&&expected| distance(expected, motion) > tolerance)
            .count() as i32
    }

    fn suspect(&self, found: &Found) -> bool {
        found.placed == Some(Placed::Peak) || self.quarrels(found.motion) > 0
    }
}

#[inline(always)]
fn consensus(neighbours: &FewPoints) -> [f32; 2] {
    let [x, y] = neighbours.median();
    let or_none = |pixels: f32| {
        if neighbours.count() >= MIN_NEIGHBOURS {
            pixels
        } else {
            f32::NAN
        }
    };
    [or_none(x), or_none(y)]
}

fn is_close(found: &Found) -> bool {
    found.peak_ratio.get().is_some_and(|ratio| ratio < CLOSE_RATIO)
}

impl Retries<'_> {
    pub fn run(&mut self, engine: &mut Engine) -> Result<()> {
        let mut stirred = Vec::new();
        for round in 0..ROUNDS {
            let changed = self.round(engine, (round > 0).then_some(&stirred))?;
            stirred.clone_from(&changed);
            changed
                .iter()
                .for_each(|&target| stirred.extend(self.fitter.targets.neighbours(target, 1).iter()));
            stirred.sort_unstable();
            stirred.dedup();
        }
        Ok(())
    }

    /// Tries each leg in turn, for the stirred targets or else for all. Returns those whose answers changed.
    fn round(&mut self, engine: &mut Engine, stirred: Option<&[usize]>) -> Result<Vec<usize>> {
        let starts_of = |leg: usize| match stirred {
            _ if leg == self.matches.legs.len() => Vec::new(),
            Some(stirred) => self.later_starts(leg, stirred),
            None => self.first_starts(leg),
        };
        let first = starts_of(0);
        // The second leg's starts are found while the engine is busy with the first's.
        let (fits, mut second) = rayon::join(|| self.fit(engine, 0, &first), || starts_of(1));
        let mut changed = self.consider_all(0, &first, &fits?);

        // They still hold, except where the first leg has just changed.
        let is_in_round = |target: &usize| stirred.is_none_or(|stirred| stirred.binary_search(target).is_ok());
        second.retain(|start| changed.binary_search(&start.target).is_err());
        for &target in changed.iter().filter(|target| is_in_round(target)) {
            second.extend(self.other_starts(1, target, stirred.is_none()));
        }
        second.sort_by_key(|start| start.target);
        let fits = self.fit(engine, 1, &second)?;
        changed.extend(self.consider_all(1, &second, &fits));
        Ok(changed)
    }

    /// `None` for a fit that cannot be used.
    fn fit(&self, engine: &mut Engine, leg: usize, starts: &[Start]) -> Result<Vec<Option<Fit>>> {
        if starts.is_empty() {
            return Ok(Vec::new());
        }
        self.fitter.prepare(engine);
        let tasks = starts.iter().map(|start| self.fitter.task(start.target, start.warp));
        let mut tried = Single::new(self.fitter.problem(leg, tasks.collect()));
        fit_all(engine, &mut tried, LABEL)?;
        let fits = tried.fits.into_iter().zip(&tried.tasks);
        Ok(fits
            .map(|(fit, task)| self.fitter.is_usable(leg, task, &fit).then_some(fit))
            .collect())
    }

    /// In order, since each answer that is taken changes what its neighbours expect. Returns the targets that changed.
    fn consider_all(&mut self, leg: usize, starts: &[Start], fits: &[Option<Fit>]) -> Vec<usize> {
        let mut changed = Vec::new();
        for (start, fit) in starts.iter().zip(fits) {
            if fit.as_ref().is_some_and(|fit| self.consider(leg, start, fit)) {
                changed.push(start.target);
            }
        }
        changed.dedup();
        changed
    }

    fn later_starts(&self, leg: usize, stirred: &[usize]) -> Vec<Start> {
        let each = stirred.par_iter().with_min_len(STARTS_AT_ONCE);
        each.flat_map_iter(|&target| self.other_starts(leg, target, false))
            .collect()
    }

    /// Of every target. The few that are in doubt are picked out a batch at a time.
    fn first_starts(&self, leg: usize) -> Vec<Start> {
        let (targets, found) = (self.fitter.targets, &self.answers.found);
        let motion = |legs: &[Option<Found>; 2]| Maybe::from(legs[leg].as_ref().map(|found| found.motion));
        let motions: Vec<_> = found.par_iter().with_min_len(MOTIONS_AT_ONCE).map(motion).collect();
        let starts_in = |batch: Items| {
            let around = targets.around::<MOST>(&batch, &motions);
            let medians = each_lane(
                #[inline(always)]
                |lane| consensus(&FewPoints::from_fn(|place| row(&around[place], lane))),
            );
            let is_doubtful = move |&(lane, target): &(usize, usize)| {
                let expectations = Expectations([self.by_other_leg(leg, target), row(&medians, lane)]);
                self.found(leg, target)
                    .is_some_and(|found| is_close(found) || expectations.suspect(found))
            };
            batch
                .0
                .enumerate()
                .filter(is_doubtful)
                .flat_map(move |(_, target)| self.other_starts(leg, target, true))
        };
        batches(found.len()).flat_map_iter(starts_in).collect()
    }

    #[inline]
    fn found(&self, leg: usize, target: usize) -> Option<&Found> {
        self.answers.found[target][leg].as_ref()
    }

    /// The other leg's pixels, in this leg's interval.
    fn rescaled_from_other(&self, leg: usize, pixels: [f32; 2]) -> [f32; 2] {
        let (own, other) = (self.intervals.relative(leg), self.intervals.relative(leg ^ 1));
        [pixels[0] * own / other, pixels[1] * own / other]
    }

    #[inline]
    fn by_other_leg(&self, leg: usize, target: usize) -> [f32; 2] {
        self.found(leg ^ 1, target)
            .map_or([f32::NAN; 2], |other| self.rescaled_from_other(leg, other.motion))
    }

    fn expectations(&self, leg: usize, target: usize) -> Expectations {
        let neighbours = self.fitter.targets.neighbours(target, 1);
        let motion = |place: usize| Some(self.found(leg, neighbours.iter().nth(place)?)?.motion);
        let around = FewPoints::from_fn(|place| Maybe::from(motion(place)).or_nan());
        Expectations([self.by_other_leg(leg, target), consensus(&around)])
    }

    fn warp_of(&self, leg: usize, target: usize) -> Option<Warp> {
        let of_peak = |found: &Found| shift(self.fitter.search.direction(leg).turn(found.motion));
        self.answers.warps[target][leg].or(self.found(leg, target).map(of_peak))
    }

    fn other_starts(&self, leg: usize, target: usize, is_first_round: bool) -> Vec<Start> {
        let mut starts = Vec::new();
        let Some(found) = self.found(leg, target) else {
            return starts;
        };
        let is_suspect = self.expectations(leg, target).suspect(found);
        if is_first_round && (is_suspect || is_close(found)) {
            let rivals = self.matches.legs[leg].rivals(target);
            starts.extend(rivals.map(|rival| Start {
                target,
                warp: shift(rival.offset()),
                is_rival: true,
            }));
        }
        if is_suspect {
            let own = self.answers.warps[target][leg];
            let is_new = |warp: &Warp| own.is_none_or(|own| distance(own[0], warp[0]) > SAME_PX / 2.0);
            let suggested = [self.mirrored(leg, target), self.borrowed(leg, target)]
                .into_iter()
                .flatten();
            starts.extend(suggested.filter(is_new).map(|warp| Start {
                target,
                warp,
                is_rival: false,
            }));
        }
        starts
    }

    /// The other leg's warp, run the other way in time.
    fn mirrored(&self, leg: usize, target: usize) -> Option<Warp> {
        Some(
            self.warp_of(leg ^ 1, target)?
                .map(|term| self.rescaled_from_other(leg, term.map(|part| -part))),
        )
    }

    /// The best neighbour's warp, carried over to this target.
    fn borrowed(&self, leg: usize, target: usize) -> Option<Warp> {
        let targets = self.fitter.targets;
        let score = |other: usize| {
            self.found(leg, other)
                .filter(|found| found.placed != Some(Placed::Peak))
                .map_or(-1.0, |found| found.score)
        };
        let best = targets
            .neighbours(target, 1)
            .iter()
            .max_by(|&a, &b| score(a).total_cmp(&score(b)))?;
        let (here, there) = (targets.corner(target), targets.corner(best));
        let mut warp = self.warp_of(leg, best)?;
        let from_there = [0, 1].map(|axis| (here[axis] as f32 - there[axis] as f32) / targets.spec.half_box() as f32);
        warp[0] = offset_at(&warp, from_there);
        Some(warp)
    }

    /// Takes a fit from another start if it is the better answer, and says whether it did.
    fn consider(&mut self, leg: usize, start: &Start, fit: &Fit) -> bool {
        let Some(mut found) = self.found(leg, start.target).copied() else {
            return false;
        };
        let motion = self.fitter.search.direction(leg).turn(fit.warp[0]);
        let is_elsewhere = distance(motion, found.motion) > SAME_PX;
        let (old_motion, old_score) = (found.motion, found.score);
        let is_better_given = |quarrels_ended: i32| {
            let bonus = if is_elsewhere {
                AGREEMENT_BONUS.powi(quarrels_ended)
            } else {
                1.0
            };
            1.0 - fit.score < CLEAR_GAIN * (1.0 - old_score) * bonus
        };
        // Most fits would lose even if they ended both quarrels, and then the neighbours need not be asked.
        let quarrels_ended = is_better_given(2).then(|| {
            let expectations = self.expectations(leg, start.target);
            expectations.quarrels(old_motion) - expectations.quarrels(motion)
        });
        let quarrels_ended = quarrels_ended.filter(|&ended| is_better_given(ended));

        if start.is_rival && found.placed == Some(Placed::Refined) {
            self.compare_refined_peaks(leg, start, &mut found, fit, is_elsewhere);
        }
        if let Some(ended) = quarrels_ended {
            self.fitter.adopt(
                &mut found,
                leg,
                fit,
                if is_elsewhere { Placed::Retried } else { Placed::Refined },
            );
            if ended > 0 {
                found.peak_ratio = self.vouched_ratio(leg, start.target, &found);
            }
            self.answers.warps[start.target][leg] = Some(fit.warp);
        }
        self.answers.found[start.target][leg] = Some(found);
        quarrels_ended.is_some()
    }

    /// Where its surroundings chose between a leg's peaks, it is as unambiguous as the clearest one that agrees with it.
    fn vouched_ratio(&self, leg: usize, target: usize, found: &Found) -> Maybe {
        let Some(own) = found.peak_ratio.get() else {
            return Maybe::NONE;
        };
        let agrees = |motion: [f32; 2]| Expectations([motion, [f32::NAN; 2]]).quarrels(found.motion) == 0;
        let neighbours = self.fitter.targets.neighbours(target, 1);
        let beside = neighbours
            .iter()
            .filter_map(|other| self.found(leg, other))
            .filter(|other| agrees(other.motion));
        let other_leg = self
            .found(leg ^ 1, target)
            .filter(|_| agrees(self.by_other_leg(leg, target)));
        // One with no rival at all is the least ambiguous.
        let ratio = |other: &Found| other.peak_ratio.get().unwrap_or(other.score / LEAST_RIVAL_SCORE);
        Maybe::unless_nan(beside.chain(other_leg).map(ratio).fold(own, f32::max))
    }

    /// Both peaks are refined now, so they can be compared fairly; or they turned out to be one.
    fn compare_refined_peaks(&self, leg: usize, start: &Start, found: &mut Found, fit: &Fit, is_elsewhere: bool) {
        let (higher, lower) = (found.score.max(fit.score), found.score.min(fit.score));
        let ratio = is_elsewhere.then(|| higher / lower.max(LEAST_RIVAL_SCORE));
        let is_runner_up = self.matches.legs[leg]
            .rivals(start.target)
            .next()
            .map(|peak| peak.offset())
            == Some(start.warp[0]);
        // A lesser rival can only come closer than the runner-up did.
        let so_far = found.peak_ratio.get().filter(|_| !is_runner_up);
        found.peak_ratio = ratio.into_iter().chain(so_far).reduce(f32::min).into();
    }
}
