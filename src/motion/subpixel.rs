//! Places a peak between pixels from the nine scores around it.

use crate::base::named::named;

named! {
    pub enum Subpixel {
        None = "none",
        Parabola = "parabola",
        /// Has the cross term that a slanting ridge needs, which is what a cloud edge gives.
        Quadric = "quadric",
        /// The shape of the narrow peak that particles give.
        Gaussian = "gaussian",
    }
}

/// A score has no logarithm at zero or below, so none is taken to be under this share of the peak's.
const LEAST_SHARE: f32 = 0.02;

fn gaussian(before: f32, peak: f32, after: f32) -> f32 {
    let [down_before, down_after] = [before, after].map(|score| -(score / peak).max(LEAST_SHARE).ln());
    let offset = (down_before - down_after) / (2.0 * (down_before + down_after));
    if peak > 0.0 && (before + after + offset).is_finite() {
        offset
    } else {
        0.0
    }
}

/// How sharply the scores fall along x and along y, and the cross term.
pub fn bends(&[up_left, up, up_right, left, peak, right, down_left, down, down_right]: &[f32; 9]) -> [f32; 3] {
    [
        2.0 * peak - left - right,
        2.0 * peak - up - down,
        (up_right + down_left - up_left - down_right) / 4.0,
    ]
}

impl Subpixel {
    #[inline]
    pub fn offset(self, around: &[f32; 9]) -> [f32; 2] {
        let (slope_x, slope_y) = ((around[5] - around[3]) / 2.0, (around[7] - around[1]) / 2.0);
        let [bend_x, bend_y, twist] = bends(around);
        let determinant = bend_x * bend_y - twist * twist;
        let jointly = [
            (bend_y * slope_x - twist * slope_y) / determinant,
            (bend_x * slope_y - twist * slope_x) / determinant,
        ];
        // An unscored neighbour is NaN, which fails each comparison.
        let alone = |slope: f32, bend: f32| {
            if bend > 0.0 {
                (slope / bend).clamp(-0.5, 0.5)
            } else {
                0.0
            }
        };
        match self {
            Self::None => [0.0; 2],
            Self::Gaussian => [
                gaussian(around[3], around[4], around[5]),
                gaussian(around[1], around[4], around[7]),
            ],
            Self::Quadric if determinant > 0.0 && jointly.iter().all(|offset| offset.abs() <= 1.0) => jointly,
            _ => [alone(slope_x, bend_x), alone(slope_y, bend_y)],
        }
    }
}
