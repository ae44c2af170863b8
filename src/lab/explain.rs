//! What a plan will do, in the spirit of a compiler's feedback.

use crate::base::statistics::three_figures;
use crate::search::SearchTimings;
use crate::search::gpu::plan::{FRAMES, Kernel, Method};
use crate::search::gpu::schedule::{LaneOrder, Legs, Mapping, PeakSearch, Residency, Staging};
use crate::search::gpu::{Limits, Plan, Rates, format_bytes};
use crate::settings::keys::{Group, KEYS};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Explanation {
    /// Each loop from the outermost in, and what it is dealt to.
    pub loops: Vec<(String, String)>,
    pub memory: Vec<(String, String)>,
    pub kernels: Vec<KernelCost>,
    /// Knobs that have no effect here, and why.
    pub idle_knobs: Vec<(String, String)>,
    /// Illustrative: no Fortran compiler was involved.
    pub openacc: String,
    pub rates: Option<Rates>,
}

/// All modelled, except `measured_ms`.
#[derive(Debug, Clone, Serialize)]
pub struct KernelCost {
    pub name: &'static str,
    pub dispatches: usize,
    pub workgroups: usize,
    pub lanes: usize,
    pub lanes_busy: f64,
    pub operations: f64,
    /// Asked of global memory by the lanes, cached or not.
    pub requested_bytes: f64,
    /// Each bound buffer once: the least that must cross the memory bus.
    pub least_bytes: f64,
    pub measured_ms: Option<f64>,
    pub wgsl: String,
}

impl KernelCost {
    /// From the kernels of one pass.
    fn of(plan: &Plan, pass: &[Kernel], timings: Option<&SearchTimings>) -> Self {
        let (targets, first) = (plan.all_targets(), &pass[0]);
        let sum = |of: fn(&Kernel) -> f64| pass.iter().map(|kernel| of(kernel) * kernel.items(targets) as f64).sum();
        let slices = (targets[0] * targets[1]) as f64 / (plan.slice[0] * plan.slice[1]) as f64;
        let bytes_of = |name: &str| match plan.scratch.iter().find(|buffer| buffer.name == name) {
            Some(buffer) => slices * buffer.bytes as f64 * buffer.copies as f64,
            None => {
                (4 * plan.workload.image[0] * plan.workload.image[1] * if name == FRAMES[0] { 1 } else { first.legs })
                    as f64
            }
        };
        let dispatches = |kernel: &Kernel| kernel.legs * kernel.slots.len();
        let mut sources: Vec<&str> = pass.iter().map(|kernel| &*kernel.source).collect();
        sources.dedup();
        Self {
            name: first.name,
            dispatches: plan.slice_count() * pass.iter().map(dispatches).sum::<usize>(),
            workgroups: pass.iter().map(|kernel| kernel.groups(targets) * dispatches(kernel)).sum(),
            lanes: first.lanes,
            lanes_busy: first.lanes_busy,
            operations: sum(|kernel| kernel.operations),
            requested_bytes: sum(|kernel| kernel.requested_bytes),
            least_bytes: first.bindings.iter().map(|binding| bytes_of(binding.name)).sum(),
            measured_ms: timings
                .and_then(|timings| timings.kernels.iter().find(|time| time.name == first.name))
                .map(|time| time.ms),
            wgsl: sources.join("\n// ======== the same kernel for the next shape of piece\n"),
        }
    }

    pub fn operations_per_byte(&self) -> f64 {
        self.operations / self.least_bytes
    }

    pub fn gflops(&self) -> Option<f64> {
        self.measured_ms.filter(|&ms| ms > 0.0).map(|ms| self.operations / ms * 1e-6)
    }
}

impl Rates {
    /// The most that a kernel of this intensity could reach.
    pub fn roof_gflops(&self, operations_per_byte: f64) -> f64 {
        self.gflops.min(self.gigabytes_per_second * operations_per_byte)
    }
}

impl Explanation {
    pub const KERNEL_HEADINGS: [&str; 10] = [
        "kernel",
        "dispatches",
        "workgroups",
        "lanes",
        "busy",
        "GFLOP",
        "GB asked",
        "GB least",
        "ms measured",
        "of the roof",
    ];

    pub fn of(plan: &Plan, limits: &Limits, timings: Option<&SearchTimings>, rates: Option<Rates>) -> Self {
        let idle = KEYS
            .iter()
            .filter(|key| key.group == Group::Knob)
            .filter_map(|key| Some((key.name.into(), plan.why_idle(key.name)?.into())));
        Self {
            loops: loops(plan),
            memory: memory(plan, limits),
            kernels: plan
                .kernels
                .chunk_by(|a, b| a.name == b.name)
                .map(|pass| KernelCost::of(plan, pass, timings))
                .collect(),
            idle_knobs: idle.collect(),
            openacc: openacc(plan),
            rates,
        }
    }

