//! A canvas in memory.

use crate::render::canvas::{BASELINE, blend, font_at};
use crate::render::{Anchor, Bounds, Canvas, Point, Rgba, Strokes};
use ab_glyph::ScaleFont;
use rayon::prelude::*;
use tiny_skia::{FillRule, Mask, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

/// Once its paper is laid, it is opaque throughout.
pub struct Picture {
    pixmap: Pixmap,
    clip: Option<Mask>,
}

fn paint([red, green, blue, alpha]: Rgba) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

fn path(points: &[Point]) -> Option<tiny_skia::Path> {
    let mut builder = PathBuilder::new();
    builder.move_to(points.first()?[0], points[0][1]);
    points[1..].iter().for_each(|point| builder.line_to(point[0], point[1]));
    builder.finish()
}

fn rect([[left, top], [right, bottom]]: Bounds) -> Option<Rect> {
    Rect::from_ltrb(left, top, right, bottom)
}

impl Picture {
    pub(super) fn new([width, height]: [usize; 2]) -> Self {
        Self {
            pixmap: Pixmap::new(width as u32, height as u32).expect("figure sizes are limited"),
            clip: None,
        }
    }

    pub fn rgba(&self) -> &[u8] {
        self.pixmap.data()
    }

    pub fn rgba_mut(&mut self) -> &mut [u8] {
        self.pixmap.data_mut()
    }
}

impl Strokes for Picture {
    fn line(&mut self, points: &[Point], width: f32, colour: Rgba) {
        if let Some(path) = path(points) {
            let stroke = Stroke {
                width,
                line_join: tiny_skia::LineJoin::Bevel,
                ..Stroke::default()
            };
            self.pixmap.stroke_path(
                &path,
                &paint(colour),
                &stroke,
                Transform::identity(),
                self.clip.as_ref(),
            );
        }
    }

    fn triangle(&mut self, corners: [Point; 3], colour: Rgba) {
        if let Some(path) = path(&corners) {
            self.pixmap.fill_path(
                &path,
                &paint(colour),
                FillRule::Winding,
                Transform::identity(),
                self.clip.as_ref(),
            );
        }
    }
}

impl Canvas for Picture {
    fn rectangle(&mut self, corners: Bounds, colour: Rgba) {
        if let Some(rect) = rect(corners) {
            let sharp = Paint {
                anti_alias: false,
                ..paint(colour)
            };
            self.pixmap
                .fill_rect(rect, &sharp, Transform::identity(), self.clip.as_ref());
        }
    }

    fn text(&mut self, [x, y]: Point, anchor: Anchor, size: f32, text: &str, colour: Rgba) {
        let (font, mut x) = (font_at(size), anchor.start(x, size, text));
        let [width, height] = [self.pixmap.width(), self.pixmap.height()].map(|side| side as usize);
        let pixels: &mut [Rgba] = self.pixmap.data_mut().as_chunks_mut().0;
        for letter in text.chars() {
            let mut glyph = font.scaled_glyph(letter);
            glyph.position = ab_glyph::point(x, (y + BASELINE * size).round());
            x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            outline.draw(|across, down, coverage| {
                let [column, row] =
                    [(corner.x, across), (corner.y, down)].map(|(start, by)| (start as i64 + i64::from(by)) as usize);
                if column < width
                    && row < height
                    && self
                        .clip
                        .as_ref()
                        .is_none_or(|mask| mask.data()[row * width + column] > 0)
                {
                    // The font is a light one, and would look washed out at its true coverage.
                    let opacity = coverage.min(1.0).powf(0.7) * f32::from(colour[3]) / 255.0;
                    pixels[row * width + column] = blend(pixels[row * width + column], colour, opacity);
                }
            });
        }
    }

    fn image(&mut self, [from, to]: Bounds, size: [usize; 2], cells: &[Rgba]) {
        let (width, clip) = (self.pixmap.width() as usize, self.clip.as_ref());
        let cell = |pixel: usize, axis: usize| {
            let share = (pixel as f64 + 0.5 - f64::from(from[axis])) / f64::from(to[axis] - from[axis]);
            (0.0..1.0)
                .contains(&share)
                .then(|| (share * size[axis] as f64) as usize)
        };
        let rows = self
            .pixmap
            .data_mut()
            .as_chunks_mut()
            .0
            .par_chunks_mut(width)
            .enumerate();
        rows.for_each(|(y, row): (usize, &mut [Rgba])| {
            let Some(down) = cell(y, 1) else { return };
            for (x, pixel) in row.iter_mut().enumerate() {
                if let Some(across) = cell(x, 0).filter(|_| clip.is_none_or(|mask| mask.data()[y * width + x] > 0)) {
                    let over = cells[down * size[0] + across];
                    *pixel = blend(*pixel, over, f32::from(over[3]) / 255.0);
                }
            }
        });
    }

    fn clip(&mut self, bounds: Option<Bounds>) {
        self.clip = bounds.and_then(|bounds| {
            let mut mask = Mask::new(self.pixmap.width(), self.pixmap.height())?;
            rect(bounds).inspect(|&rect| {
                mask.fill_path(
                    &PathBuilder::from_rect(rect),
                    FillRule::Winding,
                    false,
                    Transform::identity(),
                )
            });
            Some(mask)
        });
    }
}
