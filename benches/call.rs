//! Times the library's call from pixels to vectors, for `package.py`, which takes turns with it.
//!
//! Each line of input names a preset, and is answered by a line of JSON. The argument is a file of frames.

use nephoscope::{ReadOptions, Scene, Settings, Status, Tracker, unstable};
use std::time::Instant;

/// As in the Python package.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(file) = std::env::args().skip(1).find(|word| word != "--bench") else {
        println!("Run python benches/package.py");
        return Ok(());
    };
    let (read, mut tracker) = (Scene::open(&[file], &ReadOptions::default())?, Tracker::new());
    let rasters = unstable::rasters(&read);
    for preset in std::io::stdin().lines() {
        // A Rust caller can give its frames away, so the copy is not counted.
        let frames = rasters.iter().map(|raster| raster.values().to_vec()).collect();
        let started = Instant::now();
        let scene = Scene::from_pixels(rasters[0].width(), rasters[0].height(), frames)?;
        let tracking = tracker.track(&scene, &Settings::preset(preset?)?)?;
        let vectors = tracking.vectors();
        let ms = started.elapsed().as_secs_f64() * 1e3;
        let accepted = vectors.iter().filter(|vector| vector.status == Status::Ok).count();
        println!("{}", serde_json::json!({ "ms": ms, "accepted": accepted }));
    }
    Ok(())
}
