//! A layer's numbers as textures, which another thread colours.

use crate::gui::widgets::painter::{Screen, texture};
use crate::pipeline::{Derived, Same, Workers};
use crate::render::{ColourScale, Field, View};
use egui::TextureHandle;
use std::collections::HashMap;
use std::sync::Arc;

/// Of a piece that is of earlier settings.
const DIMMED: f32 = 0.45;

/// All of a layer, or one tile of it.
#[derive(Clone, PartialEq)]
pub struct Piece {
    pub field: Same<Field>,
    pub is_stale: bool,
}

struct Coloured {
    scale: ColourScale,
    pieces: Vec<(Piece, TextureHandle)>,
}

#[derive(Default)]
pub struct Painted(Derived<(Vec<Piece>, ColourScale), Arc<Coloured>>);

impl Painted {
    pub fn follow(&mut self, context: &egui::Context, workers: &mut Workers, pieces: Vec<Piece>, scale: ColourScale) {
        self.0.collect();
        let (context, earlier) = (context.clone(), self.0.value().cloned());
        let max_side = context.input(|input| input.max_texture_side);
        self.0.follow(workers, (pieces, scale), move |(pieces, scale)| {
            let earlier = earlier
                .iter()
                .filter(|earlier| earlier.scale == scale)
                .flat_map(|earlier| &earlier.pieces);
            let kept: HashMap<_, _> = earlier
                .map(|(piece, texture)| (Arc::as_ptr(&piece.field.0), texture))
                .collect();
            let colour = |piece: Piece| {
                let made = kept
                    .get(&Arc::as_ptr(&piece.field.0))
                    .map(|&kept| kept.clone())
                    .unwrap_or_else(|| {
                        let (size, colours) = piece.field.colours(&scale, max_side);
                        texture(&context, size, colours)
                    });
                (piece, made)
            };
            Arc::new(Coloured {
                pieces: pieces.into_iter().map(colour).collect(),
                scale,
            })
        });
    }

    /// That of the textures as they are.
    pub fn scale(&self) -> Option<&ColourScale> {
        self.0.value().map(|coloured| &coloured.scale)
    }

    fn pieces(&self) -> impl Iterator<Item = &(Piece, TextureHandle)> {
        self.0.value().into_iter().flat_map(|coloured| &coloured.pieces)
    }

    pub fn draw(&self, screen: &mut Screen, view: &View, opacity: f32) {
        let [low, high] = view.visible();
        for (piece, texture) in self.pieces() {
            let [from, to] = piece.field.extent;
            if (0..2).all(|axis| from[axis] < high[axis] && low[axis] < to[axis]) {
                screen.picture(
                    texture,
                    view,
                    [from, to],
                    opacity * if piece.is_stale { DIMMED } else { 1.0 },
                );
            }
        }
    }

    pub fn at(&self, position: [f64; 2]) -> Option<f32> {
        self.pieces()
            .filter(|(piece, _)| !piece.is_stale)
            .find_map(|(piece, _)| piece.field.at(position))
    }
}
