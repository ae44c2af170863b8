//! The present vectors against reference winds.

use crate::base::plane::length;
use crate::formats::winds::{self, References};
use crate::gui::commands::{Command, Purpose};
use crate::gui::{Session, theme};
use crate::lab::collocation::Collocation;
use crate::pipeline::Task;
use crate::pipeline::Tracking;
use egui::Ui;
use egui_plot::{Line, Points};
use std::path::PathBuf;
use std::sync::Arc;

const MAX_POINTS: usize = 4000;

#[derive(Default)]
pub struct Reference {
    loading: Option<Task<(PathBuf, References)>>,
    winds: Option<(PathBuf, References)>,
    collocation: Option<(Arc<Tracking>, Collocation)>,
}

impl Reference {
    pub fn load(&mut self, path: PathBuf, session: &mut Session) {
        self.loading = Some(
            session
                .live
                .workers
                .spawn("Reading winds", move |_| winds::read(&path).map(|winds| (path, winds))),
        );
    }

    pub fn collect(&mut self, session: &mut Session) {
        if let Some(winds) = session.take(&mut self.loading) {
            (self.winds, self.collocation) = (Some(winds), None);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            commands.extend(Command::Choose(Purpose::ReferenceWinds).item(ui, true));
            let hint = "A CSV with lat, lon and u, v or speed, direction; or any export from here.";
            theme::note(
                ui,
                self.winds
                    .as_ref()
                    .map_or(hint.into(), |winds| winds.0.display().to_string()),
            );
        });
        let Some(((_, winds), tracking)) = self.winds.as_ref().zip(session.tracking()) else {
            return;
        };
        winds
            .notes
            .iter()
            .for_each(|note| _ = ui.colored_label(ui.visuals().warn_fg_color, note));
        self.collocation.take_if(|kept| !Arc::ptr_eq(&kept.0, tracking));
        let (_, collocation) = self
            .collocation
            .get_or_insert_with(|| (tracking.clone(), Collocation::of(tracking, &winds.winds)));
        let every = collocation.pairs.len() / MAX_POINTS + 1;
        let speeds: Vec<[f64; 2]> = collocation
            .pairs
            .iter()
            .step_by(every)
            .map(|&[ours, theirs]| [length(theirs).into(), length(ours).into()])
            .collect();
        let top = speeds.iter().flatten().copied().fold(0.0, f64::max);
        ui.columns(2, |columns| {
            theme::facts(&mut columns[0], "collocation", &collocation.rows());
            theme::plot("scatter")
                .x_axis_label(format!("Reference speed, {}", collocation.units))
                .y_axis_label("Tracked")
                .show(&mut columns[1], |plot| {
                    plot.line(Line::new("equal", vec![[0.0, 0.0], [top, top]]).color(egui::Color32::GRAY));
                    plot.points(Points::new("speed", speeds).radius(1.3).color(theme::series(0)));
                });
        });
    }
}
