//! A sky of two layers over land and sea, in an infrared window and in water vapour. The seed sets the layers' levels,
//! winds and amounts, and the air is the standard atmosphere.

use super::noise::{fractal, white};
use crate::geo::{Axis, Crs, Navigation};
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::Raster;
use crate::image::scene::{Companions, Scene};
use crate::sky::Planck;

use std::f32::consts::TAU;
use std::sync::Arc;

pub const USUAL_SIDE: usize = 600;
const PIXEL_DEGREES: f64 = 0.025;
const INTERVAL_MINUTES: i32 = 10;
const CHANNELS: [(&str, f64); 2] = [("IR_108", 10.8), ("WV_062", 6.2)];
const SEA_HPA: f32 = 1013.25;
const NOISE_K: f32 = 0.12;
/// How far a texture turns towards another in one interval, in radians: cloud grows and decays as it moves.
const RENEWAL: f32 = 0.4;

#[derive(Debug, Clone, Copy)]
pub struct CloudLayer {
    pub hpa: f32,
    /// In pixels an interval, and radians from along a row.
    speed: f32,
    heading: f32,
    /// There is cloud where a texture of unit deviation passes this.
    threshold: f32,
    seed: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct LayeredSky {
    pub low: CloudLayer,
    pub high: CloudLayer,
    moisture: CloudLayer,
    seed: u32,
}

/// In the standard atmosphere's troposphere.
pub fn kelvin_at(hpa: f32) -> f32 {
    288.15 * (hpa / SEA_HPA).powf(0.190_263)
}

impl CloudLayer {
    /// In pixels an interval. It meanders, and is faster in bands.
    pub fn motion(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let phase = self.seed as f32;
        let (sin, cos) = (self.heading + 0.2 * (x / 170.0 + phase).sin()).sin_cos();
        [cos, sin].map(|part| part * self.speed * (1.0 + 0.15 * (y / 130.0 + phase).cos()))
    }

    /// What it has carried to a pixel. The coarse texture lasts, and the fine one is renewed.
    fn texture(&self, pixel: [f32; 2], time: f32, nth: u32) -> f32 {
        let back = |from: [f32; 2]| [0, 1].map(|axis| pixel[axis] - time * self.motion(from)[axis]);
        let source = back(back(pixel));
        let noise = |width: f32, octaves: u32, part: u32| {
            fractal(source.map(|at| at / width), octaves, 0.7, self.seed + 3 * nth + part)
        };
        let (sin, cos) = (RENEWAL * time).sin_cos();
        0.92 * noise(70.0, 3, 0) + 0.38 * (cos * noise(9.0, 3, 1) + sin * noise(9.0, 3, 2))
    }
}

impl LayeredSky {
    pub fn new(seed: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(u64::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
        let low = CloudLayer {
            hpa: between(700.0, 880.0),
            speed: between(1.8, 3.5),
            heading: between(0.0, TAU),
            threshold: between(-0.4, 0.4),
            seed: seed * 32,
        };
        let heading = low.heading + between(1.0, TAU - 1.0);
        let high = CloudLayer {
            hpa: between(240.0, 320.0),
            speed: between(5.0, 10.0),
            heading,
            threshold: between(0.0, 0.7),
            seed: seed * 32 + 8,
        };
        let moisture = CloudLayer {
            hpa: high.hpa + between(130.0, 200.0),
            speed: 0.6 * high.speed,
            heading: heading + 0.3,
            seed: seed * 32 + 16,
            ..high
        };
        Self {
            low,
            high,
            moisture,
            seed,
        }
    }

    /// The emissivities of the low and the high cloud, so many intervals after the middle frame.
    pub fn covers(&self, pixel: [f32; 2], time: f32) -> [f32; 2] {
        let depth = |layer: &CloudLayer| (layer.texture(pixel, time, 0) - layer.threshold).max(0.0);
        [
            (3.0 * depth(&self.low)).min(1.0),
            1.0 - (-0.8 * depth(&self.high)).exp(),
        ]
    }

    /// In kelvin. Cloud mixes in radiance with what lies under it, and water vapour hides all but the high cloud.
    fn brightness(&self, channel: usize, pixel: [f32; 2], time: f32) -> f32 {
        let (planck, [low, high]) = (Planck::at(CHANNELS[channel].1), self.covers(pixel, time));
        let mix = |under: f32, kelvin: f32, cover: f32| under + cover * (planck.radiance(kelvin) - under);
        let under = if channel == 0 {
            let still = |width: f32, octaves: u32, part: u32| {
                fractal(pixel.map(|at| at / width), octaves, 0.65, self.seed * 32 + 24 + part)
            };
            let land = (25.0 * still(300.0, 6, 0)).clamp(0.0, 1.0) * (4.0 + 0.3 * time + 1.5 * still(20.0, 4, 1));
            mix(
                planck.radiance(kelvin_at(SEA_HPA) + land),
                kelvin_at(self.low.hpa) + 0.7 * self.low.texture(pixel, time, 1),
                low,
            )
        } else {
            let moved = [0, 1].map(|axis| (pixel[axis] - time * self.moisture.motion(pixel)[axis]) / 90.0);
            planck.radiance(kelvin_at(self.moisture.hpa) + 2.0 * fractal(moved, 4, 0.45, self.moisture.seed))
        };
        planck.temperature(mix(under, kelvin_at(self.high.hpa), high))
    }

    /// Of the window (0) or of water vapour (1), so many intervals after the middle frame.
    pub(crate) fn frame(&self, side: usize, channel: usize, time: i32) -> Frame {
        let half = PIXEL_DEGREES * side as f64 / 2.0;
        let axes = [
            Axis::regular(-125.0 - half, PIXEL_DEGREES),
            Axis::regular(half.min(80.0), -PIXEL_DEGREES.min(80.0 / (side as f64 / 2.0))),
        ];

        let noon: Option<jiff::Timestamp> = "2024-07-01T12:00:00Z".parse().ok();
        let mut metadata = Metadata {
            time: noon.map(|noon| noon + jiff::SignedDuration::from_mins(INTERVAL_MINUTES.into()) * time),
            units: Some("K".into()),
            platform: Some("Simulated layers".into()),
            channel: Some(CHANNELS[channel].0.into()),
            ..Metadata::default()
        };
        metadata.navigate(
            Navigation::on_axes(&Crs::degrees(), axes, false).map(Some),
            "the simulation",
        );
        let noise = (self.seed * 8 + 3 * channel as u32).wrapping_add_signed(time + 1);
        let pixel = |x: usize, y: usize| {
            self.brightness(channel, [x as f32, y as f32], time as f32) + NOISE_K * white(x, y, noise)
        };
        Frame::in_memory(
            format!("simulated layers {}", time + 2),
            Raster::from_fn(side, side, pixel),
            metadata,
        )
    }

    pub fn scene(&self, side: usize) -> Scene {
        let frame = |channel, time| Arc::new(self.frame(side, channel, time));
        let [frames, water_vapour] = [0, 1].map(|channel| [-1, 0, 1].map(|time| frame(channel, time)).into());
        Scene {
            frames,
            companions: Companions {
                water_vapour,
                ..Companions::default()
            },
            truth: None,
            series: None,
            options: Default::default(),
            arguments: vec![
                "--scene=layers".into(),
                format!("--scene-size={side}"),
                format!("--seed={}", self.seed),
            ],
            notes: Vec::new(),
            has_uneven_names: None,
        }
    }
}
