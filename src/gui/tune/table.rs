//! The table of runs. Only the rows in sight are laid out.

use super::log::{Column, Entry, Log};
use crate::base::statistics::three_figures;
use crate::gui::Session;
use crate::gui::widgets::theme;
use crate::lab::runs::Run;
use crate::render::fitted;
use crate::settings::Settings;
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

const ROW: f32 = 19.0;
const TEXT: f32 = 12.0;
const TICK_WIDTH: f32 = 20.0;
const GAP: f32 = 8.0;
pub const OTHER_FRAMES: &str = "other frames";

/// Each with its heading, its least width, and what it means.
const COLUMNS: [(Column, &str, f32, &str); 11] = [
    (Column::Number, "#", 30.0, "The order in which they ran"),
    (
        Column::Name,
        "Schedule",
        110.0,
        "The schedule, kernel or engine, and any knobs that were turned",
    ),
    (Column::TargetBox, "sbox", 42.0, "Target box, px"),
    (Column::SearchBox, "bbox", 42.0, "Search box, px"),
    (Column::Step, "step", 40.0, "Between targets, px"),
    (Column::Lanes, "lanes", 45.0, "The vector length that ran"),
    (
        Column::Time,
        "ms",
        48.0,
        "The search's median time, with any refinement",
    ),
    (
        Column::Interval,
        "95 % interval",
        90.0,
        "It holds the median with 95 % confidence, given six samples or more",
    ),
    (
        Column::Yield,
        "yield",
        48.0,
        "The share accepted, of the targets that have data",
    ),
    (
        Column::Error,
        "error",
        50.0,
        "In px: the 90th percentile, on a piece of these frames moved by a known vortex. Only accepted vectors count, so read it with the yield",
    ),
    (Column::Remarks, "Remarks", 100.0, ""),
];

fn is_text(column: Column) -> bool {
    matches!(column, Column::Name | Column::Remarks)
}

pub fn is_of_others(run: &Run, session: &Session) -> bool {
    !session.scene().is_some_and(|scene| run.origin.is_of(scene))
}

/// What runs it again on the frames that are open. A mask or an interval stays with its own frames.
pub fn settings_of(run: &Run, session: &Session) -> Option<Settings> {
    let own = run.settings.as_ref()?;
    let mut settings = if is_of_others(run, session) {
        own.for_frames_of(&session.settings)
    } else {
        own.clone()
    };
    settings.execution.read_kernel();
    Some(settings)
}

pub fn restore(run: &Run, session: &mut Session) {
    if let Some(settings) = settings_of(run, session) {
        session.settings = settings;
    }
}

fn cell(column: Column, run: &Run, is_of_others: bool) -> String {
    let geometry = |nth: usize| run.geometry.map(|geometry| geometry[nth].to_string());
    let text = match column {
        Column::Number => Some(run.number.to_string()),
        Column::Name => Some(run.name.clone()),
        Column::TargetBox => geometry(0),
        Column::SearchBox => geometry(1),
        Column::Step => geometry(2),
        Column::Lanes => run.lanes.map(|lanes| lanes.to_string()),
        Column::Time => run.time_ms.map(three_figures),
        Column::Interval => run.interval_ms.map(|ends| ends.map(three_figures).join(" - ")),
        Column::Yield => run
            .quality
            .map(|quality| format!("{:.1} %", 100.0 * quality.yield_share)),
        Column::Error => run.quality.and_then(|quality| quality.error_px).map(three_figures),
        Column::Remarks => {
            let verified = (run.is_verified && run.remarks.is_empty()).then_some("verified");
            let remarks = is_of_others
                .then_some(OTHER_FRAMES)
                .into_iter()
                .chain(verified)
                .chain(run.remarks.iter().map(String::as_str));
            Some(remarks.collect::<Vec<_>>().join("; "))
        }
    };
    text.unwrap_or("-".into())
}

/// Each column's place in a row. The two of text share what room is spare.
fn places(row: Rect) -> impl Iterator<Item = Rect> {
    let (spare, mut left) = (row.width() - least_width(), row.left() + TICK_WIDTH);
    COLUMNS.into_iter().map(move |(column, _, least, _)| {
        let width = match column {
            Column::Name => least + 0.3 * spare,
            Column::Remarks => least + 0.7 * spare,
            _ => least,
        };
        left += width;
        Rect::from_x_y_ranges(left - width..=left, row.y_range())
    })
}

fn least_width() -> f32 {
    TICK_WIDTH + COLUMNS.iter().map(|column| column.2).sum::<f32>()
}

fn write(ui: &Ui, column: Column, place: Rect, text: &str, ink: Color32) {
    let (at, align) = match is_text(column) {
        true => (place.left_center() + vec2(GAP, 0.0), Align2::LEFT_CENTER),
        false => (place.right_center() - vec2(GAP / 2.0, 0.0), Align2::RIGHT_CENTER),
    };
    let room = place.width() - if is_text(column) { GAP } else { GAP / 2.0 };
    ui.painter()
        .text(at, align, fitted(TEXT, text, room), FontId::proportional(TEXT), ink);
}

