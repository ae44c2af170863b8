//! Plans the shared-cell and register-tile mappings: centre, windows, norms, correlate, peaks.

use super::{Cover, Extent, Kernel, Plan, Planner};
use crate::error::Result;
use crate::search::cells::{Cells, MAX_ACROSS, Shape};
use crate::search::conditioning::error_per_deviation;
use crate::search::gpu::schedule::{Mapping, Sizes};
use crate::search::gpu::shader::{Shader, Wgsl, wgsl};

/// A product goes through device memory, which takes about as long as this many multiply-adds.
const ACCESS_COST: f64 = 24.0;
/// One lane for each column of the widest piece.
const CENTRE_LANES: usize = 128;
const PIXEL_LANES: usize = 256;
/// Quads of moments in the least workgroup memory that any adapter has.
const WINDOW_ROOM: usize = 512;
const NORM_TILE_WIDTH: usize = 64;
const MAX_CHUNK: usize = 16;

/// The register tile of `correlate` for one shape.
#[derive(Clone, Copy)]
struct Tiling {
    /// Quads of dy that a lane sums.
    tile: usize,
    /// Rows of the piece that it holds at a time: all of them, or whole quads.
    chunk: usize,
}

impl Tiling {
    fn quads(&self) -> usize {
        self.chunk.div_ceil(4)
    }

    fn searched_quads(&self) -> usize {
        self.tile + (self.chunk - 1).div_ceil(4)
    }

    fn chunks(&self, shape: &Shape) -> usize {
        shape.size[1].div_ceil(self.chunk)
    }

    fn quads_in(&self, shape: &Shape) -> usize {
        shape.size[0] * self.chunks(shape) * self.quads()
    }

    fn iterations(&self, shape: &Shape) -> usize {
        let per_column = self.chunk * (self.tile + 1) + self.quads() + self.searched_quads() + 4;
        self.chunks(shape) * (shape.size[0] * per_column + 2) + self.tile + 2
    }
}

struct CellPlanner<'a> {
    planner: &'a Planner,
    cells: Cells,
    shapes: Vec<(Shape, Tiling)>,
    /// Whether every piece's offsets start at the same place within a quad, so that nothing has to be shifted.
    is_aligned: bool,
    /// That place: rows of products before the first offset.
    lead: usize,
    /// Quads down a piece's products, and along them.
    quads: usize,
    product_width: usize,
}

pub(super) fn plan(planner: &Planner) -> Result<Plan> {
    let (workload, limits) = (planner.workload, planner.limits);
    let span = workload.spec.span();
    // Rows that start on a cache line are worth a few idle lanes.
    let product_width = if span.next_multiple_of(32) * 10 <= span * 11 { span.next_multiple_of(32) } else { span };
    let is_aligned = workload.spec.step.is_multiple_of(4) && planner.schedule.sizes == Sizes::Baked;
    let lead = if is_aligned { workload.grid.origin[1].wrapping_sub(workload.spec.reach()) % 4 } else { 0 };
    let quads = (lead + span).div_ceil(4);
    let room = limits.binding_bytes.min(limits.scratch_bytes / 3) as usize / (16 * quads * product_width);
    let cells = match planner.schedule.mapping {
        Mapping::SharedCells => Cells::cheapest(&workload.spec, &workload.grid, room, ACCESS_COST),
        _ => Cells::whole(&workload.spec),
    };
    let shapes = cells.shapes().into_iter().map(|shape| (shape, tiling(planner, &shape, quads))).collect();
    let this = CellPlanner { planner, cells, shapes, is_aligned, lead, quads, product_width };

    let mut plan = planner.sliced(|slice| this.scratch(slice))?;
    let each_shape = 0..this.shapes.len();
    let mut kernels: Vec<_> = each_shape.clone().map(|shape| this.centre(&plan, shape)).collect();
    kernels.extend(each_shape.clone().map(|shape| this.windows(&plan, shape)));
    kernels.push(this.norms(&plan));
    kernels.extend(each_shape.map(|shape| this.correlate(&plan, shape)));
    kernels.push(this.peaks(&plan));
    (plan.kernels, plan.cells) = (kernels, Some(cells));
    Ok(plan)
}

