//! Colours and the few widgets that every panel shares.

use crate::base::named::Named;
use egui::{Color32, RichText, Ui};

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
        } else {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(40);
        }
    });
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

/// The nth of some colours that can be told apart.
pub fn series(n: usize) -> Color32 {
    let colour = if n % 20 < 10 {
        colorous::TABLEAU10[n % 10]
    } else {
        colorous::SET3[n % 10]
    };
    Color32::from_rgb(colour.r, colour.g, colour.b)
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

/// A plot that leaves scrolling to the panel around it.
pub fn plot<'a>(id: &str) -> egui_plot::Plot<'a> {
    egui_plot::Plot::new(id)
        .grid_color(Color32::from_gray(128).gamma_multiply(0.5))
        .allow_scroll(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
}

/// Labelled marks at each multiple of `step`, as far as `last`.
pub fn even_marks(step: f64, last: f64) -> impl Fn(egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    move |input| {
        let multiples = (input.bounds.0 / step).ceil() as i64..=(input.bounds.1.min(last) / step).floor() as i64;
        multiples
            .take(100)
            .map(|n| egui_plot::GridMark {
                value: n as f64 * step,
                step_size: 100.0 * step,
            })
            .collect()
    }
}

/// A few labelled marks at round values. The usual ones lose their labels on an axis this short.
pub fn few_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let step = crate::render::round_up((input.bounds.1 - input.bounds.0) as f32 / 5.0);
    even_marks(step.into(), f64::INFINITY)(input)
}

/// The label of a place on a logarithmic axis.
pub fn power_of_ten(exponent: f64) -> String {
    crate::render::short(10f32.powf(exponent as f32))
}

/// Marks at 1, 2 and 5 times each power of ten, on an axis of logarithms.
pub fn log_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let decades = input.bounds.0.floor().max(-12.0) as i32..=input.bounds.1.ceil().min(12.0) as i32;
    let marks = decades.flat_map(|decade| {
        [(1.0, 1.0), (2.0, 0.3), (5.0, 0.3)]
            .map(|(factor, step_size): (f64, f64)| (f64::from(decade) + factor.log10(), step_size))
    });
    marks
        .filter(|mark| (input.bounds.0..=input.bounds.1).contains(&mark.0))
        .map(|(value, step_size)| egui_plot::GridMark { value, step_size })
        .collect()
}
