//! The `split` stage: from the motions round a target to the layers in it.

use super::detail::Details;
use super::patch::Shape;
use super::surroundings::Motions;
use super::trial::{Own, Trial, share_out};
use super::{Footprint, Layer, Layers};
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::base::plane::{distance, length};
use crate::motion::evidence::{Judge, Weight};
use crate::motion::{Covariance, Found, Intervals, Legs, Screened};
use crate::search::{Engine, Targets};
use crate::stage::{Inputs, Stage, TARGETS_AT_ONCE, Table};
use pulp::Simd;
use rayon::prelude::*;
use std::ops::Range;

/// The plain match is tried too if its legs score this much, and agree to within so many pixels.
const LEAST_PLAIN_SCORE: f32 = 0.5;
const MOST_PLAIN_DIFFERENCE_PX: f32 = 2.0;
/// Starts this near lie on one peak, and fits that come this near have found the same motion.
const SAME_START_PX: f32 = 1.4;
const SAME_FIT_PX: f32 = 0.7;
/// A motion that the surroundings vouch for is present if it explains this much of the box's detail, on this share of
/// its pixels. One that only the plain match gives needs more.
const LEAST_WHOLE_SCORE: f32 = 0.08;
const LEAST_LONE_SCORE: f32 = 0.2;
const LEAST_SHARE: f32 = 0.08;
/// What moves less is the ground. In pixels it is kept between what can be measured and what navigation may be off by.
const STILL_SPEED: f64 = 2.0;
const STILL_PX: [f32; 2] = [0.1, 0.5];
const USUAL_STILL_PX: f32 = 0.3;
/// Neighbouring pixels of detail share their errors.
const PIXELS_A_GRAIN: f32 = 3.0;
const ROWS_COPIED_AT_ONCE: usize = 2048;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Split;

impl Parameters for Split {}

/// Some rows of the table.
#[derive(Default)]
struct Made {
    found: Vec<[Option<Found>; 2]>,
    layers: Vec<Layer>,
    drivers: Vec<u8>,
}

impl Stage for Split {
    const NAME: &'static str = "split";
    type Output = Legs;

    fn is_needless(&self, table: &Table) -> bool {
        table.find::<Details>().is_none()
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Legs> {
        let (splitter, progress) = (Splitter::of(inputs), engine.progress);
        let count = splitter.targets.count();
        let some = |first: usize| {
            progress.check()?;
            Ok(pulp::Arch::new().dispatch(Stretch {
                splitter: &splitter,
                targets: first..count.min(first + TARGETS_AT_ONCE),
            }))
        };
        let parts: Vec<[Made; 2]> = (0..count)
            .into_par_iter()
            .step_by(TARGETS_AT_ONCE)
            .map(some)
            .collect::<Result<_>>()?;
        let in_order: Vec<&Made> = (0..2)
            .flat_map(|layer| parts.iter().map(move |part| &part[layer]))
            .collect();
        Ok(splitter.joined(&in_order))
    }
}

/// One thread's work at a time. It makes the rows of first layers, and those of second ones.
struct Stretch<'a> {
    splitter: &'a Splitter<'a>,
    targets: Range<usize>,
}

impl pulp::WithSimd for Stretch<'_> {
    type Output = [Made; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Made; 2] {
        let mut room = Room {
            own: Own::new(&self.splitter.footprint, &self.splitter.shape),
            starts: Vec::new(),
            trials: Vec::new(),
            flags: Vec::new(),
        };
        let mut made = <[Made; 2]>::default();
        for target in self.targets {
            self.splitter.split(simd, target, &mut room, &mut made);
        }
        made
    }
}

struct Splitter<'a> {
    targets: &'a Targets,
    plain: &'a Legs,
    motions: &'a Motions,
    intervals: &'a Intervals,
    judge: Judge<'a>,
    footprint: Footprint,
    shape: Shape,
    frame: &'a [f32],
    detail: &'a [f32],
    /// The detail that each leg searches.
    others: Vec<&'a [f32]>,
    still_px: f32,
}

/// Where a trial began, and why.
#[derive(Clone, Copy)]
struct Start {
    motions: [[f32; 2]; 2],
    evidence: f32,
    least_score: f32,
    /// Whether it is the plain match, which has been placed between pixels already.
    is_placed: bool,
}

/// Memory that one thread uses for target after target. The trials that are alive are those that have a start.
struct Room<'a> {
    own: Own<'a>,
    starts: Vec<Start>,
    trials: Vec<Trial>,
    flags: Vec<u8>,
}

impl Room<'_> {
    fn drop_trial(&mut self, nth: usize) {
        self.trials[nth..self.starts.len()].rotate_left(1);
        self.starts.remove(nth);
    }
}

