//! The map panel: the image, its layers and vectors, and what the pointer does to them.

use super::Session;
use super::layers::Layers;
use super::loading::Loaded;
use super::painter::{Screen, bounds};
use super::sketch::Sketch;
use super::tiles::Tiles;
use crate::render::{ColourScale, Field, LEGEND_HEIGHT, MapStyle, Pen, REJECTED, Rgba, View, draw_legend};
use egui::{Rect, Sense, Ui};

pub const TARGET_COLOUR: Rgba = [255, 235, 60, 255];
const SEARCH_COLOUR: Rgba = [255, 255, 255, 200];
const ZOOMS: [f64; 2] = [0.005, 48.0];
/// The most pixels along the side of a per-pixel map.
const MAX_REGION: f64 = 1024.0;

const BLINKS_PER_SECOND: f64 = 2.5;
/// Of vectors that are no longer up to date.
const DIMMED: f32 = 0.55;
/// Scrolling this many points zooms by a factor of e.
const SCROLL_POINTS: f32 = 300.0;

#[derive(Default)]
pub struct Map {
    /// `None` fits the image, whatever the panel's size.
    pub view: Option<View>,
    pub last_view: Option<View>,
    /// Which frame is shown, if not the middle one.
    pub frame: Option<usize>,
    pub is_blinking: bool,
    /// The values at the ends of the colour map, if the user has set them.
    pub contrast: Option<[f32; 2]>,
    pub sketch: Sketch,
    pub is_picking_region: bool,
    /// Two opposite corners, in the image.
    pub region: Option<[[f64; 2]; 2]>,
    /// The image position under the pointer.
    pub pointer: Option<[f64; 2]>,
    pub image_scale: Option<ColourScale>,
    usual_scale: Option<(MapStyle, ColourScale)>,
    openings: usize,
    tiles: Tiles,
    layers: Layers,
    is_dragging_region: bool,
}

impl Map {
    pub fn shown_frame(&self, loaded: &Loaded, time: f64) -> usize {
        let count = loaded.scene.frames.len();
        if self.is_blinking {
            (time * BLINKS_PER_SECOND) as usize % count
        } else {
            self.frame.unwrap_or(loaded.scene.middle_index()).min(count - 1)
        }
    }

    pub fn zoom_by(&mut self, factor: f64) {
        self.view = self.last_view.map(|view| View {
            zoom: (view.zoom * factor).clamp(ZOOMS[0], ZOOMS[1]),
            ..view
        });
    }

