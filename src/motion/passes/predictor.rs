//! One pass's answers as a smooth motion everywhere, for the next to deform by. It is never a result.

use crate::base::plane::distance;
use crate::base::statistics::median;
use crate::image::lattice::Lattice;
use crate::motion::Found;
use crate::search::{Grid, SearchSpec};

/// An answer is replaced if it lies farther than this from its neighbours' median, in pixels, beyond their own spread.
const OUTLYING_PX: f32 = 1.0;
const OUTLYING_SPREADS: f32 = 2.0;
/// How far each answer goes towards the mean of its three by three. With none, waves shorter than a box grow each pass.
const SMOOTHING: f32 = 0.75;

pub struct Predictor {
    motion: Lattice<f32, 2>,
    /// The first cell's centre, and the distance to the next.
    first: [f32; 2],
    step: f32,
}

impl Predictor {
    pub fn of(answers: &[Option<Found>], spec: SearchSpec, grid: Grid) -> Self {
        // Boxes nearer than half their side share their mistakes.
        let spacing = (spec.target_box / 2 / grid.step).max(1);
        let motion = |cell: usize| {
            answers[cell]
                .filter(|found| !found.is_at_edge)
                .map(|found| found.motion)
        };
        let trusted = Lattice::from_fn([grid.columns, grid.rows], |[x, y]| {
            let (cell, mut around) = (y * grid.columns + x, Vec::new());
            grid.visit_around(cell, 1, spacing, |other| around.extend(motion(other)));
            motion(cell)
                .filter(|&own| !is_outlying(own, &around))
                .map_or([0.0; 3], |[dx, dy]| [dx, dy, 1.0])
        });
        let whole = trusted.filled();
        let smoothed = |cell: [usize; 2]| {
            // At an edge the mean is taken along it only, since a one-sided mean would flatten a gradient.
            let room = |axis: usize| spacing.min(cell[axis]).min(whole.size[axis] - 1 - cell[axis]) as isize;
            let around = (0..9).map(|n| whole.beside(cell, [(n % 3 - 1) * room(0), (n / 3 - 1) * room(1)]));
            let (own, sum) = (
                whole.get(cell),
                around.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]),
            );
            [0, 1].map(|axis| own[axis] + SMOOTHING * (sum[axis] / 9.0 - own[axis]))
        };
        Self {
            motion: Lattice::from_fn(whole.size, smoothed),
            first: grid.origin.map(|start| start as f32 + spec.half_box() as f32),
            step: grid.step as f32,
        }
    }

    pub fn at(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        self.motion
            .curved([(x - self.first[0]) / self.step, (y - self.first[1]) / self.step])
    }
}

fn is_outlying(own: [f32; 2], around: &[[f32; 2]]) -> bool {
    let median_of =
        |value: &dyn Fn([f32; 2]) -> f32| median(&Vec::from_iter(around.iter().map(|&it| value(it).into()))) as f32;
    let middle = [median_of(&|it| it[0]), median_of(&|it| it[1])];
    distance(own, middle) > OUTLYING_PX + OUTLYING_SPREADS * median_of(&|it| distance(it, middle))
}
