//! Hands a file's bytes to the TIFF library.

use super::explain;
use crate::formats::images::bytes::Shared;
use crate::formats::images::{Bytes, Fault};
use std::sync::Arc;
use tiff_reader::source::TiffSource;
use tiff_reader::{Ifd, OpenOptions, ParseBudgets, TiffError, TiffFile};

const MAX_DIRECTORIES: usize = 100_000;
const SAMPLE_FORMAT: u16 = 339;
const FLOAT: u8 = 3;
const UNSIGNED: u8 = 1;

struct InMemory(Shared);

impl TiffSource for InMemory {
    fn len(&self) -> u64 {
        self.0.as_ref().len() as u64
    }

    fn read_exact_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, TiffError> {
        let wanted = self.0.as_ref().get(offset as usize..).and_then(|rest| rest.get(..len));
        Ok(wanted
            .ok_or(TiffError::Other(format!(
                "it ends before byte {}",
                offset.saturating_add(len as u64)
            )))?
            .into())
    }

    fn as_slice(&self) -> Option<&[u8]> {
        Some(self.0.as_ref())
    }
}

fn options() -> OpenOptions {
    OpenOptions {
        // No block is read twice.
        block_cache_bytes: 0,
        parse_budgets: ParseBudgets {
            max_ifds: MAX_DIRECTORIES,
            ..ParseBudgets::default()
        },
        // An image's size is checked before it is decoded.
        decode_output_bytes: usize::MAX,
        ..OpenOptions::default()
    }
}

pub fn open(bytes: &Bytes) -> Result<TiffFile, Fault> {
    let file = match bytes.plain_file() {
        Some(path) => TiffFile::open_with_options(path, options()),
        None => TiffFile::from_source_with_options(Arc::new(InMemory(bytes.whole()?)), options()),
    };
    Ok(file.map_err(explain)?)
}

/// A copy in which a page of 16-bit floats, which the library refuses, claims to hold whole numbers.
pub fn with_halves_as_bits(file: &TiffFile, page: &Ifd) -> Result<(TiffFile, Ifd), Fault> {
    let mut bytes = file
        .source()
        .read_exact_at(0, file.source().len() as usize)
        .map_err(explain)?;
    let (count_bytes, word) = if file.is_bigtiff() { (8, 8) } else { (2, 4) };
    let tag = if bytes[0] == b'M' {
        SAMPLE_FORMAT.to_be_bytes()
    } else {
        SAMPLE_FORMAT.to_le_bytes()
    };
    let mut entries = bytes[page.offset() as usize + count_bytes..].chunks_exact_mut(4 + 2 * word);
    let entry = entries
        .find(|entry| entry.starts_with(&tag))
        .filter(|_| usize::from(page.samples_per_pixel()) <= word / 2);
    let formats = &mut entry.ok_or("a TIFF of many bands of 16-bit floats is not supported")?[4 + word..];
    formats
        .iter_mut()
        .filter(|byte| **byte == FLOAT)
        .for_each(|byte| *byte = UNSIGNED);
    let copy = TiffFile::from_bytes_with_options(bytes, options()).map_err(explain)?;
    let page = copy.read_ifd_at_offset(page.offset()).map_err(explain)?;
    Ok((copy, page))
}
