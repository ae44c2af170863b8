//! The GPU engine. A [`Schedule`] and the adapter's [`Limits`] give a [`Plan`], which [`Gpu`] runs in slices.

mod compiler;
mod device;
mod execute;
mod limits;
mod pace;
pub mod plan;
mod pool;
mod probe;
mod record;
pub mod refine;
mod resident;
pub mod schedule;
mod shader;
mod timer;

pub use compiler::Compiler;
pub use device::{AdapterInfo, adapters};
pub use limits::{Limits, format_bytes};
pub use plan::{Plan, Workload};
pub use probe::Rates;
pub use schedule::Schedule;

use super::{Clock, Matches, Search, SearchSpec, SearchTimings, conditioning, milliseconds_since, verify};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use device::Device;
use execute::Execution;
use pace::Pace;
use pool::Pool;
use probe::Probes;
use resident::ResidentFrames;
use schedule::{Residency, Sizes};
use std::time::{Duration, Instant};
use timer::Timer;

pub struct Gpu {
    pub info: AdapterInfo,
    pub limits: Limits,
    pub compiler: Compiler,
    device: Device,
    timer: Option<Timer>,
    frames: ResidentFrames,
    pool: Pool,
    pace: Pace,
    probes: Option<Probes>,
}

impl Gpu {
    pub fn open_best() -> Result<Self> {
        let none = || Error::Gpu("no GPU adapter was found; install a Vulkan driver or use --engine cpu".into());
        Self::open(adapters().first().ok_or_else(none)?)
    }

    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let (device, info) = (Device::open(adapter)?, AdapterInfo::of(adapter));
        let mut limits = Limits::of(&device.raw.limits(), adapter.get_info().device_type);
        limits.loop_iterations = probe::loop_cap(&device)?.unwrap_or(limits.loop_iterations);
        let mut gpu = Self {
            limits,
            compiler: Compiler::new(device.clone()),
            timer: Timer::new(&device),
            frames: ResidentFrames::default(),
            pool: Pool::default(),
            pace: Pace::new(info.software),
            probes: None,
            info,
            device,
        };
        gpu.check_known_answer()?;
        Ok(gpu)
    }

    /// Keeps a faulty driver from producing vectors. It also compiles the kernels that serve any geometry, and
    /// finds out whether timestamps work.
    fn check_known_answer(&mut self) -> Result<()> {
        let frame = |shift: usize| Raster::from_fn(20, 20, |x, y| ((x + shift).pow(3) * (y + 3).pow(2) % 101) as f32);
        let (first, second) = (frame(1), frame(0));
        let search = Search::of(&[&first, &second], SearchSpec { target_box: 8, search_box: 14, step: 4 })?;
        let (matches, timings) =
            self.run(&search, Schedule { sizes: Sizes::RunTime, ..Schedule::default() }, &Progress::default())?;
        self.timer.take_if(|_| timings.clock == Clock::Wall);
        if verify::Sample::all(&search).judge(&matches).passed() {
            return Ok(());
        }
        Err(Error::Gpu(format!("{} gives wrong answers to a known problem; update its driver", self.info.name)))
    }

    pub fn plan(&self, search: &Search, schedule: Schedule) -> Result<Plan> {
        Plan::new(Workload::of(search), schedule, &self.limits)
    }

    pub fn run(
        &mut self,
        search: &Search,
        schedule: Schedule,
        progress: &Progress,
    ) -> Result<(Matches, SearchTimings)> {
        self.run_plan(search, &self.plan(search, schedule)?, progress)
    }

    pub fn run_plan(&mut self, search: &Search, plan: &Plan, progress: &Progress) -> Result<(Matches, SearchTimings)> {
        let mut timings = SearchTimings::default();
        let started = Instant::now();
        let pipelines = self.compiler.compile(plan)?;
        timings.compile_ms = milliseconds_since(started);

        let started = Instant::now();
        if plan.schedule.residency == Residency::Upload {
            self.frames.clear();
        }
        let frames =
            self.frames.keep(&self.device, &[&[search.middle], &search.others[..]].concat(), plan.layout.packing)?;
        timings.upload_ms = milliseconds_since(started);

        self.pool.provide(&self.device, plan, self.limits.scratch_bytes);
        let mut execution = Execution {
            device: &self.device,
            timer: self.timer.as_ref(),
            pool: &mut self.pool,
            plan,
            pipelines: &pipelines,
            search,
            frames: &frames,
            groups_per_axis: self.limits.groups_per_axis,
        };
        let mut matches = Matches::blank(search);
        let doubtful = execution.run(&mut self.pace, &mut matches, &mut timings, progress)?;
        conditioning::recheck(search, &doubtful, (&mut matches, &mut timings), progress)?;
        Ok((matches, timings))
    }

    /// Makes sure that the next result owes nothing to an earlier one.
    pub fn wipe_scratch(&self) -> Result<()> {
        self.pool.wipe(&self.device)
    }

    fn probes(&mut self) -> (&Probes, &Device, Option<&Timer>) {
        let bytes =
            if self.info.software { 16 << 20 } else { self.limits.binding_bytes.min(self.limits.scratch_bytes / 4) };
        (self.probes.get_or_insert_with(|| Probes::new(&self.device, bytes)), &self.device, self.timer.as_ref())
    }

    pub fn rates(&mut self) -> Result<Rates> {
        self.warm_up(Duration::from_millis(300))?;
        let (probes, device, timer) = self.probes();
        probes.rates(device, timer)
    }

    /// Brings the clock up. A search of a millisecond leaves a GPU idle enough that its driver lowers it.
    pub fn warm_up(&mut self, time: Duration) -> Result<()> {
        if self.info.software {
            return Ok(());
        }
        let (probes, device, _) = self.probes();
        probes.load(device, time)
    }

    /// Loses the device as a driver reset would.
    pub fn destroyer(&self) -> impl Fn() + Send + use<> {
        let device = self.device.raw.clone();
        move || device.destroy()
    }
}
