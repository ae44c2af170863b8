//! The one gate that every output passes before any work starts, so that no file is lost and no work is wasted.

use super::Format;
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::formats::{images, ours};
use crate::image::scene::Scene;
use file_id::{FileId, get_file_id};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Extensions that promise a format, by the format's name. Any other promises nothing.
const EXTENSIONS: [(&str, &[&str]); 24] = [
    ("VTK", &["vtk"]),
    ("Middlebury flow", &["flo"]),
    ("source code", &["wgsl", "f90", "cu", "c", "h"]),
    ("JSON", &["json"]),
    ("GeoJSON", &["geojson"]),
    ("CSV", &["csv"]),
    ("NetCDF", &["nc", "nc3", "nc4", "cdf", "netcdf"]),
    ("PNG", &["png"]),
    ("GIF", &["gif"]),
    ("JPEG", &["jpg", "jpeg", "jp2"]),
    ("TIFF", &["tif", "tiff", "gtiff"]),
    (
        "another kind of picture",
        &["bmp", "pgm", "ppm", "pnm", "pbm", "webp", "avif", "heic"],
    ),
    ("PDF", &["pdf"]),
    ("SVG", &["svg"]),
    ("PostScript", &["ps", "eps"]),
    ("HDF", &["h5", "hdf", "hdf5", "he5", "mat"]),
    ("a NumPy array", &["npy", "npz"]),
    ("GRIB", &["grib", "grib1", "grib2", "grb", "grb2"]),
    ("BUFR", &["bufr"]),
    ("a packed file", &["gz", "bz2", "xz", "zst", "zip", "tar"]),
    ("another kind of table", &["tsv", "xls", "xlsx", "ods", "parquet"]),
    ("markup", &["xml", "html", "yaml", "yml", "toml"]),
    (
        "another kind of map",
        &[
            "vti", "vtu", "vtp", "shp", "gpkg", "kml", "kmz", "prj", "tfw", "pgw", "jgw", "wld",
        ],
    ),
    ("a film", &["mp4", "mov", "avi", "webm"]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Data(Format),
    Png,
    Svg,
    Pdf,
    Gif,
    Npy,
    Flo,
    /// A file of an emitted program, or a kernel.
    Source,
}

impl Kind {
    pub const JSON: Self = Self::Data(Format::Json);
    pub const NETCDF: Self = Self::Data(Format::Netcdf);
    pub const CSV: Self = Self::Data(Format::Csv);

    /// Which of those offered for `what` a file's extension asks for. Standard output takes the first.
    pub fn named_by(path: &Path, what: &str, offered: &[Self]) -> Result<Self> {
        let ending = |kind: &Self| {
            EXTENSIONS
                .iter()
                .find(|(name, _)| *name == kind.name())
                .map_or("", |(_, all)| all[0])
        };
        let is_asked = |kind: &&Self| {
            atomic::is_standard_output(path)
                || path
                    .extension()
                    .is_some_and(|own| own.eq_ignore_ascii_case(ending(kind)))
        };
        offered.iter().find(is_asked).copied().ok_or_else(|| {
            let endings: Vec<_> = offered.iter().map(|kind| format!(".{}", ending(kind))).collect();
            let (others, last) = endings.split_at(endings.len() - 1);
            Error::Settings(format!(
                "{}: {what}'s name ends in {} or {}",
                path.display(),
                others.join(", "),
                last[0]
            ))
        })
    }

    /// As in [`EXTENSIONS`].
    fn name(self) -> &'static str {
        match self {
            Self::Data(Format::Json) => "JSON",
            Self::Data(Format::Geojson) => "GeoJSON",
            Self::Data(Format::Csv) => "CSV",
            Self::Data(Format::Netcdf) => "NetCDF",
            Self::Data(Format::Bufr) => "BUFR",
            Self::Data(Format::Vtk) => "VTK",
            Self::Flo => "Middlebury flow",
            Self::Png => "PNG",
            Self::Svg => "SVG",
            Self::Pdf => "PDF",
            Self::Gif => "GIF",
            Self::Npy => "a NumPy array",
            Self::Source => "source code",
        }
    }
}

/// What makes two names one file.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Existing(FileId),
    New(PathBuf),
}

#[derive(Default)]
pub struct Gate {
    inputs: HashMap<FileId, PathBuf>,
    /// Whether a picture or an array that this program did not write may be replaced.
    pub is_forced: bool,
    /// Raw arrays have no signature, so then any file may be a frame.
    pub reads_raw: bool,
}

