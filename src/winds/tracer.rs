//! What it was that moved: cloud, moist air, or nothing at all.

use super::height::Pressures;
use super::tops::Tops;
use crate::base::named::named;
use crate::image::channel::Channel;
use crate::image::mask::Mask;
use crate::motion::Legs;
use crate::search::Targets;
use crate::sky::{Sky, channel_of};
use crate::stage::Inputs;

/// In water vapour, cloud is rougher than this, in kelvin a pixel, and clear air is smoother.
const CLOUD_GRADIENT_K: f32 = 0.4;

named! {
    pub enum Tracer {
        Cloud = "cloud",
        ClearAir = "clear_air",
    }
}

#[derive(Clone, Copy)]
pub struct Tracers<'a> {
    targets: &'a Targets,
    legs: &'a Legs,
    mask: Option<&'a Mask>,
    tops: Option<&'a Tops>,
    pressures: Option<&'a Pressures>,
    pub is_water_vapour: bool,
}

impl<'a> Tracers<'a> {
    pub fn of(inputs: &Inputs<'a>) -> Self {
        Self {
            targets: inputs.get(),
            legs: inputs.get(),
            mask: inputs.find::<Sky>().and_then(|sky| sky.cloud.as_ref()),
            tops: inputs.find(),
            pressures: inputs.find(),
            is_water_vapour: channel_of(inputs) == Channel::WaterVapour,
        }
    }

    /// The share of a row's box that is cloud: by the mask or, without one, the share that drives a moving layer.
    pub fn cloud_amount(&self, row: usize) -> Option<f32> {
        if let Some(mask) = self.mask {
            let ([left, top], side) = (
                self.targets.corner(self.legs.target_of(row)),
                self.targets.spec.target_box,
            );
            let in_row = |y: usize| {
                mask.pixels[y * mask.size[0] + left..][..side]
                    .iter()
                    .map(|&is_cloud| u32::from(is_cloud))
                    .sum::<u32>()
            };
            return Some((top..top + side).map(in_row).sum::<u32>() as f32 / (side * side) as f32);
        }
        let background = self.pressures.and_then(|pressures| *pressures.backgrounds.get(row)?);
        match background.is_some_and(|background| background.is_ground) {
            true => Some(0.0),
            false => Some(self.legs.layers.as_ref()?.rows[row].moving_share),
        }
    }

    /// In water vapour, what moves need not be cloud.
    pub fn knows_cloud(&self) -> bool {
        self.mask.is_some() || !self.is_water_vapour
    }

    /// Only where boxes are split, or there is a mask.
    pub fn tracer(&self, row: usize) -> Option<Tracer> {
        let is_cloud = match (self.is_water_vapour, self.mask) {
            (false, _) => Some(true).filter(|_| self.cloud_amount(row).is_some_and(|share| share > 0.0))?,
            (true, Some(_)) if self.cloud_amount(row)? < 0.5 => false,
            (true, _) => self.tops?.0[row]?.gradient >= CLOUD_GRADIENT_K,
        };
        Some(if is_cloud { Tracer::Cloud } else { Tracer::ClearAir })
    }
}
