//! The settings pane: a section for each group of keys.

mod filters;
mod kernel;
mod sky;

use super::Session;
use super::commands::{Command, Purpose, Tool};
use super::map::sketch;
use super::widgets::inputs::{self, control};
use super::widgets::theme::{self, note, variants};
use super::workspace::Workspace;
use crate::base::keys::{Field, Group, Key, Values};
use crate::base::named::Named;
use crate::base::statistics::three_figures;
use crate::base::text::format_bytes;
use crate::base::units::speed_text;
use crate::image::scene::Scene;
use crate::pipeline::Forecast;
use crate::settings::{self, EngineKind, FIELDS, KNOBS, ScheduleName, Settings};
use crate::winds::Status;
use egui::Ui;
use serde_json::Value;

const NO_GPU: &str = "The CPU engine is running, and schedules are the GPU's.";
/// The one knob that is shown without asking for more.
const MAIN_KNOB: &str = "vector_length";
const LEAST_INTERVAL_S: f64 = 1e-6;

fn fields(group: Group) -> impl Iterator<Item = &'static Field<Settings>> {
    FIELDS.iter().filter(move |field| field.key.group == group)
}

fn key(name: &str) -> &'static Key {
    &settings::field(name).expect("the panel names only real keys").key
}

fn set(session: &mut Session, key: &Key, value: impl Into<Value>) {
    let outcome = session.settings.set(key.name, value).map(drop);
    session.checked(outcome);
}

/// `shown` is the settings as the control should show them.
fn setting(ui: &mut Ui, session: &mut Session, field: &Field<Settings>, shown: &Settings) {
    if let Some(value) = control(ui, &field.key, &field.get(shown), &field.get(&Settings::default())) {
        set(session, &field.key, value);
    }
}

pub fn engine(ui: &mut Ui, session: &mut Session) {
    let (key, engine) = (key("engine"), &mut session.settings.execution.engine);
    let menu = egui::ComboBox::from_id_salt(key.name)
        .width(60.0)
        .selected_text(engine.name());
    menu.show_ui(ui, |ui| theme::tabs(ui, engine, variants()))
        .response
        .accessible_name(key.label)
        .on_hover_text(key.help);
}

pub fn show(ui: &mut Ui, session: &mut Session, workspace: Workspace, tool: Option<Tool>, commands: &mut Vec<Command>) {
    let mut section = |title: &str, is_open: bool, contents: &mut dyn FnMut(&mut Ui, &mut Session)| {
        let header = egui::CollapsingHeader::new(egui::RichText::new(title).strong()).id_salt((title, workspace));
        header
            .default_open(is_open)
            .show_unindented(ui, |ui| contents(ui, session));
        ui.separator();
    };
    let is_tracking = workspace == Workspace::Track;
    section("Search", true, &mut search);
    section("Schedule", true, &mut |ui, session| {
        schedule(ui, session, workspace);
        if !is_tracking || session.settings.execution.kernel.is_some() {
            kernel::controls(ui, session, commands);
        }
    });
    section("Quality", is_tracking, &mut quality);
    section("Winds", is_tracking, &mut |ui, session| winds(ui, session, commands));
    section("Pixels", is_tracking, &mut |ui, session| {
        let shown = session.settings.clone();
        fields(Group::Pixels).for_each(|field| setting(ui, session, field, &shown));
        sketch::controls(ui, session, tool, commands);
        filters::controls(ui, session);
    });
}

fn search(ui: &mut Ui, session: &mut Session) {
    let (before, mut shown) = (session.settings.stages.targets.clone(), session.settings.clone());
    shown.stages.targets = before.as_overlap();
    let (switches, sliders): (Vec<_>, Vec<_>) =
        fields(Group::Search).partition(|field| matches!(field.key.values, Values::Switch));
    sliders
        .into_iter()
        .chain(switches)
        .for_each(|field| setting(ui, session, field, &shown));
    session.settings.stages.targets.keep_nested(&before);

    if let Some(tracking) = session.tracking() {
        let (step, reach) = (tracking.targets().spec.step, tracking.reach());
        let speed = reach
            .speed
            .map(|speed| format!(", {}", speed_text(speed)))
            .unwrap_or_default();
        note(ui, format!("Step {step} px. Measures up to {} px{speed}", reach.pixels))
            .on_hover_text("The fastest motion whose peak is inside the search, at the centre of the image");
    }
}

