//! Where the time of one search went.

use crate::base::clock::{Clock, milliseconds_since};
use serde::Serialize;
use std::time::Instant;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KernelTime {
    pub name: &'static str,
    pub ms: f64,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct SearchTimings {
    /// From frames in the engine's memory to peaks, gaps between kernels included.
    pub search_ms: f64,
    /// Refinement and retries, which come after the peaks.
    pub refine_ms: f64,
    pub clock: Clock,
    pub kernels: Vec<KernelTime>,
    pub compile_ms: f64,
    /// Halved frames and splines, which are made on the host once for each frame.
    pub prepare_ms: f64,
    pub upload_ms: f64,
    /// The rest of the round trip: launching, copying back and unpacking.
    pub readback_ms: f64,
    /// Legs scored again in float64 because float32 could not vouch for them.
    pub rechecked: usize,
}

impl SearchTimings {
    pub fn add_kernel(&mut self, name: &'static str, ms: f64) {
        match self.kernels.iter_mut().find(|kernel| kernel.name == name) {
            Some(kernel) => kernel.ms += ms,
            None => self.kernels.push(KernelTime { name, ms }),
        }
    }

    /// Adds another search's times, under `label` or under its kernels' own names.
    pub fn add(&mut self, other: &Self, label: Option<&'static str>) {
        match label {
            Some(label) => self.add_kernel(label, other.search_ms),
            None => other.kernels.iter().for_each(|kernel| self.add_kernel(kernel.name, kernel.ms)),
        }
        self.clock = other.clock;
        self.search_ms += other.search_ms;
        self.compile_ms += other.compile_ms;
        self.upload_ms += other.upload_ms;
        self.readback_ms += other.readback_ms;
        self.rechecked += other.rechecked;
    }

    /// Counts work on the host, from `started` until now, as part of the search.
    pub fn add_host_work(&mut self, name: &'static str, started: Instant) {
        let ms = milliseconds_since(started);
        self.add_kernel(name, ms);
        self.search_ms += ms;
    }
}
