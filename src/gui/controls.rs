//! The settings panel. Labels, tooltips and choices come from the table of keys.

use super::Session;
use super::commands::{Command, Purpose};
use super::theme::{self, choice, note};
use crate::base::json::to_map;
use crate::search::MAX_SEARCH_BOX;
use crate::search::gpu::format_bytes;
use crate::settings::keys::{Group, KEYS, Key, Values};
use crate::settings::presets::SCHEDULES;
use crate::settings::{AUTO, Engine};
use egui::{Slider, Ui};
use serde_json::Value;

const LABEL_WIDTH: f32 = 84.0;
const NO_GPU: &str = "The CPU engine is running, and schedules are the GPU's. Choose the gpu engine to try them, even on a software adapter.";

fn key(name: &str) -> &'static Key {
    Key::named(name).expect("the panel names only real keys")
}

fn set(session: &mut Session, name: &str, value: impl Into<Value>) {
    let outcome = session.settings.set(name, value).map(drop);
    session.checked(outcome);
}

fn label(ui: &mut Ui, key: &Key) -> egui::Response {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let add = |ui: &mut Ui| {
        ui.set_min_width(LABEL_WIDTH);
        ui.label(key.label).on_hover_text(key.help)
    };
    ui.allocate_ui_with_layout(egui::vec2(LABEL_WIDTH, 18.0), layout, add).inner
}

/// A labelled slider. Returns whether it moved.
fn slider(ui: &mut Ui, key: &Key, slider: Slider) -> bool {
    let row = ui.horizontal(|ui| {
        let label = label(ui, key);
        ui.spacing_mut().slider_width = (ui.available_width() - 58.0).max(40.0);
        ui.add(slider.clamping(egui::SliderClamping::Edits)).labelled_by(label.id).on_hover_text(key.help).changed()
    });
    row.inner
}

/// Shows any key that is a choice, a switch or a whole number, and returns its new value if it changed.
fn control(ui: &mut Ui, key: &Key, value: &Value) -> Option<Value> {
    let mut new = value.clone();
    match (key.values, &mut new) {
        (Values::Switch, Value::Bool(is_on)) => _ = ui.checkbox(is_on, key.label).on_hover_text(key.help),
        (Values::OneOf(names), Value::String(name)) => {
            ui.horizontal(|ui| {
                let label = label(ui, key);
                let menu =
                    egui::ComboBox::from_id_salt(key.name).width(ui.available_width()).selected_text(name.clone());
                let menu = menu.show_ui(ui, |ui| {
                    names.iter().for_each(|&option| _ = ui.selectable_value(name, option.into(), option))
                });
                menu.response.labelled_by(label.id).on_hover_text(key.help);
            });
        }
        (Values::Whole(low, high), _) => {
            let mut number = value.as_u64()? as usize;
            slider(ui, key, Slider::new(&mut number, low..=high));
            new = number.into();
        }
        _ => {}
    }
    (new != *value).then_some(new)
}

fn setting(ui: &mut Ui, session: &mut Session, name: &str) {
    if let Some(value) = control(ui, key(name), &session.settings.to_map()[name]) {
        set(session, name, value);
    }
}

pub fn engine(ui: &mut Ui, session: &mut Session) {
    let engines =
        [(Engine::Auto, "auto"), (Engine::Gpu, "gpu"), (Engine::Cpu, "cpu"), (Engine::Reference, "reference")];
    choice(ui, "Engine", &mut session.settings.0.engine, engines.map(|(engine, name)| (engine, name.into())))
        .on_hover_text(key("engine").help);
}

pub fn show(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let mut section = |title: &str, contents: &mut dyn FnMut(&mut Ui, &mut Session)| {
        ui.add_space(4.0);
        egui::CollapsingHeader::new(theme::heading(title))
            .default_open(true)
            .show_unindented(ui, |ui| contents(ui, session));
        ui.separator();
    };
    section("Search", &mut search);
    section("Schedule", &mut schedule);
    section("Quality", &mut quality);
    section("Winds", &mut |ui, session| winds(ui, session, commands));
}

