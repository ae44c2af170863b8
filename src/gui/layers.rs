//! What the map draws of a result, each part kept until what it shows changes.

use super::Session;
use super::painter::{Screen, texture};
use crate::pipeline::{Task, Tracking};
use crate::render::{Field, Glyphs, Layer, LeftOut, MapStyle, View};
use egui::{Mesh, Painter, TextureHandle};
use std::sync::Arc;

type Corners = [[f64; 2]; 2];

/// A larger picture of what is left out would take long enough to make for the window to stutter.
const MAX_TINT_SIDE: usize = 2048;

/// A result's arrows or barbs.
pub struct Arrows {
    pub tracking: Arc<Tracking>,
    pub glyphs: Glyphs,
    style: MapStyle,
    drawn: Option<Tessellated>,
}

/// It is kept, since each arrow is four shapes to tessellate.
struct Tessellated {
    view: View,
    density: f32,
    mesh: Arc<Mesh>,
}

impl Arrows {
    pub fn draw(&mut self, painter: &Painter, view: &View) {
        let density = painter.pixels_per_point();
        self.drawn
            .take_if(|drawn| drawn.view != *view || drawn.density != density);
        let Tessellated { mesh, .. } = self.drawn.get_or_insert_with(|| {
            let mut screen = Screen::new(painter);
            self.glyphs.draw(&mut screen, &self.tracking, view, 1.0);
            Tessellated {
                view: *view,
                density,
                mesh: screen.into_mesh().into(),
            }
        });
        painter.add(egui::Shape::Mesh(mesh.clone()));
    }
}

/// What the heatmap over the whole scene is of.
#[derive(Clone)]
struct Subject {
    tracking: Arc<Tracking>,
    layer: Layer,
    pinned: Option<Arc<Tracking>>,
}

impl Subject {
    fn of(session: &Session) -> Option<Self> {
        let (layer, pinned) = (session.style.layer, session.marks.pinned.clone());
        let tracking = session
            .tracking()
            .filter(|_| layer != Layer::None || pinned.is_some())?;
        Some(Self {
            tracking: tracking.clone(),
            layer,
            pinned,
        })
    }

    fn field(&self) -> Option<Field> {
        match &self.pinned {
            Some(pinned) => Some(Field::of_difference(&self.tracking, pinned)),
            None => Field::of(&self.tracking, self.layer),
        }
    }
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tracking, &other.tracking)
            && self.layer == other.layer
            && self.pinned.as_ref().map(Arc::as_ptr) == other.pinned.as_ref().map(Arc::as_ptr)
    }
}

/// A field that is worked out on another thread. The old one stays until the new one is ready.
struct Heatmap<Of> {
    asked: Option<Of>,
    task: Option<Task<Option<Field>>>,
    shown: Option<(Field, TextureHandle)>,
}

impl<Of> Default for Heatmap<Of> {
    fn default() -> Self {
        Self {
            asked: None,
            task: None,
            shown: None,
        }
    }
}

impl<Of> Heatmap<Of> {
    fn collect(&mut self, context: &egui::Context, session: &mut Session) {
        let Some(field) = session.take(&mut self.task) else {
            return;
        };
        self.shown = field.map(|field| {
            let (size, colours) = field.colours(context.input(|input| input.max_texture_side));
            (field, texture(context, size, colours))
        });
    }
}

#[derive(Default)]
pub struct Layers {
    pub arrows: Option<Arrows>,
    /// With the result that it was made for, and the part of the image that it covers.
    left_out: Option<(Arc<Tracking>, TextureHandle, Corners)>,
    whole: Heatmap<Subject>,
    region: Heatmap<(Corners, Arc<Tracking>)>,
}

impl Layers {
    /// The heatmaps in sight, the topmost first.
    pub fn heatmaps(&self) -> impl DoubleEndedIterator<Item = &(Field, TextureHandle)> {
        self.region.shown.iter().chain(&self.whole.shown)
    }

    pub fn left_out(&self) -> Option<(&TextureHandle, Corners)> {
        self.left_out.as_ref().map(|(_, texture, extent)| (texture, *extent))
    }

    fn update_left_out(&mut self, context: &egui::Context, tracking: Option<&Arc<Tracking>>) {
        let kept = self.left_out.take();
        self.left_out = tracking.and_then(|tracking| match kept {
            Some((earlier, texture, extent)) if std::ptr::eq(earlier.screened(), tracking.screened()) => {
                Some((tracking.clone(), texture, extent))
            }
            _ => {
                let max_side = context.input(|input| input.max_texture_side).min(MAX_TINT_SIDE);
                let tint = LeftOut::of(tracking.screened().left_out.as_ref()?, max_side);
                let extent = tint.extent();
                Some((tracking.clone(), texture(context, tint.size, tint.colours), extent))
            }
        });
    }

    pub fn show(&self, session: &Session) -> bool {
        self.has_arrows_of(session) && self.whole.task.is_none() && self.whole.asked == Subject::of(session)
    }

    fn has_arrows_of(&self, session: &Session) -> bool {
        let drawn = self
            .arrows
            .as_ref()
            .map(|arrows| (Arc::as_ptr(&arrows.tracking), &arrows.style));
        drawn
            == session
                .tracking()
                .map(|tracking| (Arc::as_ptr(tracking), &session.style))
    }

    pub fn update(&mut self, context: &egui::Context, session: &mut Session) {
        if !self.has_arrows_of(session) {
            self.arrows = session.tracking().map(|tracking| Arrows {
                tracking: tracking.clone(),
                glyphs: Glyphs::of(tracking, &session.style),
                style: session.style.clone(),
                drawn: None,
            });
        }
        self.update_left_out(context, session.tracking());
        self.whole.collect(context, session);
        match Subject::of(session) {
            None => self.whole = Heatmap::default(),
            Some(subject) if self.whole.task.is_none() && self.whole.asked.as_ref() != Some(&subject) => {
                self.whole.asked = Some(subject.clone());
                self.whole.task = Some(session.live.workers.spawn("", move |_| Ok(subject.field())));
            }
            Some(_) => {}
        }
    }

    /// A region is mapped once it is no longer being dragged out.
    pub fn update_region(
        &mut self,
        context: &egui::Context,
        session: &mut Session,
        region: Option<Corners>,
        is_dragged: bool,
    ) {
        self.region.collect(context, session);
        let Some((corners, tracking)) = region.zip(session.tracking().cloned()) else {
            self.region = Heatmap::default();
            return;
        };
        let is_asked = |(asked, like): &(Corners, Arc<Tracking>)| *asked == corners && like.has_motion_of(&tracking);
        if !is_dragged && !self.region.asked.as_ref().is_some_and(is_asked) {
            self.region.asked = Some((corners, tracking.clone()));
            let task = session.live.map_region(tracking, corners, |targets, matches| {
                Some(Field::of_scores(targets, matches))
            });
            self.region.task = Some(task);
        }
    }
}