    pub fn kernel_cells(&self, kernel: &KernelCost) -> [String; 10] {
        let percent = |share: f64| format!("{:.0} %", 100.0 * share);
        let of_roof = self
            .rates
            .zip(kernel.gflops())
            .map(|(rates, gflops)| gflops / rates.roof_gflops(kernel.operations_per_byte()));
        [
            kernel.name.into(),
            kernel.dispatches.to_string(),
            kernel.workgroups.to_string(),
            kernel.lanes.to_string(),
            percent(kernel.lanes_busy),
            three_figures(kernel.operations * 1e-9),
            three_figures(kernel.requested_bytes * 1e-9),
            three_figures(kernel.least_bytes * 1e-9),
            kernel.measured_ms.map_or("-".into(), three_figures),
            of_roof.filter(|share| share.is_finite()).map_or("-".into(), percent),
        ]
    }

    pub fn rates_text(&self) -> Option<String> {
        let rates = self.rates?;
        let [gflops, bandwidth, launch] =
            [rates.gflops, rates.gigabytes_per_second, rates.launch_ms].map(three_figures);
        Some(format!(
            "Measured on this device: {gflops} GFLOP/s, {bandwidth} GB/s, and {launch} ms for an empty launch"
        ))
    }

    pub fn text(&self) -> String {
        let section = |title: &str, rows: &[(String, String)]| {
            let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
            rows.iter().fold(format!("{title}\n"), |text, (label, about)| format!("{text}  {label:width$}  {about}\n"))
        };
        let row = |cells: [String; 10]| cells.iter().map(|cell| format!("{cell:>12}")).collect::<String>() + "\n";
        let kernels: String = self.kernels.iter().map(|kernel| row(self.kernel_cells(kernel))).collect();
        let headings = row(Self::KERNEL_HEADINGS.map(String::from));
        [
            section("Loops", &self.loops),
            section("Memory", &self.memory),
            format!(
                "Kernels (modelled, unless marked measured)\n{headings}{kernels}{}",
                self.rates_text().map(|text| text + "\n").unwrap_or_default()
            ),
            section("Knobs with no effect here", &self.idle_knobs),
            format!("The same idea in OpenACC (illustrative)\n{}", self.openacc),
        ]
        .join("\n")
    }
}

fn loops(plan: &Plan) -> Vec<(String, String)> {
    let (schedule, spec, [columns, rows]) = (plan.schedule, plan.workload.spec, plan.all_targets());
    let (lanes, span, side) = (schedule.vector_length, spec.span(), spec.target_box);
    let order = if schedule.lane_order == LaneOrder::Rows { "along rows" } else { "down columns" };
    let dealt = |to: usize, who: &str| match schedule.collapse {
        true => format!("collapsed over {to} {who}: {} turns each", spec.offsets().div_ceil(to)),
        false => format!("a row at a time over {to} {who}: {} turns each", span * span.div_ceil(to)),
    };
    let twice = "sequential, twice: the mean, then the variance and covariance".to_owned();
    let [targets, offsets, pixels] = match (schedule.mapping, plan.method) {
        (_, Method::Sliding) => [
            format!("in runs {side} long, which share running sums"),
            "dx and quads of dy over lanes".into(),
            "two columns for each target, shared by the rows of its run".into(),
        ],
        (_, Method::Cells { cells, is_regrouped }) => [
            match cells.across {
                1 => "each is one piece, and nothing is shared".into(),
                across => format!(
                    "cut into {across} x {across} cells of {} px, with {} px left over; each piece is correlated once for all targets that hold it",
                    cells.side, cells.rest
                ),
            },
            match is_regrouped {
                true => {
                    "four dx to a lane, which share 9 multiplications in place of 16; dy in a tile of registers".into()
                }
                false => "dx over lanes; dy in a tile of registers in each lane".into(),
            },
            "sequential, once; window statistics are computed once for each pixel, not for each offset".into(),
        ],
        (Mapping::Threads, _) => {
            [format!("a thread each, {order}, {lanes} to a workgroup"), "sequential".into(), twice]
        }
        (Mapping::Workers, _) => [
            "a workgroup each".into(),
            dealt(schedule.workers, "workers"),
            format!(
                "{order} over {lanes} lanes, {:.1} each, with two sums across lanes for every offset",
                spec.area() as f64 / lanes as f64
            ),
        ],
        _ => ["a workgroup each".into(), format!("{order}, {}", dealt(lanes, "lanes")), twice],
    };
    let peak = match schedule.peak {
        _ if plan.method == Method::Sliding => "a team of lanes walks each stored surface",
        _ if plan.method != Method::Direct => "where the scores are formed, so no surface is stored",
        PeakSearch::OnePass => "a tree of (score, index) pairs in the kernel that scores",
        PeakSearch::TwoPass => "a kernel for the maximum, then one for its place",
        PeakSearch::Atomic => "an atomic maximum of the score's bits, a barrier, then an atomic minimum of the index",
        PeakSearch::Serial => "one thread walks each stored surface",
        PeakSearch::Host => "on the host, from whole surfaces",
    };
    let is_fused = schedule.legs == Legs::Fused && plan.method == Method::Direct;
    vec![
        (format!("{} legs", plan.workload.legs), if is_fused { "in one loop" } else { "a dispatch each" }.into()),
        (format!("{columns} x {rows} targets"), targets),
        (format!("{span} x {span} offsets"), offsets),
        (format!("{side} x {side} pixels"), pixels),
        ("peak".into(), peak.into()),
    ]
}

