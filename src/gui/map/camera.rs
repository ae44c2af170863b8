//! Where the map looks. Every view of the scene shares it, which is what links them.

use crate::image::scene::Scene;
use crate::render::{Bounds, View};
use egui::{Response, Ui, vec2};

const ZOOMS: [f64; 2] = [0.005, 48.0];
/// Scrolling this many points zooms by a factor of e.
const SCROLL_POINTS: f32 = 300.0;
/// For each press of an arrow key.
const PAN_POINTS: f32 = 40.0;

#[derive(Default)]
pub struct Camera {
    /// `None` fits the image, whatever the pane's size.
    chosen: Option<View>,
    last: Option<View>,
}

impl Camera {
    pub fn view(&mut self, scene: &Scene, bounds: Bounds) -> View {
        let fitted = View::fitting(scene.middle().size(), scene.orientation(), bounds);
        *self.last.insert(self.chosen.map_or(fitted, |view| View {
            centre: view.centre,
            zoom: view.zoom,
            ..fitted
        }))
    }

    pub fn last(&self) -> Option<View> {
        self.last
    }

    pub fn fit(&mut self) {
        self.chosen = None;
    }

    pub fn zoom(&mut self, change: impl FnOnce(f64) -> f64) {
        self.chosen = self.chosen.or(self.last).map(|view| View {
            zoom: change(view.zoom).clamp(ZOOMS[0], ZOOMS[1]),
            ..view
        });
    }

    pub fn bring_into_sight(&mut self, view: View, position: [f64; 2]) {
        if !view.shows(view.screen_from_image(position), -PAN_POINTS / 2.0) {
            self.chosen = Some(View {
                centre: position,
                ..view
            });
        }
    }

    /// By dragging, scrolling, double-clicking and the arrow keys.
    pub fn steer(&mut self, ui: &Ui, response: &Response, before: View, [right, down]: [i32; 2], may_drag: bool) {
        if response.double_clicked() {
            return self.fit();
        }
        let mut view = before;
        let dragged = if may_drag {
            response.drag_delta()
        } else {
            egui::Vec2::ZERO
        };
        let moved = dragged - PAN_POINTS * vec2(right as f32, down as f32);
        if moved != egui::Vec2::ZERO {
            view.pin(view.centre, (response.rect.center() + moved).into());
        }
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_POINTS).exp());
        if let Some(point) = response.hover_pos().filter(|_| factor != 1.0) {
            let position = view.image_from_screen(point.into());
            view.zoom = (view.zoom * f64::from(factor)).clamp(ZOOMS[0], ZOOMS[1]);
            view.pin(position, point.into());
        }
        if view != before {
            self.chosen = Some(view);
        }
    }
}
