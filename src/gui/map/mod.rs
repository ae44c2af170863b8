//! The map: the image with a result's layers over it, alone or beside the pinned result's.

mod arrows;
mod camera;
mod filling;
mod followed;
mod labels;
mod overlay;
mod painted;
pub mod reading;
pub mod sketch;
mod spotlight;
pub mod tiles;
mod timeline;
mod toolbar;

pub use sketch::Sketch;

use super::commands::Tool;
use super::loading::Loaded;
use super::widgets::painter::{Screen, bounds};
use super::widgets::theme;
use super::{Session, actions};
use crate::pipeline::Tracking;
use crate::products::selection::Selection;
use crate::render::{ColourMap, ColourScale, Layer, Legend, MapStyle, REJECTED, Rgba, Strokes, View};
use camera::Camera;
use egui::{Rect, Response, Sense, Ui, vec2};
use labels::{draw_labels, side_label};
use overlay::Overlay;
use spotlight::Spotlight;

use tiles::Tiles;
use timeline::Timeline;

pub const TARGET_COLOUR: Rgba = [255, 235, 60, 255];
const SEARCH_COLOUR: Rgba = [255, 255, 255, 200];
const BLINKS_PER_SECOND: f64 = 2.5;
const GAP_BETWEEN_SIDES: f32 = 6.0;
const LEAST_HEIGHT: f32 = 40.0;

#[derive(Default)]
pub struct Map {
    pub camera: Camera,
    pub timeline: Timeline,
    pub sketch: Sketch,
    pub spotlight: Spotlight,
    pub followed: followed::Followed,
    pub is_blinking: bool,
    /// Whether the pinned result is shown beside the present one.
    pub is_split: bool,
    /// What is under the pointer.
    pub reading: Option<String>,
    /// Which frame is shown, if not the middle one.
    frame: Option<usize>,
    /// It holds through a sequence, so that playing it does not flicker.
    usual_scale: Option<(Option<ColourMap>, ColourScale)>,
    openings: usize,
    tiles: Tiles,
    present: Overlay,
    pinned: Overlay,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Present,
    Pinned,
}

impl Map {
    /// Its work goes on, and ends, in a workspace that has no map.
    pub fn begin_frame(&mut self, context: &egui::Context, session: &mut Session) {
        if self.openings != session.openings {
            *self = Self {
                openings: session.openings,
                ..Self::default()
            };
        }
        self.reading = None;
        self.timeline.tick(context, session);
        self.spotlight.follow(context, session);
        self.followed.update(session);

        let (present, pinned) = (session.tracking().cloned(), session.pinned().cloned());
        self.is_split &= session.marks.pinned.is_some();
        self.present.follow(context, session, present, self.camera.last(), None);
        self.pinned.follow(
            context,
            session,
            pinned.filter(|_| self.is_split),
            self.camera.last(),
            Some(&self.present),
        );

        self.usual_scale.take_if(|(map, _)| *map != session.style.colour_map);
        if let Some(scene) = session.scene().filter(|_| self.usual_scale.is_none()) {
            let mut plain = MapStyle::default();
            plain.colour_map = session.style.colour_map;
            self.usual_scale = Some((plain.colour_map, plain.image_scale(scene.middle())));
        }
    }

    /// The scale of a layer that is drawn with one.
    pub fn scale_of(&self, layer: Layer, style: &MapStyle) -> Option<ColourScale> {
        let own = match layer {
            Layer::Image => self.usual_scale.as_ref().map(|(_, scale)| scale),
            _ => self.present.scale_of(layer),
        };
        Some(style.ranged(layer, own?.clone()))
    }

    fn shown_frame(&self, loaded: &Loaded, time: f64) -> usize {
        let count = loaded.scene.frames.len();
        match self.is_blinking {
            true => (time * BLINKS_PER_SECOND) as usize % count,
            false => self.frame.unwrap_or(loaded.scene.middle_index()).min(count - 1),
        }
    }

    pub fn step_frame(&mut self, session: &Session, by: isize) {
        let Some(loaded) = &session.loaded else { return };
        self.is_blinking = false;
        self.frame = Some(
            self.shown_frame(loaded, 0.0)
                .saturating_add_signed(by)
                .min(loaded.scene.frames.len() - 1),
        );
    }

    /// Of the layers that need a search at every pixel, while they are filling in.
    pub fn share_filled(&self) -> Option<f32> {
        let fillings = self.present.fillings().chain(self.pinned.fillings());
        let shares: Vec<f32> = fillings.filter_map(filling::Filling::share_done).collect();
        (!shares.is_empty()).then(|| shares.iter().sum::<f32>() / shares.len() as f32)
    }

    pub fn has_stopped_filling(&self, layer: Layer) -> bool {
        self.present.has_stopped(layer) || self.pinned.has_stopped(layer)
    }

