//! The consistency tests of the IWWG Common QI (after Holmlund 1998), without its forecast or pressure test.

use super::vector::QualityParts;
use super::{distance, length};

fn agreement(difference: f32, tolerance: f32, sharpness: i32) -> f32 {
    1.0 - (difference / tolerance).tanh().powi(sharpness)
}

impl QualityParts {
    /// From the two legs' winds and the neighbours' winds, in m/s.
    pub fn of([first, second]: [[f32; 2]; 2], neighbours: impl Iterator<Item = [f32; 2]>) -> Self {
        let mean = |a: [f32; 2], b: [f32; 2]| [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
        let (speed, wind) = ((length(first) + length(second)) / 2.0, mean(first, second));
        let turn =
            (first[0] * second[1] - first[1] * second[0]).atan2(first[0] * second[0] + first[1] * second[1] + 0.0);
        let nearest =
            neighbours.map(|other| distance(wind, other) / (0.2 * length(mean(wind, other)) + 1.0)).reduce(f32::min);
        Self {
            speed: agreement((length(first) - length(second)).abs(), 0.2 * speed + 1.0, 3),
            direction: agreement(turn.abs().to_degrees(), 20.0 * (-speed / 10.0).exp() + 10.0, 4),
            vector: agreement(distance(first, second), 0.2 * speed + 1.0, 3),
            spatial: nearest.map_or(0.0, |nearest| agreement(nearest, 1.0, 3)),
        }
    }

    pub fn index(&self) -> f32 {
        (self.speed + self.direction + self.vector + 2.0 * self.spatial) / 5.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_four_parts_match_a_worked_example() {
        let parts = QualityParts::of([[20.0, 0.0], [22.0, 3.0]], [[40.0, 9.0], [19.0, 2.0]].into_iter());
        let found = [parts.speed, parts.direction, parts.vector, parts.spatial, parts.index()];
        for (found, expected) in found.into_iter().zip([0.936_616, 0.905_395, 0.785_710, 0.940_969, 0.901_932]) {
            assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
        }
    }
}
