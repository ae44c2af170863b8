//! What a plan will do, in the spirit of a compiler's feedback.

mod lanes;
mod loops;
mod openacc;

pub use lanes::Lanes;

use crate::base::statistics::three_figures;
use crate::base::text::format_bytes;
use crate::gpu::{Cost, Rates};
use crate::pipeline::Forecast;
use crate::search::Timings;
use crate::search::gpu::schedule::Residency;
use loops::loops;
use openacc::openacc;
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Explanation {
    /// Each loop from the outermost in, and what it is dealt to.
    pub loops: Vec<(String, String)>,
    pub memory: Vec<(String, String)>,
    pub kernels: Vec<KernelCost>,
    /// Knobs that have no effect here, and why.
    pub idle_knobs: Vec<(String, String)>,
    /// A sketch. The whole program is the emitted one.
    pub openacc: String,
    pub rates: Option<Rates>,
}

/// All modelled, except `measured_ms`. A kernel that runs only where the frames call for it has no modelled work.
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
    fn of(cost: &Cost, timings: Option<&Timings>) -> Self {
        let mut sources: Vec<&str> = cost.programs.iter().map(|program| program.source.text()).collect();
        sources.dedup();
        let measured = timings.and_then(|timings| timings.kernels.iter().find(|time| time.name == cost.name));
        Self {
            name: cost.name,
            dispatches: cost.dispatches,
            workgroups: cost.workgroups,
            lanes: cost.programs[0].lanes,
            lanes_busy: cost.lanes_busy,
            operations: cost.operations,
            requested_bytes: cost.requested_bytes,
            least_bytes: cost.least_bytes,
            measured_ms: measured.map(|time| time.ms),
            wgsl: sources.join("\n// ======== the next kernel that is timed under this name\n"),
        }
    }

    pub fn operations_per_byte(&self) -> f64 {
        self.operations / self.least_bytes
    }

    pub fn gflops(&self) -> Option<f64> {
        self.measured_ms
            .filter(|&ms| ms > 0.0 && self.dispatches > 0)
            .map(|ms| self.operations / ms * 1e-6)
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

    pub fn of(forecast: &Forecast, timings: Option<&Timings>, rates: Option<Rates>) -> Self {
        let plan = &forecast.plan;
        let idle = forecast
            .idle_knobs
            .iter()
            .map(|idle| (idle.knob.into(), idle.why.clone()));
        Self {
            loops: loops(plan),
            memory: memory(forecast),
            kernels: forecast.costs().map(|cost| KernelCost::of(cost, timings)).collect(),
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
        let modelled = |text: String| if kernel.dispatches > 0 { text } else { "-".into() };
        [
            kernel.name.into(),
            if kernel.dispatches > 0 {
                kernel.dispatches.to_string()
            } else {
                "as needed".into()
            },
            modelled(kernel.workgroups.to_string()),
            kernel.lanes.to_string(),
            percent(kernel.lanes_busy),
            modelled(three_figures(kernel.operations * 1e-9)),
            modelled(three_figures(kernel.requested_bytes * 1e-9)),
            modelled(three_figures(kernel.least_bytes * 1e-9)),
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
            rows.iter().fold(format!("{title}\n"), |text, (label, about)| {
                format!("{text}  {label:width$}  {about}\n")
            })
        };
        let row = |cells: [String; 10]| cells.iter().map(|cell| format!("{cell:>12}")).collect::<String>() + "\n";
        let kernels: String = self
            .kernels
            .iter()
            .map(|kernel| row(self.kernel_cells(kernel)))
            .collect();
        let headings = row(Self::KERNEL_HEADINGS.map(String::from));
        [
            section("Loops", &self.loops),
            section("Memory", &self.memory),
            format!(
                "Kernels (modelled, unless marked measured)\n{headings}{kernels}{}",
                self.rates_text().map(|text| text + "\n").unwrap_or_default()
            ),
            section("Knobs with no effect here", &self.idle_knobs),
            format!(
                "The same idea in OpenACC (a sketch; --emit writes the program)\n{}",
                self.openacc
            ),
        ]
        .join("\n")
    }
}

fn memory(forecast: &Forecast) -> Vec<(String, String)> {
    let Forecast {
        plan, limits, outlines, ..
    } = forecast;
    let [used, limit] = [forecast.workgroup_bytes(), limits.workgroup_bytes].map(|bytes| format_bytes(bytes as u64));
    let sliced = match plan.slice_count() {
        1 => "in one slice".into(),
        count => format!(
            "for each of {count} slices; {} if it were not sliced",
            format_bytes(plan.unsliced_bytes)
        ),
    };
    let residency = if plan.schedule.residency == Residency::Keep {
        "kept on the device"
    } else {
        "uploaded for each run"
    };
    let mut rows = vec![
        (
            "frames".into(),
            format!(
                "{} x {}, {residency}, bound read-only",
                plan.workload.legs + 1,
                format_bytes(plan.layout.bytes())
            ),
        ),
        ("workgroup".into(), format!("{used} of {limit}")),
        (
            "scratch".into(),
            format!("{} {sliced}", format_bytes(plan.scratch_bytes())),
        ),
    ];
    rows.extend(plan.scratch.iter().map(|buffer| {
        (
            format!("  {}", buffer.store.name()),
            format_bytes(buffer.bytes * buffer.copies as u64),
        )
    }));
    for step in &outlines[1..] {
        let [frames, scratch] = [step.frame_bytes, step.scratch_bytes].map(format_bytes);
        let frames = if step.frame_bytes > 0 {
            format!("{frames} more of frames, and ")
        } else {
            String::new()
        };
        rows.push((step.name.into(), format!("{frames}{scratch} of the same scratch")));
    }
    rows.push((
        "in all".into(),
        format_bytes(forecast.frame_bytes() + forecast.scratch_bytes()),
    ));
    rows
}
