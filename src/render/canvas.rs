//! The few marks that maps and charts are made of, in the window and in every kind of figure.

use ab_glyph::{Font, FontRef, ScaleFont};
use std::sync::LazyLock;

/// On the screen or in a figure, with y down.
pub type Point = [f32; 2];
/// The top left and the bottom right.
pub type Bounds = [Point; 2];
/// Not premultiplied.
pub type Rgba = [u8; 4];

pub const FONT_FILE: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;
pub static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(FONT_FILE).expect("the embedded font is valid"));
/// From a text's middle down to its baseline, as a share of its size.
pub const BASELINE: f32 = 0.35;

/// Which part of a text's width lies at its position. It is always centred in height.
#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
}

impl Anchor {
    /// Where a text that is anchored at `x` begins.
    pub fn start(self, x: f32, size: f32, text: &str) -> f32 {
        x - text_width(size, text) * self as u8 as f32 / 2.0
    }
}

/// All that a vector's glyph needs.
pub trait Strokes {
    fn line(&mut self, points: &[Point], width: f32, colour: Rgba);
    fn triangle(&mut self, corners: [Point; 3], colour: Rgba);
}

pub trait Canvas: Strokes {
    fn rectangle(&mut self, corners: Bounds, colour: Rgba);
    fn text(&mut self, at: Point, anchor: Anchor, size: f32, text: &str, colour: Rgba);
    /// Cells in row order, with sharp edges.
    fn image(&mut self, bounds: Bounds, size: [usize; 2], cells: &[Rgba]);
    /// Nothing is drawn outside the bounds until they are lifted.
    fn clip(&mut self, bounds: Option<Bounds>);

    fn frame(&mut self, [[left, top], [right, bottom]]: Bounds, width: f32, colour: Rgba) {
        self.line(
            &[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]],
            width,
            colour,
        );
    }

    fn circle(&mut self, [x, y]: Point, radius: f32, width: f32, colour: Rgba) {
        const SIDES: usize = 16;
        let angles = (0..=SIDES + 1).map(|n| (n as f32 * std::f32::consts::TAU / SIDES as f32).sin_cos());
        self.line(
            &angles
                .map(|(sin, cos)| [x + radius * cos, y + radius * sin])
                .collect::<Vec<_>>(),
            width,
            colour,
        );
    }
}

/// The colours that a drawing takes from its surroundings, and its size.
#[derive(Debug, Clone, Copy)]
pub struct Pen {
    /// It scales all sizes.
    pub unit: f32,
    pub ink: Rgba,
    pub paper: Rgba,
}

impl Pen {
    /// The ink, thinned with the paper.
    pub fn faint(&self, strength: f32) -> Rgba {
        blend(self.paper, self.ink, strength)
    }
}

pub fn blend(under: Rgba, over: Rgba, opacity: f32) -> Rgba {
    let mix = |n: usize| (f32::from(under[n]) + (f32::from(over[n]) - f32::from(under[n])) * opacity + 0.5) as u8;
    [mix(0), mix(1), mix(2), 255]
}

pub fn faded([red, green, blue, alpha]: Rgba, opacity: f32) -> Rgba {
    [red, green, blue, (f32::from(alpha) * opacity + 0.5) as u8]
}

/// The font at a size that is the height of its em.
pub fn font_at(size: f32) -> ab_glyph::PxScaleFont<&'static FontRef<'static>> {
    FONT.as_scaled(size * FONT.height_unscaled() / FONT.units_per_em().unwrap_or(1000.0))
}

pub fn text_width(size: f32, text: &str) -> f32 {
    let font = font_at(size);
    text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
}

/// Cut short, with an ellipsis, if it is wider than `most`.
pub fn fitted(size: f32, text: &str, most: f32) -> String {
    let text = text.replace(char::is_control, " ");
    if text_width(size, &text) <= most {
        return text;
    }
    let mut width = text_width(size, "…");
    let fits = |letter: &char| {
        width += text_width(size, letter.encode_utf8(&mut [0; 4]));
        width <= most
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Broken between words into lines no wider than `most`.
pub fn wrapped(size: f32, text: &str, most: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| text_width(size, &format!("{line} {word}")) <= most)
        {
            Some(line) => line.extend([" ", word]),
            None => lines.push(fitted(size, word, most)),
        }
    }
    lines
}
