//! Puts the window's outputs through the same gate as the command line's.

use super::Session;
use super::commands::Purpose;
use crate::base::error::Result;
use crate::export::{Gate, Kind};
use std::path::{Path, PathBuf};

impl Purpose {
    /// `None` if it reads.
    fn output(self) -> Option<Kind> {
        match self {
            Self::Export(format) => Some(Kind::Data(format)),
            Self::SavePreset | Self::SaveBenchmark => Some(Kind::JSON),
            Self::Figure | Self::Screenshot => Some(Kind::Png),
            Self::Animation => Some(Kind::Gif),
            Self::Frames
            | Self::Folder
            | Self::LoadPreset
            | Self::LoadBenchmark
            | Self::Profile
            | Self::Mask
            | Self::ReferenceWinds => None,
        }
    }
}

/// `tables` are the other files that have been loaded.
pub fn admit(session: &Session, tables: &[PathBuf], purpose: Purpose, path: &Path, is_forced: bool) -> Result<()> {
    let Some(kind) = purpose.output() else { return Ok(()) };
    let sequence = session.loaded.as_ref().and_then(|loaded| loaded.sequence.as_ref());
    let listed = sequence
        .iter()
        .flat_map(|(sequence, _)| &sequence.entries)
        .flat_map(|entry| &entry.paths);
    let gate = session.scene().map_or_else(Gate::default, Gate::of_scene);
    let mut gate = gate.guarding(listed.chain(tables).chain(&session.settings.stages.screen.mask));
    gate.is_forced = is_forced;
    gate.admit([(kind, path)])
}