pub fn show(ui: &mut Ui, log: &mut Log, session: &mut Session) {
    let width = (ui.available_width() - ui.spacing().scroll.allocated_width()).max(least_width());
    ui.spacing_mut().item_spacing.y = 0.0;
    egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        headings(ui, log, width);
        let (mut ticked, mut clicked) = (None, None);
        let rows = egui::ScrollArea::vertical()
            .auto_shrink([true, false])
            .min_scrolled_height(ROW);
        rows.show_rows(ui, ROW, log.entries().len(), |ui, places| {
            for (place, entry) in places.clone().zip(&log.entries()[places]) {
                let look = Look {
                    is_striped: place % 2 == 1,
                    is_current: log.current == Some(entry.run.number),
                    is_of_others: is_of_others(&entry.run, session),
                };
                let [is_ticked, is_clicked] = row(ui, entry, look, width);
                ticked = ticked.or(is_ticked.then_some(entry.run.number));
                clicked = clicked.or(is_clicked.then_some(&entry.run));
            }
        });
        clicked.into_iter().for_each(|run| restore(run, session));
        if let Some(number) = ticked {
            log.select(|entry| entry.is_selected != (entry.run.number == number));
        }
    });
}

fn headings(ui: &mut Ui, log: &mut Log, width: f32) {
    let (_, rect) = ui.allocate_space(vec2(width, ROW + 2.0));
    ui.painter().hline(
        rect.x_range(),
        rect.bottom() - 1.0,
        ui.visuals().widgets.noninteractive.bg_stroke,
    );
    for ((column, heading, _, about), place) in COLUMNS.into_iter().zip(places(rect)) {
        let response = ui.interact(place, egui::Id::unique(("sort", heading)), Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Sort by {heading}")));
        let (sorted_by, is_descending) = log.order();
        let ink = if column == sorted_by || response.hovered() {
            ui.visuals().strong_text_color()
        } else {
            ui.visuals().weak_text_color()
        };
        write(ui, column, place, heading, ink);
        if column == sorted_by {
            let beside = crate::render::text_width(TEXT, heading) + GAP + 1.0;
            let (x, way) = (
                if is_text(column) {
                    place.left() + beside + 5.0
                } else {
                    place.right() - beside
                },
                if is_descending { 2.5 } else { -2.5 },
            );
            let corners = [
                pos2(x - 3.0, place.center().y - way),
                pos2(x + 3.0, place.center().y - way),
                pos2(x, place.center().y + way),
            ];
            ui.painter()
                .add(egui::Shape::convex_polygon(corners.into(), ink, egui::Stroke::NONE));
        }
        theme::mark_focus(ui, &response);
        if response
            .on_hover_text(format!("{about}\nClick to sort").trim())
            .clicked()
        {
            log.sort_by(column);
        }
    }
}

#[derive(Clone, Copy)]
struct Look {
    is_striped: bool,
    is_current: bool,
    is_of_others: bool,
}

/// Returns whether its box was ticked, and whether the rest of it was clicked.
fn row(ui: &mut Ui, entry: &Entry, look: Look, width: f32) -> [bool; 2] {
    let (run, (_, rect)) = (&entry.run, ui.allocate_space(vec2(width, ROW)));
    let (tick, body) = rect.split_left_right_at_x(rect.left() + TICK_WIDTH);
    let mut tick = ui.new_child(
        egui::UiBuilder::new()
            .scope_id(egui::Id::unique(("tick", run.number)))
            .max_rect(tick),
    );
    let tick = tick
        .checkbox(&mut entry.is_selected.clone(), "")
        .accessible_name(format!("Select run {}", run.number));

    let response = ui.interact(body, egui::Id::unique(("run", run.number)), Sense::click());
    let cells = COLUMNS.map(|(column, ..)| cell(column, run, look.is_of_others));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Run {}", cells.join(", "))));
    let visuals = ui.visuals();
    let fill = match look {
        Look { is_current: true, .. } => visuals.selection.bg_fill.gamma_multiply(0.55),
        _ if response.hovered() => visuals.widgets.hovered.weak_bg_fill,
        Look { is_striped: true, .. } => visuals.faint_bg_color,
        _ => Color32::TRANSPARENT,
    };
    ui.painter().rect_filled(body, 2.0, fill);
    for (((column, ..), place), text) in COLUMNS.into_iter().zip(places(rect)).zip(&cells) {
        let ink = match column {
            Column::Remarks if run.time_ms.is_none() => theme::bad(ui),
            Column::Remarks if look.is_of_others => visuals.warn_fg_color,
            Column::Remarks if run.is_recommended => theme::good(ui),
            Column::Number | Column::Remarks => visuals.weak_text_color(),
            Column::Time if !run.is_verified => visuals.weak_text_color(),
            _ if look.is_of_others => visuals.weak_text_color(),
            _ => visuals.text_color(),
        };
        write(ui, column, place, text, ink);
    }
    theme::mark_focus(ui, &response);
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let about = |ui: &mut Ui| {
        let hint = if run.settings.is_some() {
            "Click to use its settings"
        } else {
            ""
        };
        ui.label(
            [
                run.label(),
                run.origin.title(),
                cells[COLUMNS.len() - 1].clone(),
                hint.into(),
            ]
            .join("\n")
            .trim(),
        );
    };
    [tick.changed(), response.on_hover_ui(about).clicked()]
}
