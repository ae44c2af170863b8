//! Coarse to fine: halved frames find motion beyond the search box's reach, and finer searches are centred on it.
//!
//! The ordinary search around zero always runs, and coarse answers are never averaged: each one near a target
//! is tried, and the best score wins. So a feature that moves unlike its surroundings keeps its own motion.

use super::Intervals;
use crate::base::error::Result;
use crate::base::plane::{distance, length};
use crate::gpu::{Cost, Outline};
use crate::search::gpu::{Plan, Workload};
use crate::search::{
    Engine, Grid, MAX_OFFSET, MAX_SEARCH_BOX, Match, Matches, Peak, Request, Search, SearchSpec, Targets,
    USUAL_CANDIDATES,
};
use crate::stage::{Sketch, TARGETS_AT_ONCE};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The labels of the time of the halved frames' searches, and of the full frames' away from zero.
pub const PYRAMID: &str = "pyramid";
pub const RECENTRED: &str = "re-centred";

/// Coarse boxes are multiples of this, so that half of one is a whole number of quads, which is the fastest step.
const BOX_GRAIN: usize = 8;
const MAX_COARSE_BOX: usize = 32;
/// Targets along the side of a patch that shares one centre, and so shares its cells.
const PATCH_SIDE: usize = 16;
/// A coarse answer is this uncertain at the next level, in that level's pixels.
const MARGIN: usize = 3;
/// Centres are multiples of this: see `Search::centres`.
const CENTRE_GRAIN: isize = 4;
const MIN_COARSE_SCORE: f32 = 0.5;
/// A coarse answer is believed if the other leg, or this many neighbours, are near it.
const WITNESSES: usize = 3;
/// Near is within a whole pixel's diagonal, and this share of the motion for what shear adds.
const NEAR_PX: f32 = 1.5;
const NEAR_SHARE: f32 = 0.1;
/// Witnesses are every second target, since those that overlap would share its mistakes.
const WITNESS_SPACING: usize = 2;

/// Most coarse answers need no second search, and cost next to nothing.
const CENTRES_AT_ONCE: usize = 4096;

/// Where one level's believable answers would have the next finer level search again.
pub struct Guide {
    spec: SearchSpec,
    grid: Grid,
    /// By target and leg, in the finer level's pixels.
    centres: Vec<[Option<[i16; 2]>; 2]>,
}

/// One leg of one patch, around one centre.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Errand {
    leg: usize,
    patch: [usize; 2],
    centre: [i16; 2],
}

/// Two thirds of the box, which keeps the coarse levels from blurring over a narrow jet.
fn coarse_spec(spec: &SearchSpec) -> SearchSpec {
    let target_box = (spec.target_box / 3 * 2)
        .clamp(BOX_GRAIN, MAX_COARSE_BOX)
        .next_multiple_of(BOX_GRAIN);
    SearchSpec {
        target_box,
        search_box: (target_box + 2 * spec.reach()).min(MAX_SEARCH_BOX),
        step: target_box / 2,
    }
}

/// The levels whose frames hold a coarse box, from the finest, each with its size and its targets.
fn coarse_levels(
    spec: SearchSpec,
    image: [usize; 2],
    levels: usize,
) -> impl Iterator<Item = (usize, [usize; 2], Grid)> {
    (1..levels).filter_map(move |level| {
        let image = image.map(|side| side.div_ceil(1 << level));
        Some((level, image, Grid::within(&spec, [0, 0], image).ok()?))
    })
}

/// The searches of the halved frames, from the finest. There are none if the frames are too small.
pub fn levels<'a>(search: &Search<'a>, levels: usize) -> Vec<Search<'a>> {
    let spec = coarse_spec(&search.spec);
    let frames = search.others.par_iter().chain([&search.middle]);
    frames.for_each(|frame| _ = frame.reduced(levels - 1));
    let halved = |(level, _, grid)| Search {
        middle: search.middle.reduced(level),
        others: search.others.iter().map(|frame| frame.reduced(level)).collect(),
        spec,
        grid,
        candidates: USUAL_CANDIDATES,
        centres: search.centres,
        min_valid: search.min_valid,
        disk: search.disk.map(|disk| disk.reduced(level)),
    };
    coarse_levels(spec, [search.middle.width(), search.middle.height()], levels)
        .map(halved)
        .collect()
}

/// Carries the answers down from the coarsest level. `found` is what each level's search around zero gave.
pub fn guide(
    engine: &mut Engine,
    full: &Search,
    levels: &[Search],
    found: Vec<Matches>,
    intervals: &Intervals,
) -> Result<Option<Guide>> {
    let mut guide = None::<Guide>;
    for (nth, (level, mut matches)) in levels.iter().zip(found).enumerate().rev() {
        if let Some(guide) = &guide {
            guide.follow(
                engine,
                level,
                &Targets::on_grid(level.spec, level.grid),
                &mut matches,
                PYRAMID,
            )?;
        }
        let finer = levels[..nth].last().unwrap_or(full);
        guide = Some(Guide::of(level, &matches, intervals, finer.spec.reach()));
    }
    Ok(guide)
}