fn still_px(inputs: &Inputs, intervals: &Intervals) -> Option<f32> {
    let centre = inputs.scene.middle().size().map(|side| side as f64 / 2.0);
    let (metres, _) = inputs.scene.navigation()?.pixel_sides_m(centre)?;
    let seconds = intervals.seconds.as_ref()?[0] * f64::from(intervals.to_mean[0]);
    Some(((STILL_SPEED * seconds / metres) as f32).clamp(STILL_PX[0], STILL_PX[1]))
}

impl<'a> Splitter<'a> {
    fn of(inputs: &Inputs<'a>) -> Self {
        let (targets, intervals, middle): (&Targets, _, _) = (inputs.get(), inputs.get(), inputs.scene.middle_index());
        let mut others: Vec<&[f32]> = inputs
            .get::<Details>()
            .frames
            .iter()
            .map(|frame| frame.values())
            .collect();
        Self {
            targets,
            plain: inputs.get(),
            motions: inputs.get(),
            intervals,
            judge: Judge::of(inputs),
            footprint: Footprint::new(targets.spec.target_box, inputs.scene.middle().size()),
            shape: Shape::new(targets.spec.target_box),
            frame: inputs.get::<Screened>().frames(inputs.scene)[middle].values(),
            detail: others.remove(middle),
            others,
            still_px: still_px(inputs, intervals).unwrap_or(USUAL_STILL_PX),
        }
    }

    /// On all the threads, since one would take a fifth of the stage's time over it.
    fn joined(&self, parts: &[&Made]) -> Legs {
        let places: Vec<(&Made, usize)> = parts
            .iter()
            .flat_map(|&made| (0..made.layers.len()).map(move |nth| (made, nth)))
            .collect();
        let each = || places.par_iter().with_min_len(ROWS_COPIED_AT_ONCE);
        let (count, runs) = (self.targets.count(), self.footprint.runs());
        let rows: Vec<Layer> = each().map(|&(made, nth)| made.layers[nth]).collect();
        let mut drivers = vec![0; rows.len() * runs];
        each()
            .zip(drivers.par_chunks_mut(runs))
            .for_each(|(&(made, nth), bits)| bits.copy_from_slice(&made.drivers[nth * runs..][..runs]));
        let mut seconds = vec![None; count];
        (count..rows.len()).for_each(|row| seconds[rows[row].target as usize] = Some(row as u32));
        Legs {
            subpixel: self.plain.subpixel,
            is_weak: self.plain.is_weak,
            count: self.plain.count,
            found: each().map(|&(made, nth)| made.found[nth]).collect(),
            contrasts: rows
                .iter()
                .map(|row| self.plain.contrasts[row.target as usize])
                .collect::<Vec<_>>()
                .into(),
            layers: Some(Layers { rows, seconds, drivers }),
        }
    }

    /// The first and the last leg, in pixels over the mean interval.
    fn rescaled(&self, motions: [[f32; 2]; 2]) -> [[f32; 2]; 2] {
        [0, self.plain.count - 1].map(|leg| motions[leg].map(|pixels| pixels * self.intervals.to_mean[leg]))
    }

    fn mean(&self, motions: [[f32; 2]; 2]) -> [f32; 2] {
        let [first, last] = self.rescaled(motions);
        crate::base::plane::midpoint(first, last)
    }

    fn plain_motions(&self, target: usize) -> Option<[[f32; 2]; 2]> {
        let [first, last] = [0, self.plain.count - 1].map(|leg| self.plain.found[target][leg]);
        Some([first?.motion, last?.motion])
    }

    fn gather_starts(&self, target: usize, starts: &mut Vec<Start>) {
        if self.judge.is_lost_in_a_pattern(target) {
            return;
        }
        let last = self.plain.count - 1;
        let around = self.motions.near(self.targets.centre(target));
        starts.extend(
            around
                .filter(|motion| motion.evidence >= self.judge.needed_of_a_layer())
                .map(|motion| Start {
                    motions: [0, last].map(|leg| motion.pixels.map(|pixels| pixels * self.intervals.relative(leg))),
                    evidence: motion.evidence,
                    least_score: LEAST_WHOLE_SCORE,
                    is_placed: false,
                }),
        );
        let is_sound = |motions: &[[f32; 2]; 2]| {
            let [first, last] = self.rescaled(*motions);
            self.plain
                .of(target)
                .all(|leg| !leg.is_at_edge && leg.score >= LEAST_PLAIN_SCORE)
                && distance(first, last) <= MOST_PLAIN_DIFFERENCE_PX
        };
        let Some(motions) = self.plain_motions(target).filter(is_sound) else {
            return;
        };
        match starts
            .iter_mut()
            .find(|start| distance(self.mean(start.motions), self.mean(motions)) <= SAME_START_PX)
        {
            Some(same) => (same.motions, same.is_placed) = (motions, true),
            None => {
                let Weight { evidence, .. } = self.judge.weigh(target);
                starts.extend((evidence >= self.judge.needed).then_some(Start {
                    motions,
                    evidence,
                    least_score: LEAST_LONE_SCORE,
                    is_placed: true,
                }));
            }
        }
    }

