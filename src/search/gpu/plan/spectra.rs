//! Plans the search by transforms along rows: moments, spectra, norms, correlate, peaks.
//!
//! Rows are correlated as products of their spectra, which are summed down the box directly. So a score costs a few
//! times the box's side, and not its area, whatever the step.

use super::lines::{Lines, MAGNITUDE_BYTES};
use super::{Cover, Extent, Kernel, Method, Plan, Planner, Scratch, Store, padded_span};
use crate::base::error::{Error, Result};
use crate::gpu::{Shader, Wgsl, wgsl};
use crate::image::conditioning::MISSING;
use crate::search::rounding::{TRANSFORM_PIXEL_ERROR, TRANSFORM_SUM_ERROR};

/// One lane for each column of the widest target.
const MOMENT_LANES: usize = 128;
const TRANSFORM_LANES: usize = 64;
const NORM_LANES: usize = 256;
/// Boxes whose norms are found together: quads of them down, and so many along. An odd number keeps neighbouring
/// lanes in different banks.
const MAX_RUN_QUADS: usize = 3;
const MAX_RUN_COLUMNS: usize = 7;
/// Of each lane's means and squares, for a quad.
const NORM_QUAD_BYTES: usize = 32;

struct SpectraPlanner<'a> {
    planner: &'a Planner,
    lines: Lines,
    /// Tiles that a workgroup of `correlate` takes.
    shares: usize,
    run_quads: usize,
    run_columns: usize,
    /// Quads down a target's products, and along them.
    quads: usize,
    product_width: usize,
}

pub(super) fn plan(planner: &Planner) -> Result<Plan> {
    let (spec, lines) = (planner.workload.spec, Lines::of(planner));
    let shares = lines.shares(planner, planner.vector_length);
    if shares == 0 {
        return Err(Error::Refused(format!(
            "transforms of this search box need {} lanes, one for each frequency; raise the vector length",
            lines.points()
        )));
    }
    let norm_room = planner.limits.workgroup_bytes / (NORM_QUAD_BYTES * NORM_LANES);
    let this = SpectraPlanner {
        planner,
        lines,
        shares,
        run_quads: MAX_RUN_QUADS.min(norm_room).min(spec.target_box / 4),
        run_columns: MAX_RUN_COLUMNS.min(spec.target_box),
        quads: spec.span().div_ceil(4),
        product_width: padded_span(spec.span()).next_multiple_of(2),
    };
    let grain = [this.run_columns, 4 * this.run_quads].map(|pixels| targets_to_whole_runs(pixels, spec.step));
    let mut plan = planner.sliced(grain, |slice| this.scratch(slice))?;
    plan.kernels = vec![
        this.moments(&plan),
        this.wanted(&plan),
        this.strips(&plan),
        this.norms(&plan),
        this.correlate(&plan),
        this.peaks(&plan),
    ];
    plan.method = Method::Spectra {
        length: 2 * lines.points(),
        tile_rows: 4 * lines.tile,
    };
    Ok(plan)
}

fn targets_to_whole_runs(run_pixels: usize, step: usize) -> usize {
    let is_whole = |targets: &usize| (targets * step).is_multiple_of(run_pixels);
    (1..run_pixels).find(is_whole).unwrap_or(run_pixels)
}

