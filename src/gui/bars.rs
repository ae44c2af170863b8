//! Stacked bars of kernel times, a row for each run, with a name before and a remark after.

use super::theme;
use crate::base::statistics::three_figures;
use egui::{Color32, Rect, RichText, Ui};
use egui_plot::{Bar, BarChart, Line, VPlacement};

const ROW: f32 = 19.0;
const AXIS: f32 = 20.0;
const NAMES: f32 = 132.0;

#[derive(Clone, Default)]
pub struct Row {
    pub name: String,
    pub parts: Vec<(String, f64)>,
    /// Holds the median with 95 % confidence.
    pub spread: Option<[f64; 2]>,
    pub remark: RichText,
}

impl Row {
    fn total(&self) -> f64 {
        self.parts.iter().map(|part| part.1).sum()
    }
}

pub fn colour(part: &str) -> Color32 {
    super::painter::colour(crate::render::part_colour(part))
}

/// With each part's time if there is one row to take it from.
pub fn key(ui: &mut Ui, rows: &[Row], timed: Option<&Row>) {
    let mut names: Vec<&str> = Vec::new();
    rows.iter()
        .flat_map(|row| &row.parts)
        .for_each(|part| names.extend((!names.contains(&part.0.as_str())).then_some(part.0.as_str())));
    ui.horizontal_wrapped(|ui| {
        for name in names {
            let time = timed
                .and_then(|row| row.parts.iter().find(|part| part.0 == name))
                .map(|part| format!(" {}", three_figures(part.1)));
            let mut text = egui::text::LayoutJob::default();
            let font = egui::FontId::proportional(11.5);
            text.append(
                "\u{a0}\u{a0}\u{a0}\u{a0}",
                0.0,
                egui::TextFormat {
                    background: colour(name),
                    ..egui::TextFormat::simple(font.clone(), Color32::TRANSPARENT)
                },
            );
            text.append(
                &format!("{name}{}", time.unwrap_or_default()),
                4.0,
                egui::TextFormat::simple(font, ui.visuals().text_color()),
            );
            ui.add(egui::Label::new(text).extend());
        }
    });
}

/// Returns the row whose name was clicked. Parts cannot be stacked on a log scale, which shows each total as a point.
pub fn show(ui: &mut Ui, rows: &[Row], is_logarithmic: bool, remark_width: f32) -> Option<usize> {
    let totals = || rows.iter().map(Row::total).filter(|&total| total > 0.0);
    let longest = totals()
        .chain(rows.iter().filter_map(|row| Some(row.spread?[1])))
        .fold(1e-3, f64::max);
    let place = |ms: f64| if is_logarithmic { ms.max(1e-6).log10() } else { ms };
    let (start, end) = if is_logarithmic {
        (
            place(totals().fold(longest, f64::min) / 2.0).floor(),
            place(longest) + 0.05,
        )
    } else {
        (0.0, 1.02 * longest)
    };
    let whole = ui
        .allocate_space(egui::vec2(ui.available_width(), AXIS + ROW * rows.len() as f32))
        .1;
    let chart = Rect::from_min_max(
        whole.min + egui::vec2(NAMES, 0.0),
        egui::pos2(
            (whole.right() - remark_width).max(whole.left() + NAMES + 60.0),
            whole.bottom(),
        ),
    );

    let mut plot = theme::plot("bars")
        .show_axes([true, false])
        .show_grid([true, false])
        .show_x(false)
        .show_y(false)
        .x_axis_position(VPlacement::Top);
    plot = match is_logarithmic {
        true => plot
            .x_grid_spacer(theme::log_marks)
            .x_axis_formatter(|mark, _| format!("{} ms", theme::power_of_ten(mark.value))),
        false => plot.x_axis_formatter(|mark, _| format!("{} ms", crate::render::short(mark.value as f32))),
    };
    let ink = ui.visuals().strong_text_color();
    let drawn = plot.min_size(egui::Vec2::splat(10.0)).show(
        &mut ui.new_child(egui::UiBuilder::new().max_rect(chart)),
        |plot| {
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [start, 0.5 - rows.len() as f64],
                [end, 0.5],
            ));
            for (n, row) in rows.iter().enumerate() {
                let (y, mut left) = (-(n as f64), start);
                if is_logarithmic && row.total() > 0.0 {
                    plot.points(
                        egui_plot::Points::new("", [place(row.total()), y])
                            .radius(3.5)
                            .color(ink),
                    );
                }
                for (name, ms) in row.parts.iter().filter(|_| !is_logarithmic) {
                    let (width, text) = (*ms, format!("{name}: {} ms", three_figures(*ms)));
                    let bar = Bar::new(y, width)
                        .base_offset(left)
                        .width(0.72)
                        .fill(colour(name))
                        .stroke(egui::Stroke::NONE);
                    plot.bar_chart(
                        BarChart::new("", vec![bar])
                            .horizontal()
                            .element_formatter(Box::new(move |_, _| text.clone())),
                    );
                    left += width;
                }
                if let Some([low, high]) = row.spread.map(|spread| spread.map(place)) {
                    let whisker = [
                        [low, y - 0.25],
                        [low, y + 0.25],
                        [low, y],
                        [high, y],
                        [high, y + 0.25],
                        [high, y - 0.25],
                    ];
                    whisker
                        .chunks(2)
                        .for_each(|ends| plot.line(Line::new("", ends.to_vec()).color(ink).allow_hover(false)));
                }
            }
        },
    );

    let mut clicked = None;
    for (n, row) in rows.iter().enumerate() {
        let y = drawn.transform.position_from_point_y(-(n as f64));
        let mut cell = |left: f32, right: f32| {
            let rect = Rect::from_x_y_ranges(left..=right, y - ROW / 2.0..=y + ROW / 2.0);
            ui.new_child(
                egui::UiBuilder::new()
                    .max_rect(rect)
                    .layout(egui::Layout::left_to_right(egui::Align::Center)),
            )
        };
        let name = cell(whole.left(), chart.left() - 4.0)
            .add(egui::Button::new(&row.name).frame_when_inactive(false).truncate());
        clicked = clicked.or(name.clicked().then_some(n));
        cell(
            if row.parts.is_empty() {
                chart.left() + 4.0
            } else {
                chart.right() + 8.0
            },
            whole.right(),
        )
        .add(egui::Label::new(row.remark.clone()).truncate());
    }
    clicked
}
