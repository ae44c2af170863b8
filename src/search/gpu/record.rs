//! What comes back from the device, and how it becomes matches.

use crate::search::conditioning::{Conditioning, MAX_DOUBT, UNSCORED};
use crate::search::{Block, Match, Matches, Peak, Search, Texture, reference};
use rayon::prelude::*;

/// One target and leg, as `shaders/match/peaks.wgsl` writes it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Record {
    around: [f32; 9],
    runner_up_score: f32,
    /// The column and row of the best offset, and of the runner-up's.
    offsets: [[u8; 2]; 2],
    doubt: f32,
    /// The target's mean and centred sum of squares.
    moments: [f32; 2],
}

pub const RECORD_WORDS: usize = size_of::<Record>() / 4;

impl Record {
    fn to_match(self, span: usize) -> Option<Match> {
        let peak =
            |[x, y]: [u8; 2], score: f32| (score > UNSCORED).then(|| Peak::at([x.into(), y.into()], span, score));
        Some(Match {
            best: peak(self.offsets[0], self.around[4])?,
            around: self.around.map(|score| if score > UNSCORED { score } else { f32::NAN }),
            runner_up: peak(self.offsets[1], self.runner_up_score),
        })
    }
}

/// Sets each of a block's entries in a whole grid's values from its number within the block.
fn fill_block<T: Send>(values: &mut [T], columns: usize, block: &Block, value: impl Fn(usize) -> T + Sync) {
    values.par_chunks_mut(columns).skip(block.row).take(block.rows).enumerate().for_each(|(row, values)| {
        for (column, out) in values[block.column..][..block.columns].iter_mut().enumerate() {
            *out = value(row * block.columns + column);
        }
    });
}

/// Fills a block from each target's moments and each leg's match, which is asked only of textured targets.
fn fill(
    (search, block): (&Search, &Block),
    matches: &mut Matches,
    moments: impl Fn(usize) -> [f32; 2] + Sync,
    found: impl Fn(usize, usize) -> Option<Match> + Sync,
) {
    let (conditioning, grid) = (Conditioning::of(search.middle), search.grid);
    fill_block(&mut matches.textures, grid.columns, block, |nth| {
        let [mean, squares] = moments(nth);
        conditioning.texture(mean, squares, search.spec.area())
    });
    for (leg, results) in matches.legs.iter_mut().enumerate() {
        fill_block(results, grid.columns, block, |nth| match matches.textures[grid.target_in(block, nth)] {
            Texture::Contrast(_) => found(nth, leg),
            _ => None,
        });
    }
}

/// Returns the (target, leg) results that float32 cannot vouch for.
pub fn unpack(search: &Search, block: &Block, legs: &[&[Record]], matches: &mut Matches) -> Vec<(usize, usize)> {
    let span = search.spec.span();
    fill((search, block), matches, |nth| legs[0][nth].moments, |nth, leg| legs[leg][nth].to_match(span));
    let doubtful_in = |leg: usize| {
        let doubtful = legs[leg].par_iter().positions(|record| record.doubt > MAX_DOUBT);
        doubtful.map(move |nth| (search.grid.target_in(block, nth), leg))
    };
    let all = (0..legs.len()).into_par_iter().flat_map(doubtful_in);
    all.filter(|&(target, leg)| matches.legs[leg][target].is_some()).collect()
}

/// The peak search of the `host` schedule, over whole surfaces.
pub fn search_surfaces(search: &Search, block: &Block, moments: &[[f32; 2]], surfaces: &[f32], matches: &mut Matches) {
    let (offsets, legs) = (search.spec.offsets(), search.others.len());
    let found = |nth: usize, leg: usize| {
        let stored = &surfaces[(nth * legs + leg) * offsets..][..offsets];
        let surface: Vec<f64> = stored.iter().map(|&v| if v > UNSCORED { v.into() } else { f64::NAN }).collect();
        reference::peaks(&surface, search.spec.span())
    };
    fill((search, block), matches, |nth| moments[nth], found);
}
