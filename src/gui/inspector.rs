//! The selected target: its patches, its correlation surfaces, its wind, and each test that it met.

use super::Session;
use super::map::TARGET_COLOUR;
use super::painter::{Screen, bounds, texture};
use crate::pipeline::Task;
use super::theme::{self, note};
use super::tiles::patch;
use crate::base::plane::length;
use crate::base::statistics::three_figures;
use crate::motion::{Placed, Uncertainty};
use crate::stage::Inputs;
use crate::winds::{Bound, Vector};
use crate::pipeline::Tracking;
use crate::render::{Canvas, ColourMap, ColourScale, Pen, REJECTED, Rgba, View, draw_bar, missing_colour, round_up, short};
use crate::search::{Direction, Search, reference};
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

#[derive(Default)]
pub struct Inspector {
    asked: Option<(Arc<Tracking>, usize, ColourScale)>,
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
fn surfaces(tracking: &Tracking, target: usize) -> crate::base::error::Result<Vec<Surface>> {
    let (targets, legs) = (tracking.targets(), tracking.rows().legs);
    let search = Search { grid: targets.cover(&[target]), ..targets.search(&tracking.scene)? };
    let surface = |leg: usize| {
        let offset = legs.found[target][leg].map_or([0.0; 2], |found| search.direction(leg).turn(found.motion));
        let offset = offset.map(|pixels| pixels.round() as isize);
        let centre =
            if offset.iter().any(|pixels| pixels.unsigned_abs() > search.spec.reach()) { offset } else { [0; 2] };
        Surface {
            centre,
            scores: reference::surface(&Search { centres: [centre; 2], ..search.clone() }, 0, leg),
        }
    };
    Ok((0..search.others.len()).map(surface).collect())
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
            note(ui, "Drag to pan, scroll to zoom, and shift-drag for a per-pixel map of a region.");
            *self = Self::default();
            return;
        };
        let target = tracking.targets().nearest(position);
        self.update(ui.ctx(), session, &tracking, target, image_scale);
        let vector = &tracking.rows().vector(target);
        ui.horizontal(|ui| {
            ui.label(theme::heading(&format!("Target {}, {}", vector.x, vector.y)));
            ui.weak(
                vector.lat.zip(vector.lon).map(|(lat, lon)| place_text(lat.into(), lon.into())).unwrap_or_default(),
            );
        });
        if let Some(pictures) = &self.pictures {
            pictures.show(ui, &tracking, vector);
        }
        ui.separator();
        facts(ui, vector);
        ui.separator();
        checks(ui, &tracking, target, vector);
    }

    fn update(
        &mut self,
        context: &egui::Context,
        session: &mut Session,
        tracking: &Arc<Tracking>,
        target: usize,
        scale: &ColourScale,
    ) {
        let is_asked = |(of, at, in_scale): &(Arc<Tracking>, usize, ColourScale)| {
            of.has_motion_of(tracking) && *at == target && in_scale == scale
        };
        if !self.asked.as_ref().is_some_and(is_asked) {
            self.asked = Some((tracking.clone(), target, scale.clone()));
            let tracking = tracking.clone();
            self.task = Some(session.live.workers.spawn("", move |_| surfaces(&tracking, target)));
        }
        let Some(surfaces) = session.take(&mut self.task) else { return };
        let (spec, start, middle) =
            (tracking.targets().spec, tracking.targets().corner(target), tracking.scene.middle_index());
        let cut = |(n, frame): (usize, &Arc<crate::image::frame::Frame>)| {
            let centre = if n == middle { [0; 2] } else { surfaces[n.min(surfaces.len() - 1)].centre };
            (frame.clone(), [0, 1].map(|axis| start[axis] as isize + centre[axis] - spec.reach() as isize))
        };
        let (cuts, side): (Vec<_>, _) =
            (tracking.scene.frames.iter().enumerate().map(cut).collect(), spec.searched_side());
        // Stretched over these patches alone, since a box often spans a sliver of the image's range.
        let (frame, corner) = &cuts[middle];
        let values =
            (0..side * side).map(|n| frame.raster.at(corner[0] + (n % side) as isize, corner[1] + (n / side) as isize));
        let local = ColourScale {
            range: values.fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)]),
            ..scale.clone()
        };
        let lowest =
            surfaces.iter().flat_map(|surface| &surface.scores).fold(0.9, |lowest: f64, &score| lowest.min(score));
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
            (surface.centre, texture(context, [spec.span(); 2], surface.scores.iter().enumerate().map(colour)))
        };
        let patches =
            cuts.iter().map(|(frame, corner)| patch(context, &frame.raster, *corner, [side; 2], &local)).collect();
        self.pictures = Some(Pictures { patches, surfaces: surfaces.iter().map(heatmap).collect(), scale });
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
            ..View::fitting(texture.resolution(), tracking.scene.orientation(), bounds(response.rect))
        };
        let mut screen = Screen::new(&painter);
        screen.picture(texture, &view, [-0.5, 0.5].map(|way| [way * texture.resolution()[0] as f64; 2]));
        mark(&mut screen, &view);
    });
}

