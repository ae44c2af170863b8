//! The last search's times, and a fair comparison of them with a pinned one's.

use crate::base::statistics::{Comparison, median_interval, three_figures};
use crate::gui::bars::{self, Row};
use crate::gui::{Session, theme};
use crate::lab::bench::whole::{self, Timed};
use crate::pipeline::{Run, Task, Tracking};
use egui::Ui;
use std::sync::Arc;

#[derive(Default)]
pub struct Timings {
    pinned: Option<Arc<Tracking>>,
    /// The result that is being set against the pinned one, or has been.
    compared: Option<Arc<Tracking>>,
    timing: Option<Task<Vec<Timed>>>,
    /// The two runs' bars, and how they compare.
    outcome: Option<(Vec<Row>, String)>,
}

fn row(name: &str, tracking: &Tracking, run: &Run) -> Row {
    let (timings, spec) = (&run.timings, tracking.targets().spec);
    let kernels = timings.kernels.iter().map(|kernel| (kernel.name, kernel.ms));
    let parts = [("upload", timings.upload_ms)]
        .into_iter()
        .chain(kernels)
        .chain([("read-back", timings.readback_ms)]);
    let host = ("host", timings.prepare_ms + run.fit_ms + run.vectors_ms);
    let lanes = run.gpu.as_ref().and_then(|gpu| gpu.ran.vector_length);
    let how = lanes.map_or("cpu".into(), |lanes| {
        format!("{} x{lanes}", tracking.settings.execution.name())
    });
    let kernels_ms = three_figures(timings.kernels_ms());
    Row {
        name: name.into(),
        parts: parts
            .filter(|part| part.1 > 0.0)
            .chain([host])
            .map(|(name, ms)| (name.into(), ms))
            .collect(),
        spread: None,
        remark: format!(
            "{kernels_ms} ms in kernels, {how}, {}/{}/{}",
            spec.target_box, spec.search_box, spec.step
        )
        .into(),
    }
}

fn outcome(timed: &[Timed]) -> (Vec<Row>, String) {
    let (current, pinned) = (&timed[0], &timed[1]);
    let is_of_others = !pinned.tracking.scene.is_same_as(&current.tracking.scene);
    let names = ["This run", if is_of_others { "Pinned, other frames" } else { "Pinned" }];
    let rows = names
        .iter()
        .zip(timed)
        .map(|(name, timed)| row(name, &timed.tracking, timed.median_run()));
    let verdict = match Comparison::of(&current.times_ms(), &pinned.times_ms()) {
        Comparison::SpeedUp(ratio) => format!("The search takes {}x the pinned run's time", three_figures(1.0 / ratio)),
        Comparison::NoClearDifference | Comparison::TooFewSamples => {
            "No clear difference from the pinned run's time".into()
        }
    };
    let interval = |timed: &Timed| {
        median_interval(&timed.times_ms())
            .unwrap_or_default()
            .map(three_figures)
            .join(" - ")
    };
    let said = format!(
        "{verdict}: {} ms against {} ms. Both were verified, then timed warm and in turn, {} times.",
        interval(current),
        interval(pinned),
        current.runs.len()
    );
    (rows.collect(), said)
}

impl Timings {
    pub fn collect(&mut self, session: &mut Session) {
        if let Some(timed) = session.take(&mut self.timing) {
            self.outcome = Some(outcome(&timed));
        }
        let is_final = |tracking: &&Arc<Tracking>| session.is_up_to_date() && tracking.run.uncompiled.is_empty();
        let Some((current, pinned)) = session.tracking().filter(is_final).cloned().zip(self.pinned.clone()) else {
            // A moved slider must not wait for it.
            (self.compared, self.timing, self.outcome) = (None, None, None);
            return;
        };
        if self
            .compared
            .replace(current.clone())
            .is_none_or(|before| !Arc::ptr_eq(&before, &current))
        {
            self.outcome = None;
            self.timing = Some(
                session
                    .live
                    .workers
                    .on_engine("Timing both runs", move |tracker, progress| {
                        whole::time(
                            tracker,
                            &[&current, &pinned].map(|run| (&run.scene, &run.settings)),
                            progress,
                        )
                    }),
            );
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Some(tracking) = session.tracking() else { return };
        let stand_in = if tracking.run.uncompiled.is_empty() {
            ""
        } else {
            " Run-time sizes, while the shaders compile."
        };
        let single = format!(
            "One run, perhaps cold and not verified, by {}.{stand_in}",
            tracking.run.timings.clock.label()
        );
        let (rows, said) = self
            .outcome
            .clone()
            .unwrap_or((vec![row("This run", tracking, &tracking.run)], single));
        ui.horizontal(|ui| {
            if ui
                .button("Pin")
                .on_hover_text("Keep these settings, and time each later run beside them")
                .clicked()
            {
                (self.pinned, self.compared) = (Some(tracking.clone()), None);
            }
            self.pinned.take_if(|_| ui.button("Unpin").clicked());
            theme::note(ui, said);
        });
        super::scrolled(ui, |ui| {
            bars::show(ui, &rows, false, 290.0);
            bars::key(ui, &rows, rows.first());
            theme::note(ui, "In ms. Host is the sub-pixel fit, navigation and quality.");
        });
    }
}