fn schedule(ui: &mut Ui, session: &mut Session, workspace: Workspace) {
    let (engine, forecast) = (session.settings.execution.engine, session.forecast());
    let is_on_gpu = engine == EngineKind::Gpu || (engine == EngineKind::Auto && session.limits().is_some());
    // The code follows the knobs on any engine.
    ui.add_enabled_ui(is_on_gpu || workspace == Workspace::Code, |ui| {
        schedule_menu(ui, session);
        knobs(
            ui,
            session,
            workspace,
            forecast.as_ref().and_then(|forecast| forecast.as_deref().ok()),
        );
    });
    match forecast {
        _ if !is_on_gpu => {
            note(ui, NO_GPU);
            if ui
                .small_button("Use the gpu engine")
                .on_hover_text("It accepts a software adapter too")
                .clicked()
            {
                session.settings.execution.engine = EngineKind::Gpu;
            }
        }
        Some(Ok(forecast)) => memory_gauge(ui, &forecast),
        Some(Err(refusal)) => _ = ui.colored_label(theme::bad(ui), format!("Refused: {refusal}")),
        None => {}
    }
}

fn schedule_menu(ui: &mut Ui, session: &mut Session) {
    let (key, execution) = (key("schedule"), session.settings.execution.clone());
    let is_tuned = session.tracking().is_some_and(|tracking| tracking.run.is_tuned());
    ui.horizontal(|ui| {
        let label = inputs::label(ui, key);
        let menu = egui::ComboBox::from_id_salt(key.name)
            .width(ui.available_width())
            .height(theme::MENU_HEIGHT);
        let menu = menu
            .truncate()
            .selected_text(execution.short_label())
            .show_ui(ui, |ui| {
                for schedule in ScheduleName::all() {
                    let about = schedule.preset().map_or(key.help.into(), |preset| preset.description());
                    if ui
                        .selectable_label(execution.schedule == schedule, schedule.name())
                        .on_hover_text(about)
                        .clicked()
                    {
                        set(session, key, schedule.name());
                    }
                }
            });
        let hover = |ui: &mut Ui| _ = ui.label(execution.label(is_tuned));
        menu.response.labelled_by(label.id).on_hover_ui(hover);
    });
}

fn knobs(ui: &mut Ui, session: &mut Session, workspace: Workspace, forecast: Option<&Forecast>) {
    let schedule = session.live.schedule(&session.settings);
    let (main, more): (Vec<_>, Vec<_>) = KNOBS.iter().partition(|knob| knob.key.name == MAIN_KNOB);
    vector_length(ui, session, main[0].key, forecast);
    let header = egui::CollapsingHeader::new("More knobs")
        .id_salt(workspace)
        .default_open(workspace == Workspace::Code);
    header.show_unindented(ui, |ui| {
        for knob in more {
            let name = knob.key.name;
            let why_idle = forecast.map_or(schedule.why_idle(name), |forecast| forecast.plan.why_idle(name));
            let row = ui.add_enabled_ui(why_idle.is_none(), |ui| {
                control(ui, &knob.key, &knob.get(&schedule), &Value::Null)
            });
            row.response
                .on_disabled_hover_text(why_idle.map_or(NO_GPU.into(), |why| format!("No effect here: {why}")));
            row.inner.into_iter().for_each(|value| set(session, &knob.key, value));
        }
    });
    let idle = forecast.iter().flat_map(|forecast| &forecast.idle_knobs);
    for idle in idle.filter(|idle| session.settings.execution.is_turned(idle.knob)) {
        note(ui, format!("{} has no effect here: {}", key(idle.knob).label, idle.why));
    }
}

/// Shows the length that runs, whoever chose it.
fn vector_length(ui: &mut Ui, session: &mut Session, mut key: Key, forecast: Option<&Forecast>) {
    let schedule = session.live.schedule(&session.settings);
    let last = session.tracking().and_then(|tracking| tracking.run.gpu.as_ref());
    let Values::Whole { least, most } = &mut key.values else {
        return;
    };
    *most = last.map_or(*most, |gpu| {
        (gpu.limits.lanes / schedule.vectors()).clamp(*least, *most)
    });
    let planned = forecast.map(|forecast| forecast.plan.vector_length());
    let shown = schedule
        .vector_length
        .or(planned)
        .or(last.and_then(|gpu| gpu.ran.vector_length))
        .unwrap_or(*least);
    if let Some(value) = control(ui, &key, &shown.into(), &Value::Null) {
        set(session, &key, value);
    }
    if session.settings.execution.is_turned(key.name) {
        if ui.small_button("Leave it to the schedule").clicked() {
            set(session, &key, Value::Null);
        }
    } else if schedule.vector_length.is_none() && planned.is_some() {
        note(ui, format!("The schedule chose {shown} lanes for these boxes"));
    }
}

