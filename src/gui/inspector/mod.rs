//! The selected target: its patches, its correlation surfaces, its wind, and each test that it met.

mod readings;

use crate::gui::Session;
use crate::gui::map::TARGET_COLOUR;
use crate::gui::painter::{Screen, bounds, texture};
use crate::gui::theme::{self, note};
use crate::gui::tiles::patch;
use crate::pipeline::{Task, Tracking};
use crate::render::{Canvas, ColourMap, ColourScale, Pen, REJECTED, Rgba, View, draw_bar, missing_colour};
use crate::search::{Direction, Search, reference};
use crate::winds::Vector;
use egui::{TextureHandle, Ui};
use std::sync::Arc;

const WHITE: Rgba = [255; 4];

/// One leg's scores, around the offset that `centre` gives.
struct Surface {
    centre: [isize; 2],
    scores: Vec<f64>,
}

struct Pictures {
    patches: Vec<TextureHandle>,
    surfaces: Vec<([isize; 2], TextureHandle)>,
    scale: ColourScale,
}

/// What the pictures are of.
struct Subject {
    tracking: Arc<Tracking>,
    target: usize,
    scale: ColourScale,
}

#[derive(Default)]
pub struct Inspector {
    asked: Option<Subject>,
    task: Option<Task<Vec<Surface>>>,
    pictures: Option<Pictures>,
}

pub fn place_text(lat: f64, lon: f64) -> String {
    format!(
        "{:.2}°{} {:.2}°{}",
        lat.abs(),
        if lat < 0.0 { "S" } else { "N" },
        lon.abs(),
        if lon < 0.0 { "W" } else { "E" }
    )
}

/// Computed by the reference, and centred on the leg's answer if that lies beyond the plain search.
fn surfaces(tracking: &Tracking, target: usize) -> Vec<Surface> {
    let (targets, legs) = (tracking.targets(), tracking.rows().legs);
    let search = Search {
        grid: targets.cover(&[target]),
        ..tracking.search()
    };
    let surface = |leg: usize| {
        let offset = legs.found[target][leg].map_or([0.0; 2], |found| search.direction(leg).turn(found.motion));
        let offset = offset.map(|pixels| pixels.round() as isize);
        let centre = if offset.iter().any(|pixels| pixels.unsigned_abs() > search.spec.reach()) {
            offset
        } else {
            [0; 2]
        };
        Surface {
            centre,
            scores: reference::surface(
                &Search {
                    centres: [centre; 2],
                    ..search.clone()
                },
                0,
                leg,
            ),
        }
    };
    (0..search.others.len()).map(surface).collect()
}

impl Inspector {
    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, image_scale: Option<&ColourScale>) {
        ui.add_space(6.0);
        let (Some(tracking), Some(position), Some(image_scale)) =
            (session.tracking().cloned(), session.marks.selected, image_scale)
        else {
            ui.label(theme::heading("Target"));
            note(
                ui,
                "Click the map to see a target's patches, its correlation surfaces and the tests that it passed or failed.",
            );
            note(
                ui,
                "Drag to pan, scroll to zoom, and shift-drag for a per-pixel map of a region.",
            );
            *self = Self::default();
            return;
        };
        let target = tracking.targets().nearest(position);
        self.update(ui.ctx(), session, &tracking, target, image_scale);
        let vector = &tracking.rows().vector(target);
        ui.horizontal(|ui| {
            ui.label(theme::heading(&format!("Target {}, {}", vector.x, vector.y)));
            ui.weak(
                vector
                    .lat
                    .zip(vector.lon)
                    .map(|(lat, lon)| place_text(lat.into(), lon.into()))
                    .unwrap_or_default(),
            );
        });
        if let Some(pictures) = &self.pictures {
            pictures.show(ui, &tracking, vector);
        }
        ui.separator();
        readings::facts(ui, vector);
        ui.separator();
        readings::checks(ui, &tracking, target, vector);
    }

    fn update(
        &mut self,
        context: &egui::Context,
        session: &mut Session,
        tracking: &Arc<Tracking>,
        target: usize,
        scale: &ColourScale,
    ) {
        let is_asked =
            |asked: &Subject| asked.tracking.has_motion_of(tracking) && asked.target == target && asked.scale == *scale;
        if !self.asked.as_ref().is_some_and(is_asked) {
            self.asked = Some(Subject {
                tracking: tracking.clone(),
                target,
                scale: scale.clone(),
            });
            let tracking = tracking.clone();
            self.task = Some(session.live.workers.spawn("", move |_| Ok(surfaces(&tracking, target))));
        }
        let Some(surfaces) = session.take(&mut self.task) else {
            return;
        };
        let (spec, start, middle) = (
            tracking.targets().spec,
            tracking.targets().corner(target),
            tracking.scene.middle_index(),
        );
        let cut = |(n, frame): (usize, &Arc<crate::image::frame::Frame>)| {
            let centre = if n == middle {
                [0; 2]
            } else {
                surfaces[n.min(surfaces.len() - 1)].centre
            };
            (
                frame.clone(),
                [0, 1].map(|axis| start[axis] as isize + centre[axis] - spec.reach() as isize),
            )
        };
        let (cuts, side): (Vec<_>, _) = (
            tracking.scene.frames.iter().enumerate().map(cut).collect(),
            spec.searched_side(),
        );
        // Stretched over these patches alone, since a box often spans a sliver of the image's range.
        let (frame, corner) = &cuts[middle];
        let values = (0..side * side).map(|n| {
            frame
                .raster
                .at(corner[0] + (n % side) as isize, corner[1] + (n / side) as isize)
        });
        let local = ColourScale {
            range: values.fold([f32::MAX, f32::MIN], |[low, high], value| {
                [low.min(value), high.max(value)]
            }),
            ..scale.clone()
        };
        let lowest = surfaces
            .iter()
            .flat_map(|surface| &surface.scores)
            .fold(0.9, |lowest: f64, &score| lowest.min(score));
        let scale = ColourScale {
            title: "Score".into(),
            map: ColourMap::Viridis,
            range: [(lowest as f32 * 10.0).floor() / 10.0, 1.0],
        };
        let heatmap = |surface: &Surface| {
            let colour = |(n, &score): (usize, &f64)| {
                if score.is_nan() {
                    missing_colour(n % spec.span(), n / spec.span())
                } else {
                    scale.colour(score as f32)
                }
            };
            (
                surface.centre,
                texture(context, [spec.span(); 2], surface.scores.iter().enumerate().map(colour)),
            )
        };
        let patches = cuts
            .iter()
            .map(|(frame, corner)| patch(context, &frame.raster, *corner, [side; 2], &local))
            .collect();
        self.pictures = Some(Pictures {
            patches,
            surfaces: surfaces.iter().map(heatmap).collect(),
            scale,
        });
    }
}

