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
// Under `cargo doc` there is no `unstable` module, so the lint sees the API and nothing else.
#![cfg_attr(doc, deny(missing_docs))]
// Much of the drawing and measuring serves only the window.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

mod base;
mod bridge;
mod cli;
mod export;
mod formats;
mod geo;
mod gpu;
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
mod sky;
mod stage;
mod winds;

pub use base::error::Error;
pub use image::reading::ReadOptions;
pub use image::scene::Scene;
pub use pipeline::{Tracker, Tracking};
pub use settings::Settings;
pub use winds::{Leg, Status, Vector};

/// Finds the motion of every target in the scene, on a GPU if there is one.
pub fn track(scene: &Scene, settings: &Settings) -> Result<Tracking, Error> {
    Tracker::for_only(pipeline::Prospect::of(1)).track(scene, settings)
}

/// What this package's own binary, Python package, tests and benchmarks need. It is not part of the API, and may change freely.
#[cfg(not(doc))]
#[doc(hidden)]
pub mod unstable {
    pub use crate::base::keys::Parameters;
    pub use crate::base::maybe::Maybe;
    pub use crate::base::progress::Progress;
    pub use crate::base::statistics;
    pub use crate::cli::main;
    pub use crate::export::{Format, save as export};
    pub use crate::formats::images::Sequence;
    pub use crate::geo::{Axis, Geostationary, LatLon, Navigation, Survey, travel};
    #[cfg(feature = "gui")]
    pub use crate::gui::{App, Launch, Source, Workspace};
    pub use crate::image::raster::Raster;
    pub use crate::lab::bench::{Report, tune};
    pub use crate::lab::hooks::*;
    pub use crate::lab::known_motion::Errors;
    pub use crate::lab::simulated::{BuiltIn, FlowKind, LayeredSky};
    pub use crate::motion::refine;
    pub use crate::pipeline::{Forecast, Job, Live, Prospect, Wanted, Workers};
    pub use crate::products::kinematics::divergence_and_vorticity;
    pub use crate::render::{Glyphs, MapStyle, part_colour};
    pub use crate::search::{
        Backend, Compiling, Engine, Grid, Matches, Search, SearchSpec, Texture, cpu, gpu, reference, verify,
    };
    pub use crate::settings::{keys, presets};
    pub use crate::stage::{Columns, Exported, Inputs, Stage};
    pub use crate::winds::{Winds, temperature};

    pub mod bridge {
        pub use crate::bridge::*;
    }

    pub mod device {
        pub use crate::gpu::{Gpu, Limits, SelfCheck, Source, probe_programs, spline_program};
    }
}
