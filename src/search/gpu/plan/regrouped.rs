//! How `shaders/match/cells/regrouped.wgsl` deals a block of pieces to a workgroup, where it can be used at all.

use super::Planner;
use super::tiling::Tiling;
use crate::search::cells::Shape;

/// Multiplications left of every 16.
pub const SHARE_OF_PRODUCTS: f64 = 9.0 / 16.0;
/// Three sweeps' quads.
const ENTRY_BYTES: usize = 48;
/// Larger workgroups leave room for too few to cover each other's staging.
const COMFORTABLE_BYTES: usize = 40 << 10;
const COMFORTABLE_PIECES: usize = 8;

/// How large a block of pieces may grow.
#[derive(Clone, Copy)]
pub enum Room {
    /// As far as is fastest.
    Comfortable,
    /// Until it fills the lanes or the adapter's workgroup memory.
    All,
}

#[derive(Clone, Copy)]
pub struct Regrouping {
    pub tiling: Tiling,
    /// Those that the block leaves over only help to stage it.
    pub lanes: usize,
    /// Pieces across and down.
    pub block: [usize; 2],
    /// Lanes along one piece's dx, and in all for it.
    pub lanes_across: usize,
    pub piece_lanes: usize,
    /// Staged entries of the frame, across and down, that one piece reads, and that the block does.
    pub piece_reach: [usize; 2],
    pub block_reach: [usize; 2],
    pub piece_entries: usize,
}

/// As measured on an H200. Lanes that do not come in eights collide in workgroup memory, which only a long sweep makes
/// up for, and the longest sweeps stage too much.
fn pays(width: usize, span: usize) -> bool {
    match width {
        8 | 12 => span.div_ceil(4).is_multiple_of(8),
        16 | 20 | 24 => span > 24,
        _ => false,
    }
}

impl Regrouping {
    /// `None` where it would not pay, or its staging does not fit.
    pub(super) fn of(planner: &Planner, shape: &Shape, quads: usize, room: Room) -> Option<Self> {
        let (spec, schedule, limits) = (planner.workload.spec, planner.schedule, planner.limits);
        if !pays(shape.size[0], spec.span()) {
            return None;
        }
        // Four sets of sums are live at once, so each is half as tall.
        let tiling = Tiling::of(shape, quads, schedule.tile_rows.div_ceil(8));
        let (lanes_across, tiles, fours) = (spec.span().div_ceil(4), quads.div_ceil(tiling.tile), shape.size[0] / 4);
        let rows = (tiles - 1) * tiling.tile + (tiling.chunks(shape) - 1) * tiling.quads() + tiling.searched_quads();
        let (piece_lanes, piece_reach) = (lanes_across * tiles, [lanes_across + fours - 1, rows]);
        let for_block = |block: [usize; 2]| Self {
            tiling,
            lanes: planner.vector_length,
            block,
            lanes_across,
            piece_lanes,
            piece_reach,
            block_reach: [0, 1].map(|axis| (block[axis] - 1) * spec.step / 4 + piece_reach[axis]),
            piece_entries: block[0] * block[1] * tiling.quads_in(shape) / 4,
        };
        let filling = planner.vector_length / piece_lanes;
        let (most, most_bytes) = match room {
            Room::Comfortable => (
                filling.min(COMFORTABLE_PIECES),
                limits.workgroup_bytes.min(COMFORTABLE_BYTES),
            ),
            Room::All => (filling, limits.workgroup_bytes),
        };
        let blocks = (1..=most).flat_map(|across| (1..=most / across).map(move |down| [across, down]));
        let fits =
            |this: &Self| this.workgroup_bytes() <= most_bytes && this.iterations(shape) <= limits.loop_iterations;
        blocks
            .map(for_block)
            .filter(fits)
            .min_by(|a, b| a.staging().total_cmp(&b.staging()))
    }

    pub fn pieces(&self) -> usize {
        self.block[0] * self.block[1]
    }

    pub fn working_lanes(&self) -> usize {
        self.pieces() * self.piece_lanes
    }

    pub fn frame_entries(&self) -> usize {
        self.block_reach[0] * self.block_reach[1]
    }

    /// Entries staged for each piece in a round.
    pub fn staging(&self) -> f64 {
        (self.frame_entries() + self.piece_entries) as f64 / self.pieces() as f64
    }

    pub fn workgroup_bytes(&self) -> usize {
        ENTRY_BYTES * (self.frame_entries() + self.piece_entries)
    }

    pub fn iterations(&self, shape: &Shape) -> usize {
        let staging = 5 * (self.frame_entries().div_ceil(self.lanes) + self.piece_entries.div_ceil(self.lanes) + 1);
        let sweep = self.tiling.iterations(shape.size[0] / 4, shape) + 2 * (self.tiling.tile + 1);
        3 * (staging + 3 * sweep + 2)
    }
}
