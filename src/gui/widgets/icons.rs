//! Small buttons whose pictures are drawn, so that they are sharp at any scale and need no font.

use egui::{Response, Stroke, Ui, Vec2, vec2};

pub const SIZE: Vec2 = Vec2::splat(18.0);

#[derive(Clone, Copy)]
pub enum Icon {
    Fill,
    Restore,
    Collapse,
    Expand,
    Close,
    Eye { is_open: bool },
}

impl Icon {
    /// Lines about its centre.
    fn lines(self) -> Vec<Vec<Vec2>> {
        let corners = |at: f32, arm: f32| {
            let corner = |[x, y]: [f32; 2]| vec![vec2(x * arm, y * at), vec2(x * at, y * at), vec2(x * at, y * arm)];
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner).into()
        };
        let lid = |way: f32| {
            (-4..=4)
                .map(|n| vec2(1.7 * n as f32, way * (4.0 - (n * n) as f32 / 4.0)))
                .collect()
        };
        match self {
            Self::Fill => corners(4.5, 1.5),
            Self::Restore => corners(1.8, 5.0),
            Self::Collapse => vec![vec![vec2(-4.5, 0.0), vec2(4.5, 0.0)]],
            Self::Expand => vec![
                vec![vec2(-4.5, 0.0), vec2(4.5, 0.0)],
                vec![vec2(0.0, -4.5), vec2(0.0, 4.5)],
            ],
            Self::Close => vec![
                vec![vec2(-4.0, -4.0), vec2(4.0, 4.0)],
                vec![vec2(-4.0, 4.0), vec2(4.0, -4.0)],
            ],
            Self::Eye { is_open: true } => vec![lid(1.0), lid(-1.0)],
            Self::Eye { is_open: false } => vec![lid(1.0), lid(-1.0), vec![vec2(-5.5, 5.5), vec2(5.5, -5.5)]],
        }
    }

    pub fn button(self, ui: &mut Ui, name: &str) -> Response {
        let (rect, response) = ui.allocate_exact_size(SIZE, egui::Sense::click());
        response.widget_info(|| match self {
            Self::Eye { is_open } => egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_open, name),
            _ => egui::WidgetInfo::labeled(egui::Role::Button, true, name),
        });
        let (look, is_lit) = (
            ui.style().interact(&response),
            response.hovered() || response.has_focus(),
        );
        if is_lit {
            ui.painter().rect_filled(rect, 3.0, look.weak_bg_fill);
        }
        let is_open_eye = matches!(self, Self::Eye { is_open: true });
        let ink = if is_lit || is_open_eye {
            look.text_color()
        } else {
            ui.visuals().weak_text_color()
        };
        for line in self.lines() {
            ui.painter().line(
                line.into_iter().map(|point| rect.center() + point).collect(),
                Stroke::new(1.2, ink),
            );
        }
        if is_open_eye {
            ui.painter().circle_filled(rect.center(), 2.2, ink);
        }
        super::theme::mark_focus(ui, &response);
        response.on_hover_text(name)
    }
}
