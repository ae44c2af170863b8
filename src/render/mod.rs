//! The map and the charts, drawn the same in the window and in a figure that needs no display.

mod canvas;
pub mod chart;
mod colours;
mod field;
mod figure;
mod glyphs;
mod left_out;
mod legend;
mod mipmap;
mod outlines;
mod parts;
pub mod sheet;
mod streamlines;
mod style;
mod view;

pub use canvas::{Anchor, Bounds, Canvas, Pen, Point, Rgba, Strokes, blend, faded, fitted, text_width, wrapped};
pub use colours::{ColourMap, ColourScale, missing_colour, round_end, round_up, scale_end, short};
pub use field::Field;
pub use figure::MapFigure;
pub use glyphs::{Glyphs, REJECTED};
pub use left_out::LeftOut;
pub use legend::{Legend, draw_bar};
pub use mipmap::Mipmap;
pub use outlines::Outlines;
pub use parts::part_colour;
pub use streamlines::{STREAMLINE_CAPTION, draw_streamlines};
pub use style::{Band, ColourBy, Glyph, Layer, MapStyle};
pub use view::View;
