//! The two or three frames that are tracked together.

use crate::base::error::{Error, Result};
use crate::geo::{Navigation, Orientation};
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::{Raster, check_size};
use crate::image::reading::ReadOptions;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// Navigation that differs by more than this between frames would show as wind.
const MAX_GRID_SHIFT_PX: f64 = 0.05;

/// The true motion of a simulated scene.
pub trait KnownMotion: std::fmt::Debug + Send + Sync + RefUnwindSafe {
    /// How many pixels the point at a position in the middle frame moves in one interval.
    fn at(&self, position: [f64; 2]) -> [f64; 2];
}

/// The longer sequence that a scene is part of.
pub trait Series: std::fmt::Debug + Send + Sync + RefUnwindSafe {
    /// The files and folders that were named for it.
    fn inputs(&self) -> &[std::path::PathBuf];
    /// It is found when first asked for.
    fn background(&self) -> Result<&Raster>;
    /// What tells that background from any other.
    fn stamp(&self) -> Option<String>;
}

/// Images that come with the frames in memory, where no setting could name a file.
#[derive(Debug, Clone, Default)]
pub struct Companions {
    /// The second channel, frame by frame.
    pub water_vapour: Vec<Arc<Frame>>,
    pub mask: Option<Arc<Frame>>,
    pub cloud_mask: Option<Arc<Frame>>,
}

/// Two or three frames on one grid, in time order. Cloning shares the pixels.
#[derive(Debug, Clone)]
pub struct Scene {
    pub(crate) frames: Vec<Arc<Frame>>,
    pub(crate) truth: Option<Arc<dyn KnownMotion>>,
    pub(crate) companions: Companions,
    /// With the scene's place in it.
    pub(crate) series: Option<(Arc<dyn Series>, usize)>,
    /// How the files were read.
    pub(crate) options: ReadOptions,
    /// What a command line needs, beside the files and options, to get these frames.
    pub(crate) arguments: Vec<String>,
    /// About how these frames came to be chosen.
    pub(crate) notes: Vec<String>,
    /// The frames' names, if they have no times and their numbers skip one.
    pub(crate) has_uneven_names: Option<String>,
}

impl Scene {
    /// Takes two or three frames of `height` rows of `width` values, in time order. NaN is missing.
    pub fn from_pixels(width: usize, height: usize, frames: Vec<Vec<f32>>) -> Result<Self> {
        check_size(width, height).map_err(Error::Frames)?;
        let frame = |(n, values): (usize, Vec<f32>)| {
            if values.len() != width * height {
                return Err(Error::Frames(format!(
                    "frame {} has {} values, not {width} x {height}",
                    n + 1,
                    values.len()
                )));
            }
            Ok(Arc::new(Frame::in_memory(
                format!("frame {}", n + 1),
                Raster::new(width, height, values),
                Metadata::default(),
            )))
        };
        Self::new(
            frames.into_iter().enumerate().map(frame).collect::<Result<_>>()?,
            ReadOptions::default(),
        )
    }

    pub(crate) fn new(frames: Vec<Arc<Frame>>, options: ReadOptions) -> Result<Self> {
        if !(2..=3).contains(&frames.len()) {
            return Err(Error::Frames(format!(
                "tracking needs two or three frames, not {}",
                frames.len()
            )));
        }
        frames
            .windows(2)
            .try_for_each(|pair| check_pair(&pair[0], &pair[1]).map_err(Error::Frames))?;
        Ok(Self {
            frames,
            truth: None,
            series: None,
            companions: Companions::default(),
            options,
            arguments: Vec::new(),
            notes: Vec::new(),
            has_uneven_names: None,
        })
    }

    /// The place among the frames of the one that targets come from.
    pub(crate) fn middle_index(&self) -> usize {
        self.frames.len() - 2
    }

    /// Whether the two are of one channel on one grid, so that their results can be added up.
    pub(crate) fn check_is_like(&self, other: &Self) -> Result<(), String> {
        check_pair(self.middle(), other.middle())
    }

    pub(crate) fn is_simulated(&self) -> bool {
        self.truth.is_some() || self.arguments.iter().any(|flag| flag.starts_with("--scene="))
    }

