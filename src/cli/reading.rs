//! The flags that say how files are read. Programs that use the library can flatten them into their own.

use crate::image::reading::ReadOptions;
use clap::{ArgMatches, Args, Command, FromArgMatches};

#[derive(Args)]
#[command(next_help_heading = "Reading")]
struct ReadingFlags {
    /// Variable, dataset path, channel or page (counted from 1), in a file that holds several images
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// One more value that means missing, as stored or as calibrated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    fill: Option<f64>,
    /// Values below this are missing; the forum's code uses -500
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    fill_below: Option<f64>,
    /// Keep the order typed, and use no time that the files give. Give the interval with --dt
    #[arg(long)]
    ignore_times: bool,
    /// Take a sequence's frames two by two, as A-B and C-D, in place of every run of three
    #[arg(long)]
    pairs: bool,
    /// Read the files as raw or Fortran unformatted arrays of this shape, the fastest-varying index first
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    raw_shape: Option<String>,
    /// A raw array's type: u8, i8, u16, i16, u32, i32, u64, i64, f32 or f64 [default: f32]
    #[arg(long, value_name = "TYPE", requires = "raw_shape")]
    raw_type: Option<String>,
    /// A raw array is big-endian. Fortran record markers say this for themselves
    #[arg(long, requires = "raw_shape")]
    big_endian: bool,
    /// Swap a raw array's rows and columns
    #[arg(long, requires = "raw_shape")]
    transpose: bool,
    /// Mirror a raw array left to right, after any transposing
    #[arg(long, requires = "raw_shape")]
    flip_x: bool,
    /// Mirror a raw array top to bottom, after any transposing
    #[arg(long, requires = "raw_shape")]
    flip_y: bool,
}

impl Args for ReadOptions {
    fn group_id() -> Option<clap::Id> {
        ReadingFlags::group_id()
    }

    fn augment_args(command: Command) -> Command {
        ReadingFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        ReadingFlags::augment_args_for_update(command)
    }
}

impl FromArgMatches for ReadOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let given = ReadingFlags::from_arg_matches(matches)?;
        *self = Self {
            variable: given.variable.or(self.variable.take()),
            fill: given.fill.or(self.fill),
            fill_below: given.fill_below.or(self.fill_below),
            raw_shape: given.raw_shape.or(self.raw_shape.take()),
            raw_type: given.raw_type.or(self.raw_type.take()),
            ignore_times: given.ignore_times,
            pairs: given.pairs,
            big_endian: given.big_endian,
            transpose: given.transpose,
            flip_x: given.flip_x,
            flip_y: given.flip_y,
        };
        Ok(())
    }
}
