//! Places where a row or a column crosses something with unnaturally sharp sides, the same in every frame.

use super::window::{SIDE, Window};
use super::{AXES, Frames, Pixel, moved};
use crate::base::eight::widely;
use crate::image::raster::Raster;

/// The least height of an edge or a ridge, as a share of the frame's spread.
const HEIGHT_SHARE: f32 = 0.05;
/// From one edge of a line to the other, in pixels along an axis.
const WIDEST_PX: isize = 9;

/// Seven pixels in a line.
type Profile = [f32; 7];

#[derive(Clone, Copy, PartialEq)]
pub struct Crossing {
    pub first: Pixel,
    pub axis: [isize; 2],
    /// From the first pixel to the last.
    pub span: isize,
}

#[derive(Clone, Copy)]
struct Sharpness {
    least: f32,
    /// How many times the slopes on its two sides a height must be. The scene's own edges taper off.
    over_slopes: f32,
}

impl Sharpness {
    /// The step across the middle pixel, or zero if it is no edge.
    #[inline(always)]
    fn edge(self, [_, a, b, _, c, d, _]: Profile) -> f32 {
        let is_sharp = (c - b).abs() > self.least + self.over_slopes * ((b - a).abs() + (d - c).abs());
        if is_sharp { c - b } else { 0.0 }
    }

    /// The height of a line too thin for its edges to be told apart, or zero.
    #[inline(always)]
    fn ridge(self, [a, b, _, own, _, c, d]: Profile) -> f32 {
        let height = super::tile::height(own, b, c);
        let is_sharp = height.abs() > self.least + self.over_slopes * ((b - a).abs() + (d - c).abs());
        if is_sharp { height } else { 0.0 }
    }
}

/// Those that start in the square at `corner`.
pub fn in_square(frames: &Frames, corner: Pixel, over_slopes: f32) -> Vec<Crossing> {
    let sharpness = Sharpness {
        least: HEIGHT_SHARE * frames.spread,
        over_slopes,
    };
    let (window, mut found) = (Window::at(frames.middle, corner), Vec::new());
    for (axis, y) in AXES
        .into_iter()
        .flat_map(|axis| (0..SIDE as isize).map(move |y| (axis, y)))
    {
        let are_sharp = widely(
            #[inline(always)]
            || sharp_in_row(&window, y, axis, sharpness),
        );
        let sharp = (0..).zip(are_sharp).filter(|&(_, is_sharp)| is_sharp);
        found.extend(sharp.filter_map(|(x, _)| crossing_from(frames, moved(corner, [x, y], 1), axis, sharpness)));
    }
    found
}

/// Few pixels pass this first look, at one frame alone.
#[inline(always)]
fn sharp_in_row(window: &Window, y: isize, axis: [isize; 2], sharpness: Sharpness) -> [bool; SIDE] {
    let [a, b, c, d, e, f, g] = [-3, -2, -1, 0, 1, 2, 3].map(|far| window.run(moved([0, y], axis, far)));
    let mut are_sharp = [false; SIDE];
    for (x, is_sharp) in are_sharp.iter_mut().enumerate() {
        let profile = [a[x], b[x], c[x], d[x], e[x], f[x], g[x]];
        *is_sharp = (sharpness.edge(profile) != 0.0) | (sharpness.ridge(profile) != 0.0);
    }
    are_sharp
}

fn profile(frame: &Raster, pixel: Pixel, axis: [isize; 2]) -> Profile {
    std::array::from_fn(|nth| {
        let [x, y] = moved(pixel, axis, nth as isize - 3);
        frame.at(x, y)
    })
}

fn crossing_from(frames: &Frames, first: Pixel, axis: [isize; 2], sharpness: Sharpness) -> Option<Crossing> {
    let profiles = |far: isize| {
        frames
            .all
            .iter()
            .map(move |frame| profile(frame, moved(first, axis, far), axis))
    };
    let own_ridge = sharpness.ridge(profile(frames.middle, first, axis));
    if own_ridge != 0.0 && profiles(0).all(|profile| sharpness.ridge(profile) * own_ridge > 0.0) {
        return Some(Crossing { first, axis, span: 0 });
    }
    let is_edge = |&far: &isize| profiles(far).all(|profile| sharpness.edge(profile) != 0.0);
    let span = is_edge(&0).then(|| (1..=WIDEST_PX).find(is_edge))??;
    // An inverted line may be bright in one frame and dark in the next.
    let comes_back = |(near, far): (Profile, Profile)| sharpness.edge(near) * sharpness.edge(far) < 0.0;
    let is_a_line = profiles(0).zip(profiles(span)).all(comes_back);
    is_a_line.then_some(Crossing { first, axis, span })
}
