//! The one transform between image pixels and the screen.

use super::Point;
use crate::geo::Orientation;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    /// The top left and bottom right of the map on the screen.
    pub bounds: [Point; 2],
    /// The image position at the middle of it.
    pub centre: [f64; 2],
    /// Screen units to an image pixel.
    pub zoom: f64,
    pub orientation: Orientation,
}

impl View {
    pub fn fitting(size: [usize; 2], orientation: Orientation, bounds: [Point; 2]) -> Self {
        let drawn = orientation.apply(size.map(|side| side as f64));
        let [across, down] = [0, 1].map(|axis| f64::from(bounds[1][axis] - bounds[0][axis]) / drawn[axis].abs());
        Self {
            bounds,
            centre: size.map(|side| (side - 1) as f64 / 2.0),
            zoom: across.min(down).max(1e-4),
            orientation,
        }
    }

    fn middle(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.bounds[0][axis] + self.bounds[1][axis]) / 2.0)
    }

    pub fn screen_from_image(&self, [x, y]: [f64; 2]) -> Point {
        let (drawn, middle) = (
            self.orientation.apply([x - self.centre[0], y - self.centre[1]]),
            self.middle(),
        );
        [0, 1].map(|axis| (middle[axis] + drawn[axis] * self.zoom) as f32)
    }

    pub fn image_from_screen(&self, point: Point) -> [f64; 2] {
        let middle = self.middle();
        let [x, y] = self
            .orientation
            .undo([0, 1].map(|axis| (f64::from(point[axis]) - middle[axis]) / self.zoom));
        [self.centre[0] + x, self.centre[1] + y]
    }

    /// Moves the view so that an image position lies under a screen point.
    pub fn pin(&mut self, position: [f64; 2], under: Point) {
        let now = self.image_from_screen(under);
        self.centre = [0, 1].map(|axis| self.centre[axis] + position[axis] - now[axis]);
    }

    /// The least and greatest image position in sight.
    pub fn visible(&self) -> [[f64; 2]; 2] {
        let [a, b] = self.bounds.map(|corner| self.image_from_screen(corner));
        [[a[0].min(b[0]), a[1].min(b[1])], [a[0].max(b[0]), a[1].max(b[1])]]
    }

    /// The corners of a rectangle of the image on the screen, in order round it from its first pixel.
    pub fn corners(&self, [[left, top], [right, bottom]]: [[f64; 2]; 2]) -> [Point; 4] {
        [[left, top], [right, top], [right, bottom], [left, bottom]].map(|corner| self.screen_from_image(corner))
    }

    pub fn shows(&self, point: Point, margin: f32) -> bool {
        (0..2).all(|axis| point[axis] >= self.bounds[0][axis] - margin && point[axis] <= self.bounds[1][axis] + margin)
    }
}
