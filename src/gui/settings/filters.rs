//! The filters, in the order in which they are applied.

use crate::base::named::Named;
use crate::gui::Session;
use crate::gui::widgets::inputs::Number;
use crate::image::filters::{Filter, Operation};
use crate::render::Layer;
use egui::Ui;

/// A change shows the filtered frame on the map.
pub fn controls(ui: &mut Ui, session: &mut Session) {
    let before = session.settings.stages.filter.filters();
    let mut filters = before.clone();
    let mut nth = 0;
    filters.retain_mut(|filter| {
        nth += 1;
        ui.push_id(nth, |ui| ui.horizontal(|ui| row(ui, filter)).inner).inner
    });
    ui.horizontal(|ui| {
        ui.menu_button("Add a filter", |ui| {
            for (&operation, &about) in Operation::OFFERED.iter().zip(Operation::HELP) {
                let is_new = filters.iter().all(|filter| filter.operation != operation);
                if ui
                    .add_enabled(is_new, egui::Button::new(operation.name()))
                    .on_hover_text(about)
                    .clicked()
                {
                    filters.insert(
                        if operation == Operation::Background {
                            0
                        } else {
                            filters.len()
                        },
                        Filter::usual(operation),
                    );
                }
            }
        });
        let mut is_shown = session.style.shows(Layer::Filtered);
        if !before.is_empty()
            && ui
                .checkbox(&mut is_shown, "Preview")
                .on_hover_text(Layer::Filtered.about())
                .changed()
        {
            session.style.show(Layer::Filtered, is_shown);
        }
    });
    if filters != before {
        let text = (!filters.is_empty()).then(|| Filter::list_text(&filters));
        session.style.show(Layer::Filtered, text.is_some());
        let outcome = session.settings.set("filter", text).map(drop);
        session.checked(outcome);
    }
}

/// Returns whether it is to be kept.
fn row(ui: &mut Ui, filter: &mut Filter) -> bool {
    let (name, place) = (filter.operation.name(), filter.operation as usize);
    ui.label(name).on_hover_text(Operation::HELP[place]);
    let rest = ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        let is_removed = ui
            .small_button("Remove")
            .accessible_name(format!("Remove {name}"))
            .clicked();
        if let Some((usual, allowed)) = filter.operation.sizes() {
            let field = Number::new(allowed, usual / 100.0).in_figures(3);
            filter.size = field
                .show(ui, &format!("Size of {name}"), filter.size)
                .map_or(filter.size, |size| (size * 100.0).round() / 100.0);
        }
        !is_removed
    });
    rest.inner
}
