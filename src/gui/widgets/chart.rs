//! A chart in the window, whose marks can be pointed at, or stepped through with the arrow keys.

use super::painter::{Screen, bounds};
use super::theme;
use crate::render::chart::Chart;
use egui::{Sense, Ui, Vec2};

/// The least height of a row of names.
const ROW: f32 = 15.0;
const LEAST_PLOT: f32 = 90.0;

/// Returns the number of the mark that was picked.
pub fn show(ui: &mut Ui, chart: &Chart, size: Vec2) -> Option<usize> {
    let (response, painter) = ui.allocate_painter(size, Sense::click());
    let description = || [chart.title.clone(), chart.caption.clone()].join(" ");
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, description()));
    if !ui.is_rect_visible(response.rect) && !response.has_focus() {
        return None;
    }
    let plotted = chart.draw(&mut Screen::new(&painter), bounds(response.rect), theme::pen(ui));
    theme::mark_focus(ui, &response);

    let [right, down] = theme::arrow_keys(ui, &response);
    let about = match response.hover_pos() {
        Some(point) => plotted.about(point.into()),
        None if response.has_focus() => {
            let all: Vec<_> = chart.marks.iter().filter_map(|mark| mark.about.as_ref()).collect();
            let place = ui.data_mut(|data| {
                let place = data.get_temp_mut_or_default::<i32>(response.id);
                *place = (*place + right + down).rem_euclid(all.len().max(1) as i32);
                *place
            });
            all.get(place as usize).copied()
        }
        None => None,
    };
    let (text, number) = about?;
    match response.hovered() {
        true => _ = response.clone().on_hover_text_at_pointer(text),
        false => response.show_tooltip_text(text),
    }
    response.clicked().then_some(*number)
}

/// In all the room that is left, or in what it needs if that is more.
pub fn fill(ui: &mut Ui, chart: &Chart) -> Option<usize> {
    let room = ui.available_height();
    theme::scrolled(ui, |ui| {
        let width = ui.available_width();
        let needed = chart.margins(width, 1.0).iter().sum::<f32>() + LEAST_PLOT.max(ROW * chart.rows() as f32);
        show(ui, chart, egui::vec2(width, needed.max(room - 1.0)))
    })
}
