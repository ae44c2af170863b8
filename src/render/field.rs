//! A number for each target, drawn as a heatmap over the image.

use super::{ColourMap, ColourScale, Layer, Rgba, scale_end};
use crate::base::plane::distance;
use crate::pipeline::Tracking;
use crate::products::kinematics::divergence_and_vorticity;
use crate::search::{Matches, Targets};
use rayon::prelude::*;

#[derive(Debug, Clone)]
pub struct Field {
    pub size: [usize; 2],
    /// The rectangle of the image that its cells cover.
    pub extent: [[f64; 2]; 2],
    /// NaN in a hole.
    pub values: Vec<f32>,
    pub scale: ColourScale,
}

/// A value of each target, for each cell of their lattice.
fn by_cell(targets: &Targets, value: &(dyn Fn(usize) -> Option<f32> + Sync)) -> Vec<f32> {
    let cells = (0..targets.lattice.count()).into_par_iter();
    cells
        .map(|cell| targets.in_cell(cell).and_then(value).unwrap_or(f32::NAN))
        .collect()
}

fn score_scale(scores: &[f32], title: &str) -> ColourScale {
    let low = (1.0 - scale_end(scores.iter().map(|score| 1.0 - score))).max(-1.0);
    ColourScale {
        title: title.into(),
        map: ColourMap::Viridis,
        range: [low, 1.0],
    }
}

impl Field {
    /// The image shows through.
    pub const OPACITY: u8 = 200;

    pub fn of(tracking: &Tracking, layer: Layer) -> Option<Self> {
        let rows = tracking.rows();
        let each = |value: &(dyn Fn(usize) -> Option<f32> + Sync)| by_cell(rows.targets, value);
        Some(match layer {
            Layer::None => return None,
            Layer::Score => {
                let values = each(&|target| rows.legs.score(target));
                let scale = score_scale(&values, "Peak score");
                Self::over(tracking, values, scale)
            }
            Layer::Error => {
                tracking.scene.truth.as_ref()?;
                Self::of_distances(
                    tracking,
                    each(&|target| tracking.error(&rows, target)),
                    "True error, px",
                )
            }
            Layer::Divergence | Layer::Vorticity => {
                let (factor, units) = if tracking.scales().has_winds() {
                    (1e5, "1e-5 /s")
                } else {
                    (1.0, "/frame")
                };
                let which = usize::from(layer == Layer::Vorticity);
                let values = each(&|target| Some((factor * divergence_and_vorticity(tracking, target)?[which]) as f32));
                let end = scale_end(values.iter().copied());
                Self::over(
                    tracking,
                    values,
                    ColourScale {
                        title: format!("{layer:?}, {units}"),
                        map: ColourMap::Diverging,
                        range: [-end, end],
                    },
                )
            }
        })
    }

    /// The lower of the legs' best scores.
    pub fn of_scores(targets: &Targets, matches: &Matches) -> Self {
        let values = by_cell(targets, &|target| matches.score(target));
        let scale = score_scale(&values, "Score at each pixel");
        Self::on_lattice(targets, values, scale)
    }

    /// How far each accepted vector is from the nearest of another result's.
    pub fn of_difference(tracking: &Tracking, other: &Tracking) -> Self {
        let (ours, theirs) = (tracking.rows(), other.rows());
        let values = by_cell(ours.targets, &|target| {
            let nearest = theirs.targets.nearest(ours.targets.centre(target));
            let difference = distance(ours.displacement(target)?, theirs.displacement(nearest)?);
            (ours.is_ok(target) && theirs.is_ok(nearest)).then_some(difference)
        });
        Self::of_distances(tracking, values, "From the pinned, px")
    }

    fn of_distances(tracking: &Tracking, values: Vec<f32>, title: &str) -> Self {
        let range = [0.0, scale_end(values.iter().copied())];
        Self::over(
            tracking,
            values,
            ColourScale {
                title: title.into(),
                map: ColourMap::Inferno,
                range,
            },
        )
    }

    fn over(tracking: &Tracking, values: Vec<f32>, scale: ColourScale) -> Self {
        Self::on_lattice(tracking.targets(), values, scale)
    }

    fn on_lattice(targets: &Targets, values: Vec<f32>, scale: ColourScale) -> Self {
        let (spec, grid) = (targets.spec, targets.lattice);
        let edge = |target: usize, way: f64| {
            grid.start(target)
                .map(|start| start as f64 + spec.half_box() + way * grid.step as f64)
        };
        Self {
            size: [grid.columns, grid.rows],
            extent: [edge(0, -0.5), edge(grid.count() - 1, 0.5)],
            values,
            scale,
        }
    }

    pub fn at(&self, position: [f64; 2]) -> Option<f32> {
        let cell = |axis: usize| {
            let share = (position[axis] - self.extent[0][axis]) / (self.extent[1][axis] - self.extent[0][axis]);
            (0.0..1.0)
                .contains(&share)
                .then(|| (share * self.size[axis] as f64) as usize)
        };
        Some(self.values[cell(1)? * self.size[0] + cell(0)?]).filter(|value| !value.is_nan())
    }

    /// The cells' colours, with every nth cell if a side would pass `max_side`.
    pub fn colours(&self, max_side: usize) -> ([usize; 2], Vec<Rgba>) {
        let (size, colour) = (self.size.map(|side| side.min(max_side)), self.scale.table());
        let cell = |n: usize| {
            self.values[n / size[0] * self.size[1] / size[1] * self.size[0] + n % size[0] * self.size[0] / size[0]]
        };
        let translucent = |[red, green, blue, _]: Rgba| [red, green, blue, Self::OPACITY];
        (
            size,
            (0..size[0] * size[1])
                .map(|n| colour(cell(n)).map_or([0; 4], translucent))
                .collect(),
        )
    }
}
