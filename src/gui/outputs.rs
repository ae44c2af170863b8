//! Puts the window's outputs through the same gate as the command line's.

use super::Session;
use super::commands::Purpose;
use crate::base::error::{Error, Result};
use crate::export::{Gate, Kind};
use std::path::{Path, PathBuf};

impl Purpose {
    /// `None` if it reads, or writes a folder of files that each pass the gate.
    fn output(self) -> Option<Kind> {
        match self {
            Self::Export(format) => Some(Kind::Data(format)),
            Self::SavePreset | Self::SaveBenchmark | Self::SaveStudy => Some(Kind::JSON),
            Self::BenchmarkTable | Self::StudyTable => Some(Kind::CSV),
            Self::NewKernel => Some(Kind::Source),
            Self::Figure | Self::Screenshot | Self::BenchmarkChart => Some(Kind::Png),
            Self::Animation => Some(Kind::Gif),
            Self::Frames
            | Self::Folder
            | Self::LoadPreset
            | Self::LoadBenchmark
            | Self::OpenBenchmark
            | Self::Kernel
            | Self::Program(_)
            | Self::Profile
            | Self::Mask
            | Self::ReferenceWinds => None,
        }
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
    let named = [&session.settings.stages.screen.mask, &session.settings.execution.kernel];
    let mut gate = gate.guarding(listed.chain(tables).chain(named.into_iter().flatten()));
    gate.is_forced = is_forced;
    gate
}

pub fn admit(gate: &Gate, purpose: Purpose, path: &Path) -> Result<()> {
    gate.admit(purpose.output().map(|kind| (kind, path)))?;
    let has_work = path.metadata().is_ok_and(|file| file.len() > 0);
    if purpose == Purpose::NewKernel && has_work && !gate.is_forced {
        return Err(Error::NotOurs {
            path: path.into(),
            cause: "it may hold your work".into(),
        });
    }
    Ok(())
}
