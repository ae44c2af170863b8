//! One thin bar of where the last result's time went. It opens the Tune workspace.

use crate::base::statistics::three_figures;
use crate::gui::Session;
use crate::gui::commands::Command;
use crate::gui::widgets::painter::{Screen, bounds};
use crate::gui::widgets::theme;
use crate::gui::workspace::Workspace;
use crate::pipeline::Run;
use crate::render::{Anchor, Canvas, part_colour, text_width};
use egui::{Sense, Ui, vec2};

const BAR: f32 = 6.0;
const TEXT: f32 = 11.0;

fn parts(run: &Run) -> Vec<(&'static str, f64)> {
    let timings = &run.timings;
    let kernels = timings.kernels.iter().map(|kernel| (kernel.name, kernel.ms));
    let after = [
        ("read-back", timings.readback_ms),
        ("host", timings.prepare_ms + run.fit_ms + run.vectors_ms),
    ];
    [("upload", timings.upload_ms)]
        .into_iter()
        .chain(kernels)
        .chain(after)
        .filter(|(_, ms)| *ms > 0.0)
        .collect()
}

pub fn show(ui: &mut Ui, session: &Session, verdict: Option<&str>, commands: &mut Vec<Command>) {
    ui.add_space(3.0);
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), BAR + TEXT + 6.0), Sense::click());
    let Some(run) = session.tracking().map(|tracking| &tracking.run) else {
        return;
    };
    let (mut parts, [[left, top], [right, _]]) = (parts(run), bounds(response.rect));
    let (mut screen, pen, total) = (
        Screen::new(&painter),
        theme::pen(ui),
        parts.iter().map(|(_, ms)| ms).sum::<f64>(),
    );
    let mut x = left;
    for (name, ms) in &parts {
        let width = (right - left) * (ms / total) as f32;
        screen.rectangle([[x, top], [x + width, top + BAR]], part_colour(name));
        x += width;
    }

    // The longest parts are named, as many as fit.
    let (y, whole) = (
        top + BAR + 3.0 + TEXT / 2.0,
        format!("{} ms, one run", three_figures(total)),
    );
    screen.text([right, y], Anchor::Right, TEXT, &whole, pen.faint(0.7));
    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let named: Vec<String> = parts
        .iter()
        .map(|(name, ms)| format!("{name} {}", three_figures(*ms)))
        .collect();
    x = left;
    for ((name, _), text) in parts.iter().zip(&named) {
        let end = x + text_width(TEXT, text) + 22.0;
        if end > right - text_width(TEXT, &whole) {
            break;
        }
        screen.rectangle([[x, y - 4.0], [x + 8.0, y + 4.0]], part_colour(name));
        screen.text([x + 11.0, y], Anchor::Left, TEXT, text, pen.ink);
        x = end;
    }

    let stand_in = if run.uncompiled.is_empty() {
        ""
    } else {
        " Run-time sizes, while the shaders compile."
    };
    let about = format!(
        "Kernel times in ms: {}.\nOne run, perhaps cold and not verified, by {}.{stand_in} Host is the sub-pixel fit, navigation and quality.",
        named.join(", "),
        run.timings.clock.label()
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &about));
    theme::mark_focus(ui, &response);
    let response = response
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .on_hover_text(about + "\nClick for the Tune workspace");
    commands.extend(response.clicked().then_some(Command::Go(Workspace::Tune)));
    if let Some(verdict) = verdict {
        theme::note(ui, verdict);
    }
}
