//! Lengths and fits in the plane.

#[inline(always)]
pub fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}

#[inline(always)]
pub fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    length([a[0] - b[0], a[1] - b[1]])
}

#[inline(always)]
pub fn midpoint(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0]
}

/// The shift that best explains some changes, from the sums of their slopes' products: with each other, and with the
/// changes. It is not finite if the slopes all have one direction.
pub fn least_squares([xx, xy, yy]: [f64; 3], [x, y]: [f64; 2]) -> [f64; 2] {
    [yy * x - xy * y, xx * y - xy * x].map(|part| part / (xx * yy - xy * xy))
}
