use super::terminal;
use crate::base::error::Result;
use crate::base::text::format_bytes;
use crate::gpu::{self, AdapterInfo, Gpu};
use crate::pipeline::Engines;
use crate::search::cpu;
use crate::settings::{Execution, Stages};

pub fn run() -> Result<()> {
    let mut lines = Vec::new();
    for adapter in gpu::adapters() {
        let AdapterInfo {
            name,
            backend,
            driver,
            software,
        } = AdapterInfo::of(adapter);
        lines.push(format!(
            "{name}\n  {backend}, {driver}{}",
            if software { "; a software adapter" } else { "" }
        ));
        lines.push(describe(adapter).unwrap_or_else(|why| format!("  Not usable: {why}")));
    }
    if lines.is_empty() {
        lines.push("No GPU adapter was found".into());
    }
    lines.push(cpu::description());
    let choice = if Engines::wants_gpu(&Execution::default()) {
        "the first adapter, for work that repays opening it"
    } else {
        "the CPU engine"
    };
    lines.push(format!(
        "\n--engine auto uses {choice}. Set WGPU_ADAPTER_NAME to part of a name to pick an adapter."
    ));
    terminal::print(lines.join("\n"))
}

/// Opens it, and sets it every stage's known problem.
fn describe(adapter: &wgpu::Adapter) -> Result<String> {
    let (mut gpu, mut solved) = (Gpu::open(adapter)?, Vec::new());
    for check in Stages::default().in_order().filter_map(|stage| stage.self_check()) {
        gpu.require(check)?;
        solved.extend(Some(check.name).filter(|name| !solved.contains(name)));
    }
    let limits = gpu.limits;
    let facts = [
        format!("{} lanes", limits.lanes),
        format!("{} of workgroup memory", format_bytes(limits.workgroup_bytes as u64)),
        format!("bindings of {}", format_bytes(limits.binding_bytes)),
        format!("{} loop turns a lane", limits.loop_iterations),
        if gpu.has_timestamps() {
            "timestamps"
        } else {
            "no timestamps"
        }
        .into(),
    ];
    Ok(format!(
        "  {}\n  It gives the right answer to a known problem in each of: {}",
        facts.join(", "),
        solved.join(", ")
    ))
}
