//! Plans the shared-cell and register-tile mappings: centre, windows, norms, correlate, peaks.

use super::regrouped::{Regrouping, Room, SHARE_OF_PRODUCTS};
use super::tiling::Tiling;
use super::{Cover, Extent, Kernel, Method, Plan, Planner, Store, WARP, padded_span};
use crate::base::error::Result;
use crate::gpu::{Shader, Wgsl, wgsl};
use crate::search::cells::{Cells, MAX_ACROSS, Shape};
use crate::search::gpu::schedule::{Mapping, Sizes};
use crate::search::rounding::error_per_deviation;

/// One lane for each column of the widest piece.
const CENTRE_LANES: usize = 128;
const PIXEL_LANES: usize = 256;
/// Quads of moments in the least workgroup memory that any adapter has.
const WINDOW_ROOM: usize = 512;
const MAX_WINDOW_TILE_WIDTH: usize = 32;
const NORM_TILE_WIDTH: usize = 64;

struct CellPlanner<'a> {
    planner: &'a Planner,
    cells: Cells,
    shapes: Vec<(Shape, Tiling)>,
    /// For each shape, if it can be regrouped.
    regroupings: Vec<Option<Regrouping>>,
    can_regroup: bool,
    /// Whether every piece's offsets start at the same place within a quad, so that nothing has to be shifted.
    is_aligned: bool,
    /// That place: rows of products before the first offset.
    lead: usize,
    /// Quads down a piece's products, and along them.
    quads: usize,
    product_width: usize,
}

/// Regrouped kernels are fastest with just the lanes that a small block of pieces fills.
pub(super) fn best_vector_length(planner: &Planner) -> usize {
    let regroupings = CellPlanner::new(planner, Room::Comfortable).regroupings;
    let filled = regroupings.iter().flatten().map(Regrouping::working_lanes).max();
    filled.map_or(planner.vector_length, |lanes| lanes.next_multiple_of(WARP))
}

pub(super) fn plan(planner: &Planner) -> Result<Plan> {
    let this = CellPlanner::new(planner, Room::All);
    let mut plan = planner.sliced([1, 1], |slice| this.scratch(slice))?;
    let each_shape = 0..this.shapes.len();
    let mut kernels: Vec<_> = each_shape.clone().map(|shape| this.centre(&plan, shape)).collect();
    kernels.extend(each_shape.clone().map(|shape| this.windows(&plan, shape)));
    kernels.push(this.norms(&plan));
    kernels.extend(each_shape.map(|shape| match &this.regroupings[shape] {
        Some(regrouping) => this.regrouped(&plan, shape, regrouping),
        None => this.correlate(&plan, shape),
    }));
    kernels.push(this.peaks(&plan));
    plan.kernels = kernels;
    plan.method = Method::Cells {
        cells: this.cells,
        is_regrouped: this.regroupings.iter().any(Option::is_some),
        can_regroup: this.can_regroup,
        tile: this.regroupings[0].map_or([1, 4 * this.shapes[0].1.tile], |regrouping| {
            [4, 4 * regrouping.tiling.tile]
        }),
    };
    Ok(plan)
}

/// The largest tile that the schedule and the adapter's loop cap allow.
fn tiling(planner: &Planner, shape: &Shape, quads: usize) -> Tiling {
    let fits = |tiling: &Tiling| tiling.iterations(shape.size[0], shape) <= planner.limits.loop_iterations;
    let for_any_size = Tiling { tile: 4, chunk: 4 };
    if planner.schedule.sizes == Sizes::RunTime && fits(&for_any_size) {
        return for_any_size;
    }
    let mut largest_first = (1..=planner.schedule.tile_rows.div_ceil(4))
        .rev()
        .map(|most| Tiling::of(shape, quads, most));
    largest_first.find(fits).unwrap_or(Tiling::of(shape, quads, 1))
}

