//! Which code is shown, and what it is set against.

use super::lines;
use super::listing::{Kind, Listing};
use crate::base::error::{Error, Result};
use crate::gpu::Limits;
use crate::gui::Session;
use crate::gui::actions::{self, Action};
use crate::gui::commands::{Command, Purpose};
use crate::gui::widgets::theme;
use crate::image::scene::Scene;
use crate::lab::emit::{Emitted, Language};
use crate::lab::explain::Explanation;
use crate::pipeline::{Derived, Forecast, Same};
use crate::search::gpu::{Schedule, Workload};
use crate::settings::{Execution, ScheduleName, Settings};
use egui::Ui;
use std::path::PathBuf;
use std::sync::Arc;

const TABS: [&Action; 5] = [
    actions::WGSL,
    actions::FORTRAN,
    actions::C,
    actions::CUDA,
    actions::OWN_KERNEL,
];
/// Lines that are left in sight above a fault.
const ABOVE_FAULT: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Against {
    Nothing,
    Pinned,
    Named(ScheduleName),
}

/// Settings, and the schedule that they stand for.
type Subject = (Settings, Schedule);

#[derive(Clone, PartialEq)]
struct Wanted {
    tab: &'static Action,
    /// Of the WGSL. `None` is the one that does the most work.
    kernel: Option<&'static str>,
    own: Subject,
    other: Option<(String, Subject)>,
    frame: Same<crate::image::frame::Frame>,
    has_gpu: bool,
}

pub struct Source {
    tab: &'static Action,
    kernel: Option<&'static str>,
    against: Against,
    listing: Derived<Wanted, Result<Arc<Listing>>>,
    /// The user's kernel and the place of its fault, when they were last looked at.
    own_kernel: Option<PathBuf>,
    fault: Option<usize>,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            tab: actions::WGSL,
            kernel: None,
            against: Against::Nothing,
            listing: Derived::default(),
            own_kernel: None,
            fault: None,
        }
    }
}

fn language_of(tab: &Action) -> Option<Language> {
    let languages = [
        (actions::FORTRAN, Language::Fortran),
        (actions::C, Language::C),
        (actions::CUDA, Language::Cuda),
    ];
    languages
        .into_iter()
        .find(|(own, _)| *own == tab)
        .map(|(_, language)| language)
}

impl Wanted {
    fn text(&self, (settings, schedule): &Subject, scene: &Scene, limits: &Limits) -> Result<String> {
        if let Some(language) = language_of(self.tab) {
            let workload = Workload::of(&settings.stages.targets.search(scene)?);
            return Ok(Emitted::new(language, workload, *schedule, &settings.execution.short_label())?.routine());
        }
        let kernels = Explanation::of(&Forecast::of(scene, settings, *schedule, limits)?, None, None).kernels;
        let named = kernels.iter().find(|kernel| Some(kernel.name) == self.kernel);
        let busiest = kernels.iter().max_by(|a, b| a.operations.total_cmp(&b.operations));
        Ok(named.or(busiest).map(|kernel| kernel.wgsl.clone()).unwrap_or_default())
    }

    fn own_kernel(&self, scene: &Scene, limits: &Limits) -> Listing {
        let (settings, schedule) = &self.own;
        let text = settings
            .execution
            .kernel_text
            .clone()
            .and_then(Result::ok)
            .unwrap_or_default();
        let mut listing = Listing::of(text.to_string(), false);
        if let Err(Error::Kernel {
            line, column, cause, ..
        }) = Forecast::of(scene, settings, *schedule, limits)
        {
            listing.mark_fault(line, column, &cause);
        }
        listing
    }

    fn listing(&self, scene: &Scene, limits: &Limits) -> Result<Listing> {
        if self.tab == actions::OWN_KERNEL {
            return Ok(self.own_kernel(scene, limits));
        }
        let (text, is_fortran) = (self.text(&self.own, scene, limits)?, self.tab == actions::FORTRAN);
        let Some((name, other)) = &self.other else {
            return Ok(Listing::of(text, is_fortran));
        };
        Ok(match self.text(other, scene, limits) {
            Ok(other) => Listing::of_difference(&text, &other, name, is_fortran),
            Err(why) => Listing {
                summary: Some(format!("It cannot be set against {name}: {why}")),
                ..Listing::of(text, is_fortran)
            },
        })
    }
}

