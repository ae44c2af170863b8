//! Prints the accepted vectors of two or three frames: `cargo run --release --example track -- a.nc b.nc c.nc`.

use nephoscope::{Error, ReadOptions, Scene, Settings, Status};

fn main() -> Result<(), Error> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let scene = Scene::open(&paths, &ReadOptions::default())?;
    let tracking = nephoscope::track(&scene, &Settings::preset("precise")?)?;

    for vector in tracking.vectors().iter().filter(|vector| vector.status == Status::Ok) {
        let (x, y) = (vector.x, vector.y);
        match (vector.speed.zip(vector.direction), vector.dx.zip(vector.dy)) {
            (Some((speed, direction)), _) => println!("{x} {y}: {speed:.1} m/s from {direction:.0}°"),
            (None, Some((dx, dy))) => println!("{x} {y}: {dx:.2}, {dy:.2} px"),
            (None, None) => {}
        }
    }
    Ok(())
}