fn search(ui: &mut Ui, session: &mut Session) {
    let fields = &mut session.settings.0;
    if slider(
        ui,
        key("sbox"),
        Slider::new(&mut fields.sbox, crate::search::TARGET_BOXES).logarithmic(true).smart_aim(false).suffix(" px"),
    ) {
        fields.bbox = fields.bbox.max(fields.sbox + 4);
    }
    slider(
        ui,
        key("bbox"),
        Slider::new(&mut fields.bbox, 6..=MAX_SEARCH_BOX).logarithmic(true).smart_aim(false).suffix(" px"),
    );
    fields.bbox = fields.bbox.max(fields.sbox);
    let mut overlap =
        fields.step.map_or(fields.overlap, |step| (100.0 - 100.0 * step as f64 / fields.sbox as f64).max(0.0).round());
    if slider(ui, key("overlap"), Slider::new(&mut overlap, 0.0..=95.0).fixed_decimals(0).suffix(" %")) {
        (fields.overlap, fields.step) = (overlap, None);
    }
    if let Some(tracking) = &session.tracking {
        let (pixels, speed) = tracking.fastest();
        let speed = speed.map(|speed| format!(", {speed:.0} m/s")).unwrap_or_default();
        note(ui, format!("Step {} px. Measures up to {pixels} px{speed}", tracking.motion.grid.step))
            .on_hover_text("The fastest motion whose peak is inside the search, at the centre of the image");
    }
    ["levels", "subpixel", "refine", "retry"].into_iter().for_each(|name| setting(ui, session, name));
}

fn schedule(ui: &mut Ui, session: &mut Session) {
    let is_on_gpu = session.settings.0.engine == Engine::Gpu
        || (session.settings.0.engine == Engine::Auto && session.limits.is_some());
    let (schedule, is_tuned) =
        (session.schedule(), session.tracking.as_ref().is_some_and(|tracking| tracking.run.is_tuned));
    let planned = session.plan();
    ui.add_enabled_ui(is_on_gpu, |ui| {
        ui.horizontal(|ui| {
            let label = label(ui, key("schedule"));
            let shown = format!(
                "{}{}",
                session.settings.0.schedule,
                if session.settings.0.knobs.is_empty() { "" } else { " (changed)" }
            );
            let menu = egui::ComboBox::from_id_salt("schedule")
                .width(ui.available_width())
                .height(420.0)
                .truncate()
                .selected_text(shown)
                .show_ui(ui, |ui| {
                    let named = SCHEDULES.iter().map(|named| (named.name, named.description()));
                    for (name, about) in [(AUTO, key("schedule").help.into())].into_iter().chain(named) {
                        if ui.selectable_label(session.settings.0.schedule == name, name).on_hover_text(about).clicked()
                        {
                            set(session, "schedule", name);
                        }
                    }
                });
            menu.response.labelled_by(label.id).on_hover_text(session.settings.schedule_label(is_tuned));
        });
        let workers = schedule.lanes() / schedule.vector_length;
        let (most, mut length) =
            (session.limits.map_or(1024, |limits| (limits.lanes / workers).clamp(32, 1024)), schedule.vector_length);
        if slider(
            ui,
            key("vector_length"),
            Slider::new(&mut length, 32..=most).logarithmic(true).smart_aim(false).step_by(32.0),
        ) {
            set(session, "vector_length", length);
        }
        ui.collapsing("More knobs", |ui| {
            let (plan, values) = (planned.as_ref().and_then(|plan| plan.as_ref().ok()), to_map(&schedule));
            for key in KEYS.iter().filter(|key| key.group == Group::Knob && key.name != "vector_length") {
                let why_idle = plan.map_or(schedule.why_idle(key.name), |plan| plan.why_idle(key.name));
                let row = ui.add_enabled_ui(why_idle.is_none(), |ui| control(ui, key, &values[key.name]));
                row.response
                    .on_disabled_hover_text(why_idle.map_or(NO_GPU.into(), |why| format!("No effect here: {why}")));
                row.inner.into_iter().for_each(|value| set(session, key.name, value));
            }
        });
    });
    match planned.zip(session.limits) {
        _ if !is_on_gpu => _ = note(ui, NO_GPU),
        Some((Ok(plan), limits)) => {
            let [used, limit] = [plan.workgroup_bytes(), limits.workgroup_bytes];
            let text = format!("Workgroup memory {} of {}", format_bytes(used as u64), format_bytes(limit as u64));
            ui.add(egui::ProgressBar::new(used as f32 / limit as f32).desired_height(4.0));
            note(
                ui,
                format!("{text}\nScratch {} in {} slices", format_bytes(plan.scratch_bytes()), plan.slice_count())
                    .replace(" in 1 slices", ""),
            );
        }
        Some((Err(refusal), _)) => _ = ui.colored_label(theme::bad(ui), format!("Refused: {refusal}")),
        None => {}
    }
}

