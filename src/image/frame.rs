//! One image with what its file says about it.

use crate::base::error::Error;
use crate::geo::{Affine, Crs, Navigation, Plane};
use crate::image::raster::Raster;
use jiff::Timestamp;
use std::path::PathBuf;
use std::sync::Arc;

/// The two halves of a navigation, which a picture and the files beside it may each give.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Placement {
    pub crs: Option<Result<Crs, String>>,
    pub grid: Option<Affine>,
}

#[derive(Debug, Clone, Default)]
pub struct Metadata {
    /// The start of the scan.
    pub time: Option<Timestamp>,
    /// How finely the file could store that time, in seconds.
    pub time_resolution_s: f64,
    pub navigation: Option<Arc<Navigation>>,
    /// What in the file gave the navigation, for a message that doubts it.
    pub placed_by: String,
    /// It counts only where there is no navigation.
    pub plane: Plane,
    /// What is still to become a navigation.
    pub placement: Placement,
    /// Whether a picture's own scale and offset have been applied.
    pub is_unpacked: bool,
    pub is_jpeg: bool,
    pub units: Option<String>,
    pub platform: Option<String>,
    /// What is measured. Frames tracked together must agree on it.
    pub channel: Option<String>,
    /// In micrometres, where the channel's name may not give it.
    pub stated_wavelength: Option<f64>,
    /// The images that the file offers, if it has several.
    pub variables: Vec<String>,
    pub warnings: Vec<String>,
}

impl Metadata {
    /// A projection that cannot be used costs the winds, but not the tracking.
    pub fn navigate(&mut self, navigation: Result<Option<Navigation>, String>, source: &str) {
        match navigation {
            Ok(navigation) => (self.navigation, self.placed_by) = (navigation.map(Arc::new), source.into()),
            Err(why) => self
                .warnings
                .push(format!("{why}, so motion is in pixels unless their size is given")),
        }
    }

    /// Navigates by the placement, if there is any.
    pub fn place(&mut self, source: &str) {
        let Placement { crs, grid } = std::mem::take(&mut self.placement);
        let grid = grid.filter(|grid| !grid.counts_pixels());
        if let Some(grid) = grid {
            self.plane = Plane {
                sides_m: self.plane.sides_m,
                ..Plane::on(grid)
            };
        }
        let navigation = match (crs, grid) {
            (None, None) => return,
            (Some(Ok(crs)), Some(grid)) => Navigation::on_grid(&crs, &grid).map(Some),
            (Some(Err(why)), _) => Err(why),
            (Some(Ok(_)), None) => Err("it has a projection, but nothing says where its pixels lie on it".into()),
            (None, Some(_)) => Err("it has map coordinates, but no projection in it or in a .prj beside it".into()),
        };
        self.navigate(navigation, source);
    }

    /// How far apart two images of a size have the same place, at most, in pixels. `None` if they cannot be compared.
    pub fn distance_from(&self, other: &Self, size: [usize; 2]) -> Option<f64> {
        // xarray drops a projection in many operations, and keeps the axes.
        let if_flipped = || (self.runs_north()? != other.runs_north()?).then_some(f64::INFINITY);
        match (&self.navigation, &other.navigation) {
            (Some(own), Some(other)) => Some(own.distance_from(other, size)),
            _ => self.plane.distance_from(&other.plane, size).or_else(if_flipped),
        }
    }

    /// From its first row to its last.
    fn runs_north(&self) -> Option<bool> {
        let on_map = self.navigation.as_deref().map(Navigation::orientation);
        Some(
            on_map
                .or(self.plane.has_north().then_some(self.plane.orientation))?
                .flip[1],
        )
    }

    pub fn is_kelvin(&self) -> bool {
        self.is_in_degrees(["k", "kelvin"])
    }

    pub fn is_celsius(&self) -> bool {
        self.is_in_degrees(["c", "celsius"])
    }

    /// In any spelling that UDUNITS has.
    fn is_in_degrees(&self, names: [&str; 2]) -> bool {
        let units = self.units.as_deref().unwrap_or_default().to_lowercase();
        let scale = (["degrees", "degree", "deg", "°"].iter()).find_map(|start| units.strip_prefix(start));
        names.contains(&scale.unwrap_or(&units).trim_start_matches(['_', ' ']))
    }
}

#[derive(Debug, Clone)]
pub struct Frame {
    pub name: String,
    /// Several for a scan in segments, and none for a frame made in memory.
    pub paths: Vec<PathBuf>,
    /// BLAKE3 of the files, or of the pixels if there are none.
    pub hash: String,
    pub raster: Raster,
    pub metadata: Metadata,
}

impl Frame {
    /// To follow a label. It is empty if the values have none.
    pub(crate) fn units_after_comma(&self) -> String {
        let units = self.metadata.units.as_ref().filter(|units| *units != "1");
        units.map(|units| format!(", {units}")).unwrap_or_default()
    }

    pub fn in_memory(name: String, raster: Raster, metadata: Metadata) -> Self {
        let hash = blake3::hash(bytemuck::cast_slice(raster.values())).to_string();
        Self {
            name,
            paths: Vec::new(),
            hash,
            raster,
            metadata,
        }
    }

    /// An error that names its file, if it has one.
    pub fn refusal(&self, why: impl std::fmt::Display) -> Error {
        match self.paths.first() {
            Some(path) => Error::file(path, why),
            None => Error::Frames(format!("{}: {why}", self.name)),
        }
    }

    pub fn holds(&self, position: [f64; 2]) -> bool {
        (0..2).all(|axis| (-0.5..=self.size()[axis] as f64 - 0.5).contains(&position[axis]))
    }

    pub fn size(&self) -> [usize; 2] {
        [self.raster.width(), self.raster.height()]
    }
}
