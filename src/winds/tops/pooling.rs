//! Sets each temperature against those of the neighbours that move with it, which are probably of the same cloud.

use super::Top;
use crate::base::eight::widely;
use crate::base::plane::{distance, length};
use crate::base::ranks::Few;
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
    let rows = || (0..alone.len()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
    let member = |row: usize| match alone[row] {
        Some(top) => Member {
            motion: legs.motion(row, legs.count - 1).or_nan(),
            kelvin: top.kelvin,
            weight: top.error.recip(),
        },
        None => Member {
            motion: [f32::NAN; 2],
            kelvin: f32::NAN,
            weight: 0.0,
        },
    };
    let members: Vec<Member> = rows().map(member).collect();
    let pool = |(alike, few): &mut (Vec<Member>, Few), row: usize| {
        let (own, motion) = (alone[row]?, members[row].motion);
        let slack = SAME_MOTION_PX + SAME_MOTION_SHARE * length(motion);
        alike.clear();
        alike.push(members[row]);
        for target in targets.neighbours(legs.target_of(row), RADIUS).iter() {
            for other in legs.rows_of(target) {
                if distance(members[other].motion, motion) < slack {
                    alike.push(members[other]);
                }
            }
        }
        Some(widely(
            #[inline(always)]
            || drawn_towards(own, alike, few),
        ))
    };
    rows().map_init(Default::default, pool).collect()
}

/// The surer temperatures weigh more.
#[derive(Clone, Copy)]
struct Member {
    motion: [f32; 2],
    kelvin: f32,
    weight: f32,
}

#[inline(always)]
fn drawn_towards(own: Top, alike: &[Member], few: &mut Few) -> Top {
    if alike.len() < LEAST_COUNT {
        return own;
    }
    // Positive floats rank as their bits do, which are quicker to compare.
    let surest = alike
        .iter()
        .map(|other| other.weight.to_bits())
        .max()
        .map_or(0.0, f32::from_bits)
        .recip();
    few.rank(alike.iter().map(|other| (other.kelvin, other.weight)));
    let usual = few.quantile(0.5);
    few.rank(alike.iter().map(|other| ((other.kelvin - usual).abs(), other.weight)));
    let spread = (NORMAL_SPREAD * few.quantile(0.5)).max(LEAST_SPREAD_K);
    let (apart, together) = (own.kelvin - usual, length([spread, own.error]));
    match apart.abs() > STRAY_DEVIATIONS * together {
        true => Top {
            error: apart.abs(),
            ..own
        },
        false => Top {
            kelvin: usual + apart * (spread / together).powi(2),
            error: length([own.error * spread / together, surest * (own.error / together).powi(2)]).min(own.error),
            ..own
        },
    }
}
