//! What comes back from the device, and how it becomes matches.

use crate::gpu::{Download, Downloads};
use crate::image::conditioning::Conditioning;
use crate::search::rounding::{self, TargetLeg, UNSCORED};
use crate::search::{Block, Match, Matches, Peak, Search, Texture, reference};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// Targets for one thread to unpack at a time.
const UNPACKED_AT_ONCE: usize = 512;

pub enum Returned {
    /// For each leg, a record for every target.
    Records(Vec<Download<u32>>),
    /// Every score, for the schedule that leaves the peaks to the host.
    Surfaces {
        moments: Download<[f32; 2]>,
        surfaces: Download<f32>,
    },
}

/// Where a peak is on the surface, and whether rounding may have changed it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Place {
    offset: [u8; 2],
    is_doubtful: u16,
}

/// A record, as `shaders/match/peaks.wgsl` writes it, is this and then its rivals.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Head {
    around: [f32; 9],
    best: Place,
    /// The target's mean and centred sum of squares.
    moments: [f32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Rival {
    score: f32,
    place: Place,
}

const HEAD_WORDS: usize = size_of::<Head>() / size_of::<u32>();
const RIVAL_WORDS: usize = size_of::<Rival>() / size_of::<u32>();
const CENTRE: usize = 4;

/// Of one target and leg.
pub fn words(candidates: usize) -> usize {
    HEAD_WORDS + (candidates - 1) * RIVAL_WORDS
}

/// What the device says of one target in one leg.
struct Answer {
    moments: [f32; 2],
    found: Option<Match>,
    is_doubtful: bool,
}

fn from_record(record: &[u32], span: usize) -> Answer {
    let (head, rivals) = record.split_at(HEAD_WORDS);
    let (head, rivals): (&Head, &[Rival]) = (&bytemuck::cast_slice(head)[0], bytemuck::cast_slice(rivals));
    let peak =
        |place: Place, score: f32| (score > UNSCORED).then(|| Peak::at(place.offset.map(usize::from), span, score));
    let found = peak(head.best, head.around[CENTRE]).map(|best| {
        let around = head.around.map(|score| if score > UNSCORED { score } else { f32::NAN });
        Match::new(
            best,
            around,
            rivals.iter().map_while(|rival| peak(rival.place, rival.score)),
        )
    });
    let is_doubtful = head.best.is_doubtful != 0 || rivals.iter().any(|rival| rival.place.is_doubtful != 0);
    Answer {
        moments: head.moments,
        found,
        is_doubtful,
    }
}

/// Fills a block of the matches, and returns those that float32 cannot vouch for.
pub fn unpack(
    search: &Search,
    block: &Block,
    returned: &Returned,
    downloads: &Downloads,
    matches: &mut Matches,
) -> Vec<TargetLeg> {
    let span = search.spec.span();
    match returned {
        Returned::Records(legs) => {
            let legs: Vec<&[u32]> = legs.iter().map(|&leg| downloads.get(leg)).collect();
            let words = words(search.candidates);
            fill(search, block, matches, |nth, leg| {
                from_record(&legs[leg][nth * words..][..words], span)
            })
        }
        Returned::Surfaces { moments, surfaces } => {
            let (moments, surfaces) = (downloads.get(*moments), downloads.get(*surfaces));
            let (offsets, legs) = (search.spec.offsets(), search.others.len());
            fill(search, block, matches, |nth, leg| {
                let stored = &surfaces[(nth * legs + leg) * offsets..][..offsets];
                let surface: Vec<f64> = stored
                    .iter()
                    .map(|&v| if v > UNSCORED { v.into() } else { f64::NAN })
                    .collect();
                Answer {
                    moments: moments[nth],
                    found: reference::peaks(&surface, span),
                    is_doubtful: false,
                }
            })
        }
    }
}

/// `answer` takes a target's number within the block, and a leg.
fn fill(
    search: &Search,
    block: &Block,
    matches: &mut Matches,
    answer: impl Fn(usize, usize) -> Answer + Sync,
) -> Vec<TargetLeg> {
    let (conditioning, grid, area) = (Conditioning::of(search.middle), search.grid, search.spec.area());
    let mut rows: Vec<_> = matches
        .textures
        .chunks_mut(grid.columns)
        .map(|textures| (textures, Vec::new()))
        .collect();
    for leg in &mut matches.legs {
        rows.iter_mut()
            .zip(leg.rows_mut(grid.columns))
            .for_each(|((_, legs), slots)| legs.push(slots));
    }
    let rows = rows[block.row..][..block.rows].par_iter_mut().enumerate();
    let fill_row = |(row, (textures, legs)): (usize, &mut (&mut [Texture], Vec<crate::search::Slots>))| {
        let mut doubtful = Vec::new();
        for (leg, slots) in legs.iter_mut().enumerate() {
            for (nth, column) in (row * block.columns..).zip(block.column..block.column + block.columns) {
                let Answer {
                    moments,
                    found,
                    is_doubtful,
                } = answer(nth, leg);
                if leg == 0 {
                    textures[column] = rounding::texture(&conditioning, moments, area);
                }
                let found = found.filter(|_| matches!(textures[column], Texture::Contrast(_)));
                slots.set(column, found);
                if is_doubtful && found.is_some() {
                    doubtful.push(TargetLeg {
                        target: grid.target_in(block, nth),
                        leg,
                    });
                }
            }
        }
        doubtful
    };
    rows.with_min_len(UNPACKED_AT_ONCE.div_ceil(block.columns))
        .flat_map_iter(fill_row)
        .collect()
}
