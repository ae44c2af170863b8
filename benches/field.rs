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
    let (mut matches_ms, mut field_ms, mut kernels_ms, mut last) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..WARM_UPS + runs {
        let started = Instant::now();
        let mut tracking = unstable::track_again(&mut tracker, &scene, &settings)?;
        matches_ms.push(started.elapsed().as_secs_f64() * 1e3);
        drop(last);
        let started = Instant::now();
        let (motion, of_kernels) = unstable::field(&mut tracker, &mut tracking)?;
        field_ms.push(started.elapsed().as_secs_f64() * 1e3);
        kernels_ms.extend(of_kernels);
        last = motion;
    }
    let warm = |times: &[f64]| times.get(WARM_UPS..).map(median);
    // Enough of the answer for the caller to check it against the truth.
    let sample: Vec<_> = last.iter().enumerate().step_by(997).collect();
    let figures = serde_json::json!({
        "matches_ms": warm(&matches_ms), "field_ms": warm(&field_ms), "kernels_ms": warm(&kernels_ms), "sample": sample,
    });
    println!("{figures}");
    Ok(())
}
