//! The consistency tests of the IWWG Common QI (after Holmlund 1998), and its forecast test.
//! Winds are in m/s, and the numbers are that index's own.

use crate::base::batch::{Batch, each_lane, row};
use crate::base::elementary::{angle_of, decay};
use crate::base::plane::{distance, length, midpoint};
use serde::Serialize;

/// In half boxes: about a degree for 24 px boxes of 4 km pixels.
const RADIUS: usize = 2;
pub const NEIGHBOURS: usize = (2 * RADIUS + 1).pow(2) - 1;
/// Two winds may differ by this share of their speed, and this much more.
const SPEED_SHARE: f32 = 0.2;
const SPEED_FLOOR: f32 = 1.0;
/// Two directions may differ by the floor, and by as much as this more in a light wind.
const TURN_FLOOR_DEGREES: f32 = 10.0;
const CALM_TURN_DEGREES: f32 = 20.0;
const LIGHT_WIND: f32 = 10.0;
const SHARPNESS: i32 = 3;
const TURN_SHARPNESS: i32 = 4;
const SPATIAL_WEIGHT: f32 = 2.0;
/// A wind may differ from a model's by this share of that one's speed.
const FORECAST_SHARE: f32 = 0.4;
const FORECAST_SHARPNESS: i32 = 2;

/// The four parts of the quality index, each from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct QualityParts {
    pub speed: f32,
    pub direction: f32,
    pub vector: f32,
    pub spatial: f32,
}

impl QualityParts {
    pub fn new([speed, direction, vector]: [f32; 3], spatial: f32) -> Self {
        Self {
            speed,
            direction,
            vector,
            spatial,
        }
    }

    pub fn index(&self) -> f32 {
        (self.speed + self.direction + self.vector + SPATIAL_WEIGHT * self.spatial) / (3.0 + SPATIAL_WEIGHT)
    }

    /// With the forecast test as one more part.
    pub fn index_against(&self, wind: [f32; 2], model: [f32; 2]) -> f32 {
        let excess = distance(wind, model) / (FORECAST_SHARE * length(model) + SPEED_FLOOR);
        (self.index() * (3.0 + SPATIAL_WEIGHT) + agreement(excess, FORECAST_SHARPNESS)) / (4.0 + SPATIAL_WEIGHT)
    }
}

/// One less a power of the hyperbolic tangent, of a difference over its tolerance.
#[inline(always)]
fn agreement(excess: f32, sharpness: i32) -> f32 {
    let fading = decay(2.0 * excess);
    1.0 - ((1.0 - fading) / (1.0 + fading)).powi(sharpness)
}

#[inline(always)]
fn tolerance(speed: f32) -> f32 {
    SPEED_SHARE * speed + SPEED_FLOOR
}

/// In speed, in direction, and as vectors.
#[inline(always)]
pub fn leg_agreement(first: [f32; 2], second: [f32; 2]) -> [f32; 3] {
    let speed = (length(first) + length(second)) / 2.0;
    let (cross, dot) = (
        first[0] * second[1] - first[1] * second[0],
        first[0] * second[0] + first[1] * second[1],
    );
    let turn = (angle_of(cross.into(), dot.into()) as f32).abs().to_degrees();
    [
        agreement((length(first) - length(second)).abs() / tolerance(speed), SHARPNESS),
        agreement(
            turn / (CALM_TURN_DEGREES * decay(speed / LIGHT_WIND) + TURN_FLOOR_DEGREES),
            TURN_SHARPNESS,
        ),
        agreement(distance(first, second) / tolerance(speed), SHARPNESS),
    ]
}

/// With the neighbour that agrees best. One that is NaN is passed over.
pub fn spatial_agreement(winds: &[Batch<f32>; 2], neighbours: &[[Batch<f32>; 2]]) -> Batch<f32> {
    let mut least = [f32::INFINITY; _];
    for others in neighbours {
        [least] = each_lane(
            #[inline(always)]
            |lane| {
                let (own, other) = (row(winds, lane), row(others, lane));
                let excess = distance(own, other) / tolerance(length(midpoint(own, other)));
                [if excess < least[lane] { excess } else { least[lane] }]
            },
        );
    }
    let [agreements] = each_lane(
        #[inline(always)]
        |lane| [agreement(least[lane], SHARPNESS)],
    );
    agreements
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spatial(wind: [f32; 2], neighbours: &[[f32; 2]]) -> f32 {
        let in_every_lane = |wind: &[f32; 2]| wind.map(|part| [part; _]);
        spatial_agreement(
            &in_every_lane(&wind),
            &neighbours.iter().map(in_every_lane).collect::<Vec<_>>(),
        )[0]
    }

    #[test]
    fn the_four_parts_match_a_worked_example() {
        let spatial = spatial([21.0, 1.5], &[[40.0, 9.0], [f32::NAN; 2], [19.0, 2.0]]);
        let parts = QualityParts::new(leg_agreement([20.0, 0.0], [22.0, 3.0]), spatial);
        let found = [parts.speed, parts.direction, parts.vector, parts.spatial, parts.index()];
        for (found, expected) in found
            .into_iter()
            .zip([0.936_616, 0.905_395, 0.785_710, 0.940_969, 0.901_932])
        {
            assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
        }
    }

    #[test]
    fn a_wind_with_no_neighbour_has_no_spatial_agreement() {
        assert_eq!(spatial([21.0, 1.5], &[]), 0.0);
    }
}