impl Pictures {
    fn show(&self, ui: &mut Ui, tracking: &Tracking, vector: &Vector) {
        let is_triplet = self.surfaces.len() == 2;
        let (full, gap) = (ui.available_width(), ui.spacing().item_spacing.x);
        let legs = [("Backward", vector.backward, Direction::Backward), ("Forward", vector.forward, Direction::Forward)];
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
            for ((texture, at), caption) in
                self.patches.iter().zip(boxes).zip(&["t-1", "t0", "t+1"][usize::from(!is_triplet)..])
            {
                tile(ui, tracking, (texture, (full - 2.0 * gap) / 3.0 - 0.5), caption, |screen, view| {
                    let side = tracking.targets().spec.target_box as f64;
                    at.into_iter().for_each(|at| {
                        screen.outline(view, [-0.5, 0.5].map(|way| at.map(|at| at + way * side)), TARGET_COLOUR)
                    });
                });
            }
        });
        ui.horizontal(|ui| {
            for ((name, leg, direction), (centre, texture)) in legs {
                let caption = leg.map_or(format!("{name}: no match"), |leg| format!("{name}, {:.3}", leg.score));
                tile(ui, tracking, (texture, (full - gap) / 2.0 - 0.5), &caption, |screen, view| {
                    let Some(leg) = leg else { return };
                    let place = |motion: [f32; 2]| view.screen_from_image(offset(motion, *direction, *centre));
                    leg.runner_up
                        .iter()
                        .for_each(|peak| screen.ring(place([peak.dx.into(), peak.dy.into()]), 3.0, REJECTED));
                    screen.ring(place(leg.motion()), 5.0, WHITE);
                });
            }
        });
        let (response, painter) = ui.allocate_painter(egui::vec2(full, 46.0), egui::Sense::hover());
        let (mut screen, ink, [left, top]) =
            (Screen::new(&painter), ui.visuals().text_color().to_array(), bounds(response.rect)[0]);
        draw_bar(&mut screen, &self.scale, [left + 1.0, top + 23.0], full - 100.0, Pen { unit: 1.0, ink });
        for (y, radius, colour, name) in [(12.0, 5.0, WHITE, "peak"), (30.0, 3.0, REJECTED, "runner-up")] {
            screen.ring([left + full - 78.0, top + y], radius, colour);
            screen.text([left + full - 66.0, top + y], crate::render::Anchor::Left, 12.0, name, ink);
        }
    }
}