impl<'a> CellPlanner<'a> {
    fn new(planner: &'a Planner, staging_room: Room) -> Self {
        let (workload, limits) = (planner.workload, planner.limits);
        let span = workload.spec.span();
        let is_aligned = workload.spec.step.is_multiple_of(4) && planner.schedule.sizes == Sizes::Baked;
        let lead = if is_aligned {
            workload.grid.origin[1].wrapping_sub(workload.spec.reach()) % 4
        } else {
            0
        };
        let quads = (lead + span).div_ceil(4);
        let room =
            limits.binding_bytes.min(limits.scratch_bytes / 3) as usize / (16 * quads * span.next_multiple_of(8));
        let cells = match planner.schedule.mapping {
            Mapping::SharedCells => Cells::cheapest(&workload.spec, &workload.grid, room),
            _ => Cells::whole(&workload.spec),
        };
        let shapes = cells
            .shapes()
            .into_iter()
            .map(|shape| (shape, tiling(planner, &shape, quads)))
            .collect();
        let regrouping = |shape| is_aligned.then(|| Regrouping::of(planner, shape, quads, staging_room))?;
        let mut regroupings: Vec<_> = cells.shapes().iter().map(regrouping).collect();
        let can_regroup = regroupings.iter().any(Option::is_some);
        if !planner.schedule.regroup {
            regroupings.fill(None);
        }
        let is_regrouped = can_regroup && planner.schedule.regroup;
        Self {
            planner,
            cells,
            shapes,
            regroupings,
            can_regroup,
            is_aligned,
            lead,
            quads,
            product_width: padded_span(span).next_multiple_of(if is_regrouped { 8 } else { 1 }),
        }
    }

    fn lattice_extent(&self, shape: &Shape) -> Extent {
        Extent {
            origin: shape.origin.map(|start| start as isize),
            single: shape.halo.map(|halo| halo + 1),
            ..Extent::TARGETS
        }
    }

    /// The same items at their first offset in the searched frame.
    fn searched(&self, extent: Extent) -> Extent {
        let reach = self.planner.workload.spec.reach() as isize;
        Extent {
            origin: extent.origin.map(|start| start - reach),
            is_searched: true,
            ..extent
        }
    }

    /// The positions of the windows under so many pieces across. Planes start on a whole quad, up to 3 rows early.
    fn plane_extent(&self, pieces: usize) -> Extent {
        let spec = self.planner.workload.spec;
        let side = (pieces - 1) * self.cells.side + spec.span();
        self.searched(Extent {
            spacing: [spec.step; 2],
            single: [side, side + 3],
            ..Extent::TARGETS
        })
    }

    /// The cells' lattice is the largest, and sets the pitch for all shapes.
    fn lattice(&self, slice: [usize; 2]) -> [usize; 2] {
        self.lattice_extent(&self.shapes[0].0).size(slice)
    }

    /// In quads, with room for reads that run on into the next.
    fn plane(&self, slice: [usize; 2]) -> [usize; 2] {
        let [width, height] = self.plane_extent(self.cells.pieces_across()).size(slice);
        [width.next_multiple_of(8), height.div_ceil(4) + 3]
    }

    fn quads_before(&self, shape: usize, slice: [usize; 2]) -> usize {
        let pieces: usize = self.lattice(slice).iter().product();
        self.shapes[..shape]
            .iter()
            .map(|(shape, tiling)| pieces * tiling.quads_in(shape))
            .sum()
    }

    fn scratch(&self, slice: [usize; 2]) -> Vec<super::Scratch> {
        let (planner, shapes) = (self.planner, self.shapes.len());
        let pieces = shapes * self.lattice(slice).iter().product::<usize>();
        let in_plane: usize = self.plane(slice).iter().product();
        vec![
            planner.buffer(Store::Centred, self.quads_before(shapes, slice)),
            planner.buffer(Store::PieceMoments, pieces),
            planner.buffer_per_leg(Store::WindowMeans, shapes * in_plane),
            planner.buffer_per_leg(Store::WindowSquares, shapes * in_plane),
            planner.buffer_per_leg(Store::InverseNorms, in_plane),
            planner.buffer_per_leg(Store::Products, pieces * self.quads * self.product_width),
            planner.records(slice),
        ]
    }

