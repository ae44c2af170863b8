//! The control for any setting, made from its key.

use crate::base::keys::{Control, Key, Values};
use crate::base::units::{Unit, parse_length};
use egui::{Slider, Ui};
use serde_json::Value;
use std::ops::RangeInclusive;

const LABEL_SIZE: egui::Vec2 = egui::vec2(84.0, 18.0);
/// Beside a slider, for its number.
const NUMBER_WIDTH: f32 = 58.0;
const LEAST_SLIDER_WIDTH: f32 = 40.0;
/// Dragging a number this many points changes it by its usual value.
const DRAG_POINTS: f64 = 200.0;
/// A number with this suffix is shown in the unit of length that suits it.
const METRES: &str = " m";
const SECONDS: &str = " s";

pub fn label(ui: &mut Ui, key: &Key) -> egui::Response {
    let add = |ui: &mut Ui| {
        ui.set_min_width(LABEL_SIZE.x);
        ui.label(key.label).on_hover_text(key.help)
    };
    ui.allocate_ui_with_layout(LABEL_SIZE, egui::Layout::left_to_right(egui::Align::Center), add)
        .inner
}

/// Returns the new value if the user has changed it. A key with a syntax of its own needs a control of its own.
pub fn control(ui: &mut Ui, key: &Key, value: &Value, default: &Value) -> Option<Value> {
    match (key.values, key.control) {
        (_, Control::None) | (Values::Other { .. }, _) => None,
        (Values::Switch, _) => {
            let mut is_on = value.as_bool()?;
            ui.checkbox(&mut is_on, key.label)
                .on_hover_text(key.help)
                .changed()
                .then(|| is_on.into())
        }
        (Values::OneOf(names), _) => menu(ui, key, names, value.as_str()?).map(Value::from),
        (_, Control::Slider { least, most }) => slider(ui, key, value.as_f64()?, least..=most).map(Value::from),
        (Values::Whole { least, most }, _) => {
            slider(ui, key, value.as_f64()?, least as f64..=most as f64).map(Value::from)
        }
        (Values::Real { least, most }, _) => {
            let usual = key.usual.or(default.as_f64()).unwrap_or(least);
            number(ui, key, value.as_f64(), usual, least..=most).map(Value::from)
        }
    }
}

fn menu(ui: &mut Ui, key: &Key, names: &[&'static str], current: &str) -> Option<&'static str> {
    let row = ui.horizontal(|ui| {
        let label = label(ui, key);
        let menu = egui::ComboBox::from_id_salt(key.name)
            .width(ui.available_width())
            .selected_text(current);
        let menu = menu.show_ui(ui, |ui| {
            names
                .iter()
                .copied()
                .filter(|&name| ui.selectable_label(name == current, name).clicked())
                .last()
        });
        menu.response.labelled_by(label.id).on_hover_text(key.help);
        menu.inner.flatten()
    });
    row.inner
}

fn slider(ui: &mut Ui, key: &Key, mut value: f64, range: RangeInclusive<f64>) -> Option<f64> {
    let is_logarithmic = key.control == Control::LogarithmicSlider;
    let shown = format!("{value:.0}");
    let slider = Slider::new(&mut value, range)
        .custom_formatter(|value, _| format!("{value:.0}"))
        .custom_parser(|text| typed_number(text.trim().trim_end_matches(key.units.trim())).filter(|_| text != shown))
        .update_while_editing(false)
        .integer()
        .step_by(key.notch.unwrap_or(1.0))
        .logarithmic(is_logarithmic)
        .smart_aim(!is_logarithmic)
        .suffix(key.units)
        .clamping(egui::SliderClamping::Edits);
    let row = ui.horizontal(|ui| {
        let label = label(ui, key);
        ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH).max(LEAST_SLIDER_WIDTH);
        ui.add(slider).labelled_by(label.id).on_hover_text(key.help).changed()
    });
    row.inner.then_some(value)
}

/// A number to drag or type, with a switch if it can be off. Returns its new value if it changed.
pub fn number(
    ui: &mut Ui,
    key: &Key,
    value: Option<f64>,
    usual: f64,
    range: RangeInclusive<f64>,
) -> Option<Option<f64>> {
    let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(usual));
    ui.horizontal(|ui| {
        let label = if key.can_be_off {
            ui.checkbox(&mut is_on, key.label)
        } else {
            ui.label(key.label)
        };
        label.on_hover_text(key.help);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let speed = key
                .notch
                .unwrap_or(if key.belongs_to_frames { number } else { usual }.abs() / DRAG_POINTS);
            let field = Number::new(range, speed).suffix(key.units);
            number = ui
                .add_enabled_ui(is_on, |ui| field.show(ui, key.label, number))
                .inner
                .unwrap_or(number);
        });
    });
    Some(is_on.then_some(number)).filter(|new| *new != value)
}

