//! The `detail` stage: each frame's finest texture, at one strength everywhere.

use crate::base::error::{Error, Result};
use crate::base::keys::{Key, parameters};
use crate::base::memory;
use crate::base::statistics::quantile;
use crate::image::blur::{DETAIL_RADIUS, detail, with_local_mean};
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::motion::Screened;
use crate::search::Engine;
use crate::sky::Sky;
use crate::stage::{Columns, Inputs, Stage};

/// Strength is the mean square of the detail this near.
const STRENGTH_RADIUS: usize = 1;
/// Detail fades out where it is weaker than this share of that in the smoothest tenth of the frame.
const FLOOR_SHARE: f64 = 0.3;
const SMOOTHEST: f64 = 0.1;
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

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Details> {
        let frames = inputs.get::<Screened>().frames(inputs.scene);
        let bytes = (frames.len() + 1) * size_of_val(frames[0].values());
        let _room = memory::claim(bytes as u64, "splitting these frames into layers").map_err(Error::Frames)?;
        let cloud = inputs.find::<Sky>().and_then(|sky| sky.cloud.as_ref());
        let even = |(nth, frame): (usize, &Raster)| {
            let mut values = evened(frame);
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

fn evened(frame: &Raster) -> Vec<f32> {
    let (width, mut rest) = (frame.width(), detail(frame.values(), frame.width()));
    for (rest, pixel) in rest.iter_mut().zip(frame.values()) {
        *rest = if rest.abs() > ROUNDING_SHARE * pixel.abs() {
            *rest
        } else {
            0.0
        };
    }
    let runs = rest
        .chunks_exact(width.min(8))
        .step_by((rest.len() / 8 / PIXELS_SAMPLED) | 1);
    let strengths = runs.map(|run| run.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>() / run.len() as f64);
    let strengths: Vec<f64> = strengths.filter(|&strength| strength > 0.0).collect();
    let floor = ((FLOOR_SHARE * quantile(&strengths, SMOOTHEST)) as f32).max(f32::MIN_POSITIVE);
    with_local_mean(
        &rest,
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
