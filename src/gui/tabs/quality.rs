//! How many targets each test rejected.

use crate::gui::{Session, theme};
use egui::Ui;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(tracking) = session.tracking().cloned() else {
        return;
    };
    ui.horizontal(|ui| {
        ui.checkbox(&mut session.style.show_rejected, "Show rejected targets on the map");
        let rows = tracking.rows();
        let stationary = rows
            .accepted()
            .filter(|&target| rows.is_stationary(target) == Some(true))
            .count();
        theme::note(
            ui,
            format!(
                "Each counts under the first test that it fails. {stationary} of the accepted are flagged stationary."
            ),
        );
    });
    let counts = crate::winds::Status::ALL.map(|status| (status, tracking.count_of(status)));
    let total = tracking.targets().count() as f32;
    super::scrolled(ui, |ui| {
        ui.columns(2, |columns| {
            for (ui, counts) in columns.iter_mut().zip(counts.chunks(counts.len().div_ceil(2))) {
                let width = (ui.available_width() - 170.0).max(20.0);
                egui::Grid::new(counts[0].0).min_row_height(14.0).show(ui, |ui| {
                    for &(status, count) in counts {
                        let fill = if status == crate::winds::Status::Ok {
                            theme::good(ui)
                        } else {
                            theme::bad(ui)
                        };
                        ui.label(status.label());
                        ui.label(count.to_string());
                        let rect = ui.allocate_space(egui::vec2(width, 9.0)).1;
                        let filled = if count == 0 {
                            0.0
                        } else {
                            (width * count as f32 / total).max(2.0)
                        };
                        ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
                        ui.painter()
                            .rect_filled(rect.with_max_x(rect.left() + filled), 2.0, fill);
                        ui.end_row();
                    }
                });
            }
        });
    });
}
