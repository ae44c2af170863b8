//! A number for each target or pixel, drawn as a heatmap over the image.

use super::{ColourMap, ColourScale, Layer, Rgba, round_end, scale_end};
use crate::base::plane::{distance, length};

use crate::pipeline::{Heatmap, Tracking};
use crate::products::dense::{FieldWinds, at_every_pixel};
use crate::products::kinematics::divergence_and_vorticity;
use crate::products::residual::residual;
use crate::search::Targets;
use rayon::prelude::*;

/// Rates of turning and spreading as large as the atmosphere's are given in this unit, as meteorologists do.
const SYNOPTIC_RATE: f32 = 1e-5;
/// Enough to set the end of a scale.
const TARGETS_SAMPLED: usize = 4096;
/// A scale about zero is white there, as cloud is.
const HOLE_BESIDE_WHITE: Rgba = [96, 96, 96, 255];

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

fn scale(title: impl Into<String>, map: ColourMap, range: [f32; 2]) -> ColourScale {
    ColourScale {
        title: title.into(),
        map,
        range,
    }
}

fn about_zero(values: &[f32]) -> [f32; 2] {
    [-1.0, 1.0].map(|sign| sign * scale_end(values.iter().step_by((values.len() >> 20) | 1).copied()))
}

impl Field {
    /// `None` for a layer that needs a search of its own, or that this result cannot give.
    pub fn of(tracking: &Tracking, layer: Layer, pinned: Option<&Tracking>, band: super::Band) -> Option<Self> {
        let rows = tracking.rows();
        let each = |value: &(dyn Fn(usize) -> Option<f32> + Sync)| {
            by_cell(rows.targets, &|target| band.rows_of(&rows, target).find_map(value))
        };
        let distances = |values: Vec<f32>, map: ColourMap| {
            let range = [0.0, scale_end(values.iter().copied())];
            (values, scale(format!("{}, px", layer.title()), map, range))
        };
        let (values, scale) = match layer {
            Layer::Score => (
                each(&|target| rows.legs.score(target)),
                Self::scale_of_peaks(tracking, layer),
            ),
            Layer::Error => {
                tracking.scene.truth.as_ref()?;
                distances(each(&|target| tracking.error(&rows, target)), ColourMap::Heat)
            }
            Layer::FromPinned => {
                let theirs = pinned?.rows();
                let apart = |target: usize| {
                    let nearest = theirs.targets.nearest(rows.targets.centre(rows.legs.target_of(target)));
                    let difference = distance(rows.displacement(target)?, theirs.displacement(nearest)?);
                    (rows.is_ok(target) && theirs.is_ok(nearest)).then_some(difference)
                };
                distances(each(&apart), ColourMap::Rose)
            }
            Layer::Divergence | Layer::Vorticity => {
                let (which, map) = if layer == Layer::Vorticity {
                    (1, ColourMap::PurpleOrange)
                } else {
                    (0, ColourMap::Diverging)
                };
                let mut values = each(&|target| Some(divergence_and_vorticity(tracking, target)?[which] as f32));
                let is_synoptic = tracking.scales().has_winds() && about_zero(&values)[1] < 1e3 * SYNOPTIC_RATE;
                values
                    .iter_mut()
                    .filter(|_| is_synoptic)
                    .for_each(|rate| *rate /= SYNOPTIC_RATE);
                let units = match tracking.scales().has_winds() {
                    _ if is_synoptic => "1e-5 /s",
                    true => "/s",
                    false => "/frame",
                };
                let range = about_zero(&values);
                (values, scale(format!("{}, {units}", layer.title()), map, range))
            }
            Layer::Filtered | Layer::Field | Layer::Confidence => return Self::of_whole_frame(tracking, layer),
            Layer::Residual => {
                let (size, values) = (tracking.scene.middle().size(), residual(tracking));
                let units = tracking
                    .settings
                    .stages
                    .filter
                    .filter
                    .as_ref()
                    .map(|_| ", filtered".into());
                let title = format!(
                    "Residual{}",
                    units.unwrap_or(tracking.scene.middle().units_after_comma())
                );
                let scale = scale(title, ColourMap::BrownGreen, about_zero(&values));
                return Some(Self::of_pixels(
                    Heatmap {
                        corner: [0, 0],
                        size,
                        values,
                    },
                    scale,
                ));
            }
            _ => return None,
        };
        Some(Self::on_lattice(rows.targets, values, scale))
    }

