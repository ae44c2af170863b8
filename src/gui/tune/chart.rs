//! The one large chart: of the runs that are chosen, of a sweep, or the roofline.

use super::log::Log;
use super::table::{self, OTHER_FRAMES};
use crate::gui::Session;
use crate::gui::actions::{self, Action};
use crate::gui::explained::Explained;
use crate::gui::widgets::{chart, theme};
use crate::lab::bench::Swept;
use crate::lab::runs::Run;
use crate::render::chart::runs::{self, Quality};
use crate::render::chart::{Chart, lab};
use egui::Ui;

const TABS: [&Action; 5] = [
    actions::KERNELS,
    actions::TIMES,
    actions::SWEEP,
    actions::TIME_AND_QUALITY,
    actions::ROOFLINE,
];

pub struct Charts {
    pub tab: &'static Action,
    quality: Quality,
    explained: Explained,
}

impl Default for Charts {
    fn default() -> Self {
        Self {
            tab: actions::KERNELS,
            quality: Quality::default(),
            explained: Explained::default(),
        }
    }
}

impl Charts {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, log: &Log, swept: Option<&Swept>) {
        let row = ui.horizontal_wrapped(|ui| {
            session.asked.tabs(ui, &mut self.tab, &TABS);
            if self.tab == actions::TIME_AND_QUALITY {
                theme::choice(
                    ui,
                    "as",
                    &mut self.quality,
                    Quality::ALL.map(|quality| (quality, quality.label().into())),
                )
                .accessible_name("Quality");
            }
            session.asked.button(ui, actions::EXPORT_CHART, true)
        });
        let drawn = match self.tab {
            tab if tab == actions::SWEEP => sweep(swept, session),
            tab if tab == actions::ROOFLINE => self.roofline(log, session),
            _ => self.of_runs(log, session),
        };
        match &drawn {
            Ok(drawn) => chart::fill(ui, drawn)
                .and_then(|number| log.find(number))
                .into_iter()
                .for_each(|run| table::restore(run, session)),
            Err(why) => _ = theme::note(ui, why),
        }
        if row.inner {
            session.export_charts(drawn.into_iter().collect());
        }
    }

    fn of_runs(&self, log: &Log, session: &Session) -> Result<Chart, String> {
        let labelled = |run: &Run| {
            let mut run = Run {
                name: format!("{}. {}", run.number, run.name),
                ..run.clone()
            };
            run.remarks
                .splice(..0, table::is_of_others(&run, session).then(|| OTHER_FRAMES.into()));
            run
        };
        let charted: Vec<Run> = log.charted().into_iter().map(labelled).collect();
        let charted: Vec<&Run> = charted.iter().collect();
        if charted.iter().all(|run| run.time_ms.is_none()) {
            return Err("Move a slider or run an experiment, and its runs are drawn here.".into());
        }
        Ok(match self.tab {
            tab if tab == actions::KERNELS => runs::kernels(&charted),
            tab if tab == actions::TIMES => runs::medians(&charted),
            _ => {
                let mut chart = runs::time_against(&charted, self.quality);
                let others = charted.iter().filter(|run| table::is_of_others(run, session)).count();
                chart.caption.extend(
                    (others > 0).then(|| format!(" {others} of the {} runs are of {OTHER_FRAMES}.", charted.len())),
                );
                chart
            }
        })
    }

    fn roofline(&mut self, log: &Log, session: &mut Session) -> Result<Chart, String> {
        if session.limits().is_none() {
            return Err("A roofline is of a GPU. Choose the gpu engine, which accepts a software adapter too.".into());
        }
        let rates = session.rates();
        let warm = log
            .current
            .and_then(|number| log.find(number))
            .filter(|run| run.is_verified);
        let explanation = self
            .explained
            .follow(session, rates, warm.map_or(&[], |run| &run.kernels))
            .transpose()
            .map_err(|refusal| format!("Refused: {refusal}"))?;
        let mut chart = explanation
            .and_then(|explanation| lab::roofline(&explanation))
            .ok_or("Measuring the device's peak rates.")?;
        chart
            .caption
            .extend(warm.is_none().then_some(" This is one run, which may be cold."));
        Ok(chart)
    }
}

fn sweep(swept: Option<&Swept>, session: &Session) -> Result<Chart, String> {
    let swept = swept.ok_or("Choose a setting under Experiments, and run the sweep.")?;
    let mut chart = lab::sweep(swept);
    if !session.scene().is_some_and(|scene| swept.report.origin.is_of(scene)) {
        chart.caption.insert_str(0, &format!("Of {OTHER_FRAMES}. "));
    }
    Ok(chart)
}
