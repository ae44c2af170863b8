//! The `height` stage: each wind's pressure, from where its temperature lies in a model, a profile or the standard
//! atmosphere.

mod column;
mod profile;

pub use profile::Profile;

use super::Winds;
use super::temperature::Temperatures;
use super::tops::{HeightMethod, Top, Tops};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::base::maybe::Maybe;
use crate::base::plane::length;
use crate::formats::models::{Atmosphere, Level};
use crate::geo::Sun;
use crate::image::channel::Channel;
use crate::image::scene::Scene;
use crate::motion::Legs;
use crate::search::Engine;
use crate::sky::{Sky, channel_of, model_of};
use crate::stage::{Columns, Inputs, Stage, bytes_of};
use column::{Column, Place};

use rayon::prelude::*;
use serde_json::Value;
use std::path::Path;

// The ICAO standard atmosphere, from sea level to the tropopause.
const SEA_LEVEL_HPA: f32 = 1013.25;
const SEA_LEVEL_K: f32 = 288.15;
const TROPOPAUSE_K: f32 = 216.65;
const PRESSURE_EXPONENT: f32 = 5.255_88;
// Standard deviations that are assumed: of the air's temperature in each source, and of a cloud's when it is taken
// from a whole box with no regard to thinness or layers.
const MODEL_ERROR_K: f32 = 1.0;
const PROFILE_ERROR_K: f32 = 2.0;
const STANDARD_ERROR_K: f32 = 4.0;
const WHOLE_BOX_ERROR_K: f32 = 15.0;
/// Sunlight reaches high cloud while the Sun is this far under the ground's horizon.
const NIGHT_DEGREES: f64 = -3.0;
/// A model need not cover the very edge of a full disk.
const LIMB_DEGREES: f32 = 80.0;
/// So little is done for each target that a thread needs many.
const TARGETS_AT_ONCE: usize = 1024;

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

#[derive(Debug, Clone, Copy)]
pub struct Pressure {
    pub hpa: f32,
    /// A standard deviation.
    pub error: f32,
    pub method: HeightMethod,
    pub is_at_limit: bool,
    /// The model or the profile ends under the cloud.
    is_past_end: bool,
}

/// What a model says of a row, at its pressure.
#[derive(Debug, Clone, Copy)]
pub struct Background {
    pub wind: Maybe<[f32; 2]>,
    /// Whether what moved is warmer than all the air above the place, as only the ground is.
    pub is_ground: bool,
}

/// By row.
pub struct Pressures {
    pub rows: Vec<Option<Pressure>>,
    /// Empty without a model.
    pub backgrounds: Vec<Option<Background>>,
    notes: Vec<String>,
}

impl Columns for Pressures {
    fn bytes(&self) -> usize {
        bytes_of(&self.rows) + bytes_of(&self.backgrounds)
    }

    fn warnings(&self) -> Vec<String> {
        self.notes.clone()
    }
}

/// `place` looks a temperature up, in air whose own error is given.
fn pressure_of(top: Top, air_error: f32, place: impl Fn(f32) -> Place) -> Pressure {
    let (found, error) = (place(top.kelvin), length([top.error, air_error]));
    // On a limit only the inward side of the error shows.
    let (colder, warmer) = (place(top.kelvin - error), place(top.kelvin + error));
    let sides = if found.is_at_limit || colder.is_at_limit || warmer.is_at_limit {
        1.0
    } else {
        2.0
    };
    let least_error = found.hpa * PRESSURE_EXPONENT * length([air_error, found.kelvin_past_end]) / top.kelvin;
    Pressure {
        hpa: found.hpa,
        error: ((warmer.hpa - colder.hpa).abs() / sides).max(least_error),
        method: if found.is_under_inversion {
            HeightMethod::Inversion
        } else {
            top.method
        },
        is_at_limit: found.is_at_limit,
        is_past_end: found.kelvin_past_end > air_error,
    }
}

/// For a change of temperature in a row that has a pressure, by the standard atmosphere's lapse rate.
pub fn hpa_for(change: f32, top: &Top, pressure: &Pressure) -> f32 {
    change * PRESSURE_EXPONENT * pressure.hpa / top.kelvin
}

fn in_standard_atmosphere(kelvin: f32) -> Place {
    let within = kelvin.clamp(TROPOPAUSE_K, SEA_LEVEL_K);
    Place::at(
        SEA_LEVEL_HPA * (within / SEA_LEVEL_K).powf(PRESSURE_EXPONENT),
        within != kelvin,
    )
}

fn in_model(top: Top, levels: &[Level]) -> Option<(Pressure, Background)> {
    let column = Column::of(levels)?;
    let pressure = pressure_of(top, MODEL_ERROR_K, |kelvin| column.place(kelvin));
    let background = Background {
        wind: Level::wind_at(levels, pressure.hpa).into(),
        is_ground: top.kelvin > column.warmest() + MODEL_ERROR_K,
    };
    Some((pressure, background))
}

