//! Where a model expects the pixels to have gone.

use super::Intervals;
use crate::base::plane::length;
use crate::formats::models::{Atmosphere, Level};
use crate::image::scene::Scene;
use crate::search::Direction;

/// No cloud that is tracked lies higher, in hPa.
const HIGHEST_HPA: f32 = 100.0;

pub struct FirstGuess<'a> {
    pub scene: &'a Scene,
    pub model: &'a Atmosphere,
    pub intervals: &'a Intervals,
}

impl FirstGuess<'_> {
    /// By leg, the offset into the frame searched. It is by the wind at the level that is as cold as the pixel or, since
    /// thin cloud looks warmer than it is, by the `strongest` wind of the column.
    pub fn offsets(&self, position: [f64; 2], strongest: bool) -> Option<[[f32; 2]; 2]> {
        let (navigation, middle) = (self.scene.navigation()?, self.scene.middle());
        let column = self.model.column(navigation.locate(position)?)?;
        let kelvin = middle.raster.at(position[0] as isize, position[1] as isize);
        let merit = |level: &Level| match strongest || !middle.metadata.is_kelvin() {
            true => length([level.u, level.v]),
            false => -(level.temperature - kelvin).abs(),
        };
        let levels = column
            .iter()
            .filter(|level| level.pressure >= HIGHEST_HPA && level.wind().is_some() && !merit(level).is_nan());
        let [u, v] = levels
            .max_by(|a, b| merit(a).total_cmp(&merit(b)))?
            .wind()?
            .map(f64::from);
        let (across, down) = (
            navigation.travel(position, [1.0, 0.0])?,
            navigation.travel(position, [0.0, 1.0])?,
        );
        let area = across[0] * down[1] - down[0] * across[1];
        let pixels_a_second = [
            (u * down[1] - v * down[0]) / area,
            (v * across[0] - u * across[1]) / area,
        ];
        let seconds = self.intervals.seconds.as_ref()?;
        let of_leg = |leg: usize| {
            Direction::of(leg, seconds.len()).turn(pixels_a_second.map(|rate| (rate * seconds[leg]) as f32))
        };
        Some([0, seconds.len() - 1].map(of_leg))
    }
}