/// A captioned square picture, with marks drawn in pixels from its centre.
fn tile(
    ui: &mut Ui,
    tracking: &Tracking,
    (texture, width): (&TextureHandle, f32),
    caption: &str,
    mark: impl FnOnce(&mut Screen, &View),
) {
    ui.vertical(|ui| {
        ui.set_width(width);
        ui.add(egui::Label::new(egui::RichText::new(caption).size(11.5).weak()).truncate());
        let (response, painter) = ui.allocate_painter(egui::vec2(width, width), egui::Sense::hover());
        let view = View {
            centre: [0.0; 2],
            ..View::fitting(
                texture.resolution(),
                tracking.scene.orientation(),
                bounds(response.rect),
            )
        };
        let mut screen = Screen::new(&painter);
        screen.picture(
            texture,
            &view,
            [-0.5, 0.5].map(|way| [way * texture.resolution()[0] as f64; 2]),
        );
        mark(&mut screen, &view);
    });
}

impl Pictures {
    fn show(&self, ui: &mut Ui, tracking: &Tracking, vector: &Vector) {
        let is_triplet = self.surfaces.len() == 2;
        let (full, gap) = (ui.available_width(), ui.spacing().item_spacing.x);
        let legs = [
            ("Backward", vector.backward, Direction::Backward),
            ("Forward", vector.forward, Direction::Forward),
        ];
        let legs: Vec<_> = legs[usize::from(!is_triplet)..].iter().zip(&self.surfaces).collect();
        let offset = |motion: [f32; 2], direction: Direction, centre: [isize; 2]| {
            [0, 1].map(|axis| f64::from(direction.turn(motion)[axis]) - centre[axis] as f64)
        };
        let mut boxes: Vec<_> = legs
            .iter()
            .map(|((_, leg, direction), (centre, _))| leg.map(|leg| offset(leg.motion(), *direction, *centre)))
            .collect();
        boxes.insert(usize::from(is_triplet), Some([0.0; 2]));
        ui.horizontal(|ui| {
            for ((texture, at), caption) in self
                .patches
                .iter()
                .zip(boxes)
                .zip(&["t-1", "t0", "t+1"][usize::from(!is_triplet)..])
            {
                tile(
                    ui,
                    tracking,
                    (texture, (full - 2.0 * gap) / 3.0 - 0.5),
                    caption,
                    |screen, view| {
                        let side = tracking.targets().spec.target_box as f64;
                        at.into_iter().for_each(|at| {
                            screen.outline(view, [-0.5, 0.5].map(|way| at.map(|at| at + way * side)), TARGET_COLOUR)
                        });
                    },
                );
            }
        });
        ui.horizontal(|ui| {
            for ((name, leg, direction), (centre, texture)) in legs {
                let caption = leg.map_or(format!("{name}: no match"), |leg| format!("{name}, {:.3}", leg.score));
                tile(
                    ui,
                    tracking,
                    (texture, (full - gap) / 2.0 - 0.5),
                    &caption,
                    |screen, view| {
                        let Some(leg) = leg else { return };
                        let place = |motion: [f32; 2]| view.screen_from_image(offset(motion, *direction, *centre));
                        leg.runner_up
                            .iter()
                            .for_each(|peak| screen.ring(place([peak.dx.into(), peak.dy.into()]), 3.0, REJECTED));
                        screen.ring(place(leg.motion()), 5.0, WHITE);
                    },
                );
            }
        });
        let (response, painter) = ui.allocate_painter(egui::vec2(full, 46.0), egui::Sense::hover());
        let (mut screen, ink, [left, top]) = (
            Screen::new(&painter),
            ui.visuals().text_color().to_array(),
            bounds(response.rect)[0],
        );
        draw_bar(
            &mut screen,
            &self.scale,
            [left + 1.0, top + 23.0],
            full - 100.0,
            Pen { unit: 1.0, ink },
        );
        for (y, radius, colour, name) in [(12.0, 5.0, WHITE, "peak"), (30.0, 3.0, REJECTED, "runner-up")] {
            screen.ring([left + full - 78.0, top + y], radius, colour);
            screen.text(
                [left + full - 66.0, top + y],
                crate::render::Anchor::Left,
                12.0,
                name,
                ink,
            );
        }
    }
}