    /// The frames and their companions: all the pixels that a result depends on.
    pub(crate) fn images(&self) -> impl Iterator<Item = Option<&Arc<Frame>>> {
        let Companions {
            water_vapour,
            mask,
            cloud_mask,
        } = &self.companions;
        self.frames
            .iter()
            .chain(water_vapour)
            .map(Some)
            .chain([mask.as_ref(), cloud_mask.as_ref()])
    }

    pub(crate) fn middle(&self) -> &Frame {
        &self.frames[self.middle_index()]
    }

    pub(crate) fn is_geostationary(&self) -> bool {
        self.navigation()
            .is_some_and(|navigation| navigation.satellite().is_some())
    }

    /// Whether the frames are as a satellite's agency gave them, and not pictures that may have been drawn on.
    pub(crate) fn is_satellite_data(&self) -> bool {
        self.is_geostationary() || self.middle().metadata.is_kelvin()
    }

    pub(crate) fn navigation(&self) -> Option<&Navigation> {
        self.middle().metadata.navigation.as_deref()
    }

    pub(crate) fn orientation(&self) -> Orientation {
        self.navigation()
            .map_or(self.middle().metadata.plane.orientation, Navigation::orientation)
    }

    pub(crate) fn rasters(&self) -> Vec<&Raster> {
        self.frames.iter().map(|frame| &frame.raster).collect()
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.frames
            .iter()
            .map(Arc::as_ptr)
            .eq(other.frames.iter().map(Arc::as_ptr))
    }

    /// Seconds between the frames, if the files say.
    pub(crate) fn intervals(&self) -> Option<Vec<f64>> {
        let between = |pair: &[Arc<Frame>]| {
            Some(
                pair[1]
                    .metadata
                    .time?
                    .duration_since(pair[0].metadata.time?)
                    .as_secs_f64(),
            )
        };
        self.frames.windows(2).map(between).collect()
    }

    /// Such as "GOES-16, band 13, 2018-10-09 20:09 > 20:19 > 20:29 UTC".
    pub(crate) fn title(&self) -> String {
        let metadata = &self.middle().metadata;
        let times: Option<Vec<_>> = self.frames.iter().map(|frame| frame.metadata.time).collect();
        let when = match times {
            Some(times) => {
                let is_rapid = self
                    .intervals()
                    .is_some_and(|intervals| intervals.iter().any(|&seconds| seconds < 60.0));
                let clock = if is_rapid { "%H:%M:%S" } else { "%H:%M" };
                let clocks: Vec<_> = times.iter().map(|time| time.strftime(clock).to_string()).collect();
                format!("{} {} UTC", times[0].strftime("%Y-%m-%d"), clocks.join(" > "))
            }
            None => self
                .frames
                .iter()
                .map(|frame| frame.name.as_str())
                .collect::<Vec<_>>()
                .join(" > "),
        };
        let parts = [metadata.platform.clone(), metadata.channel.clone(), Some(when)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

pub(crate) fn check_pair(a: &Frame, b: &Frame) -> Result<(), String> {
    let (name_a, name_b, about_a, about_b) = (&a.name, &b.name, &a.metadata, &b.metadata);
    if a.size() != b.size() {
        let ([width_a, height_a], [width_b, height_b]) = (a.size(), b.size());
        return Err(format!(
            "the frames differ in size: {name_a} is {width_a} x {height_a} px, but {name_b} is {width_b} x {height_b} px"
        ));
    }
    if let (Some(channel_a), Some(channel_b)) = (&about_a.channel, &about_b.channel)
        && channel_a != channel_b
    {
        return Err(format!(
            "the frames are different channels: {name_a} is {channel_a}, but {name_b} is {channel_b}"
        ));
    }
    let is_flat = about_a.navigation.is_none() && about_b.navigation.is_none();
    if is_flat && about_a.plane.orientation != about_b.plane.orientation {
        return Err(format!(
            "{name_a} and {name_b} are on different grids: their axes run different ways"
        ));
    }
    let how = match about_a.distance_from(about_b, a.size()) {
        Some(f64::INFINITY) => "they show different places".into(),
        Some(shift) if shift > MAX_GRID_SHIFT_PX => format!("the same place is {shift:.1} px apart"),
        _ => return Ok(()),
    };
    Err(format!("{name_a} and {name_b} are on different grids: {how}"))
}
