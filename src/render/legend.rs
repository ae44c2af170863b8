//! The strip under the map: a key for the glyphs, a scale bar, and a colour bar for every colour in use.

use super::{Anchor, Canvas, ColourScale, Glyph, Glyphs, Point, REJECTED, Rgba, View, round_up, short};
use crate::pipeline::Tracking;

pub const LEGEND_HEIGHT: f32 = 48.0;
const TEXT_SIZE: f32 = 12.0;

#[derive(Debug, Clone, Copy)]
pub struct Pen {
    /// It scales all sizes.
    pub unit: f32,
    pub ink: Rgba,
}

/// `scales` are those of the image and any layers.
pub fn draw_legend(
    canvas: &mut dyn Canvas,
    [[left, top], [right, _]]: [Point; 2],
    view: &View,
    vectors: Option<(&Tracking, &Glyphs)>,
    scales: &[&ColourScale],
    pen @ Pen { unit, ink }: Pen,
) {
    let (caption_y, mark_y, size) = (top + 10.0 * unit, top + 25.0 * unit, TEXT_SIZE * unit);
    let mut x = left + 8.0 * unit;
    let drawn = vectors.filter(|(_, glyphs)| glyphs.glyph != Glyph::None);
    if let Some((tracking, glyphs)) = drawn {
        let caption = glyphs.draw_key(canvas, tracking, view, [x, mark_y], unit, ink);
        canvas.text([x, caption_y], Anchor::Left, size, &caption, ink);
        if glyphs.show_rejected {
            canvas.text([x, top + 40.0 * unit], Anchor::Left, size, "rejected", REJECTED);
        }
        x += 76.0 * unit;
    }

    let metres = vectors.and_then(|(tracking, _)| tracking.scales().pixel_metres(view.centre));
    let (per_pixel, units) = metres.map_or((1.0, "px"), |metres| {
        if metres >= 50.0 {
            (metres / 1e3, "km")
        } else {
            (metres, "m")
        }
    });
    let per_point = (per_pixel / view.zoom) as f32;
    let distance = round_up(26.0 * unit * per_point);
    let (end, tick_y) = (x + distance / per_point, mark_y - 4.0 * unit);
    canvas.line(&[[x, tick_y], [x, mark_y], [end, mark_y], [end, tick_y]], unit, ink);
    canvas.text(
        [x, caption_y],
        Anchor::Left,
        size,
        &format!("{} {units}", short(distance)),
        ink,
    );
    x += 84.0 * unit;

    let bars: Vec<_> = drawn
        .map(|(_, glyphs)| &glyphs.scale)
        .into_iter()
        .chain(scales.iter().copied())
        .collect();
    let pitch = ((right - x + 12.0 * unit) / bars.len().max(1) as f32).min(240.0 * unit);
    for scale in bars {
        draw_bar(canvas, scale, [x, mark_y], pitch - 20.0 * unit, pen);
        x += pitch;
    }
}

pub fn draw_bar(canvas: &mut dyn Canvas, scale: &ColourScale, [x, y]: Point, width: f32, Pen { unit, ink }: Pen) {
    const STRIPS: usize = 64;
    let (size, half) = (TEXT_SIZE * unit, 5.0 * unit);
    canvas.text([x, y - 15.0 * unit], Anchor::Left, size, &scale.title, ink);
    canvas.rectangle(
        [[x - 1.0, y - half - 1.0], [x + width + 1.0, y + half + 1.0]],
        [128, 128, 128, 255],
    );
    for strip in 0..STRIPS {
        let share = strip as f32 / STRIPS as f32;
        canvas.rectangle(
            [[x + share * width, y - half], [x + width, y + half]],
            scale.map.at(share + 0.5 / STRIPS as f32),
        );
    }
    // Enough digits to tell the ends apart, however far they are from zero.
    let precision = round_up((scale.range[1] - scale.range[0]).abs() / 400.0);
    let label = |value: f32| match short((value / precision).round() * precision) {
        _ if precision < 1e-4 * value.abs() => value.to_string(),
        text => text,
    };
    for (share, anchor) in [(0.0, Anchor::Left), (0.5, Anchor::Centre), (1.0, Anchor::Right)] {
        if share != 0.5 || width > 120.0 * unit {
            let value = scale.range[0] + share * (scale.range[1] - scale.range[0]);
            canvas.text(
                [x + share * width, y + 14.0 * unit],
                anchor,
                size * 0.92,
                &label(value),
                ink,
            );
        }
    }
}
