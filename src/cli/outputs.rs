//! Puts a command's outputs through the gate, with all that the command reads.

use super::arguments::{Input, SettingFlags};
use super::style::SheetFlags;
use super::terminal;
use crate::base::error::Result;
use crate::base::{atomic, json};
use crate::export::{self, Cells, Gate, Kind};
use crate::formats::images::files_among;
use crate::image::reading::ReadOptions;
use crate::render::chart::Chart;
use crate::render::sheet::Drawing;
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

#[derive(clap::Args)]
#[group(skip)]
pub struct Figures {
    /// Draw a figure
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Draw it as SVG, whose text and lines stay editable
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Draw it as PDF
    #[arg(long, value_name = "FILE")]
    pdf: Option<PathBuf>,
    #[command(flatten)]
    sheet: SheetFlags,
}

impl Figures {
    /// For the gate, if the sheet can be drawn.
    pub fn outputs(&self) -> Result<[(Kind, &Option<PathBuf>); 3]> {
        self.sheet.sheet().pixels().map(|_| self.all())
    }

    fn all(&self) -> [(Kind, &Option<PathBuf>); 3] {
        [(Kind::Png, &self.png), (Kind::Svg, &self.svg), (Kind::Pdf, &self.pdf)]
    }

    pub fn are_wanted(&self) -> bool {
        self.all().iter().any(|(_, path)| path.is_some())
    }

    /// One that fails does not cost the others.
    pub fn write(&self, drawing: &dyn Drawing, command: &str) -> Result<()> {
        let outcomes = self.all().map(|(kind, path)| {
            path.as_ref()
                .map(|path| self.sheet.sheet().save(drawing, kind, path, command))
        });
        outcomes.into_iter().flatten().collect()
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
    #[command(flatten)]
    figures: Figures,
}

impl Tables {
    fn outputs(&self) -> Result<Vec<(Kind, &Option<PathBuf>)>> {
        Ok([
            &[(Kind::JSON, &self.json), (Kind::CSV, &self.csv)][..],
            &self.figures.outputs()?,
        ]
        .concat())
    }

    pub fn admit(&self, gate: &Gate) -> Result<()> {
        admit(gate, &self.outputs()?)
    }

    /// Prints the text too, unless a file takes standard output. One output that fails does not cost the others.
    pub fn write(
        &self,
        text: String,
        whole: &impl serde::Serialize,
        cells: &[Cells],
        charts: Vec<Chart>,
    ) -> Result<()> {
        let is_printed = self
            .outputs()?
            .into_iter()
            .flat_map(|(_, path)| path)
            .all(|path| !atomic::is_standard_output(path));
        let outcomes = [
            self.json.as_ref().map(|path| json::write_pretty(path, whole)),
            self.csv.as_ref().map(|path| export::write_table(path, cells)),
            Some(self.figures.write(&charts, &super::command_line())),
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
