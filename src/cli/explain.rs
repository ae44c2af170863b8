use super::arguments::{Input, SettingFlags};
use super::terminal;
use crate::base::error::Result;
use crate::base::json::FORMAT;
use crate::base::json::to_map;
use crate::base::progress::Progress;
use crate::lab::explain::Explanation;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::tracker::Tracker;
use crate::search::gpu::{Limits, Plan, Workload};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also run it, and set each kernel's rate against this device's measured peaks
    #[arg(long)]
    measure: bool,
    /// Also print each kernel's WGSL
    #[arg(long)]
    wgsl: bool,
    /// Write the explanation as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let settings = arguments.settings.settings()?;
    let (spec, scene, mut tracker) =
        (settings.spec()?, arguments.input.scene(Some(BuiltIn::Headline))?, Tracker::new());
    let search = crate::search::Search::in_scene(&scene, spec)?;
    let (schedule, is_tuned) = tracker.schedule(&search, &settings).unwrap_or((settings.schedule(None), false));
    terminal::warn(tracker.tuning.take_warnings());
    let without_adapter = |_| ("the least that WebGPU promises, since there is no adapter".into(), Limits::portable());
    let (adapter, limits) = tracker.gpu().map_or_else(without_adapter, |gpu| (gpu.info.name.clone(), gpu.limits));
    let plan = Plan::new(Workload::of(&search), schedule, &limits)?;

    let mut measure = |progress: &Progress| {
        let gpu = tracker.gpu()?;
        let rates = gpu.rates()?;
        // The first run pays for warming a real GPU's caches and clock.
        if !gpu.info.software {
            gpu.run_plan(&search, &plan, progress)?;
        }
        Ok((gpu.run_plan(&search, &plan, progress)?.1, rates))
    };
    let (timings, rates) = arguments.measure.then(|| terminal::with_progress(&mut measure)).transpose()?.unzip();
    let explanation = Explanation::of(&plan, &limits, timings.as_ref(), rates);

    let mut text = format!("{}\nPlanned for {adapter}\n\n{}", settings.schedule_label(is_tuned), explanation.text());
    for kernel in explanation.kernels.iter().filter(|_| arguments.wgsl) {
        text += &format!("\n// ================ kernel {}\n{}", kernel.name, kernel.wgsl);
    }
    let mut json = to_map(&serde_json::json!({ "format": FORMAT, "adapter": adapter, "schedule": schedule }));
    json.extend(to_map(&explanation));
    terminal::report(text, arguments.json.as_deref(), &json)
}
