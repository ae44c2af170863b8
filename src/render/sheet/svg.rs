//! A canvas that is an SVG file. Text stays text.

use crate::export::encode_png;
use crate::formats::ours::SOFTWARE;
use crate::render::canvas::BASELINE;
use crate::render::{Anchor, Bounds, Canvas, Point, Rgba, Strokes};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::fmt::Write;

#[derive(Default)]
pub struct Svg {
    body: String,
    clips: usize,
    is_clipped: bool,
}

/// XML has no way to hold most control characters.
fn escaped(text: &str) -> String {
    let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_forbidden, " ")).into_owned()
}

/// `part` is `fill` or `stroke`.
fn paint(part: &str, [red, green, blue, alpha]: Rgba) -> String {
    let opacity = (alpha < 255).then(|| format!(r#" {part}-opacity="{:.2}""#, f32::from(alpha) / 255.0));
    format!(
        r##"{part}="#{red:02x}{green:02x}{blue:02x}"{}"##,
        opacity.unwrap_or_default()
    )
}

fn points(points: &[Point]) -> String {
    points
        .iter()
        .map(|[x, y]| format!("{x:.2},{y:.2}"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn placed([[left, top], [right, bottom]]: Bounds) -> String {
    let [width, height] = [right - left, bottom - top].map(|side| side.max(0.0));
    format!(r#"x="{left:.2}" y="{top:.2}" width="{width:.2}" height="{height:.2}""#)
}

impl Svg {
    pub fn finish(mut self, [width, height]: [usize; 2], millimetres: [f64; 2], command: &str) -> String {
        let [across_mm, down_mm] = millimetres.map(|side| (100.0 * side).round() / 100.0);
        self.clip(None);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{across_mm}mm" height="{down_mm}mm" viewBox="0 0 {width} {height}" font-family="Ubuntu, Helvetica, Arial, sans-serif" stroke-linejoin="bevel">
<desc>{SOFTWARE}: {}</desc>
{}</svg>
"#,
            escaped(command),
            self.body
        )
    }
}

impl Strokes for Svg {
    fn line(&mut self, through: &[Point], width: f32, colour: Rgba) {
        let (through, stroke) = (points(through), paint("stroke", colour));
        _ = writeln!(
            self.body,
            r#"<polyline points="{through}" fill="none" {stroke} stroke-width="{width:.2}"/>"#
        );
    }

    fn triangle(&mut self, corners: [Point; 3], colour: Rgba) {
        _ = writeln!(
            self.body,
            r#"<polygon points="{}" {}/>"#,
            points(&corners),
            paint("fill", colour)
        );
    }
}

impl Canvas for Svg {
    fn rectangle(&mut self, corners: Bounds, colour: Rgba) {
        _ = writeln!(self.body, "<rect {} {}/>", placed(corners), paint("fill", colour));
    }

    fn text(&mut self, [x, y]: Point, anchor: Anchor, size: f32, text: &str, colour: Rgba) {
        let (y, anchor, fill) = (
            y + BASELINE * size,
            ["start", "middle", "end"][anchor as usize],
            paint("fill", colour),
        );
        let text = escaped(text);
        _ = writeln!(
            self.body,
            r#"<text x="{x:.2}" y="{y:.2}" font-size="{size:.2}" text-anchor="{anchor}" {fill}>{text}</text>"#
        );
    }

    fn image(&mut self, bounds: Bounds, size: [usize; 2], cells: &[Rgba]) {
        let mut png = Vec::new();
        encode_png(&mut png, size, cells.as_flattened(), None, "").expect("memory takes any write");
        _ = writeln!(
            self.body,
            r#"<image {} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>"#,
            placed(bounds),
            STANDARD.encode(png)
        );
    }

    fn clip(&mut self, bounds: Option<Bounds>) {
        if std::mem::replace(&mut self.is_clipped, bounds.is_some()) {
            self.body += "</g>\n";
        }
        if let Some(bounds) = bounds {
            self.clips += 1;
            let (id, rect) = (self.clips, placed(bounds));
            _ = writeln!(
                self.body,
                r#"<clipPath id="clip{id}"><rect {rect}/></clipPath><g clip-path="url(#clip{id})">"#
            );
        }
    }
}
