//! What a file cannot say for itself.

use serde::{Deserialize, Serialize};

/// How to read image files. The fields are the command line's flags of the same names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
#[command(next_help_heading = "Reading", about = None, long_about = None)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Variable, dataset path, channel or page (counted from 1), in a file that holds several images
    #[arg(long, value_name = "NAME")]
    pub variable: Option<String>,
    /// One more value that means missing, as stored or as calibrated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub fill: Option<f64>,
    /// Values below this are missing; the forum's code uses -500
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub fill_below: Option<f64>,
    /// Read the files as raw or Fortran unformatted arrays of this shape, the fastest-varying index first
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    pub raw_shape: Option<String>,
    /// A raw array's type: u8, i8, u16, i16, u32, i32, u64, i64, f32 or f64 [default: f32]
    #[arg(long, value_name = "TYPE", requires = "raw_shape")]
    pub raw_type: Option<String>,
    /// A raw array is big-endian. Fortran record markers say this for themselves
    #[arg(long, requires = "raw_shape")]
    pub big_endian: bool,
    /// Swap a raw array's rows and columns
    #[arg(long, requires = "raw_shape")]
    pub transpose: bool,
    /// Mirror a raw array left to right, after any transposing
    #[arg(long, requires = "raw_shape")]
    pub flip_x: bool,
    /// Mirror a raw array top to bottom, after any transposing
    #[arg(long, requires = "raw_shape")]
    pub flip_y: bool,
}

impl ReadOptions {
    /// For a calibrated value. Readers that calibrate also compare `fill` with the stored one.
    pub(crate) fn mask(&self, values: &mut [f32]) {
        if self.fill.is_some() || self.fill_below.is_some() {
            let [fill, floor] = [self.fill, self.fill_below].map(|value| value.unwrap_or(f64::NAN) as f32);
            values.iter_mut().filter(|value| **value == fill || **value < floor).for_each(|value| *value = f32::NAN);
        }
    }
}
