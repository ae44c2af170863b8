//! The HDF5 compressions that the NetCDF library leaves to its caller.

use hdf5_reader::FilterRegistry;
use std::io::{self, Read};

const BZIP2: u16 = 307;
const ZSTANDARD: u16 = 32_015;
/// Past any real chunk.
const MAX_CHUNK_BYTES: u64 = 1 << 30;

pub fn registry() -> FilterRegistry {
    let mut registry = FilterRegistry::new();
    registry.register(
        BZIP2,
        Box::new(|_, packed, _| Ok(unpacked(bzip2::read::BzDecoder::new(packed))?)),
    );
    registry.register(
        ZSTANDARD,
        Box::new(|_, packed, _| {
            Ok(unpacked(
                ruzstd::decoding::StreamingDecoder::new(packed).map_err(io::Error::other)?,
            )?)
        }),
    );
    registry
}

fn unpacked(decoder: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decoder.take(MAX_CHUNK_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}
