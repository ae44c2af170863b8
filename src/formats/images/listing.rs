//! Which files of a folder are frames.

use crate::base::error::{Error, Result};
use crate::formats::ours;
use std::path::{Path, PathBuf};

/// Files that sit beside images in a folder, and are not frames.
#[rustfmt::skip]
const COMPANIONS: &[&str] = &[
    "json", "csv", "geojson", "tsv", "txt", "md", "xml", "html", "yaml", "yml", "toml", "log", "flo", "py", "sh", "pdf",
    "svg", "vtk", "db", "ini", "idx", "md5", "sha256",
    // What maps keep beside an image.
    "tfw", "tifw", "pgw", "pngw", "jgw", "jpgw", "gfw", "bpw", "wld", "prj", "msk", "ovr", "hdr",
    // What is unfinished, or set aside.
    "part", "partial", "filepart", "crdownload", "download", "tmp", "temp", "swp", "lock", "bak", "stale",
];

pub fn sort_by_name(paths: &mut [PathBuf]) {
    paths.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
}

fn is_our_output(path: &Path) -> bool {
    ours::is_our_image(&ours::head_of(path))
}

/// A link that leads nowhere is listed, since it stands for a frame that is absent.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| Error::file(folder, cause))?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_companion = name
            .rsplit_once('.')
            .is_some_and(|(_, ending)| COMPANIONS.contains(&ending));
        let is_passed_over = name.starts_with('.') || name.ends_with('~') || is_companion;
        (path.is_file() || !path.exists()) && !is_passed_over && !is_our_output(path)
    });
    if paths.is_empty() {
        return Err(Error::file(folder, "the folder holds no image files"));
    }
    sort_by_name(&mut paths);
    Ok(paths)
}

/// The frames' files, in the order given. A pattern may have caught this program's own outputs, which are noted.
pub fn frames_among(inputs: &[impl AsRef<Path>], notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let (outputs, others): (Vec<&Path>, _) = inputs.iter().map(AsRef::as_ref).partition(|path| is_our_output(path));
    if others.is_empty() {
        return Ok(outputs.into_iter().map(PathBuf::from).collect());
    }
    notes.extend(passed_over(
        outputs.iter().map(|path| path.display()),
        "this program wrote it",
    ));
    let mut paths = Vec::new();
    for input in others {
        paths.extend(if input.is_dir() {
            files_in(input)?
        } else {
            vec![input.to_owned()]
        });
    }
    Ok(paths)
}

/// Every file that is named, or that is a frame in a folder that is.
pub fn files_among(inputs: &[PathBuf]) -> Vec<PathBuf> {
    let files = |input: &PathBuf| files_in(input).unwrap_or(vec![input.clone()]);
    inputs.iter().flat_map(files).collect()
}

pub fn passed_over(mut names: impl ExactSizeIterator<Item = impl std::fmt::Display>, why: &str) -> Option<String> {
    let first = names.next()?;
    let others = match names.len() {
        0 => String::new(),
        count => format!(", nor are {count} more like it"),
    };
    Some(format!("{first} is not taken for a frame, since {why}{others}"))
}

/// Changes when one of the files does. It is of their lengths and times, since a model is too large to hash often.
pub fn stamp(inputs: &[PathBuf]) -> Option<String> {
    let about = |path: &PathBuf| path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let all: Vec<_> = files_among(inputs).iter().map(about).collect();
    (!inputs.is_empty()).then(|| blake3::hash(format!("{all:?}").as_bytes()).to_string())
}
