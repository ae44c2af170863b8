//! Writes an emitted program into a folder, without losing what a user has written there.

use super::File;
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::export::{Gate, Kind};
use std::path::Path;

/// The hash of every file as it was written, a line each.
const RECORD: &str = ".emitted";

/// A file that is not as this program wrote it is replaced only if the gate is forced. Nothing is written unless all can be.
pub fn save(files: &[File], folder: &Path, mut gate: Gate) -> Result<()> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::file(folder, format!("the folder could not be made: {cause}")))?;
    let paths: Vec<_> = files.iter().map(|file| folder.join(&file.name)).collect();
    let (record, is_forced) = (folder.join(RECORD), std::mem::replace(&mut gate.is_forced, true));
    gate.admit(paths.iter().chain([&record]).map(|path| (Kind::Source, path.as_path())))?;

    // With no record, every file is taken for the user's.
    let mut hashes = std::fs::read_to_string(&record).unwrap_or_default();
    let is_ours = |path: &Path| {
        std::fs::read(path).is_ok_and(|bytes| bytes.is_empty() || hashes.contains(&*blake3::hash(&bytes).to_hex()))
    };
    if let Some(path) = paths.iter().find(|path| !is_forced && path.exists() && !is_ours(path)) {
        let cause = "it has been edited, or this program did not write it".into();
        return Err(Error::NotOurs {
            path: path.clone(),
            cause,
        });
    }
    hashes.extend(files.iter().map(|file| format!("{}\n", blake3::hash(&file.contents))));
    atomic::write(&record, |out| out.write_all(hashes.as_bytes()))?;
    for (file, path) in files.iter().zip(&paths) {
        atomic::write(path, |out| out.write_all(&file.contents))?;
    }
    Ok(())
}
