//! Colours and the few widgets that every panel shares.

use crate::base::named::Named;
use crate::render::Pen;
use egui::{Color32, Key, RichText, Ui};

/// Enough for every named schedule without scrolling.
pub const MENU_HEIGHT: f32 = 420.0;

pub fn apply(context: &egui::Context) {
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = egui::vec2(6.0, 4.0);
        style.spacing.button_padding = egui::vec2(6.0, 2.0);
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.visuals.slider_trailing_fill = true;
        style.interaction.selectable_labels = false;
        if style.visuals.dark_mode {
            style.visuals.panel_fill = Color32::from_rgb(26, 29, 35);
            style.visuals.window_fill = Color32::from_rgb(32, 36, 43);
            style.visuals.extreme_bg_color = Color32::from_rgb(15, 17, 21);
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
            style.visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(48, 53, 63);
            style.visuals.widgets.inactive.bg_fill = Color32::from_rgb(54, 60, 71);
            style.visuals.widgets.noninteractive.bg_stroke.color = Color32::from_rgb(52, 57, 67);
            style.visuals.weak_text_color = Some(Color32::from_rgb(146, 152, 163));
        } else {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(30);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(25);
            style.visuals.weak_text_color = Some(Color32::from_gray(95));
            style.visuals.warn_fg_color = Color32::from_rgb(165, 85, 0);
        }
    });
}

pub fn header_fill(ui: &Ui) -> Color32 {
    if ui.visuals().dark_mode {
        Color32::from_rgb(35, 39, 47)
    } else {
        Color32::from_rgb(231, 233, 237)
    }
}

pub fn good(ui: &Ui) -> Color32 {
    if ui.visuals().dark_mode {
        Color32::from_rgb(110, 205, 140)
    } else {
        Color32::from_rgb(20, 125, 60)
    }
}

pub fn bad(ui: &Ui) -> Color32 {
    if ui.visuals().dark_mode {
        Color32::from_rgb(255, 125, 115)
    } else {
        Color32::from_rgb(190, 40, 30)
    }
}

pub fn heading(text: &str) -> RichText {
    RichText::new(text.to_uppercase())
        .size(11.5)
        .strong()
        .extra_letter_spacing(0.6)
}

pub fn note(ui: &mut Ui, text: impl Into<String>) -> egui::Response {
    ui.add(egui::Label::new(RichText::new(text).size(11.5).weak()).wrap())
}

/// Labels beside their values.
pub fn facts<Label: AsRef<str>>(ui: &mut Ui, id: &str, rows: &[(Label, String)]) {
    egui::Grid::new(id).num_columns(2).min_row_height(14.0).show(ui, |ui| {
        for (label, value) in rows {
            ui.weak(label.as_ref());
            ui.add(egui::Label::new(value).wrap());
            ui.end_row();
        }
    });
}

/// A menu of values, with a label before it.
pub fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    label: &str,
    current: &mut T,
    choices: impl IntoIterator<Item = (T, String)>,
) -> egui::Response {
    let (choices, label): (Vec<_>, _) = (choices.into_iter().collect(), ui.label(label));
    let shown = choices
        .iter()
        .find(|choice| choice.0 == *current)
        .map(|choice| choice.1.clone())
        .unwrap_or_default();
    let menu = egui::ComboBox::from_id_salt(label.id)
        .width(60.0)
        .height(MENU_HEIGHT)
        .selected_text(shown)
        .show_ui(ui, |ui| {
            choices
                .into_iter()
                .for_each(|(value, name)| _ = ui.selectable_value(current, value, name));
        });
    menu.response.labelled_by(label.id)
}

/// The values on offer, by the names that they have on the command line.
pub fn variants<T: Named>() -> impl Iterator<Item = (T, String)> {
    T::OFFERED.iter().map(|&value| (value, value.name().to_owned()))
}

/// A row of choices, of which one is taken.
pub fn tabs<T: PartialEq + Clone>(
    ui: &mut Ui,
    current: &mut T,
    choices: impl IntoIterator<Item = (T, impl Into<egui::WidgetText>)>,
) {
    choices
        .into_iter()
        .for_each(|(value, name)| _ = ui.selectable_value(current, value, name));
}

pub fn scrolled<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(20.0)
        .show(ui, contents)
        .inner
}

pub fn pen(ui: &Ui) -> Pen {
    Pen {
        unit: 1.0,
        ink: ui.visuals().text_color().to_array(),
        paper: ui.visuals().panel_fill.to_array(),
    }
}

/// Shows where the keyboard is, on something that has no look of its own for that.
pub fn mark_focus(ui: &Ui, response: &egui::Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(
            response.rect,
            2.0,
            ui.visuals().selection.stroke,
            egui::StrokeKind::Inside,
        );
    }
}

/// Keeps the arrow keys for a widget while it has the keyboard. Returns how often they were pressed, rightwards and down.
pub fn arrow_keys(ui: &Ui, response: &egui::Response) -> [i32; 2] {
    if !response.has_focus() {
        return [0; 2];
    }
    let filter = egui::EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..Default::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let presses = |key| ui.input(|input| input.num_presses(key)) as i32;
    [
        presses(Key::ArrowRight) - presses(Key::ArrowLeft),
        presses(Key::ArrowDown) - presses(Key::ArrowUp),
    ]
}
