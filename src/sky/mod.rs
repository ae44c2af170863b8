//! The `sky` stage: what is known of the scene beside its own frames. That is a model, a second channel and a cloud mask.

mod companions;
mod files;
mod radiance;

pub use radiance::{Planck, Radiances};

use crate::base::error::{Error, Result};
use crate::base::keys::{Key, parameters};
use crate::formats::models::Atmosphere;
use crate::geo::LatLon;
use crate::image::channel::Channel;
use crate::image::mask::Mask;
use crate::image::scene::Scene;
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage};
use files::KeptModel;

use std::path::PathBuf;

/// Places along each side of the frame, from which the part of a model that is needed is found.
const PROBES: usize = 65;
const USUAL_WINDOW_UM: f64 = 10.8;
const USUAL_VAPOUR_UM: f64 = 6.2;

parameters! {
    pub struct Ancillary in Winds {
        /// Temperature, and perhaps height and wind, on pressure levels: GRIB2 or NetCDF files, or a folder of them
        model: Option<Vec<PathBuf>> = None => Key::other("Model", "FILE...", files::paths).of_these_frames(), then Self::stamp;
        /// The channel that gives thin cloud its height: a variable in the frames' own files, other files, or both
        water_vapour: Option<Vec<String>> = None =>
            Key::other("Water vapour", "VARIABLE|FILE...", files::paths_or_name).of_these_frames(), then Self::stamp;
        /// ABI's clear-sky mask, or any image on the frames' grid in which cloud is not zero. Of several, the one of the middle frame's time
        cloud_mask: Option<Vec<PathBuf>> = None => Key::other("Cloud mask", "FILE...", files::paths).of_these_frames(), then Self::stamp;
        /// Of the frames, in micrometres, where their files and their channel's name do not give it
        wavelength: Option<f64> = None => Key::real("Wavelength", 0.3..=20.0).in_units(" µm").usually(USUAL_WINDOW_UM).of_these_frames();
        /// Likewise, of the water-vapour channel
        vapour_wavelength: Option<f64> = None =>
            Key::real("Vapour wavelength", 5.0..=7.8).in_units(" µm").usually(USUAL_VAPOUR_UM).of_these_frames();
    }
    unlisted {
        /// Changes when one of those files does.
        stamp: Option<String> = None;
        kept_model: KeptModel = KeptModel::default();
    }
}

pub struct Sky {
    pub model: Option<Atmosphere>,
    pub has_model_winds: bool,
    pub radiances: Option<Radiances>,
    /// The pixels of the middle frame that are cloud.
    pub cloud: Option<Mask>,
    wavelength: Option<f64>,
    notes: Vec<String>,
}

impl Columns for Sky {
    fn bytes(&self) -> usize {
        0
    }

    fn warnings(&self) -> Vec<String> {
        self.notes.clone()
    }
}

/// Of the frames, in micrometres.
pub fn wavelength_of(inputs: &Inputs) -> Option<f64> {
    inputs
        .find::<Sky>()
        .map_or(inputs.scene.middle().metadata.wavelength(), |sky| sky.wavelength)
}

pub fn channel_of(inputs: &Inputs) -> Channel {
    Channel::at(wavelength_of(inputs))
}

pub fn model_of<'a>(inputs: &Inputs<'a>) -> Option<&'a Atmosphere> {
    inputs.find::<Sky>()?.model.as_ref()
}

/// Places spread over a scene, and along its edges.
pub fn places_in(scene: &Scene) -> Vec<LatLon> {
    let size = scene.middle().size();
    let pixel = |n: usize| {
        [(n % PROBES, size[0]), (n / PROBES, size[1])]
            .map(|(nth, side)| (nth * (side - 1)) as f64 / (PROBES - 1) as f64)
    };
    (0..PROBES * PROBES)
        .filter_map(|n| scene.navigation()?.locate(pixel(n)))
        .collect()
}

impl Stage for Ancillary {
    const NAME: &'static str = "sky";
    type Output = Sky;

