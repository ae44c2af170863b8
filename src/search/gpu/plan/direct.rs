//! Plans the forum's loop nest and its variations: moments, (copy), score, (a peak search), peaks.

use super::{Cover, Kernel, Plan, Planner, Scratch, Store};
use crate::base::error::{Error, Result};
use crate::base::text::format_bytes;
use crate::gpu::{Shader, Wgsl, wgsl};
use crate::search::SearchSpec;
use crate::search::gpu::schedule::{LaneOrder, Legs, Mapping, PeakSearch, Staging};

const HELPER_LANES: usize = 64;
/// Loop turns for staging's bookkeeping and the reductions at the end of a kernel.
const SPARE_ITERATIONS: usize = 64;

struct DirectPlanner<'a>(&'a Planner);

pub(super) fn plan(planner: &Planner) -> Result<Plan> {
    let this = DirectPlanner(planner);
    this.check()?;
    let mut plan = planner.sliced([1, 1], |slice| this.scratch(slice))?;
    let mut kernels = vec![this.moments()];
    if planner.schedule.staging == Staging::Private {
        kernels.push(this.copy());
    }
    kernels.push(this.score());
    match planner.schedule.peak {
        PeakSearch::TwoPass => kernels.extend([this.pass("maximum", false), this.pass("locate", true)]),
        PeakSearch::Serial => kernels.push(this.serial()),
        PeakSearch::OnePass | PeakSearch::Atomic | PeakSearch::Host => {}
    }
    if planner.schedule.peak != PeakSearch::Host {
        let mut shader = this.shader(&[wgsl!("match/direct/stored_scores.wgsl")], &[]);
        shader.sizes.push(("quads", planner.workload.spec.span().div_ceil(4)));
        kernels.push(planner.peaks(shader, &[Store::TargetMoments, Store::Surfaces, Store::Bests], 0, 0));
    }
    plan.kernels = kernels;
    Ok(plan)
}

