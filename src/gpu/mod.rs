//! The device, and the one way to use it: describe work as a [`Recording`], and hand that to an [`Executor`].
//!
//! Nothing here knows what the work is for.

mod adapter;
mod compiler;
mod device;
mod executor;
mod layout;
mod limits;
mod outline;
mod pace;
mod pool;
mod probe;
mod recording;
mod resident;
mod shader;
mod spline;
mod timer;
mod upload;

pub use adapter::{AdapterInfo, adapters};
pub use compiler::Compiler;
pub use executor::{Executor, Overlap, Spent, UNTIMED};
pub use layout::{BORDER, Band, FrameLayout, Packing};
pub use limits::Limits;
pub use outline::{Cost, Outline};
pub use pace::{Pace, WorkKind};
pub use probe::{Rates, probe_programs};
pub use recording::{Buffer, Dispatch, Download, Downloads, Recording};
pub use resident::Form;
pub(crate) use shader::wgsl;
pub use shader::{Declared, Element, Program, Shader, Sizes, Source, Wgsl};
pub use spline::spline_program;

use crate::base::error::{Error, Result};
use crate::base::text::MIB;
use device::Device;
use pool::Pool;
use probe::Probes;
use resident::ResidentFrames;
use std::time::Duration;
use timer::Timer;
use upload::Staging;

/// Long enough for a driver to bring an idle GPU's clock up.
const CLOCK_RISE: Duration = Duration::from_millis(300);
const SOFTWARE_PROBE_BYTES: u64 = 16 * MIB;

/// A known problem that an adapter must solve before it is trusted with one kind of work.
#[derive(Clone, Copy)]
pub struct SelfCheck {
    pub name: &'static str,
    pub passes: fn(&mut Gpu) -> Result<bool>,
}

pub struct Gpu {
    pub info: AdapterInfo,
    pub limits: Limits,
    pub compiler: Compiler,
    device: Device,
    timer: Option<Timer>,
    frames: ResidentFrames,
    pool: Pool,
    pace: Pace,
    /// The self-checks that have run, and whether each passed.
    checked: Vec<(&'static str, bool)>,
}

impl Gpu {
    pub fn open_best() -> Result<Self> {
        Self::open_first(adapters())
    }

    /// After a loss, which on some platforms takes the adapter with it.
    pub fn reopen_best() -> Result<Self> {
        Self::open_first(&adapter::find_adapters())
    }

    fn open_first(adapters: &[wgpu::Adapter]) -> Result<Self> {
        let none = || Error::Gpu("no GPU adapter was found; install a Vulkan driver or use --engine cpu".into());
        Self::open(adapters.first().ok_or_else(none)?)
    }

    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let (device, info) = (Device::open(adapter)?, AdapterInfo::of(adapter));
        let compiler = Compiler::new(device.clone());
        let mut gpu = Self {
            limits: Limits::of(&device.raw.limits(), adapter.get_info().device_type),
            timer: Timer::new(&device),
            frames: ResidentFrames::new(device.clone(), compiler.clone()),
            compiler,
            pool: Pool::default(),
            pace: Pace::new(info.software),
            checked: Vec::new(),
            info,
            device,
        };
        let device = gpu.device.clone();
        let (found, staging) = rayon::join(|| probe::loops(&mut gpu), || Staging::ready(&device));
        let found = found?;
        gpu.frames.staging = staging;
        gpu.limits.loop_iterations = found.cap.unwrap_or(gpu.limits.loop_iterations);
        // Metal always compiles with fast-math. Vulkan's drivers are spared the fences until a self-check says otherwise.
        gpu.limits.needs_fences = adapter.get_info().backend != wgpu::Backend::Vulkan;
        gpu.timer.take_if(|_| !found.has_timestamps);
        Ok(gpu)
    }

    /// Keeps a faulty driver from producing vectors. Each check runs once on a device.
    pub fn require(&mut self, check: SelfCheck) -> Result<()> {
        let has_passed = match self.checked.iter().find(|(name, _)| *name == check.name) {
            Some(&(_, has_passed)) => has_passed,
            None => {
                let has_passed = (check.passes)(self)?;
                self.checked.push((check.name, has_passed));
                has_passed
            }
        };
        if has_passed {
            return Ok(());
        }
        let (adapter, work) = (&self.info.name, check.name);
        Err(Error::Gpu(format!(
            "{adapter} gives wrong answers to a known problem in {work}; update its driver"
        )))
    }

    pub fn has_passed(&self, check: SelfCheck) -> bool {
        self.checked.contains(&(check.name, true))
    }

    pub fn executor<Tag>(&mut self, overlap: Overlap) -> Executor<'_, Tag> {
        Executor::new(self, overlap)
    }

    /// Runs one recording, and waits for it.
    pub fn run<T>(&mut self, recording: &Recording, read: impl FnOnce(&Downloads) -> T) -> Result<(T, Spent)> {
        let mut executor = self.executor(Overlap::None);
        executor.submit(recording, ())?;
        let value = executor.collect(|(), downloads| read(downloads))?;
        Ok((value, executor.spent()))
    }

    /// A lost device fails every call. Any other failure leaves the device as good as it was.
    pub fn is_lost(&self) -> bool {
        self.device.is_lost()
    }

    pub fn has_timestamps(&self) -> bool {
        self.timer.is_some()
    }

    /// The next recording uploads its frames again.
    pub fn forget_frames(&mut self) {
        self.frames.clear();
    }

    /// Makes sure that the next result owes nothing to an earlier one.
    pub fn wipe_scratch(&self) -> Result<()> {
        self.device.scoped(|| self.pool.wipe(&self.device))
    }

    fn probes(&self) -> Probes {
        let large = self.limits.binding_bytes.min(self.limits.scratch_bytes / 4);
        Probes::new(if self.info.software {
            SOFTWARE_PROBE_BYTES
        } else {
            large
        })
    }

    pub fn rates(&mut self) -> Result<Rates> {
        self.warm_up(CLOCK_RISE)?;
        self.probes().rates(self)
    }

    /// Brings the clock up. A search of a millisecond leaves a GPU idle enough that its driver lowers it.
    pub fn warm_up(&mut self, time: Duration) -> Result<()> {
        if self.info.software {
            Ok(())
        } else {
            self.probes().load(self, time)
        }
    }

    /// Loses the device as a driver reset would.
    pub fn destroyer(&self) -> impl Fn() + Send + use<> {
        let device = self.device.raw.clone();
        move || device.destroy()
    }
}