/// How many searches are re-centred depends on the motion, so those are listed with no work.
pub fn outline(sketch: &Sketch, levels: usize) -> Result<Option<Outline>> {
    let (whole, schedule) = (sketch.workload, sketch.schedule.for_side_searches());
    let spec = coarse_spec(&whole.spec);
    let mut outline = Outline {
        name: PYRAMID,
        costs: Vec::new(),
        scratch_bytes: 0,
        frame_bytes: 0,
    };
    for (_, image, grid) in coarse_levels(spec, whole.image, levels) {
        let level = Plan::new(
            Workload {
                image,
                spec,
                grid,
                ..whole
            },
            schedule,
            sketch.limits,
        )?
        .outline(PYRAMID);
        outline.costs.extend(level.costs);
        outline.scratch_bytes = outline.scratch_bytes.max(level.scratch_bytes);
        outline.frame_bytes += level.frame_bytes;
    }
    let Some(coarse) = Cost::together(PYRAMID, outline.costs) else {
        return Ok(None);
    };
    let one_leg = Plan::new(Workload { legs: 1, ..whole }, schedule, sketch.limits)?.outline(RECENTRED);
    let recentred = Cost::together(RECENTRED, one_leg.costs).map(Cost::if_needed);
    Ok(Some(Outline {
        costs: [coarse].into_iter().chain(recentred).collect(),
        ..outline
    }))
}

impl Guide {
    fn of(search: &Search, matches: &Matches, intervals: &Intervals, finer_reach: usize) -> Self {
        let (legs, grid, centre_for) = (search.others.len(), search.grid, centre_rule(finer_reach));
        // A peak at the edge counts too: it points towards motion that the next level can reach.
        let peak = |leg: usize, target: usize| {
            matches.legs[leg]
                .best(target)
                .filter(|peak| peak.score >= MIN_COARSE_SCORE)
        };
        let velocity = |leg: usize, target: usize| {
            let motion = search.direction(leg).turn(peak(leg, target)?.offset());
            Some(motion.map(|pixels| pixels / intervals.relative(leg)))
        };
        let believed = |leg: usize, target: usize| {
            let centre = peak(leg, target).and_then(|peak| centre_for([peak.dx, peak.dy]))?;
            let own = velocity(leg, target)?;
            let is_near = |other: Option<[f32; 2]>| {
                other.is_some_and(|other| distance(own, other) <= NEAR_PX + NEAR_SHARE * length(own))
            };
            let witnesses = || {
                let mut count = 0;
                grid.visit_around(target, 1, WITNESS_SPACING, |other| {
                    count += usize::from(is_near(velocity(leg, other)))
                });
                count
            };
            let is_believed = (legs == 2 && is_near(velocity(1 - leg, target))) || witnesses() >= WITNESSES;
            is_believed.then_some(centre)
        };
        let both = |target: usize| [believed(0, target), (legs == 2).then(|| believed(1, target)).flatten()];
        let centres = (0..grid.count())
            .into_par_iter()
            .with_min_len(CENTRES_AT_ONCE)
            .map(both)
            .collect();
        Self {
            spec: search.spec,
            grid,
            centres,
        }
    }

    /// From each leg's expected offset, given a guess's number and its position in the full frames.
    pub fn of_guesses(full: &Search, guess: impl Fn(usize, [f64; 2]) -> Option<[[f32; 2]; 2]> + Sync) -> Option<Self> {
        let (spec, centre_for) = (coarse_spec(&full.spec), centre_rule(full.spec.reach()));
        let (_, _, grid) = coarse_levels(spec, [full.middle.width(), full.middle.height()], 2).next()?;
        let both = |nth: usize| {
            let offsets = guess(nth, grid.start(nth).map(|start| 2.0 * (start as f64 + spec.half_box())));
            [0, 1].map(|leg| centre_for(offsets?[leg].map(|pixels| (pixels / 2.0).round() as i16)))
        };
        let centres = (0..grid.count())
            .into_par_iter()
            .with_min_len(TARGETS_AT_ONCE)
            .map(both)
            .collect();
        Some(Self { spec, grid, centres })
    }

