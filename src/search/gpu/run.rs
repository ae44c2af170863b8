//! Records a plan's kernels for each slice of the targets, and gathers what comes back.

use super::plan::{Kernel, Plan, Store, Workload};
use super::record::{self, Returned};
use super::schedule::{Residency, Schedule};
use super::slices;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::gpu::{Band, Buffer, Dispatch, Download, Downloads, Executor, Form, Gpu, Overlap, Recording};
use crate::image::conditioning::Conditioning;
use crate::search::rounding::{self, TargetLeg};
use crate::search::{Account, Block, Matches, Search, Timings};
use std::ops::Range;

/// Small parts share a submission, which costs more than each of them.
const MAX_SLICES_AT_ONCE: usize = 256;

/// `Job` in `shaders/match/prelude.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Job {
    size: [u32; 2],
    origin: [u32; 2],
    leg: u32,
    slots: [u32; 2],
    middle_level: f32,
    levels: [f32; 2],
    centre: [i32; 2],
    zero: u32,
}

/// A block of one part's targets, and where its results will be.
struct Slice {
    part: usize,
    block: Block,
    returned: Returned,
    /// Not zero if a loop of the user's kernel had to be stopped.
    overrun: Option<Download<u32>>,
}

impl Slice {
    fn has_overrun(&self, downloads: &Downloads) -> bool {
        self.overrun.is_some_and(|flag| downloads.get(flag)[0] != 0)
    }
}

fn stopped() -> Error {
    Error::Refused("a loop of the kernel ran too long, and was stopped. Does every loop end?".into())
}

pub fn run(gpu: &mut Gpu, search: &Search, schedule: Schedule, progress: &Progress) -> Result<(Matches, Timings)> {
    let plan = Plan::new(Workload::of(search), schedule, &gpu.limits)?;
    run_plan(gpu, search, &plan, progress)
}

pub fn run_plan(gpu: &mut Gpu, search: &Search, plan: &Plan, progress: &Progress) -> Result<(Matches, Timings)> {
    let mut searcher = Searcher::new(gpu, plan.schedule, progress);
    searcher.submit(std::slice::from_ref(search), plan, None)?;
    let (unsettled, mut timings) = searcher.finish()?;
    Ok((unsettled.settle(&mut timings, progress)?.remove(0), timings))
}

/// Every score of a few targets, by target and then leg, from a plan that stores them and has room for the block.
pub(super) fn surfaces(gpu: &mut Gpu, search: &Search, plan: &Plan, block: Block) -> Result<Vec<f32>> {
    let mut recorder = Recorder::new(plan, None);
    recorder.record(0, search, block);
    let count = block.count() * search.others.len() * search.spec.offsets();
    let stored = recorder.scratch(Store::Surfaces, 0).cast::<f32>();
    let scores = recorder.recording.download(stored, count);
    let read = |downloads: &Downloads| match recorder.slices[0].has_overrun(downloads) {
        true => Err(stopped()),
        false => Ok(downloads.get(scores).to_vec()),
    };
    gpu.run(&recorder.recording, read)?.0
}

/// Takes searches one after another, so that the host plans and reads some while the device runs others.
pub struct Searcher<'a> {
    executor: Executor<'a, Vec<Slice>>,
    gathered: Gathered<'a>,
    has_host_peaks: bool,
    progress: &'a Progress,
}

impl<'a> Searcher<'a> {
    pub fn new(gpu: &'a mut Gpu, schedule: Schedule, progress: &'a Progress) -> Self {
        if schedule.residency == Residency::Upload {
            gpu.forget_frames();
        }
        let has_host_peaks = schedule.has_host_peaks();
        let overlap = if has_host_peaks {
            Overlap::None
        } else {
            Overlap::ReadWhileRunning
        };
        Self {
            executor: gpu.executor(overlap),
            gathered: Gathered::default(),
            has_host_peaks,
            progress,
        }
    }

