//! A canvas in memory.

use super::{Anchor, Canvas, Point, Rgba};
use ab_glyph::{Font, FontRef, ScaleFont};
use std::sync::LazyLock;
use tiny_skia::{FillRule, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the embedded font is valid"));

/// It is opaque throughout.
pub struct Picture(Pixmap);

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

pub fn blend(under: Rgba, over: Rgba, opacity: f32) -> Rgba {
    let mix = |n: usize| (f32::from(under[n]) + (f32::from(over[n]) - f32::from(under[n])) * opacity + 0.5) as u8;
    [mix(0), mix(1), mix(2), 255]
}

impl Picture {
    pub fn new([width, height]: [usize; 2], paper: Rgba) -> Self {
        let mut picture =
            Self(Pixmap::new(width.max(1) as u32, height.max(1) as u32).expect("figure sizes are limited"));
        picture.pixels_mut().fill(paper);
        picture
    }

    pub fn size(&self) -> [usize; 2] {
        [self.0.width() as usize, self.0.height() as usize]
    }

    pub fn rgba(&self) -> &[u8] {
        self.0.data()
    }

    pub fn pixels_mut(&mut self) -> &mut [Rgba] {
        self.0.data_mut().as_chunks_mut().0
    }

    pub fn text_width(size: f32, text: &str) -> f32 {
        let font = FONT.as_scaled(1.12 * size);
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }
}

impl Canvas for Picture {
    fn line(&mut self, points: &[Point], width: f32, colour: Rgba) {
        if let Some(path) = path(points) {
            let stroke = Stroke {
                width,
                line_join: tiny_skia::LineJoin::Bevel,
                ..Stroke::default()
            };
            self.0
                .stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    fn triangle(&mut self, corners: [Point; 3], colour: Rgba) {
        if let Some(path) = path(&corners) {
            self.0
                .fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    fn rectangle(&mut self, [[left, top], [right, bottom]]: [Point; 2], colour: Rgba) {
        if let Some(rect) = Rect::from_ltrb(left, top, right, bottom) {
            self.0.fill_rect(
                rect,
                &Paint {
                    anti_alias: false,
                    ..paint(colour)
                },
                Transform::identity(),
                None,
            );
        }
    }

    fn text(&mut self, [mut x, y]: Point, anchor: Anchor, size: f32, text: &str, colour: Rgba) {
        let (font, [width, height]) = (FONT.as_scaled(1.12 * size), self.size());
        x -= Self::text_width(size, text) * anchor as u8 as f32 / 2.0;
        for letter in text.chars() {
            let mut glyph = font.scaled_glyph(letter);
            glyph.position = ab_glyph::point(x, (y + 0.35 * size).round());
            x += font.h_advance(glyph.id);
            let Some(outline) = font.outline_glyph(glyph) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            outline.draw(|across, down, coverage| {
                let (column, row) = (
                    (corner.x as i64 + i64::from(across)) as usize,
                    (corner.y as i64 + i64::from(down)) as usize,
                );
                if column < width && row < height {
                    let pixel = &mut self.pixels_mut()[row * width + column];
                    // The font is a light one, and would look washed out at its true coverage.
                    *pixel = blend(*pixel, colour, coverage.min(1.0).powf(0.7));
                }
            });
        }
    }
}
