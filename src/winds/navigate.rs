//! The `winds` stage: each target's place, and its legs as one displacement and one wind.

use super::Scales;
use super::quality::index::leg_agreement;
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::base::maybe::Maybe;
use crate::base::plane::{distance, length, midpoint};
use crate::geo::Site;
use crate::motion::{Intervals, Legs};
use crate::search::{Direction, Engine, Targets};
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, bytes_of};
use rayon::prelude::*;

parameters! {
    pub struct Navigate in Winds {
        /// Metres across a pixel, for images with no projection: square pixels, row 0 north
        pixel_size: Option<f64> = None
            => Key::real("Pixel size", 1e-12..=1e7).in_units(" m").usually(4000.0).of_these_frames();
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// Degrees north and east.
    pub lat_lon: Maybe<[f32; 2]>,
    /// Of a geostationary satellite, in degrees.
    pub zenith: Maybe,
}

/// In pixels, over the mean interval.
#[derive(Debug, Clone, Copy)]
pub struct Displacement {
    /// Of the legs.
    pub mean: Maybe<[f32; 2]>,
    pub leg_difference: Maybe,
}

#[derive(Debug, Clone, Copy)]
pub struct Wind {
    /// Of the legs: eastward and northward, in m/s.
    pub mean: Maybe<[f32; 2]>,
    /// How well the legs agree in speed, in direction and as vectors, each from 0 to 1.
    pub agreement: Maybe<[f32; 3]>,
    pub has_leg_into_space: bool,
}

pub struct Winds {
    pub scales: Scales,
    pub places: Vec<Place>,
    pub displacements: Vec<Displacement>,
    pub winds: Vec<Wind>,
}

impl Winds {
    /// A target on a map that cannot place it is in space, whatever its pixels hold.
    pub fn is_off_earth(&self, target: usize) -> bool {
        self.scales.navigation.is_some() && self.places[target].lat_lon.get().is_none()
    }

    pub fn pixels(&self, target: usize) -> Option<f32> {
        self.displacements[target].mean.get().map(length)
    }

    /// In m/s if there are winds, and otherwise in pixels.
    pub fn speed_or_pixels(&self, target: usize) -> Option<f32> {
        if self.scales.has_winds() { self.winds[target].mean.get().map(length) } else { self.pixels(target) }
    }
}

impl Columns for Winds {
    fn bytes(&self) -> usize {
        bytes_of(&self.places) + bytes_of(&self.displacements) + bytes_of(&self.winds)
    }

    fn warnings(&self) -> Vec<String> {
        let is_unused = self.scales.pixel_size_m.is_some() && self.scales.navigation.is_some();
        Vec::from_iter(is_unused.then(|| "the files give their own projection, so pixel_size is not used".into()))
    }
}

impl Stage for Navigate {
    const NAME: &'static str = "winds";
    type Output = Winds;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Winds> {
        let (targets, legs, intervals): (&Targets, &Legs, &Intervals) = (inputs.get(), inputs.get(), inputs.get());
        let scales = Scales {
            navigation: inputs.scene.middle().metadata.navigation.clone(),
            pixel_size_m: self.pixel_size,
            intervals_s: intervals.seconds.clone(),
        };
        let navigate = |target: usize| {
            let motions = legs.found[target].map(|found| found.map(|found| found.motion));
            let centre = targets.centre(target);
            let (place, site) = locate(&scales, centre);
            let leg_wind = |leg: usize| {
                let metres = metres(&scales, centre, site.as_ref(), motions[leg]?, Direction::of(leg, legs.count))?;
                let seconds = scales.intervals_s.as_ref()?[leg];
                // Adding zero turns -0 into 0.
                Some(metres.map(|metres| (metres / seconds) as f32 + 0.0))
            };
            let winds = [leg_wind(0), leg_wind(1)];
            let wind = Wind {
                mean: mean(winds).into(),
                agreement: winds[0].zip(winds[1]).map(|(backward, forward)| leg_agreement(backward, forward)).into(),
                has_leg_into_space: scales.has_winds() && (0..2).any(|leg| motions[leg].is_some() && winds[leg].is_none()),
            };
            (place, (displacement(motions, intervals), wind))
        };
        let each = (0..targets.count()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        let (places, (displacements, winds)) = each.map(navigate).unzip();
        Ok(Winds { scales, places, displacements, winds })
    }
}

#[inline]
fn locate(scales: &Scales, centre: [f64; 2]) -> (Place, Option<Site>) {
    let navigation = scales.navigation.as_deref();
    let Some((navigation, (lat_lon, site))) = navigation.and_then(|map| Some((map, map.site(centre)?))) else {
        return (Place { lat_lon: Maybe::NONE, zenith: Maybe::NONE }, None);
    };
    let place = Place {
        lat_lon: Some([lat_lon.lat as f32, lat_lon.lon as f32]).into(),
        zenith: navigation.zenith(&site).map(|degrees| degrees as f32).into(),
    };
    (place, Some(site))
}

/// East and north. The far end of a backward leg is where the cloud was.
#[inline]
fn metres(scales: &Scales, centre: [f64; 2], site: Option<&Site>, motion: [f32; 2], direction: Direction) -> Option<[f64; 2]> {
    let ([dx, dy], sign) = (motion.map(f64::from), f64::from(direction.sign()));
    let Some(navigation) = &scales.navigation else {
        return scales.pixel_size_m.map(|size| [dx * size, -dy * size]);
    };
    let far_end = navigation.vertical([centre[0] + sign * dx, centre[1] + sign * dy])?;
    Some(site?.travel_to(far_end).map(|metres| sign * metres))
}

#[inline]
fn displacement(motions: [Option<[f32; 2]>; 2], intervals: &Intervals) -> Displacement {
    let rescaled = [0, 1].map(|leg| Some(motions[leg]?.map(|pixels| pixels * intervals.to_mean[leg])));
    Displacement {
        mean: mean(rescaled).into(),
        leg_difference: rescaled[0].zip(rescaled[1]).map(|(backward, forward)| distance(backward, forward)).into(),
    }
}

#[inline]
fn mean(legs: [Option<[f32; 2]>; 2]) -> Option<[f32; 2]> {
    match legs {
        [Some(backward), Some(forward)] => Some(midpoint(backward, forward)),
        [backward, forward] => backward.or(forward),
    }
}