impl Source {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        if self.own_kernel != session.settings.execution.kernel {
            self.own_kernel.clone_from(&session.settings.execution.kernel);
            self.tab = if self.own_kernel.is_some() {
                actions::OWN_KERNEL
            } else {
                actions::WGSL
            };
        }
        ui.horizontal_wrapped(|ui| session.asked.tabs(ui, &mut self.tab, &TABS));
        if self.tab == actions::OWN_KERNEL && self.own_kernel.is_none() {
            theme::note(
                ui,
                "Write a scoring kernel in WGSL, in your own editor. It is reloaded when saved, verified, and timed like any schedule.",
            );
            ui.horizontal(|ui| {
                commands.extend(
                    [Purpose::NewKernel, Purpose::Kernel]
                        .into_iter()
                        .filter_map(|purpose| Command::Choose(purpose).item(ui, true)),
                )
            });
            return;
        }
        let is_copied = ui.horizontal_wrapped(|ui| self.choices(ui, session, commands)).inner;
        let listing = match self.follow(session) {
            Some(Ok(listing)) => listing,
            Some(Err(refusal)) => return drop(ui.colored_label(theme::bad(ui), refusal.to_string())),
            None => return,
        };
        if is_copied {
            ui.ctx().copy_text(listing.text.clone());
        }
        if let Some(summary) = &listing.summary {
            theme::note(ui, summary);
        }
        if self.tab == actions::OWN_KERNEL {
            verdict(ui, session);
        }
        let fault = listing.lines.iter().position(|line| line.kind == Kind::Faulty);
        let is_new = std::mem::replace(&mut self.fault, fault) != fault;
        lines::show(
            ui,
            &listing,
            self.tab.label,
            fault.filter(|_| is_new).map(|place| place.saturating_sub(ABOVE_FAULT)),
        );
    }

    /// Returns whether the code is to be copied.
    fn choices(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) -> bool {
        if let Some(Ok(forecast)) = session.forecast().filter(|_| self.tab == actions::WGSL) {
            let busiest = forecast
                .costs()
                .max_by(|a, b| a.operations.total_cmp(&b.operations))
                .map(|cost| cost.name);
            let named = forecast.costs().map(|cost| {
                (
                    Some(cost.name).filter(|_| Some(cost.name) != busiest),
                    cost.name.to_owned(),
                )
            });
            self.kernel = self
                .kernel
                .filter(|&name| Some(name) != busiest && forecast.costs().any(|cost| cost.name == name));
            theme::choice(ui, "Kernel", &mut self.kernel, named);
        }
        if self.tab != actions::OWN_KERNEL {
            let pinned = session.pinned().map(|_| (Against::Pinned, "the pinned run".into()));
            if self.against == Against::Pinned && session.marks.pinned.is_none() {
                self.against = Against::Nothing;
            }
            let named = ScheduleName::all()
                .filter(|name| *name != ScheduleName::Auto)
                .map(|name| (Against::Named(name), name.name().into()));
            theme::choice(
                ui,
                "Difference from",
                &mut self.against,
                [(Against::Nothing, "nothing".into())]
                    .into_iter()
                    .chain(pinned)
                    .chain(named),
            );
        }
        let is_copied = session.asked.button(ui, actions::COPY, true);
        commands.extend(
            language_of(self.tab).and_then(|language| Command::Choose(Purpose::Program(language)).item(ui, true)),
        );
        is_copied
    }

    fn follow(&mut self, session: &mut Session) -> Option<Result<Arc<Listing>>> {
        let (scene, limits) = (session.scene()?.clone(), session.limits());
        let other = match self.against {
            Against::Nothing => None,
            Against::Pinned => session.pinned().map(|pinned| {
                let schedule = pinned
                    .run
                    .gpu
                    .as_ref()
                    .map_or(pinned.settings.execution.resolve(None), |gpu| gpu.schedule);
                ("the pinned run".into(), (pinned.settings.clone(), schedule))
            }),
            Against::Named(schedule) => {
                let execution = Execution {
                    schedule,
                    ..Execution::default()
                };
                let resolved = execution.resolve(None);
                Some((
                    schedule.name().into(),
                    (
                        Settings {
                            execution,
                            ..session.settings.clone()
                        },
                        resolved,
                    ),
                ))
            }
        };
        let wanted = Wanted {
            tab: self.tab,
            kernel: self.kernel,
            own: (session.settings.clone(), session.live.schedule(&session.settings)),
            other,
            frame: Same(scene.frames[scene.middle_index()].clone()),
            has_gpu: limits.is_some(),
        };
        let list = move |wanted: Wanted| {
            wanted
                .listing(&scene, &limits.unwrap_or_else(Limits::portable))
                .map(Arc::new)
        };
        self.listing.follow(&mut session.live.workers, wanted, list).cloned()
    }
}

/// What became of the user's kernel, when that is not a fault at one place in it.
fn verdict(ui: &mut Ui, session: &Session) {
    match session.failure() {
        Some(Error::Kernel { line, column, .. }) => ui.colored_label(
            theme::bad(ui),
            format!("It does not compile: see line {line}, column {column}."),
        ),
        Some(failure) if !session.is_up_to_date() => ui.colored_label(theme::bad(ui), failure.to_string()),
        _ if session.is_up_to_date() && session.limits().is_some() => {
            ui.colored_label(theme::good(ui), "It compiles, and its search agrees with float64.")
        }
        _ => ui.weak("It has not run yet."),
    };
}
