//! Small kernels that measure the adapter itself.

use super::{Declared, Dispatch, Element, Gpu, Program, Recording, Shader, Sizes, Spent, wgsl};
use crate::base::clock::Clock;
use crate::base::error::Result;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// Past the 65,535 turns after which older Mesa software adapters end an invocation's loops.
const PROBED_TURNS: u32 = 100_000;
const LANES: usize = 256;
const MULTIPLY_ADD_TURNS: usize = 1024;
/// Two for each of the 32 multiply-adds in `shaders/probes/multiply_add.wgsl`.
const OPERATIONS_PER_TURN: usize = 64;
/// The workgroups of multiply-adds are the square of the copy's over this: a device with little memory is slow too.
const SUM_GROUP_DIVISOR: usize = 1 << 18;
/// As many as every adapter takes along one axis.
const MAX_COPY_GROUPS: usize = 65_535;
const TRIES: usize = 5;
/// Anything that keeps the sums finite and not zero.
const FACTOR: f32 = 0.37;

type Quad = [f32; 4];

/// The device's measured ceilings.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rates {
    pub gflops: f64,
    /// Read plus written.
    pub gigabytes_per_second: f64,
    /// The round trip of a submission that does almost nothing.
    pub launch_ms: f64,
}

impl Rates {
    /// The most that a kernel of this intensity could reach.
    pub fn roof_gflops(&self, operations_per_byte: f64) -> f64 {
        self.gflops.min(self.gigabytes_per_second * operations_per_byte)
    }
}

pub struct Loops {
    /// The number of turns after which this adapter ends loops, if it does.
    pub cap: Option<usize>,
    /// Whether timing the probe worked.
    pub has_timestamps: bool,
}

/// Every probe, for the test that translates all shaders.
pub fn probe_programs() -> [Program; 3] {
    let Probes { multiply_add, copy, .. } = Probes::new(0);
    [loops_program(), multiply_add, copy]
}

fn loops_program() -> Program {
    let shader = Shader {
        files: vec![wgsl!("probes/loops.wgsl")],
        buffers: vec![Declared::written("counts", Element::WORD)],
        is_checked: true,
        ..Shader::default()
    };
    shader.compose(Sizes::Baked)
}

pub fn loops(gpu: &mut Gpu) -> Result<Loops> {
    let (program, mut recording) = (loops_program(), Recording::default());
    let counts = recording.scratch::<u32>(1);
    let bindings = vec![counts.binding()];
    recording.dispatch(Dispatch {
        label: "loops",
        program: &program,
        job: PROBED_TURNS,
        bindings,
        workgroups: 1,
    });
    let count = recording.download(counts, 1);
    let (ran, spent) = gpu.run(&recording, |downloads| downloads.get(count)[0])?;
    Ok(Loops {
        cap: (ran < PROBED_TURNS).then_some(ran as usize),
        has_timestamps: spent.clock == Clock::GpuTimestamps,
    })
}

/// The kernels that find the device's ceilings.
pub struct Probes {
    multiply_add: Program,
    copy: Program,
    copy_groups: usize,
}

impl Probes {
    /// `bytes` is the size of the copy, which should be well past the device's caches.
    pub fn new(bytes: u64) -> Self {
        let program = |file| {
            let shader = Shader {
                files: vec![file],
                constants: vec![("LANES", LANES), ("TURNS", MULTIPLY_ADD_TURNS)],
                buffers: vec![
                    Declared::read("source", Element::QUAD),
                    Declared::written("destination", Element::QUAD),
                ],
                ..Shader::default()
            };
            shader.compose(Sizes::Baked)
        };
        Self {
            multiply_add: program(wgsl!("probes/multiply_add.wgsl")),
            copy: program(wgsl!("probes/copy.wgsl")),
            copy_groups: (bytes as usize / size_of::<Quad>() / LANES).min(MAX_COPY_GROUPS),
        }
    }

    fn sum_groups(&self) -> usize {
        self.copy_groups.pow(2).div_ceil(SUM_GROUP_DIVISOR)
    }

    fn launch(gpu: &mut Gpu, program: &Program, workgroups: usize) -> Result<Spent> {
        let mut recording = Recording::default();
        let bindings = [(); 2]
            .map(|()| recording.scratch::<Quad>(workgroups * LANES).binding())
            .into();
        recording.dispatch(Dispatch {
            label: "probe",
            program,
            job: FACTOR,
            bindings,
            workgroups,
        });
        Ok(gpu.run(&recording, |_| ())?.1)
    }

    /// Keeps the device busy for a moment.
    pub fn load(&self, gpu: &mut Gpu, time: Duration) -> Result<()> {
        let started = Instant::now();
        while started.elapsed() < time {
            Self::launch(gpu, &self.multiply_add, self.sum_groups())?;
        }
        Ok(())
    }

    pub fn rates(&self, gpu: &mut Gpu) -> Result<Rates> {
        let mut least_ms = |program: &Program, workgroups: usize, time: fn(Spent) -> f64| -> Result<f64> {
            (0..TRIES).try_fold(f64::MAX, |least, _| {
                Ok(time(Self::launch(gpu, program, workgroups)?).min(least))
            })
        };
        let operations = (self.sum_groups() * LANES * MULTIPLY_ADD_TURNS * OPERATIONS_PER_TURN) as f64;
        let copied_bytes = (2 * self.copy_groups * LANES * size_of::<Quad>()) as f64;
        let billions_a_second = |count: f64, ms: f64| count / ms * 1e-6;
        Ok(Rates {
            gflops: billions_a_second(
                operations,
                least_ms(&self.multiply_add, self.sum_groups(), |spent| spent.running_ms)?,
            ),
            gigabytes_per_second: billions_a_second(
                copied_bytes,
                least_ms(&self.copy, self.copy_groups, |spent| spent.running_ms)?,
            ),
            launch_ms: least_ms(&self.copy, 1, |spent| spent.running_ms + spent.transfer_ms)?,
        })
    }
}
