//! Coarse to fine: halved frames find motion beyond the search box's reach, and finer searches are centred on it.
//!
//! The ordinary search around zero always runs, and coarse answers are never averaged: each one near a target
//! is tried, and the best score wins. So a feature that moves unlike its surroundings keeps its own motion.

use super::{distance, leg_direction};
use crate::base::error::Result;
use crate::search::{Block, Grid, MAX_OFFSET, Match, Matches, Peak, Search, SearchSpec, Searcher};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Targets along the side of a block that shares one centre, and so shares its cells.
const BLOCK_SIDE: usize = 16;
/// A coarse answer is this uncertain at the next level, in that level's pixels.
const MARGIN: usize = 3;
const MIN_COARSE_SCORE: f32 = 0.5;
/// A coarse answer is believed if the other leg, or this many neighbours, are near it.
const WITNESSES: usize = 3;

/// The believable offsets of one level, by leg and target.
struct Guide {
    spec: SearchSpec,
    grid: Grid,
    offsets: Vec<Vec<Option<[i16; 2]>>>,
}

/// The fastest motion, in pixels, whose peak stays inside a search of so many levels.
pub fn fastest(spec: &SearchSpec, levels: usize) -> usize {
    (spec.reach().saturating_sub(1) << (levels - 1)).min(MAX_OFFSET - 1)
}

/// `intervals` is each leg's time relative to the others'.
pub fn search(searcher: &mut Searcher, search: &Search, levels: usize, intervals: &[f32]) -> Result<Matches> {
    // A smaller box keeps the coarse levels from blurring over a narrow jet.
    let target_box = (search.spec.target_box / 3 * 2).clamp(8, 32).next_multiple_of(8);
    let spec = SearchSpec {
        target_box,
        search_box: (target_box + 2 * search.spec.reach()).min(crate::search::MAX_SEARCH_BOX),
        step: target_box / 2,
    };
    let mut guide = None;
    for level in (1..levels).rev() {
        let (middle, others) = searcher.prepare(|| {
            (search.middle.reduced(level), search.others.iter().map(|frame| frame.reduced(level)).collect())
        });
        let Ok(grid) = Grid::within(&spec, [0, 0], [middle.width(), middle.height()]) else { continue };
        let coarse = Search { middle, others, spec, grid, ..*search };
        let matches = search_level(searcher, &coarse, guide.as_ref(), Some("pyramid"))?;
        guide = Some(Guide::of(&coarse, &matches, intervals));
    }
    search_level(searcher, search, guide.as_ref(), None)
}

fn search_level(
    searcher: &mut Searcher,
    search: &Search,
    guide: Option<&Guide>,
    label: Option<&'static str>,
) -> Result<Matches> {
    let mut matches = searcher.search(search, label)?;
    let Some(guide) = guide else { return Ok(matches) };
    let wishes: Vec<_> =
        (0..search.grid.count()).into_par_iter().flat_map_iter(|target| guide.centres_for(search, target)).collect();
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (target, leg, centre) in wishes {
        let block = [target / search.grid.columns / BLOCK_SIDE, target % search.grid.columns / BLOCK_SIDE];
        groups.entry((leg, block, centre)).or_default().push(target);
    }
    for leg in 0..search.others.len() {
        let whole = Search { others: vec![search.others[leg]], ..search.clone() };
        let wanted: Vec<_> = groups
            .iter()
            .filter(|group| group.0.0 == leg)
            .map(|(key, targets)| (key.2, targets, bounds(&search.grid, targets)))
            .collect();
        let part = |(centre, _, block): &([isize; 2], _, Block)| Search {
            grid: search.grid.part(block),
            centres: [*centre; 2],
            ..whole.clone()
        };
        let parts: Vec<Search> = wanted.iter().map(part).collect();
        if parts.is_empty() {
            continue;
        }
        for ((centre, targets, block), found) in
            wanted.iter().zip(searcher.search_parts(&whole, &parts, label.or(Some("re-centred")))?)
        {
            for &target in *targets {
                let nth = (target / search.grid.columns - block.row) * block.columns + target % search.grid.columns
                    - block.column;
                let (kept, new) =
                    (&mut matches.legs[leg][target], found.legs[0][nth].map(|found| moved(found, *centre)));
                *kept = kept.iter().copied().chain(new).reduce(merged);
            }
        }
    }
    Ok(matches)
}

