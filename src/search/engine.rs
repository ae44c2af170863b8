//! One face for the three engines, which adds up the time of all that it is asked.

use super::gpu::requests::{Compiling, GpuEngine, Request};
use super::gpu::{Schedule, UserKernel};
use super::{Matches, Search, Timings, cpu, masked, reference};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, Program};
use rayon::prelude::*;
use std::sync::Arc;
use std::time::Instant;

pub enum Backend<'a> {
    /// Plain float64, which defines every answer.
    Reference,
    Cpu,
    Gpu(&'a mut Gpu, Schedule),
}

type HostSearch = fn(&Search, &Progress) -> Result<(Matches, Timings)>;

pub struct Engine<'a> {
    pub backend: Backend<'a>,
    pub progress: &'a Progress,
    compiling: Compiling,
    pub timings: Timings,
    /// What would have been faster, had it been compiled.
    pub uncompiled: Vec<Program>,
    pub user_kernel: Option<Arc<UserKernel>>,
    /// The schedule of the user's own search, as it ran on a GPU.
    pub ran: Option<Schedule>,
}

impl<'a> Engine<'a> {
    pub fn new(backend: Backend<'a>, progress: &'a Progress, compiling: Compiling) -> Self {
        Self {
            backend,
            progress,
            compiling,
            timings: Timings::default(),
            uncompiled: Vec::new(),
            user_kernel: None,
            ran: None,
        }
    }

    pub fn search(&mut self, search: &Search) -> Result<Matches> {
        Ok(self.search_all(&[Request::whole(search, None)])?.remove(0))
    }

    /// The matches of every part of every request, in order.
    pub fn search_all(&mut self, requests: &[Request]) -> Result<Vec<Matches>> {
        let mut matches = self.search_whole_boxes(requests)?;
        let mut rest = &mut matches[..];
        for Request { parts, .. } in requests {
            let own = rest.split_off_mut(..parts.len()).unwrap_or_default();
            masked::rescore(&mut self.backend, parts, own, &mut self.timings, self.progress)?;
        }
        Ok(matches)
    }

    fn search_whole_boxes(&mut self, requests: &[Request]) -> Result<Vec<Matches>> {
        let on_host = match &mut self.backend {
            Backend::Reference => reference::run,
            Backend::Cpu => cpu::run,
            Backend::Gpu(device, schedule) => {
                let mut on_gpu = GpuEngine {
                    device,
                    schedule: *schedule,
                    user_kernel: self.user_kernel.as_ref(),
                    compiling: self.compiling,
                    progress: self.progress,
                    timings: &mut self.timings,
                    uncompiled: &mut self.uncompiled,
                    ran: &mut self.ran,
                };
                return on_gpu.search(requests);
            }
        };
        let mut matches = Vec::new();
        for request in requests {
            matches.extend(self.search_on_host(request, on_host)?);
        }
        Ok(matches)
    }

    fn search_on_host(&mut self, &Request { parts, label, .. }: &Request, on_host: HostSearch) -> Result<Vec<Matches>> {
        let (started, progress) = (Instant::now(), self.progress);
        let results: Vec<_> = parts
            .par_iter()
            .map(|part| on_host(part, progress))
            .collect::<Result<_>>()?;
        let (matches, timings): (Vec<_>, Vec<Timings>) = results.into_iter().unzip();
        match label {
            // Parts ran side by side, so their own times would add up to too much.
            Some(label) => {
                self.timings.add_host_search(label, started);
                self.timings.rechecked += timings.iter().map(|timings| timings.rechecked).sum::<usize>();
            }
            None => timings.iter().for_each(|timings| self.timings.add(timings)),
        }
        Ok(matches)
    }

    /// Times work on the host that is done once for each frame.
    pub fn prepare<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (started, made) = (Instant::now(), work());
        self.timings.prepare_ms += milliseconds_since(started);
        made
    }
}
