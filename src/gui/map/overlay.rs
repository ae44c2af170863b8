//! All that the map draws of one result, each part kept until what it shows changes.

use super::arrows::Arrows;
use super::filling::Filling;
use super::painted::{Painted, Piece};
use crate::gui::Session;
use crate::gui::on_engine::OnEngine;
use crate::gui::widgets::painter::{Screen, texture};
use crate::pipeline::{Derived, Same, Tracking};
use crate::render::{ColourScale, Field, Layer, LeftOut, MapStyle, View};
use egui::TextureHandle;
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_TINT_SIDE: usize = 2048;

/// A result, and the pinned one if the layer is of their difference.
type Subject = (Same<Tracking>, Option<Same<Tracking>>, crate::render::Band);

/// With the part of the image that it covers.
type Tint = (TextureHandle, [[f64; 2]; 2]);

enum Numbers {
    OfTargets(Derived<Subject, Option<Same<Field>>>),
    AtEveryPixel(Filling),
    OfDenseField(Derived<Same<Tracking>, Option<Same<Field>>>),
}

struct Shown {
    numbers: Numbers,
    painted: Painted,
}

/// A result, equal to any other that leaves the same pixels out.
#[derive(Clone)]
struct SameMask(Arc<Tracking>);

impl PartialEq for SameMask {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0.screened(), other.0.screened())
    }
}

#[derive(Default)]
pub struct Overlay {
    pub arrows: Arrows,
    fields: BTreeMap<Layer, Shown>,
    left_out: Derived<SameMask, Option<Tint>>,
    dense: OnEngine<Same<Tracking>, ()>,
}

impl Numbers {
    fn follow(
        &mut self,
        session: &mut Session,
        tracking: &Arc<Tracking>,
        with_field: Option<Same<Tracking>>,
        layer: Layer,
        view: Option<View>,
    ) -> Option<(Vec<Piece>, ColourScale)> {
        match self {
            Self::AtEveryPixel(filling) => {
                filling.follow(session, tracking, view);
                Some(filling.pieces())
            }
            Self::OfDenseField(derived) => {
                let (source, band) = (with_field?, session.style.band);
                let is_stale = !Arc::ptr_eq(&source.0, tracking) || session.has_long_been_stale();
                let work = move |tracking: Same<Tracking>| {
                    Field::of(&tracking, layer, None, band).map(|field| Same(field.into()))
                };
                let field = derived.follow(&mut session.live.workers, source, work)?.clone()?;
                let scale = field.scale.clone();
                Some((vec![Piece { field, is_stale }], scale))
            }
            Self::OfTargets(derived) => {
                let pinned = session
                    .pinned()
                    .filter(|_| layer == Layer::FromPinned)
                    .cloned()
                    .map(Same);
                let work = move |(tracking, pinned, band): Subject| {
                    Field::of(&tracking, layer, pinned.as_deref(), band).map(|field| Same(field.into()))
                };
                let field = derived
                    .follow(
                        &mut session.live.workers,
                        (Same(tracking.clone()), pinned, session.style.band),
                        work,
                    )?
                    .clone()?;
                let scale = field.scale.clone();
                Some((
                    vec![Piece {
                        field,
                        is_stale: session.has_long_been_stale(),
                    }],
                    scale,
                ))
            }
        }
    }
}

