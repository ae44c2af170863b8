//! The built-in scenes: simulated infrared imagery, in kelvin, on a geostationary grid.

use super::flow::{Flow, FlowKind};
use super::noise::{fractal, white};
use super::warp::{at_time, triplet};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::named::named;
use crate::geo::Geostationary;
use crate::image::frame::Metadata;
use crate::image::raster::Raster;
use crate::image::scene::Scene;

/// That of an FY-4 full disk at 4 km.
pub const HEADLINE_SIDE: usize = 2748;
/// That are alive at once while the layered scene is made.
const LAYERS_RASTERS: usize = 15;
const CYCLONE_SIZE: [usize; 2] = [1080, 780];
/// 2^16 times the pixels to a degree of scan, for 4 km pixels.
const FACTOR_4_KM: f64 = 10_233_137.0;

named! {
    pub enum BuiltIn {
        /// A typhoon, a jet and clear sea
        Cyclone = "cyclone",
        /// The benchmark's workload
        Headline = "headline",
        /// Thin cirrus over low cloud over land, with water vapour. The seed sets their levels, winds and amounts
        Layers = "layers",
    }
}

impl BuiltIn {
    /// The same as [`Self::generate`], unless it would not fit in memory.
    pub(crate) fn generate_in_memory(self, side: usize, seed: u32) -> Result<Scene> {
        let rasters = match self {
            Self::Cyclone => 0,
            Self::Headline => 4,
            Self::Layers => LAYERS_RASTERS,
        };
        let (bytes, what) = (
            rasters * size_of::<f32>() * side * side,
            format_args!("a scene of {side} x {side} px"),
        );
        drop(memory::claim(bytes as u64, what).map_err(Error::Frames)?);
        Ok(self.generate(side, seed))
    }

    /// `side` is that of the headline scene.
    pub fn generate(self, side: usize, seed: u32) -> Scene {
        match self {
            Self::Cyclone => cyclone(seed),
            Self::Headline => headline(side, seed),
            Self::Layers => super::LayeredSky::new(seed).scene(if side == HEADLINE_SIDE {
                super::layers::USUAL_SIDE
            } else {
                side
            }),
        }
    }
}

fn metadata(what: &str, factor: f64, centre: [f64; 2]) -> Metadata {
    let view = Geostationary {
        longitude: 135.0,
        height_m: 35_785_863.0,
        radii_m: [6_378_137.0, 6_356_752.3],
        sweeps_x: false,
    };
    let mut metadata = Metadata {
        time: "2024-09-01T03:00:00Z".parse().ok(),
        units: Some("K".into()),
        platform: Some(format!("Simulated {what}")),
        channel: Some("infrared".into()),
        ..Metadata::default()
    };
    metadata.navigate(view.navigation([factor; 2], centre).map(Some), "the simulation");
    metadata
}

/// The benchmark's scene: cold cloud over warm sea with only 0.05 K of texture, all moving (+3, -2) px a frame.
/// It is [`HEADLINE_SIDE`] across unless a smaller or larger one is being measured.
fn headline(side: usize, seed: u32) -> Scene {
    let still = Raster::from_fn(side + 6, side + 4, |x, y| {
        let scaled = |width: f32| [x as f32 / width, y as f32 / width];
        let cloud = fractal(scaled(512.0), 9, 0.7, seed).clamp(0.0, 2.2);
        298.0 + 0.035 * (fractal(scaled(5.0), 1, 0.0, seed + 1) + white(x, y, seed + 2)) - 45.0 * cloud
    });
    // The whole image lies on the Earth, so that every target is worked on.
    let metadata = metadata(
        "benchmark scene",
        2.0 * FACTOR_4_KM * side as f64 / HEADLINE_SIDE as f64,
        [(side - 1) as f64 / 2.0; 2],
    );
    let scene = triplet(
        "simulated benchmark",
        &metadata,
        Flow::new(FlowKind::Uniform, [side; 2], seed),
        |time| {
            let (left, top) = ((3 - 3 * time) as usize, (2 + 2 * time) as usize);
            Raster::from_fn(side, side, |x, y| {
                still.row(top + y)[left + x] + 0.01 * white(x, y, seed.wrapping_add_signed(time + 4))
            })
        },
    );
    Scene {
        arguments: vec![
            "--scene=headline".into(),
            format!("--scene-size={side}"),
            format!("--seed={seed}"),
        ],
        ..scene
    }
}

