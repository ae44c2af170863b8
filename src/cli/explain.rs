use super::arguments::{Input, SettingFlags};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::base::json::FORMAT;
use crate::base::json::to_map;
use crate::base::progress::Progress;
use crate::export::Kind;
use crate::gpu::{Limits, Rates};
use crate::image::scene::Scene;
use crate::lab::explain::Explanation;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Forecast;
use crate::pipeline::Tracker;
use crate::search::Timings;
use crate::search::gpu::{SELF_CHECK, Workload};
use crate::settings::{EngineKind, Settings};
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
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    admit(
        &arguments.replacing.gate(&arguments.input, &arguments.settings),
        &[(Kind::JSON, &arguments.json)],
    )?;
    let settings = arguments.settings.settings()?;
    settings.spec()?;
    let (scene, mut tracker) = (arguments.input.scene(Some(BuiltIn::Headline))?, Tracker::new());
    let workload = Workload::of(&settings.stages.targets.search(&scene)?);
    // The self-check decides whether the kernels need fences.
    let usable = tracker
        .engines
        .gpu()
        .and_then(|gpu| gpu.require(SELF_CHECK).map(|()| (gpu.info.name.clone(), gpu.limits)));
    let ((adapter, limits), (schedule, is_tuned)) = match usable {
        Ok(usable) => (usable, tracker.engines.schedule(&settings.execution, &workload)?),
        Err(why) => {
            let portable = (
                format!("the least that WebGPU promises, since {why}"),
                Limits::portable(),
            );
            (portable, (settings.execution.resolve(None), false))
        }
    };
    terminal::warn(tracker.engines.tuning.take_warnings());
    let forecast = Forecast::of(&scene, &settings, schedule, &limits)?;

    let measured = || terminal::with_progress(|progress| measure(&mut tracker, &scene, &settings, progress));
    let (timings, rates) = arguments.measure.then(measured).transpose()?.unzip();
    let explanation = Explanation::of(&forecast, timings.as_ref(), rates);

    let mut text = format!(
        "{}\nPlanned for {adapter}\n\n{}",
        settings.execution.label(is_tuned),
        explanation.text()
    );
    for kernel in explanation.kernels.iter().filter(|_| arguments.wgsl) {
        text += &format!("\n// ================ kernel {}\n{}", kernel.name, kernel.wgsl);
    }
    let mut json = to_map(&serde_json::json!({ "format": FORMAT, "adapter": adapter, "schedule": schedule }));
    json.extend(to_map(&explanation));
    terminal::report(text, arguments.json.as_deref(), &json)
}

fn measure(tracker: &mut Tracker, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<(Timings, Rates)> {
    let mut on_gpu = settings.clone();
    on_gpu.execution.engine = EngineKind::Gpu;
    // The first run pays for compiling, and for warming a real GPU's caches.
    if !tracker.engines.gpu()?.info.software {
        tracker.track_with(scene, &on_gpu, progress)?;
        tracker.forget();
    }
    let rates = tracker.engines.gpu()?.rates()?;
    let run = tracker.track_with(scene, &on_gpu, progress)?.run;
    terminal::warn(run.warnings);
    Ok((run.timings, rates))
}
