//! One image with what its file says about it.

use crate::geo::Navigation;
use crate::image::raster::Raster;
use jiff::Timestamp;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub struct Metadata {
    /// The start of the scan.
    pub time: Option<Timestamp>,
    pub navigation: Option<Arc<Navigation>>,
    pub units: Option<String>,
    pub platform: Option<String>,
    /// What is measured. Frames tracked together must agree on it.
    pub channel: Option<String>,
    /// The images that the file offers, if it has several.
    pub variables: Vec<String>,
    pub warnings: Vec<String>,
}

impl Metadata {
    /// A projection that cannot be used costs the winds, but not the tracking.
    pub fn navigate(&mut self, navigation: Result<Option<Navigation>, String>) {
        match navigation {
            Ok(navigation) => self.navigation = navigation.map(Arc::new),
            Err(why) => self.warnings.push(format!("{why}, so motion is in pixels")),
        }
    }

    pub fn is_kelvin(&self) -> bool {
        self.units
            .as_ref()
            .is_some_and(|units| ["k", "kelvin", "degk", "deg_k"].contains(&units.to_lowercase().as_str()))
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

    pub fn size(&self) -> [usize; 2] {
        [self.raster.width(), self.raster.height()]
    }
}