/// The largest tile that the schedule and the adapter's loop cap allow.
fn tiling(planner: &Planner, shape: &Shape, quads: usize) -> Tiling {
    let evenly = |total: usize, most: usize| total.div_ceil(total.div_ceil(most));
    let fits = |tiling: &Tiling| tiling.iterations(shape) <= planner.limits.loop_iterations;
    let for_any_size = Tiling { tile: 4, chunk: 4 };
    if planner.schedule.sizes == Sizes::RunTime && fits(&for_any_size) {
        return for_any_size;
    }
    let height = shape.size[1];
    let chunk = if height <= MAX_CHUNK { height } else { 4 * evenly(height.div_ceil(4), MAX_CHUNK / 4) };
    let mut largest_first =
        (1..=planner.schedule.tile_rows.div_ceil(4)).rev().map(|most| Tiling { tile: evenly(quads, most), chunk });
    largest_first.find(fits).unwrap_or(Tiling { tile: 1, chunk })
}

impl CellPlanner<'_> {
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
        Extent { origin: extent.origin.map(|start| start - reach), is_searched: true, ..extent }
    }

    /// The positions of the windows under so many pieces across. Planes start on a whole quad, up to 3 rows early.
    fn plane_extent(&self, pieces: usize) -> Extent {
        let spec = self.planner.workload.spec;
        let side = (pieces - 1) * self.cells.side + spec.span();
        self.searched(Extent { spacing: spec.step, single: [side, side + 3], ..Extent::TARGETS })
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
        self.shapes[..shape].iter().map(|(shape, tiling)| pieces * tiling.quads_in(shape)).sum()
    }

    fn scratch(&self, slice: [usize; 2]) -> Vec<super::Scratch> {
        let (planner, shapes) = (self.planner, self.shapes.len());
        let pieces = shapes * self.lattice(slice).iter().product::<usize>();
        let in_plane: usize = self.plane(slice).iter().product();
        vec![
            planner.buffer("centred", "vec4f", self.quads_before(shapes, slice)),
            planner.buffer("piece_moments", "vec2f", pieces),
            planner.buffer_per_leg("window_means", "vec4f", shapes * in_plane),
            planner.buffer_per_leg("window_squares", "vec4f", shapes * in_plane),
            planner.buffer_per_leg("inverse_norms", "vec4f", in_plane),
            planner.buffer_per_leg("products", "vec4f", pieces * self.quads * self.product_width),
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
        ];
        let files = [&[wgsl!("cells/pieces.wgsl")], files].concat();
        Shader {
            files,
            constants: constants.to_vec(),
            sizes,
            switches: vec![("ALIGNED", self.is_aligned)],
            ..Shader::default()
        }
    }

    fn shape_shader(&self, plan: &Plan, number: usize, file: Wgsl, constants: &[(&'static str, usize)]) -> Shader {
        let (shape, tiling) = &self.shapes[number];
        let mut shader = self.shader(plan, &[file], constants);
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
        let shader = self.shape_shader(plan, number, wgsl!("cells/centre.wgsl"), &constants);
        Kernel {
            extent: self.lattice_extent(shape),
            cover: Cover::items_per_group(lanes / width),
            workgroup_bytes: 8 * lanes,
            iterations: 2 * (width + height + 2),
            operations: (6 * width * height) as f64,
            requested_bytes: (12 * width * height) as f64,
            lanes_busy: (lanes / width * width) as f64 / lanes as f64,
            ..self.planner.kernel(plan, "centre", shader, &["middle"], &["centred", "piece_moments"])
        }
    }

    fn windows(&self, plan: &Plan, number: usize) -> Kernel {
        let [width, height] = self.shapes[number].0.size;
        // Narrower tiles are taller, which keeps the rows that two tiles both need to half at most.
        let halo = height.div_ceil(4);
        let tile_width = (WINDOW_ROOM / (2 * halo.next_power_of_two())).min(32);
        let tile_quads = WINDOW_ROOM / tile_width - halo;
        let constants = [("LANES", PIXEL_LANES), ("ROOM", WINDOW_ROOM)];
        let mut shader = self.shape_shader(plan, number, wgsl!("cells/windows.wgsl"), &constants);
        shader.sizes.extend([("tile_width", tile_width), ("tile_quads", tile_quads)]);
        let row_reads = (width * (tile_quads + halo)) as f64 / tile_quads as f64;
        Kernel {
            extent: self.plane_extent(self.cells.pieces_across()),
            cover: Cover::Tiles([tile_width, 4 * tile_quads]),
            legs: self.planner.workload.legs,
            workgroup_bytes: 32 * WINDOW_ROOM,
            iterations: (WINDOW_ROOM / PIXEL_LANES + 1) * (width + 2 * height + 12),
            operations: 4.0 * row_reads + 5.0 * height as f64,
            requested_bytes: 4.0 * row_reads + 8.0,
            ..self.planner.kernel(plan, "windows", shader, &["frame"], &["window_means", "window_squares"])
        }
    }

    fn norms(&self, plan: &Plan) -> Kernel {
        let pieces = self.cells.pieces_across().pow(2);
        let files = [wgsl!("cells/means.wgsl"), wgsl!("cells/norms.wgsl")];
        let shader = self.shader(plan, &files, &[("LANES", PIXEL_LANES), ("TILE_WIDTH", NORM_TILE_WIDTH)]);
        Kernel {
            extent: self.plane_extent(1),
            cover: Cover::Tiles([NORM_TILE_WIDTH, 4 * PIXEL_LANES / NORM_TILE_WIDTH]),
            legs: self.planner.workload.legs,
            iterations: pieces + 6,
            operations: (6 * pieces + 8) as f64,
            requested_bytes: (8 * pieces + 4) as f64,
            ..self.planner.kernel(plan, "norms", shader, &["window_means", "window_squares"], &["inverse_norms"])
        }
    }

    fn correlate(&self, plan: &Plan, number: usize) -> Kernel {
        let (shape, tiling) = &self.shapes[number];
        let (spec, lanes) = (self.planner.workload.spec, self.planner.schedule.vector_length);
        let tiles = self.quads.div_ceil(tiling.tile);
        let constants = [
            ("LANES", lanes),
            ("TILE", tiling.tile),
            ("CHUNK", tiling.chunk),
            ("QUADS", tiling.quads()),
            ("SEARCHED_QUADS", tiling.searched_quads()),
        ];
        let mut shader = self.shape_shader(plan, number, wgsl!("cells/correlate.wgsl"), &constants);
        shader.sizes.extend([("tiles", tiles), ("quads", self.quads)]);
        let threads = tiles * self.product_width;
        let loads = shape.size[0] * tiling.chunks(shape) * (tiling.searched_quads() + tiling.quads());
        Kernel {
            extent: self.searched(self.lattice_extent(shape)),
            cover: Cover::Flat { shares: threads, per_group: lanes },
            legs: self.planner.workload.legs,
            iterations: tiling.iterations(shape),
            operations: (2 * shape.size[0] * shape.size[1] * spec.offsets()) as f64,
            requested_bytes: (16 * threads * (loads + tiling.tile)) as f64,
            lanes_busy: spec.offsets() as f64 / (4 * threads * tiling.tile) as f64,
            ..self.planner.kernel(plan, "correlate", shader, &["frame", "centred"], &["products"])
        }
    }

    fn peaks(&self, plan: &Plan) -> Kernel {
        let pieces = self.cells.pieces_across().pow(2);
        let room = if self.planner.schedule.sizes == Sizes::Baked { pieces } else { MAX_ACROSS.pow(2) };
        let mut shader =
            self.shader(plan, &[wgsl!("cells/means.wgsl"), wgsl!("cells/scores.wgsl")], &[("MAX_PIECES", room)]);
        let error_scale = error_per_deviation(self.cells.side) * self.planner.workload.spec.target_box as f32;
        shader.sizes.push(("error_scale_billionths", (error_scale * 1e9).ceil() as usize));
        let reads = ["piece_moments", "window_means", "inverse_norms", "products"];
        Kernel { extent: self.searched(Extent::TARGETS), ..self.planner.peaks(plan, shader, &reads, pieces, self.lead) }
    }
}
