//! The selected target in numbers: its wind, each test that it met, and its uncertainty.

use crate::base::plane::length;
use crate::base::statistics::three_figures;
use crate::base::units::Unit;
use crate::gui::widgets::painter::{Screen, bounds};
use crate::gui::widgets::theme::{self, note};
use crate::motion::{Placed, Uncertainty};
use crate::pipeline::Tracking;
use crate::render::chart::series_colour;
use crate::render::{Strokes, View, round_up, short};
use crate::stage::Inputs;
use crate::winds::{Bound, Leg, Status, Vector};
use egui::Ui;

pub fn facts(ui: &mut Ui, vector: &Vector, speeds: Unit) {
    ui.horizontal(|ui| {
        let headline = vector
            .speed
            .zip(vector.direction)
            .map(|(speed, direction)| format!("{} from {direction:.0}°", speeds.text(speed.into())));
        ui.label(
            egui::RichText::new(
                headline
                    .or(vector.pixels().map(|pixels| format!("{pixels:.2} px a frame")))
                    .unwrap_or("No vector".into()),
            )
            .size(16.0)
            .strong(),
        );
        ui.colored_label(
            if vector.is_ok() {
                theme::good(ui)
            } else {
                theme::bad(ui)
            },
            vector.status.label(),
        );
    });
    let pair = |[a, b]: [f32; 2]| format!("{a:.2}, {b:.2}");
    let placed = |leg: &Leg| {
        leg.placed.map(|placed| {
            if placed == Placed::Peak {
                "diverged".into()
            } else {
                format!("{placed:?}").to_lowercase()
            }
        })
    };
    let rows = [
        (
            "dx, dy",
            vector.displacement().map(|pixels| {
                pair(pixels)
                    + " px"
                    + if vector.stationary == Some(true) {
                        ", stationary"
                    } else {
                        ""
                    }
            }),
        ),
        (
            "u, v",
            vector
                .wind()
                .map(|wind| format!("{}, {}", speeds.number(wind[0].into()), speeds.text(wind[1].into()))),
        ),
        (
            if vector.tracer == Some(crate::winds::Tracer::ClearAir) {
                "Clear air"
            } else {
                "Cloud"
            },
            height(vector),
        ),
        (
            "Model",
            vector
                .model_u
                .zip(vector.model_v)
                .map(|(u, v)| format!("{}, {}", speeds.number(u.into()), speeds.text(v.into()))),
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
    theme::facts(
        ui,
        "facts",
        &rows
            .into_iter()
            .filter_map(|(label, value)| Some((label, value?)))
            .collect::<Vec<_>>(),
    );
}

fn ellipse(ui: &mut Ui, tracking: &Tracking, uncertainty: Uncertainty) {
    let outline: Vec<[f32; 2]> = (0..=48)
        .map(|n| uncertainty.ellipse_at(n as f32 / 48.0 * std::f32::consts::TAU))
        .collect();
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
            screen.line(
                &axis.map(|point| view.screen_from_image(point)),
                1.0,
                [128, 128, 128, 255],
            );
        }
        screen.line(
            &outline
                .iter()
                .map(|point| view.screen_from_image(point.map(f64::from)))
                .collect::<Vec<_>>(),
            1.5,
            series_colour(1),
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

pub fn checks(ui: &mut Ui, tracking: &Tracking, target: usize, vector: &Vector) {
    let checks = tracking
        .settings
        .stages
        .quality
        .checks(&Inputs::new(&tracking.scene, &tracking.table), target);
    let figure = |value: f32| {
        if value.is_infinite() {
            "unbounded".into()
        } else if value.fract() == 0.0 {
            short(value)
        } else {
            three_figures(value.into())
        }
    };
    egui::Grid::new("checks")
        .num_columns(4)
        .min_col_width(20.0)
        .min_row_height(14.0)
        .striped(true)
        .show(ui, |ui| {
            for check in checks {
                match check.value.zip(check.limit) {
                    Some(_) if check.fails => ui.colored_label(theme::bad(ui), "fail"),
                    Some(_) => ui.colored_label(theme::good(ui), "ok"),
                    None => ui.weak("skip"),
                };
                let label = ui.label(check.label);
                if let Some(parts) = vector.qi_parts.filter(|_| check.rejection == Status::LowQuality) {
                    label.on_hover_text(format!(
                        "Without forecast or pressure test.\nSpeed {:.2}, direction {:.2}, vector {:.2}, spatial {:.2}",
                        parts.speed, parts.direction, parts.vector, parts.spatial
                    ));
                }
                ui.label(check.value.map_or("-".into(), figure));
                let sign = if check.bound == Bound::AtLeast { "≥" } else { "≤" };
                ui.weak(
                    check
                        .limit
                        .map_or("off".into(), |limit| format!("{sign} {}", short(limit as f32))),
                );
                ui.end_row();
            }
        });
    vector
        .uncertainty
        .into_iter()
        .for_each(|uncertainty| ellipse(ui, tracking, uncertainty));
}

fn height(vector: &Vector) -> Option<String> {
    let kelvin = vector.temperature?;
    let Some(((hpa, error), method)) = vector.pressure.zip(vector.pressure_error).zip(vector.height_method) else {
        return Some(format!("{kelvin:.0} K, with no height"));
    };
    let limit = if vector.height_at_limit == Some(true) {
        ", at a limit"
    } else {
        ""
    };
    let method = crate::base::named::Named::name(method).replace('_', " ");
    Some(format!("{kelvin:.0} K, {hpa:.0} ± {error:.0} hPa by {method}{limit}"))
}
