//! Times the dense field of a triplet, for `field.py`. It prints one line of JSON.
//!
//! `cargo bench --bench field -- FRAMES ENGINE RUNS`, or with no arguments the headline scene on the best engine.

use nephoscope::unstable::statistics::median;
use nephoscope::unstable::{self, BuiltIn};
use nephoscope::{Error, ReadOptions, Scene, Settings, Tracker};
use std::time::Instant;

/// The program's own, since the field's arrays are large and made anew each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WARM_UPS: usize = 2;

fn main() -> Result<(), Error> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let (scene, engine, runs) = match &words[..] {
        [frames, engine, runs] => (
            Scene::open(&[frames], &ReadOptions::default())?,
            engine.as_str(),
            runs.parse().expect("RUNS is a number"),
        ),
        _ => (BuiltIn::Headline.generate(2748, 1), "auto", 5),
    };
    let (mut settings, mut tracker) = (Settings::default(), Tracker::new());
    settings.set("engine", engine)?;
    let mut motion = vec![[0.0; 2]; unstable::rasters(&scene)[0].values().len()];
    let mut times = Vec::new();
    for _ in 0..WARM_UPS + runs {
        let started = Instant::now();
        let mut tracking = unstable::track_again(&mut tracker, &scene, &settings)?;
        let matched = started.elapsed().as_secs_f64() * 1e3;
        let dense = unstable::field(&mut tracker, &mut tracking, &mut motion)?;
        times.push([
            started.elapsed().as_secs_f64() * 1e3,
            matched,
            dense.timings.other_ms,
            dense.timings.readback_ms,
            dense.ms,
        ]);
    }
    let [all, matches, kernels, transfer, solving] =
        [0, 1, 2, 3, 4].map(|nth| median(&Vec::from_iter(times[WARM_UPS..].iter().map(|run| run[nth]))));
    // Enough of the answer for the caller to check it against the truth.
    let sample: Vec<_> = motion.iter().enumerate().step_by(997).collect();
    let parts = format!("matches {matches:.1}, field {solving:.1} (kernels {kernels:.1}, transfer {transfer:.1})");
    println!("{}", serde_json::json!({ "ms": all, "parts": parts, "sample": sample }));
    Ok(())
}
