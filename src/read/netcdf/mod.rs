//! NetCDF, classic and 4, and plain HDF5. A file follows one of several conventions, each in its own file here.

mod abi;
mod cf;
mod dataset;
mod fy4;
mod grid_mapping;
mod odim;
mod time;

use super::{Container, Fault, ReadOptions};
use dataset::{Attributes, Dataset};

/// The signature may follow a user block, as in MATLAB's files.
pub(super) fn is_hdf5(bytes: &[u8]) -> bool {
    [0, 512, 1024, 2048].iter().any(|&at| bytes.get(at..).is_some_and(|rest| rest.starts_with(b"\x89HDF\r\n\x1a\n")))
}

pub(super) fn open(bytes: Vec<u8>, options: ReadOptions) -> Result<Container, Fault> {
    let dataset = Dataset::open(bytes)?;
    if dataset.paths().iter().any(|path| path.contains(fy4::COUNTS)) {
        fy4::open(dataset, options)
    } else if dataset.root.text("Conventions").is_some_and(|name| name.starts_with("ODIM_H5")) {
        odim::open(dataset, options)
    } else {
        cf::open(dataset, options)
    }
}
