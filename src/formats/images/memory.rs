//! Frames that another program holds in memory.

use super::fault::guarded;
use super::netcdf::Description;
use super::{ReadOptions, plausible};
use crate::base::error::{Error, Result};
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::Raster;
use jiff::Timestamp;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
    pub time: Option<Timestamp>,
    pub channel: Option<String>,
    /// `None` for a bare array.
    pub description: Option<Description>,
}

pub struct Pixels<'a> {
    pub size: [usize; 2],
    /// In row order. NaN is missing.
    pub values: &'a [f32],
    /// Those of the coordinates that its description gives for each pixel.
    pub planes: Vec<&'a [f32]>,
    pub label: Label,
}

impl Pixels<'_> {
    pub fn to_frame(&self, options: &ReadOptions) -> Result<Frame> {
        let ([width, height], label) = (self.size, &self.label);
        let refusal = |why: String| Error::Frames(format!("{}: {why}", label.name));
        let _room = super::container::make_room(width, height, 0).map_err(refusal)?;
        let read = |description: &Description| {
            guarded(Path::new(&label.name), || description.metadata(self.size, &self.planes))
        };
        let described = label.description.as_ref().map(read).transpose();
        let mut metadata = Metadata {
            time: label.time.filter(|_| !options.ignore_times),
            channel: label.channel.clone(),
            ..described
                .map_err(|why| Error::Frames(why.to_string()))?
                .unwrap_or_default()
        };
        let mut values = self.values.to_vec();
        options.mask(&mut values);
        let raster = Raster::new(width, height, values);
        plausible::check(&raster, &mut metadata);
        Ok(Frame::in_memory(label.name.clone(), raster, metadata))
    }
}