fn memory_gauge(ui: &mut Ui, forecast: &Forecast) {
    let [used, limit] = [forecast.workgroup_bytes(), forecast.limits.workgroup_bytes];
    ui.add(egui::ProgressBar::new(used as f32 / limit as f32).desired_height(4.0));
    let sliced = match forecast.plan.slice_count() {
        1 => String::new(),
        count => format!(" in {count} slices"),
    };
    let [used, limit, frames, scratch] = [
        used as u64,
        limit as u64,
        forecast.frame_bytes(),
        forecast.scratch_bytes(),
    ]
    .map(format_bytes);
    note(
        ui,
        format!("Workgroup memory {used} of {limit}\nFrames {frames}, scratch {scratch}{sliced}"),
    );
}

fn quality(ui: &mut Ui, session: &mut Session) {
    let shown = session.settings.clone();
    let (is_pair, has_satellite) = session.scene().map_or((false, true), |scene| {
        (scene.frames.len() == 2, scene.is_geostationary())
    });
    let has_winds = session.tracking().is_none_or(|tracking| tracking.scales().has_winds());
    let applies = |field: &&Field<Settings>| match field.key.name {
        "max_zenith" => has_satellite,
        "max_leg_difference" => !is_pair,
        "min_qi" => has_winds && !is_pair,
        _ => true,
    };
    let (of_centres, usual): (Vec<_>, Vec<_>) = fields(Group::Quality)
        .filter(applies)
        .partition(|field| field.get(&Settings::default()).is_null());
    usual.into_iter().for_each(|field| setting(ui, session, field, &shown));
    egui::CollapsingHeader::new("Tests for forecasting").show_unindented(ui, |ui| {
        of_centres
            .into_iter()
            .for_each(|field| setting(ui, session, field, &shown));
    });
    if let Some(tracking) = session.tracking() {
        note(
            ui,
            format!(
                "Kept {} of {}",
                tracking.count_of(Status::Ok),
                tracking.targets().count()
            ),
        );
    }
}

/// What does not apply to these frames is not asked for.
fn winds(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let (Some(scene), shown) = (session.scene().cloned(), session.settings.clone()) else {
        return;
    };
    let metadata = &scene.middle().metadata;
    let is_on_earth = scene.navigation().is_some() && metadata.time.is_some();
    for field in fields(Group::Winds) {
        let is_set = field.get(&shown) != field.get(&Settings::default());
        match field.key.name {
            "model" if is_on_earth || is_set => sky::files(ui, session, Purpose::Model, commands),
            "cloud_mask" if is_on_earth || is_set => sky::files(ui, session, Purpose::CloudMask, commands),
            "water_vapour" if metadata.is_kelvin() || is_set => sky::water_vapour(ui, session, &scene, commands),
            "wavelength" if !is_set && (metadata.wavelength().is_some() || !metadata.is_kelvin()) => {}
            "vapour_wavelength" if !is_set && shown.stages.sky.water_vapour.is_none() => {}
            "centre_on_model" if !is_set && shown.stages.sky.model.is_none() => {}
            "profile" if !is_set && shown.stages.sky.model.is_some() => {}
            "dt" => intervals(ui, session, &scene, &field.key),
            "pixel_size" if scene.navigation().is_some() => {}
            "profile" if scene.middle().metadata.is_kelvin() => profile(ui, session, commands),
            _ => setting(ui, session, field, &shown),
        }
    }
}

fn intervals(ui: &mut Ui, session: &mut Session, scene: &Scene, key: &Key) {
    let from_files = scene.intervals();
    if let Some(intervals) = &from_files {
        let seconds: Vec<_> = intervals.iter().map(|&seconds| three_figures(seconds)).collect();
        note(
            ui,
            format!("The frames' times give intervals of {} s", seconds.join(" and ")),
        );
    }
    let usual = from_files
        .map(|intervals| intervals[0])
        .filter(|&seconds| seconds > 0.0)
        .or(key.usual);
    let (dt, range) = (&mut session.settings.stages.prepare.dt, LEAST_INTERVAL_S..=f64::MAX);
    let [mut first, mut second] = [0, 1].map(|leg| dt.as_ref()?.get(leg).copied());
    first = inputs::number(ui, key, first, usual.unwrap_or(1.0), range.clone()).unwrap_or(first);
    if let Some(first) = first.filter(|_| scene.frames.len() == 3) {
        second = inputs::number(
            ui,
            &Key {
                label: "Second interval",
                ..*key
            },
            second,
            first,
            range,
        )
        .unwrap_or(second);
    }
    *dt = first.map(|first| [first].into_iter().chain(second).collect());
}

fn profile(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let profile = &mut session.settings.stages.height.profile;
    let source = if profile.is_some() {
        "your profile"
    } else {
        "the standard atmosphere"
    };
    note(ui, format!("Pressures are from {source}"));
    ui.horizontal(|ui| {
        commands.extend(Command::Choose(Purpose::Profile).item(ui, true));
        profile.take_if(|_| ui.button("Clear").clicked());
    });
}
