//! The present vectors against reference winds.

use crate::formats::winds::References;
use crate::gui::Session;
use crate::gui::commands::{Command, Purpose};
use crate::gui::widgets::{chart, theme};
use crate::pipeline::{Derived, Same, Task, Tracking};
use crate::products::validation::Validation;
use crate::render::chart::{Chart, targets};
use egui::Ui;
use std::path::PathBuf;
use std::sync::Arc;

const CHART_HEIGHT: f32 = 220.0;

type Compared = crate::base::error::Result<(Vec<(String, String)>, Chart)>;

#[derive(Default)]
pub struct Reference {
    loading: Option<Task<(PathBuf, Same<References>)>>,
    winds: Option<(PathBuf, Same<References>)>,
    compared: Derived<(Same<Tracking>, Same<References>), Compared>,
}

impl Reference {
    pub fn loaded(&self) -> Option<Same<References>> {
        self.winds.as_ref().map(|(_, winds)| winds.clone())
    }

    pub fn load(&mut self, paths: Vec<PathBuf>, session: &mut Session) {
        let read = move |_: &_| References::read(&paths).map(|winds| (paths[0].clone(), Same(winds.into())));
        self.loading = Some(session.live.workers.spawn("Reading winds", read));
    }

    pub fn collect(&mut self, session: &mut Session) {
        self.winds = session.take(&mut self.loading).or(self.winds.take());
    }

    /// Returns the chart that it shows.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        tracking: &Arc<Tracking>,
        commands: &mut Vec<Command>,
    ) -> Option<Chart> {
        commands.extend(Command::Choose(Purpose::ReferenceWinds).item(ui, true));
        let Some((path, winds)) = &self.winds else {
            theme::note(
                ui,
                "IGRA2 or Wyoming soundings; a model; a CSV with lat, lon and u, v or speed, direction; or any export from here.",
            );
            return None;
        };
        theme::note(ui, path.file_name().unwrap_or_default().display().to_string())
            .on_hover_text(path.display().to_string());
        for note in &winds.notes {
            ui.colored_label(ui.visuals().warn_fg_color, note);
        }
        let compared = self.compared.follow(
            &mut session.live.workers,
            (Same(tracking.clone()), winds.clone()),
            |(tracking, winds)| {
                Validation::of(&tracking, &winds).map(|validation| (validation.rows(), targets::scatter(&validation)))
            },
        )?;
        let (rows, scatter) = compared
            .as_ref()
            .map_err(|why| ui.colored_label(theme::bad(ui), why.to_string()))
            .ok()?;
        theme::facts(ui, "collocation", rows);
        chart::show(ui, scatter, egui::vec2(ui.available_width(), CHART_HEIGHT));
        Some(scatter.clone())
    }
}
