//! Known motion fields, in pixels a frame.

use crate::base::named::named;
use crate::image::scene::KnownMotion;
use std::f64::consts::TAU;

named! {
    pub enum FlowKind {
        /// Covers every sub-pixel phase with almost no strain
        Drift = "drift",
        /// A Lamb-Oseen vortex, 8 px a frame at 56 px from its centre
        Vortex = "vortex",
        /// A meandering jet, 24 px a frame in its core
        Jet = "jet",
    }
    unlisted {
        Uniform = "uniform",
        Weather = "weather",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Flow {
    pub kind: FlowKind,
    size: [f64; 2],
    /// From -1 to 1, so that seeds give different fields.
    jitter: [f64; 4],
}

impl Flow {
    pub fn new(kind: FlowKind, size: [usize; 2], seed: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(seed.into());
        Self {
            kind,
            size: size.map(|side| side as f64),
            jitter: std::array::from_fn(|_| 2.0 * random.f64() - 1.0),
        }
    }

    pub(super) fn eye(&self) -> [f64; 2] {
        [0.42 * self.size[0], 0.62 * self.size[1]]
    }

    /// The row of the weather's jet at a column, and its slope there.
    pub(super) fn jet_axis(&self, x: f64) -> (f64, f64) {
        let (wavenumber, height) = (0.85 * TAU / self.size[0], self.size[1]);
        let (sin, cos) = (wavenumber * x + 0.3).sin_cos();
        (0.17 * height + 0.06 * height * sin, 0.06 * height * wavenumber * cos)
    }
}

impl KnownMotion for Flow {
    fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let ([width, height], jitter) = (self.size, self.jitter);
        // Anticlockwise as drawn. `radius` is the core's, and the speed peaks a little outside it.
        let swirl = |[centre_x, centre_y]: [f64; 2], radius: f64, peak: f64| {
            let squared = (x - centre_x).powi(2) + (y - centre_y).powi(2) + 1e-9;
            let turn = -peak * radius / 0.638 * (-squared / (radius * radius)).exp_m1() / squared;
            [(y - centre_y) * turn, (centre_x - x) * turn]
        };
        let bell = |distance: f64, width: f64| (-(distance / width).powi(2)).exp();
        match self.kind {
            FlowKind::Uniform => [3.0, -2.0],
            FlowKind::Drift => [2.0 + jitter[0] + x / width, -1.5 + jitter[1] + y / height],
            FlowKind::Vortex => {
                let [dx, dy] = swirl(
                    [width / 2.0 + 30.0 * jitter[0], height / 2.0 + 30.0 * jitter[1]],
                    50.0,
                    8.0,
                );
                [dx + jitter[2], dy + jitter[3]]
            }
            FlowKind::Jet => {
                let core = height / 2.0 + 20.0 * (TAU * x / width + 3.0 * jitter[0]).sin();
                [2.0 + 22.0 * bell(y - core, 90.0), jitter[1]]
            }
            FlowKind::Weather => {
                let ([dx, dy], (axis, slope)) = (swirl(self.eye(), 60.0, 6.0), self.jet_axis(x));
                let jet = 10.0 * bell(y - axis, 70.0);
                let westerlies = 1.5 - 2.6 * y / height;
                [dx + jet + westerlies, dy + jet * slope - 0.2]
            }
        }
    }
}
