//! The map's canvas, and its pictures, on an egui painter.

use crate::render::{Anchor, Bounds, Canvas, Point, Rgba, Strokes, View};
use egui::{Align2, Color32, ColorImage, Painter, Pos2, Rect, Shape, Stroke, TextureHandle, TextureOptions};

/// Gathers shapes, and hands them over together so that they become one mesh.
pub struct Screen<'a> {
    painter: &'a Painter,
    shapes: Vec<Shape>,
    /// Within the painter's own.
    clip: Rect,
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
            clip: Rect::EVERYTHING,
        }
    }

    fn flush(&mut self) {
        self.painter.with_clip_rect(self.clip).extend(self.shapes.drain(..));
    }

    /// Lays a texture over a rectangle of the image, turned as the view turns it.
    pub fn picture(&mut self, texture: &TextureHandle, view: &View, extent: [[f64; 2]; 2], opacity: f32) {
        let mut mesh = egui::Mesh::with_texture(texture.id());
        for (corner, uv) in view
            .corners(extent)
            .into_iter()
            .zip([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
        {
            mesh.vertices.push(egui::epaint::Vertex {
                pos: corner.into(),
                uv: uv.into(),
                color: Color32::WHITE.gamma_multiply(opacity),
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
        self.flush();
    }
}

fn line(points: &[Point], width: f32, ink: Rgba) -> Shape {
    let stroke = Stroke::new(width, colour(ink));
    match points {
        &[from, to] => Shape::line_segment([from.into(), to.into()], stroke),
        [first, around @ .., last] if first == last => {
            Shape::closed_line([first].into_iter().chain(around).map(Pos2::from).collect(), stroke)
        }
        _ => Shape::line(points.iter().map(Pos2::from).collect(), stroke),
    }
}

fn triangle(corners: [Point; 3], ink: Rgba) -> Shape {
    Shape::convex_polygon(corners.map(Pos2::from).into(), colour(ink), Stroke::NONE)
}

/// Lines and triangles as one mesh, which any thread can make and the window can paint again and again.
pub struct Meshed {
    tessellator: egui::epaint::Tessellator,
    pub mesh: egui::Mesh,
}

impl Meshed {
    pub fn new(pixels_per_point: f32) -> Self {
        let options = egui::epaint::TessellationOptions {
            round_line_segments_to_pixels: false,
            ..Default::default()
        };
        Self {
            tessellator: egui::epaint::Tessellator::new(pixels_per_point, options, [1, 1], Vec::new()),
            mesh: egui::Mesh::default(),
        }
    }
}

impl Strokes for Meshed {
    fn line(&mut self, points: &[Point], width: f32, ink: Rgba) {
        self.tessellator
            .tessellate_shape(line(points, width, ink), &mut self.mesh);
    }

    fn triangle(&mut self, corners: [Point; 3], ink: Rgba) {
        self.tessellator
            .tessellate_shape(triangle(corners, ink), &mut self.mesh);
    }
}

impl Strokes for Screen<'_> {
    fn line(&mut self, points: &[Point], width: f32, ink: Rgba) {
        self.shapes.push(line(points, width, ink));
    }

    fn triangle(&mut self, corners: [Point; 3], ink: Rgba) {
        self.shapes.push(triangle(corners, ink));
    }
}

impl Canvas for Screen<'_> {
    fn circle(&mut self, centre: Point, radius: f32, width: f32, ink: Rgba) {
        // The stroke lies outside the radius.
        self.shapes.push(match radius - width / 2.0 {
            inner if inner > 0.0 => Shape::circle_stroke(centre.into(), inner, Stroke::new(width, colour(ink))),
            _ => Shape::circle_filled(centre.into(), radius + width / 2.0, colour(ink)),
        });
    }

    fn image(&mut self, [from, to]: Bounds, size: [usize; 2], cells: &[Rgba]) {
        let corner = |cell: [usize; 2]| {
            Pos2::from([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * cell[axis] as f32 / size[axis] as f32))
        };
        let mut mesh = egui::Mesh::default();
        for (n, &cell) in cells.iter().enumerate() {
            let (x, y) = (n % size[0], n / size[0]);
            mesh.add_colored_rect(Rect::from_min_max(corner([x, y]), corner([x + 1, y + 1])), colour(cell));
        }
        self.shapes.push(mesh.into());
    }

    fn clip(&mut self, bounds: Option<Bounds>) {
        self.flush();
        self.clip = bounds.map_or(Rect::EVERYTHING, |[min, max]| {
            Rect::from_min_max(min.into(), max.into())
        });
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
