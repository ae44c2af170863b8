//! From peaks to vectors: sub-pixel fits, winds, heights and quality.

pub mod derived;
mod height;
mod quality;
mod quality_index;
mod subpixel;
mod vector;
mod winds;

pub use height::Profile;
pub use quality::{Check, Thresholds, median};
pub use subpixel::Subpixel;
pub use vector::{Leg, Status, Vector};
pub use winds::Scales;

use crate::scene::Scene;
use crate::search::{Grid, Matches, Search, SearchSpec, Texture};
use rayon::prelude::*;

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
    pub fn of(scene: &Scene, search: &Search, matches: &Matches, fit: Subpixel) -> Self {
        let (is_kelvin, forward) = (scene.middle().metadata.is_kelvin(), search.others.len() - 1);
        let track = |target: usize| {
            let leg = |leg: usize| matches.legs[leg][target].map(|found| Leg::of(&found, fit, leg_direction(search, leg)));
            let is_blocked = |leg: usize| matches.legs[leg][target].is_none() && has_missing_pixel(search, target, leg);
            let texture = match matches.textures[target] {
                Texture::Contrast(_) if (0..=forward).any(is_blocked) => Texture::Missing,
                texture => texture,
            };
            let matched = matches.legs[forward][target].filter(|_| is_kelvin);
            let temperature = matched.and_then(|found| height::driving_temperature(search, target, found.best));
            Tracked { texture, backward: if forward > 0 { leg(0) } else { None }, forward: leg(forward), temperature }
        };
        Self { spec: search.spec, grid: search.grid, targets: (0..search.grid.count()).into_par_iter().map(track).collect() }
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

    /// The targets around one, `radius` deep, at about half a box apart however fine the grid is.
    /// Nearer ones would share nearly all of its pixels, and so its mistakes.
    pub fn neighbours(&self, target: usize, radius: usize) -> impl Iterator<Item = usize> + use<> {
        self.grid.around(target, radius, (self.spec.target_box / 2 / self.grid.step).max(1))
    }
}

fn has_missing_pixel(search: &Search, target: usize, leg: usize) -> bool {
    let (frame, spec) = (search.others[leg], search.spec);
    let within = |start: usize, size: usize| start.saturating_sub(spec.reach())..(start + spec.target_box + spec.reach()).min(size);
    let [x, y] = search.grid.start(target);
    within(y, frame.height()).any(|y| frame.row(y)[within(x, frame.width())].iter().any(|value| value.is_nan()))
}

pub fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}

pub fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    length([a[0] - b[0], a[1] - b[1]])
}