impl Overlay {
    /// Its fields take their scales from `beside`, if that is given.
    pub fn follow(
        &mut self,
        context: &egui::Context,
        session: &mut Session,
        tracking: Option<Arc<Tracking>>,
        view: Option<View>,
        beside: Option<&Self>,
    ) {
        let Some(tracking) = tracking else {
            *self = Self::default();
            return;
        };
        if Layer::FROM_THE_TOP
            .iter()
            .any(|&layer| layer.needs_dense_field() && session.style.shows(layer))
        {
            let make = |tracking: Same<Tracking>, tracker: &mut crate::pipeline::Tracker, progress: &_| {
                tracker.field(&tracking, progress).map(drop)
            };
            self.dense
                .follow(session, "Motion at every pixel", Same(tracking.clone()), make);
        } else {
            self.dense = OnEngine::default();
        }
        let with_field = self.dense.value().map(|(tracking, ())| tracking.clone());
        self.arrows.streamed.clone_from(&with_field);
        let mut layers = session.style.fields();
        layers.retain(|&layer| layer != Layer::FromPinned || beside.is_none());
        self.fields.retain(|layer, _| layers.contains(layer));
        for layer in layers {
            let shown = self.fields.entry(layer).or_insert_with(|| Shown {
                numbers: match layer.measure() {
                    Some(_) => Numbers::AtEveryPixel(Filling::new(layer, &tracking)),
                    None if layer.needs_dense_field() => Numbers::OfDenseField(Derived::default()),
                    None => Numbers::OfTargets(Derived::default()),
                },
                painted: Painted::default(),
            });
            let Some((pieces, own)) = shown
                .numbers
                .follow(session, &tracking, with_field.clone(), layer, view)
            else {
                shown.painted = Painted::default();
                continue;
            };
            let shared = beside
                .and_then(|beside| beside.scale_of(layer))
                .filter(|shared| shared.title == own.title);
            let scale = session.style.ranged(layer, shared.cloned().unwrap_or(own));
            shown.painted.follow(context, &mut session.live.workers, pieces, scale);
        }
        self.follow_left_out(context, session, tracking);
    }

    fn follow_left_out(&mut self, context: &egui::Context, session: &mut Session, tracking: Arc<Tracking>) {
        if tracking.screened().left_out.is_none() {
            self.left_out = Derived::default();
            return;
        }
        let (context, max_side) = (
            context.clone(),
            context.input(|input| input.max_texture_side).min(MAX_TINT_SIDE),
        );
        self.left_out.follow(
            &mut session.live.workers,
            SameMask(tracking),
            move |SameMask(tracking)| {
                let tint = LeftOut::of(tracking.screened().left_out.as_ref()?, max_side);
                let extent = tint.extent();
                Some((texture(&context, tint.size, tint.colours), extent))
            },
        );
    }

    pub fn scale_of(&self, layer: Layer) -> Option<&ColourScale> {
        match layer {
            Layer::Vectors => self.arrows.drawn().map(|(_, glyphs)| &glyphs.scale),
            _ => self.fields.get(&layer)?.painted.scale(),
        }
    }

    pub fn fillings(&self) -> impl Iterator<Item = &Filling> {
        self.fields.values().filter_map(|shown| match &shown.numbers {
            Numbers::AtEveryPixel(filling) => Some(filling),
            _ => None,
        })
    }

    pub fn has_stopped(&self, layer: Layer) -> bool {
        let numbers = self.fields.get(&layer).map(|shown| &shown.numbers);
        matches!(numbers, Some(Numbers::AtEveryPixel(filling)) if filling.is_paused && filling.is_unfinished())
    }

    pub fn pause(&mut self, is_paused: bool) {
        for shown in self.fields.values_mut() {
            if let Numbers::AtEveryPixel(filling) = &mut shown.numbers {
                filling.is_paused = is_paused;
            }
        }
    }

    pub fn draw_fields(&self, screen: &mut Screen, view: &View, style: &MapStyle) {
        for (&layer, shown) in &self.fields {
            shown.painted.draw(screen, view, style.opacity(layer));
        }
        if let Some(Some((tint, extent))) = self.left_out.value() {
            screen.picture(tint, view, *extent, style.opacity(Layer::LeftOut));
        }
    }

    /// Each field's title and its value there, the topmost first.
    pub fn values_at(&self, position: [f64; 2], style: &MapStyle) -> Vec<(String, f32)> {
        let shown = self.fields.iter().rev().filter(|(layer, _)| style.shows(**layer));
        shown
            .filter_map(|(_, shown)| Some((shown.painted.scale()?.title.clone(), shown.painted.at(position)?)))
            .collect()
    }
}
