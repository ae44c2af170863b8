//! From peaks to vectors: sub-pixel fits, winds, heights and quality.

mod height;
pub mod pyramid;
mod quality;
mod quality_index;
mod refinement;
mod subpixel;
mod uncertainty;
mod vector;
mod winds;

pub use height::Profile;
pub use quality::{Thresholds, median};
pub use subpixel::Subpixel;
pub use uncertainty::Uncertainty;
pub use vector::{Leg, Placed, Status, Vector};
pub use winds::Scales;

use crate::base::error::Result;
use crate::image::scene::Scene;
use crate::search::refine::Refine;
use crate::search::{Grid, Match, Search, SearchSpec, Searcher, Texture};
use crate::settings::Fields;
use rayon::prelude::*;
use refinement::Refinement;

/// The motion of every target in pixels: all that needs the images, and so is kept while thresholds change.
#[derive(Debug, Clone)]
pub struct Motion {
    pub spec: SearchSpec,
    pub grid: Grid,
    pub targets: Vec<Tracked>,
}

#[derive(Debug, Clone, Copy)]
pub struct Tracked {
    /// `Missing` also if a leg found nothing because of missing pixels.
    pub texture: Texture,
    pub backward: Option<Leg>,
    pub forward: Option<Leg>,
    pub temperature: Option<f32>,
}

/// Turns an offset into the frame that a leg searches into motion forward in time.
pub fn leg_direction(search: &Search, leg: usize) -> f32 {
    if leg + 1 < search.others.len() { -1.0 } else { 1.0 }
}

impl Motion {
    pub fn measure(searcher: &mut Searcher, scene: &Scene, search: &Search, settings: &Fields) -> Result<Self> {
        let (scales, forward) = (Scales::of(scene, settings)?, search.others.len() - 1);
        let intervals: Vec<f32> = (0..=forward).map(|leg| scales.to_mean_interval(leg).recip()).collect();
        let matches = pyramid::search(searcher, search, settings.levels, &intervals)?;
        let fitted = |(leg, found): (usize, &Vec<Option<Match>>)| -> Vec<Option<Leg>> {
            let (direction, area) = (leg_direction(search, leg), search.spec.area());
            found.par_iter().map(|found| Some(Leg::of(found.as_ref()?, settings.subpixel, direction, area))).collect()
        };
        let mut legs: Vec<_> = matches.legs.iter().enumerate().map(fitted).collect();
        if settings.refine != Refine::None || settings.retry {
            let mut refinement = Refinement::new(searcher, search, settings.refine, &intervals, &mut legs);
            if settings.refine != Refine::None {
                refinement.refine_all()?;
            }
            if settings.retry {
                refinement.retry()?;
            }
        }

        let is_kelvin = scene.middle().metadata.is_kelvin();
        let track = |target: usize| {
            let is_blocked = |leg: usize| legs[leg][target].is_none() && has_missing_pixel(search, target, leg);
            let texture = match matches.textures[target] {
                Texture::Contrast(_) if (0..=forward).any(is_blocked) => Texture::Missing,
                texture => texture,
            };
            let matched = legs[forward][target].filter(|_| is_kelvin);
            let temperature = matched.and_then(|leg| height::driving_temperature(search, target, leg.motion()));
            Tracked {
                texture,
                backward: legs[0][target].filter(|_| forward > 0),
                forward: legs[forward][target],
                temperature,
            }
        };
        Ok(Self {
            spec: search.spec,
            grid: search.grid,
            targets: (0..search.grid.count()).into_par_iter().map(track).collect(),
        })
    }

    pub fn centre(&self, target: usize) -> [f64; 2] {
        self.grid.start(target).map(|start| start as f64 + self.spec.half_box())
    }

    pub fn vectors(&self, scales: &Scales, profile: Option<&Profile>, thresholds: &Thresholds) -> Vec<Vector> {
        let measure = |(target, tracked): (usize, &Tracked)| {
            let mut vector = Vector::at(self.centre(target), tracked);
            vector.pressure = tracked.temperature.map(|kelvin| height::pressure(profile, kelvin));
            scales.apply(&mut vector);
            vector
        };
        let mut vectors: Vec<Vector> = self.targets.par_iter().enumerate().map(measure).collect();
        quality::judge(&mut vectors, self, scales, thresholds);
        vectors
    }

    pub fn neighbours(&self, target: usize, radius: usize) -> impl Iterator<Item = usize> + use<> {
        self.grid.around(target, radius, neighbour_spacing(&self.spec))
    }

    /// The target whose centre is nearest to a position.
    pub fn nearest(&self, position: [f64; 2]) -> usize {
        self.grid.nearest(&self.spec, position)
    }
}

/// Neighbours are about half a box apart, however fine the grid is. Nearer ones would share a target's mistakes.
fn neighbour_spacing(spec: &SearchSpec) -> usize {
    (spec.target_box / 2 / spec.step).max(1)
}

fn has_missing_pixel(search: &Search, target: usize, leg: usize) -> bool {
    let (frame, spec, start) = (search.others[leg], search.spec, search.grid.start(target));
    let last = |axis: usize, size: usize| (start[axis] + spec.target_box + spec.reach()).min(size) as isize - 1;
    frame.is_incomplete(
        start.map(|at| at.saturating_sub(spec.reach()) as isize),
        [last(0, frame.width()), last(1, frame.height())],
    )
}

pub use crate::base::plane::{distance, length};
