//! One target in pictures: each leg's correlation, cuts through its peak, and the patches that were matched.

use crate::gui::map::TARGET_COLOUR;
use crate::gui::map::tiles::patch;
use crate::gui::widgets::painter::{Screen, bounds, colour};
use crate::gui::widgets::theme;
use crate::pipeline::Tracking;
use crate::products::surface::Surface;
use crate::render::chart::{Chart, series_colour, targets};
use crate::render::{ColourMap, ColourScale, View, draw_bar};
use egui::{Sense, TextureHandle, Ui, vec2};
use egui_plot::{Line, LineStyle, Plot};
use std::sync::Arc;

const CUT_HEIGHT: f32 = 130.0;
const MOST_PATCH_WIDTH: f32 = 220.0;

pub struct Pictures {
    pub tracking: Arc<Tracking>,
    pub target: usize,
    /// A surface for each leg.
    pub charts: Vec<Chart>,
    pub drivers: Option<super::drivers::Drivers>,
    surfaces: Vec<Surface>,
    /// Of each frame, with where the box lies from its middle.
    patches: Vec<(TextureHandle, Option<[f64; 2]>)>,
    patch_scale: ColourScale,
}

impl Pictures {
    pub fn of(context: &egui::Context, tracking: Arc<Tracking>, target: usize) -> Self {
        let surfaces = Surface::of_each_leg(&tracking, target);
        let lowest = surfaces
            .iter()
            .flat_map(|surface| &surface.scores)
            .fold(0.9, |lowest: f64, &score| lowest.min(score));
        let range = [(lowest as f32 * 10.0).floor() / 10.0, 1.0];
        let scale = ColourScale {
            title: "Correlation".into(),
            map: ColourMap::Ocean,
            range,
        };
        let charts = surfaces
            .iter()
            .map(|surface| targets::surface(surface, &scale, tracking.scene.orientation()))
            .collect();

        let (spec, start, middle) = (
            tracking.targets().spec,
            tracking.targets().corner(target),
            tracking.scene.middle_index(),
        );
        let (side, frames) = (spec.searched_side(), &tracking.scene.frames);
        let corner =
            |centre: [isize; 2]| [0, 1].map(|axis| start[axis] as isize + centre[axis] - spec.reach() as isize);
        // Stretched over the middle patch alone, since a box often spans a sliver of the image's range.
        let [left, top] = corner([0; 2]);
        let values = || {
            (0..side * side).map(|n| {
                frames[middle]
                    .raster
                    .at(left + (n % side) as isize, top + (n / side) as isize)
            })
        };
        let range =
            [f32::min, f32::max].map(|end| values().filter(|value| value.is_finite()).reduce(end).unwrap_or(0.0));
        let patch_scale = ColourScale {
            title: format!("Patches{}", frames[middle].units_after_comma()),
            map: ColourMap::Steel,
            range,
        };
        let cut = |n: usize| {
            let surface = &surfaces[n.min(surfaces.len() - 1)];
            let (centre, answer) = if n == middle {
                ([0; 2], Some([0.0; 2]))
            } else {
                (surface.centre, surface.answer.map(|answer| answer.0))
            };
            let place = answer.map(|offset| [0, 1].map(|axis| f64::from(offset[axis]) - centre[axis] as f64));
            (
                patch(context, &frames[n].raster, corner(centre), [side; 2], &patch_scale),
                place,
            )
        };
        let patches = (0..frames.len()).map(cut).collect();
        Self {
            drivers: super::drivers::Drivers::of(context, &tracking, target),
            tracking,
            target,
            charts,
            surfaces,
            patches,
            patch_scale,
        }
    }

    /// With titles that stand alone.
    pub fn figure(&self) -> Vec<Chart> {
        let [x, y] = self.tracking.targets().centre(self.target);
        let titled = |chart: &Chart| Chart {
            title: format!("{}. Target {x}, {y} of {}", chart.title, self.tracking.scene.title()),
            ..chart.clone()
        };
        self.charts.iter().map(titled).collect()
    }

    pub fn show_cuts(&self, ui: &mut Ui) {
        theme::note(ui, "Through each peak: along dx, and dashed along dy");
        let plot = Plot::new("cuts")
            .height(CUT_HEIGHT)
            .x_axis_label("From the peak, px")
            .include_y(1.0);
        let plot = plot
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false);
        plot.show(ui, |plot| {
            for (leg, surface) in self.surfaces.iter().enumerate() {
                for (axis, style) in [LineStyle::Solid, LineStyle::dashed_dense()].into_iter().enumerate() {
                    let line = Line::new(format!("{:?}", surface.direction), surface.cut(axis));
                    plot.line(line.color(colour(series_colour(leg))).style(style));
                }
            }
        });
        ui.horizontal(|ui| {
            for (leg, surface) in self.surfaces.iter().enumerate() {
                ui.colored_label(
                    colour(series_colour(leg)),
                    format!("{:?}", surface.direction).to_lowercase(),
                );
            }
        });
    }

    pub fn show_patches(&self, ui: &mut Ui) {
        let (full, gap) = (ui.available_width(), ui.spacing().item_spacing.x);
        let width = ((full - 2.0 * gap) / 3.0 - 0.5).min(MOST_PATCH_WIDTH);
        let names = &["t-1", "t0", "t+1"][1 - self.tracking.scene.middle_index()..];
        ui.horizontal(|ui| {
            for ((texture, place), name) in self.patches.iter().zip(names) {
                ui.vertical(|ui| {
                    ui.set_width(width);
                    theme::note(ui, format!("At {name}"));
                    self.show_patch(ui, texture, *place, width);
                });
            }
        });
        let (response, painter) = ui.allocate_painter(vec2(full, 46.0), Sense::hover());
        let start = response.rect.left_center() + vec2(1.0, 0.0);
        draw_bar(
            &mut Screen::new(&painter),
            &self.patch_scale,
            start.into(),
            (full - 2.0).min(260.0),
            theme::pen(ui),
        );
    }

    fn show_patch(&self, ui: &mut Ui, texture: &TextureHandle, place: Option<[f64; 2]>, width: f32) {
        let (response, painter) = ui.allocate_painter(vec2(width, width), Sense::hover());
        let fitted = View::fitting(
            texture.resolution(),
            self.tracking.scene.orientation(),
            bounds(response.rect),
        );
        let (mut screen, view) = (
            Screen::new(&painter),
            View {
                centre: [0.0; 2],
                ..fitted
            },
        );
        let square = |centre: [f64; 2], side: usize| [-0.5, 0.5].map(|way| centre.map(|at| at + way * side as f64));
        screen.picture(texture, &view, square([0.0; 2], texture.resolution()[0]), 1.0);
        if let Some(place) = place {
            screen.outline(
                &view,
                square(place, self.tracking.targets().spec.target_box),
                TARGET_COLOUR,
            );
        }
    }
}
