//! The link between long work and whoever waits for it.

use crate::base::error::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

#[derive(Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    fraction_bits: Arc<AtomicU32>,
    /// Which of how many equal shares of the bar it moves, if not all of it.
    share: Option<[usize; 2]>,
    note: Mutex<String>,
    announcements: Mutex<Vec<String>>,
}

impl Progress {
    /// For one step of this work: it is cancelled with it, but does not move its bar.
    pub fn part(&self) -> Self {
        Self {
            cancelled: self.cancelled.clone(),
            ..Self::default()
        }
    }

    /// For the nth of some equal steps of this work: it is cancelled with it, and moves that share of its bar.
    pub fn share(&self, nth: usize, count: usize) -> Self {
        Self {
            fraction_bits: self.fraction_bits.clone(),
            share: Some([nth, count]),
            ..self.part()
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Called wherever the work can stop.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    pub fn advance(&self, done: usize, total: usize) -> Result<()> {
        let [nth, count] = self.share.unwrap_or([0, 1]).map(|number| number as f32);
        self.fraction_bits
            .store(((nth + done as f32 / total.max(1) as f32) / count).to_bits(), Relaxed);
        self.check()
    }

    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Relaxed))
    }

    pub fn say(&self, note: impl Into<String>) {
        if let Ok(mut current) = self.note.lock() {
            *current = note.into();
        }
    }

    /// Says something that belongs in a log too.
    pub fn announce(&self, note: String) {
        self.say(&note);
        if let Ok(mut announcements) = self.announcements.lock() {
            announcements.push(note);
        }
    }

    pub fn take_announcements(&self) -> Vec<String> {
        self.announcements
            .lock()
            .map(|mut announcements| std::mem::take(&mut *announcements))
            .unwrap_or_default()
    }

    pub fn note(&self) -> String {
        self.note.lock().map(|note| note.clone()).unwrap_or_default()
    }
}
