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
        let surest = alike.iter().map(|[_, error]| *error).fold(own.error, f32::min);
        let usual = weighted_median(alike, |kelvin| kelvin);
        let spread = (NORMAL_SPREAD * weighted_median(alike, |kelvin| (kelvin - usual).abs())).max(LEAST_SPREAD_K);
        let (apart, together) = (own.kelvin - usual, length([spread, own.error]));
        Some(match apart.abs() > STRAY_DEVIATIONS * together {
            true => Top {
                error: apart.abs(),
                ..own
            },
            false => Top {
                kelvin: usual + apart * (spread / together).powi(2),
                error: length([own.error * spread / together, surest * (own.error / together).powi(2)]).min(own.error),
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

/// Of something that is never negative, made from temperatures with their errors. The surer ones count for more.
fn weighted_median(alike: &mut [[f32; 2]], value: impl Fn(f32) -> f32) -> f32 {
    alike.sort_unstable_by_key(|&[kelvin, _]| value(kelvin).to_bits());
    let mut left = alike.iter().map(|[_, error]| error.recip()).sum::<f32>() / 2.0;
    let passes_half = |[_, error]: &[f32; 2]| {
        left -= error.recip();
        left <= 0.0
    };
    value(alike[alike.iter().position(passes_half).unwrap_or(0)][0])
}
