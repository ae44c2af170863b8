//! Refinement of a match by inverse-compositional Gauss-Newton: what every engine is asked, and answer.
//!
//! The box, normalised to zero mean and unit variance, is warped into the other frame's cubic spline by a
//! quadratic in each axis. Strain and curvature have a Gaussian prior, weighed against the misfit that is left.
//! So a clean, well-textured match gets the whole quadratic, and a noisy or evolving one stiffens towards a shift.

use crate::base::named::named;
use crate::image::raster::Raster;

/// Parameter 2 b + a is the weight of basis function b along axis a.
pub const PARAMETERS: usize = 12;
/// The powers of u and v in each basis function.
pub const POWERS: [[usize; 2]; 6] = [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2]];

pub const MAX_ITERATIONS: usize = 20;
/// A fit whose centre strays this far from its start, in pixels, has diverged.
pub const MAX_WANDER: f32 = 5.0;
/// A step this small, in pixels, ends the iteration ...
pub const SETTLED: f32 = 0.004;
/// ... as does one whose square is this share of the answer's own variance.
pub const SETTLED_SHARE: f32 = 0.2;
/// How much a step in strain or curvature counts, beside one in position.
pub const SHAPE_WEIGHT: f32 = 0.1;
/// The least misfit that is believed, as a share of the box's variance.
pub const MIN_VARIANCE: f32 = 1e-7;

/// The spread that is expected of strain, in pixels a pixel, and of curvature, in pixels a square pixel.
const STRAIN_PRIOR: f32 = 0.03;
const CURVATURE_PRIOR: f32 = 0.0005;
/// So stiff that the parameter stays at zero.
const RIGID: f32 = 1e14;

named! {
    pub enum Order {
        None = "none",
        Shift = "shift",
        Affine = "affine",
        Quadratic = "quadratic",
    }
}

impl Order {
    /// One over the prior variance of position, strain and curvature, as pixels at the box's edge.
    pub fn stiffness(self, target_box: usize) -> [f32; 3] {
        let half = (target_box - 1) as f32 / 2.0;
        let (strain, curvature) = ((STRAIN_PRIOR * half).powi(-2), (CURVATURE_PRIOR * half * half).powi(-2));
        // Position has just enough to keep a box with one straight edge from sliding along it.
        [
            1.0,
            if matches!(self, Self::Affine | Self::Quadratic) {
                strain
            } else {
                RIGID
            },
            if self == Self::Quadratic { curvature } else { RIGID },
        ]
    }
}

/// The offset at (u, v) is the sum of these times 1, u, v, uu, uv and vv, with u and v from -1 to 1 across the box.
pub type Warp = [[f32; 2]; 6];

pub fn shift(offset: [f32; 2]) -> Warp {
    [offset, [0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2]]
}

pub fn offset_at(warp: &Warp, [u, v]: [f32; 2]) -> [f32; 2] {
    [0, 1].map(|a| warp[0][a] + u * (warp[1][a] + u * warp[3][a] + v * warp[4][a]) + v * (warp[2][a] + v * warp[5][a]))
}

/// Boxes of the middle frame to fit into one other frame.
#[derive(Clone)]
pub struct Problem<'a> {
    /// The middle frame and the one searched. It is their splines that are sampled.
    pub frames: [&'a Raster; 2],
    pub side: usize,
    /// From [`Order::stiffness`].
    pub stiffness: [f32; 3],
    pub tasks: Vec<Task>,
    /// For each task that uses only some of its box, in order, a bit for each pixel in row order.
    pub kept: Vec<u32>,
}

/// In place of a task's place among the masks.
pub const WHOLE_BOX: u32 = u32::MAX;

pub fn kept_words(side: usize) -> usize {
    (side * side).div_ceil(32)
}

impl Problem<'_> {
    /// Whether a task uses the `nth` pixel of its box.
    #[inline(always)]
    pub fn keeps(&self, task: &Task, nth: usize) -> bool {
        task.kept == WHOLE_BOX || self.kept[task.kept as usize + nth / 32] >> (nth % 32) & 1 == 1
    }
}

/// Problems that are set as they are needed and answered in order, so that the host can work while a device does.
/// They must have boxes of one size, in frames of one size.
pub trait Workflow<'a> {
    fn next_problem(&mut self) -> Option<Problem<'a>>;

    fn take(&mut self, problem: Problem<'a>, fits: Vec<Fit>);

    /// About how many tasks there are in all, for showing progress.
    fn size(&self) -> usize;
}

/// The workflow of a single problem.
pub struct Single<'a> {
    problem: Option<Problem<'a>>,
    size: usize,
    /// Once they have been fitted.
    pub tasks: Vec<Task>,
    pub fits: Vec<Fit>,
}

impl<'a> Single<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self {
            size: problem.tasks.len(),
            problem: Some(problem),
            tasks: Vec::new(),
            fits: Vec::new(),
        }
    }
}

impl<'a> Workflow<'a> for Single<'a> {
    fn next_problem(&mut self) -> Option<Problem<'a>> {
        self.problem.take()
    }

    fn take(&mut self, problem: Problem<'a>, fits: Vec<Fit>) {
        (self.tasks, self.fits) = (problem.tasks, fits);
    }

    fn size(&self) -> usize {
        self.size
    }
}

/// One box to fit, as `shaders/refine/refine.wgsl` reads it.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Task {
    /// The box's first pixel in the middle frame.
    pub corner: [u32; 2],
    pub start: Warp,
    /// Where its words start in [`Problem::kept`], or [`WHOLE_BOX`].
    pub kept: u32,
    pub padding: u32,
}

impl Task {
    pub fn new(corner: [usize; 2], start: Warp) -> Self {
        Self {
            corner: corner.map(|at| at as u32),
            start,
            kept: WHOLE_BOX,
            padding: 0,
        }
    }
}

/// As `shaders/refine/refine.wgsl` writes it.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Fit {
    pub warp: Warp,
    /// The variances of x and y and their covariance, if the misfit were independent from pixel to pixel.
    pub spread: [f32; 3],
    /// The correlation of the warped box.
    pub score: f32,
    pub has_converged: u32,
    pub padding: u32,
}
