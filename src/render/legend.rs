//! The strip under the map: a key for the glyphs, a scale bar, and a colour bar for every colour in use.

use super::{
    Anchor, Canvas, ColourScale, Glyph, Glyphs, Pen, Point, REJECTED, View, fitted, round_up, short, text_width,
};
use crate::base::units::Unit;
use crate::pipeline::Tracking;

const ROW: f32 = 48.0;
const TEXT_SIZE: f32 = 12.0;
const KEY_WIDTH: f32 = 84.0;
const SCALE_BAR_WIDTH: f32 = 84.0;
/// Of a colour bar with the gap after it.
const BAR_WIDTHS: [f32; 2] = [150.0, 240.0];

pub struct Legend<'a> {
    pub vectors: Option<(&'a Tracking, &'a Glyphs)>,
    /// They give the scale bar its units even if they have no key.
    pub has_key: bool,
    /// Those of the image and any layers.
    pub scales: Vec<ColourScale>,
}

impl Legend<'_> {
    fn drawn(&self) -> Option<(&Tracking, &Glyphs)> {
        self.vectors
            .filter(|(_, glyphs)| self.has_key && glyphs.glyph != Glyph::None)
    }

    /// Each colour bar with its left edge, row and width, in a strip so many units wide.
    fn bars(&self, width: f32) -> Vec<(&ColourScale, f32, usize, f32)> {
        let mut left: Vec<&ColourScale> = self
            .drawn()
            .map(|(_, glyphs)| &glyphs.scale)
            .into_iter()
            .chain(&self.scales)
            .collect();
        let (mut placed, mut start) = (Vec::new(), SCALE_BAR_WIDTH + self.drawn().map_or(0.0, |_| KEY_WIDTH));
        for row in 0.. {
            let count = (((width - start + 20.0) / BAR_WIDTHS[0]) as usize)
                .max(row.min(1))
                .min(left.len());
            let pitch = ((width - start + 20.0) / count.max(1) as f32).min(BAR_WIDTHS[1]);
            placed.extend(
                left.drain(..count)
                    .enumerate()
                    .map(|(n, scale)| (scale, start + n as f32 * pitch, row, pitch - 20.0)),
            );
            start = 0.0;
            if left.is_empty() {
                break;
            }
        }
        placed
    }

    pub fn height(&self, width: f32, unit: f32) -> f32 {
        unit * ROW * self.bars(width / unit).last().map_or(1, |bar| bar.2 + 1) as f32
    }

    pub fn draw(&self, canvas: &mut dyn Canvas, [left, top]: Point, width: f32, view: &View, pen: Pen) {
        let Pen { unit, ink, .. } = pen;
        let (caption_y, mark_y, size, mut x) = (top + 10.0 * unit, top + 25.0 * unit, TEXT_SIZE * unit, left);
        if let Some((tracking, glyphs)) = self.drawn() {
            let caption = glyphs.draw_key(canvas, tracking, view, [x, mark_y], unit, ink);
            canvas.text([x, caption_y], Anchor::Left, size, &caption, ink);
            if glyphs.rejected_opacity > 0.0 {
                canvas.text([x, top + 40.0 * unit], Anchor::Left, size, "rejected", REJECTED);
            }
            x += KEY_WIDTH * unit;
        }

        let metres = self
            .vectors
            .and_then(|(tracking, _)| tracking.scales().pixel_metres(view.centre));
        let per_point = (metres.unwrap_or(1.0) / view.zoom) as f32;
        let distance = round_up(26.0 * unit * per_point);
        let units = metres.map_or(Unit::plain("px"), |_| Unit::for_length(distance.into()));
        let (end, tick_y) = (x + distance / per_point, mark_y - 4.0 * unit);
        canvas.line(&[[x, tick_y], [x, mark_y], [end, mark_y], [end, tick_y]], unit, ink);
        let caption = format!("{} {}", short(distance * units.per_base as f32), units.name);
        canvas.text([x, caption_y], Anchor::Left, size, &caption, ink);

        for (scale, start, row, width) in self.bars(width / unit) {
            draw_bar(
                canvas,
                scale,
                [left + start * unit, mark_y + row as f32 * ROW * unit],
                width * unit,
                pen,
            );
        }
    }
}

/// Its title lies 15 units above its middle, and its numbers 14 below.
pub fn draw_bar(canvas: &mut dyn Canvas, scale: &ColourScale, [x, y]: Point, width: f32, pen: Pen) {
    const STRIPS: usize = 128;
    let (unit, size) = (pen.unit, TEXT_SIZE * pen.unit);
    canvas.text(
        [x, y - 15.0 * unit],
        Anchor::Left,
        size,
        &fitted(size, &scale.title, width + 14.0 * unit),
        pen.ink,
    );
    let bounds = [[x, y - 5.0 * unit], [x + width, y + 5.0 * unit]];
    let strips: Vec<_> = (0..STRIPS)
        .map(|strip| scale.map.at((strip as f32 + 0.5) / STRIPS as f32))
        .collect();
    canvas.image(bounds, [STRIPS, 1], &strips);
    canvas.frame(bounds, 0.8 * unit, pen.faint(0.5));
    // Enough digits to tell the ends apart, however far they are from zero.
    let precision = round_up((scale.range[1] - scale.range[0]).abs() / 400.0);
    let [low, middle, high] =
        [0.0, 0.5, 1.0].map(
            |share| match scale.range[0] + share * (scale.range[1] - scale.range[0]) {
                value if precision < 1e-4 * value.abs() => value.to_string(),
                value => short((value / precision).round() * precision),
            },
        );
    let size = size * 0.92;
    let has_room =
        text_width(size, &middle) + 2.0 * text_width(size, &low).max(text_width(size, &high)) + 24.0 * unit < width;
    let labels = [(0.0, Anchor::Left, low), (1.0, Anchor::Right, high)].into_iter();
    for (share, anchor, label) in labels.chain(has_room.then_some((0.5, Anchor::Centre, middle))) {
        canvas.text([x + share * width, y + 14.0 * unit], anchor, size, &label, pen.ink);
    }
}
