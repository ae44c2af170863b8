//! Which of a box's pixels drove which of its winds.

use crate::gui::widgets::painter::{Screen, bounds, colour, texture};
use crate::gui::widgets::theme;
use crate::motion::Footprint;
use crate::pipeline::Tracking;
use crate::render::chart::series_colour;
use crate::render::{ColourMap, ColourScale, Rgba, View, blend};

use egui::{Sense, TextureHandle, Ui, vec2};

const SIDE: f32 = 112.0;
const TINT: f32 = 0.55;

pub struct Drivers {
    picture: TextureHandle,
    /// For each layer: its row, and its share of the pixels.
    layers: Vec<(usize, f32)>,
}

impl Drivers {
    /// `None` unless boxes are split.
    pub fn of(context: &egui::Context, tracking: &Tracking, target: usize) -> Option<Self> {
        let (rows, frame) = (tracking.rows(), tracking.scene.middle());
        let (split, side, [left, top]) = (
            rows.legs.layers.as_ref()?,
            rows.targets.spec.target_box,
            rows.targets.corner(target),
        );
        let values: Vec<f32> = (top..top + side)
            .flat_map(|y| &frame.raster.row(y)[left..left + side])
            .copied()
            .collect();
        let grey = ColourScale {
            title: String::new(),
            map: if frame.metadata.is_kelvin() {
                ColourMap::Infrared
            } else {
                ColourMap::Grey
            },
            range: [f32::min, f32::max].map(|end| values.iter().copied().reduce(end).unwrap_or(0.0)),
        };
        let mut pixels: Vec<Rgba> = values
            .into_iter()
            .map(grey.table())
            .map(Option::unwrap_or_default)
            .collect();
        let (footprint, mut layers) = (Footprint::new(side, frame.size()), Vec::new());
        for (nth, row) in rows.legs.rows_of(target).enumerate() {
            let mut count = 0.0;
            footprint.visit(split.drivers(row), |[x, y]| {
                pixels[y * side + x] = blend(pixels[y * side + x], series_colour(nth), TINT);
                count += 1.0;
            });
            layers.push((row, count / footprint.area()));
        }
        Some(Self {
            picture: texture(context, [side; 2], pixels),
            layers,
        })
    }

    /// Beside the picture is a button for each layer, which makes it the one that is `shown`.
    pub fn show(&self, ui: &mut Ui, tracking: &Tracking, shown: &mut usize) {
        let rows = tracking.rows();
        ui.horizontal_top(|ui| {
            let (response, painter) = ui.allocate_painter(vec2(SIDE, SIDE), Sense::hover());
            response
                .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "The pixels that drove each wind"));
            let size = self.picture.resolution();
            let view = View::fitting(size, tracking.scene.orientation(), bounds(response.rect));
            Screen::new(&painter).picture(
                &self.picture,
                &view,
                [[-0.5; 2], size.map(|side| side as f64 - 0.5)],
                1.0,
            );
            ui.vertical(|ui| {
                for (nth, &(row, share)) in self.layers.iter().enumerate() {
                    ui.horizontal(|ui| {
                        let (key, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
                        ui.painter().rect_filled(key, 2.0, colour(series_colour(nth)));
                        ui.selectable_value(shown, nth, ["First layer", "Second layer"][nth]);
                    });
                    let whose = if rows.legs.is_split(row) {
                        "drove it"
                    } else {
                        "stand for the whole box"
                    };
                    let pressure = rows
                        .pressure(row)
                        .map(|hpa| format!("{hpa:.0} hPa. "))
                        .unwrap_or_default();
                    theme::note(ui, format!("{pressure}{:.0} % of the pixels {whose}", 100.0 * share));
                }
            });
        });
    }
}