    pub fn pause_filling(&mut self, is_paused: bool) {
        self.present.pause(is_paused);
        self.pinned.pause(is_paused);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let whole = ui.available_rect_before_wrap();
        let Some(loaded) = session.loaded.clone() else {
            let text = if session.is_loading() {
                "Opening"
            } else {
                "Drop two or three frames here, or a folder of them"
            };
            ui.painter().rect_filled(whole, 0.0, ui.visuals().extreme_bg_color);
            ui.centered_and_justified(|ui| ui.label(egui::RichText::new(text).size(16.0).weak()));
            return;
        };
        let legend_height = self.legend(session).height(whole.width(), 1.0);
        let (area, strip) =
            whole.split_top_bottom_at_y((whole.bottom() - legend_height).max(whole.top() + LEAST_HEIGHT));
        let half = vec2(((area.width() - GAP_BETWEEN_SIDES) / 2.0).floor(), area.height());
        let sides = match self.is_split {
            true => vec![
                (Side::Pinned, Rect::from_min_size(area.min, half)),
                (Side::Present, Rect::from_min_size(area.max - half, half)),
            ],
            false => vec![(Side::Present, area)],
        };

        // Both are steered before either is drawn, so that neither lags the other.
        let responses: Vec<Response> = sides
            .iter()
            .map(|&(side, rect)| self.interact(ui, session, &loaded, side, rect))
            .collect();
        for (&(side, rect), response) in sides.iter().zip(&responses) {
            let view = self.camera.view(&loaded.scene, bounds(rect));
            self.draw(ui, session, &loaded, side, &view);
            self.draw_cursor(ui, session, &loaded, side, response, &view);
        }
        let view = self.camera.view(&loaded.scene, bounds(sides[0].1));
        let painter = ui.painter_at(strip.expand2(vec2(4.0, 0.0)));
        self.legend(session).draw(
            &mut Screen::new(&painter),
            (strip.min + vec2(0.0, 2.0)).into(),
            strip.width(),
            &view,
            theme::pen(ui),
        );

        if self.is_blinking {
            let until_next = 1.0 - (ui.input(|input| input.time) * BLINKS_PER_SECOND).fract();
            ui.ctx()
                .request_repaint_after_secs((until_next / BLINKS_PER_SECOND) as f32);
        }
    }

