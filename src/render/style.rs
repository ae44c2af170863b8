//! How the map looks. Nothing here changes a vector.

use super::{ColourMap, ColourScale};
use crate::base::named::{Named, named};
use crate::image::frame::Frame;
use crate::pipeline::{Measure, Tracking};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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
    /// In the order in which they are drawn.
    #[derive(PartialOrd, Ord)]
    pub enum Layer {
        None = "none",
        /// Lines that follow the dense field, faint where it is only filled in
        Streamlines = "streamlines",
        /// The middle frame as it is matched, after the filters
        Filtered = "filtered",

        /// The middle frame less the next one, moved back by the accepted vectors
        Residual = "residual",
        Score = "score",
        Divergence = "divergence",
        Vorticity = "vorticity",
        /// The distance from the true motion, in a simulated scene
        Error = "error",
        /// The peak score of the box at every pixel
        PixelScore = "pixel-score",
        /// Its peak over its runner-up
        PixelRatio = "pixel-ratio",
        /// How far it moved
        PixelDisplacement = "pixel-displacement",
        /// How firmly the pixels hold the dense field, from 0 to 1
        Confidence = "confidence",
        /// The speed of the dense field, where it was measured and not only filled in
        Field = "field",
    }
    unlisted {
        /// The distance from another result's vectors.
        FromPinned = "from-pinned",
        /// These have switches of their own in the style, and are here for their looks.
        Image = "image",
        LeftOut = "left-out",
        Graticule = "graticule",
        Coastlines = "coastlines",
        Rejected = "rejected",
        Vectors = "vectors",
    }
}

