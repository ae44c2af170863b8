//! A file's bytes, unpacked if need be, and read only as far as a reader asks.

use super::Fault;
use crate::base::memory;
use crate::base::text::MIB;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Of a file, or of what a compressed one unpacks to.
const MAX_FILE_BYTES: u64 = 4 << 30;
/// Enough for every signature, the farthest of which follows a user block of 2048 bytes.
const HEAD_BYTES: u64 = 4096;

/// A packed file that unpacks to more is measured before any more of it is kept.
const UNMEASURED_BYTES: u64 = 256 * MIB;

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Bytes in memory, which clones share.
#[derive(Clone)]
pub struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Clone, Copy)]
enum Packing {
    Gzip,
    Bzip2,
}

impl Packing {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    fn unpack<'a>(self, packed: impl Read + 'a) -> Box<dyn Read + 'a> {
        match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(packed)),
        }
    }
}

pub fn is_packed(head: &[u8]) -> bool {
    Packing::of(head).is_some()
}

#[derive(Clone)]
enum Place {
    Memory(Shared),
    Plain { path: PathBuf, length: u64 },
    Packed { path: PathBuf, packing: Packing },
}

#[derive(Clone)]
pub struct Bytes {
    head: Vec<u8>,
    place: Place,
}

impl Bytes {
    pub fn in_memory(bytes: Vec<u8>) -> Self {
        Self {
            head: bytes[..bytes.len().min(HEAD_BYTES as usize)].into(),
            place: Place::Memory(Shared(bytes.into())),
        }
    }

    /// Reads only the head.
    pub fn lazy(path: &Path) -> Result<Self, Fault> {
        let (file, length) = open(path)?;
        let head = head_of(file)?;
        let Some(packing) = Packing::of(&head) else {
            return Ok(Self {
                head,
                place: Place::Plain {
                    path: path.into(),
                    length,
                },
            });
        };
        let head = head_of(packing.unpack(File::open(path)?)).map_err(cut_short)?;
        Ok(Self {
            head,
            place: Place::Packed {
                path: path.into(),
                packing,
            },
        })
    }

    /// Reads everything, and also gives the hash of the file as it is stored. `vet` may refuse it by its head first.
    pub fn load(path: &Path, vet: impl Fn(&[u8]) -> Result<(), Fault>) -> Result<(Self, blake3::Hash), Fault> {
        let (mut file, length) = open(path)?;
        let head = head_of(&mut file)?;
        if !is_packed(&head) {
            vet(&head)?;
        }
        let stored = read_limited(head.as_slice().chain(file), length)?;
        let hash = blake3::hash(&stored);
        let bytes = match Packing::of(&stored) {
            Some(packing) => {
                vet(&head_of(packing.unpack(&stored[..])).map_err(cut_short)?)?;
                unpack_all(|| Ok(packing.unpack(&stored[..])))?
            }
            None => stored,
        };
        Ok((Self::in_memory(bytes), hash))
    }

    /// The first few thousand.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// Unknown for a packed file that has not been loaded.
    pub fn length(&self) -> Option<u64> {
        match &self.place {
            Place::Memory(bytes) => Some(bytes.as_ref().len() as u64),
            Place::Plain { length, .. } => Some(*length),
            Place::Packed { .. } => None,
        }
    }

    /// The file, if any part of it can be read without the rest.
    pub fn plain_file(&self) -> Option<&Path> {
        match &self.place {
            Place::Plain { path, .. } => Some(path),
            _ => None,
        }
    }

    /// From the start onwards.
    pub fn stream(&self) -> Result<Box<dyn Read>, Fault> {
        Ok(match &self.place {
            Place::Packed { path, packing } => packing.unpack(File::open(path)?),
            _ => self.seekable()?,
        })
    }

    /// In any order, for which a packed file has to be unpacked whole.
    pub fn seekable(&self) -> Result<Box<dyn ReadSeek>, Fault> {
        Ok(match self.plain_file() {
            Some(path) => Box::new(BufReader::new(File::open(path)?)),
            None => Box::new(Cursor::new(self.whole()?)),
        })
    }

    pub fn whole(&self) -> Result<Shared, Fault> {
        let bytes = match &self.place {
            Place::Memory(bytes) => return Ok(bytes.clone()),
            Place::Plain { path, length } => read_limited(File::open(path)?, *length)?,
            Place::Packed { path, packing } => unpack_all(|| Ok(packing.unpack(File::open(path)?)))?,
        };
        Ok(Shared(bytes.into()))
    }
}

/// The hash that [`Bytes::load`] gives, without keeping the file in memory.
pub fn hash(path: &Path) -> Result<blake3::Hash, Fault> {
    Ok(blake3::Hasher::new().update_reader(open(path)?.0)?.finalize())
}

fn open(path: &Path) -> Result<(File, u64), Fault> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    check_length(length)?;
    Ok((file, length))
}

fn head_of(source: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    source.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

fn cut_short(cause: io::Error) -> String {
    format!("it cannot be unpacked, and may be truncated ({cause})")
}

/// `start` begins the unpacking afresh.
fn unpack_all<'a>(start: impl Fn() -> io::Result<Box<dyn Read + 'a>>) -> Result<Vec<u8>, Fault> {
    let (mut source, mut bytes) = (start()?, Vec::new());
    source
        .by_ref()
        .take(UNMEASURED_BYTES)
        .read_to_end(&mut bytes)
        .map_err(cut_short)?;
    let rest = io::copy(&mut source.take(MAX_FILE_BYTES + 1 - UNMEASURED_BYTES), &mut io::sink()).map_err(cut_short)?;
    if rest == 0 {
        return Ok(bytes);
    }
    drop(bytes);
    check_length(UNMEASURED_BYTES + rest)?;
    read_limited(start()?, UNMEASURED_BYTES + rest)
}

fn read_limited(source: impl Read, expected_bytes: u64) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    memory::claim(expected_bytes, "reading it").map(|_room| bytes.try_reserve_exact(expected_bytes as usize))??;
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check_length(bytes.len() as u64).map(|()| bytes)
}

fn check_length(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!("it is past the limit of {} GiB", MAX_FILE_BYTES >> 30).into());
    }
    Ok(())
}
