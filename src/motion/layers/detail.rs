//! The `detail` stage: each frame's finest texture, at one strength everywhere.

use crate::base::error::{Error, Result};
use crate::base::keys::{Key, parameters};
use crate::base::memory;
use crate::image::blur::{DETAIL_RADIUS, detail, smoothest, with_local_mean};
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::motion::{Screened, matched_frames};
use crate::search::Engine;
use crate::sky::Sky;
use crate::stage::{Columns, Inputs, Stage, Table};
use rayon::prelude::*;

/// Strength is the mean square of the detail this near.
const STRENGTH_RADIUS: usize = 1;
/// Detail fades out where it is weaker than this share of that in the smoothest tenth of the frame.
const FLOOR_SHARE: f32 = 0.3;
/// This share of the detail that water vapour shows too is taken out, so that low cloud shows through thin cirrus.
/// With much more gone the cirrus itself is lost.
const VEIL_LIFTED: f32 = 0.4;
const VEIL_RADIUS: usize = 3;
/// Keeps that fit from following water vapour's noise, as a multiple of it.
const VEIL_DAMPING: f32 = 3.0;
/// Under this share of a pixel's value, detail is only the rounding of a flat area's mean.
const ROUNDING_SHARE: f32 = 1e-6;
const PIXELS_SAMPLED: usize = 20_000;

parameters! {
    pub struct Detail in Search {
        /// Find up to two moving layers in each box, each from its own pixels, and pass over still ground
        split_layers: bool = false => Key::switch("Split into layers");
    }
}

pub struct Details {
    /// With a standard deviation near 1, and zero where nothing is to be tracked.
    pub frames: Vec<Raster>,
}

impl Columns for Details {
    fn bytes(&self) -> usize {
        0
    }
}

impl Stage for Detail {
    const NAME: &'static str = "detail";
    type Output = Details;

    fn is_idle(&self, _: &Scene) -> bool {
        !self.split_layers
    }

    /// Such frames' finest detail stays put, and would give layers that move by whole blocks.
    fn is_needless(&self, table: &Table) -> bool {
        let screened: &Screened = table.get();
        screened.blocks.is_some() || screened.compression.is_some()
    }

    /// That of the search in it, whose own stage cannot know beforehand that it will be needed.
    fn outline(&self, sketch: &crate::stage::Sketch) -> Result<Vec<crate::gpu::Outline>> {
        Ok(vec![super::surroundings::outline(sketch)?])
    }

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Details> {
        let frames = matched_frames(inputs);
        let bytes = (frames.len() + 4) * size_of_val(frames[0].values());
        let _room = memory::claim(bytes as u64, "splitting these frames into layers").map_err(Error::Frames)?;
        let sky = inputs.find::<Sky>();
        let (cloud, radiances) = (
            sky.and_then(|sky| sky.cloud.as_ref()),
            sky.and_then(|sky| sky.radiances.as_ref()),
        );
        let even = |(nth, frame): (usize, &Raster)| {
            let mut values = detail(frame.values(), frame.width());
            let pixels = values.par_iter_mut().zip(frame.values()).with_min_len(PIXELS_SAMPLED);
            pixels.for_each(|(rest, pixel)| {
                *rest = if rest.abs() > ROUNDING_SHARE * pixel.abs() {
                    *rest
                } else {
                    0.0
                }
            });
            if let Some(radiances) = radiances {
                lift_veil(
                    &mut values,
                    radiances.vapour_detail(nth),
                    radiances.noise,
                    frame.width(),
                );
            }
            values = evened(&values, frame.width());
            if let Some(cloud) = cloud.filter(|_| nth == inputs.scene.middle_index()) {
                keep_to_cloud(&mut values, cloud);
            }
            Raster::new(frame.width(), frame.height(), values)
        };
        Ok(Details {
            frames: frames.into_iter().enumerate().map(even).collect(),
        })
    }
}

/// By a least-squares fit of the detail to water vapour's, round each pixel.
fn lift_veil(rest: &mut [f32], vapour: &[f32], noise: f32, width: usize) {
    let products: Vec<f32> = rest
        .par_iter()
        .zip(vapour)
        .with_min_len(PIXELS_SAMPLED)
        .map(|(own, other)| own * other)
        .collect();

    let shared = with_local_mean(
        &products,
        width,
        VEIL_RADIUS,
        |product| product,
        |_, mean| VEIL_LIFTED * mean.max(0.0),
    );
    let damping = VEIL_DAMPING * noise;
    let scaled = with_local_mean(
        vapour,
        width,
        VEIL_RADIUS,
        |value| value * value,
        |own, mean| own / (mean + damping),
    );
    let pixels = rest.par_iter_mut().zip(shared).zip(scaled).with_min_len(PIXELS_SAMPLED);
    pixels
        .filter(|((rest, _), _)| **rest != 0.0)
        .for_each(|((rest, shared), scaled)| *rest -= shared * scaled);
}

fn evened(rest: &[f32], width: usize) -> Vec<f32> {
    const RUN: usize = 8;
    let runs = rest.chunks_exact(RUN).step_by((rest.len() / RUN / PIXELS_SAMPLED) | 1);
    let floor =
        FLOOR_SHARE * smoothest(runs.map(|run| run.iter().map(|value| value * value).sum::<f32>() / RUN as f32));
    with_local_mean(
        rest,
        width,
        STRENGTH_RADIUS,
        |value| value * value,
        |own, strength| own / (strength + floor).sqrt(),
    )
}

/// The clear pixels beside a cloud stay, since they are half of its edge.
fn keep_to_cloud(values: &mut [f32], cloud: &Mask) {
    let is_cloud: Vec<f32> = cloud.pixels.iter().map(|&is_cloud| is_cloud.into()).collect();
    let is_near = with_local_mean(
        &is_cloud,
        cloud.size[0],
        DETAIL_RADIUS,
        |value| value,
        |_, share| f32::from(share > 0.0),
    );
    values
        .iter_mut()
        .zip(is_near)
        .for_each(|(value, is_near)| *value *= is_near);
}
