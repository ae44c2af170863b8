//! How the map looks. Nothing here changes a vector.

use super::{ColourMap, ColourScale};
use crate::frame::Frame;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Glyph {
    #[default]
    Arrows,
    Barbs,
    None,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ColourBy {
    #[default]
    Speed,
    Height,
    Score,
    Quality,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    #[default]
    None,
    Score,
    Divergence,
    Vorticity,
    /// The distance from the true motion, in a simulated scene
    Error,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Map", about = None, long_about = None)]
pub struct MapStyle {
    /// How vectors are drawn. Barbs need winds in m/s
    #[arg(long, value_enum, default_value_t)]
    pub glyph: Glyph,
    /// What the colour of a vector shows
    #[arg(long, value_enum, default_value_t)]
    pub colour_by: ColourBy,
    /// A field drawn over the image
    #[arg(long, value_enum, default_value_t)]
    pub layer: Layer,
    /// The image's colours [default: infrared for kelvin, else grey]
    #[arg(long, value_enum)]
    pub colour_map: Option<ColourMap>,
    /// Draw rejected targets too
    #[arg(long)]
    pub show_rejected: bool,
    /// Leave out the coastlines
    #[arg(long)]
    pub no_coastlines: bool,
    /// Leave out the lines of latitude and longitude
    #[arg(long)]
    pub no_graticule: bool,
}

impl MapStyle {
    /// Stretched over nearly all of the frame's values, so that a faint image shows.
    pub fn image_scale(&self, frame: &Frame) -> ColourScale {
        let most = frame.raster.quantiles([0.002, 0.998]).filter(|[low, high]| low < high);
        let range = most.or(frame.raster.range().map(<[f32; 2]>::from)).unwrap_or([0.0, 1.0]);
        let usual = if frame.metadata.is_kelvin() { ColourMap::Infrared } else { ColourMap::Grey };
        let units = frame.metadata.units.as_ref().filter(|units| *units != "1");
        let title = units.map_or("Image value".into(), |units| format!("Image, {units}"));
        ColourScale { title, map: self.colour_map.unwrap_or(usual), range }
    }
}
