//! From pixels a frame to metres a second.

use super::uncertainty::Covariance;
use super::{Leg, Vector, distance, length};
use crate::base::error::{Error, Result};
use crate::geo::{LatLon, Navigation, travel};
use crate::image::scene::Scene;
use crate::settings::Fields;
use std::sync::Arc;

/// What is known of the size of a pixel and the time between frames.
#[derive(Debug, Clone)]
pub struct Scales {
    navigation: Option<Arc<Navigation>>,
    pixel_size_m: Option<f64>,
    /// One for each leg.
    pub intervals_s: Option<Vec<f64>>,
    legs: usize,
    pub warnings: Vec<String>,
}

impl Scales {
    /// What the files say comes first.
    pub fn of(scene: &Scene, settings: &Fields) -> Result<Self> {
        let (legs, navigation, mut warnings) =
            (scene.frames.len() - 1, scene.middle().metadata.navigation.clone(), Vec::new());
        if settings.dt.as_ref().is_some_and(|dt| dt.len() > legs) {
            return Err(Error::Settings("dt gives two intervals, but a pair of frames has one".into()));
        }
        if settings.dt.is_some() && scene.intervals().is_some() {
            warnings.push("the files give their own times, so dt is not used".into());
        }
        if settings.pixel_size.is_some() && navigation.is_some() {
            warnings.push("the files give their own projection, so pixel_size is not used".into());
        }
        let intervals_s =
            scene.intervals().or(settings.dt.as_ref().map(|dt| dt.iter().copied().cycle().take(legs).collect()));
        Ok(Self { navigation, pixel_size_m: settings.pixel_size, intervals_s, legs, warnings })
    }

    pub fn legs(&self) -> usize {
        self.legs
    }

    pub fn has_winds(&self) -> bool {
        self.intervals_s.is_some() && (self.navigation.is_some() || self.pixel_size_m.is_some())
    }

    /// The shorter side of a pixel on the ground.
    pub fn pixel_metres(&self, at: [f64; 2]) -> Option<f64> {
        let Some(navigation) = &self.navigation else { return self.pixel_size_m };
        let side = |by: [f64; 2]| navigation.travel(at, by).map(|[east, north]| east.hypot(north));
        Some(side([1.0, 0.0])?.min(side([0.0, 1.0])?))
    }

    /// The speed of so many pixels in the longer interval.
    pub fn speed_of(&self, pixels: f64, at: [f64; 2]) -> Option<f64> {
        Some(pixels * self.pixel_metres(at)? / self.intervals_s.as_ref()?.iter().copied().reduce(f64::max)?)
    }

    /// What turns a leg's pixels into pixels in the mean interval.
    pub fn to_mean_interval(&self, leg: usize) -> f32 {
        self.intervals_s.as_ref().map_or(1.0, |seconds| seconds.iter().sum::<f64>() / self.legs as f64 / seconds[leg])
            as f32
    }

    /// `direction` is -1 for the backward leg, whose far end is where the cloud was.
    fn wind(&self, from: [f64; 2], place: Option<LatLon>, leg: &Leg, direction: f64, seconds: f64) -> Option<[f32; 2]> {
        let [dx, dy] = [leg.dx, leg.dy].map(f64::from);
        let metres = match &self.navigation {
            Some(navigation) => {
                let far_end = navigation.locate([from[0] + direction * dx, from[1] + direction * dy])?;
                travel(place?, far_end).map(|metres| direction * metres)
            }
            None => [dx * self.pixel_size_m?, -dy * self.pixel_size_m?],
        };
        Some(metres.map(|metres| (metres / seconds) as f32 + 0.0))
    }

    pub(super) fn apply(&self, vector: &mut Vector) {
        let position = vector.position();
        let place = self.navigation.as_ref().and_then(|navigation| navigation.locate(position));
        (vector.lat, vector.lon) = place.map(|place| (place.lat as f32, place.lon as f32)).unzip();
        vector.zenith = place.and_then(|place| Some(self.navigation.as_ref()?.zenith(place)? as f32));

        let mut rescaled = [None; 2];
        let legs = [(&mut vector.backward, 0, -1.0), (&mut vector.forward, self.legs - 1, 1.0)];
        for ((leg, number, direction), rescaled) in legs.into_iter().zip(&mut rescaled) {
            let Some(leg) = leg else { continue };
            leg.wind = self
                .intervals_s
                .as_ref()
                .and_then(|seconds| self.wind(position, place, leg, direction, seconds[number]));
            *rescaled = Some([leg.dx, leg.dy].map(|pixels| pixels * self.to_mean_interval(number)));
        }
        vector.leg_difference = rescaled[0].zip(rescaled[1]).map(|(backward, forward)| distance(backward, forward));
        (vector.dx, vector.dy) = mean(rescaled).map(|[dx, dy]| (dx, dy)).unzip();

        let legs = [(vector.backward, 0), (vector.forward, self.legs - 1)]
            .into_iter()
            .filter_map(|(leg, number)| Some((leg?, number)));
        vector.uncertainty =
            Covariance::of_mean(legs.map(|(leg, number)| Some((leg.covariance?, self.to_mean_interval(number)))));

        if let Some([u, v]) = mean([vector.backward, vector.forward].map(|leg| leg?.wind)) {
            let speed = length([u, v]);
            let direction = if speed > 0.0 { (u.atan2(v).to_degrees() + 180.0) % 360.0 } else { 0.0 };
            (vector.u, vector.v, vector.speed, vector.direction) = (Some(u), Some(v), Some(speed), Some(direction));
        }
    }

    /// A target on a map that cannot place it is in space, whatever its pixels hold.
    pub(super) fn is_off_earth(&self, vector: &Vector) -> bool {
        self.navigation.is_some() && vector.lat.is_none()
    }
}

fn mean(pair: [Option<[f32; 2]>; 2]) -> Option<[f32; 2]> {
    pair.into_iter().flatten().reduce(|a, b| [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0])
}