    /// The frames of several searches, before any runs. One that came later would wait behind their kernels.
    pub fn upload<'b>(&mut self, searches: impl Iterator<Item = (&'b Search<'b>, &'b Plan)>) -> Result<()> {
        let mut frames = Vec::new();
        for (search, plan) in searches {
            let own = search.others.iter().chain([&search.middle]);
            frames.extend(own.map(|&frame| (frame, Form::Pixels(plan.layout.packing))));
        }
        self.executor.upload(&frames).map(drop)
    }

    /// Parts of the plan's workload. Their time goes under `label`, or under each kernel's own name.
    pub fn submit(&mut self, parts: &'a [Search<'a>], plan: &Plan, label: Option<&'static str>) -> Result<()> {
        let (
            Self {
                executor,
                gathered,
                progress,
                ..
            },
            kind,
        ) = (self, plan.work_kind());
        let (mut recorder, mut done) = (Recorder::new(plan, label), 0);
        let total = parts.iter().map(|part| part.grid.count()).sum();
        for search in parts {
            let (part, mut last) = (gathered.add(search), None);
            while let Some(block) = slices::next(plan, executor.pace(), &search.grid, last) {
                progress.advance(done, total)?;
                recorder.record(part, search, block);
                (last, done) = (Some(block), done + block.count());

                // Only labelled parts can share a submission, since each kernel's own time takes a pair of timestamps.
                let has_room = label.is_some()
                    && recorder.slices.len() < MAX_SLICES_AT_ONCE
                    && recorder.operations < executor.pace().affordable(kind) / 2.0
                    && block.count() == search.grid.count();
                if !has_room || done == total {
                    let mut full = std::mem::replace(&mut recorder, Recorder::new(plan, label));
                    full.recording.counts_as(kind, full.operations);
                    executor.submit(&full.recording, full.slices)?;
                    gathered.make_room();
                    executor.make_room(|slices, downloads| gathered.unpack(slices, downloads))?;
                    gathered.check()?;
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(Gathered<'a>, Timings)> {
        let Self {
            executor,
            mut gathered,
            has_host_peaks,
            ..
        } = self;
        let mut spent = executor.finish(|slices, downloads| gathered.unpack(slices, downloads))?;
        gathered.check()?;

        let mut timings = Timings::default();
        // Here the peaks exist only once the surfaces have reached the host, so the transfer is part of the search.
        let host_peaks_ms = has_host_peaks.then(|| std::mem::take(&mut spent.transfer_ms));
        timings.add_gpu(Account::Search, &spent);
        if let Some(ms) = host_peaks_ms {
            timings.add_host(Account::Search, "host peaks", ms);
        }
        Ok((gathered, timings))
    }
}

/// What the device has found for every part, in the order submitted.
#[derive(Default)]
pub struct Gathered<'a> {
    parts: Vec<&'a Search<'a>>,
    /// Each part's matches, and those of them that are in doubt.
    found: Vec<(Matches, Vec<TargetLeg>)>,
    has_overrun: bool,
}

impl<'a> Gathered<'a> {
    /// How many legs of these parts float32 could not vouch for.
    pub fn in_doubt(&self, parts: Range<usize>) -> usize {
        self.found[parts].iter().map(|(_, doubtful)| doubtful.len()).sum()
    }

    /// The matches, once those legs have been rechecked.
    pub fn settle(self, timings: &mut Timings, progress: &Progress) -> Result<Vec<Matches>> {
        let settle = |(search, (mut matches, doubtful))| {
            rounding::recheck(search, doubtful, &mut matches, timings, progress).map(|()| matches)
        };
        self.parts.into_iter().zip(self.found).map(settle).collect()
    }

    /// Returns the part's number.
    fn add(&mut self, part: &'a Search<'a>) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    /// For the results of the parts so far. It is called while the device is busy.
    fn make_room(&mut self) {
        let new = &self.parts[self.found.len()..];
        self.found
            .extend(new.iter().map(|search| (Matches::blank(search), Vec::new())));
    }

    fn check(&self) -> Result<()> {
        if self.has_overrun { Err(stopped()) } else { Ok(()) }
    }

    fn unpack(&mut self, slices: Vec<Slice>, downloads: &Downloads) {
        self.has_overrun |= slices.iter().any(|slice| slice.has_overrun(downloads));
        for Slice {
            part, block, returned, ..
        } in slices
        {
            let (matches, doubtful) = &mut self.found[part];
            doubtful.extend(record::unpack(self.parts[part], &block, &returned, downloads, matches));
        }
    }
}

struct Recorder<'a> {
    plan: &'a Plan,
    label: Option<&'static str>,
    recording: Recording<'a>,
    /// The copies of each of the plan's scratch buffers.
    scratch: Vec<(Store, Vec<Buffer<u8>>)>,
    slices: Vec<Slice>,
    operations: f64,
}

