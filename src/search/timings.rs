//! Where the time of an engine's work went. The field names are those of a result's `timings`.

use crate::base::clock::{Clock, milliseconds_since};
use crate::gpu::Spent;
use serde::Serialize;
use std::time::Instant;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KernelTime {
    pub name: &'static str,
    pub ms: f64,
}

/// Which total a kernel's time counts towards.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Account {
    Search,
    Refine,
    Other,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Timings {
    /// From frames in the engine's memory to peaks, gaps between kernels included.
    pub search_ms: f64,
    /// Refinement and retries, which come after the peaks.
    pub refine_ms: f64,
    /// The kernels of any later stage.
    pub other_ms: f64,
    pub clock: Clock,
    pub kernels: Vec<KernelTime>,
    pub compile_ms: f64,
    /// What the host makes once for each frame, such as its halves.
    pub prepare_ms: f64,
    pub upload_ms: f64,
    /// The rest of the round trips: launching, copying back and unpacking.
    pub readback_ms: f64,
    /// Legs scored again in float64 because float32 could not vouch for them.
    pub rechecked: usize,
}

impl Timings {
    fn total_of(&mut self, account: Account) -> &mut f64 {
        match account {
            Account::Search => &mut self.search_ms,
            Account::Refine => &mut self.refine_ms,
            Account::Other => &mut self.other_ms,
        }
    }

    fn add_kernel(&mut self, name: &'static str, ms: f64) {
        match self.kernels.iter_mut().find(|kernel| kernel.name == name) {
            Some(kernel) => kernel.ms += ms,
            None => self.kernels.push(KernelTime { name, ms }),
        }
    }

    /// Counts work on the host as a kernel.
    pub fn add_host(&mut self, account: Account, name: &'static str, ms: f64) {
        self.add_kernel(name, ms);
        *self.total_of(account) += ms;
    }

    pub fn add_host_search(&mut self, name: &'static str, started: Instant) {
        self.add_host(Account::Search, name, milliseconds_since(started));
    }

    pub fn add_gpu(&mut self, account: Account, spent: &Spent) {
        spent.kernels.iter().for_each(|&(name, ms)| self.add_kernel(name, ms));
        *self.total_of(account) += spent.running_ms;
        self.clock = spent.clock;
        self.compile_ms += spent.compile_ms;
        self.upload_ms += spent.upload_ms;
        self.readback_ms += spent.transfer_ms;
    }

    pub fn add(&mut self, other: &Self) {
        other
            .kernels
            .iter()
            .for_each(|kernel| self.add_kernel(kernel.name, kernel.ms));
        if other.clock == Clock::GpuTimestamps {
            self.clock = other.clock;
        }
        self.search_ms += other.search_ms;
        self.refine_ms += other.refine_ms;
        self.other_ms += other.other_ms;
        self.compile_ms += other.compile_ms;
        self.prepare_ms += other.prepare_ms;
        self.upload_ms += other.upload_ms;
        self.readback_ms += other.readback_ms;
        self.rechecked += other.rechecked;
    }

    pub fn kernels_ms(&self) -> f64 {
        self.search_ms + self.refine_ms + self.other_ms
    }

    /// Everything that is counted here.
    pub fn total_ms(&self) -> f64 {
        self.kernels_ms() + self.compile_ms + self.prepare_ms + self.upload_ms + self.readback_ms
    }
}
