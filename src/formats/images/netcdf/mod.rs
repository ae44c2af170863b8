//! NetCDF, classic and 4, and plain HDF5. A file follows one of several conventions, each in its own file here.

mod abi;
mod cf;
mod coordinate;
mod dataset;
mod described;
mod filters;
mod fy4;
mod grid_mapping;
mod knmi;
mod layers;
mod map_positions;
mod odim;
mod packing;
mod per_pixel;
mod positions;
pub mod single_time;
pub mod times;

pub use coordinate::Coordinate;
pub use dataset::{Attributes, Dataset};
pub use described::Description;
pub use packing::readings;

use super::{Bytes, Container, Fault, ReadOptions};

/// Where HDF5's signature may be. It follows a user block in MATLAB's files.
const HDF5_STARTS: [usize; 4] = [0, 512, 1024, 2048];

pub fn sniff(head: &[u8]) -> bool {
    let is_hdf5_at = |start: usize| {
        head.get(start..)
            .is_some_and(|rest| rest.starts_with(b"\x89HDF\r\n\x1a\n"))
    };
    matches!(head, [b'C', b'D', b'F', 1 | 2 | 5, ..]) || HDF5_STARTS.into_iter().any(is_hdf5_at)
}

pub(super) fn open(bytes: Bytes, options: ReadOptions) -> Result<Container, Fault> {
    let dataset = Dataset::open(&bytes)?;
    if dataset.paths().iter().any(|path| path.contains(fy4::COUNTS)) {
        fy4::open(dataset, options)
    } else if odim::is_odim(&dataset) {
        odim::open(dataset, options)
    } else if knmi::is_knmi(&dataset) {
        knmi::open(dataset, options)
    } else {
        cf::open(dataset, options)
    }
}