impl<'a> Recorder<'a> {
    fn new(plan: &'a Plan, label: Option<&'static str>) -> Self {
        let mut recording = Recording::default();
        let scratch = plan.scratch.iter().map(|wanted| {
            let copies = (0..wanted.copies).map(|_| recording.scratch(wanted.bytes as usize));
            (wanted.store, copies.collect())
        });
        Self {
            plan,
            label,
            scratch: scratch.collect(),
            recording,
            slices: Vec::new(),
            operations: 0.0,
        }
    }

    fn scratch(&self, store: Store, leg: usize) -> Buffer<u8> {
        let (_, copies) = self
            .scratch
            .iter()
            .find(|(known, _)| *known == store)
            .expect("kernels bind planned buffers");
        copies[leg.min(copies.len() - 1)]
    }

    fn record(&mut self, part: usize, search: &Search<'a>, block: Block) {
        let (plan, grid, size) = (self.plan, search.grid, [block.columns, block.rows]);
        let height = (block.rows - 1) * grid.step + search.spec.target_box;
        let band = plan.layout.band(grid.start(grid.target_in(&block, 0)), height);
        for kernel in &plan.kernels {
            for (slots, leg) in kernel
                .slots
                .iter()
                .flat_map(|slots| (0..kernel.legs).map(move |leg| (slots, leg)))
            {
                let bind = |&store: &Store| match store {
                    Store::Middle => self.recording.frame(search.middle, plan.layout.packing, band),
                    Store::Frame => self.recording.frame(search.others[leg], plan.layout.packing, band),
                    Store::LaterFrame => self.recording.frame(search.others[leg + 1], plan.layout.packing, band),
                    _ => self.scratch(store, leg).binding(),
                };
                let bindings = kernel.stores.iter().map(bind).collect();
                self.recording.dispatch(Dispatch {
                    label: self.label.unwrap_or(kernel.name),
                    program: &kernel.program,
                    job: job(search, kernel, leg, slots, size, &band),
                    bindings,
                    workgroups: kernel.groups(size),
                });
            }
        }
        let returned = self.download(search, block.count());
        let flag = plan.user_kernel.as_ref().map(|_| self.scratch(Store::Overrun, 0));
        let overrun = flag.map(|flag| self.recording.download(flag.cast(), 1));
        self.slices.push(Slice {
            part,
            block,
            returned,
            overrun,
        });
        self.operations += plan.operations(size);
    }

    fn download(&mut self, search: &Search, targets: usize) -> Returned {
        let legs = search.others.len();
        if self.plan.schedule.has_host_peaks() {
            let [moments, surfaces] = [Store::TargetMoments, Store::Surfaces].map(|store| self.scratch(store, 0));
            return Returned::Surfaces {
                moments: self.recording.download(moments.cast(), targets),
                surfaces: self
                    .recording
                    .download(surfaces.cast(), targets * legs * search.spec.offsets()),
            };
        }
        let words = targets * record::words(search.candidates);
        let records = |leg: usize| {
            let records = self.scratch(Store::Records, leg);
            self.recording.download(records.cast(), words)
        };
        Returned::Records((0..legs).map(records).collect())
    }
}

fn job(search: &Search, kernel: &Kernel, leg: usize, slots: &Range<usize>, targets: [usize; 2], band: &Band) -> Job {
    let (extent, others) = (kernel.extent, &search.others);
    let level = |leg: usize| Conditioning::of(others[leg.min(others.len() - 1)]).scaled_level();
    let centre = if extent.is_searched {
        search.centres[leg]
    } else {
        [0, 0]
    };
    Job {
        size: extent.size(targets).map(|count| count as u32),
        origin: [0, 1].map(|axis| (band.start[axis] as isize + extent.origin[axis] + centre[axis]) as u32),
        leg: leg as u32,
        slots: [slots.start as u32, slots.end as u32],
        middle_level: Conditioning::of(search.middle).scaled_level(),
        levels: [level(leg), level(leg + 1)],
        centre: search.centres[leg].map(|pixels| pixels as i32),
        zero: 0,
    }
}
