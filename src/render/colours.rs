//! Colour maps, and the labelled scales that they are read by.

use super::Rgba;
use crate::base::named::named;

named! {
    pub enum ColourMap {
        Grey = "grey",
        /// Cold cloud is white
        Infrared = "infrared",
        Viridis = "viridis",
        Inferno = "inferno",
        Turbo = "turbo",
    }
    unlisted {
        /// Each of these belongs to one layer or chart, so that no two ranges on a screen share colours.
        Diverging = "diverging",
        PurpleOrange = "purple-orange",
        BrownGreen = "brown-green",
        Cividis = "cividis",
        Plasma = "plasma",
        Magma = "magma",
        Heat = "heat",
        Rose = "rose",
        Ocean = "ocean",
        Steel = "steel",
        Spectral = "spectral",
        Cool = "cool",
        Moss = "moss",
        Helix = "helix",
        /// For marks over imagery: never so dark or pale that it is lost on grey.
        Vivid = "vivid",
    }
}

impl ColourMap {
    pub fn at(self, share: f32) -> Rgba {
        let share = f64::from(share.clamp(0.0, 1.0));
        let grey = |share: f64| [(255.0 * share).round() as u8; 3];
        let of = |gradient: colorous::Gradient, share: f64| gradient.eval_continuous(share).as_array();
        let [red, green, blue] = match self {
            Self::Grey => grey(share),
            Self::Infrared => grey(1.0 - share),
            Self::Viridis => of(colorous::VIRIDIS, share),
            Self::Inferno => of(colorous::INFERNO, share),
            Self::Turbo => of(colorous::TURBO, share),
            Self::Diverging => of(colorous::RED_BLUE, 1.0 - share),
            Self::PurpleOrange => of(colorous::PURPLE_ORANGE, share),
            Self::BrownGreen => of(colorous::BROWN_GREEN, share),
            Self::Cividis => of(colorous::CIVIDIS, share),
            Self::Plasma => of(colorous::PLASMA, share),
            Self::Magma => of(colorous::MAGMA, share),
            Self::Heat => of(colorous::YELLOW_ORANGE_RED, share),
            Self::Rose => of(colorous::RED_PURPLE, share),
            Self::Ocean => of(colorous::YELLOW_GREEN_BLUE, 1.0 - share),
            Self::Steel => of(colorous::BLUES, 1.0 - share),
            Self::Spectral => of(colorous::SPECTRAL, share),
            Self::Cool => of(colorous::COOL, share),
            Self::Moss => of(colorous::YELLOW_GREEN, 1.0 - share),
            Self::Helix => of(colorous::CUBEHELIX, share),
            Self::Vivid => of(colorous::TURBO, 0.16 + 0.72 * share),
        };
        [red, green, blue, 255]
    }
}

/// Diagonal stripes of a colour that no map uses.
pub fn missing_colour(x: usize, y: usize) -> Rgba {
    if (x + y) % 8 < 2 {
        [84, 62, 92, 255]
    } else {
        [46, 34, 54, 255]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ColourScale {
    pub title: String,
    pub map: ColourMap,
    /// The values at the two ends of the map, in either order.
    pub range: [f32; 2],
}

impl ColourScale {
    fn share(&self, value: f32) -> f32 {
        if self.range[0] == self.range[1] {
            0.5
        } else {
            (value - self.range[0]) / (self.range[1] - self.range[0])
        }
    }

    pub fn colour(&self, value: f32) -> Rgba {
        self.map.at(self.share(value))
    }

    /// The same as `colour`, for many values, with nothing for NaN.
    pub fn table(&self) -> impl Fn(f32) -> Option<Rgba> + Sync + '_ {
        let colours: [Rgba; 256] = std::array::from_fn(|n| self.map.at(n as f32 / 255.0));
        move |value| (!value.is_nan()).then(|| colours[usize::from((self.share(value) * 255.0 + 0.5) as u8)])
    }
}

/// The least of 1, 2 or 5 times a power of ten that is no smaller.
pub fn round_up(value: f32) -> f32 {
    let power = 10f32.powf(value.max(1e-30).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&nice| nice >= 0.999 * value)
        .unwrap_or(10.0 * power)
}

/// With no more digits than it needs, and at most four.
pub fn short(value: f32) -> String {
    let rounded: f32 = format!("{value:.3e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A round end for a scale that most of the values fit under.
pub fn scale_end(values: impl Iterator<Item = f32>) -> f32 {
    round_end(crate::base::statistics::high_magnitude(values.collect()))
}

/// A round end for a scale that has to reach so high.
pub fn round_end(high: Option<f32>) -> f32 {
    /// About how many round steps the scale is long.
    const STEPS: f32 = 8.0;
    high.filter(|&high| high > 0.0).map_or(1.0, |high| {
        (high / round_up(high / STEPS)).ceil() * round_up(high / STEPS)
    })
}
