//! The map's canvas, and its pictures, on an egui painter.

use crate::render::{Anchor, Canvas, Point, Rgba, View};
use egui::{Align2, Color32, ColorImage, Painter, Pos2, Rect, Shape, Stroke, TextureHandle, TextureOptions};

/// Gathers shapes, and hands them over together so that they become one mesh.
pub struct Screen<'a> {
    painter: &'a Painter,
    shapes: Vec<Shape>,
}

pub fn colour([red, green, blue, alpha]: Rgba) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn bounds(rect: Rect) -> [Point; 2] {
    [rect.min.into(), rect.max.into()]
}

/// Sharp when magnified, and smooth when reduced.
pub fn texture(context: &egui::Context, size: [usize; 2], pixels: impl IntoIterator<Item = Rgba>) -> TextureHandle {
    let options = TextureOptions {
        minification: egui::TextureFilter::Linear,
        ..TextureOptions::NEAREST
    };
    context.load_texture(
        "map",
        ColorImage::new(size, pixels.into_iter().map(colour).collect()),
        options,
    )
}

impl<'a> Screen<'a> {
    pub fn new(painter: &'a Painter) -> Self {
        Self {
            painter,
            shapes: Vec::new(),
        }
    }

    /// Takes the shapes, which must need no texture, as a mesh that can be painted again and again.
    pub fn into_mesh(mut self) -> egui::Mesh {
        let (context, mut mesh) = (self.painter.ctx(), egui::Mesh::default());
        let options = context.tessellation_options(|options| *options);
        let mut tessellator = egui::epaint::Tessellator::new(context.pixels_per_point(), options, [1, 1], Vec::new());
        self.shapes
            .drain(..)
            .for_each(|shape| tessellator.tessellate_shape(shape, &mut mesh));
        mesh
    }

    /// Lays a texture over a rectangle of the image, turned as the view turns it.
    pub fn picture(&mut self, texture: &TextureHandle, view: &View, extent: [[f64; 2]; 2]) {
        let mut mesh = egui::Mesh::with_texture(texture.id());
        for (corner, uv) in view
            .corners(extent)
            .into_iter()
            .zip([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
        {
            mesh.vertices.push(egui::epaint::Vertex {
                pos: corner.into(),
                uv: uv.into(),
                color: Color32::WHITE,
            });
        }
        mesh.indices.extend([0, 1, 2, 0, 2, 3]);
        self.shapes.push(mesh.into());
    }

    /// With a dark edge, so that it shows on any image.
    pub fn outline(&mut self, view: &View, extent: [[f64; 2]; 2], ink: Rgba) {
        for stroke in [
            Stroke::new(3.0, Color32::from_black_alpha(140)),
            Stroke::new(1.3, colour(ink)),
        ] {
            self.shapes
                .push(Shape::closed_line(view.corners(extent).map(Pos2::from).into(), stroke));
        }
    }

    pub fn ring(&mut self, centre: Point, radius: f32, ink: Rgba) {
        self.shapes.push(Shape::circle_stroke(
            centre.into(),
            radius,
            Stroke::new(3.0, Color32::from_black_alpha(160)),
        ));
        self.shapes.push(Shape::circle_stroke(
            centre.into(),
            radius,
            Stroke::new(1.4, colour(ink)),
        ));
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        self.painter.extend(self.shapes.drain(..));
    }
}

impl Canvas for Screen<'_> {
    fn line(&mut self, points: &[Point], width: f32, ink: Rgba) {
        let stroke = Stroke::new(width, colour(ink));
        self.shapes.push(match *points {
            [from, to] => Shape::line_segment([from.into(), to.into()], stroke),
            _ => Shape::line(points.iter().map(Pos2::from).collect(), stroke),
        });
    }

    fn triangle(&mut self, corners: [Point; 3], ink: Rgba) {
        self.shapes.push(Shape::convex_polygon(
            corners.map(Pos2::from).into(),
            colour(ink),
            Stroke::NONE,
        ));
    }

    fn rectangle(&mut self, [min, max]: [Point; 2], ink: Rgba) {
        self.shapes.push(Shape::rect_filled(
            Rect::from_min_max(min.into(), max.into()),
            0.0,
            colour(ink),
        ));
    }

    fn text(&mut self, at: Point, anchor: Anchor, size: f32, text: &str, ink: Rgba) {
        let align = [Align2::LEFT_CENTER, Align2::CENTER_CENTER, Align2::RIGHT_CENTER][anchor as usize];
        let galley = self
            .painter
            .layout_no_wrap(text.into(), egui::FontId::proportional(size), colour(ink));
        self.shapes.push(Shape::galley(
            align.anchor_size(at.into(), galley.size()).min,
            galley,
            colour(ink),
        ));
    }
}
