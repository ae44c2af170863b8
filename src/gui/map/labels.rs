//! The notes in the map's corner.

use super::Side;
use super::timeline::NOWCAST_COLOUR;
use crate::gui::widgets::painter::colour;
use crate::jobs::nowcast::CAVEAT;
use crate::pipeline::Tracking;
use egui::{Color32, Painter, Rect, vec2};

pub(super) fn side_label(side: Side, tracking: &Tracking) -> String {
    let (spec, share) = (tracking.targets().spec, tracking.share_of(crate::winds::Status::Ok));
    let name = if side == Side::Present { "Now" } else { "Pinned" };
    format!(
        "{name}: {} / {} / {}, {:.0} % accepted",
        spec.target_box,
        spec.search_box,
        spec.step,
        100.0 * share
    )
}

/// Returns where the next would go.
fn draw_label(painter: &Painter, rect: Rect, top: f32, label: String, size: f32, [ink, ground]: [Color32; 2]) -> f32 {
    let corner = egui::pos2(rect.left() + 10.0, top);
    let galley = painter.layout(label, egui::FontId::proportional(size), ink, rect.width() - 20.0);
    let behind = Rect::from_min_size(corner, galley.size()).expand2(vec2(5.0, 2.0));
    painter.rect_filled(behind, 3.0, ground);
    painter.galley(corner, galley, ink);
    behind.bottom() + 5.0
}

fn draw_plain(painter: &Painter, rect: Rect, top: f32, label: String) -> f32 {
    draw_label(
        painter,
        rect,
        top,
        label,
        12.5,
        [Color32::WHITE, Color32::from_black_alpha(185)],
    )
}

pub fn draw_labels(painter: &Painter, rect: Rect, labels: impl Iterator<Item = String>) {
    labels.fold(rect.top() + 8.0, |top, label| draw_plain(painter, rect, top, label));
}

/// So that it cannot be taken for an observation.
pub fn mark_nowcast(painter: &Painter, rect: Rect, name: &str) {
    let mark = colour(NOWCAST_COLOUR);
    painter.rect_stroke(rect, 0.0, egui::Stroke::new(3.0, mark), egui::StrokeKind::Inside);
    let below = draw_label(
        painter,
        rect,
        rect.top() + 10.0,
        name.into(),
        15.0,
        [Color32::BLACK, mark],
    );
    draw_plain(painter, rect, below, CAVEAT.into());
}
