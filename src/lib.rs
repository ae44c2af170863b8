//! Measures cloud motion in two or three consecutive images, by normalised cross-correlation on the GPU.
//!
//! [`track`] is the way in. For many scenes, keep a [`Tracker`], which keeps the GPU ready between them.
//!
//! ```
//! use nephoscope::{Scene, Settings, Status};
//!
//! // A pattern that moves 3 px to the right from each frame to the next.
//! let pattern = |x: usize, y: usize| ((x * x * 7 + y * y * 13 + x * y) % 97) as f32;
//! let frame = |shift: usize| (0..96 * 96).map(|n| pattern(n % 96 + 6 - shift, n / 96)).collect();
//! let scene = Scene::from_pixels(96, 96, vec![frame(0), frame(3), frame(6)])?;
//!
//! let mut settings = Settings::default();
//! settings.set("sbox", 16)?.set("dt", 600)?.set("pixel_size", 4000)?;
//! let tracking = nephoscope::track(&scene, &settings)?;
//!
//! let accepted = tracking.vectors().iter().find(|vector| vector.status == Status::Ok).unwrap();
//! assert!((accepted.u.unwrap() - 20.0).abs() < 0.5);
//! # Ok::<(), nephoscope::Error>(())
//! ```
// Much of the drawing and measuring serves only the window.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

mod batch;
mod bench;
mod cli;
mod error;
mod export;
mod fetch;
mod frame;
mod geo;
#[cfg(feature = "gui")]
mod gui;
mod motion;
mod progress;
mod raster;
mod read;
mod render;
mod scene;
mod search;
mod settings;
mod spline;
mod storage;
mod study;
mod synth;
mod tracker;
mod tracking;
#[doc(hidden)]
pub mod unstable;

pub use error::Error;
pub use motion::{Leg, Status, Vector};
pub use read::ReadOptions;
pub use scene::Scene;
pub use settings::Settings;
pub use tracker::Tracker;
pub use tracking::Tracking;

/// Finds the motion of every target in the scene, on a GPU if there is one.
pub fn track(scene: &Scene, settings: &Settings) -> Result<Tracking, Error> {
    Tracker::new().track(scene, settings)
}
