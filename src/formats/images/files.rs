//! Opens a sequence's files: lightly to list them, and whole to decode them, without reading one twice for nothing.

use super::fault::guarded;
use super::{Bytes, Container, ReadOptions, bytes};
use crate::base::error::Result;
use crate::base::lock;
use crate::base::text::MIB;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

/// Larger files are neither read early nor decoded side by side, which would double the memory needed.
const LARGE_FILE_BYTES: u64 = 64 * MIB;

/// A file in memory, and its hash.
type Loaded = (Arc<Container>, blake3::Hash);

pub struct Files {
    options: ReadOptions,
    /// Read while they were listed, and not yet decoded.
    waiting: Mutex<HashMap<PathBuf, Loaded>>,
    /// The last file of several images to be decoded, since the next image is probably in it too.
    current: Mutex<Option<(PathBuf, Loaded)>>,
    /// Threads that want the same file's hash wait for the one that reads it.
    hashes: Mutex<HashMap<PathBuf, Arc<OnceLock<Result<blake3::Hash>>>>>,
}

pub fn is_large(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > LARGE_FILE_BYTES)
}

impl Files {
    pub fn new(options: ReadOptions) -> Self {
        Self {
            options,
            waiting: Mutex::default(),
            current: Mutex::default(),
            hashes: Mutex::default(),
        }
    }

    /// Reads only the header, unless the pixels are about to be wanted or the file is a pipe, which is read once.
    pub fn list(&self, path: &Path, is_needed_now: bool) -> Result<Arc<Container>> {
        if path.is_file() && (!is_needed_now || is_large(path)) {
            return guarded(path, || super::open(Bytes::lazy(path)?, &self.options)).map(Arc::new);
        }
        let loaded = self.load(path)?;
        lock(&self.waiting).insert(path.into(), loaded.clone());
        Ok(loaded.0)
    }

    pub fn for_decoding(&self, path: &Path) -> Result<Loaded> {
        let current = lock(&self.current).clone().filter(|(current, _)| current == path);
        if let Some((_, loaded)) = current {
            return Ok(loaded);
        }
        let waiting = lock(&self.waiting).get(path).cloned();
        let loaded = waiting.map_or_else(|| self.load(path), Ok)?;
        if loaded.0.times.len() > 1 {
            *lock(&self.current) = Some((path.into(), loaded.clone()));
        } else {
            lock(&self.waiting).remove(path);
        }
        Ok(loaded)
    }

    pub fn hash(&self, path: &Path) -> Result<blake3::Hash> {
        let slot = lock(&self.hashes).entry(path.into()).or_default().clone();
        slot.get_or_init(|| guarded(path, || bytes::hash(path))).clone()
    }

    fn load(&self, path: &Path) -> Result<Loaded> {
        let (bytes, hash) = guarded(path, || {
            Bytes::load(path, |head| super::opener(head, &self.options).map(drop))
        })?;
        lock(&self.hashes).insert(path.into(), Arc::new(Ok(hash).into()));
        Ok((guarded(path, || super::open(bytes, &self.options))?.into(), hash))
    }
}
