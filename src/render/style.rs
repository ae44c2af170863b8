//! How the map looks. Nothing here changes a vector.

use super::{ColourMap, ColourScale};
use crate::base::named::named;
use crate::image::frame::Frame;
use crate::pipeline::Tracking;
use serde::{Deserialize, Serialize};

named! {
    pub enum Glyph {
        Arrows = "arrows",
        Barbs = "barbs",
        None = "none",
    }
}

named! {
    pub enum ColourBy {
        Speed = "speed",
        Height = "height",
        Score = "score",
        Quality = "quality",
    }
}

named! {
    pub enum Layer {
        None = "none",
        Score = "score",
        Divergence = "divergence",
        Vorticity = "vorticity",
        /// The distance from the true motion, in a simulated scene
        Error = "error",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MapStyle {
    pub glyph: Glyph,
    pub colour_by: ColourBy,
    pub layer: Layer,
    /// Of the image. `None` chooses by its units.
    pub colour_map: Option<ColourMap>,
    pub show_rejected: bool,
    pub no_coastlines: bool,
    pub no_graticule: bool,
}

impl Default for MapStyle {
    fn default() -> Self {
        Self {
            glyph: Glyph::Arrows,
            colour_by: ColourBy::Speed,
            layer: Layer::None,
            colour_map: None,
            show_rejected: false,
            no_coastlines: false,
            no_graticule: false,
        }
    }
}

impl MapStyle {
    /// What it asks for that a result cannot show.
    pub fn unmet_by(&self, tracking: &Tracking) -> Vec<String> {
        let (scene, has_winds) = (&tracking.scene, tracking.scales().has_winds());
        let has_index = has_winds && scene.frames.len() == 3;
        let unmet = [
            (
                self.glyph == Glyph::Barbs && !has_winds,
                "--glyph barbs has no effect: barbs need winds in m/s",
            ),
            (
                self.colour_by == ColourBy::Height && !scene.middle().metadata.is_kelvin(),
                "--colour-by height has no effect: heights need an image in kelvin",
            ),
            (
                self.colour_by == ColourBy::Quality && !has_index,
                "--colour-by quality has no effect: the quality index needs three frames and winds in m/s",
            ),
            (
                self.layer == Layer::Error && scene.truth.is_none(),
                "--layer error has no effect: it needs a simulated scene",
            ),
        ];
        unmet
            .into_iter()
            .filter(|unmet| unmet.0)
            .map(|unmet| unmet.1.into())
            .collect()
    }
    /// Stretched over nearly all of the frame's values, so that a faint image shows.
    pub fn image_scale(&self, frame: &Frame) -> ColourScale {
        let most = frame.raster.usual_range().filter(|[low, high]| low < high);
        let range = most
            .or(frame.raster.range().map(<[f32; 2]>::from))
            .unwrap_or([0.0, 1.0]);
        let usual = if frame.metadata.is_kelvin() {
            ColourMap::Infrared
        } else {
            ColourMap::Grey
        };
        let units = frame.metadata.units.as_ref().filter(|units| *units != "1");
        let title = units.map_or("Image value".into(), |units| format!("Image, {units}"));
        ColourScale {
            title,
            map: self.colour_map.unwrap_or(usual),
            range,
        }
    }
}
