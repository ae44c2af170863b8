//! The `height` stage: a rough pressure for each vector, from looking its temperature up in a profile.

mod profile;

pub use profile::Profile;

use super::temperature::Temperatures;
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::base::maybe::Maybe;
use crate::image::scene::Scene;
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage, bytes_of};
use rayon::prelude::*;
use serde_json::Value;
use std::path::Path;

// The ICAO standard atmosphere, from sea level to the tropopause.
const SEA_LEVEL_HPA: f32 = 1013.25;
const SEA_LEVEL_K: f32 = 288.15;
const TROPOPAUSE_K: f32 = 216.65;
const PRESSURE_EXPONENT: f32 = 5.255_88;
/// So little is done for each target that a thread needs many.
const TARGETS_AT_ONCE: usize = 4096;

parameters! {
    pub struct Height in Winds {
        /// Columns of pressure (hPa) and temperature (K) to use in place of the standard atmosphere
        profile: Option<Profile> = None => Key::other("Profile", "FILE.csv", levels).of_these_frames();
    }
}

/// A profile is kept as its levels, so that a result stands without the file.
fn levels(_: &Key, value: Value) -> Result<Value> {
    match value.as_str() {
        Some(path) => Ok(Profile::read(Path::new(path))?.to_setting()),
        None => Ok(value),
    }
}

/// In hPa.
pub struct Pressures(pub Vec<Maybe>);

impl Columns for Pressures {
    fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

impl Stage for Height {
    const NAME: &'static str = "height";
    type Output = Pressures;

    fn is_idle(&self, scene: &Scene) -> bool {
        !scene.middle().metadata.is_kelvin()
    }

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Pressures> {
        let Temperatures(temperatures) = inputs.get();
        let pressure = |kelvin: f32| match &self.profile {
            Some(profile) => profile.pressure(kelvin.into()) as f32,
            None => SEA_LEVEL_HPA * (kelvin.clamp(TROPOPAUSE_K, SEA_LEVEL_K) / SEA_LEVEL_K).powf(PRESSURE_EXPONENT),
        };
        let each = temperatures.par_iter().with_min_len(TARGETS_AT_ONCE);
        Ok(Pressures(
            each.map(|kelvin| kelvin.get().map(pressure).into()).collect(),
        ))
    }
}
