//! The map, drawn the same in the window and in a figure that needs no display.

pub mod bench_chart;
pub mod box_chart;
mod canvas;
mod colours;
mod field;
pub mod figure;
mod glyphs;
mod left_out;
mod legend;
mod mipmap;
mod outlines;
mod parts;
mod pixmap;
mod style;
mod view;

pub use canvas::{Anchor, Canvas, Point, Rgba};
pub use colours::{ColourMap, ColourScale, missing_colour, round_end, round_up, scale_end, short};
pub use field::Field;
pub use glyphs::{Glyphs, REJECTED};
pub use left_out::LeftOut;
pub use legend::{LEGEND_HEIGHT, Pen, draw_bar, draw_legend};
pub use mipmap::Mipmap;
pub use outlines::Outlines;
pub use parts::part_colour;
pub use pixmap::Picture;
pub use style::{ColourBy, Glyph, Layer, MapStyle};
pub use view::View;
