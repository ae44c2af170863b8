//! A search at every pixel, a few tiles at a time, from the part in sight outwards.
//!
//! Each batch is short and is dropped when a slider moves, so the vectors never wait for it.

use super::painted::Piece;
use crate::gui::Session;
use crate::pipeline::{Heatmap, Same, Task, Tracking, finished, tile_corners};
use crate::render::{ColourScale, Field, Layer, View};
use crate::search::Compiling;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A tile must be large to fill a GPU, and small for a processor to finish it soon.
const GPU_SIDE: usize = 512;
const CPU_SIDE: usize = 128;
const BATCH_TIME: Duration = Duration::from_millis(40);
/// A full disk at 2 km. Of a larger frame, the part nearest the view is kept.
const MAX_PIXELS: usize = 32 << 20;

pub struct Filling {
    layer: Layer,
    like: Same<Tracking>,
    side: usize,
    scale: ColourScale,
    /// By their corners.
    tiles: BTreeMap<[usize; 2], Piece>,
    /// How many tiles it is to have.
    goal: usize,
    task: Option<Task<Vec<Heatmap>>>,
    pub is_paused: bool,
}

fn side_for(tracking: &Tracking) -> usize {
    if tracking.run.gpu.as_ref().is_some_and(|gpu| !gpu.adapter.software) {
        GPU_SIDE
    } else {
        CPU_SIDE
    }
}

impl Filling {
    pub fn new(layer: Layer, like: &Arc<Tracking>) -> Self {
        Self {
            layer,
            like: Same(like.clone()),
            side: side_for(like),
            scale: Field::scale_of_peaks(like, layer),
            tiles: BTreeMap::new(),
            goal: 1,
            task: None,
            is_paused: false,
        }
    }

    pub fn pieces(&self) -> (Vec<Piece>, ColourScale) {
        (self.tiles.values().cloned().collect(), self.scale.clone())
    }

    fn count_done(&self) -> usize {
        self.tiles.values().filter(|tile| !tile.is_stale).count()
    }

    /// `None` when no batch is running.
    pub fn share_done(&self) -> Option<f32> {
        self.task.as_ref().map(|_| self.count_done() as f32 / self.goal as f32)
    }

    pub fn is_unfinished(&self) -> bool {
        self.count_done() < self.goal
    }

    pub fn follow(&mut self, session: &mut Session, tracking: &Arc<Tracking>, view: Option<View>) {
        if !Arc::ptr_eq(&self.like.0, tracking) {
            self.adopt(tracking);
        }
        match finished(&mut self.task).map(|outcome| session.checked(outcome)) {
            Some(Some(tiles)) => tiles.into_iter().for_each(|tile| self.keep(tile)),
            Some(None) => self.is_paused = true,
            None => {}
        }
        if self.is_paused || !session.is_up_to_date() {
            self.task = None;
        } else if let Some(view) = view.filter(|_| self.task.is_none()) {
            let corners = self.still_wanted(&view);
            self.task = (!corners.is_empty()).then(|| self.start(session, corners));
        }
    }

    fn adopt(&mut self, tracking: &Arc<Tracking>) {
        let earlier = std::mem::replace(self, Self::new(self.layer, tracking));
        if earlier.like.has_heatmaps_of(tracking) {
            *self = Self {
                like: self.like.clone(),
                scale: self.scale.clone(),
                ..earlier
            };
        } else if earlier.side == self.side {
            self.tiles = earlier.tiles;
            self.tiles.values_mut().for_each(|tile| tile.is_stale = true);
        }
    }

    fn keep(&mut self, tile: Heatmap) {
        let corner = tile.corner;
        self.tiles.insert(
            corner,
            Piece {
                field: Same(Field::of_pixels(tile, self.scale.clone()).into()),
                is_stale: false,
            },
        );
    }

    /// The nearest first. Tiles too far off to be kept are dropped.
    fn still_wanted(&mut self, view: &View) -> Vec<[usize; 2]> {
        let mut corners = tile_corners(self.like.scene.middle().size(), self.side);
        self.goal = corners.len().min(MAX_PIXELS / self.side.pow(2));
        if self.count_done() == corners.len() {
            return Vec::new();
        }
        let ([low, high], side) = (view.visible(), self.side as f64);
        corners.sort_by_cached_key(|corner| {
            let corner = corner.map(|at| at as f64);
            let is_in_sight = (0..2).all(|axis| corner[axis] < high[axis] && low[axis] < corner[axis] + side);
            let [across, down] = [0, 1].map(|axis| corner[axis] + side / 2.0 - view.centre[axis]);
            (!is_in_sight, across.hypot(down) as u64)
        });
        corners.drain(self.goal..).for_each(|far| _ = self.tiles.remove(&far));
        corners.retain(|corner| self.tiles.get(corner).is_none_or(|tile| tile.is_stale));
        corners
    }

    fn start(&self, session: &mut Session, corners: Vec<[usize; 2]>) -> Task<Vec<Heatmap>> {
        let (like, side) = (self.like.clone(), self.side);
        let measure = self.layer.measure().expect("only such layers are filled");
        session
            .live
            .workers
            .on_engine("Matching at every pixel", move |tracker, progress| {
                let started = Instant::now();
                let in_time = corners
                    .into_iter()
                    .enumerate()
                    .take_while(|(n, _)| *n == 0 || started.elapsed() < BATCH_TIME);
                in_time
                    .map(|(_, corner)| {
                        tracker.heatmap_tile(&like, measure, corner, side, Compiling::Later, &progress.part())
                    })
                    .collect()
            })
    }
}
