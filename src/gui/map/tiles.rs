//! An image of any size on the screen: only the tiles in sight become textures, from the level that suits the zoom.

use crate::gui::widgets::painter::{Screen, texture};
use crate::image::raster::Raster;
use crate::render::{ColourScale, Mipmap, View, missing_colour};
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// Small enough that a pan can colour a new row of them within a frame.
const SIDE: usize = 256;
/// Enough for three frames on a 4K screen.
const MAX_TILES: usize = 1024;

/// A mipmap's address, a level and a corner.
type TileKey = (usize, usize, [usize; 2]);

#[derive(Default)]
pub struct Tiles {
    scale: Option<ColourScale>,
    /// The weak pointer keeps the mipmap's address from being reused.
    textures: HashMap<TileKey, (Weak<Mipmap>, egui::TextureHandle)>,
}

/// A rectangle of a raster, which may reach outside it, in the colours of a scale.
pub fn patch(
    context: &egui::Context,
    raster: &Raster,
    [left, top]: [isize; 2],
    size: [usize; 2],
    scale: &ColourScale,
) -> egui::TextureHandle {
    let colour = scale.table();
    let pixel = |(x, y): (usize, usize)| {
        colour(raster.at(left + x as isize, top + y as isize)).unwrap_or_else(|| missing_colour(x, y))
    };
    texture(
        context,
        size,
        (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))).map(pixel),
    )
}

impl Tiles {
    pub fn draw(
        &mut self,
        context: &egui::Context,
        screen: &mut Screen,
        mipmap: &Arc<Mipmap>,
        view: &View,
        scale: &ColourScale,
        opacity: f32,
    ) {
        if self.scale.as_ref() != Some(scale) || self.textures.len() > MAX_TILES {
            *self = Self {
                scale: Some(scale.clone()),
                ..Self::default()
            };
        }
        self.textures.retain(|_, (mipmap, _)| mipmap.strong_count() > 0);
        let level = mipmap.level_for(view.zoom * f64::from(context.pixels_per_point()));
        let (raster, [low, high]) = (
            mipmap.level(level),
            view.visible()
                .map(|corner| corner.map(|at| (at + 0.5).max(0.0) as usize >> level)),
        );
        let (size, full) = (
            [raster.width(), raster.height()],
            [mipmap.level(0).width(), mipmap.level(0).height()],
        );
        let starts = |axis: usize| (low[axis] / SIDE * SIDE..size[axis].min(high[axis] + 1)).step_by(SIDE);
        for corner in starts(1).flat_map(|top| starts(0).map(move |left| [left, top])) {
            let tile = [0, 1].map(|axis| SIDE.min(size[axis] - corner[axis]));
            let make = || {
                (
                    Arc::downgrade(mipmap),
                    patch(context, raster, corner.map(|at| at as isize), tile, scale),
                )
            };
            let (_, texture) = self
                .textures
                .entry((Arc::as_ptr(mipmap) as usize, level, corner))
                .or_insert_with(make);
            let edge = |beyond: [usize; 2]| {
                [0, 1].map(|axis| ((corner[axis] + beyond[axis]) << level).min(full[axis]) as f64 - 0.5)
            };
            screen.picture(texture, view, [edge([0, 0]), edge(tile)], opacity);
        }
    }
}
