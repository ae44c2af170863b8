//! Charts as data, laid out on any canvas. The window and the figures draw the same ones.

mod axis;
mod draw;
pub mod lab;
pub mod line;
pub mod runs;
pub mod targets;

pub use axis::Axis;

use super::sheet::Drawing;
use super::{Canvas, ColourScale, Pen, Rgba};

/// In the axes' own values.
pub type Place = [f64; 2];

#[derive(Debug, Clone)]
pub enum Shape {
    Line(Vec<Place>),
    Dots(Vec<Place>, f32),
    Ring(Place, f32),
    /// Between two opposite corners.
    Bar([Place; 2]),
    /// A line with a cap at each end.
    Whisker([Place; 2]),
    /// Centred on its place, or beside it if it labels a dot. One that would cover another is left out.
    Label {
        at: Place,
        text: String,
        is_beside: bool,
    },
    /// In row order from the top left as drawn, over the whole of the axes.
    Cells([usize; 2], Vec<Rgba>),
}

#[derive(Debug, Clone)]
pub struct Mark {
    pub shape: Shape,
    /// The ink, if `None`.
    pub colour: Option<Rgba>,
    /// What pointing at it says, and the number by which whoever made the chart knows it.
    pub about: Option<(String, usize)>,
}

impl Shape {
    pub fn inked(self) -> Mark {
        Mark {
            shape: self,
            colour: None,
            about: None,
        }
    }

    pub fn coloured(self, colour: Rgba) -> Mark {
        Mark {
            colour: Some(colour),
            ..self.inked()
        }
    }
}

impl Mark {
    pub fn about(self, text: String, number: usize) -> Self {
        Self {
            about: Some((text, number)),
            ..self
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Chart {
    /// Only a figure shows it.
    pub title: String,
    pub caption: String,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
    /// For a y axis of names: a remark to the right of each.
    pub remarks: Vec<String>,
    pub key: Vec<(String, Rgba)>,
    pub scale: Option<ColourScale>,
    pub is_square: bool,
}

impl Chart {
    pub fn add_to_key(&mut self, name: &str, colour: Rgba) {
        if self.key.iter().all(|(known, _)| known != name) {
            self.key.push((name.into(), colour));
        }
    }

    /// Rows of names, if its y axis has them.
    pub fn rows(&self) -> usize {
        self.y.names().len()
    }
}

/// The nth of some colours that can be told apart, on light paper and dark.
pub fn series_colour(n: usize) -> Rgba {
    let colour = if n % 18 < 10 {
        colorous::CATEGORY10[n % 18]
    } else {
        colorous::SET2[n % 18 - 10]
    };
    [colour.r, colour.g, colour.b, 255]
}

/// Charts, one above another.
impl Drawing for Vec<Chart> {
    fn draw(&self, canvas: &mut dyn Canvas, [width, height]: [f32; 2], pen: Pen) {
        let each = height / self.len().max(1) as f32;
        let rows = self.iter().map(Chart::rows).max().unwrap_or(0) as f32;
        // Many rows of names take smaller letters.
        let pen = Pen {
            unit: pen.unit.min(each / (150.0 + 14.0 * rows)),
            ..pen
        };
        let margin = 12.0 * pen.unit;
        for (n, chart) in self.iter().enumerate() {
            let bounds = [
                [margin, n as f32 * each + margin],
                [width - margin, (n + 1) as f32 * each - margin],
            ];
            chart.draw_titled(canvas, bounds, pen);
        }
    }
}
