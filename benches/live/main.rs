//! What a user waits for, on the wall clock: a moved slider, a new geometry, a region map and a very large scene.
//!
//! `cargo bench --bench live` uses the engine that `auto` picks; add `-- cpu` for the CPU engine, and
//! `-- sliders` to stop after the sliders.

mod slider;

use nephoscope::unstable::statistics::median;
use nephoscope::unstable::verify::Sample;
use nephoscope::unstable::{self, BuiltIn, Grid, Progress, Search, SearchSpec, cpu, gpu};
use nephoscope::{Error, Scene, Settings, Tracker};
use std::time::{Duration, Instant};

/// As in the program itself.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const HEADLINE: SearchSpec = SearchSpec {
    target_box: 24,
    search_box: 54,
    step: 12,
};

/// Enough that the median is past the first few, which run at the clock of an idle GPU.
const RUNS: usize = 9;

/// The median of the wall times in milliseconds, after one run to warm up, and the last result.
fn timed<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<(f64, T), Error> {
    let (mut times, mut last) = (Vec::new(), work()?);
    for _ in 0..RUNS {
        drop(last);
        let started = Instant::now();
        last = work()?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok((median(&times), last))
}

struct Bench {
    tracker: Tracker,
    is_on_gpu: bool,
}

impl Bench {
    /// The median of some times that the work reports, each taken with the GPU's clock brought up.
    fn at_full_clock(&mut self, mut work: impl FnMut(&mut Tracker) -> Result<f64, Error>) -> Result<f64, Error> {
        let mut times = Vec::new();
        for _ in 0..5 {
            if self.is_on_gpu {
                unstable::gpu_of(&mut self.tracker)?.warm_up(Duration::from_millis(300))?;
            }
            times.push(work(&mut self.tracker)?);
        }
        Ok(median(&times))
    }

    /// Wall time and search time of a verified search.
    fn search(&mut self, search: &Search) -> Result<(f64, f64), Error> {
        let is_on_gpu = self.is_on_gpu;
        let run = |tracker: &mut Tracker| match is_on_gpu {
            true => gpu::run(
                unstable::gpu_of(tracker)?,
                search,
                gpu::Schedule::default(),
                &Progress::default(),
            ),
            false => cpu::run(search, &Progress::default()),
        };
        let (wall_ms, (matches, _)) = timed(|| run(&mut self.tracker))?;
        assert!(
            Sample::seeded(search, 100).judge(&matches).passed(),
            "the search disagrees with the reference"
        );
        Ok((wall_ms, self.at_full_clock(|tracker| Ok(run(tracker)?.1.search_ms))?))
    }

    fn kernels(&mut self, scene: &Scene, preset: &str) -> Result<(), Error> {
        let mut settings = Settings::preset(preset)?;
        settings.set("engine", if self.is_on_gpu { "gpu" } else { "cpu" })?;
        let kernels_ms = self.at_full_clock(|tracker| {
            unstable::forget(tracker);
            Ok(unstable::run_of(&tracker.track(scene, &settings)?).timings.kernels_ms())
        })?;
        println!("{preset}: {kernels_ms:.2} ms of kernels");
        Ok(())
    }

    fn regions(&mut self, scene: &Scene) -> Result<(), Error> {
        for target_box in [12, 24, 48, 96, 128] {
            let mut search = Search::of(
                &unstable::rasters(scene),
                SearchSpec {
                    target_box,
                    search_box: target_box + 30,
                    step: 1,
                },
            )?;
            search.grid = Grid {
                origin: [1000, 1000],
                columns: 512,
                rows: 512,
                step: 1,
            };
            let (wall_ms, search_ms) = self.search(&search)?;
            println!("512 x 512 at step 1, box {target_box}: {wall_ms:.1} ms ({search_ms:.1} searching)");
        }
        Ok(())
    }

    fn per_target(&mut self, label: &str, scene: &Scene) -> Result<(), Error> {
        let search = Search::of(&unstable::rasters(scene), HEADLINE)?;
        let (wall_ms, search_ms) = self.search(&search)?;
        let per_target = |ms: f64| ms * 1e6 / search.grid.count() as f64;
        println!(
            "{label}: {:.1} ns a target searching, {:.1} on the wall clock",
            per_target(search_ms),
            per_target(wall_ms)
        );
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let (mut tracker, mut settings) = (Tracker::new(), Settings::default());
    let has_word = |wanted: &str| std::env::args().any(|word| word == wanted);
    let engine = if has_word("cpu") { "cpu" } else { "auto" };
    settings.set("engine", engine)?;
    let scene = BuiltIn::Headline.generate(2748, 1);
    let first = tracker.track(&scene, &settings)?;
    println!("{}", unstable::run_of(&first).engine_label());
    let mut bench = Bench {
        tracker,
        is_on_gpu: unstable::run_of(&first).gpu.is_some(),
    };
    slider::report(&scene, engine)?;
    slider::report_with_gaps(&scene, engine)?;
    for preset in ["default", "precise"] {
        bench.kernels(&scene, preset)?;
    }
    if has_word("sliders") {
        return Ok(());
    }
    bench.regions(&scene)?;
    bench.per_target("2748 px", &scene)?;
    drop((first, scene));

    let large = BuiltIn::Headline.generate(10_848, 1);
    bench.per_target("10848 px", &large)?;
    if bench.is_on_gpu {
        unstable::gpu_of(&mut bench.tracker)?.limits.binding_bytes = 128 << 20;
        bench.per_target("10848 px in bindings of 128 MiB", &large)?;
    }
    Ok(())
}