    /// Leaves the trials whose motions are present in the box, each with its pixels.
    #[inline(always)]
    fn fit<S: Simd>(&self, simd: S, target: usize, room: &mut Room) {
        let (shape, legs) = (&self.shape, self.plain.count);
        room.own.load(simd, self.detail, self.targets.corner(target));
        room.trials
            .resize_with(room.starts.len().max(room.trials.len()), || Trial::new(shape));
        for (trial, start) in room.trials.iter_mut().zip(&room.starts) {
            trial.motions = start.motions;
            trial.drivers.values_mut().copy_from_slice(shape.inside.values());
        }
        // A first step on the whole box brings each motion near enough to tell its own pixels, to which it is then fitted.
        let is_near_enough = matches!(room.starts[..], [Start { is_placed: true, .. }]);
        for is_first in [true, false].into_iter().skip(is_near_enough.into()) {
            for nth in (0..room.starts.len()).rev() {
                let own = self.mean(room.trials[nth].motions);
                let is_repeat = room.trials[..nth]
                    .iter()
                    .any(|other| distance(self.mean(other.motions), own) < SAME_FIT_PX);
                let (trial, least) = (
                    &mut room.trials[nth],
                    if is_first { 0.0 } else { room.starts[nth].least_score },
                );
                if is_repeat || !trial.look(simd, &mut room.own, &self.others) || trial.whole_score <= least {
                    room.drop_trial(nth);
                }
            }
            let alive = &mut room.trials[..room.starts.len()];
            if !is_first {
                for trial in alive.iter_mut() {
                    trial.judge(simd, &mut room.own, legs);
                }
                share_out(alive, &room.own);
            }
            for trial in alive {
                trial.step(simd, &room.own, legs);
            }
        }
    }

    #[inline(always)]
    fn split<S: Simd>(&self, simd: S, target: usize, room: &mut Room, made: &mut [Made; 2]) {
        let (footprint, corner) = (&self.footprint, self.targets.corner(target));
        room.starts.clear();
        if self.plain.contrasts[target]
            .get()
            .is_some_and(|contrast| contrast > 0.0)
        {
            self.gather_starts(target, &mut room.starts);
            self.fit(simd, target, room);
        }
        let mut moving = Vec::new();
        for (trial, start) in room.trials.iter().zip(&room.starts) {
            let (count, centre) = trial.centre(simd, &self.shape);
            if count >= LEAST_SHARE * footprint.area() && length(self.mean(trial.motions)) >= self.still_px {
                moving.push((count, centre, trial, start));
            }
        }
        moving.sort_by(|a, b| b.0.total_cmp(&a.0));
        let moving_share = moving.iter().map(|layer| layer.0).sum::<f32>() / footprint.area();
        for (&(count, centre, trial, start), made) in moving.iter().zip(&mut *made) {
            made.found
                .push([0, 1].map(|leg| (leg < self.plain.count).then(|| found(trial, leg, count))));
            made.layers.push(Layer {
                target: target as u32,
                position: [0, 1].map(|axis| corner[axis] as f32 + centre[axis]),
                weight: Weight {
                    evidence: start.evidence,
                    is_ridge: false,
                },
                is_whole_box: false,
                motions: moving.len() as u8,
                moving_share,
            });
            self.shape.add_bits(&trial.drivers, &mut room.flags, &mut made.drivers);
        }
        if moving.is_empty() {
            self.keep_whole_box(target, &mut made[0]);
        }
    }

    #[inline(always)]
    fn keep_whole_box(&self, target: usize, made: &mut Made) {
        let moves = self
            .plain_motions(target)
            .is_some_and(|motions| length(self.mean(motions)) >= self.still_px);
        made.found.push(self.plain.found[target]);
        made.layers.push(Layer {
            target: target as u32,
            position: self.targets.centre(target).map(|at| at as f32),
            weight: self.judge.weigh_unsupported(target),
            is_whole_box: true,
            motions: moves.into(),
            moving_share: moves.into(),
        });
        let start = made.drivers.len();
        made.drivers.resize(start + self.footprint.runs(), 0);
        self.footprint
            .colder_pixels(self.frame, self.targets.corner(target), &mut made.drivers[start..]);
    }
}

fn found(trial: &Trial, leg: usize, pixels: f32) -> Found {
    Found {
        motion: trial.motions[leg],
        score: trial.scores[leg],
        peak_ratio: None.into(),
        covariance: Covariance::of_peak(
            trial.bends,
            trial.scores[leg],
            (pixels / PIXELS_A_GRAIN).ceil() as usize,
        ),
        placed: None,
        is_at_edge: false,
    }
}
