//! Image files, recognised by their content. A file per format turns bytes into a [`Container`].

mod gif;
mod hsd;
mod netcdf;
mod npy;
mod options;
mod picture;
mod raw;
mod samples;
mod sequence;
pub mod table;
mod tiff;

pub use options::ReadOptions;
pub use samples::SampleType;
pub use sequence::Sequence;

use crate::error::{Error, Result};
use crate::frame::Metadata;
use jiff::Timestamp;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// Of a file, or of what a compressed one unpacks to.
const MAX_FILE_BYTES: u64 = 4 << 30;

struct Image {
    width: usize,
    height: usize,
    values: Vec<f32>,
    metadata: Metadata,
}

type Decode = Box<dyn Fn(usize) -> Result<Image, Fault> + Send + Sync>;

/// An opened file: its images are listed, but not yet decoded.
struct Container {
    /// One for each image of the file's sequence.
    times: Vec<Option<Timestamp>>,
    decode: Decode,
    /// Set if the file is one strip of a scan.
    segment: Option<hsd::Segment>,
}

impl Container {
    fn new(
        times: Vec<Option<Timestamp>>,
        decode: impl Fn(usize) -> Result<Image, Fault> + Send + Sync + 'static,
    ) -> Self {
        Self { times, decode: Box::new(decode), segment: None }
    }
}

/// What is wrong with a file, before its name is attached.
enum Fault {
    Bad(String),
    /// The user has to pick one of these images.
    Choose(String, Vec<String>),
}

impl<Cause: std::fmt::Display> From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self::Bad(cause.to_string())
    }
}

impl Fault {
    /// Picks the wanted name, else the obvious one, else asks.
    fn choose(names: &[String], wanted: Option<&str>, obvious: Option<&String>) -> Result<String, Self> {
        let listed = |why: String| Self::Choose(why, names.to_vec());
        match (wanted, obvious, names) {
            (_, _, []) => Err("it holds no two-dimensional array of numbers".into()),
            (Some(wanted), ..) => {
                let wanted = wanted.trim_start_matches('/');
                let by_last_part =
                    names.iter().filter(|name| name.rsplit('/').next() == Some(wanted)).collect::<Vec<_>>();
                let found =
                    names.iter().find(|name| *name == wanted).or((by_last_part.len() == 1).then(|| by_last_part[0]));
                found.cloned().ok_or_else(|| listed(format!("it has no image named \"{wanted}\"")))
            }
            (None, Some(name), _) | (None, None, [name]) => Ok(name.clone()),
            (None, None, _) => Err(listed("it holds several images".into())),
        }
    }
}

/// Names the file in any failure, a decoder's panic included.
fn guarded<T>(path: &Path, work: impl FnOnce() -> Result<T, Fault>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it is damaged: its decoder gave up".into())) {
        Ok(value) => Ok(value),
        Err(Fault::Bad(cause)) => Err(Error::file(path, cause)),
        Err(Fault::Choose(cause, choices)) => Err(Error::Choice { path: path.to_owned(), cause, choices }),
    }
}

fn read_limited(source: impl Read, expected_bytes: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::with_capacity(expected_bytes);
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check_length(bytes.len() as u64).map(|()| bytes)
}

fn check_length(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_FILE_BYTES {
        Err(format!("it is past the limit of {} GiB", MAX_FILE_BYTES >> 30).into())
    } else {
        Ok(())
    }
}

/// Returns the file's container and hash.
fn open(path: &Path, options: &ReadOptions) -> Result<(Container, blake3::Hash)> {
    guarded(path, || {
        let file = std::fs::File::open(path)?;
        let length = file.metadata()?.len();
        check_length(length)?;
        let bytes = read_limited(file, length as usize)?;
        let hash = blake3::hash(&bytes);
        let cut_short = |fault| match fault {
            Fault::Bad(cause) => Fault::Bad(format!("it cannot be unpacked, and may be truncated ({cause})")),
            other => other,
        };
        let bytes = match bytes[..] {
            [0x1f, 0x8b, 8, ..] => read_limited(flate2::read::MultiGzDecoder::new(&bytes[..]), 0).map_err(cut_short)?,
            [b'B', b'Z', b'h', ..] => {
                read_limited(bzip2::read::MultiBzDecoder::new(&bytes[..]), 0).map_err(cut_short)?
            }
            _ => bytes,
        };
        Ok((recognise(bytes, options.clone())?, hash))
    })
}

fn recognise(bytes: Vec<u8>, options: ReadOptions) -> Result<Container, Fault> {
    match bytes[..] {
        [] => Err("the file is empty".into()),
        _ if options.raw_shape.is_some() => raw::open(bytes, options),
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => netcdf::open(bytes, options),
        _ if netcdf::is_hdf5(&bytes) => netcdf::open(bytes, options),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::open(bytes, options),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => npy::open(bytes),
        [b'G', b'I', b'F', b'8', ..] => gif::open(bytes),
        [1, 0x1a, 1, ..] => hsd::open(bytes),
        _ => match image::guess_format(&bytes) {
            Ok(format) => Ok(picture::open(bytes, format)),
            Err(_) => Err(Fault::Bad(format!("{UNRECOGNISED} For a raw array, give its shape with --raw-shape"))),
        },
    }
}

pub const UNRECOGNISED: &str = "it is not PNG, JPEG, BMP, PGM, GIF, TIFF, .npy, NetCDF, HDF5 or Himawari HSD.";
