//! Image files, recognised by their content. Each format is one file here, and one row of [`FORMATS`].

mod background;
mod bytes;
mod container;
mod dated_names;
mod entry;
mod fault;
mod files;
mod gif;
mod hsd;
mod listing;
pub mod memory;
mod names;
pub(super) mod netcdf;
mod npy;
mod order;
mod palette;
mod picture;
mod plausible;
mod raw;
mod readings;
mod samples;
mod sequence;
mod sidecars;
mod tiff;
mod time;
mod time_scale;

pub use entry::Entry;
pub use listing::{files_among, references_in, sort_by_name, stamp};
pub use names::DATE_DIGITS;
pub use samples::SampleType;
pub use sequence::Sequence;
pub use time::{is_utc, with_full_year as parse_time};

use crate::image::reading::ReadOptions;
pub(super) use bytes::Bytes;
use container::{Container, Image};
pub(super) use fault::{Fault, guarded};

struct Format {
    /// For the message about a file that is none of them.
    names: &'static str,
    /// Whether a file that begins with these bytes is of this format.
    sniff: fn(&[u8]) -> bool,
    /// Lists the file's images, reading as little as it can. Pixels wait for the container's `decode`.
    open: fn(Bytes, ReadOptions) -> Result<Container, Fault>,
}

/// The first that recognises a file opens it.
const FORMATS: &[Format] = &[
    Format {
        names: "NetCDF, HDF5",
        sniff: netcdf::sniff,
        open: netcdf::open,
    },
    Format {
        names: "TIFF",
        sniff: tiff::sniff,
        open: tiff::open,
    },
    Format {
        names: ".npy",
        sniff: npy::sniff,
        open: npy::open,
    },
    Format {
        names: "GIF",
        sniff: gif::sniff,
        open: gif::open,
    },
    Format {
        names: "Himawari HSD",
        sniff: hsd::sniff,
        open: hsd::open,
    },
    Format {
        names: "PNG, JPEG, BMP, PGM",
        sniff: picture::sniff,
        open: picture::open,
    },
];

/// Whether a file that begins so is in a format that frames come in, or is packed and may be.
pub fn looks_like_image(head: &[u8]) -> bool {
    bytes::is_packed(head) || FORMATS.iter().any(|format| (format.sniff)(head))
}

type Opener = fn(Bytes, ReadOptions) -> Result<Container, Fault>;

fn opener(head: &[u8], options: &ReadOptions) -> Result<Opener, Fault> {
    if head.is_empty() {
        return Err("the file is empty".into());
    }
    // A raw array has nothing to be recognised by.
    if options.raw_shape.is_some() {
        return Ok(raw::open);
    }
    Ok(FORMATS
        .iter()
        .find(|format| (format.sniff)(head))
        .ok_or_else(unrecognised)?
        .open)
}

fn open(bytes: Bytes, options: &ReadOptions) -> Result<Container, Fault> {
    opener(bytes.head(), options)?(bytes, options.clone())
}

fn unrecognised() -> Fault {
    // The weakest signatures are tried last, and belong to the best-known formats.
    let names: Vec<&str> = FORMATS.iter().rev().map(|format| format.names).collect();
    let names = names.join(", ");
    let (most, last) = names.rsplit_once(", ").unwrap_or_default();
    Fault::Unrecognised {
        formats: format!("{most} or {last}"),
    }
}
