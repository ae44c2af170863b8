//! Sets each temperature against those of the neighbours that move with it, which are probably of the same cloud.

use super::Top;
use crate::base::plane::{distance, length};
use crate::motion::Legs;
use crate::search::Targets;
use crate::stage::TARGETS_AT_ONCE;

use rayon::prelude::*;

const RADIUS: usize = 2;
/// Two motions are one layer's if they differ by less than so many pixels, and this share of themselves.
const SAME_MOTION_PX: f32 = 0.7;
const SAME_MOTION_SHARE: f32 = 0.03;
const LEAST_COUNT: usize = 3;
/// From a median distance to a standard deviation.
const NORMAL_SPREAD: f32 = 1.48;
const LEAST_SPREAD_K: f32 = 0.5;
/// A temperature this many deviations from its neighbours' is of something else than what moved.
const STRAY_DEVIATIONS: f32 = 3.0;

/// A temperature is drawn towards its neighbours' as far as it is less certain than they are alike. One that is far from
/// theirs stays, with that distance as its error.
pub fn pooled(alone: &[Option<Top>], targets: &Targets, legs: &Legs) -> Vec<Option<Top>> {
    let motions: Vec<[f32; 2]> = (0..alone.len())
        .map(|row| legs.motion(row, legs.count - 1).or_nan())
        .collect();
    let pool = |alike: &mut Vec<[f32; 2]>, row: usize| {
        let (own, target) = (alone[row]?, legs.target_of(row));
        let slack = SAME_MOTION_PX + SAME_MOTION_SHARE * length(motions[row]);
        alike.clear();
        alike.push([own.kelvin, own.error]);
        for other in targets
            .neighbours(target, RADIUS)
            .iter()
            .flat_map(|other| legs.rows_of(other))
        {
            let top = alone[other]
                .as_ref()
                .filter(|_| distance(motions[other], motions[row]) < slack);
            alike.extend(top.map(|top| [top.kelvin, top.error]));
        }
        if alike.len() < LEAST_COUNT {
            return Some(own);
        }
        let (usual, spread) = middle_and_spread(alike);
        let (apart, together) = (own.kelvin - usual, length([spread, own.error]));
        Some(match apart.abs() > STRAY_DEVIATIONS * together {
            true => Top {
                error: apart.abs(),
                ..own
            },
            false => Top {
                kelvin: usual + apart * (spread / together).powi(2),
                error: own.error * spread / together,
                ..own
            },
        })
    };
    (0..alone.len())
        .into_par_iter()
        .with_min_len(TARGETS_AT_ONCE)
        .map_init(Vec::new, pool)
        .collect()
}

/// Of temperatures with their errors, which are spoilt: a median weighted by certainty, and a robust deviation.
fn middle_and_spread(alike: &mut [[f32; 2]]) -> (f32, f32) {
    alike.sort_unstable_by_key(|[kelvin, _]| kelvin.to_bits());
    let certainty = |[_, error]: &[f32; 2]| (error * error).recip();
    let mut left = alike.iter().map(certainty).sum::<f32>() / 2.0;
    let passes_half = |top: &[f32; 2]| {
        left -= certainty(top);
        left <= 0.0
    };
    let usual = alike[alike.iter().position(passes_half).unwrap_or(0)][0];
    let (_, [kelvin, _], _) =
        alike.select_nth_unstable_by_key(alike.len() / 2, |[kelvin, _]| (kelvin - usual).abs().to_bits());
    (usual, (NORMAL_SPREAD * (*kelvin - usual).abs()).max(LEAST_SPREAD_K))
}
