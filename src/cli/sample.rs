use super::terminal;
use crate::base::error::Result;
use std::path::PathBuf;

const CONTENTS: &str = "\
infrared/, vapour/  five scans of thin cirrus over low cloud, in two channels
model.nc            the air that they are in
radar/              nine frames of showers
particles/          four pairs of particles in a vortex";

#[derive(clap::Args)]
#[command(after_help = CONTENTS)]
pub struct Arguments {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments) -> Result<()> {
    crate::jobs::sample::write(&folder)?;
    terminal::print(format!("Simulated files are in {}:\n{CONTENTS}", folder.display()))
}