fn facts(ui: &mut Ui, vector: &Vector) {
    ui.horizontal(|ui| {
        let headline =
            vector.speed.zip(vector.direction).map(|(speed, direction)| format!("{speed:.1} m/s from {direction:.0}°"));
        ui.label(
            egui::RichText::new(
                headline
                    .or(vector.pixels().map(|pixels| format!("{pixels:.2} px a frame")))
                    .unwrap_or("No vector".into()),
            )
            .size(16.0)
            .strong(),
        );
        ui.colored_label(if vector.is_ok() { theme::good(ui) } else { theme::bad(ui) }, vector.status.label());
    });
    let pair = |[a, b]: [f32; 2]| format!("{a:.2}, {b:.2}");
    let placed = |leg: &crate::winds::Leg| {
        leg.placed
            .map(|placed| if placed == Placed::Peak { "diverged".into() } else { format!("{placed:?}").to_lowercase() })
    };
    let rows = [
        (
            "dx, dy",
            vector
                .displacement()
                .map(|pixels| pair(pixels) + " px" + if vector.stationary == Some(true) { ", stationary" } else { "" }),
        ),
        ("u, v", vector.wind().map(|wind| pair(wind) + " m/s")),
        (
            "Cloud",
            vector.temperature.zip(vector.pressure).map(|(kelvin, hpa)| format!("{kelvin:.0} K, about {hpa:.0} hPa")),
        ),
        (
            "Legs",
            vector
                .legs()
                .map(placed)
                .collect::<Option<Vec<_>>>()
                .filter(|legs| !legs.is_empty())
                .map(|legs| legs.join(", ")),
        ),
    ];
    theme::facts(ui, "facts", &rows.into_iter().filter_map(|(label, value)| Some((label, value?))).collect::<Vec<_>>());
}

fn ellipse(ui: &mut Ui, tracking: &Tracking, uncertainty: Uncertainty) {
    let outline: Vec<[f32; 2]> =
        (0..=48).map(|n| uncertainty.ellipse_at(n as f32 / 48.0 * std::f32::consts::TAU)).collect();
    let longest = outline.iter().map(|&point| length(point)).fold(0.0, f32::max);
    ui.horizontal(|ui| {
        let (response, painter) = ui.allocate_painter(egui::vec2(52.0, 52.0), egui::Sense::hover());
        let (mut screen, end) = (Screen::new(&painter), f64::from(round_up(longest)));
        let view = View {
            bounds: bounds(response.rect),
            centre: [0.0; 2],
            zoom: 25.0 / end,
            orientation: tracking.scene.orientation(),
        };
        for axis in [[[-end, 0.0], [end, 0.0]], [[0.0, -end], [0.0, end]]] {
            screen.line(&axis.map(|point| view.screen_from_image(point)), 1.0, [128, 128, 128, 255]);
        }
        screen.line(
            &outline.iter().map(|point| view.screen_from_image(point.map(f64::from))).collect::<Vec<_>>(),
            1.5,
            theme::series(1).to_array(),
        );
        note(
            ui,
            format!(
                "95 % ellipse: within {longest:.3} px, if the cloud kept its shape. The axes reach {} px.",
                short(end as f32)
            ),
        );
    });
}

fn checks(ui: &mut Ui, tracking: &Tracking, target: usize, vector: &Vector) {
    let checks = tracking.settings.stages.quality.checks(&Inputs::new(&tracking.scene, &tracking.table), target);
    let figure = |value: f32| if value.fract() == 0.0 { short(value) } else { three_figures(value.into()) };
    egui::Grid::new("checks").num_columns(4).min_col_width(20.0).min_row_height(14.0).striped(true).show(ui, |ui| {
        for check in checks {
            match check.value.zip(check.limit) {
                Some(_) if check.fails => ui.colored_label(theme::bad(ui), "fail"),
                Some(_) => ui.colored_label(theme::good(ui), "ok"),
                None => ui.weak("skip"),
            };
            let label = ui.label(check.label);
            if let Some(parts) = vector.qi_parts.filter(|_| check.rejection == crate::winds::Status::LowQuality) {
                label.on_hover_text(format!(
                    "Without forecast or pressure test.\nSpeed {:.2}, direction {:.2}, vector {:.2}, spatial {:.2}",
                    parts.speed, parts.direction, parts.vector, parts.spatial
                ));
            }
            ui.label(check.value.map_or("-".into(), figure));
            let sign = if check.bound == Bound::AtLeast { "≥" } else { "≤" };
            ui.weak(check.limit.map_or("off".into(), |limit| format!("{sign} {}", short(limit as f32))));
            ui.end_row();
        }
    });
    vector.uncertainty.into_iter().for_each(|uncertainty| ellipse(ui, tracking, uncertainty));
}