    fn of_whole_frame(tracking: &Tracking, layer: Layer) -> Option<Self> {
        let (values, scale) = if layer == Layer::Filtered {
            let frame = tracking
                .settings
                .stages
                .filter
                .filter
                .as_ref()
                .map(|_| tracking.search().middle)?;
            (
                frame.values().to_vec(),
                scale(layer.title(), ColourMap::Helix, frame.usual_range()?),
            )
        } else if layer == Layer::Confidence {
            let field = &tracking.dense.get()?.field;
            let values = at_every_pixel(tracking, |position| [field.confidence_at(position)]);
            (
                values.into_flattened(),
                scale(layer.title(), ColourMap::Moss, [0.0, 1.0]),
            )
        } else {
            let (dense, unit) = (tracking.dense.get()?, tracking.speed_unit());
            let field = &dense.field;
            let winds = FieldWinds::of(tracking, field);
            let speed = |position: [f32; 2]| {
                let motion = winds
                    .as_ref()
                    .map_or_else(|| field.at(position), |winds| winds.at(position));
                [if dense.is_filled(position) {
                    f32::NAN
                } else {
                    length(motion) * unit.per_base as f32
                }]
            };
            let values = at_every_pixel(tracking, speed).into_flattened();
            let range = [0.0, about_zero(&values)[1]];
            (
                values,
                scale(format!("{}, {}", layer.title(), unit.name), ColourMap::Cool, range),
            )
        };
        Some(Self::of_pixels(
            Heatmap {
                corner: [0, 0],
                size: tracking.scene.middle().size(),
                values,
            },
            scale,
        ))
    }

    /// For the layers of peaks. It comes from the result's targets, so it holds still while a heatmap fills in.
    pub fn scale_of_peaks(tracking: &Tracking, layer: Layer) -> ColourScale {
        let rows = tracking.rows();
        let sampled = (0..rows.count()).step_by((rows.count() / TARGETS_SAMPLED) | 1);
        match layer {
            Layer::PixelRatio => {
                let above_one = sampled.filter_map(|target| Some(rows.legs.peak_ratio(target)? - 1.0));
                scale(layer.title(), ColourMap::Cividis, [1.0, 1.0 + scale_end(above_one)])
            }
            Layer::PixelDisplacement => {
                let accepted = sampled
                    .filter(|&target| rows.is_ok(target))
                    .filter_map(|target| rows.winds.pixels(target));
                let high = crate::base::statistics::high_magnitude(accepted.collect());
                let end = round_end(
                    high.map(|pixels| 1.2 * pixels)
                        .or(Some(rows.targets.spec.reach() as f32)),
                );
                scale(format!("{}, px", layer.title()), ColourMap::Plasma, [0.0, end])
            }
            _ => {
                let below_one = sampled.filter_map(|target| Some(1.0 - rows.legs.score(target)?));
                scale(
                    layer.title(),
                    ColourMap::Viridis,
                    [(1.0 - scale_end(below_one)).max(-1.0), 1.0],
                )
            }
        }
    }

    pub fn of_pixels(Heatmap { corner, size, values }: Heatmap, scale: ColourScale) -> Self {
        let extent = [[0, 0], size].map(|beyond| [0, 1].map(|axis| (corner[axis] + beyond[axis]) as f64 - 0.5));
        Self {
            size,
            extent,
            values,
            scale,
        }
    }

    /// The rectangle of the image that a cell for each place of the targets' lattice covers.
    pub fn extent_of(targets: &Targets) -> [[f64; 2]; 2] {
        let (spec, grid) = (targets.spec, targets.lattice);
        let edge = |target: usize, way: f64| {
            grid.start(target)
                .map(|start| start as f64 + spec.half_box() + way * grid.step as f64)
        };
        [edge(0, -0.5), edge(grid.count() - 1, 0.5)]
    }

    fn on_lattice(targets: &Targets, values: Vec<f32>, scale: ColourScale) -> Self {
        Self {
            size: [targets.lattice.columns, targets.lattice.rows],
            extent: Self::extent_of(targets),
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

    /// The cells' colours, with every nth cell if a side would pass `max_side`. A hole is clear, unless it could then pass for zero.
    pub fn colours(&self, scale: &ColourScale, max_side: usize) -> ([usize; 2], Vec<Rgba>) {
        let (size, colour) = (self.size.map(|side| side.min(max_side)), scale.table());
        let hole = if scale.range[0] == -scale.range[1] {
            HOLE_BESIDE_WHITE
        } else {
            Rgba::default()
        };
        let line = |y: usize| {
            let (row, colour) = (&self.values[y * self.size[1] / size[1] * self.size[0]..], &colour);
            (0..size[0]).map(move |x| colour(row[x * self.size[0] / size[0]]).unwrap_or(hole))
        };
        (size, (0..size[1]).flat_map(line).collect())
    }
}
