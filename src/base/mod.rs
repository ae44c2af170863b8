//! What any part of the program may need, and which knows nothing of images or winds.

pub mod ahead;
pub mod atomic;
pub mod batch;
pub mod clock;
pub mod csv_table;
pub mod eight;
pub mod elementary;
pub mod error;
pub mod few;
pub mod hash;
pub mod json;
pub mod keys;
pub mod matrix;
pub mod maybe;
pub mod memory;
pub mod named;
pub mod plane;
pub mod progress;
pub mod quantity;
pub mod ranks;
pub mod real;
pub mod statistics;
pub mod storage;
pub mod text;
pub mod units;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// For data that stays usable even if a thread panicked while holding it, such as a cache.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
