//! Puts a command's outputs through the gate, with all that the command reads.

use super::arguments::{Input, SettingFlags};
use crate::base::error::Result;
use crate::export::{Gate, Kind};
use crate::formats::images::files_among;
use crate::image::reading::ReadOptions;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::Args)]
#[group(skip)]
pub struct Replacing {
    /// Replace a picture or NetCDF file that this program did not write. An input is never replaced
    #[arg(long)]
    force: bool,
}

impl Replacing {
    pub fn gate_for_files(self, paths: &[PathBuf], reading: &ReadOptions) -> Gate {
        let mut gate = Gate::default().guarding(files_among(paths));
        (gate.is_forced, gate.reads_raw) = (self.force, reading.raw_shape.is_some());
        gate
    }

    pub fn gate(self, input: &Input, settings: &SettingFlags) -> Gate {
        self.gate_for_files(&input.paths, &input.reading)
            .guarding(settings.files())
    }
}

/// Those that were asked for.
pub fn admit(gate: &Gate, outputs: &[(Kind, &Option<PathBuf>)]) -> Result<()> {
    gate.admit(
        outputs
            .iter()
            .filter_map(|(kind, path)| Some((*kind, path.as_deref()?))),
    )
}