impl DirectPlanner<'_> {
    fn legs_at_once(&self) -> usize {
        if self.0.schedule.legs == Legs::Fused {
            self.0.workload.legs
        } else {
            1
        }
    }

    fn staged_bytes(&self, spec: &SearchSpec) -> usize {
        match self.0.schedule.staging {
            Staging::Target => 4 * spec.area(),
            Staging::Both => 4 * (spec.area() + self.legs_at_once() * spec.searched_side().pow(2)),
            Staging::None | Staging::Private => 0,
        }
    }

    fn reduction_bytes(&self) -> usize {
        let schedule = self.0.schedule;
        let sums = if schedule.mapping == Mapping::Workers {
            16 * self.0.lanes()
        } else {
            0
        };
        sums + match schedule.peak {
            PeakSearch::OnePass => 8 * self.0.lanes(),
            PeakSearch::Atomic => 8,
            _ => 0,
        }
    }

    fn check(&self) -> Result<()> {
        let (schedule, spec, limit) = (self.0.schedule, self.0.workload.spec, self.0.limits.workgroup_bytes);
        let refuse = |why: &str| Err(Error::Refused(why.into()));
        if schedule.mapping == Mapping::Threads && self.staged_bytes(&spec) > 0 {
            return refuse(
                "with a thread per target a workgroup has no one target to stage; use staging none or private",
            );
        }
        if schedule.mapping == Mapping::Threads && schedule.peak == PeakSearch::Atomic {
            return refuse("with a thread per target no lanes contend for a peak; use another peak search");
        }
        let needs = |spec: &SearchSpec| self.staged_bytes(spec) + self.reduction_bytes();
        if self.staged_bytes(&spec) == 0 || needs(&spec) <= limit {
            return Ok(());
        }
        let mut smaller = (spec.target_box..spec.search_box).rev();
        let remedy = match smaller.find(|&search_box| needs(&SearchSpec { search_box, ..spec }) <= limit) {
            Some(search_box) => format!("the largest search box that fits is {search_box} px, or stage less"),
            None => "use a smaller target box, or stage less".into(),
        };
        let (needed, limit) = (format_bytes(needs(&spec) as u64), format_bytes(limit as u64));
        refuse(&format!(
            "staging needs {needed} of workgroup memory, and this adapter has {limit}; {remedy}"
        ))
    }

    fn scratch(&self, slice: [usize; 2]) -> Vec<Scratch> {
        let (planner, targets) = (self.0, slice[0] * slice[1]);
        let (spec, legs) = (planner.workload.spec, planner.workload.legs);
        let mut scratch = vec![
            planner.buffer(Store::TargetMoments, targets),
            planner.buffer(Store::Surfaces, targets * legs * spec.offsets()),
        ];
        if planner.schedule.peak != PeakSearch::Host {
            scratch.extend([planner.buffer(Store::Bests, targets * legs), planner.records(slice)]);
        }
        if planner.schedule.staging == Staging::Private {
            scratch.push(planner.buffer(
                Store::Copies,
                targets * (spec.area() + legs * spec.searched_side().pow(2)),
            ));
        }
        scratch
    }

    fn shader(&self, files: &[Wgsl], constants: &[(&'static str, usize)]) -> Shader {
        Shader {
            files: [&[wgsl!("match/direct/layout.wgsl")], files].concat(),
            constants: constants.to_vec(),
            switches: vec![("DOWN_COLUMNS", self.0.schedule.lane_order == LaneOrder::Columns)],
            ..Shader::default()
        }
    }

    fn moments(&self) -> Kernel {
        let spec = self.0.workload.spec;
        let shader = self.shader(&[wgsl!("match/direct/moments.wgsl")], &[("LANES", HELPER_LANES)]);
        Kernel {
            iterations: passes_over_box(&spec),
            operations: (10 * spec.area()) as f64,
            requested_bytes: (8 * spec.area()) as f64,
            ..self
                .0
                .kernel("moments", shader, &[Store::Middle], &[Store::TargetMoments])
        }
    }

    fn copy(&self) -> Kernel {
        let spec = self.0.workload.spec;
        let pixels = spec.area() + spec.searched_side().pow(2);
        let shader = self.shader(&[wgsl!("match/direct/copy.wgsl")], &[("LANES", HELPER_LANES)]);
        Kernel {
            cover: Cover::items_per_group(1),
            legs: self.0.workload.legs,
            iterations: pixels / HELPER_LANES + 4,
            requested_bytes: (8 * pixels) as f64,
            ..self
                .0
                .kernel("copy", shader, &[Store::Middle, Store::Frame], &[Store::Copies])
        }
    }

    fn score_files(&self) -> Vec<Wgsl> {
        let schedule = self.0.schedule;
        let is_fused = self.legs_at_once() == 2;
        let mut files = vec![if is_fused {
            wgsl!("match/direct/legs/fused.wgsl")
        } else {
            wgsl!("match/direct/legs/apart.wgsl")
        }];
        let (staged_target, unstaged_search) = (
            wgsl!("match/direct/staging/target_in_workgroup.wgsl"),
            wgsl!("match/direct/staging/search_in_frame.wgsl"),
        );
        files.extend(match schedule.staging {
            Staging::None => vec![wgsl!("match/direct/staging/target_in_frame.wgsl"), unstaged_search],
            Staging::Target => vec![staged_target, unstaged_search],
            Staging::Both => vec![staged_target, wgsl!("match/direct/staging/search_in_workgroup.wgsl")],
            Staging::Private => vec![wgsl!("match/direct/staging/private.wgsl")],
        });
        files.push(wgsl!("match/direct/record.wgsl"));
        let in_kernel = wgsl!("match/direct/peak/in_kernel.wgsl");
        files.extend(match schedule.peak {
            PeakSearch::OnePass => vec![wgsl!("match/tree.wgsl"), in_kernel],
            PeakSearch::Atomic => {
                vec![
                    wgsl!("match/election.wgsl"),
                    wgsl!("match/direct/peak/atomic.wgsl"),
                    in_kernel,
                ]
            }
            _ => vec![wgsl!("match/direct/peak/later.wgsl")],
        });
        let has_workers = schedule.mapping == Mapping::Workers;
        files.push(if has_workers {
            wgsl!("match/direct/score_with_workers.wgsl")
        } else {
            wgsl!("match/direct/score.wgsl")
        });
        files
    }

    fn score(&self) -> Kernel {
        let (schedule, spec, at_once) = (self.0.schedule, self.0.workload.spec, self.legs_at_once());
        let (lanes, vector_length) = (self.0.lanes(), self.0.vector_length);
        // Lanes that share a target, offsets that they take in a turn, and a lane's loop turns for one offset.
        let (team, per_turn, per_offset) = match schedule.mapping {
            Mapping::Threads => (1, 1, passes_over_box(&spec)),
            Mapping::Workers => (lanes, schedule.workers, 2 * (spec.area().div_ceil(vector_length) + 16)),
            _ => (lanes, lanes, passes_over_box(&spec)),
        };
        let slots_per_row = if schedule.collapse {
            spec.span()
        } else {
            spec.span().next_multiple_of(per_turn)
        };
        let slots = slots_per_row * spec.span();
        let fixed_iterations = self.staged_bytes(&spec) / 4 / lanes + SPARE_ITERATIONS;
        let turns = (self.0.limits.loop_iterations.saturating_sub(fixed_iterations) / per_offset).max(1);

        let mut constants = vec![
            ("LANES", lanes),
            ("TEAM", team),
            ("VECTOR_LENGTH", vector_length),
            ("BALLOTS", 1),
        ];
        if self.staged_bytes(&spec) > 0 {
            constants.extend([
                ("TARGET_ROOM", spec.area()),
                ("SEARCH_ROOM", spec.searched_side().pow(2)),
            ]);
        }
        let mut shader = self.shader(&self.score_files(), &constants);
        shader.sizes.push(("slots_per_row", slots_per_row));
        let frames = [Store::Middle, Store::Frame, Store::LaterFrame];
        let mut reads = [&frames[..=at_once], &[Store::TargetMoments]].concat();
        reads.extend((schedule.staging == Staging::Private).then_some(Store::Copies));
        let finds_peak = matches!(schedule.peak, PeakSearch::OnePass | PeakSearch::Atomic);
        let writes = if finds_peak {
            &[Store::Surfaces, Store::Bests][..]
        } else {
            &[Store::Surfaces]
        };

        let visits = (spec.offsets() * spec.area()) as f64;
        let loads_per_visit = match schedule.staging {
            Staging::None | Staging::Private => 2 * at_once + 1,
            Staging::Target => 2 * at_once,
            Staging::Both => 0,
        };
        let pixel_lanes = if schedule.mapping == Mapping::Workers {
            vector_length
        } else {
            1
        };
        let busy =
            |work: usize, lanes: usize, turns_over: usize| work as f64 / turns_over.next_multiple_of(lanes) as f64;
        Kernel {
            cover: Cover::shares(team, lanes),
            legs: self.0.workload.legs / at_once,
            slots: (0..slots)
                .step_by(turns * per_turn)
                .map(|first| first..slots.min(first + turns * per_turn))
                .collect(),
            workgroup_bytes: self.staged_bytes(&spec) + self.reduction_bytes(),
            iterations: turns.min(slots.div_ceil(per_turn)) * per_offset + fixed_iterations,
            operations: visits * (7 * at_once + 1) as f64,
            requested_bytes: visits * (4 * loads_per_visit) as f64
                + (self.staged_bytes(&spec) + 4 * at_once * spec.offsets()) as f64,
            lanes_busy: busy(spec.offsets(), per_turn, slots) * busy(spec.area(), pixel_lanes, spec.area()),
            ..self.0.kernel("score", shader, &reads, writes)
        }
    }

    /// A kernel that reads every stored score once, `team` lanes to a surface.
    fn scan(&self, name: &'static str, shader: Shader, team: usize) -> Kernel {
        let (offsets, legs) = (self.0.workload.spec.offsets(), self.0.workload.legs);
        Kernel {
            cover: Cover::shares(legs * team, self.0.vector_length),
            iterations: offsets.div_ceil(team) + SPARE_ITERATIONS,
            operations: (legs * offsets) as f64,
            requested_bytes: (4 * legs * offsets) as f64,
            lanes_busy: offsets as f64 / offsets.next_multiple_of(team) as f64,
            ..self.0.kernel(name, shader, &[Store::Surfaces], &[Store::Bests])
        }
    }

    fn pass(&self, name: &'static str, is_locating: bool) -> Kernel {
        let lanes = self.0.vector_length;
        let files = [wgsl!("match/tree.wgsl"), wgsl!("match/direct/peak/two_pass.wgsl")];
        let mut shader = self.shader(&files, &[("LANES", lanes), ("TEAM", lanes)]);
        shader.switches.push(("LOCATING", is_locating));
        Kernel {
            workgroup_bytes: 8 * lanes,
            ..self.scan(name, shader, lanes)
        }
    }

    fn serial(&self) -> Kernel {
        let shader = self.shader(
            &[wgsl!("match/direct/peak/serial.wgsl")],
            &[("LANES", self.0.vector_length)],
        );
        self.scan("serial", shader, 1)
    }
}

/// Loop turns for two passes over a box. A loop's last test counts as a turn.
pub(super) fn passes_over_box(spec: &SearchSpec) -> usize {
    2 * (spec.target_box + 2).pow(2) + 4
}
