//! A result's arrows or barbs as one mesh. Another thread makes it, and meanwhile the last one moves with the map.

use crate::gui::Session;
use crate::gui::widgets::painter::Meshed;
use crate::gui::widgets::resident::{Meshes, Resident};
use crate::pipeline::{Derived, Same, Tracking};
use crate::render::{Glyphs, Layer, MapStyle, View, draw_streamlines};
use egui::emath::TSTransform;
use egui::{Painter, Pos2};
use std::sync::Arc;

/// Points beyond the map's edges that are drawn too, so that a pan finds them ready.
const MARGIN: f32 = 48.0;
/// Of vectors that are no longer up to date.
const DIMMED: f32 = 0.55;

#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub is_stale: bool,
    /// Whether another result is drawn beside it, under the same key.
    pub is_compared: bool,
}

#[derive(Clone, PartialEq)]
struct Wanted {
    tracking: Same<Tracking>,
    /// The result that sets the scales.
    present: Same<Tracking>,
    /// The coast has too many corners to be drawn anew each frame, so it goes into the same mesh.
    outlines: Same<crate::render::Outlines>,
    streamed: Option<Same<Tracking>>,
    style: MapStyle,
    view: View,
    pixels_per_point: f32,
    look: Look,
}

struct Drawn {
    present: Same<Tracking>,
    glyphs: Glyphs,
    view: View,
    mesh: Option<Arc<Resident>>,
}

#[derive(Default)]
pub struct Arrows {
    /// The latest result that has its dense field, whose streamlines go into the mesh too.
    pub streamed: Option<Same<Tracking>>,
    mesh: Derived<Wanted, Drawn>,
}

fn draw(
    Wanted {
        tracking,
        present,
        outlines,
        streamed,
        style,
        view,
        pixels_per_point,
        look,
    }: Wanted,
    meshes: &Meshes,
) -> Drawn {
    let mut glyphs = Glyphs::of(&present, &style);
    glyphs.has_one_length = look.is_compared;
    let [from, to] = view.bounds;
    let wider = View {
        bounds: [from.map(|at| at - MARGIN), to.map(|at| at + MARGIN)],
        ..view
    };
    let mut meshed = Meshed::new(pixels_per_point);
    outlines.draw_coast(&mut meshed, &wider, &style, 1.0);
    let of_coast = meshed.mesh.vertices.len();
    if let Some(streamed) = &streamed {
        draw_streamlines(&mut meshed, streamed, &wider, 1.0, style.opacity(Layer::Streamlines));
    }
    glyphs.draw(&mut meshed, &tracking, &wider, 1.0);
    if look.is_stale {
        meshed.mesh.vertices[of_coast..]
            .iter_mut()
            .for_each(|vertex| vertex.color = vertex.color.gamma_multiply(DIMMED));
    }
    Drawn {
        present,
        glyphs,
        view,
        mesh: meshes.upload(&meshed.mesh),
    }
}

impl Arrows {
    /// What the key is of.
    pub fn drawn(&self) -> Option<(&Tracking, &Glyphs)> {
        self.mesh.value().map(|drawn| (&*drawn.present, &drawn.glyphs))
    }

    pub fn show(
        &mut self,
        painter: &Painter,
        session: &mut Session,
        tracking: Option<&Arc<Tracking>>,
        view: &View,
        look: Look,
    ) {
        let Some(((tracking, present), loaded)) = tracking.zip(session.tracking()).zip(session.loaded.as_ref()) else {
            *self = Self::default();
            return;
        };
        let wanted = Wanted {
            tracking: Same(tracking.clone()),
            present: Same(present.clone()),
            outlines: Same(loaded.outlines.clone()),
            streamed: self.streamed.clone(),
            style: session.style.clone(),
            view: *view,
            pixels_per_point: painter.pixels_per_point(),
            // A slider that is answered at once should not make the arrows flicker.
            look: Look {
                is_stale: look.is_stale && session.has_long_been_stale(),
                ..look
            },
        };
        let meshes = session.meshes.clone();
        let drawn = self
            .mesh
            .follow(&mut session.live.workers, wanted, move |wanted| draw(wanted, &meshes));
        if let Some(Drawn {
            view: earlier,
            mesh: Some(mesh),
            ..
        }) = drawn
        {
            let scaling = (view.zoom / earlier.zoom) as f32;
            let [then, now] = [earlier, view].map(|each| Pos2::from(each.screen_from_image(view.centre)).to_vec2());
            mesh.paint(painter, TSTransform::new(now - scaling * then, scaling));
        }
    }
}
