//! Which files of a folder are frames.

use super::{dated_names, names};
use crate::base::error::{Error, Result};
use crate::formats::ours;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Files that sit beside images in a folder, and are not frames.
#[rustfmt::skip]
const COMPANIONS: &[&str] = &[
    "json", "csv", "geojson", "tsv", "txt", "md", "xml", "html", "yaml", "yml", "toml", "log", "flo", "py", "sh", "pdf",
    "svg", "vtk", "bufr", "db", "ini", "idx", "md5", "sha256",
    // What maps keep beside an image.
    "tfw", "tifw", "pgw", "pngw", "jgw", "jpgw", "gfw", "bpw", "wld", "prj", "msk", "ovr", "hdr",
    // What is unfinished, or set aside.
    "part", "partial", "filepart", "crdownload", "download", "tmp", "temp", "swp", "lock", "bak", "stale",
];

pub fn sort_by_name(paths: &mut [PathBuf]) {
    paths.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    let names = Vec::from_iter(
        paths
            .iter()
            .map(|path| path.file_name().and_then(OsStr::to_str).unwrap_or_default()),
    );
    if let Some(dated) = dated_names::sortable(&names) {
        let name_of: HashMap<_, _> = paths.iter().cloned().zip(dated).collect();
        paths.sort_by(|a, b| natord::compare(&name_of[a], &name_of[b]));
    } else if let Some(values) = names::unsortable_values(&names) {
        let value_of: HashMap<_, _> = paths.iter().cloned().zip(values).collect();
        paths.sort_by(|a, b| value_of[a].total_cmp(&value_of[b]));
    }
}

fn is_our_output(path: &Path) -> bool {
    // A frame that is still being written is blank, as a result that was cut short may be.
    let head = ours::head_of(path);
    ours::is_our_image(&head) || (ours::is_our_text(&head) && ours::command_in(&head).is_some())
}

/// Those that may hold winds to compare with.
const TABLES: &[&str] = &["json", "geojson", "csv", "tsv", "txt"];

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.contains(&&*ending)
}

/// Without the hidden ones. A link that leads nowhere is listed, since it stands for a file that is absent.
fn all_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| Error::file(folder, cause))?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (path.is_file() || !path.exists()) && !name.starts_with('.') && !name.ends_with('~')
    });
    Ok(paths)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = all_in(folder)?;
    paths.retain(|path| !has_ending(path, COMPANIONS) && !is_our_output(path));
    if paths.is_empty() {
        return Err(Error::file(folder, "the folder holds no image files"));
    }
    sort_by_name(&mut paths);
    Ok(paths)
}

/// The files of a folder that may hold winds, or a model. Of a result in several formats, only the JSON is listed.
pub fn references_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let has_json_beside = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let json = path
            .with_file_name(name.replace(".winds.nc", ".nc"))
            .with_extension("json");
        json != path && json.is_file() && is_our_output(path)
    };
    let mut paths = all_in(folder)?;
    paths.retain(|path| (has_ending(path, TABLES) || !has_ending(path, COMPANIONS)) && !has_json_beside(path));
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
