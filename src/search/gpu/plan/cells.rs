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
/// Rows of moments in the least workgroup memory that any adapter has.
const WINDOW_ROOM: usize = 2048;
const MAX_CHUNK: usize = 16;

/// The register tile of `correlate` for one shape.
#[derive(Clone, Copy)]
struct Tiling {
    /// Values of dy that a lane sums.
    tile: usize,
    /// Rows of the piece that it holds at a time.
    chunk: usize,
}

impl Tiling {
    fn quads(&self) -> usize {
        self.chunk.div_ceil(4)
    }

    fn chunks(&self, shape: &Shape) -> usize {
        shape.size[1].div_ceil(self.chunk)
    }

    fn quads_in(&self, shape: &Shape) -> usize {
        shape.size[0] * self.chunks(shape) * self.quads()
    }

    fn iterations(&self, shape: &Shape) -> usize {
        let per_column = (self.chunk + 1) * (self.tile + 2) + self.quads() + 1;
        self.chunks(shape) * (shape.size[0] * per_column + 2) + self.tile + 2
    }
}

struct CellPlanner<'a> {
    planner: &'a Planner,
    cells: Cells,
    shapes: Vec<(Shape, Tiling)>,
    /// Floats in a row of products.
    product_width: usize,
}

pub(super) fn plan(planner: &Planner) -> Result<Plan> {
    let (workload, limits) = (planner.workload, planner.limits);
    let span = workload.spec.span();
    // Rows that start on a cache line are worth a few idle lanes.
    let product_width = if span.next_multiple_of(32) * 10 <= span * 11 { span.next_multiple_of(32) } else { span };
    let room = limits.binding_bytes.min(limits.scratch_bytes / 3) as usize / (4 * span * product_width);
    let cells = match planner.schedule.mapping {
        Mapping::SharedCells => Cells::cheapest(&workload.spec, &workload.grid, room, ACCESS_COST),
        _ => Cells::whole(&workload.spec),
    };
    let shapes = cells.shapes().into_iter().map(|shape| (shape, tiling(planner, &shape))).collect();
    let this = CellPlanner { planner, cells, shapes, product_width };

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
fn tiling(planner: &Planner, shape: &Shape) -> Tiling {
    let evenly = |total: usize, most: usize| total.div_ceil(total.div_ceil(most));
    let fits = |tiling: &Tiling| tiling.iterations(shape) <= planner.limits.loop_iterations;
    let for_any_size = Tiling { tile: 16, chunk: 4 };
    if planner.schedule.sizes == Sizes::RunTime && fits(&for_any_size) {
        return for_any_size;
    }
    let (span, chunk) = (planner.workload.spec.span(), evenly(shape.size[1], MAX_CHUNK));
    let mut largest_first = (1..=planner.schedule.tile_rows).rev().map(|most| Tiling { tile: evenly(span, most), chunk });
    largest_first.find(fits).unwrap_or(Tiling { tile: 1, chunk })
}

impl CellPlanner<'_> {
    fn lattice_extent(&self, shape: &Shape, reach: usize) -> Extent {
        let origin = shape.origin.map(|start| start as isize - reach as isize);
        Extent { origin, spacing: 1, single: shape.halo.map(|halo| halo + 1) }
    }

    fn plane_extent(&self, shape: &Shape) -> Extent {
        let spec = self.planner.workload.spec;
        let single = shape.halo.map(|halo| halo * spec.step + spec.span());
        Extent { spacing: spec.step, single, ..self.lattice_extent(shape, spec.reach()) }
    }

    /// The cells' lattice and plane are the largest, and set the pitch for all shapes.
    fn lattice(&self, slice: [usize; 2]) -> [usize; 2] {
        self.lattice_extent(&self.shapes[0].0, 0).size(slice)
    }

    fn plane(&self, slice: [usize; 2]) -> [usize; 2] {
        let [width, height] = self.plane_extent(&self.shapes[0].0).size(slice);
        [width.next_multiple_of(32), height]
    }

    fn quads_before(&self, shape: usize, slice: [usize; 2]) -> usize {
        let pieces: usize = self.lattice(slice).iter().product();
        self.shapes[..shape].iter().map(|(shape, tiling)| pieces * tiling.quads_in(shape)).sum()
    }

    fn scratch(&self, slice: [usize; 2]) -> Vec<super::Scratch> {
        let (planner, shapes) = (self.planner, self.shapes.len());
        let pieces = shapes * self.lattice(slice).iter().product::<usize>();
        let pixels: usize = self.plane(slice).iter().product();
        vec![
            planner.buffer("centred", "vec4f", self.quads_before(shapes, slice)),
            planner.buffer("piece_moments", "vec2f", pieces),
            planner.buffer_per_leg("window_means", "f32", shapes * pixels),
            planner.buffer_per_leg("window_squares", "f32", shapes * pixels),
            planner.buffer_per_leg("inverse_norms", "f32", pixels),
            planner.buffer_per_leg("products", "f32", pieces * planner.workload.spec.span() * self.product_width),
            planner.records(slice),
        ]
    }

    fn shader(&self, plan: &Plan, file: Wgsl, constants: &[(&'static str, usize)]) -> Shader {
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
        Shader { files: vec![wgsl!("cells/pieces.wgsl"), file], constants: constants.to_vec(), sizes, ..Shader::default() }
    }

    fn shape_shader(&self, plan: &Plan, number: usize, file: Wgsl, constants: &[(&'static str, usize)]) -> Shader {
        let (shape, tiling) = &self.shapes[number];
        let mut shader = self.shader(plan, file, constants);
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
            extent: self.lattice_extent(shape, 0),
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
        let shape = &self.shapes[number].0;
        let [width, height] = shape.size;
        // Narrower tiles are taller, which keeps the rows that two tiles both need under half.
        let tile_width = (WINDOW_ROOM / (2 * height.next_power_of_two())).min(32);
        let tile_height = (WINDOW_ROOM / tile_width + 1 - height) / 4 * 4;
        let constants = [("LANES", PIXEL_LANES), ("ROOM", WINDOW_ROOM)];
        let mut shader = self.shape_shader(plan, number, wgsl!("cells/windows.wgsl"), &constants);
        shader.sizes.extend([("tile_width", tile_width), ("tile_height", tile_height)]);
        let row_reads = (width * (tile_height + height - 1)) as f64 / tile_height as f64;
        Kernel {
            extent: self.plane_extent(shape),
            cover: Cover::Tiles([tile_width, tile_height]),
            legs: self.planner.workload.legs,
            workgroup_bytes: 8 * WINDOW_ROOM,
            iterations: (WINDOW_ROOM / PIXEL_LANES + 4) * (width + height + 6),
            operations: 4.0 * row_reads + 5.0 * height as f64,
            requested_bytes: 4.0 * row_reads + 8.0,
            ..self.planner.kernel(plan, "windows", shader, &["frame"], &["window_means", "window_squares"])
        }
    }

    fn norms(&self, plan: &Plan) -> Kernel {
        let pieces = self.cells.pieces_across().pow(2);
        let shader = self.shader(plan, wgsl!("cells/norms.wgsl"), &[("LANES", PIXEL_LANES)]);
        Kernel {
            extent: self.plane_extent(&Shape { halo: [0, 0], ..self.shapes[0].0 }),
            legs: self.planner.workload.legs,
            iterations: pieces + 1,
            operations: (6 * pieces + 8) as f64,
            requested_bytes: (8 * pieces + 4) as f64,
            ..self.planner.kernel(plan, "norms", shader, &["window_means", "window_squares"], &["inverse_norms"])
        }
    }

    fn correlate(&self, plan: &Plan, number: usize) -> Kernel {
        let (shape, tiling) = &self.shapes[number];
        let (spec, lanes) = (self.planner.workload.spec, self.planner.schedule.vector_length);
        let tiles = spec.span().div_ceil(tiling.tile);
        let constants = [("LANES", lanes), ("TILE", tiling.tile), ("CHUNK", tiling.chunk), ("QUADS", tiling.quads())];
        let mut shader = self.shape_shader(plan, number, wgsl!("cells/correlate.wgsl"), &constants);
        shader.sizes.push(("tiles", tiles));
        let threads = tiles * self.product_width;
        let loads = shape.size[0] * tiling.chunks(shape) * (tiling.tile + 2 * tiling.chunk - 1);
        Kernel {
            extent: self.lattice_extent(shape, spec.reach()),
            cover: Cover::Flat { shares: threads, per_group: lanes },
            legs: self.planner.workload.legs,
            iterations: tiling.iterations(shape),
            operations: (2 * shape.size[0] * shape.size[1] * spec.offsets()) as f64,
            requested_bytes: (4 * threads * (loads + tiling.tile)) as f64,
            lanes_busy: spec.offsets() as f64 / (threads * tiling.tile) as f64,
            ..self.planner.kernel(plan, "correlate", shader, &["frame", "centred"], &["products"])
        }
    }

    fn peaks(&self, plan: &Plan) -> Kernel {
        let pieces = self.cells.pieces_across().pow(2);
        let room = if self.planner.schedule.sizes == Sizes::Baked { pieces } else { MAX_ACROSS.pow(2) };
        let mut shader = self.shader(plan, wgsl!("cells/scores.wgsl"), &[("MAX_PIECES", room)]);
        let error_scale = error_per_deviation(self.cells.side) * self.planner.workload.spec.target_box as f32;
        shader.sizes.push(("error_scale_billionths", (error_scale * 1e9).ceil() as usize));
        self.planner.peaks(plan, shader, &["piece_moments", "window_means", "inverse_norms", "products"], pieces)
    }
}
