//! The few marks that the map is made of.

/// On the screen or in a figure, with y down.
pub type Point = [f32; 2];
/// Not premultiplied.
pub type Rgba = [u8; 4];

/// Which part of a text's width lies at its position. It is always centred in height.
#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
}

pub trait Canvas {
    fn line(&mut self, points: &[Point], width: f32, colour: Rgba);
    fn triangle(&mut self, corners: [Point; 3], colour: Rgba);
    fn rectangle(&mut self, corners: [Point; 2], colour: Rgba);
    fn text(&mut self, at: Point, anchor: Anchor, size: f32, text: &str, colour: Rgba);
}