    /// Searches the next finer level again around these centres, and keeps the best of all.
    pub fn follow(
        &self,
        engine: &mut Engine,
        search: &Search,
        targets: &Targets,
        matches: &mut Matches,
        label: &'static str,
    ) -> Result<()> {
        let errands = self.errands(targets);
        for (leg, candidates) in matches.legs.iter_mut().enumerate() {
            let whole = Search {
                others: vec![search.others[leg]],
                ..search.clone()
            };
            let errands: Vec<_> = errands.iter().filter(|(errand, _)| errand.leg == leg).collect();
            if errands.is_empty() {
                continue;
            }
            let part = |(errand, members): &(&Errand, &Vec<usize>)| Search {
                grid: targets.cover(members),
                centres: [errand.centre.map(isize::from); 2],
                ..whole.clone()
            };
            let parts: Vec<Search> = errands.iter().map(part).collect();
            let results = engine.search_all(&[Request {
                whole: &whole,
                parts: &parts,
                label: Some(label),
            }])?;
            for (((errand, members), part), result) in errands.into_iter().zip(&parts).zip(results) {
                for &target in members {
                    let new = result.legs[0].get(part.grid.nearest_to_corner(targets.corner(target)));
                    let both = candidates
                        .get(target)
                        .into_iter()
                        .chain(new.map(|new| moved(new, errand.centre)));
                    candidates.set(target, both.reduce(merged));
                }
            }
        }
        Ok(())
    }

    /// The searches that the coarse answers around each finer target call for, with the targets that want each.
    fn errands(&self, targets: &Targets) -> BTreeMap<Errand, Vec<usize>> {
        let mut errands = BTreeMap::<_, Vec<usize>>::new();
        if self.centres.iter().all(|centres| *centres == [None; 2]) {
            return errands;
        }
        let wishes_of = |target: usize| {
            let coarse = self
                .grid
                .nearest(&self.spec, targets.centre(target).map(|at| (at - 0.5) / 2.0));
            let mut wishes = Vec::new();
            let mut heed = |other: usize| {
                let centres = self.centres[other];
                for (leg, centre) in (0..2).filter_map(|leg| Some((leg, centres[leg]?))) {
                    let wish = (
                        Errand {
                            leg,
                            patch: targets.patch_of(target, PATCH_SIDE),
                            centre,
                        },
                        target,
                    );
                    if !wishes.contains(&wish) {
                        wishes.push(wish);
                    }
                }
            };
            self.grid.visit_around(coarse, 1, 1, &mut heed);
            heed(coarse);
            wishes
        };
        let all = (0..targets.count()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        for (errand, target) in all.flat_map_iter(wishes_of).collect::<Vec<_>>() {
            errands.entry(errand).or_default().push(target);
        }
        errands
    }
}

/// From a coarse offset to the centre of the finer search that holds it, unless the search around zero does.
/// Centres lie on a lattice, so that neighbouring targets ask for the same one.
fn centre_rule(reach: usize) -> impl Fn([i16; 2]) -> Option<[i16; 2]> + Sync {
    let covered = (reach.saturating_sub(MARGIN) as isize).max(CENTRE_GRAIN / 2);
    let pitch = 2 * covered / CENTRE_GRAIN * CENTRE_GRAIN;
    let farthest = (MAX_OFFSET - reach) as isize / CENTRE_GRAIN * CENTRE_GRAIN;
    move |offset| {
        let along = |pixels: i16| match 2 * isize::from(pixels).abs() + pitch / 2 - 1 {
            reaching if reaching < pitch => 0,
            reaching => (reaching / pitch * pitch).min(farthest) as i16 * pixels.signum(),
        };
        let centre = [along(offset[0]), along(offset[1])];
        (centre != [0, 0]).then_some(centre)
    }
}

fn moved(found: Match, [x, y]: [i16; 2]) -> Match {
    let moved = |peak: Peak| Peak {
        dx: peak.dx + x,
        dy: peak.dy + y,
        ..peak
    };
    Match::new(moved(found.best), found.around, found.rivals().map(moved))
}

/// The highest peaks of two searches, which may overlap.
fn merged(a: Match, b: Match) -> Match {
    let is_same = |p: Peak, q: Peak| (p.dx - q.dx).abs() <= 1 && (p.dy - q.dy).abs() <= 1;
    let prefers_b = if is_same(a.best, b.best) && a.is_at_edge() != b.is_at_edge() {
        a.is_at_edge()
    } else {
        b.best.score > a.best.score
    };
    let (winner, loser) = if prefers_b { (b, a) } else { (a, b) };
    // A peak at the edge of the losing search is probably the winner's flank.
    let losers_best = Some(loser.best).filter(|_| !loser.is_at_edge());
    let mut rivals: Vec<Peak> = winner.rivals().chain(losers_best).chain(loser.rivals()).collect();
    rivals.sort_by(|p, q| p.score.total_cmp(&q.score));
    let mut kept = vec![winner.best];
    for rival in rivals.into_iter().rev() {
        if !kept.iter().any(|&peak| is_same(peak, rival)) {
            kept.push(rival);
        }
    }
    Match::new(winner.best, winner.around, kept.into_iter().skip(1))
}
