//! The `winds` stage: each target's place, and its legs as one displacement and one wind.

use super::Scales;
use super::quality::index::leg_agreement;
use crate::base::batch::{BATCH, Batch, Items, batches, each_lane, flattened, row};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::base::maybe::Maybe;
use crate::base::plane::{distance, length, midpoint};
use crate::geo::Survey;
use crate::motion::{Intervals, Legs};
use crate::search::{Direction, Engine, Targets};
use crate::stage::{Columns, Inputs, Stage, bytes_of};
use rayon::prelude::*;

/// Two sizes of a pixel that differ by less are the same.
const SAME_SIZE_SHARE: f64 = 0.001;

parameters! {
    pub struct Navigate in Winds {
        /// Metres across a pixel, for images with no projection. Row 0 is north, unless the file's axes say otherwise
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

/// How the legs compare.
#[derive(Debug, Clone, Copy)]
pub struct Consistency {
    /// In pixels, over the mean interval.
    pub leg_difference: Maybe,
    /// The greater of the differences in u and in v, in m/s.
    pub acceleration: Maybe,
    /// In speed, in direction and as vectors, each from 0 to 1.
    pub agreement: Maybe<[f32; 3]>,
    pub has_leg_into_space: bool,
}

pub struct Winds {
    pub scales: Scales,
    pub places: Vec<Place>,
    /// The mean of the legs: in pixels, over the mean interval.
    pub displacements: Vec<Maybe<[f32; 2]>>,
    /// The mean of the legs: eastward and northward, in m/s.
    pub winds: Vec<Maybe<[f32; 2]>>,
    pub consistencies: Vec<Consistency>,
    doubt: Option<String>,
}

impl Winds {
    /// A target on a map that cannot place it is in space, whatever its pixels hold.
    pub fn is_off_earth(&self, target: usize) -> bool {
        self.scales.navigation.is_some() && self.places[target].lat_lon.get().is_none()
    }

    pub fn place(&self, row: usize) -> Option<crate::geo::LatLon> {
        let [lat, lon] = self.places[row].lat_lon.get()?.map(f64::from);
        Some(crate::geo::LatLon { lat, lon })
    }

    pub fn pixels(&self, target: usize) -> Option<f32> {
        self.displacements[target].get().map(length)
    }

    /// In m/s if there are winds, and otherwise in pixels.
    pub fn speed_or_pixels(&self, target: usize) -> Option<f32> {
        if self.scales.has_winds() {
            self.winds[target].get().map(length)
        } else {
            self.pixels(target)
        }
    }
}

impl Columns for Winds {
    fn bytes(&self) -> usize {
        bytes_of(&self.places) + bytes_of(&self.displacements) + bytes_of(&self.winds) + bytes_of(&self.consistencies)
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.doubt.clone())
    }
}

/// For each leg, columns along two axes. A leg that is absent is NaN.
type ByLeg<T> = [[Batch<T>; 2]; 2];

impl Stage for Navigate {
    const NAME: &'static str = "winds";
    type Output = Winds;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Winds> {
        let (targets, legs, intervals): (&Targets, &Legs, &Intervals) = (inputs.get(), inputs.get(), inputs.get());
        let metadata = &inputs.scene.middle().metadata;
        let doubt = self.pixel_size.and_then(|given| match metadata.plane.sides_m {
            _ if metadata.navigation.is_some() => {
                Some("the files give their own projection, so pixel_size is not used".into())
            }
            Some(own @ [east, north]) if own.iter().any(|side| (side / given - 1.0).abs() > SAME_SIZE_SHARE) => Some(
                format!("pixel_size is used in place of the files' own axes, which give {east} x {north} m"),
            ),
            _ => None,
        });
        let scales = Scales {
            navigation: metadata.navigation.clone(),
            sides_m: self.pixel_size.map(|side| [side; 2]).or(metadata.plane.sides_m),
            orientation: metadata.plane.orientation,
            intervals_s: intervals.seconds.clone(),
        };
        let navigate = |batch: Items| {
            let motions = [0, 1].map(|leg| batch.columns(|target| legs.motion(target, leg).or_nan()));
            let (places, metres) = survey(
                &scales,
                &batch.columns(|row| legs.position(targets, row)),
                &motions,
                legs.count,
            );
            let (displacements, winds, consistencies) = combine(&scales, intervals, &motions, &metres);
            ((places, displacements), (winds, consistencies))
        };
        let ((places, displacements), (winds, consistencies)) = batches(legs.rows()).map(navigate).unzip();
        Ok(Winds {
            scales,
            doubt,
            places: flattened(places, legs.rows()),
            displacements: flattened(displacements, legs.rows()),
            winds: flattened(winds, legs.rows()),
            consistencies: flattened(consistencies, legs.rows()),
        })
    }
}

/// Where the targets are, and the metres east and north of each leg.
fn survey(scales: &Scales, centres: &[Batch<f64>; 2], motions: &ByLeg<f32>, legs: usize) -> (Batch<Place>, ByLeg<f64>) {
    let Some(navigation) = &scales.navigation else {
        let metres = |motion: [Batch<f32>; 2]| {
            let travels: Batch<[f64; 2]> =
                std::array::from_fn(|lane| scales.flat_travel(row(&motion, lane).map(f64::from)));
            [0, 1].map(|axis| travels.map(|travel| travel[axis]))
        };
        return (
            [Place {
                lat_lon: Maybe::NONE,
                zenith: Maybe::NONE,
            }; BATCH],
            motions.map(metres),
        );
    };
    // The far end of a backward leg is where the cloud was.
    let sign = |leg: usize| f64::from(Direction::of(leg, legs).sign());
    let far_end = |leg: usize, axis: usize| {
        std::array::from_fn(|lane| centres[axis][lane] + sign(leg) * f64::from(motions[leg][axis][lane]))
    };
    let mut survey = Survey::of(
        navigation,
        centres,
        &[0, 1].map(|leg| [0, 1].map(|axis| far_end(leg, axis))),
    );
    for (leg, travel) in survey.travels.iter_mut().enumerate() {
        travel
            .as_flattened_mut()
            .iter_mut()
            .for_each(|metres| *metres *= sign(leg));
    }
    let place = |lane: usize| Place {
        lat_lon: Maybe::unless_nan(row(&survey.lat_lon, lane).map(|degrees| degrees as f32)),
        zenith: Maybe::unless_nan(survey.zenith[lane] as f32),
    };
    (std::array::from_fn(place), survey.travels)
}

type Means = Batch<Maybe<[f32; 2]>>;

/// The mean displacements, the mean winds, and how the legs compare.
fn combine(
    scales: &Scales,
    intervals: &Intervals,
    motions: &ByLeg<f32>,
    metres: &ByLeg<f64>,
) -> (Means, Means, Batch<Consistency>) {
    let seconds = [0, 1].map(|leg| {
        scales
            .intervals_s
            .as_ref()
            .and_then(|all| all.get(leg))
            .copied()
            .unwrap_or(f64::NAN)
    });
    let to_mean = [0, 1].map(|leg| intervals.to_mean.get(leg).copied().unwrap_or(f32::NAN));
    let [dx, dy, u, v, leg_difference, acceleration, agreement @ ..] = each_lane(
        #[inline(always)]
        |lane| {
            let pixels = |leg: usize| {
                [
                    motions[leg][0][lane] * to_mean[leg],
                    motions[leg][1][lane] * to_mean[leg],
                ]
            };
            // Adding zero turns -0 into 0.
            let part = |leg: usize, axis: usize| (metres[leg][axis][lane] / seconds[leg]) as f32 + 0.0;
            let (first, second) = ([part(0, 0), part(0, 1)], [part(1, 0), part(1, 1)]);
            let ([dx, dy], [u, v]) = (mean(pixels(0), pixels(1)), mean(first, second));
            let [speed, direction, vector] = leg_agreement(first, second);
            let acceleration = (first[0] - second[0]).abs().max((first[1] - second[1]).abs());
            [
                dx,
                dy,
                u,
                v,
                distance(pixels(0), pixels(1)),
                acceleration,
                speed,
                direction,
                vector,
            ]
        },
    );
    let has_winds = scales.has_winds();
    let is_into_space =
        |leg: usize, lane: usize| has_winds && !motions[leg][0][lane].is_nan() && metres[leg][0][lane].is_nan();
    let consistency = |lane: usize| Consistency {
        leg_difference: Maybe::unless_nan(leg_difference[lane]),
        acceleration: Maybe::unless_nan(acceleration[lane]),
        agreement: Maybe::unless_nan(row(&agreement, lane)),
        has_leg_into_space: is_into_space(0, lane) || is_into_space(1, lane),
    };
    let means = |x: Batch<f32>, y: Batch<f32>| std::array::from_fn(|lane| Maybe::unless_nan([x[lane], y[lane]]));
    (means(dx, dy), means(u, v), std::array::from_fn(consistency))
}

/// Of those that are not NaN.
#[inline(always)]
fn mean(first: [f32; 2], second: [f32; 2]) -> [f32; 2] {
    let or_other = |own: f32, other: f32| if own.is_nan() { other } else { own };
    midpoint(
        [or_other(first[0], second[0]), or_other(first[1], second[1])],
        [or_other(second[0], first[0]), or_other(second[1], first[1])],
    )
}
