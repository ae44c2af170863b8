//! What a file cannot say for itself. A scene keeps it, so that a result can record how its frames were read.

use serde::{Deserialize, Serialize};

/// How to read image files. The fields are the command line's flags of the same names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Which image of a file that holds several: a variable, a dataset's path, a channel, or a page from 1.
    pub variable: Option<String>,
    /// One more value that means missing, as stored or as calibrated.
    pub fill: Option<f64>,
    /// Values below this are missing.
    pub fill_below: Option<f64>,
    /// Keeps the frames in the order given, and uses no time that the files give.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignore_times: bool,
    /// Takes a sequence's frames two by two, as A-B and C-D, in place of every run of three.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pairs: bool,
    /// As in `2748x2748`, for raw or Fortran unformatted arrays. The fields after it apply only to those.
    pub raw_shape: Option<String>,
    /// From `u8` to `f64`, and `f32` if it is not given.
    pub raw_type: Option<String>,
    /// The byte order of a file without record markers.
    pub big_endian: bool,
    /// Swaps rows and columns.
    pub transpose: bool,
    /// Mirrors left to right, after any transposing.
    pub flip_x: bool,
    /// Mirrors top to bottom, after any transposing.
    pub flip_y: bool,
}

impl ReadOptions {
    /// For a calibrated value. Readers that calibrate also compare `fill` with the stored one.
    pub(crate) fn mask(&self, values: &mut [f32]) {
        if self.fill.is_some() || self.fill_below.is_some() {
            let [fill, floor] = [self.fill, self.fill_below].map(|value| value.unwrap_or(f64::NAN) as f32);
            values
                .iter_mut()
                .filter(|value| **value == fill || **value < floor)
                .for_each(|value| *value = f32::NAN);
        }
    }
}