/// `is_in_hole` tells the rows that have a temperature, for which the model has no column.
fn check_coverage(model: &Atmosphere, inputs: &Inputs, is_in_hole: impl Fn(usize) -> bool + Sync) -> Result<()> {
    let (winds, legs): (&Winds, &Legs) = (inputs.get(), inputs.get());
    let matters = |&row: &usize| {
        legs.contrasts[row].get().is_some() && winds.places[row].zenith.get().is_none_or(|it| it < LIMB_DEGREES)
    };
    let places = (0..legs.rows())
        .into_par_iter()
        .with_min_len(TARGETS_AT_ONCE)
        .filter(matters)
        .filter_map(|row| Some((row, winds.place(row)?)));
    let lacking = places.filter(|&(row, place)| is_in_hole(row) || !model.covers(place));
    let (holes, outside): (Vec<_>, Vec<_>) = lacking.map(|(_, place)| place).partition(|&place| model.covers(place));
    let remedy = |count: usize| format!("{count} targets lie there; give a wider model, or track a --region");
    match (&outside[..], &holes[..]) {
        ([], []) => Ok(()),
        ([], [first, ..]) => Err(model.refusal_of_hole(*first, &remedy(holes.len()))),
        _ => Err(model.refusal(&outside, &remedy(outside.len()))),
    }
}

fn note_of_low_end(rows: &[Option<Pressure>], source: &str) -> Option<String> {
    let mut past = rows.iter().flatten().filter(|pressure| pressure.is_past_end);
    let hpa = past.next()?.hpa;
    Some(format!(
        "the {source} ends at {hpa:.0} hPa, under the cloud of {} winds, which are placed too low; give levels up to 100 hPa",
        1 + past.count()
    ))
}

impl Stage for Height {
    const NAME: &'static str = "height";
    type Output = Pressures;

    fn is_idle(&self, scene: &Scene) -> bool {
        !scene.middle().metadata.is_kelvin()
    }

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Pressures> {
        let (channel, tops, temperatures) = (channel_of(inputs), inputs.find::<Tops>(), inputs.find::<Temperatures>());
        let method = if channel == Channel::WaterVapour {
            HeightMethod::WaterVapour
        } else {
            HeightMethod::Window
        };
        let of_whole_box = |kelvin: f32| Top {
            kelvin,
            error: WHOLE_BOX_ERROR_K,
            method,
            change: f32::NAN,
            gradient: f32::NAN,
        };
        let (sun, places) = (
            inputs.scene.middle().metadata.time.map(Sun::at),
            (channel == Channel::ShortWave).then(|| inputs.get::<Winds>()),
        );
        let is_sunlit = |row: usize| {
            places.is_some_and(|winds| {
                sun.zip(winds.place(row))
                    .is_none_or(|(sun, place)| sun.elevation(place) > NIGHT_DEGREES)
            })
        };
        let measured =
            |row: usize| tops.map_or_else(|| temperatures?.0[row].get().map(of_whole_box), |tops| tops.0[row]);
        let top = |row: usize| measured(row).filter(|_| !is_sunlit(row));
        let count = inputs.get::<Legs>().rows();
        let each = (0..count).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        let (rows, backgrounds): (Vec<_>, _) = match model_of(inputs) {
            Some(model) => {
                let winds: &Winds = inputs.get();
                each.map(|row| {
                    top(row)
                        .and_then(|top| in_model(top, &model.column(winds.place(row)?)?))
                        .unzip()
                })
                .unzip()
            }
            None => (
                each.map(|row| top(row).map(|top| self.without_model(top))).collect(),
                Vec::new(),
            ),
        };
        if let Some(model) = model_of(inputs) {
            check_coverage(model, inputs, |row| rows[row].is_none() && top(row).is_some())?;
        }
        let mut notes = Vec::from_iter(note_of_low_end(&rows, model_of(inputs).map_or("profile", |_| "model")));
        if places.is_some() && (0..count).any(|row| measured(row).is_some() && is_sunlit(row)) {
            notes.push("near 3.9 µm sunlight adds to a cloud's temperature, so winds have a pressure only where it is known to be night".into());
        }
        if tops.is_some()
            && channel == Channel::Window
            && inputs.find::<Sky>().is_none_or(|sky| sky.radiances.is_none())
        {
            notes.push("thin cloud is placed too low without a second channel; give one with --water-vapour".into());
        }
        Ok(Pressures {
            rows,
            backgrounds,
            notes,
        })
    }
}

impl Height {
    fn without_model(&self, top: Top) -> Pressure {
        match &self.profile {
            Some(profile) => pressure_of(top, PROFILE_ERROR_K, |kelvin| profile.place(kelvin.into())),
            None => pressure_of(top, STANDARD_ERROR_K, in_standard_atmosphere),
        }
    }
}