fn typed_number(text: &str) -> Option<f64> {
    text.trim()
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// From text such as `2 ms` or `10 min`.
fn typed_seconds(text: &str) -> Option<f64> {
    let duration: jiff::SignedDuration = text.trim().replace('μ', "µ").parse().ok()?;
    Some(duration.as_secs_f64())
}

/// A number to drag or type. What it shows may be rounded, so text that is left as it was changes nothing.
pub struct Number {
    range: RangeInclusive<f64>,
    /// For each point that it is dragged.
    speed: f64,
    suffix: &'static str,
    figures: usize,
    is_whole: bool,
}

impl Number {
    pub const ANY: RangeInclusive<f64> = f64::MIN..=f64::MAX;

    pub fn new(range: RangeInclusive<f64>, speed: f64) -> Self {
        Self {
            range,
            speed,
            suffix: "",
            figures: 8,
            is_whole: false,
        }
    }

    pub fn suffix(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }

    pub fn whole(self) -> Self {
        Self {
            is_whole: true,
            figures: 15,
            ..self
        }
    }

    pub fn in_figures(self, figures: usize) -> Self {
        Self { figures, ..self }
    }

    fn text(&self, value: f64) -> String {
        let unit = (self.suffix == METRES).then(|| Unit::for_length(value));
        let scaled = value * unit.map_or(1.0, |unit| unit.per_base);
        let rounded: f64 = format!("{scaled:.*e}", self.figures - 1).parse().unwrap_or(scaled);
        let is_plain = rounded == 0.0 || self.is_whole || (1e-5..1e8).contains(&rounded.abs());
        let number = if is_plain {
            rounded.to_string()
        } else {
            format!("{rounded:e}")
        };
        unit.map_or(number.clone(), |unit| format!("{number} {}", unit.name))
    }

    /// Returns the new value if the user has changed it.
    pub fn show(&self, ui: &mut Ui, name: &str, value: f64) -> Option<f64> {
        let (mut edited, is_length) = (value, self.suffix == METRES);
        let parse = |text: &str| match is_length {
            _ if text == self.text(value) => None,
            true => parse_length(text, Unit::for_length(value)).filter(|metres| metres.is_finite()),
            false if self.suffix == SECONDS => typed_number(text).or_else(|| typed_seconds(text)),
            false => typed_number(text.trim().trim_end_matches(self.suffix.trim())),
        };
        let field = egui::DragValue::new(&mut edited)
            .range(self.range.clone())
            .clamp_existing_to_range(false)
            .speed(self.speed)
            .update_while_editing(false)
            .custom_formatter(|value, _| self.text(value))
            .custom_parser(parse)
            .suffix(if is_length { "" } else { self.suffix });
        ui.add(field).accessible_name(name);
        let kept = if self.is_whole { edited.round() } else { edited }.clamp(*self.range.start(), *self.range.end());
        (edited != value).then_some(kept)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_interval_may_be_typed_with_its_unit() {
        let seconds = ["2 ms", "2.5ms", "50 us", "10 min", "600 s", "1 h", "2 px"].map(super::typed_seconds);
        assert_eq!(
            seconds.map(|it| it.unwrap_or(0.0)),
            [0.002, 0.0025, 5e-5, 600.0, 600.0, 3600.0, 0.0]
        );
    }
}
