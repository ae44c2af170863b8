//! The flags that say how a map is drawn.

use crate::render::{ColourBy, ColourMap, Glyph, Layer, MapStyle};

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Map")]
pub struct StyleFlags {
    /// How vectors are drawn. Barbs need winds in m/s
    #[arg(long, value_enum, default_value_t = MapStyle::default().glyph)]
    glyph: Glyph,
    /// What the colour of a vector shows
    #[arg(long, value_enum, default_value_t = MapStyle::default().colour_by)]
    colour_by: ColourBy,
    /// A field drawn over the image
    #[arg(long, value_enum, default_value_t = MapStyle::default().layer)]
    layer: Layer,
    /// The image's colours [default: infrared for kelvin, else grey]
    #[arg(long, value_enum)]
    colour_map: Option<ColourMap>,
    /// Draw rejected targets too
    #[arg(long)]
    show_rejected: bool,
    /// Leave out the coastlines
    #[arg(long)]
    no_coastlines: bool,
    /// Leave out the lines of latitude and longitude
    #[arg(long)]
    no_graticule: bool,
}

impl From<StyleFlags> for MapStyle {
    fn from(flags: StyleFlags) -> Self {
        let StyleFlags {
            glyph,
            colour_by,
            layer,
            colour_map,
            show_rejected,
            no_coastlines,
            no_graticule,
        } = flags;
        Self {
            glyph,
            colour_by,
            layer,
            colour_map,
            show_rejected,
            no_coastlines,
            no_graticule,
        }
    }
}
