//! Rewrites, in memory, the TIFF pages that the decoder refuses or alters.
//!
//! A palette page, or one with white at zero, becomes a plain grey one of its stored values.
//! Zstandard chunks are unpacked here, since the decoder's
//! own support needs a C library; they are then stored in Deflate's no-compression form, which keeps
//! any predictor in force.

use super::{Decoder, explain};
use crate::formats::images::Fault;
use crate::formats::images::bytes::{check_length, read_limited};
use std::io::Write;
use tiff::tags::Tag;

const PALETTE: u32 = 3;
const WHITE_IS_ZERO: u32 = 0;
const BLACK_IS_ZERO: u64 = 1;
const ZSTANDARD: u32 = 50_000;
const LZW: u32 = 5;
const DEFLATE: u64 = 8;

/// It packs its bits the other way round, which shows in the clear code that starts a strip.
pub(super) fn is_old_lzw(bytes: &[u8], decoder: &mut Decoder) -> bool {
    let first_strip = decoder
        .get_tag_u64_vec(Tag::StripOffsets)
        .ok()
        .and_then(|starts| bytes.get(*starts.first()? as usize..));
    decoder.get_tag_u32(Tag::Compression).is_ok_and(|kind| kind == LZW)
        && matches!(first_strip, Some([0, second, ..]) if second & 1 == 1)
}

pub(super) fn for_decoder(bytes: &[u8], decoder: &mut Decoder) -> Result<Option<Vec<u8>>, Fault> {
    let needs_grey = decoder
        .get_tag_u32(Tag::PhotometricInterpretation)
        .is_ok_and(|kind| kind == PALETTE || kind == WHITE_IS_ZERO);
    let is_zstandard = decoder
        .get_tag_u32(Tag::Compression)
        .is_ok_and(|kind| kind == ZSTANDARD);
    if !needs_grey && !is_zstandard {
        return Ok(None);
    }
    let directory = decoder.ifd_pointer().ok_or("the TIFF has no directory")?.0 as usize;
    let word = if bytes[2..4].contains(&43) { 8 } else { 4 };
    let mut file = File {
        bytes: bytes.to_vec(),
        is_big_endian: bytes[0] == b'M',
        word,
        directory,
    };
    if needs_grey {
        file.set(Tag::PhotometricInterpretation, &[BLACK_IS_ZERO])?;
    }
    if is_zstandard {
        let is_tiled = decoder.get_tag(Tag::TileOffsets).is_ok();
        let tags = if is_tiled {
            [Tag::TileOffsets, Tag::TileByteCounts]
        } else {
            [Tag::StripOffsets, Tag::StripByteCounts]
        };
        let (mut starts, mut lengths) = (
            decoder.get_tag_u64_vec(tags[0]).map_err(explain)?,
            decoder.get_tag_u64_vec(tags[1]).map_err(explain)?,
        );
        for (start, length) in starts.iter_mut().zip(&mut lengths) {
            let packed = bytes
                .get(*start as usize..)
                .and_then(|rest| rest.get(..*length as usize))
                .ok_or("the TIFF is truncated")?;
            let plain = read_limited(ruzstd::decoding::StreamingDecoder::new(packed)?, 0)?;
            *start = file.bytes.len() as u64;
            let mut encoder = flate2::write::ZlibEncoder::new(&mut file.bytes, flate2::Compression::none());
            encoder.write_all(&plain)?;
            *length = encoder.finish()?.len() as u64 - *start;
            check_length(*start + *length)?;
        }
        file.set(tags[0], &starts)?;
        file.set(tags[1], &lengths)?;
        file.set(Tag::Compression, &[DEFLATE])?;
    }
    Ok(Some(file.bytes))
}

struct File {
    bytes: Vec<u8>,
    is_big_endian: bool,
    /// Bytes in an offset: 8 in a BigTIFF.
    word: usize,
    directory: usize,
}

impl File {
    fn encode(&self, value: u64, bytes: usize) -> Vec<u8> {
        if self.is_big_endian {
            value.to_be_bytes()[8 - bytes..].to_vec()
        } else {
            value.to_le_bytes()[..bytes].to_vec()
        }
    }

    /// Gives a tag that the directory already has new values, each a word long.
    fn set(&mut self, tag: Tag, values: &[u64]) -> Result<(), Fault> {
        let (first_entry, entry_bytes) = (self.directory + if self.word == 8 { 8 } else { 2 }, 4 + 2 * self.word);
        let wanted = self.encode(tag.to_u16().into(), 2);
        let nth = self.bytes[first_entry..]
            .chunks_exact(entry_bytes)
            .position(|entry| entry.starts_with(&wanted));
        let start = first_entry + nth.ok_or("the TIFF's directory is damaged")? * entry_bytes;
        let value = if let [only] = values {
            *only
        } else {
            self.bytes.len() as u64
        };
        let type_code = if self.word == 8 { 16 } else { 4 };
        let entry = [
            wanted,
            self.encode(type_code, 2),
            self.encode(values.len() as u64, self.word),
            self.encode(value, self.word),
        ];
        self.bytes[start..][..entry_bytes].copy_from_slice(&entry.concat());
        let array: Vec<u8> = values.iter().flat_map(|&value| self.encode(value, self.word)).collect();
        self.bytes.extend(array);
        Ok(())
    }
}