fn bounds(grid: &Grid, targets: &[usize]) -> Block {
    let range = |of: &dyn Fn(usize) -> usize| {
        targets.iter().fold((usize::MAX, 0), |(low, high), &target| (low.min(of(target)), high.max(of(target))))
    };
    let ((column, last_column), (row, last_row)) =
        (range(&|target| target % grid.columns), range(&|target| target / grid.columns));
    Block { column, row, columns: last_column - column + 1, rows: last_row - row + 1 }
}

fn moved(found: Match, [x, y]: [isize; 2]) -> Match {
    let moved = |peak: Peak| Peak { dx: peak.dx + x as i16, dy: peak.dy + y as i16, ..peak };
    Match { best: moved(found.best), runner_up: found.runner_up.map(moved), ..found }
}

/// The two highest peaks of two searches, which may overlap.
fn merged(a: Match, b: Match) -> Match {
    let is_same = |p: Peak, q: Peak| (p.dx - q.dx).abs() <= 1 && (p.dy - q.dy).abs() <= 1;
    let prefers_b = if is_same(a.best, b.best) && a.is_at_edge() != b.is_at_edge() {
        a.is_at_edge()
    } else {
        b.best.score > a.best.score
    };
    let (winner, loser) = if prefers_b { (b, a) } else { (a, b) };
    // A peak at the edge of the losing search is probably the winner's flank.
    let rivals =
        [winner.runner_up, Some(loser.best).filter(|_| !loser.is_at_edge()), loser.runner_up].into_iter().flatten();
    Match {
        runner_up: rivals.filter(|&rival| !is_same(rival, winner.best)).max_by(|p, q| p.score.total_cmp(&q.score)),
        ..winner
    }
}

impl Guide {
    fn of(search: &Search, matches: &Matches, intervals: &[f32]) -> Self {
        let (legs, grid) = (search.others.len(), search.grid);
        // A peak at the edge counts too: it points towards motion that the next level can reach.
        let peak =
            |leg: usize, target: usize| matches.legs[leg][target].filter(|found| found.best.score >= MIN_COARSE_SCORE);
        let velocity = |leg: usize, target: usize| {
            peak(leg, target).map(|found| {
                [found.best.dx, found.best.dy]
                    .map(|pixels| f32::from(pixels) * leg_direction(search, leg) / intervals[leg])
            })
        };
        let believed = |leg: usize, target: usize| {
            let own = velocity(leg, target)?;
            let is_near = |other: Option<[f32; 2]>| {
                other.is_some_and(|other| distance(own, other) <= 1.5 + 0.1 * super::length(own))
            };
            // Neighbours that overlap would share its mistakes.
            let witnesses = || grid.around(target, 1, 2).filter(|&other| is_near(velocity(leg, other))).count();
            let is_believed = (legs == 2 && is_near(velocity(1 - leg, target))) || witnesses() >= WITNESSES;
            peak(leg, target).filter(|_| is_believed).map(|found| [found.best.dx, found.best.dy])
        };
        let offsets = (0..legs)
            .map(|leg| (0..grid.count()).into_par_iter().map(|target| believed(leg, target)).collect())
            .collect();
        Self { spec: search.spec, grid, offsets }
    }

    /// The (target, leg, centre) searches that the coarse answers around a finer target call for.
    fn centres_for(&self, search: &Search, target: usize) -> Vec<(usize, usize, [isize; 2])> {
        let (reach, start) = (search.spec.reach(), search.grid.start(target));
        let halved = start.map(|at| (at as f64 + search.spec.half_box() - 0.5) / 2.0);
        let coarse = self.grid.nearest(&self.spec, halved);
        // Centres lie on a lattice, so that neighbouring targets ask for the same one.
        let covered = reach.saturating_sub(MARGIN).max(2) as isize;
        let (pitch, farthest) = (2 * covered / 4 * 4, (MAX_OFFSET - reach) as isize / 4 * 4);
        let mut wishes = Vec::new();
        for (leg, offsets) in self.offsets.iter().enumerate() {
            for offset in self.grid.around(coarse, 1, 1).chain([coarse]).filter_map(|other| offsets[other]) {
                let centre = offset.map(|pixels| {
                    ((2 * pixels.unsigned_abs() as isize + pitch / 2 - 1) / pitch * pitch).min(farthest)
                        * pixels.signum() as isize
                });
                if centre != [0, 0] && !wishes.contains(&(target, leg, centre)) {
                    wishes.push((target, leg, centre));
                }
            }
        }
        wishes
    }
}
