//! What a user waits for, on the wall clock: a moved slider, a new geometry, a heatmap and a very large scene.
//!
//! `cargo bench --bench live` uses the engine that `auto` picks; add `-- cpu` for the CPU engine, and
//! `-- sliders` to stop after the sliders.

mod slider;

use nephoscope::unstable::statistics::median;
use nephoscope::unstable::verify::Sample;
use nephoscope::unstable::{self, BuiltIn, Grid, Progress, Search, SearchSpec, cpu, gpu, reference};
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
fn timed<T>(runs: usize, mut work: impl FnMut() -> Result<T, Error>) -> Result<(f64, T), Error> {
    let (mut times, mut last) = (Vec::new(), work()?);
    for _ in 0..runs {
        drop(last);
        let started = Instant::now();
        last = work()?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok((median(&times), last))
}

fn worst_heatmap_error(scene: &Scene, target_box: usize, scores: &[f32]) -> Result<f64, Error> {
    let (frames, mut random) = (unstable::rasters(scene), fastrand::Rng::with_seed(1));
    let mut search = Search::of(
        &frames,
        SearchSpec {
            target_box,
            search_box: target_box + 30,
            step: 1,
        },
    )?;
    let error = |_| {
        let origin @ [x, y] = [0; 2].map(|_| random.usize(..=frames[0].width() - target_box));
        search.grid = Grid {
            origin,
            columns: 1,
            rows: 1,
            step: 1,
        };
        let best = |leg: usize| reference::surface(&search, 0, leg).into_iter().fold(f64::NAN, f64::max);
        let found = f64::from(scores[(y + target_box / 2) * frames[0].width() + x + target_box / 2]);
        if found.is_nan() == best(0).is_nan() {
            (found - best(0).min(best(1))).abs()
        } else {
            f64::INFINITY
        }
    };
    Ok((0..100).map(error).fold(0.0, f64::max))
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
        let (matches, _) = run(&mut self.tracker)?;
        let wall_ms = self.at_full_clock(|tracker| Ok(timed(1, || run(tracker))?.0))?;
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

    /// Of the whole frame, with a sample of its pixels checked against float64.
    fn heatmaps(&mut self, scene: &Scene) -> Result<(), Error> {
        for target_box in [24, 12, 48, 96, 128] {
            let mut settings = Settings::default();
            settings.set("engine", if self.is_on_gpu { "gpu" } else { "cpu" })?;
            settings.set("bbox", target_box + 30)?.set("sbox", target_box)?;
            let tracking = self.tracker.track(scene, &settings)?;
            let runs = if self.is_on_gpu { RUNS } else { 1 };
            let (wall_ms, scores) = timed(runs, || unstable::heatmap(&mut self.tracker, &tracking))?;
            let worst = worst_heatmap_error(scene, target_box, &scores)?;
            assert!(worst < 1e-3, "the heatmap disagrees with the reference");
            println!("The whole frame at every pixel, box {target_box}: {wall_ms:.0} ms (worst error {worst:.0e})");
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
    bench.heatmaps(&scene)?;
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
