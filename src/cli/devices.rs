use super::terminal;
use crate::base::error::Result;
use crate::pipeline::tracker::Tracker;
use crate::search::cpu;
use crate::search::gpu::{self, AdapterInfo, Gpu, format_bytes};
use crate::settings::Settings;

pub fn run() -> Result<()> {
    let mut lines = Vec::new();
    for adapter in gpu::adapters() {
        let AdapterInfo { name, backend, driver, software } = AdapterInfo::of(adapter);
        lines.push(format!("{name}\n  {backend}, {driver}{}", if software { "; a software adapter" } else { "" }));
        let has_timestamps = adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        lines.push(match Gpu::open(adapter) {
            Ok(Gpu { limits, .. }) => format!(
                "  {} lanes, {} of workgroup memory, bindings of {}, {} loop turns a lane, {}\n  It gives the right answer to a known problem",
                limits.lanes,
                format_bytes(limits.workgroup_bytes as u64),
                format_bytes(limits.binding_bytes),
                limits.loop_iterations,
                if has_timestamps { "timestamps" } else { "no timestamps" },
            ),
            Err(why) => format!("  Not usable: {why}"),
        });
    }
    if lines.is_empty() {
        lines.push("No GPU adapter was found".into());
    }
    lines.push(cpu::description());
    let choice = if Tracker::wants_gpu(&Settings::default()) { "the first adapter" } else { "the CPU engine" };
    lines.push(format!("\n--engine auto uses {choice}. Set WGPU_ADAPTER_NAME to part of a name to pick an adapter."));
    terminal::print(lines.join("\n"))
}