impl Gate {
    pub fn of_scene(scene: &Scene) -> Self {
        let gate = Self {
            reads_raw: scene.options.raw_shape.is_some(),
            ..Self::default()
        };
        gate.guarding(scene.frames.iter().flat_map(|frame| &frame.paths))
    }

    /// Adds files that the work reads.
    pub fn guarding(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let files = inputs.into_iter().filter(|path| path.as_ref().is_file());
        self.inputs
            .extend(files.filter_map(|path| Some((get_file_id(&path).ok()?, path.as_ref().to_owned()))));
        self
    }

    /// Refuses the first output that must not, or cannot, be written. It changes nothing.
    pub fn admit<'a>(&self, outputs: impl IntoIterator<Item = (Kind, &'a Path)>) -> Result<()> {
        let (mut taken, mut folders) = (HashMap::new(), HashSet::new());
        for (kind, path) in outputs {
            let is_stream = atomic::is_standard_output(path);
            let file = if is_stream { Path::new("/dev/stdout") } else { path };
            let identity =
                get_file_id(file).map_or_else(|_| Identity::New(atomic::destination(path)), Identity::Existing);
            if let Identity::Existing(id) = &identity
                && let Some(input) = self.inputs.get(id)
            {
                let alias = if input == path {
                    String::new()
                } else {
                    format!(" ({})", input.display())
                };
                return Err(Error::file(
                    path,
                    format!("it is one of the inputs{alias}, and will not be overwritten"),
                ));
            }
            if let Some(other) = taken.insert(identity, path).filter(|_| path != Path::new("/dev/null")) {
                let alias = if other == path {
                    String::new()
                } else {
                    format!(", which is also {}", other.display())
                };
                return Err(Error::Settings(format!(
                    "two outputs are both to be written to {}{alias}",
                    path.display()
                )));
            }
            if path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
                return Err(Error::file(path, "it could not be written: it names a folder"));
            }
            if is_stream || (path.exists() && !path.is_file()) {
                continue;
            }
            check_extension(kind, path)?;
            self.check_replaceable(path)?;
            let folder = atomic::folder_of(&atomic::destination(path)).to_owned();
            if folders.insert(folder.clone()) {
                check_folder(&folder).map_err(|why| Error::file(path, format!("it could not be written: {why}")))?;
            }
        }
        Ok(())
    }

    fn check_replaceable(&self, path: &Path) -> Result<()> {
        let Ok(existing) = path.metadata() else { return Ok(()) };
        if existing.permissions().readonly() || std::fs::File::options().append(true).open(path).is_err() {
            return Err(Error::file(path, "it is read-only, and will not be overwritten"));
        }
        let head = ours::head_of(path);
        let is_text = || {
            !head.contains(&0)
                && !String::from_utf8_lossy(&head)
                    .trim_end_matches('\u{fffd}')
                    .contains('\u{fffd}')
        };
        let may_be_frame = images::looks_like_image(&head)
            || (self.reads_raw && !is_text() && !head.starts_with(b"%PDF") && !ours::is_our_text(&head));
        if may_be_frame && !ours::is_our_image(&head) && !self.is_forced {
            let cause = "it is an image that this program did not write, and may be a frame".into();
            return Err(Error::NotOurs {
                path: path.into(),
                cause,
            });
        }
        Ok(())
    }
}

fn check_extension(kind: Kind, path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let promised = EXTENSIONS
        .iter()
        .find(|(_, endings)| endings.contains(&extension.as_str()));
    match promised.map(|promised| promised.0) {
        Some("JSON") if kind == Kind::Data(Format::Geojson) => Ok(()),
        Some(promised) if promised != kind.name() => Err(Error::Settings(format!(
            "{}: its extension, .{extension}, stands for {promised}, but the output is {}",
            path.display(),
            kind.name()
        ))),
        _ => Ok(()),
    }
}

/// The permissions are heeded even for a user whom they would not stop.
pub fn check_folder(folder: &Path) -> Result<(), String> {
    let name = folder.display();
    let about = folder
        .metadata()
        .map_err(|cause| format!("its folder {name}: {cause}"))?;
    if cfg!(unix) && about.permissions().readonly() {
        return Err(format!("the folder {name} is read-only"));
    }
    atomic::try_folder(folder).map_err(|cause| format!("no file can be made in the folder {name}: {cause}"))
}