    fn shader(&self, plan: &Plan, files: &[Wgsl], constants: &[(&'static str, usize)]) -> Shader {
        let (lattice, plane) = (self.lattice(plan.slice), self.plane(plan.slice));
        let sizes = vec![
            ("cell", self.cells.side),
            ("across", self.cells.across),
            ("rest", self.cells.rest),
            ("pitch", self.cells.pitch),
            ("lattice_columns", lattice[0]),
            ("lattice_rows", lattice[1]),
            ("plane_width", plane[0]),
            ("plane_height", plane[1]),
            ("product_width", self.product_width),
            ("quads", self.quads),
        ];
        let files = [&[wgsl!("match/cells/pieces.wgsl")], files].concat();
        Shader {
            files,
            constants: constants.to_vec(),
            sizes,
            switches: vec![
                ("ALIGNED", self.is_aligned),
                ("REGROUPED", self.regroupings.iter().any(Option::is_some)),
            ],
            ..Shader::default()
        }
    }

    fn shape_shader(&self, plan: &Plan, number: usize, files: &[Wgsl], constants: &[(&'static str, usize)]) -> Shader {
        let (shape, tiling) = &self.shapes[number];
        let mut shader = self.shader(plan, files, constants);
        shader.sizes.extend([
            ("shape", number),
            ("piece_width", shape.size[0]),
            ("piece_height", shape.size[1]),
            ("chunks", tiling.chunks(shape)),
            ("first_quad", self.quads_before(number, plan.slice)),
        ]);
        shader
    }

    fn centre(&self, plan: &Plan, number: usize) -> Kernel {
        let (shape, tiling) = &self.shapes[number];
        let ([width, height], lanes) = (shape.size, CENTRE_LANES);
        let constants = [("LANES", lanes), ("CHUNK", tiling.chunk), ("QUADS", tiling.quads())];
        let shader = self.shape_shader(plan, number, &[wgsl!("match/cells/centre.wgsl")], &constants);
        Kernel {
            extent: self.lattice_extent(shape),
            cover: Cover::items_per_group(lanes / width),
            workgroup_bytes: 12 * lanes,
            iterations: 2 * (width + height + 2),
            operations: (6 * width * height) as f64,
            requested_bytes: (12 * width * height) as f64,
            lanes_busy: (lanes / width * width) as f64 / lanes as f64,
            ..self.planner.kernel(
                "centre",
                shader,
                &[Store::Middle],
                &[Store::Centred, Store::PieceMoments],
            )
        }
    }

    fn windows(&self, plan: &Plan, number: usize) -> Kernel {
        let [width, height] = self.shapes[number].0.size;
        // Narrower tiles are taller, which keeps the rows that two tiles both need to half at most.
        let halo = height.div_ceil(4);
        let tile_width = (WINDOW_ROOM / (2 * halo.next_power_of_two())).min(MAX_WINDOW_TILE_WIDTH);
        let tile_quads = WINDOW_ROOM / tile_width - halo;
        let constants = [("LANES", PIXEL_LANES), ("ROOM", WINDOW_ROOM)];
        let files = [wgsl!("match/row_moments.wgsl"), wgsl!("match/cells/windows.wgsl")];
        let mut shader = self.shape_shader(plan, number, &files, &constants);
        shader
            .sizes
            .extend([("tile_width", tile_width), ("tile_quads", tile_quads)]);
        let row_reads = (width * (tile_quads + halo)) as f64 / tile_quads as f64;
        Kernel {
            extent: self.plane_extent(self.cells.pieces_across()),
            cover: Cover::tiles([tile_width, 4 * tile_quads]),
            legs: self.planner.workload.legs,
            workgroup_bytes: 32 * WINDOW_ROOM,
            iterations: (WINDOW_ROOM / PIXEL_LANES + 1) * (width + 2 * height + 12),
            operations: 4.0 * row_reads + 5.0 * height as f64,
            requested_bytes: 4.0 * row_reads + 8.0,
            ..self.planner.kernel(
                "windows",
                shader,
                &[Store::Frame],
                &[Store::WindowMeans, Store::WindowSquares],
            )
        }
    }

    fn norms(&self, plan: &Plan) -> Kernel {
        let pieces = self.cells.pieces_across().pow(2);
        let files = [wgsl!("match/cells/means.wgsl"), wgsl!("match/cells/norms.wgsl")];
        let shader = self.shader(plan, &files, &[("LANES", PIXEL_LANES), ("TILE_WIDTH", NORM_TILE_WIDTH)]);
        Kernel {
            extent: self.plane_extent(1),
            cover: Cover::tiles([NORM_TILE_WIDTH, 4 * PIXEL_LANES / NORM_TILE_WIDTH]),
            legs: self.planner.workload.legs,
            iterations: pieces + 6,
            operations: (6 * pieces + 8) as f64,
            requested_bytes: (8 * pieces + 4) as f64,
            ..self.planner.kernel(
                "norms",
                shader,
                &[Store::WindowMeans, Store::WindowSquares],
                &[Store::InverseNorms],
            )
        }
    }

    fn correlate(&self, plan: &Plan, number: usize) -> Kernel {
        let (shape, tiling) = &self.shapes[number];
        let (spec, lanes) = (self.planner.workload.spec, self.planner.vector_length);
        let (tiles, lanes_across) = (self.quads.div_ceil(tiling.tile), padded_span(spec.span()));
        let files = [wgsl!("match/cells/tile.wgsl"), wgsl!("match/cells/correlate.wgsl")];
        let mut shader = self.shape_shader(plan, number, &files, &tiling.constants());
        shader.constants.push(("LANES", lanes));
        shader.sizes.extend([("tiles", tiles), ("lanes_across", lanes_across)]);
        let threads = tiles * lanes_across;
        let loads = shape.size[0] * tiling.chunks(shape) * (tiling.searched_quads() + tiling.quads());
        Kernel {
            extent: self.searched(self.lattice_extent(shape)),
            cover: Cover::shares(threads, lanes),
            legs: self.planner.workload.legs,
            iterations: tiling.iterations(shape.size[0], shape),
            operations: (2 * shape.size[0] * shape.size[1] * spec.offsets()) as f64,
            requested_bytes: (16 * threads * (loads + tiling.tile)) as f64,
            lanes_busy: spec.offsets() as f64 / (4 * threads * tiling.tile) as f64,
            ..self
                .planner
                .kernel("correlate", shader, &[Store::Frame, Store::Centred], &[Store::Products])
        }
    }

    fn regrouped(&self, plan: &Plan, number: usize, regrouping: &Regrouping) -> Kernel {
        let (shape, offsets) = (&self.shapes[number].0, self.planner.workload.spec.offsets());
        let Regrouping {
            tiling,
            block,
            lanes_across,
            piece_lanes,
            piece_reach,
            ..
        } = *regrouping;
        let files = [wgsl!("match/cells/tile.wgsl"), wgsl!("match/cells/regrouped.wgsl")];
        let mut shader = self.shape_shader(plan, number, &files, &tiling.constants());
        shader.constants.extend([
            ("LANES", regrouping.lanes),
            ("FRAME_ENTRIES", regrouping.frame_entries()),
            ("FRAME_PITCH", regrouping.block_reach[0]),
            ("PIECE_ENTRIES", regrouping.piece_entries),
        ]);
        shader
            .sizes
            .extend([("tiles", piece_lanes / lanes_across), ("lanes_across", lanes_across)]);
        shader
            .sizes
            .extend([("block_columns", block[0]), ("block_rows", block[1])]);
        shader
            .sizes
            .extend([("reach_fours", piece_reach[0]), ("reach_quads", piece_reach[1])]);
        Kernel {
            extent: self.searched(self.lattice_extent(shape)),
            cover: Cover::tiles(block),
            legs: self.planner.workload.legs,
            workgroup_bytes: regrouping.workgroup_bytes(),
            iterations: regrouping.iterations(shape),
            operations: (2 * shape.size[0] * shape.size[1] * offsets) as f64 * SHARE_OF_PRODUCTS,
            requested_bytes: 16.0 * (15.0 * regrouping.staging() + (self.quads * self.product_width) as f64),
            lanes_busy: (regrouping.pieces() * offsets) as f64 / (16 * regrouping.lanes * tiling.tile) as f64,
            ..self
                .planner
                .kernel("correlate", shader, &[Store::Frame, Store::Centred], &[Store::Products])
        }
    }

    fn peaks(&self, plan: &Plan) -> Kernel {
        let pieces = self.cells.pieces_across().pow(2);
        let room = if self.planner.schedule.sizes == Sizes::Baked {
            pieces
        } else {
            MAX_ACROSS.pow(2)
        };
        let mut shader = self.shader(
            plan,
            &[wgsl!("match/cells/means.wgsl"), wgsl!("match/cells/scores.wgsl")],
            &[("MAX_PIECES", room)],
        );
        let error_scale = error_per_deviation(self.cells.side) * self.planner.workload.spec.target_box as f32;
        shader
            .sizes
            .push(("error_scale_billionths", (error_scale * 1e9).ceil() as usize));
        let reads = [
            Store::PieceMoments,
            Store::WindowMeans,
            Store::InverseNorms,
            Store::Products,
        ];
        Kernel {
            extent: self.searched(Extent::TARGETS),
            ..self.planner.peaks(shader, &reads, pieces, self.lead)
        }
    }
}
