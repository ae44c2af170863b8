use super::arguments::{Input, SettingFlags};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::base::json::{FORMAT, to_map};
use crate::base::progress::Progress;
use crate::export::Kind;
use crate::gpu::{Limits, Rates};
use crate::image::scene::Scene;
use crate::lab::bench::whole;
use crate::lab::emit::{self, Emitted, Language};
use crate::lab::explain::Explanation;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::{Forecast, Tracker, idle_warnings};
use crate::search::Timings;
use crate::search::gpu::{SELF_CHECK, Workload, user};
use crate::settings::{EngineKind, Settings};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  nephoscope explain --schedule forum --measure\n  \
                  nephoscope explain --kernel-template > mine.wgsl\n  \
                  nephoscope explain --schedule tiled --emit openacc-fortran --out tiled && make -C tiled check")]
pub struct Arguments {
    /// Print a working WGSL kernel to start your own from, and nothing else
    #[arg(long, conflicts_with_all = ["emit", "measure", "wgsl", "json"])]
    kernel_template: bool,
    /// Write the schedule as a program, with a driver, an input, its expected peaks and a Makefile
    #[arg(long, value_enum, value_name = "LANGUAGE", requires = "out", conflicts_with_all = ["measure", "wgsl", "json"])]
    emit: Option<Language>,
    /// The folder for that program. Files that you have edited there are replaced only with --force
    #[arg(long, value_name = "DIR", requires = "emit")]
    out: Option<PathBuf>,
    /// Also verify it and time it warm, and set each kernel's rate against this device's measured peaks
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
    if arguments.kernel_template {
        return terminal::print(user::TEMPLATE.trim_end());
    }
    let gate = arguments.replacing.gate(&arguments.input, &arguments.settings);
    admit(&gate, &[(Kind::JSON, &arguments.json)])?;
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
    if let Some((language, folder)) = arguments.emit.zip(arguments.out) {
        let program = Emitted::new(language, workload, schedule, &settings.execution.short_label())?;
        terminal::warn(program.warnings(&settings.execution));
        super::bench::warn_of_idle(&settings, "the program holds only the search of whole boxes");
        let reading = &arguments.input.reading;
        let has_fill = reading.fill.or(reading.fill_below).is_some();
        terminal::warn(has_fill.then(|| "the program knows no fill value: set missing pixels to NaN".to_owned()));
        emit::save(&program.files()?, &folder, gate)?;
        let folder = crate::export::quoted(&[folder.display().to_string()]);
        return terminal::print(format!(
            "Wrote the program. To build and check it: make -C {folder} check"
        ));
    }
    let forecast = Forecast::of(&scene, &settings, schedule, &limits)?;
    terminal::warn(idle_warnings(&settings.execution, schedule, &forecast.plan, &limits));

    let measured = || terminal::with_progress(|progress| measure(&mut tracker, &scene, &settings, progress));
    let (timings, rates) = arguments.measure.then(measured).transpose()?.unzip();
    let explanation = Explanation::of(&forecast, timings.as_ref(), rates);

    let mut text = format!(
        "{}\nPlanned for {adapter}\n\n{}",
        settings.execution.label(is_tuned),
        explanation.text()
    );
    if arguments.measure {
        text += "\nMeasured times are those of the median of several warm runs, after verifying the search.\n";
    }
    for kernel in explanation.kernels.iter().filter(|_| arguments.wgsl) {
        text += &format!("\n// ================ kernel {}\n{}", kernel.name, kernel.wgsl);
    }
    let mut json = to_map(
        &serde_json::json!({ "format": FORMAT, "command": super::command_line(), "adapter": adapter, "schedule": forecast.plan.schedule }),
    );
    json.extend(to_map(&explanation));
    terminal::report(text, arguments.json.as_deref(), &json)
}

fn measure(tracker: &mut Tracker, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<(Timings, Rates)> {
    let mut on_gpu = settings.clone();
    on_gpu.execution.engine = EngineKind::Gpu;
    let rates = tracker.engines.gpu()?.rates()?;
    let timed = whole::time(tracker, &[(scene, &on_gpu)], progress)?.remove(0);
    Ok((timed.median_run().timings.clone(), rates))
}
