//! Puts a command's outputs through the gate, with all that the command reads.

use super::arguments::{Input, SettingFlags};
use super::terminal;
use crate::base::error::Result;
use crate::base::{atomic, json};
use crate::export::{self, Cells, Gate, Kind};
use crate::formats::images::files_among;
use crate::image::reading::ReadOptions;
use crate::render::Picture;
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

/// The outputs of a command that makes a table.
#[derive(clap::Args)]
#[group(skip)]
pub struct Tables {
    /// Write the results as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the table as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw the results
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

impl Tables {
    pub fn admit(&self, gate: &Gate) -> Result<()> {
        admit(
            gate,
            &[(Kind::JSON, &self.json), (Kind::CSV, &self.csv), (Kind::Png, &self.png)],
        )
    }

    /// Prints the text too, unless a file takes standard output. One output that fails does not cost the others.
    pub fn write(
        &self,
        text: String,
        whole: &impl serde::Serialize,
        cells: &[Cells],
        draw: impl FnOnce() -> Picture,
    ) -> Result<()> {
        let is_printed = [&self.json, &self.csv, &self.png]
            .into_iter()
            .flatten()
            .all(|path| !atomic::is_standard_output(path));
        let outcomes = [
            self.json.as_ref().map(|path| json::write_pretty(path, whole)),
            self.csv.as_ref().map(|path| export::write_table(path, cells)),
            self.png.as_ref().map(|path| {
                let picture = draw();
                export::write_png(path, picture.size(), picture.rgba(), super::command_line())
            }),
            is_printed.then(|| terminal::print(text)),
        ];
        outcomes.into_iter().flatten().collect()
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