/// A typhoon south of Japan, a jet stream to its north, and trade cumulus over clear sea.
fn cyclone(seed: u32) -> Scene {
    let flow = Flow::new(FlowKind::Weather, CYCLONE_SIZE, seed);
    let still = Raster::from_fn(CYCLONE_SIZE[0], CYCLONE_SIZE[1], |x, y| {
        temperature(&flow, [x as f32, y as f32], seed * 16)
    });
    let metadata = metadata("cyclone", FACTOR_4_KM, [560.0, 1060.0]);
    let scene = triplet("simulated cyclone", &metadata, flow, |time| {
        at_time(&still, &flow, time, 0.08, seed)
    });
    Scene {
        arguments: vec!["--scene=cyclone".into(), format!("--seed={seed}")],
        ..scene
    }
}

/// 0 below `low`, 1 above `high`, and smooth between.
fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Each layer hides its share of what lies under it.
fn temperature(flow: &Flow, [x, y]: [f32; 2], seed: u32) -> f32 {
    let noise = |[x, y]: [f32; 2], width: f32, octaves: u32, gain: f32, layer: u32| {
        fractal([x / width, y / width], octaves, gain, seed + layer)
    };
    let cover = |below: f32, top: f32, opacity: f32| below + (top - below) * opacity;
    let (weather, grain) = (noise([x, y], 230.0, 4, 0.55, 0), noise([x, y], 22.0, 4, 0.6, 1));
    let mut kelvin = 289.0 + 12.0 * y / CYCLONE_SIZE[1] as f32;

    let cumulus = ramp(
        0.2,
        2.2,
        0.75 * noise([x, y], 9.0, 2, 0.6, 2) + 0.35 * grain + 0.8 * weather,
    );
    kelvin = cover(kelvin, 272.0 + 3.0 * grain, cumulus * ramp(-1.3, -0.5, weather));

    let across_jet = y - flow.jet_axis(x.into()).0 as f32;
    let near_jet = (-((across_jet - 14.0) / 75.0).powi(2)).exp();
    if near_jet > 0.01 {
        let streaks = noise([x / 4.5, across_jet + 0.08 * x], 42.0, 5, 0.6, 3);
        let cirrus = ramp(-0.5, 2.0, 0.6 * streaks + 0.22 * grain + 2.6 * near_jet - 1.5);
        kelvin = cover(
            kelvin,
            224.0 - 5.0 * streaks + 2.5 * grain,
            cirrus * ramp(0.01, 0.1, near_jet),
        );
    }

    let [east, south] = [x - flow.eye()[0] as f32, y - flow.eye()[1] as f32];
    let radius = (east * east + south * south).sqrt();
    if radius < 400.0 {
        // Turning the texture more towards the centre winds it into a spiral.
        let (sin, cos) = (1.7 * (radius / 45.0).ln_1p()).sin_cos();
        let wound = [east * cos + south * sin, south * cos - east * sin];
        let bands = (2.0 * south.atan2(east) - 5.6 * (radius / 45.0).ln_1p()).cos() * ramp(40.0, 130.0, radius);
        let depth =
            2.9 * (-(radius / 112.0).powi(2)).exp() + 0.95 * bands + 0.5 * noise(wound, 55.0, 5, 0.6, 4) + 0.26 * grain;
        let depth = depth + 0.55 - (radius / 240.0).powi(2);
        let top = 250.0 - 46.0 * ramp(0.2, 3.2, depth) + 2.2 * grain;
        kelvin = cover(
            kelvin,
            top,
            ramp(-0.6, 1.2, depth) * ramp(4.0, 15.0, radius + grain) * ramp(400.0, 340.0, radius),
        );
    }
    kelvin
}
