//! The flags that say how a map is drawn, and on what sheet a figure is.

use crate::render::sheet::{Palette, RESOLUTIONS, Sheet, Size};
use crate::render::{ColourBy, ColourMap, Glyph, Layer, MapStyle};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Map")]
pub struct StyleFlags {
    /// How vectors are drawn. Barbs need winds in m/s
    #[arg(long, value_enum, default_value_t = MapStyle::default().glyph)]
    glyph: Glyph,
    /// What the colour of a vector shows
    #[arg(long, value_enum, default_value_t = MapStyle::default().colour_by)]
    colour_by: ColourBy,
    /// Fields drawn over the image, with commas between them
    #[arg(long, value_enum, value_delimiter = ',', default_value = "none")]
    layer: Vec<Layer>,
    /// The image's colours [default: infrared for kelvin, else grey]
    #[arg(long, value_enum)]
    colour_map: Option<ColourMap>,
    /// Draw only the winds between two pressures, in hPa
    #[arg(long, value_name = "FROM,TO", value_parser = parse_pressures)]
    pressure_range: Option<[f32; 2]>,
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

fn parse_pressures(text: &str) -> Result<[f32; 2], String> {
    let hpa = |text: &str| {
        text.trim()
            .parse::<f32>()
            .ok()
            .filter(|hpa| (0.0..=1200.0).contains(hpa))
    };
    let ends = text.split_once(',').and_then(|(from, to)| hpa(from).zip(hpa(to)));
    ends.map(|(from, to)| [from.min(to), from.max(to)])
        .ok_or("give two pressures in hPa, as in 100,400".into())
}

impl From<StyleFlags> for MapStyle {
    fn from(flags: StyleFlags) -> Self {
        let mut style = Self::default();
        (style.glyph, style.colour_by, style.colour_map) = (flags.glyph, flags.colour_by, flags.colour_map);
        flags
            .layer
            .into_iter()
            .filter(|&layer| layer != Layer::None)
            .for_each(|layer| style.show(layer, true));
        style.band = crate::render::Band(flags.pressure_range);
        style.show(Layer::Rejected, flags.show_rejected);
        style.show(Layer::Coastlines, !flags.no_coastlines);
        style.show(Layer::Graticule, !flags.no_graticule);
        style
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct SheetFlags {
    /// The figure's size: in pixels, or on paper as in 180x120mm
    #[arg(
        long,
        visible_alias = "png-size",
        value_name = "WIDTHxHEIGHT",
        default_value = "1600x1200"
    )]
    size: Size,
    /// Its pixels an inch [default: 300 for a size in mm, else 96]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(i64::from(*RESOLUTIONS.start())..=i64::from(*RESOLUTIONS.end())))]
    dpi: Option<u32>,
    /// Its paper and ink
    #[arg(long, value_enum, value_name = "STYLE", default_value_t = Palette::Light)]
    figure_style: Palette,
}

impl SheetFlags {
    pub fn sheet(&self) -> Sheet {
        Sheet {
            size: self.size,
            dpi: self.dpi,
            palette: self.figure_style,
        }
    }
}