    fn legend(&self, session: &Session) -> Legend<'_> {
        let is_observed = self.timeline.forecast(session).is_none();
        let is_drawn = |&layer: &Layer| {
            session.style.shows(layer) && (layer == Layer::Image || (is_observed && layer != Layer::Vectors))
        };
        let coloured = Layer::FROM_THE_TOP.into_iter().filter(is_drawn);
        Legend {
            vectors: self.present.arrows.drawn(),
            has_key: is_observed,
            scales: coloured
                .filter_map(|layer| self.scale_of(layer, &session.style))
                .collect(),
        }
    }

    fn interact(&mut self, ui: &mut Ui, session: &mut Session, loaded: &Loaded, side: Side, rect: Rect) -> Response {
        let name = if side == Side::Present {
            "Map of the frames"
        } else {
            "Map of the pinned settings"
        };
        let response = ui.interact(rect, egui::Id::unique(name), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, name));
        let view = self.camera.view(&loaded.scene, bounds(rect));

        if side == Side::Present && session.asked.is(actions::FOCUS_MAP) {
            response.request_focus();
        }
        if side == Side::Present && session.asked.is(actions::SELECT_IN_SIGHT) {
            let [[left, top], [right, bottom]] = view.visible();
            session.marks.selection = Some(Selection::Inside(vec![
                [left, top],
                [right, top],
                [right, bottom],
                [left, bottom],
            ]));
        }
        let is_sketching = self.sketch.interact(ui, &response, &view, session);
        if response.clicked() && !is_sketching {
            let point = response.interact_pointer_pos();
            let position = point.map_or(view.centre, |point| view.image_from_screen(point.into()));
            match self.sketch.tool {
                Some(_) if !loaded.scene.middle().holds(position) => {}
                Some(Tool::Line) => self.sketch.add_end(position, session),
                Some(Tool::Follow) => {
                    let frame = self.shown_frame(loaded, ui.input(|input| input.time));
                    self.followed.add(loaded.first_frame() + frame, position);
                }
                _ => session.marks.selected = Some(position),
            }
        }

        let presses = theme::arrow_keys(ui, &response);
        match session
            .tracking()
            .filter(|_| presses != [0; 2] && ui.input(|input| input.modifiers.shift))
        {
            Some(tracking) => {
                let next = next_target(tracking, session.marks.selected.unwrap_or(view.centre), presses, &view);
                self.camera.bring_into_sight(view, next);
                session.marks.selected = Some(next);
            }
            None => self.camera.steer(ui, &response, view, presses, !is_sketching),
        }
        response
    }

    fn draw(&mut self, ui: &Ui, session: &mut Session, loaded: &Loaded, side: Side, view: &View) {
        let rect = Rect::from_min_max(view.bounds[0].into(), view.bounds[1].into());
        let (painter, frame) = (
            ui.painter_at(rect),
            self.shown_frame(loaded, ui.input(|input| input.time)),
        );
        painter.rect_filled(rect, 0.0, ui.visuals().extreme_bg_color);

        let (mut screen, forecast) = (Screen::new(&painter), self.timeline.forecast(session).cloned());
        if let Some(scale) = self
            .scale_of(Layer::Image, &session.style)
            .filter(|_| session.style.shows(Layer::Image))
        {
            let opacity = session.style.opacity(Layer::Image);
            let mipmap = forecast.as_ref().map_or(&loaded.mipmaps[frame], |(_, mipmap)| mipmap);
            self.tiles.draw(ui.ctx(), &mut screen, mipmap, view, &scale, opacity);
        }
        // The vectors and the other layers are of the observed frames.
        if let Some((frame, _)) = forecast {
            loaded.outlines.draw_graticule(&mut screen, view, &session.style, 1.0);
            loaded.outlines.draw_coast(&mut screen, view, &session.style, 1.0);
            drop(screen);
            return labels::mark_nowcast(&painter, rect, &frame.name);
        }
        let (overlay, tracking) = match side {
            Side::Present => (&mut self.present, session.tracking().cloned()),
            Side::Pinned => (&mut self.pinned, session.pinned().cloned()),
        };
        let is_stale = side == Side::Present && tracking.is_some() && !session.is_up_to_date();
        overlay.draw_fields(&mut screen, view, &session.style);
        loaded.outlines.draw_graticule(&mut screen, view, &session.style, 1.0);
        if overlay.arrows.drawn().is_none() {
            loaded.outlines.draw_coast(&mut screen, view, &session.style, 1.0);
        }
        drop(screen);
        overlay.arrows.show(
            &painter,
            session,
            tracking.as_ref(),
            view,
            arrows::Look {
                is_stale,
                is_compared: self.is_split,
            },
        );

        let mut screen = Screen::new(&painter);
        let lit = self.spotlight.lit().filter(|_| side == Side::Present);
        lit.iter()
            .for_each(|lit| screen.picture(&lit.veil, view, lit.extent, 1.0));
        self.sketch.draw(&mut screen, view, session);
        self.followed.draw(&mut screen, view, loaded.first_frame() + frame);
        if let Some((tracking, position)) = tracking.as_ref().zip(session.marks.selected) {
            draw_boxes(&mut screen, view, tracking, position);
        }
        for &position in &session.marks.flagged {
            screen.ring(view.screen_from_image(position), 7.0, REJECTED);
        }
        drop(screen);

        let labels = [
            tracking
                .filter(|_| self.is_split)
                .map(|tracking| side_label(side, &tracking)),
            (is_stale && session.has_long_been_stale()).then(|| "Vectors of earlier settings or frames".into()),
            session.style.band.caption(),
            self.followed.caption(),
            lit.map(|lit| format!("{}: {} targets. Esc shows all", lit.name, lit.count)),
        ];
        draw_labels(&painter, rect, labels.into_iter().flatten());
    }

    /// The keyboard's cursor is the middle of the map.
    fn draw_cursor(
        &mut self,
        ui: &Ui,
        session: &Session,
        loaded: &Loaded,
        side: Side,
        response: &Response,
        view: &View,
    ) {
        let middle = response.has_focus().then(|| response.rect.center());
        if let Some(middle) = middle {
            let mut screen = Screen::new(ui.painter());
            for (width, ink) in [(3.0, [0, 0, 0, 160]), (1.2, SEARCH_COLOUR)] {
                for arm in [vec2(9.0, 0.0), vec2(0.0, 9.0)] {
                    screen.line(&[(middle - arm).into(), (middle + arm).into()], width, ink);
                }
            }
        }
        theme::mark_focus(ui, response);
        if let Some(point) = response.hover_pos().or(middle) {
            let observed = &loaded.scene.frames[self.shown_frame(loaded, ui.input(|input| input.time))];
            let frame = self.timeline.forecast(session).map_or(observed, |(frame, _)| frame);
            let (position, overlay) = (
                view.image_from_screen(point.into()),
                if side == Side::Present {
                    &self.present
                } else {
                    &self.pinned
                },
            );
            self.reading = reading::at(
                &loaded.scene,
                frame,
                position,
                overlay.values_at(position, &session.style),
            );
        }
    }
}

/// The centre of the target so many steps away on the screen.
fn next_target(tracking: &Tracking, from: [f64; 2], presses: [i32; 2], view: &View) -> [f64; 2] {
    let targets = tracking.targets();
    let (centre, steps) = (
        targets.centre(targets.nearest(from)),
        view.orientation.undo(presses.map(f64::from)),
    );
    targets.centre(targets.nearest([0, 1].map(|axis| centre[axis] + steps[axis] * targets.lattice.step as f64)))
}

fn draw_boxes(screen: &mut Screen, view: &View, tracking: &Tracking, position: [f64; 2]) {
    let targets = tracking.targets();
    let centre = targets.centre(targets.nearest(position));
    for (side, colour) in [
        (targets.spec.searched_side(), SEARCH_COLOUR),
        (targets.spec.target_box, TARGET_COLOUR),
    ] {
        screen.outline(
            view,
            [-0.5, 0.5].map(|way| centre.map(|at| at + way * side as f64)),
            colour,
        );
    }
}