impl SpectraPlanner<'_> {
    /// So many items for each target, from its first offset in the searched frame.
    fn searched(&self, spacing: [usize; 2], single: [usize; 2]) -> Extent {
        Extent {
            origin: [-(self.planner.workload.spec.reach() as isize); 2],
            spacing,
            single,
            is_searched: true,
        }
    }

    /// Strips and planes start on a whole quad, up to 3 rows early.
    fn strips_extent(&self) -> Extent {
        let step = self.planner.workload.spec.step;
        self.searched([1, step], [1, self.lines.searched_rows() + 3])
    }

    fn plane_extent(&self) -> Extent {
        let spec = self.planner.workload.spec;
        self.searched([spec.step; 2], [spec.span(), spec.span() + 3])
    }

    fn strip_quads(&self, slice: [usize; 2]) -> usize {
        self.strips_extent().size(slice)[1].div_ceil(4)
    }

    fn box_quads(&self) -> usize {
        self.lines.target_rows.div_ceil(4)
    }

    /// In quads, with room for a last run and for reads that run on into the next.
    fn plane(&self, slice: [usize; 2]) -> [usize; 2] {
        let [width, height] = self.plane_extent().size(slice);
        [width.next_multiple_of(8), height.div_ceil(4) + self.run_quads + 1]
    }

    fn scratch(&self, slice: [usize; 2]) -> Vec<Scratch> {
        let (planner, targets, line) = (self.planner, slice[0] * slice[1], 4 * self.lines.points());
        let strip_lines = slice[0] * self.strip_quads(slice);
        vec![
            planner.buffer(Store::BoxMoments, targets),
            planner.buffer(Store::Wanted, targets * self.box_quads() * line),
            planner.buffer_per_leg(Store::Strips, strip_lines * line),
            planner.buffer_per_leg(Store::StripMagnitudes, strip_lines),
            planner.buffer_per_leg(Store::Magnitudes, targets * self.lines.tiles),
            planner.buffer_per_leg(Store::InverseNorms, self.plane(slice).iter().product()),
            planner.buffer_per_leg(Store::Products, targets * self.quads * self.product_width),
            planner.records(slice),
        ]
    }

    fn shader(&self, plan: &Plan, files: &[Wgsl], constants: &[(&'static str, usize)]) -> Shader {
        Shader {
            files: files.to_vec(),
            constants: constants.to_vec(),
            sizes: vec![
                ("strip_quads", self.strip_quads(plan.slice)),
                ("box_quads", self.box_quads()),
                ("plane_width", self.plane(plan.slice)[0]),
                ("product_width", self.product_width),
                ("quads", self.quads),
                ("tiles", self.lines.tiles),
            ],
            ..Shader::default()
        }
    }

    fn spectral_shader(&self, plan: &Plan, files: &[Wgsl]) -> Shader {
        let [first, second] = self.lines.factors;
        let files = [&[wgsl!("match/spectra/layout.wgsl")], files].concat();
        self.shader(plan, &files, &[("FIRST_FACTOR", first), ("SECOND_FACTOR", second)])
    }

    fn transforming_shader(&self, plan: &Plan, own: Wgsl, lanes: usize, lines: usize) -> Shader {
        let mut shader = self.spectral_shader(plan, &[wgsl!("match/spectra/transform.wgsl"), own]);
        shader.constants.extend([("LANES", lanes), ("LINES", lines)]);
        shader
    }

    fn moments(&self, plan: &Plan) -> Kernel {
        let (spec, lanes) = (self.planner.workload.spec, MOMENT_LANES);
        let shader = self.shader(plan, &[wgsl!("match/spectra/moments.wgsl")], &[("LANES", lanes)]);
        let per_group = lanes / spec.target_box;
        Kernel {
            cover: Cover::items_per_group(per_group),
            workgroup_bytes: 16 * lanes,
            iterations: 2 * spec.target_box + 4,
            operations: (4 * spec.area()) as f64,
            requested_bytes: (4 * spec.area()) as f64,
            lanes_busy: (per_group * spec.target_box) as f64 / lanes as f64,
            ..self
                .planner
                .kernel("centre", shader, &[Store::Middle], &[Store::BoxMoments])
        }
    }

    /// What the two kernels that only transform have in common. An item has so many rows.
    fn for_spectra(&self, kernel: Kernel, lines: usize, rows: usize) -> Kernel {
        let [first, second] = self.lines.factors;
        Kernel {
            workgroup_bytes: self.lines.workgroup_bytes(lines),
            iterations: self.lines.iterations(lines, TRANSFORM_LANES),
            operations: rows as f64 * self.lines.row_operations(),
            requested_bytes: (16 * rows * self.lines.points()) as f64,
            lanes_busy: (lines * (first + second)) as f64 / (2 * TRANSFORM_LANES) as f64,
            ..kernel
        }
    }

    fn wanted(&self, plan: &Plan) -> Kernel {
        let lines = self.lines.filling(self.planner, TRANSFORM_LANES);
        let shader = self.transforming_shader(plan, wgsl!("match/spectra/wanted.wgsl"), TRANSFORM_LANES, lines);
        let reads = [Store::Middle, Store::BoxMoments];
        let kernel = self.planner.kernel("spectra", shader, &reads, &[Store::Wanted]);
        Kernel {
            cover: Cover::shares(self.box_quads(), lines),
            ..self.for_spectra(kernel, lines, 4 * self.box_quads())
        }
    }

    fn strips(&self, plan: &Plan) -> Kernel {
        let lines = self.lines.filling(self.planner, TRANSFORM_LANES);
        let mut shader = self.transforming_shader(plan, wgsl!("match/spectra/strips.wgsl"), TRANSFORM_LANES, lines);
        shader.reals.push(("MISSING", MISSING));
        let writes = [Store::Strips, Store::StripMagnitudes];
        let kernel = self.planner.kernel("strips", shader, &[Store::Frame], &writes);
        Kernel {
            extent: self.strips_extent(),
            cover: Cover::tiles([1, 4 * lines]),
            workgroup_bytes: self.lines.workgroup_bytes(lines) + lines * MAGNITUDE_BYTES / 2,
            legs: self.planner.workload.legs,
            ..self.for_spectra(kernel, lines, 1)
        }
    }

    fn norms(&self, plan: &Plan) -> Kernel {
        let (side, run_rows) = (self.planner.workload.spec.target_box, 4 * self.run_quads);
        let runs = (NORM_LANES + 1 - side) / self.run_columns;
        let constants = [
            ("LANES", NORM_LANES),
            ("RUN_QUADS", self.run_quads),
            ("RUN_COLUMNS", self.run_columns),
            ("RUNS", runs),
        ];
        let shader = self.shader(plan, &[wgsl!("match/spectra/norms.wgsl")], &constants);
        let reads = (NORM_LANES * (side + run_rows)) as f64 / (runs * self.run_columns * run_rows) as f64;
        let turns = (self.run_quads * runs).div_ceil(NORM_LANES);
        Kernel {
            extent: self.plane_extent(),
            cover: Cover::tiles([runs * self.run_columns, run_rows]),
            legs: self.planner.workload.legs,
            workgroup_bytes: NORM_QUAD_BYTES * self.run_quads * NORM_LANES,
            iterations: (turns + 1) * (side + 4 * run_rows + 24),
            operations: 4.0 * reads + 5.0 * (side as f64 / self.run_columns as f64 + 1.0) + 16.0,
            requested_bytes: 4.0 * reads + 4.0,
            ..self
                .planner
                .kernel("norms", shader, &[Store::Frame], &[Store::InverseNorms])
        }
    }

    fn correlate(&self, plan: &Plan) -> Kernel {
        let (spec, lanes) = (self.planner.workload.spec, self.planner.vector_length);
        let Lines {
            tile,
            tiles,
            chunk,
            target_rows,
            ..
        } = self.lines;
        let (points, lines, chunks) = (self.lines.points(), self.shares * tile, target_rows / chunk);
        let mut shader = self.transforming_shader(plan, wgsl!("match/spectra/correlate.wgsl"), lanes, lines);
        shader.constants.extend([("TILE", tile), ("CHUNK", chunk)]);
        let reads = [Store::Wanted, Store::Strips, Store::StripMagnitudes];
        let writes = [Store::Products, Store::Magnitudes];
        let (loads, summing) = (chunks * (4 * tile + 2 * chunk), chunks * (chunk + 2) * (4 * tile + 6));
        Kernel {
            extent: self.searched([1; 2], [1; 2]),
            cover: Cover::shares(tiles, self.shares),
            legs: self.planner.workload.legs,
            workgroup_bytes: self.lines.workgroup_bytes(lines) + self.shares * MAGNITUDE_BYTES,
            iterations: summing + 5 * tile + 8 + self.lines.iterations(lines, lanes),
            operations: spec.span() as f64 * ((8 * points * spec.target_box) as f64 + self.lines.row_operations()),
            requested_bytes: (8 * tiles * points * loads + 4 * spec.offsets()) as f64,
            lanes_busy: (self.shares * points * spec.span()) as f64 / (lanes * 4 * tile * tiles) as f64,
            ..self.planner.kernel("correlate", shader, &reads, &writes)
        }
    }

    fn peaks(&self, plan: &Plan) -> Kernel {
        let mut shader = self.spectral_shader(plan, &[wgsl!("match/spectra/scores.wgsl")]);
        let pixel_error = TRANSFORM_PIXEL_ERROR * self.planner.workload.spec.target_box as f32;
        shader
            .reals
            .extend([("PIXEL_ERROR", pixel_error), ("SUM_ERROR", TRANSFORM_SUM_ERROR)]);
        let reads = [
            Store::BoxMoments,
            Store::Magnitudes,
            Store::InverseNorms,
            Store::Products,
        ];
        Kernel {
            extent: self.searched([1; 2], [1; 2]),
            ..self.planner.peaks(shader, &reads, 1, 0)
        }
    }
}