    /// The layers in sight, the topmost first.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.layers.heatmaps().map(|(field, _)| field)
    }

    pub fn shows(&self, session: &Session) -> bool {
        self.layers.show(session)
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if self.openings != session.openings {
            *self = Self {
                openings: session.openings,
                ..Self::default()
            };
        }
        self.layers.update(ui.ctx(), session);
        self.layers
            .update_region(ui.ctx(), session, self.region, self.is_dragging_region);
        let (whole, size) = (ui.available_rect_before_wrap(), ui.available_size());
        let (response, painter) = ui.allocate_painter(
            egui::vec2(size.x, (size.y - LEGEND_HEIGHT).max(1.0)),
            Sense::click_and_drag(),
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Map"));
        painter.rect_filled(response.rect, 0.0, ui.visuals().extreme_bg_color);
        let Some(loaded) = session.loaded.clone() else {
            let text = if session.is_loading() {
                "Opening"
            } else {
                "Drop two or three frames here, or a folder of them"
            };
            painter.text(
                response.rect.center(),
                egui::Align2::CENTER_CENTER,
                text,
                egui::FontId::proportional(16.0),
                ui.visuals().weak_text_color(),
            );
            return;
        };
        let fitted = View::fitting(
            loaded.scene.middle().size(),
            loaded.scene.orientation(),
            bounds(response.rect),
        );
        let view = self.interact(
            ui,
            &response,
            self.view.map_or(fitted, |view| View {
                bounds: fitted.bounds,
                ..view
            }),
            session,
        );
        self.last_view = Some(view);

        let scale = self.scale(session, &loaded);
        let mut screen = Screen::new(&painter);
        self.tiles.draw(
            ui.ctx(),
            &mut screen,
            &loaded.mipmaps[self.shown_frame(&loaded, ui.input(|input| input.time))],
            &view,
            &scale,
        );
        self.layers
            .heatmaps()
            .rev()
            .for_each(|(field, texture)| screen.picture(texture, &view, field.extent));
        if let Some((texture, extent)) = self.layers.left_out() {
            screen.picture(texture, &view, extent);
        }
        loaded.outlines.draw(&mut screen, &view, &session.style, 1.0);
        drop(screen);
        self.draw_marks(&painter, &view, session);

        let strip = Rect::from_min_max(egui::pos2(whole.left(), response.rect.bottom()), whole.max);
        let scales: Vec<_> = self.fields().map(|field| &field.scale).chain([&scale]).collect();
        let vectors = self
            .layers
            .arrows
            .as_ref()
            .map(|arrows| (&*arrows.tracking, &arrows.glyphs));
        draw_legend(
            &mut Screen::new(&ui.painter_at(strip)),
            bounds(strip),
            &view,
            vectors,
            &scales,
            Pen {
                unit: 1.0,
                ink: ui.visuals().text_color().to_array(),
            },
        );
        self.image_scale = Some(scale);
        if self.is_blinking {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(50));
        }
    }

    /// The contrast holds through a sequence, so that playing it does not flicker.
    fn scale(&mut self, session: &Session, loaded: &Loaded) -> ColourScale {
        self.usual_scale
            .take_if(|usual| usual.0.colour_map != session.style.colour_map);
        let make = || (session.style.clone(), session.style.image_scale(loaded.scene.middle()));
        let usual = &self.usual_scale.get_or_insert_with(make).1;
        ColourScale {
            range: self.contrast.unwrap_or(usual.range),
            ..usual.clone()
        }
    }

    fn draw_marks(&mut self, painter: &egui::Painter, view: &View, session: &Session) {
        if let Some(arrows) = &mut self.layers.arrows {
            let mut painter = painter.clone();
            painter.set_opacity(if session.is_up_to_date() { 1.0 } else { DIMMED });
            arrows.draw(&painter, view);
        }
        let mut screen = Screen::new(painter);
        self.sketch.draw(&mut screen, view, session);
        if let Some((tracking, position)) = session.tracking().zip(session.marks.selected) {
            let (centre, spec) = (
                tracking.targets().centre(tracking.targets().nearest(position)),
                tracking.targets().spec,
            );
            for (side, colour) in [(spec.searched_side(), SEARCH_COLOUR), (spec.target_box, TARGET_COLOUR)] {
                screen.outline(
                    view,
                    [-0.5, 0.5].map(|way| centre.map(|at| at + way * side as f64)),
                    colour,
                );
            }
        }
        self.region
            .iter()
            .for_each(|&region| screen.outline(view, region, SEARCH_COLOUR));
        session
            .marks
            .flagged
            .iter()
            .for_each(|&position| screen.ring(view.screen_from_image(position), 7.0, REJECTED));
    }

    fn interact(&mut self, ui: &Ui, response: &egui::Response, mut view: View, session: &mut Session) -> View {
        let (before, under) = (view, |point: egui::Pos2| view.image_from_screen(point.into()));
        let (origin, is_shifted) = ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
        let is_sketching = self.sketch.interact(ui, response, &view, session);
        if response.drag_started() && !is_sketching {
            self.is_dragging_region = self.is_picking_region || is_shifted;
            self.region = origin
                .filter(|_| self.is_dragging_region)
                .map(|origin| [under(origin); 2])
                .or(self.region);
        }
        match (response.interact_pointer_pos(), &mut self.region) {
            _ if is_sketching => {}
            (Some(point), Some([first, second])) if self.is_dragging_region => {
                *second =
                    [0, 1].map(|axis| under(point)[axis].clamp(first[axis] - MAX_REGION, first[axis] + MAX_REGION));
            }
            (Some(point), _) if response.double_clicked() => {
                (session.marks.selected, self.view) = (Some(under(point)), None)
            }
            (Some(point), _) if response.clicked() => session.marks.selected = Some(under(point)),
            (Some(point), _) if response.drag_delta() != egui::Vec2::ZERO => {
                view.pin(under(point - response.drag_delta()), point.into())
            }
            _ => {}
        }
        if response.drag_stopped() {
            (self.is_dragging_region, self.is_picking_region) = (false, false);
        }
        self.pointer = response.hover_pos().map(|point| view.image_from_screen(point.into()));
        if let Some((point, position)) = response.hover_pos().zip(self.pointer) {
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_POINTS).exp());
            if factor != 1.0 {
                view.zoom = (view.zoom * f64::from(factor)).clamp(ZOOMS[0], ZOOMS[1]);
                view.pin(position, point.into());
            }
            if self.is_picking_region {
                ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
            }
        }
        if view != before {
            self.view = Some(view);
        }
        view
    }
}
