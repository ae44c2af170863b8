//! Puts the window's outputs through the same gate as the command line's.

use crate::base::error::{Error, Result};
use crate::export::heatmap::heatmap_kind;
use crate::export::{Gate, Kind};
use crate::gui::Session;
use crate::gui::commands::Purpose;
use crate::render::sheet::figure_kind;
use std::path::{Path, PathBuf};

impl Purpose {
    /// `None` if it reads, or writes a folder of files that each pass the gate.
    pub fn output(self, path: &Path) -> Result<Option<Kind>> {
        Ok(match self {
            Self::Export(format) => Some(Kind::Data(format)),
            Self::SavePreset | Self::SaveBenchmark | Self::SaveStudy => Some(Kind::JSON),
            Self::BenchmarkTable | Self::StudyTable | Self::RunTable => Some(Kind::CSV),
            Self::NewKernel => Some(Kind::Source),
            Self::Figure(_) => Some(figure_kind(path)),
            Self::Heatmap(_) => Some(heatmap_kind(path)?),
            Self::Field => Some(crate::export::field::field_kind(path)?),
            Self::Nowcast => Some(Kind::named_by(path, "a nowcast", &[Kind::NETCDF, Kind::Gif])?),
            Self::Tracks => Some(Kind::named_by(
                path,
                "a file of tracks",
                &[Kind::Data(crate::export::Format::Geojson), Kind::CSV],
            )?),
            Self::LineProfile => Some(Kind::CSV),
            Self::Screenshot => Some(Kind::Png),
            Self::Animation => Some(Kind::Gif),
            Self::Frames
            | Self::Folder
            | Self::LoadPreset
            | Self::LoadBenchmark
            | Self::OpenBenchmark
            | Self::Kernel
            | Self::Program(_)
            | Self::Profile
            | Self::Model
            | Self::WaterVapour
            | Self::CloudMask
            | Self::Mask
            | Self::ReferenceWinds => None,
        })
    }
}

/// `tables` are the other files that have been loaded.
pub fn gate(session: &Session, tables: &[PathBuf], is_forced: bool) -> Gate {
    let sequence = session.loaded.as_ref().and_then(|loaded| loaded.sequence.as_ref());
    let listed = sequence
        .iter()
        .flat_map(|(sequence, _)| &sequence.entries)
        .flat_map(|entry| &entry.paths);
    let gate = session.scene().map_or_else(Gate::default, Gate::of_scene);
    let mut gate = gate
        .guarding(listed.chain(tables).chain(&session.settings.execution.kernel))
        .guarding(session.settings.files());
    gate.is_forced = is_forced;
    gate
}

pub fn admit(gate: &Gate, purpose: Purpose, path: &Path) -> Result<()> {
    gate.admit(purpose.output(path)?.map(|kind| (kind, path)))?;
    let has_work = path.metadata().is_ok_and(|file| file.len() > 0);
    if purpose == Purpose::NewKernel && has_work && !gate.is_forced {
        return Err(Error::NotOurs {
            path: path.into(),
            cause: "it may hold your work".into(),
        });
    }
    Ok(())
}