    fn is_idle(&self, scene: &Scene) -> bool {
        *self == Self::default() && scene.companions.water_vapour.is_empty() && scene.companions.cloud_mask.is_none()
    }

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Sky> {
        let (scene, mut notes) = (inputs.scene, Vec::new());
        let wavelength = self.wavelength.or(scene.middle().metadata.wavelength());
        let model = self
            .model
            .as_ref()
            .map(|paths| self.atmosphere(paths, scene))
            .transpose()?;
        notes.extend(model.iter().flat_map(|model| model.notes.clone()));
        let named = self
            .cloud_mask
            .as_ref()
            .map(|paths| companions::cloud_image(paths, scene));
        let image = named.transpose()?.or(scene.companions.cloud_mask.clone());
        let cloud = image.map(|image| companions::cloud_mask(&image, scene, &mut notes));
        Ok(Sky {
            has_model_winds: model.as_ref().is_some_and(Atmosphere::has_winds),
            model,
            cloud: cloud.transpose()?,
            radiances: self.radiances(scene, wavelength, &mut notes)?,
            wavelength,
            notes,
        })
    }
}

impl Ancillary {
    fn stamp(&mut self) {
        self.stamp = crate::formats::images::stamp(&self.files());
    }

    /// All that it names, so that no output replaces one.
    pub fn files(&self) -> Vec<PathBuf> {
        let of_vapour = self
            .water_vapour
            .iter()
            .flatten()
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        self.model
            .iter()
            .chain(&self.cloud_mask)
            .flatten()
            .cloned()
            .chain(of_vapour)
            .collect()
    }

    fn atmosphere(&self, paths: &[PathBuf], scene: &Scene) -> Result<Atmosphere> {
        let model = self.kept_model.open(paths)?;
        let (places, metadata) = (places_in(scene), &scene.middle().metadata);
        let Some(time) = metadata.time.filter(|_| !places.is_empty()) else {
            return Err(
                model.refusal("a model needs frames that have times and a projection; use --profile for others")
            );
        };
        let atmosphere = model.at(time, &places)?;
        if metadata.is_kelvin() && !atmosphere.has_temperatures() {
            return Err(model.refusal("heights need the model's temperature at two levels or more"));
        }
        Ok(atmosphere)
    }

    fn radiances(&self, scene: &Scene, wavelength: Option<f64>, notes: &mut Vec<String>) -> Result<Option<Radiances>> {
        let frames = match &self.water_vapour {
            Some(words) => companions::water_vapour(words, scene)?,
            None if scene.companions.water_vapour.is_empty() => return Ok(None),
            None => companions::own_water_vapour(scene)?,
        };
        if !scene.middle().metadata.is_kelvin() || Channel::at(wavelength) != Channel::Window {
            notes.push(
                "water_vapour (--water-vapour) has no effect: it needs frames of an infrared window, in kelvin".into(),
            );
            return Ok(None);
        }
        let (name, stated) = (
            &frames[0].name,
            self.vapour_wavelength.or(frames[0].metadata.wavelength()),
        );
        if !frames.iter().all(|frame| frame.metadata.is_kelvin()) {
            return Err(Error::Frames(format!(
                "{name}: the water-vapour channel must be in kelvin"
            )));
        }
        if let Some(micrometres) = stated.filter(|_| Channel::at(stated) != Channel::WaterVapour) {
            return Err(Error::Frames(format!(
                "{name}: at {micrometres} µm, that is not a water-vapour channel"
            )));
        }
        let mut known =
            |given: Option<f64>, usual: f64, whose: &str, flag: &str| {
                notes.extend(given.is_none().then(|| {
                    format!("the {whose} wavelength is not known, and is taken to be {usual} µm; see --{flag}")
                }));
                Planck::at(given.unwrap_or(usual))
            };
        let channels = [
            known(wavelength, USUAL_WINDOW_UM, "frames'", "wavelength"),
            known(stated, USUAL_VAPOUR_UM, "water-vapour channel's", "vapour-wavelength"),
        ];
        Radiances::of(scene, &frames, channels).map(Some)
    }
}
