//! Time against one setting, a line for each schedule; or a heatmap over two settings.

use super::log::Log;
use crate::base::error::Result;
use crate::export;
use crate::gui::widgets::theme;
use crate::gui::{Session, actions};
use crate::lab::bench::{Candidate, Comparing, Swept, Variation};
use crate::lab::runs::Run;
use crate::pipeline::Task;
use crate::settings::Settings;
use crate::settings::presets::SCHEDULES;
use egui::Ui;
use egui::containers::menu::{MenuButton, MenuConfig};
use std::time::Duration;

const TIME: Duration = Duration::from_secs(15);
const OWN_KERNEL: &str = "your kernel";
const USUAL: [(&str, &str); 6] = [
    ("vector_length", "32,64,128,256,512,1024"),
    ("sbox", "8,16,24,32,48"),
    ("bbox", "40,54,72,96"),
    ("overlap", "0,25,50,75"),
    ("step", "11,12,13,16,24"),
    ("tile_rows", "8,16,32"),
];

/// A setting or a kernel's constant, and its values as they are typed.
#[derive(Clone, PartialEq)]
struct Axis {
    key: String,
    values: String,
}

pub struct Sweep {
    across: Option<Axis>,
    down: Option<Axis>,
    schedules: Vec<&'static str>,
    task: Option<Task<(Swept, Settings)>>,
    pub swept: Option<Swept>,
}

impl Default for Sweep {
    fn default() -> Self {
        let across = Some(Axis {
            key: USUAL[0].0.into(),
            values: USUAL[0].1.into(),
        });
        Self {
            across,
            down: None,
            schedules: vec![OWN_KERNEL, "shared-cells", "forum"],
            task: None,
            swept: None,
        }
    }
}

impl Axis {
    fn variation(&self) -> Variation {
        Variation::new(
            &self.key,
            &self
                .values
                .split(',')
                .filter(|value| !value.trim().is_empty())
                .collect::<Vec<_>>(),
        )
    }
}

/// The usual ones, and any constant of the user's kernel.
fn axes(session: &mut Session) -> Vec<Axis> {
    let kernel = session
        .forecast()
        .and_then(|forecast| forecast.ok()?.plan.user_kernel.clone());
    let constants = kernel.iter().flat_map(|kernel| &kernel.constants).map(|constant| Axis {
        key: constant.name.clone(),
        values: if constant.choices.is_empty() {
            constant.value.clone()
        } else {
            constant.choices.join(",")
        },
    });
    USUAL
        .iter()
        .map(|&(key, values)| Axis {
            key: key.into(),
            values: values.into(),
        })
        .chain(constants)
        .collect()
}

/// `none` is the name of the choice of no axis, where there is one.
fn choose(ui: &mut Ui, label: &str, axis: &mut Option<Axis>, offered: &[Axis], none: Option<&str>) {
    ui.horizontal(|ui| {
        let mut key = axis.as_ref().map(|axis| axis.key.clone());
        let named = offered
            .iter()
            .map(|axis| (Some(axis.key.clone()), axis.variation().label()));
        theme::choice(
            ui,
            label,
            &mut key,
            none.map(|name| (None, name.into())).into_iter().chain(named),
        );
        if key.as_ref() != axis.as_ref().map(|axis| &axis.key) {
            *axis = offered.iter().find(|axis| Some(&axis.key) == key.as_ref()).cloned();
        }
    });
    if let Some(axis) = axis {
        let name = format!("Values of {}", axis.variation().label());
        ui.add(egui::TextEdit::singleline(&mut axis.values).desired_width(f32::INFINITY))
            .accessible_name(name);
    }
}

impl Sweep {
    /// Returns whether one has just finished.
    pub fn collect(&mut self, session: &mut Session, log: &mut Log) -> bool {
        let Some((swept, settings)) = session.take(&mut self.task) else {
            return false;
        };
        let (batch, alone) = (
            log.begin_batch(),
            Comparing {
                report: &swept.report,
                saved: None,
                own_baseline: None,
            },
        );
        log.put_batch(batch, Run::of_benchmark(&alone, &settings));
        self.swept = Some(swept);
        true
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let has_kernel = session.settings.execution.kernel.is_some();
        let offered = [OWN_KERNEL]
            .into_iter()
            .filter(|_| has_kernel)
            .chain(SCHEDULES.iter().map(|schedule| schedule.name))
            .chain(["cpu"]);
        let chosen: Vec<&'static str> = self
            .schedules
            .iter()
            .copied()
            .filter(|&name| has_kernel || name != OWN_KERNEL)
            .collect();
        ui.horizontal_wrapped(|ui| {
            ui.strong("Sweep");
            let has_values = self
                .across
                .iter()
                .chain(&self.down)
                .all(|axis| !axis.variation().values.is_empty());
            if session.asked.button(
                ui,
                actions::RUN_SWEEP,
                self.task.is_none() && has_values && !chosen.is_empty(),
            ) {
                self.start(session, chosen.clone());
            }
            let config = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            let (button, _) = MenuButton::new(format!("Of {} schedules", chosen.len()))
                .config(config)
                .ui(ui, |ui| {
                    for name in offered {
                        if ui.checkbox(&mut chosen.contains(&name), name).changed()
                            && self.schedules.extract_if(.., |kept| *kept == name).count() == 0
                        {
                            self.schedules.push(name);
                        }
                    }
                });
            button.on_hover_text(format!(
                "{}. Over two settings, only the first is timed",
                chosen.join(", ")
            ));
        });
        let mut axes = axes(session);
        choose(ui, "Against", &mut self.across, &axes, None);
        let is_across = |axis: &Axis| self.across.as_ref().is_some_and(|across| across.key == axis.key);
        axes.retain(|axis| !is_across(axis));
        self.down.take_if(|down| is_across(down));
        choose(ui, "and", &mut self.down, &axes, Some("a line per schedule"));
    }

    fn start(&mut self, session: &mut Session, names: Vec<&'static str>) {
        let Some((scene, across)) = session.scene().cloned().zip(self.across.as_ref()) else {
            return;
        };
        let (axes, mut settings) = (
            (across.variation(), self.down.as_ref().map(Axis::variation)),
            session.settings.clone(),
        );
        settings.execution.knobs.clear();
        self.task = Some(session.live.workers.on_engine("Sweeping", move |tracker, progress| {
            let candidate = |name: &&str| match &settings.execution.kernel {
                Some(path) if *name == OWN_KERNEL => Candidate::of_kernel(path, &settings),
                _ => Candidate::named(name, &settings),
            };
            let mut swept = Swept::run(
                tracker,
                &scene,
                names.iter().map(candidate).collect::<Result<_>>()?,
                axes,
                TIME,
                progress,
            )?;
            swept.report.origin.command = export::command_for(&["bench"], &scene, &settings);
            Ok((swept, settings))
        }));
    }
}
