//! Draws a listing. Only the lines in sight are laid out.

use super::highlight::Token;
use super::listing::{Kind, Line, Listing};
use crate::gui::widgets::theme;
use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Rect, Sense, TextFormat, Ui, vec2};

const SIZE: f32 = 12.0;
const ROW: f32 = 16.0;
const GUTTER: f32 = 50.0;
/// For each press of an arrow key, in points.
const KEY_SCROLL: f32 = 3.0 * ROW;

fn ink(ui: &Ui, token: Token) -> Color32 {
    let [dark, light]: [u32; 2] = match token {
        Token::Plain => return ui.visuals().text_color(),
        Token::Comment => [0x8591a0, 0x66727f],
        Token::Directive => [0xffb454, 0xb04a00],
        Token::Keyword => [0xd49bf0, 0x8a2bb5],
        Token::Type => [0x62cbd0, 0x00727a],
        Token::Number => [0xb5d68a, 0x3b7a12],
        Token::Call => [0x7db8ff, 0x1559c0],
    };
    let [_, red, green, blue] = if ui.visuals().dark_mode { dark } else { light }.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

/// `first` is a line to bring to the top.
pub fn show(ui: &mut Ui, listing: &Listing, id: &str, first: Option<usize>) {
    let whole = ui.available_rect_before_wrap();
    ui.painter().rect_filled(whole, 3.0, ui.visuals().extreme_bg_color);
    let keyboard = ui.interact(whole, egui::Id::unique("code"), Sense::focusable_noninteractive());
    keyboard.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Listing"));
    let [right, down] = theme::arrow_keys(ui, &keyboard);

    let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&FontId::monospace(SIZE), 'm'));
    let longest = listing.lines.iter().map(|line| line.text.len()).max().unwrap_or(0);
    let width = (GUTTER + letter * longest as f32).max(whole.width() - ui.spacing().scroll.allocated_width());
    let mut area = egui::ScrollArea::both().id_salt(id).auto_shrink(false);
    if let Some(first) = first {
        area = area.scroll_offset(vec2(0.0, first as f32 * ROW));
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    area.show_rows(ui, ROW, listing.lines.len(), |ui, places| {
        if [right, down] != [0; 2] {
            ui.scroll_with_delta(-KEY_SCROLL * vec2(right as f32, down as f32));
        }
        for (place, line) in places.clone().zip(&listing.lines[places]) {
            let (_, rect) = ui.allocate_space(vec2(width, ROW));
            row(ui, line, place, rect);
        }
    });
    theme::mark_focus(ui, &keyboard);
}

fn row(ui: &mut Ui, line: &Line, place: usize, rect: Rect) {
    let (sign, tint) = match line.kind {
        Kind::Added => ("+", theme::good(ui).gamma_multiply(0.16)),
        Kind::Removed => ("-", theme::bad(ui).gamma_multiply(0.16)),
        Kind::Faulty | Kind::Fault => (" ", theme::bad(ui).gamma_multiply(0.12)),
        Kind::Gap => (" ", ui.visuals().faint_bg_color),
        Kind::Code => (" ", Color32::TRANSPARENT),
    };
    let (gutter, body) = rect.split_left_right_at_x(rect.left() + GUTTER);
    let (font, number) = (
        FontId::monospace(SIZE),
        line.number.map(|number| format!("{number} {sign}")).unwrap_or_default(),
    );
    ui.painter().rect_filled(rect, 0.0, tint);
    ui.painter().text(
        gutter.right_center() - vec2(3.0, 0.0),
        Align2::RIGHT_CENTER,
        number,
        font.clone(),
        ui.visuals().weak_text_color(),
    );

    let mut job = LayoutJob::default();
    for (range, token) in &line.pieces {
        let colour = if line.kind == Kind::Fault {
            theme::bad(ui)
        } else {
            ink(ui, *token)
        };
        job.append(&line.text[range.clone()], 0.0, TextFormat::simple(font.clone(), colour));
    }
    let inside = egui::UiBuilder::new()
        .id_salt(place)
        .max_rect(body)
        .layout(egui::Layout::left_to_right(egui::Align::Center));
    ui.new_child(inside)
        .add(egui::Label::new(job).extend().selectable(true));
}