fn memory(plan: &Plan, limits: &Limits) -> Vec<(String, String)> {
    let [used, limit] = [plan.workgroup_bytes(), limits.workgroup_bytes].map(|bytes| format_bytes(bytes as u64));
    let sliced = match plan.slice_count() {
        1 => "in one slice".into(),
        count => format!("for each of {count} slices; {} if it were not sliced", format_bytes(plan.unsliced_bytes)),
    };
    let residency =
        if plan.schedule.residency == Residency::Keep { "kept on the device" } else { "uploaded for each run" };
    let mut rows = vec![
        (
            "frames".into(),
            format!("{} x {}, {residency}, bound read-only", plan.workload.legs + 1, format_bytes(plan.layout.bytes())),
        ),
        ("workgroup".into(), format!("{used} of {limit}")),
        ("scratch".into(), format!("{} {sliced}", format_bytes(plan.scratch_bytes()))),
    ];
    rows.extend(
        plan.scratch
            .iter()
            .map(|buffer| (format!("  {}", buffer.name), format_bytes(buffer.bytes * buffer.copies as u64))),
    );
    rows
}

fn openacc(plan: &Plan) -> String {
    let (schedule, lanes) = (plan.schedule, plan.schedule.vector_length);
    if plan.method == Method::Sliding {
        return format!(
            "!$acc parallel loop gang collapse(2) vector_length({lanes})\ndo j, i over runs of targets\n  \
             !$acc loop vector collapse(2) private(sums)\n  do dy, dx over offsets\n    \
             do x outwards from the column that the run shares\n      sums = sums + column(x, dx, dy)\n\
             ! Each target adds one sum from either side. No directive finds this sharing: it is another algorithm.\n"
        );
    }
    if plan.method != Method::Direct {
        return format!(
            "!$acc parallel loop gang collapse(2) vector_length({lanes})\ndo j, i over pieces\n  !$acc loop vector private(sums)\n  \
             do dx\n    do x, y over the piece\n      sums(:) = sums(:) + piece(x, y) * frame(x + dx, y + dy(:))\n\
             ! Then a second region adds each target's pieces. No directive finds this sharing: it is another algorithm.\n"
        );
    }
    let private = if schedule.staging == Staging::None { "" } else { " private(tile, box)" };
    let cache = match schedule.staging {
        Staging::Target => "  !$acc cache(tile)\n",
        Staging::Both => "  !$acc cache(tile, box)\n",
        Staging::None | Staging::Private => "",
    };
    let collapse = if schedule.collapse { " collapse(2)" } else { "" };
    let (outer, middle, inner) = match schedule.mapping {
        Mapping::Threads => ("gang vector".into(), "seq".into(), "seq"),
        Mapping::Workers => (
            format!("gang num_workers({})", schedule.workers),
            format!("worker{collapse}"),
            "vector collapse(2) reduction(+:sums)",
        ),
        _ => ("gang".into(), format!("vector{collapse}"), "seq"),
    };
    let peak = match schedule.peak {
        PeakSearch::OnePass => "! No reduction clause keeps a maximum's position, so this one has no directive.",
        PeakSearch::TwoPass => "!$acc loop vector reduction(max:best), then a second loop with reduction(min:index)",
        PeakSearch::Atomic => "!$acc atomic update, for the maximum and then for its index",
        PeakSearch::Serial => "!$acc loop seq, over the stored scores",
        PeakSearch::Host => "!$acc update self(scores), then maxloc on the host",
    };
    format!(
        "!$acc parallel loop collapse(2) {outer} vector_length({lanes}){private}\ndo j, i over targets\n{cache}  !$acc loop {middle}\n  \
         do dy, dx over offsets\n    !$acc loop {inner}\n    do y, x over the box\n  {peak}\n"
    )
}