impl Layer {
    pub const FROM_THE_TOP: [Self; 19] = [
        Self::Vectors,
        Self::Rejected,
        Self::Streamlines,
        Self::Coastlines,
        Self::Graticule,
        Self::LeftOut,
        Self::FromPinned,
        Self::Field,
        Self::Confidence,
        Self::PixelDisplacement,
        Self::PixelRatio,
        Self::PixelScore,
        Self::Error,
        Self::Vorticity,
        Self::Divergence,
        Self::Score,
        Self::Residual,
        Self::Filtered,
        Self::Image,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Streamlines => "Streamlines",
            Self::Filtered => "Filtered image",
            Self::Field => "Dense field",
            Self::Confidence => "Confidence of the field",
            Self::Residual => "Residual",
            Self::Score => "Peak score",
            Self::Divergence => "Divergence",
            Self::Vorticity => "Vorticity",
            Self::Error => "True error",
            Self::PixelScore => "Score at each pixel",
            Self::PixelRatio => "Peak ratio at each pixel",
            Self::PixelDisplacement => "Motion at each pixel",
            Self::FromPinned => "From the pinned",
            Self::Image => "Image",
            Self::LeftOut => "Left out",
            Self::Graticule => "Latitude and longitude",
            Self::Coastlines => "Coastlines",
            Self::Rejected => "Rejected targets",
            Self::Vectors => "Vectors",
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Score => "Each target's correlation, the lower of its legs'",
            Self::Divergence => "How fast the accepted vectors spread apart",
            Self::Vorticity => "How fast the accepted vectors turn",
            Self::PixelRatio => "The peak over its runner-up, of the box at every pixel",
            Self::PixelDisplacement => "How far the box at every pixel moved",
            Self::FromPinned => "How far each vector is from the one that the pinned settings give",
            Self::LeftOut => "Pixels that are masked, or that belong to marks which do not move",
            Self::Coastlines => "From Natural Earth",
            _ => Self::OFFERED
                .iter()
                .position(|&layer| layer == self)
                .map_or(self.title(), |place| Self::HELP[place]),
        }
    }

    /// What it needs at every pixel.
    pub fn measure(self) -> Option<Measure> {
        match self {
            Self::PixelScore => Some(Measure::Score),
            Self::PixelRatio => Some(Measure::Ratio),
            Self::PixelDisplacement => Some(Measure::Displacement),
            _ => None,
        }
    }

    pub fn of_measure(measure: Measure) -> Self {
        let layer = Self::OFFERED.iter().find(|layer| layer.measure() == Some(measure));
        *layer.expect("every measure has a layer")
    }

    /// Whether it is a number over the image.
    pub fn is_field(self) -> bool {
        (Self::Filtered..=Self::FromPinned).contains(&self)
    }

    pub fn needs_dense_field(self) -> bool {
        matches!(self, Self::Streamlines | Self::Field | Self::Confidence)
    }

    /// The two layers of scores have one colour map, and so one range.
    fn owner_of_range(self) -> Self {
        if self == Self::PixelScore { Self::Score } else { self }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MapStyle {
    pub glyph: Glyph,
    pub colour_by: ColourBy,
    /// One of the fields that are shown, and the rest.
    layer: Layer,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    more_layers: Vec<Layer>,
    /// Of the image. `None` chooses by its units.
    pub colour_map: Option<ColourMap>,
    show_rejected: bool,
    no_coastlines: bool,
    no_graticule: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    streamlines: bool,
    /// Of the image and the tint of what is left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<Layer>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub opacities: BTreeMap<Layer, f32>,
    /// Those that the user has set. They hold only for these frames.
    #[serde(skip)]
    pub ranges: BTreeMap<Layer, [f32; 2]>,
    #[serde(skip)]
    pub band: Band,
}

/// The pressures that winds must lie between to be drawn, in hPa.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Band(pub Option<[f32; 2]>);

impl Band {
    /// Those of a target's layers that lie in it.
    pub fn rows_of(self, rows: &crate::winds::Rows, target: usize) -> impl Iterator<Item = usize> {
        rows.legs.rows_of(target).filter(move |&row| self.holds(rows, row))
    }

    pub fn holds(self, rows: &crate::winds::Rows, row: usize) -> bool {
        self.0
            .is_none_or(|[from, to]| rows.pressure(row).is_some_and(|hpa| (from..=to).contains(&hpa)))
    }

    pub fn caption(self) -> Option<String> {
        self.0
            .map(|[from, to]| format!("Only winds from {from} to {to} hPa are drawn."))
    }
}

impl Default for MapStyle {
    fn default() -> Self {
        Self {
            glyph: Glyph::Arrows,
            colour_by: ColourBy::Speed,
            layer: Layer::None,
            more_layers: Vec::new(),
            colour_map: None,
            show_rejected: false,
            no_coastlines: false,
            no_graticule: false,
            streamlines: false,
            hidden: Vec::new(),
            opacities: BTreeMap::new(),
            ranges: BTreeMap::new(),
            band: Band::default(),
        }
    }
}

impl MapStyle {
    /// The fields that are shown, the lowest first.
    pub fn fields(&self) -> Vec<Layer> {
        let mut fields: Vec<Layer> = self
            .more_layers
            .iter()
            .copied()
            .chain([self.layer])
            .filter(|layer| layer.is_field())
            .collect();
        fields.sort();
        fields.dedup();
        fields
    }

    pub fn shows(&self, layer: Layer) -> bool {
        match layer {
            Layer::Vectors => self.glyph != Glyph::None,
            Layer::Rejected => self.show_rejected,
            Layer::Streamlines => self.streamlines,
            Layer::Coastlines => !self.no_coastlines,
            Layer::Graticule => !self.no_graticule,
            Layer::Image | Layer::LeftOut => !self.hidden.contains(&layer),
            field => self.layer == field || self.more_layers.contains(&field),
        }
    }

    pub fn show(&mut self, layer: Layer, is_shown: bool) {
        match layer {
            _ if self.shows(layer) == is_shown => {}
            Layer::Vectors => self.glyph = if is_shown { Glyph::Arrows } else { Glyph::None },
            Layer::Rejected => self.show_rejected = is_shown,
            Layer::Streamlines => self.streamlines = is_shown,
            Layer::Coastlines => self.no_coastlines = !is_shown,
            Layer::Graticule => self.no_graticule = !is_shown,
            Layer::Image | Layer::LeftOut if is_shown => self.hidden.retain(|&other| other != layer),
            Layer::Image | Layer::LeftOut => self.hidden.push(layer),
            field => {
                let mut fields = self.fields();
                fields.retain(|&other| other != field);
                fields.extend(is_shown.then_some(field));
                (self.layer, self.more_layers) = (fields.pop().unwrap_or(Layer::None), fields);
            }
        }
    }

    /// Zero if it is not shown. The image shows through a field.
    pub fn opacity(&self, layer: Layer) -> f32 {
        let usual = if layer.is_field() && layer != Layer::Filtered {
            0.8
        } else {
            1.0
        };
        let set = self.opacities.get(&layer).map(|opacity| opacity.clamp(0.0, 1.0));
        if self.shows(layer) { set.unwrap_or(usual) } else { 0.0 }
    }

    pub fn range(&self, layer: Layer) -> Option<[f32; 2]> {
        self.ranges.get(&layer.owner_of_range()).copied()
    }

    pub fn set_range(&mut self, layer: Layer, range: Option<[f32; 2]>) {
        match range {
            Some(range) => self.ranges.insert(layer.owner_of_range(), range),
            None => self.ranges.remove(&layer.owner_of_range()),
        };
    }

    /// A layer's own scale, with the user's range if there is one.
    pub fn ranged(&self, layer: Layer, scale: ColourScale) -> ColourScale {
        ColourScale {
            range: self.range(layer).unwrap_or(scale.range),
            ..scale
        }
    }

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
                self.band.0.is_some() && !scene.middle().metadata.is_kelvin(),
                "--pressure-range leaves no wind: heights need an image in kelvin",
            ),
            (
                self.shows(Layer::Filtered) && tracking.settings.stages.filter.filter.is_none(),
                "--layer filtered has no effect: there is no --filter",
            ),
            (
                self.shows(Layer::Error) && scene.truth.is_none(),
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
        let title = format!("Image{}", frame.units_after_comma());
        self.ranged(
            Layer::Image,
            ColourScale {
                title,
                map: self.colour_map.unwrap_or(usual),
                range,
            },
        )
    }
}
