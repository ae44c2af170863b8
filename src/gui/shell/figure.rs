//! The format, size and style of a figure that is about to be exported.

use crate::export::Kind;
use crate::gui::widgets::{inputs, theme};
use crate::render::sheet::{MILLIMETRES, RESOLUTIONS, SIDES, Sheet, Size};
use egui::Ui;

/// A journal's two columns.
const ON_PAPER: Size = Size::Millimetres([180.0, 135.0]);

/// Returns whether such a figure can be drawn.
pub fn options(ui: &mut Ui, kind: &mut Kind, sheet: &mut Sheet) -> bool {
    ui.heading("Export a figure");
    egui::Grid::new("figure")
        .num_columns(2)
        .spacing([14.0, 8.0])
        .show(ui, |ui| {
            let mut row = |label: &str, contents: &mut dyn FnMut(&mut Ui)| {
                ui.label(label);
                ui.horizontal(contents);
                ui.end_row();
            };
            row("Format", &mut |ui| {
                theme::tabs(ui, kind, [(Kind::Png, "PNG"), (Kind::Svg, "SVG"), (Kind::Pdf, "PDF")])
            });
            row("Style", &mut |ui| {
                theme::tabs(ui, &mut sheet.palette, theme::variants())
            });
            row("Size", &mut |ui| size(ui, sheet));
            row("Resolution", &mut |ui| {
                let range = f64::from(*RESOLUTIONS.start())..=f64::from(*RESOLUTIONS.end());
                if let Some(dpi) =
                    inputs::Number::new(range, 2.0)
                        .whole()
                        .suffix(" dpi")
                        .show(ui, "Resolution", sheet.dpi().into())
                {
                    sheet.dpi = Some(dpi as u32);
                }
            });
        });
    match (sheet.pixels(), kind) {
        (Ok([width, height]), Kind::Png) => theme::note(ui, format!("{width} x {height} px")),
        (Ok(_), _) => theme::note(
            ui,
            "Text stays text and arrows stay lines. Only imagery has the resolution.",
        ),
        (Err(why), _) => ui.colored_label(theme::bad(ui), why.to_string()),
    };
    sheet.pixels().is_ok()
}

fn size(ui: &mut Ui, sheet: &mut Sheet) {
    for (axis, name) in ["Width", "Height"].into_iter().enumerate() {
        match &mut sheet.size {
            Size::Millimetres(size) => {
                size[axis] = inputs::Number::new(MILLIMETRES, 1.0)
                    .show(ui, name, size[axis])
                    .unwrap_or(size[axis])
            }
            Size::Pixels(size) => {
                let field = inputs::Number::new(*SIDES.start() as f64..=*SIDES.end() as f64, 5.0).whole();
                size[axis] = field
                    .show(ui, name, size[axis] as f64)
                    .map_or(size[axis], |side| side as usize);
            }
        }
    }
    for (usual, name) in [(Sheet::default().size, "px"), (ON_PAPER, "mm")] {
        let is_taken = std::mem::discriminant(&usual) == std::mem::discriminant(&sheet.size);
        if ui.selectable_label(is_taken, name).clicked() && !is_taken {
            (sheet.size, sheet.dpi) = (usual, None);
        }
    }
}