/// A number that can be off. Returns its new value if it changed.
fn optional(ui: &mut Ui, key: &Key, value: Option<f64>, (usual, suffix): (f64, &str)) -> Option<Option<f64>> {
    let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(usual));
    let range = if let Values::Real(low, high) = key.values { low..=high } else { 1e-6..=f64::MAX };
    ui.horizontal(|ui| {
        let switch = ui.checkbox(&mut is_on, key.label).on_hover_text(key.help);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let speed = if key.name == "min_peak_ratio" { 0.001 } else { usual.abs() / 200.0 };
            ui.add_enabled(is_on, egui::DragValue::new(&mut number).range(range).speed(speed).suffix(suffix))
                .labelled_by(switch.id);
        });
    });
    Some(is_on.then_some(number)).filter(|new| *new != value)
}

fn quality(ui: &mut Ui, session: &mut Session) {
    let (values, defaults) = (session.settings.to_map(), crate::Settings::default().to_map());
    for key in KEYS.iter().filter(|key| key.group == Group::Quality && !key.name.contains("stationary")) {
        let usual = defaults[key.name].as_f64().filter(|&usual| usual > 0.0).unwrap_or(1.0);
        optional(ui, key, values[key.name].as_f64(), (usual, ""))
            .into_iter()
            .for_each(|value| set(session, key.name, value));
    }
    ui.horizontal(|ui| {
        setting(ui, session, "reject_stationary");
        let below = egui::DragValue::new(&mut session.settings.0.thresholds.stationary_below)
            .range(0.0..=128.0)
            .speed(0.01)
            .suffix(" px");
        let add = |ui: &mut Ui| ui.add(below).on_hover_text(key("stationary_below").help).labelled_by(ui.label("<").id);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), add);
    });
    if let Some(tracking) = &session.tracking {
        note(ui, format!("Kept {} of {}", tracking.counts()[0].1, tracking.vectors().len()));
    }
}

fn winds(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let Some(scene) = session.scene().cloned() else { return };
    if let Some(intervals) = scene.intervals() {
        note(
            ui,
            format!(
                "Intervals of {} s, from the frames' times",
                intervals.iter().map(|seconds| format!("{seconds:.0}")).collect::<Vec<_>>().join(" and ")
            ),
        );
    } else {
        let dt = session.settings.0.dt.clone().unwrap_or_default();
        if let Some(first) = optional(ui, key("dt"), dt.first().copied(), (600.0, " s")) {
            session.settings.0.dt = first.map(|first| [first].into_iter().chain(dt.get(1).copied()).collect());
        }
        let uneven = Key { label: "Second interval", ..*key("dt") };
        if let Some(&first) = dt.first().filter(|_| scene.frames.len() == 3)
            && let Some(second) = optional(ui, &uneven, dt.get(1).copied(), (first, " s"))
        {
            session.settings.0.dt = Some([first].into_iter().chain(second).collect());
        }
    }
    if scene.navigation().is_none()
        && let Some(size) = optional(ui, key("pixel_size"), session.settings.0.pixel_size, (4000.0, " m"))
    {
        session.settings.0.pixel_size = size;
    }
    if scene.middle().metadata.is_kelvin() {
        note(
            ui,
            format!(
                "Approximate pressure from {}",
                if session.settings.0.profile.is_some() { "your profile" } else { "the standard atmosphere" }
            ),
        );
        ui.horizontal(|ui| {
            commands.extend(Command::Choose(Purpose::Profile).item(ui, true));
            if session.settings.0.profile.is_some() && ui.button("Clear").clicked() {
                session.settings.0.profile = None;
            }
        });
    }
}
