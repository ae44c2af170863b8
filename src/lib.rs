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

mod base;
mod cli;
mod export;
mod formats;
mod geo;
#[cfg(feature = "gui")]
mod gui;
mod image;
mod jobs;
mod lab;
mod motion;
mod pipeline;
mod products;
mod render;
mod search;
mod settings;
#[doc(hidden)]
pub mod unstable;

pub use base::error::Error;
pub use image::reading::ReadOptions;
pub use image::scene::Scene;
pub use motion::{Leg, Status, Vector};
pub use pipeline::tracker::Tracker;
pub use pipeline::tracking::Tracking;
pub use settings::Settings;

/// Finds the motion of every target in the scene, on a GPU if there is one.
pub fn track(scene: &Scene, settings: &Settings) -> Result<Tracking, Error> {
    Tracker::new().track(scene, settings)
}
