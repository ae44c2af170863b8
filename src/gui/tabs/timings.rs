//! The last search's times, beside a pinned one's.

use crate::base::statistics::three_figures;
use crate::gui::bars::{self, Row};
use crate::gui::{Session, theme};
use crate::pipeline::Tracking;
use egui::Ui;

#[derive(Default)]
pub struct Timings {
    /// With its kernels' time.
    pinned: Option<(Row, f64)>,
}

fn row(name: &str, tracking: &Tracking) -> (Row, f64) {
    let (run, timings, spec) = (&tracking.run, &tracking.run.timings, tracking.targets().spec);
    let kernels = timings.kernels.iter().map(|kernel| (kernel.name, kernel.ms));
    let parts = [("upload", timings.upload_ms)]
        .into_iter()
        .chain(kernels)
        .chain([("read-back", timings.readback_ms)]);
    let host = ("host", timings.prepare_ms + run.fit_ms + run.vectors_ms);
    let parts = parts
        .filter(|part| part.1 > 0.0)
        .chain([host])
        .map(|(name, ms)| (name.into(), ms))
        .collect();
    let name_of_schedule = tracking.settings.execution.schedule.name();
    let how = run.gpu.as_ref().map_or("cpu".into(), |gpu| {
        format!("{name_of_schedule} x{}", gpu.schedule.vector_length)
    });
    let kernels_ms = timings.kernels_ms();
    let remark = format!(
        "{} ms in kernels, {how}, {}/{}/{}",
        three_figures(kernels_ms),
        spec.target_box,
        spec.search_box,
        spec.step
    );
    (
        Row {
            name: name.into(),
            parts,
            spread: None,
            remark: remark.into(),
        },
        kernels_ms,
    )
}

impl Timings {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Some(tracking) = session.tracking() else { return };
        let (current, current_ms) = row("This run", tracking);
        ui.horizontal(|ui| {
            if ui
                .button("Pin")
                .on_hover_text("Keep this run's times, to compare the next ones with")
                .clicked()
            {
                self.pinned = Some(row("Pinned", tracking));
            }
            self.pinned.take_if(|_| ui.button("Unpin").clicked());
            let against = self.pinned.as_ref().map(|(_, pinned_ms)| {
                format!(
                    " Kernels take {}x the pinned run's time.",
                    three_figures(current_ms / pinned_ms)
                )
            });
            let stand_in = if tracking.run.uncompiled.is_empty() {
                ""
            } else {
                " Run-time sizes, while the shaders compile."
            };
            theme::note(
                ui,
                format!(
                    "One run, by {}.{stand_in}{}",
                    tracking.run.timings.clock.label(),
                    against.unwrap_or_default()
                ),
            );
        });
        let rows: Vec<Row> = [current]
            .into_iter()
            .chain(self.pinned.iter().map(|pinned| pinned.0.clone()))
            .collect();
        super::scrolled(ui, |ui| {
            bars::show(ui, &rows, false, 250.0);
            bars::key(ui, &rows, rows.first());
            theme::note(
                ui,
                "In ms. Host is the sub-pixel fit, navigation and quality. Compare gives verified times with their spread.",
            );
        });
    }
}
